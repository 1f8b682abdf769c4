"""`rics init`"""

import os
from argparse import Namespace

from rics_plugin.cli import output
from rics_plugin.config import ConfigSource
from rics_plugin.config.describe import sample_config
from rics_plugin.core.errors import UsageError

DIGIKAM_STEPS = """
Set up digiKam in this order (Settings > Configure digiKam):
  1. While digiKam is closed, back up its database, digikam4.db.
  2. Metadata > Sidecars: turn on "Read from sidecar files" and "Write to sidecar files"
     ("Write to XMP sidecar only"). Leave "compatible with commercial programs" off.
  3. Metadata > Behavior: under "Write This Information to the Metadata", tick all that you use.
  4. Run Album > Write Metadata to Files on every album.
  5. Only now, in Metadata > Behavior, turn on "Rescan file when files are modified" and
     "Clean up the metadata from the database when rescan files".
Then run `rics run`, and Tools > Scan for new Items in digiKam.
To see what can go, filter on rics-archive, and neither rics-keep nor rics-always-keep.
For darktable, PhotoPrism or Immich, set host in the config. `rics doctor` checks the set-up."""


def main(arguments: Namespace) -> int:
    library = os.path.abspath(os.path.expanduser(arguments.library))
    if not os.path.isdir(library):
        raise UsageError(f"{library}: not a folder")
    file = ConfigSource(arguments.config).file
    if file.exists() and not arguments.force:
        raise UsageError(f"{file}: exists already; edit it, or replace it with --force")
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(sample_config(library), encoding="utf-8")
    if arguments.json:
        output.show_json({"config": str(file), "library": library})
    else:
        output.show([f"Wrote {file}", *DIGIKAM_STEPS.splitlines()])
    return 0
