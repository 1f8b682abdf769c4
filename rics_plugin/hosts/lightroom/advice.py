"""What the pass, `rics init` and `rics doctor` all tell a user of Lightroom."""

from collections.abc import Sequence
from pathlib import Path

NEVER_READ = (
    "Lightroom may show the badge for metadata changed externally on RAW photos, since their sidecars have the tag. "
    'Leave it. Do not use "Read Metadata from File", "Import Settings from Disk" or Synchronize Folder with "Scan for '
    'metadata updates": they would replace the edits that only the catalogue holds.'
)


def why_unknown(catalogues: Sequence[Path]) -> tuple[str, str]:
    """With the remedy."""
    effect = "so the stars, flags and edits in Lightroom protect no photo."
    if not catalogues:
        return f"No Lightroom catalogue with these photos was found, {effect}", "Set host.database to your .lrcat."
    remedy = "If Lightroom knows their folder by another name, set host.paths; else set host.database."
    return f"{', '.join(map(str, catalogues))} has none of these photos, {effect}", remedy
