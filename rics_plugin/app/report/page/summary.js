// The headline figures, and each interest's share before and after.

function interestTable() {
  const shares = data.interests.map((own) => [own.photos / rows.length || 0, own.keep / keptRows.length || 0]);
  const widest = Math.max(0.01, ...shares.flat());
  const bar = (share, className) => {
    const filled = element("i");
    filled.style.width = `${(70 * share) / widest}%`;
    return element("td", {}, element("div", { className: `bar ${className}` }, filled, percent(share)));
  };
  const lines = data.interests.map((own, number) => {
    const wish = element("span", { className: "quiet" }, own.score > 0 ? "More " : "Less ");
    const [before, after] = shares[number];
    return [own.score, element("tr", {}, element("th", { scope: "row" }, wish, own.text), bar(before, "quiet"), bar(after, "keep"))];
  });
  const headings = ["Interest", "Share of all photos", "Share of the keepers"].map((text) => element("th", { scope: "col" }, text));
  const body = element("tbody", {}, ...lines.sort((one, other) => other[0] - one[0]).map((line) => line[1]));
  return element("table", {}, element("thead", {}, element("tr", {}, ...headings)), body);
}

function showSummary() {
  const title = data.library.join(", ");
  const when = data.finished && moments.format(new Date(`${data.finished.slice(0, 19)}Z`));
  const status = [data.dryRun && "Dry run: nothing is tagged yet", counted(rows.length, "photo"), `keep: ${data.budget}`, when];
  const repeats = archivedRows.filter((row) => reasonOf(row) === "repeat").length;
  const random = data.curve.find((point) => point.is_now)?.random;
  document.title = `${title} · rics`;
  find("h1").textContent = title;
  find("#subtitle").textContent = status.filter(Boolean).join(" · ");
  const best = keptRows.filter((row) => photos.rank[row] <= 6).sort((one, other) => photos.rank[one] - photos.rank[other]);
  find("#highlights").append(...best.map((row) => photoButton(row)));
  find("#figures").append(
    figure("Kept", count(keptRows.length), `${size(bytesOf(keptRows))}, ${percent(keptRows.length / rows.length || 0)} of the photos`, "keep"),
    figure("Archived", count(archivedRows.length), `${counted(repeats, "repeat")}, ${count(archivedRows.filter(lacksStandIn).length)} with no close stand-in`, "archive"),
    figure("Space freed", size(bytesOf(archivedRows)), "once you move the archived away"),
    figure("Information retained", percent(data.retained), random === undefined ? "" : `random choice: ${percent(random)}`),
  );
  if (data.interests.length) find("#interests").append(interestTable());
  find("#notes").append(...data.notes.map((note) => element("p", {}, note)));
}

showSummary();
