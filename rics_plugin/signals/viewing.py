"""Has workers look at photos again, and trusts what they saw only if the files are still as they were indexed."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from rics_plugin.core.progress import track
from rics_plugin.core.workers import Lost, Pool
from rics_plugin.library.index import Files
from rics_plugin.library.scan import stamp_of
from rics_plugin.signals.findings import FaceHints, Look, Request, Sight
from rics_plugin.store.catalogue import Catalogue


class Question(NamedTuple):
    look: Look
    files: Files
    shots: list[int]
    hints: FaceHints | None = None


class Viewing:
    def __init__(self, catalogue: Catalogue, worker: Callable[[], Callable[[Request], Sight]], workers: int) -> None:
        """`worker` is called when the first look is needed."""
        self._catalogue, self._worker, self._workers = catalogue, worker, workers
        self.unread: list[int] = []  # shots that changed or vanished before they could be looked at

    def look_at(self, asked: Sequence[Question], label: str) -> Iterator[tuple[int, Sight]]:
        """Yields places in `asked`."""
        requests = (Request(own.look, tuple(path for path, _ in own.files), own.hints) for own in asked)
        places = {request: place for place, request in enumerate(requests)}
        for request, sight in track(self._pool.map(places) if places else (), label, len(places), "looks"):
            question = asked[places[request]]
            if isinstance(sight, Lost):
                sight = Sight(list(map(stamp_of, request.paths)))
            if sight.stamps and all(
                self._catalogue.is_as_indexed(path, stamp, content)
                for (path, content), stamp in zip(question.files, sight.stamps, strict=True)
            ):
                yield places[request], sight
            else:
                self.unread += question.shots

    @cached_property
    def _pool(self) -> Pool[Request, Sight]:
        return Pool(self._worker(), self._workers)

    def close(self) -> None:
        if pool := self.__dict__.pop("_pool", None):
            pool.close()
