"""Gets the face detector. A library asks the hub once, and only when it has faces to judge."""

import logging
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from rics_plugin.core.errors import BadFileError, RicsError, UsageError, cause
from rics_plugin.models.weights import Weights
from rics_plugin.store.catalogue import Catalogue, Note

log = logging.getLogger(__name__)
YUNET = Weights(
    "opencv/face_detection_yunet",
    "3cc26e7f1014a5ee5d74a42acee58bafc9d0a310",
    "face_detection_yunet_2023mar.onnx",
    "8f2383e4dd3cfbb4553ea8718107fc0423210dc964f9f4280604804ed2552fa4",
)
DOWNLOAD = Note[str | None]("face detector", None)  # its file; empty if it could not be had
WITHOUT = "Only faces that your photo manager has marked are judged for closed eyes and smiles."
REMEDY = "Set face_model to a copy of YuNet, or try the download again with `rics run --afresh`."
_LARGEST_BYTES = 50_000_000


def check_face_model(file: Path) -> None:
    from rics_plugin.models.faces import Detector  # OpenCV takes a while to import

    try:
        if not file.is_file() or file.stat().st_size > _LARGEST_BYTES:
            raise BadFileError("not a file of up to 50 MB")
        Detector(file)
    except (OSError, BadFileError) as error:
        raise UsageError(f"face_model: found '{file}' ({cause(error)}); accepted: an ONNX file of YuNet") from error


@dataclass(frozen=True)
class FaceModel:
    catalogue: Catalogue
    configured: Path | None

    @property
    def is_at_hand(self) -> bool:
        """Without asking for it."""
        return bool(self.configured or self.catalogue.notes[DOWNLOAD])

    @cached_property
    def file(self) -> Path | None:
        if self.configured:
            check_face_model(self.configured)
            return self.configured
        known = self.catalogue.notes[DOWNLOAD]
        if known is None or (known and not Path(known).exists()):
            self._fetch()
        return Path(found) if (found := self.catalogue.notes[DOWNLOAD]) else None

    def try_again(self) -> None:
        if not self.configured and self.catalogue.notes[DOWNLOAD] == "":
            self._fetch()

    def _fetch(self) -> None:
        try:
            self.catalogue.notes[DOWNLOAD] = str(YUNET.path())
        except RicsError as error:
            self.catalogue.notes[DOWNLOAD] = ""
            log.warning("The face detector is missing: %s. %s %s", str(error).partition(". ")[0], WITHOUT, REMEDY)
        self.catalogue.commit()
