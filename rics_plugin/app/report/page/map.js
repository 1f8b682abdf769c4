// The t-SNE map: dots on a canvas, under as many thumbnails as there is room for.

const SUBJECT_COLOURS = ["#3b8bd9", "#e4842b", "#2fa572", "#d1569b", "#8f6fdb", "#c9ad1d", "#d9503f", "#2eb5c4", "#9a7352"];
const POPULARITY_COLOURS = ["#3b6fd0", "#86a9e6", "", "#ee9b5a", "#d9432b"];
const THUMBNAIL_ROOM = 112;
const MAP_MARGIN = 40;

// Each gives the legend, and every photo's place in it. Later entries are drawn on top.
const colourings = {
  decision: (css) => ({
    legend: [["Archived", css("--archive")], ["Kept", css("--keep")]],
    of: (row) => photos.kept[row],
  }),
  interest: (css) => ({
    legend: [["Other", css("--faint")], ...data.subjects.map((name, own) => [name, SUBJECT_COLOURS[own % SUBJECT_COLOURS.length]])],
    of: (row) => photos.subject[row] + 1,
  }),
  popularity: (css) => ({
    legend: ["Counts far less", "Less", "Neutral", "More", "Far more"].map((name, own) => [name, POPULARITY_COLOURS[own] || css("--faint")]),
    // In tenths of a doubling.
    of: (row) => [-15, -3, 3, 12].filter((step) => photos.popularity[row] > step).length,
  }),
};

function showMap() {
  const plane = find("#plane");
  const canvas = plane.querySelector("canvas");
  const byRank = [];
  for (const row of rows) byRank[photos.rank[row] - 1] = row;
  const camera = { x: 0.5, y: 0.5, zoom: 1 };
  const span = (length) => (length - 2 * MAP_MARGIN) * camera.zoom;
  let buttons = new Map();
  let frame = 0;

  function draw() {
    const { clientWidth: width, clientHeight: height } = plane;
    const x = (row) => width / 2 + (photos.x[row] / data.mapSteps - camera.x) * span(width);
    const y = (row) => height / 2 + (photos.y[row] / data.mapSteps - camera.y) * span(height);
    const style = getComputedStyle(plane);
    const colouring = colourings[find("#colouring :checked").value]((name) => style.getPropertyValue(name));
    const visible = byRank.filter((row) => x(row) > 0 && x(row) < width && y(row) > 0 && y(row) < height);
    const layers = colouring.legend.map(() => []);
    for (const row of visible) layers[colouring.of(row)].push(row);

    Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
    const pen = canvas.getContext("2d");
    const radius = Math.max(0.7, Math.min(4, 110 / Math.sqrt(visible.length)));
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.globalAlpha = 0.8;
    layers.forEach((layer, number) => {
      pen.fillStyle = colouring.legend[number][1];
      for (const row of layer) {
        if (radius < 1.5) {
          pen.fillRect(x(row) - radius, y(row) - radius, 2 * radius, 2 * radius);
        } else {
          pen.beginPath();
          pen.arc(x(row), y(row), radius, 0, 2 * Math.PI);
          pen.fill();
        }
      }
    });
    find("#legend").replaceChildren(
      ...colouring.legend.map(([name, colour]) => {
        const dot = element("i");
        dot.style.background = colour;
        return element("li", {}, dot, name);
      }),
    );
    placeThumbnails(find("#map-thumbnails").checked ? visible : [], x, y, (row) => colouring.legend[colouring.of(row)][1]);
    plane.classList.toggle("zoomed", camera.zoom > 1);
    plane.onkeyup = (event) => {
      const distance = (row) => Math.hypot(x(row) - width / 2, y(row) - height / 2);
      if (event.key === " " && visible.length) view(visible.reduce((best, row) => (distance(row) < distance(best) ? row : best)));
    };
  }

  // The best ranked get the room. Cells are fixed to the map, so that thumbnails stay put while it is dragged.
  function placeThumbnails(visible, x, y, colourOf) {
    const cell = (place, length) => Math.floor(((place / data.mapSteps) * span(length)) / THUMBNAIL_ROOM);
    const { clientWidth: width, clientHeight: height } = plane;
    const taken = new Set();
    const placed = new Map();
    for (const row of visible) {
      const key = cell(photos.x[row], width) * 1e6 + cell(photos.y[row], height);
      if (taken.has(key)) continue;
      taken.add(key);
      if ([...placed.keys()].some((own) => Math.abs(x(own) - x(row)) < 68 && Math.abs(y(own) - y(row)) < 52)) continue;
      const button = buttons.get(row) ?? Object.assign(photoButton(row), { tabIndex: -1 });
      Object.assign(button.style, { left: `${x(row)}px`, top: `${y(row)}px`, borderColor: colourOf(row) });
      placed.set(row, button);
    }
    for (const [row, button] of buttons) if (!placed.has(row)) button.remove();
    for (const [row, button] of placed) if (!buttons.has(row)) find("#map-photos").append(button);
    buttons = placed;
  }

  function move(across, down, zoom = 1) {
    const within = (place) => Math.min(1 - 0.5 / camera.zoom, Math.max(0.5 / camera.zoom, place));
    camera.x += across / span(plane.clientWidth);
    camera.y += down / span(plane.clientHeight);
    camera.zoom = Math.min(64, Math.max(1, camera.zoom * zoom));
    Object.assign(camera, { x: within(camera.x), y: within(camera.y) });
    cancelAnimationFrame(frame);
    frame = requestAnimationFrame(draw);
  }

  const redraw = () => move(0, 0);
  const keys = { ArrowLeft: [-80, 0], ArrowRight: [80, 0], ArrowUp: [0, -80], ArrowDown: [0, 80], "+": [0, 0, 2], "=": [0, 0, 2], "-": [0, 0, 0.5], " ": [0, 0] };
  plane.onkeydown = (event) => {
    if (!keys[event.key] || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    move(...keys[event.key]);
  };
  plane.onpointermove = (event) => event.buttons && move(-event.movementX, -event.movementY);
  canvas.ondblclick = (event) => move(event.offsetX - plane.clientWidth / 2, event.offsetY - plane.clientHeight / 2, 2);
  find("#zoom-in").onclick = () => move(0, 0, 2);
  find("#zoom-out").onclick = () => move(0, 0, 0.5);
  find("#map .tools").onchange = matchMedia("(prefers-color-scheme: dark)").onchange = redraw;
  new ResizeObserver(redraw).observe(plane);
}

if (rows.length) showMap();
else find("#map").hidden = find('nav [href="#map"]').hidden = true;
