"""HDFS and YARN, each with one node, run by Hadoop's own main classes; and a Spark for them."""

import os
import shutil
import socket
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from xml.sax.saxutils import escape

import pyspark

from sts_lib.compiled.cache import cache_folder
from tests.cluster.installation import HADOOP_VERSION, jars
from tests.cluster.server import LIGHT_JVM, LOOPBACK, Server, free_port

PYSPARK = Path(pyspark.__path__[0])
_CHECKOUT = Path(__file__).parents[2]
_SECOND_NODE = "127.0.0.2"
_MAIN_CLASSES = {
    "namenode": "hdfs.server.namenode.NameNode",
    "datanode": "hdfs.server.datanode.DataNode",
    "resourcemanager": "yarn.server.resourcemanager.ResourceManager",
    "nodemanager": "yarn.server.nodemanager.NodeManager",
    "shell": "fs.FsShell",
}
_READY = {
    "namenode": "RPC up at",
    "datanode": "Successfully sent block report",
    "resourcemanager": "Transitioned to active state",
    "nodemanager": "Registered with ResourceManager",
}
_LOGGING = """\
rootLogger.level = {}
rootLogger.appenderRef.console.ref = console
appender.console.type = Console
appender.console.name = console
appender.console.target = SYSTEM_ERR
appender.console.layout.type = PatternLayout
appender.console.layout.pattern = %d{{HH:mm:ss}} %p %c{{1}}: %m%n
"""


class Hadoop:
    """Writes the settings into `folder`, and formats HDFS. Its `servers` are still to start."""

    def __init__(
        self,
        folder: Path,
        more_settings: Mapping[str, Any],
        more_java: str = "",
        hides_the_driver: bool = True,
    ) -> None:
        self.folder, self.conf, self.spark_home = folder, folder / "conf", folder / "spark"
        self.address, self.web_address = f"hdfs://{_free_address()}", _free_address()
        names = f"-Djdk.net.hosts.file={folder}/hosts"  # so that no JVM asks a name server
        self._node_variables = {
            "JAVA_HOME": str(Path(java()).resolve().parents[1]),
            "JAVA_TOOL_OPTIONS": f"{LIGHT_JVM} {names} -Djava.net.preferIPv4Stack=true {more_java}",
            "SPARK_LOCAL_IP": LOOPBACK,
            "AWS_EC2_METADATA_DISABLED": "true",
        }
        self.variables = self._node_variables | {
            "HADOOP_CONF_DIR": str(self.conf),
            "SPARK_HOME": str(self.spark_home),
        }
        self._install_spark()
        self.conf.mkdir()
        hosts = f"{LOOPBACK} localhost {socket.gethostname()}\n{_SECOND_NODE} second-node\n"
        (folder / "hosts").write_text(hosts)
        self._write("core-site.xml", {**self._core_settings(), **more_settings})
        self._write("hdfs-site.xml", {**self._hdfs_settings(), **more_settings})
        self._write("yarn-site.xml", self._yarn_settings())
        self._write("capacity-scheduler.xml", _SCHEDULER_SETTINGS)
        (folder / "logging.properties").write_text(_LOGGING.format("info"))
        formatting = [*self.command("namenode"), "-format", "-nonInteractive"]
        subprocess.run(formatting, env=self._node_variables, check=True, capture_output=True)
        self.servers = {
            name: Server(
                [
                    *(_without_the_driver() if name == "nodemanager" and hides_the_driver else ()),
                    *self.command(name),
                ],
                folder / f"{name}.log",
                ready,
                **self._node_variables,
            )
            for name, ready in _READY.items()
        }

    def second_node(self) -> Server:
        """A NodeManager with another host name, and another loopback address."""
        settings = {
            f"{x}address": f"{_SECOND_NODE}:{free_port()}" for x in ("", "localizer.", "webapp.")
        }
        settings |= {"hostname": _SECOND_NODE, "local-dirs": str(self.folder / "second-node")}
        options = (f"-Dyarn.nodemanager.{key}={value}" for key, value in settings.items())
        command = [*_without_the_driver(), *self.command("nodemanager"), *options]
        log = self.folder / "second-node.log"
        return Server(command, log, _READY["nodemanager"], **self._node_variables)

    def command(self, name: str) -> list[str]:
        of_spark = ("hadoop-client-*", "slf4j-api-*", "jcl-over-slf4j-*", "log4j-*", "snappy-*")
        libraries = [jar for each in of_spark for jar in (self.spark_home / "jars").glob(each)]
        return [
            f"{self._node_variables['JAVA_HOME']}/bin/java",
            "-Xmx512m",
            # Without libhadoop, YARN runs chmod for each file that it unpacks.
            "-Djdk.lang.Process.launchMechanism=VFORK",
            *("-XX:+UnlockDiagnosticVMOptions", "-XX:-BytecodeVerificationRemote"),  # starts faster
            "--add-opens=java.base/java.lang=ALL-UNNAMED",
            f"-Djava.io.tmpdir={self.folder}",
            f"-Dlog4j2.configurationFile={self.folder}/logging.properties",
            "-cp",
            os.pathsep.join(map(str, [self.conf, *libraries, *jars("servers")])),
            f"org.apache.hadoop.{_MAIN_CLASSES[name]}",
        ]

    def _install_spark(self) -> None:
        """As a site has it on every node: with the S3 connector, and apart from any Python."""
        for part in ("bin", "jars", "python"):
            shutil.copytree(PYSPARK / part, self.spark_home / part, copy_function=_link)
        for jar in jars("s3a"):
            _link(jar, self.spark_home / "jars" / jar.name)
        (self.spark_home / "conf").mkdir()
        (self.spark_home / "conf/log4j2.properties").write_text(_LOGGING.format("warn"))
        settings = {
            "spark.yarn.jars": f"local:{self.spark_home}/jars/*",
            "spark.yarn.maxAppAttempts": 1,
            "spark.yarn.report.interval": "500ms",
            "spark.ui.enabled": "false",
        }
        lines = (f"{key} {value}\n" for key, value in settings.items())
        (self.spark_home / "conf/spark-defaults.conf").write_text("".join(lines))

    def _write(self, name: str, settings: Mapping[str, Any]) -> None:
        properties = (
            f"<property><name>{key}</name><value>{escape(str(value))}</value></property>\n"
            for key, value in settings.items()
        )
        (self.conf / name).write_text(f"<configuration>\n{''.join(properties)}</configuration>\n")

    def _core_settings(self) -> dict[str, Any]:
        return {"fs.defaultFS": self.address, "hadoop.tmp.dir": self.folder / "data"}

    def _hdfs_settings(self) -> dict[str, Any]:
        return {
            "dfs.replication": 1,
            "dfs.namenode.http-address": self.web_address,
            "dfs.namenode.safemode.extension": 0,
            "dfs.datanode.hostname": LOOPBACK,
            **{f"dfs.datanode.{kind}address": _free_address() for kind in ("", "http.", "ipc.")},
        }

    def _yarn_settings(self) -> dict[str, Any]:
        manager = ("", "scheduler.", "resource-tracker.", "admin.", "webapp.")
        node = ("", "localizer.", "webapp.")
        return {
            "yarn.resourcemanager.hostname": LOOPBACK,
            "yarn.nodemanager.hostname": LOOPBACK,
            **{f"yarn.resourcemanager.{kind}address": _free_address() for kind in manager},
            **{f"yarn.nodemanager.{kind}address": _free_address() for kind in node},
            "yarn.resourcemanager.nodemanagers.heartbeat-interval-ms": 500,
            "yarn.nodemanager.resource.memory-mb": 9216,  # room for one documented executor
            "yarn.nodemanager.vmem-check-enabled": "false",
            "yarn.nodemanager.disk-health-checker.enable": "false",
            "yarn.nodemanager.log-dirs": self.folder / "containers",
            "yarn.nodemanager.user-home-dir": self.folder / "home",
            "yarn.nodemanager.env-whitelist": ",".join(["PATH", *self._node_variables]),
        }


_SCHEDULER_SETTINGS = {
    "yarn.scheduler.capacity.root.queues": "default",
    "yarn.scheduler.capacity.root.default.capacity": 100,
    "yarn.scheduler.capacity.maximum-am-resource-percent": 1,
}


def unmet_need() -> str | None:
    if not shutil.which("java", path=_java_bin()):
        return "Hadoop needs Java"
    if not (PYSPARK / f"jars/hadoop-client-api-{HADOOP_VERSION}.jar").exists():
        return f"The test cluster needs a pyspark with Hadoop {HADOOP_VERSION}: see constraints.txt"
    return None


def _free_address() -> str:
    return f"{LOOPBACK}:{free_port()}"


def java() -> str:
    return shutil.which("java", path=_java_bin()) or "java"


def _java_bin() -> str | None:
    return f"{home}/bin" if (home := os.environ.get("JAVA_HOME")) else None


def _link(source: Any, target: Any) -> None:
    try:
        os.link(source, target)
    except OSError:  # another disk
        shutil.copy(source, target)


def can_hide_folders() -> bool:
    probe = ["unshare", "--map-root-user", "--mount", "true"]
    return (
        bool(shutil.which("unshare")) and not subprocess.run(probe, capture_output=True).returncode
    )


def _without_the_driver() -> list[str]:
    """The start of a command that sees the checkout, this Python and sts's cache as empty."""
    if not can_hide_folders():
        return []
    folders = {_CHECKOUT, Path(sys.prefix), Path(sys.base_prefix), cache_folder()}
    hidden = [str(each) for each in folders - {Path("/usr"), Path("/usr/local")} if each.is_dir()]
    script = """until [ "$1" = -- ]; do mount -t tmpfs none "$1" || exit; shift; done
        shift; exec "$@" """
    inner_first = sorted(hidden, reverse=True)
    return ["unshare", "--map-root-user", "--mount", "sh", "-c", script, "sh", *inner_first, "--"]
