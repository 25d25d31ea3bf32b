"""A standalone master and two workers, with machines lost on the way."""

import sys
from contextlib import ExitStack

import psutil
import pyarrow.parquet as pq
import pytest

from sts_lib.compiled.cache import cache_folder
from tests.command import ROOT, malformed, record, score
from tests.corpus import corpus
from tests.spark.servers import (
    SPARK_HOME,
    descendant,
    executor_writing,
    free_port,
    kill,
    running,
    wait_for,
)


@pytest.fixture
def cluster(tmp_path):
    def server(kind, name, ready, *arguments):
        command = [SPARK_HOME / "bin/spark-class", f"org.apache.spark.deploy.{kind}"]
        command += ["--host", "127.0.0.1", "--webui-port", 0, *arguments]
        variables = {
            "SPARK_HOME": str(SPARK_HOME),
            "SPARK_MASTER_OPTS": "-Dspark.master.rest.enabled=false",
            "STS_CACHE_DIR": str(cache_folder()),
            "PYTHONPATH": "",
        }
        return stack.enter_context(running(command, tmp_path / f"{name}.log", ready, **variables))

    port = free_port()
    master = f"spark://127.0.0.1:{port}"
    with ExitStack() as stack:
        server("master.Master", "master", "ALIVE", "--port", port)
        options = ["--cores", 1, "--memory", "1g", master]
        workers = [
            server(
                "worker.Worker", name, "Successfully registered", "-d", tmp_path / name, *options
            )
            for name in ("worker1", "worker2")
        ]
        yield master, [psutil.Process(worker.pid) for worker in workers]


def is_the_packed_python(process):
    return process.exe().endswith("/bin/interpreter")


def test_killed_executor_and_killed_driver_give_an_unbroken_runs_rows(cluster, tmp_path):
    master, workers = cluster
    (tmp_path / "in").mkdir()
    (tmp_path / "in/0.jsonl").write_text('{"id": -1, "sentence1": "a", "sentence2": "b"}\nstray\n')
    for number in (1, 2):
        pq.write_table(corpus(80_000, number * 80_000), tmp_path / f"in/{number}.parquet")
    shards, log = tmp_path / "_out.partial/shards", tmp_path / "driver.log"
    submit = [ROOT / "spark-submit.sh", "--master", master, "--conf", "spark.ui.enabled=false"]
    job = ["score", tmp_path / "in", "-o", "out"]
    site = {"PYSPARK_PYTHON": sys.executable, "SPARK_HOME": str(SPARK_HOME)}

    with running([*submit, *job], log, **site) as driver:
        wait_for((shards / "0.json").exists, driver, log)
        kill(wait_for(lambda: executor_writing(workers), driver, log))
        wait_for((shards / "1.json").exists, driver, log)
        driver.kill()
    assert "Lost task" in log.read_text()
    assert not (tmp_path / "out").exists()

    # One executor, since each has to unpack the environment.
    packed = [*submit, "--pack-env", "--total-executor-cores", 1, *job, "--resume"]
    with running(packed, log, XDG_CACHE_HOME=str(tmp_path), **site) as driver:
        wait_for(lambda: descendant(workers, is_the_packed_python), driver, log)
        assert driver.wait(240) == 0, log.read_text()
    assert "Resuming after 2 of 3 files" in log.read_text()

    score(tmp_path / "in", "-o", tmp_path / "unbroken")
    out, unbroken = tmp_path / "out", tmp_path / "unbroken"
    found, expected = (pq.read_table(path).sort_by("id").to_pydict() for path in (out, unbroken))
    assert found.pop("score") == pytest.approx(expected.pop("score"), abs=1e-4)
    assert found == expected
    assert record(out)["counts"] == record(unbroken)["counts"]
    assert malformed(out) == malformed(unbroken) != []
