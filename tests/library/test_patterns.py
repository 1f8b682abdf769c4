import pytest

from rics_plugin.library.paths import Patterns


@pytest.mark.parametrize(
    ("pattern", "path", "matches"),
    [
        ("Screenshots", "a/screenshots/x.png", True),
        ("2024/scans/", "2024/scans/x.jpg", True),
        ("2024\\scans", "2024/scans/x.jpg", True),
        ("2024/scans", "old/2024/scans/x.jpg", False),
        ("*.GIF", "a/b.gif", True),
        ("**/tmp/**", "tmp/b.jpg", True),
        ("[2019] Rome", "[2019] Rome/x.jpg", True),
        ("#best", "#best/x.jpg", True),
        ("caf\u00e9", "cafe\u0301/x.jpg", True),
        ("/photos/a", "a/x.jpg", True),
        ("/photos/a", "b/a/x.jpg", False),
    ],
)
def test_patterns(pattern, path, matches):
    assert Patterns([pattern], ["/photos"]).matches(f"/photos/{path}") == matches
