"""With the real digiKam and darktable on one folder."""

import pytest

from tests.hosts.programs import DARKTABLES, DIGIKAM_8, OURS, Darktable, Digikam
from tests.support import exif, needs_data

pytestmark = [needs_data, *DIGIKAM_8.marks, *DARKTABLES[1].marks]


@pytest.fixture
def hosts(library, tmp_path, home):
    (home / ".config").mkdir()
    (home / ".config/darktable").symlink_to(tmp_path / "darktable/config")
    (home / ".config/digikamrc").symlink_to(tmp_path / "digikam/home/.config/digikamrc")
    return Digikam(library, tmp_path / "digikam", "8.6"), Darktable(library, tmp_path / "darktable", "5.0")


def test_both_databases_pin_and_neither_overwrites_the_other(library, hosts):
    digikam, darktable = hosts
    library.fill(5)
    library.add("004.jpg", 4, exif=exif(XPTitle="Overlooked by darktable\0".encode("utf-16-le")))
    digikam.scan(), darktable.scan(WRITE_SIDECARS="never")
    digikam.set("00[02].jpg", rating=5), darktable.rate("00[12].jpg", 4)
    summary = library.run("--keep", "3")
    assert (summary["hosts"], summary["pinned"], summary["written"]) == (["digikam", "darktable"], 3, 4)
    assert [problem["path"] for problem in summary["problems"]] == [str(library / "002.jpg")]
    assert "Overlooked" in (library / "004.jpg.xmp").read_text()
    for shown, own in ((digikam.scan(), "5"), (darktable.scan(WRITE_SIDECARS="never"), "4")):
        assert [shown[f"00{number}.jpg"][0] for number in range(3)] == ["5", "4", own]
        assert [len(row[-1] & OURS) for row in shown.values()].count(1) == 4
    assert library.run("--keep", "3")["written"] == 0
