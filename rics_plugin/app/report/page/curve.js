// Information retained against budget, and the keep: line for any point.

function showCurve(points) {
  const chart = find("#curve");
  const slider = find("#slider");
  const now = points.find((point) => point.is_now);
  const [left, right, top, bottom] = [44, 18, 26, 44];
  const floor = Math.min(0.8, Math.floor(5 * Math.min(...points.flatMap((own) => [own.retained, own.random]))) / 5);
  const x = (photoCount) => left + (photoCount / rows.length) * (chart.clientWidth - left - right);
  const y = (share) => top + ((1 - share) / (1 - floor)) * (chart.clientHeight - top - bottom);

  function shape(tag, attributes, text = "") {
    const made = document.createElementNS(chart.namespaceURI, tag);
    for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
    made.textContent = text;
    chart.append(made);
  }

  function draw() {
    const chosen = points[slider.value];
    const end = x(rows.length);
    chart.replaceChildren();
    for (let share = floor; share < 1.01; share += floor > 0.5 ? 0.1 : 0.2) {
      shape("line", { class: "grid", x1: left, x2: end, y1: y(share), y2: y(share) });
      shape("text", { x: left - 8, y: y(share) + 4, "text-anchor": "end" }, percent(share));
    }
    for (const share of [0, 0.25, 0.5, 0.75, 1]) {
      shape("text", { x: x(share * rows.length), y: y(floor) + 19, "text-anchor": "middle" }, percent(share));
    }
    shape("text", { x: x(rows.length / 2), y: y(floor) + 39, "text-anchor": "middle" }, "of the photos kept");
    shape("text", { class: "keep", x: end - 8, y: y(floor) - 30, "text-anchor": "end" }, "━ rics");
    shape("text", { x: end - 8, y: y(floor) - 12, "text-anchor": "end" }, "╌ random choice");
    for (const name of ["random", "retained"]) {
      shape("polyline", { class: name, points: points.map((own) => `${x(own.photos)},${y(own[name])}`).join(" ") });
    }
    if (now) {
      shape("line", { class: "now", x1: x(now.photos), x2: x(now.photos), y1: y(floor), y2: top - 6 });
      shape("text", { x: x(now.photos), y: top - 11, "text-anchor": "middle" }, "now");
    }
    shape("circle", { cx: x(chosen.photos), cy: y(chosen.retained), r: 7 });
    find("#choice-figures").replaceChildren(
      figure("Keeps", count(chosen.photos), size(chosen.bytes)),
      figure("Frees", size(bytesOf(rows) - chosen.bytes), counted(rows.length - chosen.photos, "photo")),
      figure("Retains", percent(chosen.retained), `random choice: ${percent(chosen.random)}`, "keep"),
    );
    find("#choice-hint").textContent = chosen === now ? "Your budget now:" : "For this, put into your config:";
    find("#keep-line").textContent = `keep: ${chosen.keep}`;
    slider.ariaValueText = `keep ${chosen.keep}: ${counted(chosen.photos, "photo")}, retains ${percent(chosen.retained)}`;
  }

  chart.onpointerdown = chart.onpointermove = (event) => {
    if (!event.buttons) return;
    const distances = points.map((own) => Math.abs(x(own.photos) + chart.getBoundingClientRect().left - event.x));
    slider.value = distances.indexOf(Math.min(...distances));
    draw();
  };
  Object.assign(slider, { max: points.length - 1, value: Math.max(0, points.indexOf(now)), oninput: draw });
  new ResizeObserver(draw).observe(chart);
}

if (data.curve.length) showCurve(data.curve);
else find("#budget").hidden = find('nav [href="#budget"]').hidden = true;
