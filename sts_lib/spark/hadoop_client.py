"""The JVM through which this process reaches Hadoop's file systems.

The driver has Spark's. A Python worker cannot call its executor's, so it starts a small one, as
libhdfs and `hadoop fs` do: with the executor's Java and jars, and the driver's configuration, user
and delegation tokens. It listens on loopback, takes a secret, and ends with the worker.
"""

import functools
import os
import sys
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Thread
from typing import Any

from py4j.java_gateway import GatewayParameters, JavaClass, JavaGateway, launch_gateway
from py4j.protocol import Py4JError

_JAVA_OPTIONS = ("-Xmx256m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData")


@dataclass(frozen=True)
class Settings:
    """What the driver sends. Spark sends the same to its own tasks.

    A client of Spark Connect has no JVM, and knows only the session's `entries`. The worker then
    has the executor's configuration files, user and tokens.
    """

    configuration: bytes = b""
    user: str = ""
    tokens: bytes = b""
    entries: tuple[tuple[str, str], ...] = ()

    @classmethod
    def of_session(cls, spark: Any) -> "Settings":
        keys = [row.key for row in spark.sql("SET").collect()]  # It hides the values of secrets.
        hadoops = (key for key in keys if key.startswith(("spark.hadoop.", "fs.", "dfs.")))
        entries = ((key.removeprefix("spark.hadoop."), spark.conf.get(key)) for key in hadoops)
        return cls(entries=tuple(entries))


class Client:
    def __init__(self, gateway: Any, configuration: Any) -> None:
        self._gateway, self._configuration = gateway, configuration

    def _class(self, name: str) -> Any:
        """Unlike `jvm.a.b.C`, this takes no round trip for each dot."""
        return JavaClass(name, self._gateway._gateway_client)

    def locate(self, address: str) -> tuple[Any, Any]:
        """Hadoop's FileSystem and Path."""
        path = self._class("org.apache.hadoop.fs.Path")(address)
        return path.getFileSystem(self._configuration), path

    def replace(self, source: Any, target: Any) -> bool:
        """Rename a file onto another, at once. False if the file system has no such call."""
        kind = self._class("org.apache.hadoop.fs.Options$Rename")
        options = self._gateway.new_array(kind, 1)
        options[0] = kind.OVERWRITE
        context, place = self._class("org.apache.hadoop.fs.FileContext"), target.toUri()
        if not self._configuration.get(f"fs.AbstractFileSystem.{place.getScheme()}.impl"):
            return False
        context.getFileContext(place, self._configuration).rename(source, target, options)
        return True

    def copy_to_file(self, stream: Any, count: int, name: str) -> None:
        file = self._class("java.io.FileOutputStream")(name)
        try:
            self._class("org.apache.commons.io.IOUtils").copyLarge(stream, file, 0, count)
        finally:
            file.close()

    def settings(self, addresses: Iterable[str]) -> Settings:
        """A driver that has logged in with Kerberos gets new tokens for these addresses.

        Spark does that only on YARN and Kubernetes. Another driver passes on the tokens it has.
        """
        user = self._class("org.apache.hadoop.security.UserGroupInformation").getCurrentUser()
        name, tokens = user.getShortUserName(), user.getCredentials()
        if user.hasKerberosCredentials():
            new = self._class("org.apache.hadoop.security.Credentials")()
            for address in addresses:
                self.locate(address)[0].addDelegationTokens(name, new)
            tokens.addAll(new)
            for token in new.getAllTokens().toArray():
                Thread(target=self._keep_renewing, args=(token,), daemon=True).start()
        return Settings(self._serialised(self._configuration), name, self._serialised(tokens))

    def _keep_renewing(self, token: Any) -> None:
        """A task may wait or run for longer than a day, which is when a token usually lapses."""
        with suppress(Py4JError):  # It has reached its greatest age, or Spark has ended.
            while token.isManaged():
                lapses = token.renew(self._configuration) / 1000
                time.sleep(max((lapses - time.time()) / 3, 1))

    def _serialised(self, writable: Any) -> bytes:
        written = self._class("java.io.ByteArrayOutputStream")()
        writable.write(self._class("java.io.DataOutputStream")(written))
        return bytes(written.toByteArray())


_connect: Callable[[], Client] | None = None


def client() -> Client:
    if _connect is None:
        raise OSError("this process has no Spark to reach Hadoop through")
    return _connect()


def use_driver(spark: Any) -> None:
    global _connect
    driver = Client(
        spark.sparkContext._gateway, spark._jsparkSession.sessionState().newHadoopConf()
    )
    _connect = lambda: driver  # noqa: E731


def use_executor(settings: Settings, java_home: str, class_path: str) -> None:
    """The JVM starts when a path first needs it."""
    global _connect
    _connect = functools.partial(_worker_client, settings, java_home, class_path)


@functools.lru_cache(maxsize=1)
def _worker_client(settings: Settings, java_home: str, class_path: str) -> Client:
    gateway = _worker_gateway(java_home, class_path, settings.user or os.environ["SPARK_USER"])
    hadoop, io = gateway.jvm.org.apache.hadoop, gateway.jvm.java.io
    configuration = hadoop.conf.Configuration(not settings.configuration)
    tokens = hadoop.security.Credentials()
    for writable, content in ((configuration, settings.configuration), (tokens, settings.tokens)):
        if content:
            writable.readFields(io.DataInputStream(io.ByteArrayInputStream(content)))
    for key, value in settings.entries:
        configuration.set(key, value)
    hadoop.security.UserGroupInformation.setConfiguration(configuration)
    hadoop.security.UserGroupInformation.getCurrentUser().addCredentials(tokens)
    return Client(gateway, configuration)


@functools.cache
def _worker_gateway(java_home: str, class_path: str, user: str) -> Any:
    from pyspark import SparkFiles

    # Spark puts the jars of --jars and --packages in these two, and not on its class path.
    added = [f"{folder}/*" for folder in (SparkFiles.getRootDirectory(), Path.cwd())]
    try:
        port, secret = launch_gateway(
            jarpath=java_home,  # It must exist. py4j's real jar is among Spark's.
            classpath=os.pathsep.join([class_path, *added]),
            javaopts=[*_JAVA_OPTIONS, f"-DHADOOP_USER_NAME={user}"],
            java_path=str(Path(java_home, "bin", "java")),
            die_on_exit=True,
            enable_auth=True,
            redirect_stderr=sys.stderr,
        )
    except ValueError as error:
        raise OSError("Hadoop's client did not start; see the executor's log") from error
    return JavaGateway(gateway_parameters=GatewayParameters(port=port, auth_token=secret))
