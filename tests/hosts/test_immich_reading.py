"""What Immich makes of our sidecars, through the ExifTool and the rules that it uses."""

import json
import subprocess
from pathlib import Path

import pytest

from tests.support import needs_data

NODE = Path(__file__).parents[1] / "node"
needs_node = pytest.mark.skipif(not (NODE / "node_modules").is_dir(), reason="run `npm install` in tests/node")
pytestmark = [needs_data, needs_node]


def changes(library):
    """By field, the photos for which our sidecar changes more than our tag."""
    sidecars = sorted(map(str, library.root.glob("*.xmp")))
    pairs = [[sidecar.removesuffix(".xmp"), own] for sidecar in sidecars for own in (None, sidecar)]
    output = subprocess.check_output(["node", NODE / "immich_reads.mjs"], input=json.dumps(pairs), text=True)
    shown, found = json.loads(output), {}
    assert len(sidecars) == 99
    for (photo, _), without, tagged in zip(pairs[::2], shown[::2], shown[1::2], strict=True):
        tagged["tags"].remove(f"rics/rics-{library.tag(photo)}")
        for field in without | tagged:
            if without.get(field) != tagged.get(field):
                found.setdefault(field, []).append(Path(photo).name)
    return found


def test_only_the_tag_differs(library, formats):
    library.configure(host="immich", keep="50%")
    library.run()
    assert changes(library) == {}


def test_sidecars_that_were_written_for_digikam_are_repaired(library, formats):
    photos = library.snapshot().keys()
    library.run()
    assert len(changes(library)["zone"]) > 10
    library.configure(host={"name": "immich", "shared_with": "digikam"})
    library.run()
    shared = changes(library)
    assert shared.keys() == {"lens", "ISO", "BitsPerSample", "ColorSpace", "tags"}, shared
    library.configure(host="immich")
    library.run()
    # digiKam shows this photo's flat keywords, and Immich has taken them for tags by now.
    assert changes(library) == {"tags": ["heic-canon-eos-70d-photo-76.heic"]}
    assert library.run()["written"] == 0
    library.json("clean")
    assert library.snapshot().keys() == photos
