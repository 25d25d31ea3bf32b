"""Reach paths on S3 and Google Cloud Storage, through Arrow's own clients."""

import functools
import io
import os
import posixpath
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import timedelta
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Self

from sts_lib.errors import StsError
from sts_lib.storage.ranges import RangeReader

STORE_SCHEMES = ("s3", "s3a", "gs")

# Every read is a request, which costs as much as this many bytes do.
_BUFFER_BYTES = 256 << 10
# S3 copies no bigger object in one request, and Arrow makes only one.
_LARGEST_COPY_BYTES = 5 * 10**9
# Left alone, the client for Google's store tries again for a quarter of an hour.
_GCS_RETRY_TIME = timedelta(minutes=1)


class _Status(NamedTuple):
    is_file: bool
    st_size: int
    st_mtime: float


@dataclass(frozen=True)
class StorePath:
    """This is an `AnyPath`. One that came from a listing remembers its status, to spare a request.

    It holds no client and no keys, so it pickles. Each process takes those from its environment.
    """

    scheme: str
    bucket: str
    key: str
    _listed: _Status | None = field(default=None, compare=False, repr=False)

    renames_atomically: ClassVar[bool] = False

    def __str__(self) -> str:
        return f"{self.scheme}://{self._inner}"

    def __truediv__(self, name: str, /) -> Self:
        return replace(self, key=_plain_key(f"{self.key}/{name}"), _listed=None)

    @property
    def name(self) -> str:
        return self._inner.rpartition("/")[2]

    @property
    def parent(self) -> Self:
        return replace(self, key=self.key.rpartition("/")[0], _listed=None)

    def resolve(self) -> Self:
        return self

    def absolute(self) -> Self:
        return self

    def exists(self) -> bool:
        return self._status() is not None

    def is_dir(self) -> bool:
        return (status := self._status()) is not None and not status.is_file

    def is_file(self) -> bool:
        return (status := self._status()) is not None and status.is_file

    def stat(self) -> _Status:
        if (status := self._status()) is None:
            raise FileNotFoundError(f"{self} does not exist")
        return status

    def iterdir(self) -> Iterator[Self]:
        from pyarrow.fs import FileSelector

        # On Google's store, Arrow's flat listing misses the folders that have no marker object.
        selector = FileSelector(self._inner, allow_not_found=True, recursive=self.scheme == "gs")
        children = {}
        for info in self._client.get_file_info(selector):
            name, deeper, _ = info.path.removeprefix(self._inner).lstrip("/").partition("/")
            children[name] = _Status(False, 0, 0) if deeper else _status_of(info)
        return (replace(self / name, _listed=status) for name, status in children.items() if name)

    def open(self, mode: str) -> Any:
        if mode != "rb":
            raise io.UnsupportedOperation(f"{self} can only be read, or uploaded whole")
        file = self._client.open_input_file(self._inner)
        if self.scheme == "gs" and file.metadata().get("Content-Encoding") == b"gzip":
            file.close()
            raise StsError(
                "Google's store unpacks it as it is read, and so ignores ranges. Clear its "
                f"encoding with `gcloud storage objects update {self} --clear-content-encoding`."
            )
        return io.BufferedReader(RangeReader(file.read_at, file.size(), file.close), _BUFFER_BYTES)

    def upload(self, local_file: Path) -> None:
        """Create or replace the object. It has either all of the new content, or none."""
        import pyarrow as pa

        # Closing a stream publishes what it has, so there is one write, which Ctrl-C cannot split.
        with pa.memory_map(str(local_file)) as mapped:
            content = mapped.read_buffer()
            with self._client.open_output_stream(self._inner, compression=None) as stream:
                stream.write(content)

    def mkdir(self, *, parents: bool, exist_ok: bool) -> None:
        """A folder is there as soon as a file is in it."""

    def rename(self, target: Self, /) -> None:
        """Copy one file over `target`, and then delete it."""
        if target._inner == self._inner:
            return
        if self.stat().st_size <= _LARGEST_COPY_BYTES:
            self._client.copy_file(self._inner, target._inner)
        else:
            with tempfile.NamedTemporaryFile() as file, self.open("rb") as source:
                shutil.copyfileobj(source, file, 64 << 20)
                file.flush()
                target.upload(Path(file.name))
        self.unlink()

    def unlink(self) -> None:
        with suppress(FileNotFoundError):
            self._client.delete_file(self._inner)

    def remove_tree(self) -> None:
        """Delete a file, or a folder with all that is in it, if it is there."""
        status = replace(self, _listed=None)._status()
        if status is not None and status.is_file:
            self.unlink()
        elif status is not None and not self.key:  # The bucket itself stays.
            self._client.delete_dir_contents(self._inner)
        elif status is not None:
            with suppress(FileNotFoundError):  # of a folder that ended with its last file
                self._client.delete_dir(self._inner)

    @property
    def _inner(self) -> str:
        return f"{self.bucket}/{self.key}".rstrip("/")

    @property
    def _client(self) -> Any:
        variables = os.environ
        try:
            if self.scheme == "gs":
                return _gcs_client(variables.get("STORAGE_EMULATOR_HOST"))
            endpoint = variables.get("AWS_ENDPOINT_URL_S3") or variables.get("AWS_ENDPOINT_URL")
            region = variables.get("AWS_REGION") or variables.get("AWS_DEFAULT_REGION")
            return _s3_client(self.bucket, endpoint, region, variables.get("AWS_ACCESS_KEY_ID"))
        except ImportError as error:
            raise OSError(f"this pyarrow was built without {self.scheme}://") from error

    def _status(self) -> _Status | None:
        return self._listed or _status_of(self._client.get_file_info(self._inner))


def store_path(address: str) -> StorePath:
    """Take an address with one of `STORE_SCHEMES`. No request is made."""
    scheme, _, rest = address.partition("://")
    bucket, _, key = rest.partition("/")
    if scheme not in STORE_SCHEMES or not bucket:
        raise StsError(f"{address} names no bucket. Write s3://BUCKET/PATH or gs://BUCKET/PATH.")
    return StorePath(scheme, bucket, _plain_key(key))


def _plain_key(key: str) -> str:
    """Resolve empty parts, `.` and `..`, as Hadoop does in the same address."""
    return posixpath.normpath("/" + key).lstrip("/")


def _status_of(info: Any) -> _Status | None:
    from pyarrow.fs import FileType

    if info.type == FileType.NotFound:
        return None
    # In whole seconds, since S3 gives no more for one object, though it does in a listing.
    return _Status(info.is_file, info.size or 0, float((info.mtime_ns or 0) // 10**9))


@functools.cache
def _s3_client(bucket: str, endpoint: str | None, region: str | None, _key_id: str | None) -> Any:
    """The SDK finds the keys itself. Their name is an argument, so that new ones take effect."""
    from pyarrow import fs

    region = (region or "us-east-1") if endpoint else _region_of(bucket, region)
    # In the background, Arrow would queue all of a big upload in memory.
    options = {"region": region, "background_writes": False, **_endpoint_options(endpoint, "https")}
    try:
        # A small object is then one request, in place of three.
        return fs.S3FileSystem(**options, allow_delayed_open=True)
    except TypeError:  # an older pyarrow
        return fs.S3FileSystem(**options)


def _region_of(bucket: str, usual: str | None) -> str:
    """Ask for the bucket's own region. A network that cannot ask has its buckets in `usual`."""
    from pyarrow import fs

    try:
        return fs.resolve_s3_region(bucket)
    except OSError:
        if usual is None:
            raise
        return usual


@functools.cache
def _gcs_client(emulator: str | None) -> Any:
    from pyarrow import fs

    options = _endpoint_options(emulator, "http")
    return fs.GcsFileSystem(anonymous=bool(emulator), retry_time_limit=_GCS_RETRY_TIME, **options)


def _endpoint_options(url: str | None, usual_scheme: str) -> dict[str, str]:
    if not url:
        return {}
    scheme, _, host = url.rpartition("://")
    return {"scheme": scheme or usual_scheme, "endpoint_override": host.rstrip("/")}
