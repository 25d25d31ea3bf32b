import os
import subprocess
import sys

import pytest

from tests.command import EXAMPLES, ROOT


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


def test_an_unknown_job_lists_the_known_ones():
    run = submit("scroe")
    assert (run.returncode, "scroe" in run.stderr, "score" in run.stderr) == (2, True, True)


def test_without_java_it_shows_the_command_that_needs_none(tmp_path):
    run = submit("score", "my pairs.tsv", "-o", "scores", JAVA_HOME=str(tmp_path))
    assert "needs Java 17" in run.stderr
    assert run.stderr.endswith("sts score my\\ pairs.tsv -o scores\n")
    assert run.returncode == 2
