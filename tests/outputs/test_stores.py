"""Where a rename is a copy, no failure costs a row or an earlier output."""

import itertools
import json
import shutil
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from click.testing import CliRunner

from sts_lib.cli import main
from sts_lib.engine.in_process import InProcess
from sts_lib.errors import StsError
from sts_lib.tables.inputs import open_pairs
from tests.command import refusal, sts, write_files
from tests.outputs.store import Store, StorePath
from tests.stopping import ctrl_c_at_split

pytestmark = pytest.mark.usefixtures("in_a_new_folder", "stand_in", "a_split_for_each_file")

HEADER = "id\tsentence1\tsentence2\n"
MODEL = ("--model", "stand-in")
JOBS = {
    "score": ("score",),
    "filter": ("filter", "--drop-duplicates", "--rejected", "store://bucket/rest"),
}


@pytest.fixture
def store(tmp_path, monkeypatch):
    store = Store(tmp_path / "store")

    def locate(_engine, address):
        key = address.removeprefix("store://")
        return Path(address) if key == address else StorePath(store, key)

    monkeypatch.setattr(InProcess, "locate", locate)
    for name, ids in (("old", (1, 2)), ("new", (3, 4))):
        files = {f"{name}/{n}.tsv": f"{HEADER}{n}\tan ant\tant {n}\nstray\n" for n in ids}
        write_files(Path(), files)
    return store


def ids_for_sts(name):
    """None if sts refuses to read it."""
    try:
        table = open_pairs([f"store://bucket/{name}"], places=InProcess())
    except StsError:
        return None
    return [int(n) for batch in table.read() for n in batch.rows["id"].to_pylist()]


def ids_for_others(folder):
    return sorted(int(n) for x in folder.glob("part-*") for n in pq.read_table(x)["id"].to_pylist())


@pytest.mark.parametrize(
    ("job", "name", "replaces"),
    [
        ("score", "out", False),
        ("score", "out", True),
        ("score", "out.csv", False),
        ("score", "out.csv", True),
        ("filter", "out", True),
    ],
)
def test_the_store_may_stop_at_any_request(store, job, name, replaces):
    command = (*JOBS[job], "-o", f"store://bucket/{name}", *MODEL, *["--overwrite"] * replaces)
    folder, old = store.root / "bucket" / name, [1, 2] if replaces else None
    store.root.mkdir()
    if replaces:
        sts(*command, "old")
    shutil.copytree(store.root, "before")
    for fatal in itertools.count():
        shutil.rmtree(store.root)
        shutil.copytree("before", store.root)
        store.writes, store.fails_from = [], fatal
        run = CliRunner().invoke(main, [*command, "new"], catch_exceptions=False)
        if run.exit_code == 0:
            break
        assert "the store is down" in run.stderr
        assert ids_for_sts(name) in (old, [3, 4])
        if (folder / "_SUCCESS").exists():
            assert ids_for_others(folder) in (old, [3, 4])

        store.fails_from = float("inf")
        sts(*command, "new", "--resume")
        assert ids_for_sts(name) == [3, 4]
        record = folder / "_run.json" if folder.is_dir() else Path(f"{folder}.run.json")
        assert json.loads(record.read_text())["counts"]["rows_in"] == 4
        lines = Path(str(record).replace("run.json", "malformed.jsonl")).read_text().splitlines()
        assert [json.loads(line)["file"] for line in lines] == ["new/3.tsv", "new/4.tsv"]
        if folder.is_dir():
            assert ids_for_others(folder) == [3, 4]
            assert (folder / "_SUCCESS").exists()
            assert not (folder / "_UNFINISHED").exists()
    assert fatal > 12


def test_what_a_release_had_moved_aside_is_never_deleted(store):
    files = {"_out.partial/old/out/part-0.parquet": "earlier", "out/part-1.parquet": "earlier"}
    write_files(store.root / "bucket", files)
    assert "_out.partial/old" in refusal("score", "new", "-o", "store://bucket/out", "--overwrite")
    assert all((store.root / "bucket" / name).exists() for name in files)


def test_a_part_that_lands_after_a_failed_run_is_no_output(store):
    with ctrl_c_at_split(0):
        sts("score", "old", "-o", "store://bucket/out", *MODEL, status=1)
    sts("score", "old/1.tsv", "-o", "late", *MODEL)
    shutil.copy("late/part-000000.parquet", store.root / "bucket/out/part-000009-abc.parquet")
    assert ids_for_sts("out") is None
    sts("score", "new", "-o", "store://bucket/out", *MODEL)
    assert ids_for_others(store.root / "bucket/out") == [3, 4]


def test_a_first_output_is_written_once(store):
    sts("score", "new", "-o", "store://bucket/out", *MODEL)
    parts = [(verb, key.rpartition("/")[0]) for verb, key in store.writes if "part-" in key]
    assert parts == [("put", "bucket/out")] * 2
    assert [path.name for path in StorePath(store, "bucket").iterdir()] == ["out"]


def test_a_run_that_starts_again_removes_the_unfinished_parts(store):
    with ctrl_c_at_split(1):
        sts("score", "old", "-o", "store://bucket/out", *MODEL, status=1)
    assert "unfinished" in refusal("score", "store://bucket/out", *MODEL)
    assert "--resume to go on" in refusal("score", "new", "-o", "store://bucket/out", *MODEL)
    sts("score", "new", "-o", "store://bucket/out", *MODEL, "--overwrite")
    assert ids_for_others(store.root / "bucket/out") == [3, 4]
