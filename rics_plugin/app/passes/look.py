"""Finds the families that have not changed on disk, but of which a host or the config says something new."""

from rics_plugin.app.passes.scan import Changes
from rics_plugin.hosts.digikam.visit import DigiKam
from rics_plugin.library.families import digest


def touched_from_outside(changes: Changes, digikam: DigiKam, favourites: frozenset[str]) -> set[str]:
    touched = changes.touched_by_pins() | changes.touched_by("favourites", digest((path, 1) for path in favourites))
    digikam.is_library_unmoved = changes.nothing_left
    if (digests := digikam.digests()) is not None:
        touched |= changes.touched_by("digikam", digests)
    return touched
