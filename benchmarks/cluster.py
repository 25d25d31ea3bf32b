"""The jobs of docs/clusters.md on YARN, HDFS and S3, and their failures.

Each output is compared with that of an unbroken run in this process. It needs the test cluster:
`python -m tests.cluster install`, and then `python -m benchmarks.cluster [CHECK...]`.
"""

import functools
import json
import os
import shutil
import signal
import sys
import tempfile
import time
import traceback
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click
import psutil

import sts_lib
from sts_lib.storage.stores import store_path
from tests.cluster.files import (
    assert_same_output,
    content_of,
    get_folder,
    names_in,
    put_folder,
    splits_done,
    write_splits,
)
from tests.cluster.hadoop import Hadoop, can_hide_folders
from tests.cluster.kerberos import REALM, TOKEN_SECONDS, USER, secured_hdfs
from tests.cluster.object_stores import BUCKET, S3
from tests.cluster.server import LOOPBACK, kill, wait_for
from tests.cluster.site import Driver, Site, documented, running_site
from tests.command import EXAMPLES, ROOT, score, sts
from tests.corpus import corpus

CLIENT, CLUSTER = "YARN", "YARN, with the driver on the cluster too"
FILTER, _RULES = "Keep the best distinct pairs", ("--drop-duplicates", "--best", 1000)
DYNAMIC = "YARN, with dynamic allocation"
_PAUSE = 2
_SLOWLY = ("--translate", f"command:sh -c 'sleep {_PAUSE}; cat'")
"""This makes each split take some seconds, and no CPU."""
_BUCKET = store_path(f"s3a://{BUCKET}")


@dataclass(frozen=True)
class Bench:
    site: Site
    s3: S3
    local: Path
    """Has the inputs, and `scores`, the unbroken run's output."""

    def copy_of(self, folder: Any) -> Path:
        return get_folder(folder, Path(tempfile.mkdtemp(dir=self.local), "copy"))

    def run(self, title: str, *arguments: Any, spark: tuple[Any, ...] = ()) -> str:
        with self.site.job(title, *arguments, spark=spark) as driver:
            return driver.finish()


def _until(condition: Callable[[], Any], driver: Driver) -> Any:
    return wait_for(condition, driver.process, driver.log)


def _is_a_worker(process: psutil.Process) -> bool:
    return all(each.exe().endswith("/bin/interpreter") for each in (process, process.parent()))


def _finished_tasks(event_logs: Path) -> list[dict[str, Any]]:
    (log,) = event_logs.glob("app*")
    return [
        event["Task Info"]
        for event in map(json.loads, log.read_text("utf-8").splitlines())
        if event["Event"] == "SparkListenerTaskEnd"
        and event["Task End Reason"]["Reason"] == "Success"
    ]


def killed_driver_and_speculation(bench: Bench) -> None:
    """`score` on HDFS, over an earlier output. In cluster mode its driver is killed. It is resumed
    in client mode on two nodes, where a frozen worker leaves its task to a speculative copy."""
    site, out = bench.site, bench.site.hdfs / "corpus/scores"
    work = site.hdfs / "corpus/_scores.partial"
    put_folder(bench.local / "earlier", out)
    with site.job(CLUSTER, "--overwrite") as driver:
        _until(lambda: splits_done(work), driver)
        kill(*site.containers("ApplicationMaster"))
        driver.finish(1)
    assert_same_output(bench.copy_of(out), bench.local / "earlier")

    spark = ["--num-executors", 2, "--conf", "spark.speculation=true"]
    spark += ["--conf", "spark.speculation.task.duration.threshold=15s"]
    spark += ["--conf", "spark.speculation.quantile=0.5"]
    spark += ["--conf", "spark.scheduler.maxRegisteredResourcesWaitingTime=10min"]
    (events := bench.local / "events").mkdir()
    spark += _options(*_logged_to(events))
    with site.hadoop.second_node() as node:  # Spark puts no second copy on the same host.
        node.wait_until_ready()
        with site.job(CLIENT, "--overwrite", "--resume", spark=spark) as driver:
            _until(lambda: node.descendants(_is_a_worker), driver)[0].suspend()
            said = driver.finish()
    assert "Resuming after" in said, said
    assert any(task["Speculative"] for task in _finished_tasks(events))
    assert_same_output(bench.copy_of(out), bench.local / "scores")


def stopped_store(bench: Bench) -> None:
    """`filter` from HDFS to S3, over an earlier output. The store is stopped while tasks write,
    and again while the resumed job publishes."""
    out, work = _BUCKET / "best", _BUCKET / "_best.partial"
    _ensure_scores(bench)
    put_folder(bench.local / "earlier", out)
    earlier = score(out).stdout
    for moment in (lambda: splits_done(work), lambda: len(names_in(out)) > 4):
        with bench.site.job(FILTER, "--overwrite", "--resume") as driver:
            _until(moment, driver)
            with bench.s3.stopped():
                assert "--resume" in driver.finish(2)
        assert score(out).stdout == earlier
    assert "_SUCCESS" not in names_in(out)
    bench.run(FILTER, "--overwrite", "--resume")
    sts("filter", bench.local / "scores", "-o", bench.local / "best", *_RULES)
    assert_same_output(bench.copy_of(out), bench.local / "best")


def train_and_score_text(bench: Bench) -> None:
    """`train` from S3 to HDFS in cluster mode, and `score` with that model from TSV to TSV."""
    local = bench.local
    bench.run("Train a model")
    bench.run("Score text with that model")
    score(local / "pairs.tsv", "-o", local / "scores.tsv", "--model", _trained(bench, "ours"))
    assert content_of(_BUCKET / "scores.tsv") == content_of(local / "scores.tsv")


def other_modes(bench: Bench) -> None:
    """`filter` in cluster mode, to CSV on HDFS; and `train` in client mode, to S3."""
    hdfs, local = bench.site.hdfs, bench.local
    _ensure_scores(bench)
    bench.run(FILTER, "-o", hdfs / "best.csv", spark=("--deploy-mode", "cluster"))
    sts("filter", local / "scores", "-o", local / "best.csv", *_RULES)
    assert content_of(hdfs / "best.csv") == content_of(local / "best.csv")
    bench.run("Train a model", "-o", _BUCKET / "model", spark=("--deploy-mode", "client"))
    _require_as_trained_here(bench, bench.copy_of(_BUCKET / "model"))


def _ensure_scores(bench: Bench) -> None:
    """For a check that runs without the first, or after its failure."""
    for name in ("corpus/scores", "corpus/_scores.partial"):
        (bench.site.hdfs / name).remove_tree()
    put_folder(bench.local / "scores", bench.site.hdfs / "corpus/scores")


def _trained(bench: Bench, name: str) -> Path:
    return _require_as_trained_here(bench, bench.copy_of(bench.site.hdfs / "models" / name))


def _require_as_trained_here(bench: Bench, model: Path) -> Path:
    if not (here := bench.local / "model").exists():
        sts("train", bench.local / "labelled.tsv", "--recipe", "softalign-1", "-o", here)
    assert sts_lib.load(model).signature == sts_lib.load(here).signature
    return model


def dynamic_allocation(local: Path) -> None:
    """A job that starts with one executor grows to the three that it is allowed.

    They run the driver's Python, since unpacking another is most of what such a job would cost.
    """
    (pairs, expected), events = _slow_pairs(local, 20), local / "growth-events"
    events.mkdir()
    hadoop = Hadoop(local / "growing", {}, hides_the_driver=False)
    spark = ["--num-executors", 1, "--executor-cores", 1, "--executor-memory", "512m"]
    spark += _options("dynamicAllocation.maxExecutors=3", *_logged_to(events))
    spark += _options("dynamicAllocation.executorIdleTimeout=1h")
    command = [word for word in documented(DYNAMIC, spark) if word != "--pack-env"]
    with ExitStack() as stack:
        for server in [stack.enter_context(each) for each in hadoop.servers.values()]:
            server.wait_until_ready()
        folder = Site(hadoop).hdfs / "corpus"
        put_folder(pairs, folder / "pairs")
        with Driver([*command, *_SLOWLY], local / "growth.log", **hadoop.variables) as driver:
            driver.finish()
        assert_same_output(get_folder(folder / "scores", local / "grown"), expected)
    assert len({task["Executor ID"] for task in _finished_tasks(events)}) == 3


def kerberos(local: Path) -> None:
    """A stage on secured HDFS needs its tokens renewed. The executor has no keytab or ticket."""
    pairs, expected = _slow_pairs(local, TOKEN_SECONDS // _PAUSE + 4)
    events, found = local / "kerberos-events", local / "from-kerberos"
    events.mkdir()
    with secured_hdfs(local / "secured") as hdfs:
        assert all(server.addresses() <= {LOOPBACK} for server in hdfs.servers)
        assert "cannot authenticate" in hdfs.shell("-ls", "/", logs_in=False).stderr
        hdfs.shell("-put", pairs, "/pairs").check_returncode()
        command = [ROOT / "spark-submit.sh", "--master", "local-cluster[1,1,1024]"]
        command += ["--principal", f"{USER}@{REALM}", "--keytab", hdfs.kdc.keytab]
        command += _options(*_logged_to(events))
        command += ["score", "hdfs:///pairs", "-o", "hdfs:///scores", *_SLOWLY]
        with Driver(command, local / "kerberos.log", **hdfs.hadoop.variables) as driver:
            driver.finish()
        hdfs.shell("-get", "/scores", found).check_returncode()
    starts = [task["Launch Time"] / 1000 for task in _finished_tasks(events)]
    assert max(starts) - min(starts) > TOKEN_SECONDS
    assert_same_output(found, expected)


def _slow_pairs(local: Path, splits: int) -> tuple[Path, Path]:
    """Give files that each have a text for `_SLOWLY` to wait on, and their scores."""
    pairs, scores = local / f"slow-{splits}", local / f"slow-{splits}-scores"
    write_splits(pairs, splits, 20, "El perro corre por el parque con los niños de la escuela.")
    score(pairs, "-o", scores, "--translate", "command:cat")
    return pairs, scores


def _options(*settings: str) -> list[str]:
    return [word for setting in settings for word in ("--conf", f"spark.{setting}")]


def _logged_to(events: Path) -> list[str]:
    plain = ["eventLog.compress=false", "eventLog.rolling.enabled=false"]
    return ["eventLog.enabled=true", f"eventLog.dir={events.as_uri()}", *plain]


def _prepare(bench: Bench) -> None:
    local = bench.local
    put_folder(write_splits(local / "pairs", 16, 2_000), bench.site.hdfs / "corpus/pairs")
    score(local / "pairs", "-o", local / "scores")
    score(EXAMPLES, "-o", local / "earlier")
    for name, count in (("labelled.tsv", 300), ("pairs.tsv", 20_000)):
        _, a, b = corpus(count).drop_null().to_pydict().values()
        rows = zip(a, b, sts_lib.load().score(a, b), strict=True)
        lines = (f"{a}\t{b}\t{label:.1f}\n".replace('"', "") for a, b, label in rows)
        (local / name).write_text("sentence1\tsentence2\tlabel\n" + "".join(lines), "utf-8")
        (_BUCKET / name).upload(local / name)


_ALL = (killed_driver_and_speculation, stopped_store, train_and_score_text, other_modes)
_WITH_OWN_SERVERS = (dynamic_allocation, kerberos)
CHECKS: dict[str, Any] = {check.__name__: check for check in (*_ALL, *_WITH_OWN_SERVERS)}


@click.command(help=__doc__)
@click.argument("checks", nargs=-1, type=click.Choice(list(CHECKS)))
@click.option("--keep", is_flag=True, help="Keep the servers' and the jobs' logs.")
def main(checks: tuple[str, ...], keep: bool) -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the servers are stopped
    folder, failed = Path(tempfile.mkdtemp(prefix="sts-cluster-")), False
    print(f"Logs: {folder}. The checkout is hidden from the executors: {can_hide_folders()}.")
    with ExitStack() as stack:

        @functools.cache
        def bench() -> Bench:
            s3 = stack.enter_context(S3(folder / "s3"))
            site = stack.enter_context(running_site(folder / "site", s3))
            stack.callback(
                lambda: print(f"Executors that compiled: {site.executors_that_compiled()}")
            )
            os.environ.update(s3.variables)
            _prepare(prepared := Bench(site, s3, folder))
            return prepared

        for name in checks or CHECKS:
            given = folder if CHECKS[name] in _WITH_OWN_SERVERS else bench()
            start, verdict = time.perf_counter(), "passed"
            try:
                CHECKS[name](given)
            except Exception:
                failed, verdict = True, f"FAILED\n{traceback.format_exc()}"
            print(f"{name}: {time.perf_counter() - start:.0f} s, {verdict}", flush=True)
    if not (keep or failed):
        shutil.rmtree(folder)
    sys.exit(failed)


if __name__ == "__main__":
    main()
