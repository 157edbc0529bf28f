"""Where picture files live: a local folder or an S3 bucket."""

import os
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from typing import NamedTuple, Protocol
from urllib.parse import urlsplit

from facemash.errors import Invalid, NotFound, Unavailable


class StoredFile(NamedTuple):
    key: str
    modified: float


class FileMissing(NotFound):
    def __init__(self, key: str) -> None:
        super().__init__(f"The stored file {key} is missing.")


class Store(Protocol):
    def put(self, key: str, data: bytes) -> None:
        """Stores all of `data` durably, or none of it."""

    def get(self, key: str) -> bytes: ...

    def delete(self, keys: Iterable[str]) -> None:
        """Removes the files; one that is already gone is no error."""

    def files(self) -> Iterator[StoredFile]: ...

    def probe(self) -> None:
        """Raises Unavailable unless the store answers."""


def open_store(url: str, folder: Path) -> Store:
    if not url:
        return FolderStore(folder)
    parts = urlsplit(url)
    if parts.scheme != "s3" or not parts.netloc:
        raise Invalid("FACEMASH_STORAGE_URL must look like s3://bucket/prefix.")
    return BucketStore(parts.netloc, parts.path.strip("/"))


def write_durably(path: Path, data: bytes) -> None:
    """Replaces `path` in one step with a file that only its owner can read."""
    partial = path.with_name(f"{path.name}.{secrets.token_hex(4)}.partial")
    try:
        with open(partial, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
    sync_folder(path.parent)


def sync_folder(folder: Path) -> None:
    """Makes new names in `folder` survive a power cut. Windows has no such call."""
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


class FolderStore:
    def __init__(self, root: Path) -> None:
        self._root = root
        with self._reporting():
            root.mkdir(parents=True, exist_ok=True)

    def put(self, key: str, data: bytes) -> None:
        path = self._root / key
        with self._reporting():
            if not path.parent.is_dir():
                # Never the root itself: if that is gone, a volume has been unmounted.
                path.parent.mkdir(exist_ok=True)
                sync_folder(self._root)
            write_durably(path, data)

    def get(self, key: str) -> bytes:
        with self._reporting():
            try:
                return (self._root / key).read_bytes()
            except FileNotFoundError:
                self.probe()
                raise FileMissing(key) from None

    def delete(self, keys: Iterable[str]) -> None:
        with self._reporting():
            for key in keys:
                (self._root / key).unlink(missing_ok=True)

    def files(self) -> Iterator[StoredFile]:
        for folder, _, names in os.walk(self._root):
            for path in (Path(folder, name) for name in names if name != ".gitkeep"):
                try:
                    modified = path.stat().st_mtime
                except FileNotFoundError:
                    continue
                yield StoredFile(path.relative_to(self._root).as_posix(), modified)

    def probe(self) -> None:
        if not self._root.is_dir():
            raise Unavailable("The picture store is unavailable: its folder is gone.")

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise Unavailable(f"The picture store is unavailable: {error.strerror}.") from error


class BucketStore:
    def __init__(self, bucket: str, prefix: str) -> None:
        try:
            from obstore.store import S3Store
        except ImportError:
            raise Invalid("An S3 store needs the s3 extra: pip install '.[s3]'.") from None
        with self._reporting():
            self._bucket = S3Store(
                bucket,
                prefix=prefix or None,
                # Self-hosted stores are often plain HTTP; the endpoint's own scheme decides.
                client_options={"allow_http": True, "timeout": "120s", "connect_timeout": "5s"},
                # The default retries for minutes; a request should answer 503 sooner.
                retry_config={"max_retries": 2, "retry_timeout": timedelta(seconds=10)},
            )

    def put(self, key: str, data: bytes) -> None:
        with self._reporting():
            self._bucket.put(key, data, use_multipart=False)

    def get(self, key: str) -> bytes:
        with self._reporting():
            try:
                return bytes(self._bucket.get(key).bytes())
            except FileNotFoundError:
                raise FileMissing(key) from None

    def delete(self, keys: Iterable[str]) -> None:
        with self._reporting():
            self._bucket.delete(list(keys))

    def files(self) -> Iterator[StoredFile]:
        with self._reporting():
            for page in self._bucket.list():
                for found in page:
                    yield StoredFile(found["path"], found["last_modified"].timestamp())

    def probe(self) -> None:
        with self._reporting():
            self._bucket.list_with_delimiter("probe")

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        from obstore.exceptions import BaseError

        try:
            yield
        except (BaseError, OSError) as error:
            # The client's own text names the endpoint, which is not for visitors.
            raise Unavailable(
                "The picture store is unavailable: the S3 bucket did not answer or refused."
            ) from error
