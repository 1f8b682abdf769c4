// One photo beside its stand-in, with the reason for its decision.

const likeness = (row) =>
  `${lacksStandIn(row) ? "No close stand-in" : "Stand-in"}: ${Math.max(0, photos.similarity[row])}% alike`;

const reasonInWords = (row) => [data.causes[photos.cause[row]], photos.relation[row]].filter(Boolean).join(" ");

function originalUrl(row) {
  // Bytes that are no text arrive as lone surrogates.
  const escaped = (own) => (/\p{Cs}/u.test(own) ? `%${own.charCodeAt().toString(16).slice(2)}` : encodeURIComponent(own));
  return `${folderOf(row).url}/${[...data.names[row]].map(escaped).join("")}`;
}

function card(row) {
  const taken = photos.taken[row] !== null && moments.format(1000 * photos.taken[row]);
  const facts = [taken, size(photos.bytes[row]), `rank ${count(photos.rank[row])} of ${count(rows.length)}`];
  return element(
    "div",
    {},
    thumbnail(row),
    element("h3", {}, element("span", { className: photos.kept[row] ? "keep" : "archive" }, photos.kept[row] ? "Keep " : "Archive "), pathOf(row)),
    element("p", { className: "quiet" }, facts.filter(Boolean).join(" · ")),
    element("p", {}, reasonInWords(row), photos.standIn[row] >= 0 && ` ${likeness(row)}.`),
    element("a", { href: originalUrl(row), target: "_blank" }, "Open the original"),
    !photos.kept[row] && reasonOf(row) !== "override" && pinButton(row),
  );
}

function view(row) {
  find("#viewer-photos").replaceChildren(...[row, photos.standIn[row]].filter((own) => own >= 0).map(card));
  find("#viewer").showModal();
}

for (const dialog of document.querySelectorAll("dialog")) {
  dialog.onclick = (event) => {
    const box = dialog.getBoundingClientRect();
    const isOutside = event.x < box.left || event.x > box.right || event.y < box.top || event.y > box.bottom;
    if (event.target === dialog && isOutside) dialog.close();
  };
}
