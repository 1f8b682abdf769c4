def test_a_side_file_pins_and_leaves_with_its_photo(library, install):
    library.fill(4)
    library.run("--keep", "1")
    starred, plain, garbled = sorted(library.tagged("archive"))
    for name, text in ((starred, "5"), (plain, "1"), (garbled, "many")):
        (library / f"{name}.stars").write_text(text)
    assert library.run("--keep", "1")["pinned"] == 0
    install("rics.sidecar_formats", "stars", "Stars")
    assert library.run("--keep", "1")["pinned"] == 2
    assert "holds no number" in library.json("explain", garbled)["pinned_by"]
    assert [own["files"] for own in library.json("list", "--archive", "--sidecars")] == [
        [str(library / f"{plain}{ending}") for ending in ("", ".stars", ".xmp")]
    ]


def test_tags_are_written_read_and_cleaned_in_it(library, install, tmp_path):
    install("rics.sidecar_formats", "lines", "Lines")
    library.fill(3)
    (folder := tmp_path / "lines").mkdir()
    (folder / "001.txt").write_text("Family\n")
    sidecar = {"format": "lines", "folder": str(folder)}
    library.configure(keep=2, host="none", sidecar=sidecar, always_keep={"tags": "Family"})
    photos = library.snapshot()

    def texts():
        return {file.name: file.read_text() for file in folder.iterdir()}

    assert library.run("--dry-run")["pending"] == 3 and texts() == {"001.txt": "Family\n"}
    assert library.run()["written"] == 3 and library.run()["written"] == 0
    assert texts()["001.txt"] == "Family\nkeep\n" and {texts()["000.txt"], texts()["002.txt"]} == {
        "keep\n",
        "archive\n",
    }
    assert library.json("clean")["deleted"] == 2
    assert texts() == {"001.txt": "Family\n"} and library.snapshot() == photos


def test_one_that_is_only_read_cannot_be_chosen(unindexed, install):
    install("rics.sidecar_formats", "stars", "Stars")
    unindexed.configure(sidecar={"format": "stars"})
    assert "sidecar.format: found 'stars'; accepted: xmp or yaml" in unindexed.rics("status").err
