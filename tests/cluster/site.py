"""The commands of docs/clusters.md, run on the test cluster."""

import itertools
import os
import re
import shlex
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import psutil

from sts_lib.compiled.cache import cache_folder
from tests.cluster.hadoop import Hadoop
from tests.cluster.object_stores import BUCKET, S3
from tests.cluster.server import Server
from tests.cluster.webhdfs import WebHdfsPath
from tests.command import ROOT

_ONE_SMALL_EXECUTOR = ("--num-executors", 1, "--executor-cores", 1)


def documented(title: str, spark_options: Sequence[Any] = ()) -> list[Any]:
    """The command under the comment `title`. Of an option that is given twice, the last counts."""
    page = (ROOT / "docs/clusters.md").read_text("utf-8").replace("\\\n", "")
    (line,) = re.findall(rf"^# {re.escape(title)}\n(.+)", page, re.M)
    script, *words = shlex.split(line.replace("BUCKET", BUCKET))
    job = next(i for i, word in enumerate(words) if word in ("score", "filter", "train"))
    return [ROOT / script, *words[:job], *spark_options, *words[job:]]


class Driver(Server):
    """A run of spark-submit.sh with this Python."""

    def __init__(self, command: Sequence[Any], log: Path, **variables: Any) -> None:
        own = {"PYSPARK_PYTHON": sys.executable, "STS_CACHE_DIR": cache_folder()}
        super().__init__(command, log, "", **{"PATH": os.environ["PATH"], **own, **variables})

    def finish(self, status: int = 0) -> str:
        """Wait for its end, and give what it printed."""
        assert self.process.wait(1200) == status, self.log.read_text()[-8000:]
        return self.log.read_text()


class Site:
    def __init__(self, hadoop: Hadoop) -> None:
        self.hadoop, self.hdfs = hadoop, WebHdfsPath(hadoop.web_address)
        self._logs = (hadoop.folder / f"driver-{number}.log" for number in itertools.count())

    def job(self, title: str, *arguments: Any, spark: Sequence[Any] = ()) -> Driver:
        """A documented command, cut down to one core, with more options for Spark and the job."""
        cache = ("--conf", f"spark.yarn.appMasterEnv.STS_CACHE_DIR={self._drivers_cache()}")
        command = [*documented(title, [*_ONE_SMALL_EXECUTOR, *cache, *spark]), *arguments]
        return Driver(command, next(self._logs), **self.hadoop.variables)

    def _drivers_cache(self) -> Path:
        """This process's kernels, for a driver in cluster mode. No executor is told of it."""
        folder = self.hadoop.folder / "drivers-cache"
        shutil.copytree(cache_folder() / "kernels", folder / "kernels", dirs_exist_ok=True)
        return folder

    def containers(self, main_class: str) -> list[psutil.Process]:
        """The JVMs that YARN runs now."""
        return self.hadoop.servers["nodemanager"].descendants(
            lambda process: (
                process.name() == "java"
                and any(word.endswith(main_class) for word in process.cmdline())
            )
        )

    def executors_that_compiled(self) -> int:
        """A driver in cluster mode has the first container of its job."""
        logs = self.hadoop.folder.glob("containers/*/*/stderr")
        executors = (log for log in logs if not log.parent.name.endswith("_000001"))
        return sum(b"compiling kernels" in log.read_bytes() for log in executors)

    def container_logs(self) -> str:
        logs = sorted(self.hadoop.folder.glob("containers/*/*/std*"))
        return "".join(log.read_text(errors="replace") for log in logs)


@contextmanager
def running_site(folder: Path, s3: S3) -> Iterator[Site]:
    hadoop = Hadoop(folder, s3.hadoop_settings)
    with ExitStack() as stack:
        for server in [stack.enter_context(each) for each in hadoop.servers.values()]:
            server.wait_until_ready()
        yield Site(hadoop)
