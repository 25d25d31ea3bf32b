"""A Kerberos server, and an HDFS that admits only those whom it knows."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from tests.cluster.hadoop import PYSPARK, Hadoop, java
from tests.cluster.installation import jars
from tests.cluster.server import LIGHT_JVM, LOOPBACK, Server, free_port

REALM = "STS.TEST"
USER, _SERVICE, _WEB = "analyst", "hdfs/localhost", "HTTP/localhost"
TOKEN_SECONDS = 45
"""A delegation token lapses unless it is renewed within this time."""

_KRB5_CONF = """\
[libdefaults]
default_realm = {realm}
dns_lookup_kdc = false
dns_lookup_realm = false
dns_canonicalize_hostname = false
rdns = false
udp_preference_limit = 1

[realms]
{realm} = {{
  kdc = {address}
}}
"""


class Kdc(Server):
    """Hadoop's MiniKdc. One keytab has the keys of the user and of the servers."""

    def __init__(self, folder: Path) -> None:
        (folder / "data").mkdir(parents=True)
        port, self.keytab, self.conf = free_port(), folder / "all.keytab", folder / "krb5.conf"
        self.conf.write_text(_KRB5_CONF.format(realm=REALM, address=f"{LOOPBACK}:{port}"))
        name, domain = REALM.split(".")
        settings = f"org.name={name}\norg.domain={domain}\nkdc.bind.address={LOOPBACK}\n"
        (folder / "kdc.properties").write_text(f"{settings}kdc.port={port}\ntransport=TCP\n")
        libraries = [
            jar for x in ("slf4j-api", "commons-io") for jar in PYSPARK.glob(f"jars/{x}-*")
        ]
        command = [java(), "-cp", os.pathsep.join(map(str, [*jars("kdc"), *libraries]))]
        command += ["org.apache.hadoop.minikdc.MiniKdc", folder / "data", folder / "kdc.properties"]
        super().__init__(
            [*command, self.keytab, USER, _SERVICE, _WEB],
            folder / "kdc.log",
            "Standalone MiniKdc Running",
            JAVA_TOOL_OPTIONS=f"{LIGHT_JVM} {self.java_option} -Djava.net.preferIPv4Stack=true",
        )

    @property
    def java_option(self) -> str:
        return f"-Djava.security.krb5.conf={self.conf}"

    @property
    def hadoop_settings(self) -> dict[str, Any]:
        servers = ("namenode", "datanode")
        return {
            "hadoop.security.authentication": "kerberos",
            **{f"dfs.{each}.kerberos.principal": f"{_SERVICE}@{REALM}" for each in servers},
            **{f"dfs.{each}.keytab.file": self.keytab for each in servers},
            "dfs.web.authentication.kerberos.principal": f"{_WEB}@{REALM}",
            "dfs.web.authentication.kerberos.keytab": self.keytab,
            "dfs.block.access.token.enable": "true",
            "dfs.data.transfer.protection": "authentication",
            "ignore.secure.ports.for.testing": "true",
            "dfs.permissions.enabled": "false",
            "dfs.namenode.delegation.token.renew-interval": 1000 * TOKEN_SECONDS,
            # A token is checked only when a connection is made.
            "ipc.client.connection.maxidletime": 500,
        }


class SecuredHdfs:
    def __init__(self, kdc: Kdc, hadoop: Hadoop) -> None:
        self.kdc, self.hadoop = kdc, hadoop
        self.servers = [kdc, hadoop.servers["namenode"], hadoop.servers["datanode"]]

    def shell(self, *arguments: Any, logs_in: bool = True) -> subprocess.CompletedProcess[str]:
        """Run `hadoop fs`."""
        keys = {"KRB5PRINCIPAL": f"{USER}@{REALM}", "KRB5KEYTAB": str(self.kdc.keytab)}
        variables = {"PATH": os.defpath, **self.hadoop.variables, **(keys if logs_in else {})}
        command = [*self.hadoop.command("shell"), *map(str, arguments)]
        return subprocess.run(command, env=variables, capture_output=True, text=True)


@contextmanager
def secured_hdfs(folder: Path) -> Iterator[SecuredHdfs]:
    with ExitStack() as stack:
        kdc = stack.enter_context(Kdc(folder / "kdc"))
        kdc.wait_until_ready()
        hdfs = SecuredHdfs(kdc, Hadoop(folder / "hadoop", kdc.hadoop_settings, kdc.java_option))
        for server in [stack.enter_context(each) for each in hdfs.servers[1:]]:
            server.wait_until_ready()
        yield hdfs
