"""Spark's servers as processes of their own, on loopback."""

import os
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import pyspark

SPARK_HOME = Path(pyspark.__path__[0])


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def wait_for(condition, process, log, seconds=240):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert process.poll() is None, log.read_text()
        assert time.monotonic() < deadline, log.read_text()
        time.sleep(0.05)
    return found


def kill(process):
    with suppress(psutil.NoSuchProcess):
        parent = psutil.Process(process.pid)
        for member in [parent, *parent.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                member.kill()


def descendant(ancestors, is_wanted):
    for process in (child for each in ancestors for child in each.children(recursive=True)):
        with suppress(psutil.Error):
            if is_wanted(process):
                return process
    return None


def executor_writing(ancestors):
    return descendant(
        ancestors, lambda process: any("_temporary" in file.path for file in process.open_files())
    )


@contextmanager
def running(command, log, ready="", **variables):
    """A process, from the time that its log says `ready`. It ends with all that it started."""
    environment = {**os.environ, "SPARK_LOCAL_IP": "127.0.0.1", **variables}
    with (
        log.open("w") as output,
        subprocess.Popen(
            list(map(str, command)), stdout=output, stderr=output, env=environment, cwd=log.parent
        ) as process,
    ):
        try:
            wait_for(lambda: ready in log.read_text(), process, log)
            yield process
        finally:
            if process.poll() is None:
                kill(process)
