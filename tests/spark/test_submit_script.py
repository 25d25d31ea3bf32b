import os
import subprocess
import sys
from contextlib import nullcontext

import pytest

from sts_lib import StsError
from sts_lib.spark.versions import require_java
from tests.command import EXAMPLES, ROOT, write_files

CONNECT = "sc://127.0.0.1:1"


def submit(*arguments, **variables):
    environment = {**os.environ, "PYSPARK_PYTHON": sys.executable, **variables}
    command = [ROOT / "spark-submit.sh", *arguments]
    return subprocess.run(command, env=environment, capture_output=True, text=True)


@pytest.fixture
def site_spark(tmp_path):
    """A SPARK_HOME whose spark-submit prints its arguments, and fails."""
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/spark-submit").write_text('#!/bin/sh\nprintf "<%s>" "$@" >&2\nexit 7\n')
    (tmp_path / "bin/spark-submit").chmod(0o755)
    return str(tmp_path)


def test_sparks_options_reach_the_sites_spark_submit_as_typed(site_spark):
    options = ["--name", "score", "-v", "--conf=a.b=it's $HOME", "--archives", "x.zip"]
    run = submit(*options, "score", EXAMPLES, SPARK_HOME=site_spark)
    assert "<--name><score><-v><--conf><a.b=it's $HOME><--archives><x.zip>" in run.stderr
    assert run.returncode == 2


def test_in_cluster_mode_the_job_itself_is_submitted(site_spark):
    run = submit("--deploy-mode", "cluster", "score", "hdfs:///a b", SPARK_HOME=site_spark)
    assert run.stderr == f"<--deploy-mode><cluster><{ROOT}/jobs/score.py><hdfs:///a b>"
    assert run.returncode == 7


def test_a_mistake_is_told_before_spark_starts(site_spark):
    run = submit("score", "nowhere.tsv", SPARK_HOME=site_spark)
    assert run.stderr == "Error: The input nowhere.tsv does not exist. Check the path.\n"
    assert run.returncode == 2


@pytest.mark.parametrize(
    ("arguments", "dropped"),
    [
        (["--remote", CONNECT, "--conf", "a=b", "score", EXAMPLES], "--conf"),
        (["--pack-env", "--master", CONNECT, "score", EXAMPLES], "--pack-env"),
        (["--archives", "x.zip", "score", EXAMPLES, f"--master={CONNECT}"], "--archives"),
    ],
)
def test_what_spark_connect_would_drop_is_refused(arguments, dropped):
    # The mistaken option ends any run that the script lets through, before it connects.
    run = submit(*arguments, "--no-such-option")
    assert run.stderr.startswith(f"Error: {dropped} has no effect over Spark Connect")
    assert run.returncode == 2


@pytest.mark.parametrize(
    ("output", "status"),
    [
        (["-o", "model"], 2),
        (["--output=model"], 2),
        (["-o", "/nfs/m"], 7),
        (["-o", "hdfs:/m"], 7),
        (["-o", "table:m"], 7),
    ],
)
def test_in_cluster_mode_no_output_goes_to_the_drivers_own_folder(site_spark, output, status):
    run = submit("--deploy-mode", "cluster", "train", "hdfs:///a", *output, SPARK_HOME=site_spark)
    assert (run.returncode, "model would be lost" in run.stderr) == (status, status == 2)


def test_the_drivers_python_can_be_named_by_its_setting():
    run = submit("--conf", "spark.pyspark.driver.python=/no/python", "score", EXAMPLES)
    assert "There is no Python at /no/python" in run.stderr


def java_home(folder, version):
    """A stand-in, which only tells its version."""
    write_files(folder, {"java/bin/java": f"#!/bin/sh\necho 'openjdk version \"{version}\"' >&2\n"})
    (folder / "java/bin/java").chmod(0o755)
    return str(folder / "java")


@pytest.mark.parametrize(("spark", "status"), [("2.12-3.5.7", 7), ("2.13-4.0.0", 2)])
def test_java_11_will_do_for_spark_3_alone(site_spark, tmp_path, spark, status):
    write_files(tmp_path, {f"jars/spark-core_{spark}.jar": ""})
    site = {"SPARK_HOME": site_spark, "JAVA_HOME": java_home(tmp_path, "11.0.2")}
    assert submit("--deploy-mode", "cluster", "score", "hdfs:///a", **site).returncode == status


@pytest.mark.parametrize(
    ("spark", "java", "message"),
    [
        ("3.5.7", "1.8.0_472", None),
        ("3.5.7", "21.0.1", "needs Java 8, 11 or 17, and .* is Java 21"),
        ("4.0.0", "11.0.2", "needs Java 17 or later, and .* is Java 11"),
        ("4.0.0", "21", None),
    ],
)
def test_a_java_that_would_fail_is_refused(spark, java, message, tmp_path, monkeypatch):
    monkeypatch.setenv("JAVA_HOME", java_home(tmp_path, java))
    with pytest.raises(StsError, match=message) if message else nullcontext():
        require_java(spark)


def test_an_unknown_job_lists_the_known_ones():
    run = submit("scroe")
    assert (run.returncode, "scroe" in run.stderr, "score" in run.stderr) == (2, True, True)


def test_without_java_it_shows_the_command_that_needs_none(tmp_path):
    run = submit("score", "my pairs.tsv", "-o", "scores", JAVA_HOME=str(tmp_path))
    assert "needs Java 17" in run.stderr
    assert run.stderr.endswith("sts score my\\ pairs.tsv -o scores\n")
    assert run.returncode == 2
