// The photos that the user wants to keep after all, and the config lines that say so.

const pins = new Set();
const pinStore = `rics pins ${data.folders[0]?.url}`;

// What a pattern cannot spell out is left to its wildcard for one character.
const patternOf = (row) =>
  `${folderOf(row).pattern}/${data.names[row]}`.replace(/[\\*\p{Cc}\p{Cs}\u2028\u2029\ufffe\uffff]/gu, "?");

function pinLines() {
  const { min_rating: stars, tags = [], paths = [] } = data.alwaysKeep;
  const list = (name, items) => (items.length ? [`  ${name}:`, ...items.map((own) => `    - ${JSON.stringify(own)}`)] : []);
  const all = new Set([...paths, ...[...pins].map(patternOf)]);
  const rating = stars ? [`  min_rating: ${stars}`] : [];
  return ["always_keep:", ...rating, ...list("tags", tags), ...list("paths", [...all]), ""].join("\n");
}

function pinButton(row) {
  const ariaLabel = `Pin ${data.names[row]}`;
  const button = element("button", { ariaLabel, ariaPressed: pins.has(row) }, pins.has(row) ? "Pinned" : "Pin");
  button.dataset.pin = row;
  button.onclick = () => setPins([row], !pins.has(row));
  return button;
}

function setPins(some, pinned) {
  for (const row of some) {
    pins[pinned ? "add" : "delete"](row);
    for (const button of document.querySelectorAll(`[data-pin="${row}"]`)) {
      Object.assign(button, { ariaPressed: pinned, textContent: pinned ? "Pinned" : "Pin" });
    }
    for (const photo of document.querySelectorAll(`[data-row="${row}"]`)) photo.classList.toggle("pinned", pinned);
  }
  Object.assign(find("#show-pins"), { hidden: !pins.size, textContent: `Get the lines for ${counted(pins.size, "pin")}` });
  withStorage((storage) => storage.setItem(pinStore, JSON.stringify([...pins].map(pathOf))));
}

function withStorage(use) {
  try {
    use(localStorage);
  } catch {
    // Some browsers give a page on disk no storage. Pins then last until it is closed.
  }
}

find("#show-pins").onclick = () => {
  find("#pin-lines").textContent = pinLines();
  find("#pins").showModal();
};
find("#clear-pins").onclick = () => setPins([...pins], false);
withStorage((storage) => {
  const paths = new Set(JSON.parse(storage.getItem(pinStore)));
  if (paths.size) setPins(archivedRows.filter((row) => paths.has(pathOf(row))), true);
});
