"""Real Delta and Iceberg tables. .ci/installed runs this, on a Spark for which they have jars."""

from pathlib import Path

import pytest

from tests.command import EXAMPLES, record, refusal, rows, score, sts
from tests.spark.table_rows import as_text, check_leaks, said, table_record, typed_rows

pytestmark = pytest.mark.usefixtures("in_a_new_folder")

CATALOGS = {"delta": "spark_catalog.default", "iceberg": "lake.db"}
# With these, a change hides rows in files that stay part of the table.
PROPERTIES = {
    "delta": {"delta.enableDeletionVectors": "true"},
    "iceberg": {"write.delete.mode": "merge-on-read", "write.update.mode": "merge-on-read"},
}


@pytest.fixture(scope="module", params=list(CATALOGS))
def kind(request):
    return request.param


@pytest.fixture(scope="module")
def source(spark, kind):
    """A table with partitions, a deleted row and an updated one."""
    name = f"{CATALOGS[kind]}.{kind}_source"
    writer = typed_rows(spark).writeTo(name).using(kind).partitionedBy("part")
    for key, value in PROPERTIES[kind].items():
        writer = writer.tableProperty(key, value)
    writer.create()
    spark.sql(f"DELETE FROM {name} WHERE n = 3")
    spark.sql(f"UPDATE {name} SET sentence2 = 'The ferry takes forty minutes.' WHERE n = 2")
    return name


def folder_of(spark, name):
    described = {row[0]: row[1] for row in spark.sql(f"DESCRIBE EXTENDED {name}").collect()}
    return Path(described["Location"].removeprefix("file:"))


def test_a_table_is_scored_and_its_scores_are_reused_until_it_changes(
    spark, on_spark, kind, source
):
    name, live = f"{CATALOGS[kind]}.{kind}_scored", spark.table(source)
    live.write.parquet(str(Path("files").absolute()))
    score("files", "-o", "scored")
    score(f"table:{source}", "-o", f"table:{name}", "--table-format", kind, *on_spark)
    assert as_text(spark.table(name).drop("score", "problem")) == as_text(live)
    assert said(spark.table(name), "n", "score") == said("scored", "n", "score")
    assert [n for (n,) in said("scored", "n")] == [0, 1, 2, 4, 5]
    assert table_record(spark, name)["counts"] == record("scored")["counts"]

    job = ("filter", f"table:{name}", "--min-score", 3, "--overwrite", "-o", "kept", *on_spark)
    assert "Reusing" in sts(*job).stderr
    spark.sql(f"DELETE FROM {name} WHERE n = 0")
    assert "Reusing" not in sts(*job).stderr
    assert sorted(row["n"] for row in rows("kept")) == [1, 2, 4]


def test_the_rows_without_leaks_go_into_iceberg(spark, on_spark, kind, source):
    check_leaks(spark, on_spark, source, f"lake.db.{kind}_clean")


def test_a_folder_is_read_through_its_log_and_replaced_in_one_commit(spark, on_spark, kind, source):
    folder, out = folder_of(spark, source), Path("out").absolute()
    assert "needs Spark, with" in refusal("score", folder)
    (part,) = folder.glob("**/part=fr")
    assert "Name that whole folder" in refusal("score", part, *on_spark)
    assert "is, or holds" in refusal(
        "score", folder, "-o", f"table:{source}", "--overwrite", *on_spark
    )

    def written():
        return spark.read.format(kind).load(str(out))

    # Its last row fails, which is past those that the job looks at first.
    failing = "IF(id = 999, raise_error('a fault'), 'a dog') AS s1, 'a cat' AS s2"
    spark.sql(f"CREATE OR REPLACE TEMP VIEW failing AS SELECT {failing} FROM range(0, 1000, 1, 1)")
    fail = ("score", "table:failing", "-o", out, "--table-format", kind, "--overwrite", *on_spark)
    assert "a fault" in refusal(*fail)

    Path("in.csv").write_text("the id,sentence1,sentence2\n1,a dog,a dog\n")
    score("in.csv", "-o", out, "--table-format", kind, *on_spark)
    assert "Add --overwrite" in refusal("score", EXAMPLES, "-o", out, *on_spark)
    assert "a fault" in refusal(*fail)
    assert said(written(), "the id", "score") == [("1", 5)]

    sts("filter", folder, "-o", out, "--overwrite", "--drop-duplicates", *on_spark)
    kept = spark.table(source).where("n IN (0, 2, 4)")
    assert as_text(written().drop("score", "problem")) == as_text(kept)
    if kind == "delta":
        assert sum('"add"' in log.read_text() for log in out.glob("_delta_log/*.json")) == 2
        assert table_record(spark, f"delta.`{out}`")["kept"] == 3
