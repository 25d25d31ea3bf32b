"""Folders that hold dead files. tests/spark/real_tables.py has the logs that Spark writes."""

import json
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from sts_lib import StsError
from sts_lib.tables.catalogs import how_to_add
from sts_lib.tables.inputs import open_pairs
from tests.command import EXAMPLES, refusal, write_files
from tests.tables.file_cases import parquet

pytestmark = pytest.mark.usefixtures("in_a_new_folder")

LIVE, DEAD = parquet(s1=["live"], s2=["row"]), parquet(s1=["dead"], s2=["row"])
FILES = {"t/k=1/a b.parquet": LIVE, "t/k=1/dead.parquet": DEAD}
ADD = {"add": {"path": "k=1/a%20b.parquet"}}
WAYS_IN = ["t", ".", "t/k=1", "t/*", "t/k=1/*.parquet"]


def commit(*actions):
    return {"t/_delta_log/00.json": "\n".join(map(json.dumps, actions))}


def texts(files, *inputs):
    write_files(Path(), files)
    return [text for batch in open_pairs(inputs).read() for text in batch.rows["s1"].to_pylist()]


@pytest.mark.parametrize("address", WAYS_IN)
@pytest.mark.parametrize(
    "log", [commit(ADD), {"t/_spark_metadata/9.compact": 'v1\n{"path": "file:/x/a%20b.parquet"}'}]
)
def test_only_the_files_that_a_log_lists_are_read(log, address, caplog):
    assert texts(FILES | log, address) == ["live"]
    assert "dead.parquet, which no commit" in caplog.text


def test_a_delta_checkpoint_is_read():
    """It has forgotten the removal of a file that is still there."""
    write_files(Path(), FILES | commit())
    pq.write_table(pa.Table.from_pylist([ADD]), "t/_delta_log/10.checkpoint.parquet")
    assert texts({}, "t") == ["live"]


@pytest.mark.parametrize("address", [*WAYS_IN, "t/k=1/dead.parquet"])
@pytest.mark.parametrize(
    ("log", "remedy"),
    [
        (commit(ADD, {"remove": {"path": "k=1/dead.parquet"}}), "Delta's"),
        (commit({"add": {**ADD["add"], "deletionVector": {"cardinality": 1}}}), "Delta's"),
        (commit(ADD, {"add": {"path": "s3://another/table.parquet"}}), "Delta's"),
        (
            commit(ADD, {"metaData": {"configuration": {"delta.columnMapping.mode": "id"}}}),
            "Delta's",
        ),
        ({"t/metadata/v1.metadata.json": "{}"}, "Iceberg's"),
        ({"t/metadata/00001-a.metadata.json": "{}"}, "Iceberg"),
        ({"t/.hoodie/hoodie.properties": ""}, "Hudi table.*table:NAME"),
    ],
)
def test_a_table_whose_files_are_not_its_rows_is_refused(log, remedy, address):
    with pytest.raises(StsError, match=remedy):
        texts(FILES | log, address)


def test_a_file_that_a_log_lists_must_be_there():
    with pytest.raises(StsError, match=r"lists gone\.parquet, which is gone"):
        texts(FILES | commit(ADD, {"add": {"path": "gone.parquet"}}), "t")


@pytest.mark.parametrize("way", ["folder", "glob", "each file"])
def test_databricks_markers_are_obeyed(way):
    old, new, unfinished = (f"part-00000-tid-{n}-x.c000.parquet" for n in (1, 2, 3))
    files = {old: DEAD, new: LIVE, unfinished: DEAD, "_started_2": "", "_started_3": ""}
    files["_committed_2"] = json.dumps({"added": [new], "removed": [old]})
    named = {
        "folder": ["t"],
        "glob": ["t/part*"],
        "each file": [f"t/{x}" for x in (old, new, unfinished)],
    }
    assert texts({f"t/{name}": content for name, content in files.items()}, *named[way]) == ["live"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["score", "table:a"], "table:a needs Spark. Add --master"),
        (["dedup", EXAMPLES, "--column", 2, "-o", "table:a"], "table:a needs Spark. Add --master"),
        (["score", EXAMPLES, "-o", "a", "--table-format", "delta"], "--packages io.delta:"),
        (["score", EXAMPLES, "-o", "a.csv", "--table-format", "delta"], "is for a table"),
        (["score", EXAMPLES, "-o", "table:a", "--resume"], "cannot be resumed"),
        (["report", EXAMPLES, "-o", "table:a"], "must be a file or a folder"),
    ],
)
def test_a_table_without_spark_gets_its_remedy(arguments, message):
    assert message in refusal(*arguments)
    assert not list(Path().iterdir())


def test_the_jar_that_is_named_fits_the_spark():
    assert "iceberg-spark-runtime-3.5_2.12" in how_to_add("iceberg", "3.5.7")
    assert "pip install" not in how_to_add("delta", "4.0.1")
    assert "pip install 'pyspark==4.1.*'" in how_to_add("delta", "9.0.0")
