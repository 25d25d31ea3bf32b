"""Settings for services that cannot run here, against stand-ins that follow their documents."""

import sys
import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
from pyspark.errors import PySparkException

from sts_lib import StsError
from sts_lib.spark import session
from sts_lib.spark.catalog import spark_address
from sts_lib.spark.engine import SparkEngine
from sts_lib.spark.shipping import ship
from sts_lib.spark.tasks import map_tasks

OVERHEAD = "spark.executor.memoryOverhead"


def session_with(settings):
    return SimpleNamespace(conf=SimpleNamespace(get=settings.get))


@pytest.mark.parametrize(
    ("given", "overhead"),
    [
        ({"spark.executor.memory": "12g", "spark.executor.cores": "4"}, "3600m"),
        ({"spark.executor.memory": "12g"}, "900m"),
        ({OVERHEAD: "1g"}, None),
        ({f"{OVERHEAD}Factor": "0.4"}, None),
    ],
)
def test_the_overhead_follows_the_cores_unless_it_is_given(given, overhead):
    ours = session.default_settings("yarn", given)
    assert (ours.get(OVERHEAD), f"{OVERHEAD}Factor" in ours) == (overhead, False)


def test_kubernetes_runs_the_python_of_its_image(monkeypatch):
    monkeypatch.delenv("PYSPARK_PYTHON", raising=False)
    assert session.executors_python("k8s://https://host", {}) == "python3"
    assert session.executors_python("k8s://https://host", {"spark.pyspark.python": "p"}) == "p"
    assert session.executors_python("yarn", {}) == sys.executable


@pytest.mark.parametrize(("most", "tasks"), [({"maxExecutors": "50"}, 800), ({}, 4096)])
def test_a_wave_has_tasks_for_the_executors_that_are_still_to_come(most, tasks):
    settings = {f"spark.dynamicAllocation.{k}": v for k, v in {"enabled": "true", **most}.items()}
    engine = SparkEngine("yarn")
    vars(engine)["spark"] = session_with(settings | {"spark.executor.cores": "4"})
    assert engine._wave_size() == tasks


def test_a_forbidden_setting_is_skipped(monkeypatch):
    accepted = []

    def set_unless_forbidden(key, _value):
        if "parquet" in key:
            raise PySparkException("[CONFIG_NOT_AVAILABLE]")
        accepted.append(key)

    shared = SimpleNamespace(conf=SimpleNamespace(set=set_unless_forbidden))
    monkeypatch.setattr(session, "_connect", lambda _: shared)
    assert session.start("sc://shared") is shared
    assert accepted[-1] == "spark.sql.sources.partitionColumnTypeInference.enabled"


def test_a_volume_is_named_without_a_scheme():
    locate = SparkEngine("sc://shared").locate
    assert spark_address(locate("/Volumes/a/b")) == "/Volumes/a/b"
    assert spark_address(locate("/nfs/a")) == "file:///nfs/a"


def test_a_failure_ends_no_other_job_and_each_wave_asks_for_new_tokens(spark, tmp_path):
    began, may_end, asked = tmp_path / "began", tmp_path / "may end", []

    def wait(_):
        began.touch()
        while not may_end.exists():
            time.sleep(0.05)
        return "ended"

    with ThreadPoolExecutor(1) as pool:
        theirs = pool.submit(spark.sparkContext.parallelize([0], 1).map(wait).collect)
        try:
            while not (began.exists() or theirs.done()):
                time.sleep(0.05)
            results = map_tasks(
                spark,
                lambda _model, item: [StsError("ours") if item else item],
                ship(spark, None),
                lambda: asked.append(1),
                [0, 1],
                lambda: 1,
            )
            with pytest.raises(StsError, match="ours"):
                list(results)
        finally:
            may_end.touch()
        assert (theirs.result(), len(asked)) == (["ended"], 2)
