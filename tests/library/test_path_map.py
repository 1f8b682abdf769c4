import pytest

from rics_plugin.library.paths import PathMap


def path_map(name, paths):
    return PathMap(paths, ["/photos"], is_relative=name == "photoprism")


@pytest.mark.parametrize(
    ("host", "paths", "remote"),
    [
        ("photoprism", {}, "2020/a.jpg"),
        ("photoprism", {"/photos": "/family/"}, "family/2020/a.jpg"),
        ("immich", {}, "/photos/2020/a.jpg"),
        ("immich", {"/photos": "/"}, "/2020/a.jpg"),
        ("immich", {"/photos": "mnt/my photos"}, "/mnt/my photos/2020/a.jpg"),
        ("immich", {"/photos": "/mnt", "/photos/2020": "/mnt/old"}, "/mnt/old/a.jpg"),
        ("immich", {"/photos": "/mnt", "/photos/20": "/other"}, "/mnt/2020/a.jpg"),
    ],
)
def test_the_longest_folder_translates_both_ways(host, paths, remote):
    assert path_map(host, paths).to_server("/photos/2020/a.jpg") == remote
    assert path_map(host, paths).to_local(remote) == "/photos/2020/a.jpg"


def test_a_folder_that_only_begins_alike_is_outside():
    paths = path_map("immich", {"/photos": "/mnt"})
    assert paths.to_server("/photos2/a.jpg") is paths.to_local("/mnt2/a.jpg") is None
