import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from sts_lib.engine import queries
from sts_lib.engine.in_process import InProcess
from sts_lib.engine.stages import Stages
from sts_lib.errors import StsError

GROUPS = "SELECT n % 3 AS third, n FROM numbers"


@pytest.fixture
def tables(tmp_path):
    """In a place that DuckDB would take for a glob, and for a partition."""
    folder = tmp_path / "n=[1]" / "numbers"
    folder.mkdir(parents=True)
    for first in (0, 5):
        pq.write_table(pa.table({"n": range(first, first + 5)}), folder / f"{first}.parquet")
    return {"numbers": folder}


def test_a_querys_groups_are_written_once_and_again_if_one_is_lost(tables, tmp_path, monkeypatch):
    def groups():
        files = Stages(InProcess(), tmp_path).query("thirds", GROUPS, tables, "third")
        read = {key: pq.ParquetFile(file).read() for key, (file,) in files.items()}
        return {key: sorted(table["n"].to_pylist()) for key, table in read.items()}

    expected = {0: [0, 3, 6, 9], 1: [1, 4, 7], 2: [2, 5, 8]}
    assert groups() == expected
    (tmp_path / "thirds/third=1/0.parquet").unlink()
    assert groups() == expected
    monkeypatch.delattr(InProcess, "query")
    assert groups() == expected


def test_long_texts_are_joined_and_grouped_in_little_memory(tmp_path, monkeypatch):
    monkeypatch.setattr(queries, "MEGABYTES_PER_THREAD", 4)
    monkeypatch.setattr(queries, "_LOT_BYTES", 1 << 20)
    (folder := tmp_path / "texts").mkdir()
    texts = [f"{n:>4000}" for n in range(6000)]
    pq.write_table(pa.table({"n": range(6000), "text": texts}), folder / "0.parquet")
    sql = "SELECT a.n % 2 AS half, b.text FROM texts a JOIN texts b ON a.text = b.text"
    files = Stages(InProcess(1), tmp_path).query("halves", sql, {"texts": folder}, "half")
    assert sorted(pq.ParquetFile(*files[1]).read()["text"].to_pylist()) == texts[1::2]


def test_a_table_can_be_read_twice(tables):
    sql = "SELECT n FROM numbers WHERE n = (SELECT max(n) FROM numbers)"
    assert InProcess().fetch(sql, tables) == [(9,)]


def test_no_extension_is_fetched(tables):
    names = "autoinstall_known_extensions", "autoload_known_extensions"
    sql = "SELECT " + ", ".join(f"current_setting('{name}')" for name in names)
    assert duckdb.sql(sql).fetchall() == [(True, True)]
    assert InProcess().fetch(sql, tables) == [(False, False)]


def test_a_query_past_its_memory_spills_to_a_folder_that_goes(tables, monkeypatch):
    folder = tables["numbers"]
    pq.write_table(pa.table({"n": np.arange(10, 3_000_000)}), folder / "more.parquet")
    monkeypatch.setattr(queries, "MEGABYTES_PER_THREAD", 16)

    def hold(rows, _spill):
        rows.create("held")
        return list(folder.parent.glob("spill-*/*"))

    assert queries._run("SELECT n, hash(n), hash(-n) FROM numbers", tables, 1, hold)
    with pytest.raises(StsError, match="A query failed"):
        InProcess().fetch("SELECT nothing FROM numbers", tables)
    assert list(folder.parent.iterdir()) == [folder]
