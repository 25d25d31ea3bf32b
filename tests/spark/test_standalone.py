"""A standalone master and a worker. tests/cluster has YARN, and the failures."""

from contextlib import ExitStack

import pyarrow.parquet as pq
import pytest

from tests.cluster.files import assert_same_output
from tests.cluster.server import LOOPBACK, Server, free_port, wait_for
from tests.cluster.site import Driver, documented
from tests.command import score
from tests.corpus import corpus
from tests.spark.servers import SPARK_HOME, spark_variables


@pytest.fixture
def cluster(tmp_path):
    def server(kind, ready, *arguments):
        command = [SPARK_HOME / "bin/spark-class", f"org.apache.spark.deploy.{kind}"]
        command += ["--host", LOOPBACK, "--webui-port", 0, *arguments]
        variables = {
            "SPARK_MASTER_OPTS": "-Dspark.master.rest.enabled=false",
            "STS_CACHE_DIR": tmp_path / "cache",
            **spark_variables(),
        }
        started = stack.enter_context(Server(command, tmp_path / f"{kind}.log", ready, **variables))
        started.wait_until_ready()
        return started

    master = f"{LOOPBACK}:{(port := free_port())}"
    with ExitStack() as stack:
        server("master.Master", "ALIVE", "--port", port)
        options = ["-d", tmp_path / "worker", "--cores", 1, "--memory", "1g", f"spark://{master}"]
        yield master, server("worker.Worker", "Successfully registered", *options)


@pytest.mark.slow
def test_the_documented_command_runs_on_the_packed_python(cluster, tmp_path):
    master, worker = cluster
    (tmp_path / "pairs").mkdir()
    (tmp_path / "pairs/0.jsonl").write_text('{"id": -1, "sentence1": "a", "sentence2": "b"}\nx\n')
    pq.write_table(corpus(500), tmp_path / "pairs/1.parquet")
    words = documented("Standalone", ["--total-executor-cores", 1, "-c", "spark.ui.enabled=false"])
    command = [
        str(word).replace("HOST:7077", master).replace("/shared/", f"{tmp_path}/") for word in words
    ]

    def packed_pythons():
        return worker.descendants(lambda process: process.exe().endswith("/bin/interpreter"))

    with Driver(command, tmp_path / "driver.log", **spark_variables()) as driver:
        wait_for(packed_pythons, driver.process, driver.log)
        driver.finish()
    score(tmp_path / "pairs", "-o", tmp_path / "here")
    assert_same_output(tmp_path / "scores", tmp_path / "here")
