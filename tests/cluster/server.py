"""A server as a process of its own, which can be stopped and started again on the same port."""

import os
import socket
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Self

import psutil

LOOPBACK = "127.0.0.1"
# These JVMs end before the optimising compiler has repaid its time.
LIGHT_JVM = "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=256m -XX:+UseSerialGC"

_given_ports: set[int] = set()


def free_port() -> int:
    while True:
        with socket.create_server((LOOPBACK, 0)) as probe:
            port = probe.getsockname()[1]
        if port not in _given_ports:
            _given_ports.add(port)
            return port


def wait_for(condition: Callable[[], Any], process: Any, log: Path, seconds: int = 600) -> Any:
    """The condition's first true value. Fails with the log if the process ends before."""
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert process.poll() is None, log.read_text()[-8000:]
        assert time.monotonic() < deadline, log.read_text()[-8000:]
        time.sleep(0.2)
    return found


def kill(process: Any) -> None:
    """End a process, and all that it started."""
    with suppress(psutil.NoSuchProcess):
        parent = psutil.Process(process.pid)
        for member in [parent, *parent.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                member.kill()


class Server:
    """It gets `variables` and the PATH, and nothing else of this process's environment."""

    def __init__(self, command: Sequence[Any], log: Path, ready: str, **variables: Any) -> None:
        self.log, self._command, self._ready = log, list(map(str, command)), ready
        self._variables = {"PATH": os.defpath} | {k: str(v) for k, v in variables.items()}

    def start(self) -> Self:
        self.log.parent.mkdir(parents=True, exist_ok=True)
        with self.log.open("w") as output:
            self.process = subprocess.Popen(
                self._command,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                env=self._variables,
                cwd=self.log.parent,
            )
        return self

    def wait_until_ready(self) -> None:
        wait_for(lambda: self._ready in self.log.read_text(), self.process, self.log)

    def stop(self) -> None:
        if self.process.poll() is None:
            kill(self.process)
            self.process.wait()

    @contextmanager
    def stopped(self) -> Iterator[None]:
        self.stop()
        try:
            yield
        finally:
            self.start().wait_until_ready()

    def descendants(self, is_wanted: Callable[[psutil.Process], bool]) -> list[psutil.Process]:
        found = []
        for process in psutil.Process(self.process.pid).children(recursive=True):
            with suppress(psutil.Error):
                if is_wanted(process):
                    found.append(process)
        return found

    def addresses(self) -> set[str]:
        """Those that it listens on."""
        sockets = psutil.Process(self.process.pid).net_connections()
        return {each.laddr.ip for each in sockets if each.status == psutil.CONN_LISTEN}

    def __enter__(self) -> Self:
        return self.start()

    def __exit__(self, *_: object) -> None:
        self.stop()
