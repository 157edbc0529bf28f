def test_a_list_is_added_checked_backed_up_and_restored(installation, tmp_path):
    (file := tmp_path / "names.txt").write_bytes("Érable\r\nOak\r\n\r\nOak\r\n".encode("utf-16"))
    assert "2 added, 1 duplicate" in installation.call("add", "s", "--lines", file).stdout
    installation.call("backup", archive := tmp_path / "backup.tar")
    installation.call("restore", archive, "--force")
    installation.call("check")
    assert "Érable" in installation.call("export", "s", "ranking").stdout
