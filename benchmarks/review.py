"""The commands that only read, and the review page, on a large library."""

import os
import statistics
import time
from collections.abc import Iterator

from benchmarks.browser import chromium, opened
from benchmarks.harness import DATA, Workspace
from benchmarks.meter import Row, metered
from rics_plugin.store.decisions import DecisionStore

# Resolves with the milliseconds between frames while the page scrolls at 3,600 pixels a second or more.
_SCROLL = """() => new Promise((done) => {
  const times = [];
  const step = (now) => {
    scrollBy(0, 60);
    if (times.push(now) < 600) requestAnimationFrame(step);
    else done(times.slice(1).map((time, frame) => time - times[frame]));
  };
  requestAnimationFrame(step);
})"""


def _lend_thumbnails(work: Workspace) -> None:
    """The stubs cannot be decoded, so small real photos stand in for their thumbnails."""
    from rics_plugin.store.ledger import lead_content
    from rics_plugin.store.state import reading

    samples = [file.read_bytes() for file in sorted((DATA / "series/images").iterdir())]
    with reading(work.state) as catalogue:
        catalogue.roots.use([str(work.library)])
        for row, files in enumerate(DecisionStore(catalogue).ledger().files):
            name = lead_content(files).hex()[:16]
            os.makedirs(folder := work.state / "cache/thumbnails" / name[:2], exist_ok=True)
            (folder / f"{name}.jpg").write_bytes(samples[row % len(samples)])


def rows(work: Workspace, size: str) -> Iterator[Row]:
    inside, outside = next(work.library.glob("*/*/*.jpg")), DATA / "formats/jpeg-large-canon-dslr.jpg"

    def typical(*arguments: object) -> str:
        return f"{statistics.median(metered(work, *arguments).seconds for _ in range(3)):.1f} s"

    for label, arguments in (
        ("a category", ["dogs"]),
        ("a phrase", ["boats in a harbour"]),
        ("a photo of the library", ["--like", inside]),
        ("an 18 MP photo from outside", ["--like", outside]),
    ):
        yield Row(f"{size}: `rics search` by {label}", "1.5 s", typical("search", *arguments))
    yield Row(
        f"{size}: `rics status`, `rics list --archive`", "", f"{typical('status')}, {typical('list', '--archive')}"
    )
    first, again = (metered(work, "explain", inside).seconds for _ in range(2))
    yield Row(f"{size}: `rics explain`, first and again", "", f"{first:.1f} s, {again:.1f} s")
    _lend_thumbnails(work)
    first, again = (metered(work, "report").seconds for _ in range(2))
    yield Row(
        f"{size}: `rics report` with cached thumbnails, first and again", "seconds", f"{first:.1f} s, {again:.1f} s"
    )
    os.sync()
    with chromium() as browser:
        started = time.perf_counter()
        with opened(browser, work.state / "report/index.html") as page:
            page.wait_for_selector("#map-photos .photo")
            yield Row(f"{size}: the page opens", "2 s", f"{time.perf_counter() - started:.1f} s")
            frames = sorted(page.evaluate(_SCROLL))
    late = sum(frame > 34 for frame in frames)
    measured = (
        f"median {statistics.median(frames):.0f} ms; {late} of {len(frames)} over 34 ms, at worst {frames[-1]:.0f} ms"
    )
    yield Row(f"{size}: frames while it scrolls", "smooth", measured)
