"""The servers' programs: pinned, and kept outside the checkout."""

import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import filelock
import platformdirs

FOLDER = Path(os.environ.get("STS_TEST_CLUSTER") or platformdirs.user_cache_dir("sts-test-cluster"))
MINIO_VERSION, GCS_EMULATOR_VERSION = "2025.01.20.14.49.07", "2026.7.19"
MINIO = FOLDER / f"minio-{MINIO_VERSION}/bin/minio"
GCS_EMULATOR = FOLDER / f"gcs-emulator-{GCS_EMULATOR_VERSION}"
HOW_TO_INSTALL = "run `python -m tests.cluster install`, which needs mvn and micromamba"


class Jar(NamedTuple):
    purpose: str
    coordinates: str
    sha256: str

    @property
    def path(self) -> Path:
        _, artifact, version = self.coordinates.split(":")
        return FOLDER / "jars" / f"{artifact}-{version}.jar"


_LINES = Path(__file__).with_name("jars.txt").read_text().splitlines()
JARS = [Jar(*line.split()) for line in _LINES if line and not line.startswith("#")]
HADOOP_VERSION = JARS[0].coordinates.rpartition(":")[2]


def jars(purpose: str) -> list[Path]:
    return [jar.path for jar in JARS if jar.purpose == purpose]


def with_table_formats(lake: Path) -> list[str]:
    """Give the options that add Delta to Spark 3.5, and an Iceberg catalog named `lake`."""
    settings = {
        "extensions": "io.delta.sql.DeltaSparkSessionExtension",
        "catalog.spark_catalog": "org.apache.spark.sql.delta.catalog.DeltaCatalog",
        "catalog.lake": "org.apache.iceberg.spark.SparkCatalog",
        "catalog.lake.type": "hadoop",
        "catalog.lake.warehouse": lake,
    }
    options = (("--conf", f"spark.sql.{key}={value}") for key, value in settings.items())
    return ["--jars", ",".join(map(str, jars("tables"))), *(x for each in options for x in each)]


def is_installed() -> bool:
    return all(path.exists() for path in (MINIO, GCS_EMULATOR, *(jar.path for jar in JARS)))


def install() -> None:
    """Fetch what is not there yet, through the package managers as they are configured."""
    (FOLDER / "jars").mkdir(parents=True, exist_ok=True)
    with filelock.FileLock(FOLDER / "lock"), tempfile.TemporaryDirectory(dir=FOLDER) as work:
        if missing := [jar for jar in JARS if not jar.path.exists()]:
            _fetch_jars(missing, Path(work))
        if not GCS_EMULATOR.exists():
            target, wanted = Path(work, "gcs"), f"gcp-storage-emulator=={GCS_EMULATOR_VERSION}"
            pip = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
            _run(*pip, "install", "--target", target, wanted)
            target.rename(GCS_EMULATOR)
        if not MINIO.exists():
            channel = ["--override-channels", "--channel", "conda-forge"]
            create = ["create", "--quiet", "--yes", "--prefix", MINIO.parents[1], *channel]
            _run("micromamba", *create, f"minio-server={MINIO_VERSION}")


def _fetch_jars(wanted: list[Jar], work: Path) -> None:
    item = "<artifactItem><groupId>{}</groupId><artifactId>{}</artifactId><version>{}</version>"
    items = "".join(item.format(*jar.coordinates.split(":")) + "</artifactItem>" for jar in wanted)
    (work / "pom.xml").write_text(f"""
        <project>
          <modelVersion>4.0.0</modelVersion>
          <groupId>sts</groupId><artifactId>test-cluster</artifactId><version>0</version>
          <build><plugins><plugin>
            <artifactId>maven-dependency-plugin</artifactId><version>3.8.1</version>
            <configuration><artifactItems>{items}</artifactItems></configuration>
          </plugin></plugins></build>
        </project>""")
    _run("mvn", "--batch-mode", "--quiet", "--file", work / "pom.xml", "dependency:copy")
    for jar in wanted:
        fetched = work / "target/dependency" / jar.path.name
        with fetched.open("rb") as file:
            found = hashlib.file_digest(file, "sha256").hexdigest()
        if found != jar.sha256:
            sys.exit(f"Error: {jar.coordinates} has the SHA-256 {found}, not {jar.sha256}.")
        fetched.rename(jar.path)


def _run(program: str, *arguments: str | Path) -> None:
    if not shutil.which(program):
        sys.exit(f"Error: The test cluster is fetched with {program}. Put it on the PATH.")
    if subprocess.run([program, *arguments], stdout=sys.stderr).returncode:
        sys.exit(f"Error: {program} failed; its own message is above.")
