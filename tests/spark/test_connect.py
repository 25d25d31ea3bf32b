import json
import subprocess
import sys

import pytest

import sts_lib
from tests.cluster.server import Server, free_port
from tests.command import EXAMPLES, ROOT, malformed, rows, score
from tests.spark.servers import SPARK_HOME, spark_variables

pytest.importorskip("grpc")
if not list(SPARK_HOME.glob("jars/spark-connect*")):
    pytest.skip("this Spark has no Connect server", allow_module_level=True)

# A process of its own, since a client cannot share one with the other tests' session. It cannot
# reach the warehouse, which is the work folder.
CLIENT = """
import json, sys
from pyspark.sql import SparkSession
from sts_lib import spark as sts_spark
from sts_lib.cli import main

address, warehouse, *inputs = sys.argv[1:]
main(["score", *inputs, "-o", "out", "--master", address], standalone_mode=False)

def forbid(event, arguments):
    if event.startswith(("open", "os.")) and arguments and warehouse in str(arguments[0]):
        raise PermissionError(event)

sys.addaudithook(forbid)
spark = SparkSession.builder.remote(address).getOrCreate()
item = "Which river runs through the old town of Porto?"
pages = spark.createDataFrame([(f"Quiz: {item}",)], ["text"])
assert sts_spark.leaks(pages, "text", [item]).first().leaks[0].passage == item
sts_spark.register(spark)
pairs = spark.sql("SELECT 'A dog runs.' a, 'A puppy is running.' b")
stage = sts_spark.SimilarityScorer(inputCols=["a", "b"], prefix="stage_")
scored = stage.transform(sts_spark.score(pairs, "a", "b"))
print(json.dumps(scored.selectExpr("score", "stage_score", "sts_score(a, b)").first()))

texts = spark.sql("SELECT id, IF(id = 1, 'Tin is soft.', 'A dog runs.') t FROM range(0, 3, 1, 1)")
judged = sts_spark.dedup(texts, "t").where("duplicate_of IS NOT NULL")
print(json.dumps(judged.selectExpr("id", "duplicate_of.id").collect()))
item = "How many jars of plum jam can Odile fill from nineteen kilos of ripe fruit in the autumn?"
page = spark.createDataFrame([(f"Quiz. {item}",)], "t string")
assert sts_spark.leaks(page, "t", [item], verbatim=True).first().leaks[0].start == 6

pairs.write.saveAsTable("pairs")
job = ["filter", "table:pairs", "--columns", "a", "b", "--min-score", "1", "-o", "table:kept"]
main([*job, "--master", address], standalone_mode=False)
print(json.dumps(spark.table("kept").first().score))
"""


@pytest.mark.slow
def test_the_job_and_the_functions_run_on_spark_connect(tmp_path):
    port = free_port()
    server = [SPARK_HOME / "bin/spark-submit", "--master", "local[2]"]
    server += ["--class", "org.apache.spark.sql.connect.service.SparkConnectServer"]
    for setting in ("connect.grpc.binding.address=127.0.0.1", f"connect.grpc.binding.port={port}"):
        server += ["--conf", f"spark.{setting}"]
    server += ["--conf", f"spark.sql.warehouse.dir={tmp_path / 'warehouse'}"]
    server += ["--conf", "spark.sql.shuffle.partitions=2"]
    server += ["--conf", "spark.ui.enabled=false", "spark-internal"]
    (tmp_path / "more.tsv").write_text("id\tsentence1\tsentence2\n11\ta\tb\nstray\n")
    inputs = [EXAMPLES, tmp_path / "more.tsv"]
    variables = {
        **spark_variables(),
        "STS_CACHE_DIR": tmp_path / "cache",
        "PYSPARK_PYTHON": sys.executable,
        "PYTHONPATH": ROOT,
    }

    with Server(server, tmp_path / "server.log", "Connect server started", **variables) as running:
        running.wait_until_ready()
        client = [
            sys.executable,
            "-c",
            CLIENT,
            f"sc://127.0.0.1:{port}",
            tmp_path / "warehouse",
            *inputs,
        ]
        printed = subprocess.check_output(client, cwd=tmp_path, timeout=900)

    expected = sts_lib.load().score(["A dog runs."], ["A puppy is running."])[0]
    scores, duplicates, kept = map(json.loads, printed.splitlines())
    assert [*scores, kept] == pytest.approx([expected] * 4, abs=1e-4)
    assert duplicates == [[2, 0]]
    assert [path.name for path in (tmp_path / "warehouse").glob("sts-*")] == []
    score(*inputs, "-o", tmp_path / "here")
    here = [pytest.approx(row, abs=1e-4) for row in rows(tmp_path / "here", "id")]
    assert rows(tmp_path / "out", "id") == here
    assert malformed(tmp_path / "out") == malformed(tmp_path / "here") != []
