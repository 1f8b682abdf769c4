// The data, and the pieces that every part of the page is made of. Text only ever enters as text nodes.

const data = JSON.parse(document.getElementById("data").textContent);
const photos = data.photos;
const rows = data.names.map((_, row) => row);
const keptRows = rows.filter((row) => photos.kept[row]);
const archivedRows = rows.filter((row) => !photos.kept[row]);

const find = (selector) => document.querySelector(selector);
const count = (number) => number.toLocaleString("en");
const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
const percent = (share) => `${share > 0 && share < 0.005 ? "<1" : Math.round(100 * share)}%`;
const bytesOf = (some) => some.reduce((sum, row) => sum + photos.bytes[row], 0);
const reasonOf = (row) => data.reasons[photos.reason[row]];
const folderOf = (row) => data.folders[data.folderOf[row]];
const pathOf = (row) => (folderOf(row).name === "." ? "" : `${folderOf(row).name}/`) + data.names[row];
const lacksStandIn = (row) => !(photos.similarity[row] >= data.closeSimilarity);

// Capture times are the camera's clock, stored as if it were UTC.
const days = new Intl.DateTimeFormat("en-GB", { dateStyle: "long", timeZone: "UTC" });
const moments = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "short", timeZone: "UTC" });

function size(bytes) {
  const power = Math.min(4, Math.floor(Math.log10(bytes || 1) / 3));
  return `${Number((bytes / 1000 ** power).toFixed(1))} ${["B", "kB", "MB", "GB", "TB"][power]}`;
}

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

function figure(term, value, detail, className = "") {
  const lines = [element("dd", { className }, value), element("dd", { className: "detail" }, detail)];
  return element("div", {}, element("dt", {}, term), ...lines);
}

function thumbnail(row) {
  const name = data.thumbnails[row];
  if (!name) return "No preview";
  const src = `rics-thumbnails/${name.slice(0, 2)}/${name}.jpg`;
  return element("img", { loading: "lazy", decoding: "async", alt: "", draggable: false, src });
}

function photoButton(row, badge) {
  const ariaLabel = `${data.names[row]}, ${photos.kept[row] ? "kept" : "archived"}`;
  const properties = { className: "photo", title: pathOf(row), ariaLabel, onclick: () => view(row) };
  const button = element("button", properties, thumbnail(row), badge && element("span", { className: "badge" }, badge));
  button.dataset.row = row;
  button.classList.toggle("pinned", pins.has(row));
  return button;
}

function captioned(row, badge) {
  const decision = photos.kept[row] ? "keep" : "archive";
  const label = element("b", { className: decision }, photos.kept[row] ? "Keep " : "Archive ");
  return element("figure", {}, photoButton(row, badge), element("figcaption", {}, label, data.names[row]));
}

// Shows a long list a page at a time, and hands the focus on so that a keyboard can go on from the new items.
function paged(list, button, items, pageSize, make) {
  let shown = 0;
  const more = () => {
    const made = items.slice(shown, (shown += pageSize)).map(make);
    list.append(...made);
    button.hidden = shown >= items.length;
    return made[0];
  };
  button.onclick = () => more().querySelector("button")?.focus();
  more();
}

for (const button of document.querySelectorAll("[data-copy]")) {
  button.onclick = async () => {
    const lines = document.getElementById(button.dataset.copy);
    getSelection().selectAllChildren(lines);
    try {
      await navigator.clipboard.writeText(lines.textContent);
      button.textContent = "Copied";
    } catch {
      button.textContent = "Selected";
    }
    setTimeout(() => (button.textContent = "Copy"), 1500);
  };
}
