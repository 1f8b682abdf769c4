// The close calls, the problems, and each keeper beside the photos that it stands in for.

const KEEPERS_AT_ONCE = 24;
const OTHERS_AT_FIRST = 12;

function showCloseCalls() {
  // A lesser frame adds no doubt to its best one, and the user's own order is no call of ours.
  const calls = archivedRows.filter((row) => reasonOf(row) !== "override" && (reasonOf(row) === "repeat" || !(row in photos.repeatOf)));
  calls.sort((one, other) => photos.similarity[one] - photos.similarity[other]);
  if (!calls.length) find("#close-calls p").textContent = "None: rics has archived nothing of its own accord.";
  paged(find("#pairs"), find("#more-pairs"), calls, 12, (row) => {
    const words = element("span", { className: lacksStandIn(row) ? "archive" : "quiet" }, likeness(row));
    const standIn = photos.standIn[row] >= 0 && captioned(photos.standIn[row]);
    return element("article", { className: "pair" }, captioned(row), standIn, element("footer", {}, words, pinButton(row)));
  });
}

function showProblems() {
  const { length } = data.problems;
  find("#problems p").textContent = length ? `${counted(length, "file")} to look into.` : "None: every file could be read.";
  paged(find("#problems ul"), find("#more-problems"), data.problems, 10, (problem) =>
    element("li", {}, problem.path, element("span", {}, `${data.problemHeadings[problem.kind]}: ${problem.cause}`)),
  );
}

const byTime = (one, other) => (photos.taken[one] ?? Infinity) - (photos.taken[other] ?? Infinity) || one - other;

function groupBy(some, keyOf) {
  const groups = new Map();
  for (const row of some) groups.get(keyOf(row))?.push(row) ?? groups.set(keyOf(row), [row]);
  return groups;
}

// Newest first. The stray photos between two events go together, and undated ones come last, by folder.
function keepersByEvent() {
  let lastEvent;
  const dated = keptRows.filter((row) => photos.taken[row] !== null).sort(byTime);
  const events = groupBy(dated, (row) => (photos.event[row] >= 0 ? (lastEvent = photos.event[row]) : `after ${lastEvent}`));
  const undated = groupBy(keptRows.filter((row) => photos.taken[row] === null), (row) => data.folderOf[row]);
  return [...[...events.values()].reverse(), ...undated.values()];
}

function eventTitle(keepers) {
  const [first, last] = [keepers[0], keepers.at(-1)].map((row) => photos.taken[row]);
  const dates = first === null ? "Undated" : days.formatRange(1000 * first, 1000 * last);
  const folder = folderOf(keepers[0]);
  return [dates, folder.name !== "." && keepers.every((row) => folderOf(row) === folder) && folder.name];
}

function keeperGroup(keeper, dependants) {
  const burstOf = (row) => photos.repeatOf[row] ?? (photos.set[row] >= 0 ? photos.set[row] : row);
  const bursts = [...groupBy(dependants.sort(byTime), burstOf)].sort((one, other) => (other[0] === keeper) - (one[0] === keeper));
  const others = element("div", { className: "others" });

  function fill(most) {
    let room = most;
    others.style.setProperty("--columns", Math.ceil(Math.min(most + 1, dependants.length) / 2));
    others.replaceChildren();
    for (const [best, frames] of bursts) {
      const isBurst = best === keeper || frames.length > 1;
      const badge = (row) => (row in photos.repeatOf ? "repeat" : lacksStandIn(row) ? "not close" : photos.set[row] >= 0 && "set");
      const buttons = frames.slice(0, room).map((row) => photoButton(row, badge(row)));
      room -= buttons.length;
      others.append(...(isBurst && buttons.length ? [element("div", { className: "burst" }, ...buttons)] : buttons));
    }
    if (dependants.length > most) {
      const onclick = () => {
        fill(most + 100);
        others.querySelectorAll(".photo")[most].focus();
      };
      others.append(element("button", { onclick }, `${count(dependants.length - most)} more`));
    }
  }

  fill(dependants.length > OTHERS_AT_FIRST ? OTHERS_AT_FIRST - 1 : OTHERS_AT_FIRST);
  const badge = reasonOf(keeper) === "pinned" ? "pinned" : photos.set[keeper] >= 0 && "set";
  const label = element("b", { className: "archive" }, "Archive ");
  const caption = element("figcaption", {}, label, dependants.length === 1 ? data.names[dependants[0]] : count(dependants.length));
  const className = ["group lone", "group single"][dependants.length] ?? "group";
  return element("article", { className }, captioned(keeper, badge), dependants.length && element("figure", {}, others, caption));
}

function showKeepers() {
  const dependantsOf = groupBy(archivedRows, (row) => photos.standIn[row]);
  const events = keepersByEvent();
  const [list, jump, button] = ["#events", "#jump", "#more-keepers"].map(find);
  let pages;

  function* pagesFrom(first) {
    for (const all of events.slice(first)) {
      const keepers = find("#hide-lone").checked ? all.filter((row) => dependantsOf.has(row)) : all;
      for (let start = 0; start < keepers.length; start += KEEPERS_AT_ONCE) {
        const groups = keepers.slice(start, start + KEEPERS_AT_ONCE).map((row) => keeperGroup(row, dependantsOf.get(row) ?? []));
        const [dates, folder] = eventTitle(all);
        const detail = element("span", { className: "quiet" }, [folder, `${count(all.length)} kept`].filter(Boolean).join(" · "));
        yield [!start && element("h3", {}, `${dates} `, detail), element("div", { className: "groups" }, ...groups)];
      }
    }
  }

  function more() {
    const page = pages.next().value?.filter(Boolean) ?? [];
    list.append(...page);
    button.hidden = !page.length;
    nearEnd.unobserve(button); // so that it fires again if the end is still near
    nearEnd.observe(button);
    return page.at(-1);
  }

  const nearEnd = new IntersectionObserver((seen) => seen.at(-1).isIntersecting && more(), { rootMargin: "1200px" });
  const restart = () => {
    pages = pagesFrom(jump.selectedIndex);
    list.replaceChildren();
    more();
  };
  for (const keepers of events) jump.append(new Option(eventTitle(keepers).filter(Boolean).join(" · ")));
  find("#keepers .tools").hidden = !events.length;
  find("#keepers .tools").onchange = restart;
  button.onclick = () => more()?.querySelector("button").focus();
  restart();
}

showCloseCalls();
showProblems();
showKeepers();
