"""S3 is MinIO here, and Google Cloud Storage is an emulator."""

import gzip
import io
import pickle
import random
import subprocess
import sys
from unittest import mock

import pyarrow.parquet as pq
import pytest

from sts_lib import StsError
from sts_lib.storage.stores import _s3_client, store_path
from tests.cluster.files import content_of, names_in, put
from tests.command import refusal
from tests.corpus import corpus


@pytest.mark.parametrize(
    ("address", "text", "name", "parent"),
    [
        ("s3://b/x/y.csv", "s3://b/x/y.csv", "y.csv", "s3://b/x"),
        ("s3a://b//x/./z/../", "s3a://b/x", "x", "s3a://b"),
        ("gs://b/", "gs://b", "b", "gs://b"),
    ],
)
def test_addresses(address, text, name, parent):
    path = store_path(address)
    assert (str(path), path.name, str(path.parent)) == (text, name, parent)


def test_an_address_needs_a_bucket():
    with pytest.raises(StsError, match="names no bucket"):
        store_path("s3:///pairs")


@pytest.mark.parametrize("name", ["plain", "a b+c%20é=[1].csv.gz"])
def test_an_upload_is_found_and_replaced(on_a_store, name):
    path = on_a_store / "deep" / name
    assert not (path.exists() or path.is_file() or path.parent.is_dir())
    assert names_in(path.parent) == []
    for content in (b"first", b"", b"the second"):
        put(path, content)
        assert (content_of(path), path.stat().st_size) == (content, len(content))
    assert (path.is_file(), path.is_dir()) == (True, False)
    assert (path.parent.is_file(), path.parent.is_dir()) == (False, True)
    assert names_in(on_a_store) == ["deep"]
    (listed,) = path.parent.iterdir()
    assert (listed, listed.stat()) == (path, path.stat())
    assert content_of(pickle.loads(pickle.dumps(listed))) == b"the second"


def test_a_file_of_several_parts_is_read_anywhere(on_a_store):
    content = random.Random(0).randbytes(11 << 20)
    with put(on_a_store / "big", content).open("rb") as file:
        assert (file.seek(0, io.SEEK_END), file.read(1)) == (len(content), b"")
        file.seek(-5, io.SEEK_CUR)
        assert file.read(9) == content[-5:]
        file.seek(7)
        assert file.read() == content[7:]


def test_parquet_is_read(on_a_store, tmp_path):
    pq.write_table(corpus(300), tmp_path / "pairs", row_group_size=100)
    (on_a_store / "pairs").upload(tmp_path / "pairs")
    with (on_a_store / "pairs").open("rb") as file:
        assert pq.ParquetFile(file).read_row_group(2) == corpus(300).slice(200)


@pytest.mark.parametrize("largest_copy", [0, 1000])
def test_renaming_and_deleting(on_a_store, monkeypatch, largest_copy):
    for name in ("a", "b", "tree/x", "tree/y/z", "treetop"):
        put(on_a_store / name, name.encode())
    monkeypatch.setattr("sts_lib.storage.stores._LARGEST_COPY_BYTES", largest_copy)
    (on_a_store / "a").rename(on_a_store / "b")
    (on_a_store / "b").rename(on_a_store / "b")
    assert content_of(on_a_store / "b") == b"a"
    for _ in range(2):
        (on_a_store / "tree").remove_tree()
        assert names_in(on_a_store) == ["b", "treetop"]
    for _ in range(2):
        (on_a_store / "b").unlink()
        assert names_in(on_a_store) == ["treetop"]


def test_what_is_missing_is_an_os_error(on_a_store):
    missing = on_a_store / "missing"
    for action in (missing.stat, lambda: missing.open("rb"), lambda: missing.rename(on_a_store)):
        with pytest.raises(OSError):
            action()


def test_a_stopped_store_is_an_os_error_and_never_an_empty_folder(s3, on_s3):
    path = put(on_s3 / "file", b"earlier")
    (listed,) = on_s3.iterdir()
    with s3.stopped():
        assert listed.stat().st_size == 7
        for action in (path.exists, on_s3.iterdir, path.unlink, lambda: put(path, b"later")):
            with pytest.raises(OSError):
                action()
    assert content_of(path) == b"earlier"


def test_wrong_keys_are_an_os_error(on_s3, monkeypatch):
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "mistyped")
    with pytest.raises(OSError, match="ACCESS_DENIED"):
        (on_s3 / "file").exists()


def test_an_upload_takes_bounded_memory(on_s3, tmp_path):
    with (tmp_path / "big").open("wb") as file:
        file.truncate(120 << 20)
    program = """if True:
        import sys, pathlib, pyarrow
        from sts_lib.storage.stores import store_path
        store_path(sys.argv[1]).upload(pathlib.Path(sys.argv[2]))
        print(pyarrow.default_memory_pool().max_memory())"""
    command = [sys.executable, "-c", program, str(on_s3 / "big"), tmp_path / "big"]
    assert int(subprocess.check_output(command)) < 30 << 20
    assert (on_s3 / "big").stat().st_size == 120 << 20


@pytest.mark.parametrize(
    ("endpoint", "answer", "region"),
    [
        (None, "eu-west-2", "eu-west-2"),
        (None, OSError(), "named"),
        ("http://127.0.0.1:1", "eu-west-2", "named"),
    ],
)
def test_a_bucket_is_asked_for_its_own_region(monkeypatch, endpoint, answer, region):
    """Both of Arrow's calls are stand-ins, so nothing is sent."""
    monkeypatch.setattr("pyarrow.fs.resolve_s3_region", mock.Mock(side_effect=[answer]))
    monkeypatch.setattr("pyarrow.fs.S3FileSystem", dict)
    assert _s3_client.__wrapped__("bucket", endpoint, "named", None)["region"] == region


def test_an_object_that_google_would_unpack_is_refused(on_gcs):
    path = on_gcs / "pairs.tsv"
    encoding = {"Content-Encoding": "gzip"}
    with path._client.open_output_stream(path._inner, metadata=encoding) as stream:
        stream.write(gzip.compress(b"s1\ts2\na dog\ta cat\n"))
    assert "--clear-content-encoding" in refusal("score", path)
