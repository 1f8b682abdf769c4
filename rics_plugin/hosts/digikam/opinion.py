"""What digiKam's database holds of a photo besides stars, picks and tags, which `Standing` weighs."""

from collections.abc import Callable
from typing import Any

from rics_plugin.core.marks import Marks
from rics_plugin.core.worth import digikam_labels, label_holdings, real_places, text_holdings
from rics_plugin.hosts.digikam.fields import dates_from_files
from rics_plugin.hosts.digikam.records import Record
from rics_plugin.library.metadata import parse_date
from rics_plugin.library.xmp.opinion import TEXTS, real_dates
from rics_plugin.library.xmp.packet import Packet
from rics_plugin.store.records import Seed


def record_marks(record: Record, known_dates: frozenset[float], seed: Callable[[], Seed]) -> Marks:
    values = record.values
    labels = digikam_labels(values.get("digiKam:ColorLabel", ""), values.get("digiKam:PickLabel", ""))
    texts = (text_holdings(kind, (t for n in names for t in _texts(values.get(n)))) for kind, names in TEXTS.items())
    dates = real_dates([parse_date(values.get("date", ""))]) - known_dates
    if dates and values["date"] in dates_from_files(Packet((own := seed()).xmp), own.exif):
        dates = frozenset()
    return Marks(
        names=frozenset(face[0] for face in values.get("faces", [])),
        held=label_holdings(labels).union(*texts),
        dates=dates,
        places=real_places(values.get("position")),
    )


def _texts(value: Any) -> list[str]:
    return list(value.values()) if isinstance(value, dict) else [value] if value else []
