"""Finding digiKam, and stopping where it cannot be read. These need no digiKam."""

import pytest

from rics_plugin.config import HostSettings, Settings
from rics_plugin.hosts.digikam.setup import Setup, find_setup
from rics_plugin.hosts.found import hosts_of


def write_settings(folder, text):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "digikamrc").write_text(f"top=1\n[A][B]\nx=%\n[Database Settings]\n{text}\n")


@pytest.mark.parametrize("folder", [".config", ".var/app/org.kde.digikam/config"])
def test_the_database_is_found_through_digikams_settings(home, folder):
    write_settings(home / folder, "Database Name[$e]=$HOME/Pictures/\nDatabase Type=QSQLITE")
    assert find_setup(HostSettings(), []) == Setup(home / "Pictures/digikam4.db", {})
    assert hosts_of(Settings(host="darktable")).watched_files() == []


def test_a_database_among_the_photos_is_found_without_settings(home):
    assert find_setup(HostSettings(), [str(home / "2020")]) is None
    (home / "digikam4.db").touch()
    assert find_setup(HostSettings(), [str(home / "2020")]) == Setup(home / "digikam4.db")


@pytest.mark.parametrize(
    "settings", ["Database Type=QMYSQL\nDatabase Name=digikam", "Database Name[$e]=$HOME/unplugged"]
)
def test_nothing_is_written_while_the_database_cannot_be_read(library, home, settings):
    library.fill(2)
    write_settings(home / ".config", settings)
    result = library.rics("run")
    assert result.status == 1 and "host.writes_metadata" in result.err
    assert library.run("--dry-run")["keep"] == 2
    assert not library.snapshot("*.xmp")
    library.configure(host={"writes_metadata": True})
    assert library.run()["written"] == 2
