"""The main job on YARN, HDFS and S3. benchmarks/cluster.py has the other jobs and failures."""

import pytest

from sts_lib.models.storage import shipped_models
from sts_lib.storage.stores import store_path
from tests.cluster.files import (
    assert_same_output,
    get_folder,
    names_in,
    put_folder,
    splits_done,
    write_splits,
)
from tests.cluster.object_stores import BUCKET
from tests.cluster.server import LOOPBACK, kill, wait_for
from tests.command import score

pytestmark = pytest.mark.slow


def test_every_server_listens_on_loopback_alone(site, s3):
    for server in (s3, *site.hadoop.servers.values()):
        assert {LOOPBACK} <= server.addresses() <= {LOOPBACK, "::1"}


def test_a_killed_executor_and_a_killed_driver_give_an_unbroken_runs_rows(site, tmp_path):
    """It starts in client mode, and is resumed in cluster mode."""
    pairs, bucket = tmp_path / "pairs", store_path(f"s3a://{BUCKET}")
    write_splits(pairs, 16, 300)
    put_folder(pairs, site.hdfs / "corpus/pairs")
    model = put_folder(shipped_models()["softalign-1"], site.hdfs / "models/ours")
    score(pairs, "-o", tmp_path / "unbroken", "--model", "softalign-1")
    score(pairs / "01.parquet", "-o", bucket / "scores")
    earlier = names_in(bucket / "scores")
    options, work = ["--model", model, "-o", bucket / "scores", "--overwrite"], "_scores.partial"

    with site.job("YARN", *options) as driver:
        wait_for(lambda: splits_done(bucket / work), driver.process, driver.log)
        (executor,) = site.containers("ExecutorBackend")
        kill(executor)
        wait_for(lambda: "Lost task" in driver.log.read_text(), driver.process, driver.log)
        done = splits_done(bucket / work)
        wait_for(lambda: splits_done(bucket / work) > done, driver.process, driver.log)
    assert names_in(bucket / "scores") == earlier

    with site.job("YARN, with the driver on the cluster too", *options, "--resume") as driver:
        driver.finish()
    assert "Resuming after" in site.container_logs()
    assert site.executors_that_compiled() == 0
    assert_same_output(get_folder(bucket / "scores", tmp_path / "found"), tmp_path / "unbroken")
    assert not (bucket / work).exists()
