"""The files that other programs keep beside a photo."""

from collections.abc import Sequence

from rics_plugin.library.scan import sidecars_on_disk


def leaving_with(shots: Sequence[Sequence[str]]) -> list[list[str]]:
    """For each shot, given by its files, the side files that can go if all these shots do."""
    return [list(dict.fromkeys(side for path in files for side in sidecars_on_disk(path))) for files in shots]
