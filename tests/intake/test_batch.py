import os
import sys
import tracemalloc
from pathlib import Path

import pytest

from facemash.imaging import Refused
from facemash.intake import Batch
from tests.imaging.samples import limits, paths, uploaded, zipped

needs_posix = pytest.mark.skipif(sys.platform == "win32", reason="needs links and pipes")


@pytest.fixture
def batch():
    with Batch(limits()) as batch:
        yield batch


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def test_a_folder_is_listed_recursively_in_natural_order(batch, tmp_path):
    names = ["day 2/IMG_9.jpg", "day 2/img_10.jpg", "day 10/IMG_9.jpg", "prompts.csv", "Zoo.png"]
    write(tmp_path, {name: name.encode() for name in reversed(names)})

    batch.add_path(tmp_path)

    assert paths(batch) == names
    assert [file.read().decode() for file in batch.files] == names


def test_a_lone_file_goes_by_its_base_name(batch, tmp_path):
    write(tmp_path, {".hidden/cat.jpg": b"cat"})

    batch.add_path(tmp_path / ".hidden" / "cat.jpg")

    assert [(file.path, file.size, file.read()) for file in batch.files] == [("cat.jpg", 3, b"cat")]


def test_clutter_is_left_out_of_folders_zips_and_uploads(batch, tmp_path):
    clutter = [
        *("__MACOSX/a.jpg", "._a.jpg", "x/.DS_Store", "Thumbs.db", "Desktop.ini", "a.XMP"),
        *("a.AAE", "a.jpg.json", "a.jpg.pp3", "a.dop", ".thumbnails/a.jpg", "@eaDir/a.jpg"),
    ]
    files = dict.fromkeys([*clutter, "a.jpg"], b"x")
    write(tmp_path, files)

    batch.add_path(tmp_path)

    assert paths(batch) == paths(uploaded(zipped(files))) == ["a.jpg"]
    assert [name for name in files if uploaded(b"x", name).files] == ["a.jpg"]


@pytest.mark.parametrize("name", ["...And Justice.jpg", ".38 Special.png", "...more/a.jpg"])
def test_a_title_that_starts_with_a_dot_is_not_clutter(name):
    assert paths(uploaded(zipped({name: "", f"._{name}": ""}))) == [name]


def test_a_zip_in_a_folder_is_known_by_content_and_prefixed_by_its_place(batch, tmp_path):
    write(tmp_path, {"trip/more.dat": zipped({"b/c.jpg": "c"}), "trip/not.zip": b"picture"})

    batch.add_path(tmp_path)
    batch.add_path(tmp_path / "trip" / "more.dat")

    assert paths(batch) == ["trip/more.dat/b/c.jpg", "trip/not.zip", "b/c.jpg"]
    assert [file.read() for file in batch.files] == [b"c", b"picture", b"c"]


@needs_posix
def test_a_folder_of_zips_keeps_no_file_open(batch, tmp_path):
    write(tmp_path, {f"{number}.zip": zipped({"a.jpg": str(number)}) for number in range(50)})
    write(tmp_path, {"empty.zip": zipped({})})
    open_files = len(list(Path("/dev/fd").iterdir()))

    batch.add_path(tmp_path)

    assert [int(file.read()) for file in batch.files] == list(range(50))
    assert len(list(Path("/dev/fd").iterdir())) <= open_files


@needs_posix
def test_links_are_followed_but_never_round_a_loop_or_up(batch, tmp_path):
    write(tmp_path, {"root/in/a.jpg": b"", "elsewhere/b.jpg": b"", "outside.jpg": b""})
    (tmp_path / "root/in/loop").symlink_to(tmp_path / "root/in")
    (tmp_path / "root/in/up").symlink_to(tmp_path)
    (tmp_path / "root/linked").symlink_to(tmp_path / "elsewhere")

    batch.add_path(tmp_path / "root")

    assert paths(batch) == ["in/a.jpg", "linked/b.jpg"]


@needs_posix
def test_broken_links_and_pipes_are_reported(batch, tmp_path):
    (tmp_path / "broken.jpg").symlink_to(tmp_path / "gone")
    os.mkfifo(tmp_path / "pipe.jpg")

    batch.add_path(tmp_path)

    for file, words in zip(batch.files, ["could not be read", "pipe"], strict=True):
        with pytest.raises(Refused, match=words):
            file.read()


def test_a_folder_that_cannot_be_listed_is_reported(batch, tmp_path, monkeypatch):
    write(tmp_path, {"locked/a.jpg": b"", "open.jpg": b""})
    list_folder = type(tmp_path).iterdir

    def deny_locked(path):
        if path.name == "locked":
            raise PermissionError(13, "Permission denied")
        return list_folder(path)

    monkeypatch.setattr(type(tmp_path), "iterdir", deny_locked)
    batch.add_path(tmp_path)

    assert paths(batch) == ["locked", "open.jpg"]
    with pytest.raises(Refused, match="Permission denied"):
        batch.files[0].read()


def test_a_file_that_vanishes_after_listing_is_refused(batch, tmp_path):
    write(tmp_path, {"a.jpg": b"a"})
    batch.add_path(tmp_path)
    (tmp_path / "a.jpg").unlink()

    with pytest.raises(Refused, match="could not be read"):
        batch.files[0].read()


@pytest.mark.parametrize(
    ("name", "cleaned"),
    [
        ("holiday\\day 1\\a.jpg", "holiday/day 1/a.jpg"),
        ("C:\\Users\\a.jpg", "Users/a.jpg"),
        ("/../../etc/./a.jpg", "etc/a.jpg"),
        (".\0./a\n.jpg", "a.jpg"),
        ("cafe\u0301.jpg", "caf\u00e9.jpg"),
        ("a\udcff.jpg", "a\ufffd.jpg"),
        ("a\u202egpj.exe", "agpj.exe"),
        ("猫.jpg", "猫.jpg"),
        ("", "unnamed"),
    ],
)
def test_names_are_cleaned(name, cleaned):
    assert paths(uploaded(b"x", name)) == [cleaned]


def test_an_upload_can_be_read_twice():
    (file,) = uploaded(b"picture", "a.jpg").files

    assert [file.read(), file.read()] == [b"picture", b"picture"]


@pytest.mark.parametrize(
    ("start", "words"), [(b"\xff\xd8\xff", "limit is 1 kB"), (b"\0\0\0\x0cftypmp42", "video")]
)
def test_a_file_over_the_limit_is_refused_for_the_most_useful_reason(start, words):
    (file,) = uploaded(start + bytes(2000), "a", max_file_bytes=1024).files

    with pytest.raises(Refused, match=words):
        file.read()


def test_a_batch_holds_none_of_its_bytes(batch, tmp_path):
    files = {f"{number}.jpg": bytes(2**20) for number in range(20)}
    write(tmp_path, files | {"more.zip": zipped(files)})

    tracemalloc.start()
    batch.add_path(tmp_path)
    total = sum(len(file.read()) for file in batch.files)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()

    assert total == 40 * 2**20
    assert peak < 5 * 2**20
