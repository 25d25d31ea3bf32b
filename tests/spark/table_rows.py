"""Rows for tables, and ways to compare a table with files."""

import json
from pathlib import Path

from tests.command import rows, sts

PAIRS = [
    ("A man is playing a guitar.", "A man plays the guitar."),
    ("A man is playing a guitar.", "A man plays the guitar."),
    ("The ferry takes 40 minutes.", "The ferry takes 90 minutes."),
    ("A dog runs in the park.", "Shares fell on Monday."),
    ("The shop sells sofas.", "The store sells couches."),
    ("A child sleeps.", None),
]
ITEM = "How many jars of plum jam can Odile fill from nineteen kilos of ripe fruit in the autumn?"
# The largest id is one that a float cannot hold.
TYPED = f"""
SELECT n, sentence1, sentence2, IF(n = 1, NULL, 9007199254740993 + n) AS big,
       CAST('12345678901234567890.123456789' AS DECIMAL(38, 9)) + n AS amount,
       IF(n = 0, TIMESTAMP '9999-12-31 00:00:00Z', TIMESTAMP '2024-03-31 01:30:00.000001Z') AS at,
       named_struct('tags', array('a', NULL), 'by', map('k', DATE '1500-01-01'),
                    'notes', array(map('k', IF(n = 4, '{ITEM}', 'none')))) AS meta,
       IF(n < 3, 'en', 'fr') AS part
FROM pairs
"""


def typed_rows(spark):
    pairs = [(n, *pair) for n, pair in enumerate(PAIRS)]
    df = spark.createDataFrame(pairs, "n int, sentence1 string, sentence2 string")
    df.coalesce(1).createOrReplaceTempView("pairs")
    return spark.sql(TYPED)


def as_text(df):
    """Give the types and the rows as Spark spells them, so that Python rounds no value."""
    return df.dtypes, sorted(row[0] for row in df.selectExpr("to_json(struct(*))").collect())


def said(found, *names):
    """Give some columns of a DataFrame, or of a folder of Parquet files, in no order."""
    is_folder = isinstance(found, str | Path)
    cells = rows(found) if is_folder else [row.asDict() for row in found.select(*names).collect()]
    return sorted((tuple(row[name] for name in names) for row in cells), key=repr)


def table_record(spark, name):
    return json.loads(dict(spark.sql(f"SHOW TBLPROPERTIES {name}").collect())["sts.run"])


def check_leaks(spark, on_spark, source, clean):
    """The item is deep inside the row whose `n` is 4."""
    Path("items.txt").write_text(ITEM)
    job = ("leaks", f"table:{source}", "--benchmark", "items.txt", "--verbatim", "-o", "matches")
    sts(*job, "--clean", f"table:{clean}", *on_spark)
    assert said("matches", "file", "column") == [(f"table:{source}", "meta.notes.0.0.value")]
    assert as_text(spark.table(clean)) == as_text(spark.table(source).where("n != 4"))
