"""What both stores promise."""

import http.server
import os
import random
import stat
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from facemash.errors import Invalid, Unavailable
from facemash.storage import FileMissing, open_store
from tests.support.s3 import environment_for
from tests.support.slow import slow

OPERATIONS = {
    "put": lambda store: store.put("ab/one", b"1"),
    "get": lambda store: store.get("ab/one"),
    "delete": lambda store: store.delete(["ab/one"]),
    "files": lambda store: list(store.files()),
    "probe": lambda store: store.probe(),
}


@pytest.fixture(params=["folder", slow("s3")])
def store(request, tmp_path):
    url = request.getfixturevalue("s3").url() if request.param == "s3" else ""
    return open_store(url, tmp_path / "uploads")


@pytest.fixture(params=["folder", slow("s3")])
def vanished_store(request, tmp_path):
    if request.param == "s3":
        request.getfixturevalue("s3")
        return open_store("s3://no-such-bucket/prefix", tmp_path)
    store = open_store("", tmp_path / "uploads")
    (tmp_path / "uploads").rmdir()
    return store


def keys(store):
    return sorted(file.key for file in store.files())


@pytest.mark.parametrize("size", [0, 1, 6 * 2**20])
def test_what_is_put_comes_back(store, size):
    data = random.Random(size).randbytes(size)
    store.put("ab/one.webp", data)
    assert store.get("ab/one.webp") == data


def test_a_second_put_replaces_the_first(store):
    store.put("ab/one", b"a long first version")
    store.put("ab/one", b"short")
    assert (store.get("ab/one"), keys(store)) == (b"short", ["ab/one"])


def test_rival_puts_leave_one_whole_file(store):
    versions = [bytes([number]) * 50_000 for number in range(8)]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda data: store.put("ab/one", data), versions))
    assert store.get("ab/one") in versions
    assert keys(store) == ["ab/one"]


def test_a_missing_file_is_named(store):
    with pytest.raises(FileMissing, match="ab/none"):
        store.get("ab/none")


def test_a_new_store_answers_and_is_empty(store):
    store.probe()
    assert keys(store) == []


def test_files_are_listed_with_their_unix_time(store):
    store.put("ab/one", b"1")
    store.put("cd/two", b"2")
    assert keys(store) == ["ab/one", "cd/two"]
    assert [file.modified for file in store.files()] == pytest.approx([time.time()] * 2, abs=900)


def test_deleting_takes_only_the_named_files_and_passes_over_absent_ones(store):
    store.put("ab/one", b"1")
    store.put("ab/one.webp", b"2")
    store.delete([])
    store.delete(key for key in ["ab/one", "zz/never"])
    assert keys(store) == ["ab/one.webp"]


def test_more_files_can_be_deleted_than_fit_in_one_s3_request(store):
    store.put("ab/1200", b"1")
    store.delete(f"ab/{number}" for number in range(1201))
    assert keys(store) == []


@pytest.mark.parametrize("operation", OPERATIONS)
def test_a_vanished_store_is_unavailable_rather_than_empty(vanished_store, operation):
    with pytest.raises(Unavailable, match="picture store is unavailable"):
        OPERATIONS[operation](vanished_store)


def test_the_s3_servers_answer_is_passed_on_without_its_address(s3, tmp_path):
    with pytest.raises(Unavailable, match=r"the S3 server answered 404 Not Found\.$"):
        open_store("s3://no-such-bucket", tmp_path).probe()


@pytest.mark.parametrize(
    ("status", "body", "said"),
    [
        (301, "<Error><Code>PermanentRedirect</Code></Error>", "another region"),
        (400, "<Error><Code>AuthorizationHeaderMalformed</Code></Error>", "another region"),
        (
            200,
            "<DeleteResult><Error><Key>ab/one</Key><Code>AccessDenied</Code>"
            "<Message>Access Denied</Message></Error></DeleteResult>",
            r"refused to delete a file \(AccessDenied\)",
        ),
        (200, "<html>It works!</html>", "not that of an S3 store"),
    ],
    ids=["redirected", "signed for another region", "may not delete", "a web server"],
)
def test_an_s3_server_that_objects_is_not_called_silent(status, body, said, tmp_path, monkeypatch):
    pytest.importorskip("obstore", reason="needs the S3 client: run `make dev`")

    class Objecting(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            self.send_response(status)
            self.end_headers()
            self.wfile.write(body.encode())

    with http.server.HTTPServer(("127.0.0.1", 0), Objecting) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        for name, value in environment_for(server.server_port).items():
            monkeypatch.setenv(name, value)
        with pytest.raises(Unavailable, match=said):
            open_store("s3://bucket", tmp_path).delete(["ab/one"])


def test_on_macos_a_file_and_its_folder_are_flushed_past_the_drives_cache(tmp_path, monkeypatch):
    """Simulated: only the calls can be seen from here."""
    fcntl, flushed = pytest.importorskip("fcntl"), []
    store = open_store("", tmp_path)
    store.put("ab/one", b"1")
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setattr(fcntl, "F_FULLFSYNC", 51, raising=False)
    monkeypatch.setattr(fcntl, "fcntl", lambda file, call: flushed.append((os.fstat(file), call)))
    store.put("ab/two", b"2")
    expected = [((tmp_path / name).stat().st_ino, 51) for name in ("ab/two", "ab")]
    assert [(found.st_ino, call) for found, call in flushed] == expected


def test_prefixes_keep_sites_apart_even_when_one_begins_the_other(s3, tmp_path):
    url = s3.url()
    first, second = open_store(f"{url}/", tmp_path), open_store(f"{url}2", tmp_path)
    first.put("ab/one", b"1")
    second.put("ab/two", b"2")
    assert (keys(first), keys(second)) == (["ab/one"], ["ab/two"])


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX permissions")
def test_only_the_owner_can_read_a_file_in_a_folder(tmp_path):
    open_store("", tmp_path).put("ab/one", b"1")
    assert stat.S_IMODE((tmp_path / "ab" / "one").stat().st_mode) == 0o600


@pytest.mark.parametrize(
    "url", ["bucket", "s3://", "s3:///prefix", "gs://bucket", "s3://[", "s3://key:secret@bucket"]
)
def test_a_malformed_url_is_refused_with_an_example(s3, url, tmp_path):
    with pytest.raises(Invalid, match="s3://bucket/prefix"):
        open_store(url, tmp_path)


def test_an_endpoint_without_a_scheme_is_refused_by_name(s3, tmp_path, monkeypatch):
    monkeypatch.setenv("AWS_ENDPOINT_URL", f"127.0.0.1:{s3.port}")
    with pytest.raises(Invalid, match="AWS_ENDPOINT_URL"):
        open_store(s3.url(), tmp_path).probe()


def test_half_a_key_pair_is_refused_as_a_setting(s3, tmp_path, monkeypatch):
    monkeypatch.delenv("AWS_SECRET_ACCESS_KEY")
    with pytest.raises(Invalid, match="AWS_"):
        open_store(s3.url(), tmp_path)
