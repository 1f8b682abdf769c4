from rics_plugin.app import doctor as machine


def test_doctor_names_each_fault_with_a_remedy(library, tmp_path, monkeypatch):
    def faults(status):
        findings = [own for own in library.json("doctor", status=status)["findings"] if own["status"] != "ok"]
        assert all(own["remedy"] for own in findings)
        return {own["check"] for own in findings}

    library.fill(1, folder="a/b")
    library.configure(host="none")
    before = library.snapshot()
    assert faults(0) == set() and library.snapshot() == before and not library.state.exists()

    (tmp_path / "limit").write_text("4\n")
    monkeypatch.setattr(machine, "WATCH_LIMIT", tmp_path / "limit")
    monkeypatch.setattr("os.access", lambda path, mode: False)
    folders = [str(library.root), str(tmp_path / "gone")]
    library.configure(library=folders, model="vgg11.tv_in1k", about="I love dogs", hooks={"after_pass": "nowhere/x"})
    assert faults(1) == {"library", "sidecars", "watch limit", "interests", "model", "hooks", "digikam"}
