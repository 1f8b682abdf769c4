"""Gets photos' own metadata for the commands that must work without an index."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from rics_plugin.core.progress import track
from rics_plugin.library.scan import Stamp
from rics_plugin.store.catalogue import Catalogue
from rics_plugin.store.records import Seed

_ANY_SIZE = 64


@dataclass
class Seeds:
    catalogue: Catalogue | None
    contents: dict[str, bytes] = field(default_factory=dict)  # of the readable files
    _read: dict[bytes, Seed] = field(default_factory=dict)

    @classmethod
    def of(cls, catalogue: Catalogue | None, stamps: Mapping[str, Stamp], workers: int) -> "Seeds":
        seeds, unknown = cls(catalogue), []
        records = catalogue.files() if catalogue else {}
        for path, stamp in stamps.items():
            if path not in records or records[path].stamp != stamp:
                unknown.append(path)
            elif content := records[path].content:
                seeds.contents[path] = content
        if unknown:
            from rics_plugin.library.decode import Decoder  # the decoders take a while to import
            from rics_plugin.signals.embed import read_files
            from rics_plugin.signals.reader import Reader

            readings = read_files(Reader(Decoder(_ANY_SIZE), None), unknown, workers)
            for path, reading in track(readings, "Reading photos", len(unknown)):
                if reading.content and reading.details:
                    seeds.contents[path], seeds._read[reading.content] = reading.content, reading.details[2]
        return seeds

    def __call__(self, content: bytes) -> Seed:
        return self.catalogue.seed(content) if self.catalogue and content not in self._read else self._read[content]
