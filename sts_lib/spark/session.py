"""Starting Spark for a job, with the settings in conf/ beneath the site's and the user's own."""

import logging
import os
import re
import sys
import warnings
import zipfile
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import pyspark
from pyspark.errors import PySparkException
from pyspark.sql import SparkSession

from sts_lib.engine.in_process import usable_cores
from sts_lib.errors import StsError
from sts_lib.spark.versions import require_distutils, require_java
from sts_lib.storage.paths import lasting_folder

PACKAGE = Path(__file__).parents[1]
# A wheel carries conf/ inside the package; a checkout has it beside.
CONF = PACKAGE / "conf" if (PACKAGE / "conf").is_dir() else PACKAGE.parent / "conf"

# Where spark-submit.sh --pack-env puts it, in an executor's folder. Local mode has no such folder.
_PACKED_PYTHON = "./sts-env/bin/python"
_LOCAL = re.compile(r"local(\[(\*|[1-9]\d*)(, *\d+)?\])?")
_OTHER_MASTERS = re.compile(r"|yarn|local-cluster\[.+\]|\w+://.+")

_OVERHEAD_MEGABYTES_PER_CORE = 900
"""Scoring runs in Python, outside the heap, and each worker has a small JVM for Hadoop's paths."""
_MOST_PLANNED_CORES = 1024
"""Dynamic allocation may have no bound. A job can still grow to several times this many."""

# With these no row is lost or changed on its way through Spark, so they are not left to the site.
_SQL_SETTINGS = {
    "spark.sql.files.ignoreCorruptFiles": "false",
    "spark.sql.files.ignoreMissingFiles": "false",
    "spark.sql.parquet.binaryAsString": "false",
    "spark.sql.parquet.datetimeRebaseModeInWrite": "CORRECTED",
    "spark.sql.parquet.outputTimestampType": "TIMESTAMP_MICROS",
    "spark.sql.sources.partitionColumnTypeInference.enabled": "false",
}


def check_master(master: str) -> None:
    """An empty master is the one that Spark is configured with, which is local[*] at first."""
    if not _LOCAL.fullmatch(master) and not _OTHER_MASTERS.fullmatch(master):
        raise StsError(
            f"{master!r} is not a Spark master. "
            "Try 'local[*]', yarn, spark://HOST:PORT, k8s://URL or sc://HOST:PORT."
        )
    require_distutils(pyspark.__version__)
    # In cluster mode, Spark's JVM has started this process.
    if not master.startswith("sc://") and "PYSPARK_GATEWAY_PORT" not in os.environ:
        require_java(pyspark.__version__)


def start(master: str, *, with_metastore: bool = False) -> SparkSession:
    """`with_metastore` shows the tables that `spark-sql` sees, unless the site has its own way."""
    warnings.filterwarnings("ignore", category=FutureWarning, module="pyspark")  # about pandas 3
    # Spark 4 logs the stack trace of each query's error, even if that only says a table is new.
    logging.getLogger("SQLQueryContextLogger").disabled = True
    spark = _connect(master) if master.startswith("sc://") else _launch(master, with_metastore)
    for key, value in _SQL_SETTINGS.items():
        with suppress(PySparkException):  # A shared service may forbid a setting.
            spark.conf.set(key, value)
    return spark


def setting(spark: SparkSession, key: str, default: str = "") -> str:
    """Give a session's setting, or the default if it has none or hides it."""
    try:
        return spark.conf.get(key, None) or default
    except PySparkException:
        return default


def allowed_cores(spark: SparkSession) -> int | None:
    """Give the cores that dynamic allocation may grow to, or None if it is off."""
    if setting(spark, "spark.dynamicAllocation.enabled").lower() != "true":
        return None
    executors = int(
        setting(spark, "spark.dynamicAllocation.maxExecutors", str(_MOST_PLANNED_CORES))
    )
    return min(executors * int(setting(spark, "spark.executor.cores", "1")), _MOST_PLANNED_CORES)


def default_settings(master: str, given: Mapping[str, str]) -> dict[str, str]:
    """Give our settings for a master, less those that the site or the user has `given`."""
    is_local = _LOCAL.fullmatch(master)
    ours = read_settings(f"spark-{'local' if is_local else 'cluster'}.conf")
    if not is_local and "spark.executor.memoryOverheadFactor" not in given:
        megabytes = _OVERHEAD_MEGABYTES_PER_CORE * int(given.get("spark.executor.cores", 1))
        ours["spark.executor.memoryOverhead"] = f"{megabytes}m"
    return {key: value for key, value in ours.items() if key not in given}


def executors_python(master: str, given: Mapping[str, str]) -> str:
    """Give the Python that is named, or else the driver's, which a container's image lacks."""
    usual = "python3" if master.startswith("k8s://") else sys.executable
    python = given.get("spark.pyspark.python") or os.environ.get("PYSPARK_PYTHON") or usual
    is_packed_in_vain = _LOCAL.fullmatch(master) and python == _PACKED_PYTHON
    return sys.executable if is_packed_in_vain else python


def read_settings(name: str) -> dict[str, str]:
    lines = (CONF / name).read_text(encoding="utf-8").splitlines()
    return dict(line.split(maxsplit=1) for line in lines if line and not line.startswith("#"))


def _connect(address: str) -> SparkSession:
    try:
        spark = SparkSession.builder.remote(address).create()
    except ImportError as error:
        raise StsError(f"Spark Connect needs pip install 'pyspark[connect]': {error}") from error
    spark.addArtifacts(_zipped_code(), pyfile=True)
    return spark


def _launch(master: str, with_metastore: bool) -> SparkSession:
    from pyspark import SparkConf, SparkContext  # which a client for Spark Connect alone lacks

    # In local mode all tasks share the driver's heap. Spark's own options outrank this variable.
    os.environ.setdefault("SPARK_DRIVER_MEMORY", f"{2 + usable_cores() // 4}g")
    try:
        # Only the JVM knows what spark-defaults.conf and spark-submit's options have set.
        SparkContext._ensure_initialized()
    except RuntimeError as error:
        raise StsError("Spark did not start; its own message is above.") from error
    conf = SparkConf()
    if master:
        conf.setMaster(master)
    given = dict(conf.getAll())
    master = given.get("spark.master", "local")
    # PySpark reads only the variable, and leaves the setting to a launcher that we do not use.
    os.environ["PYSPARK_PYTHON"] = executors_python(master, given)
    if given.get("spark.app.name", "pyspark-shell") == "pyspark-shell":
        conf.setAppName("sts")
    conf.setAll(list(default_settings(master, given).items()))
    if with_metastore:
        conf.setIfMissing("spark.sql.catalogImplementation", "hive")
    spark = SparkSession.builder.config(conf=conf).getOrCreate()
    if not _LOCAL.fullmatch(master):
        spark.sparkContext.addPyFile(_zipped_code())
    return spark


def _zipped_code() -> str:
    """The source alone. Models and lexicons travel by themselves."""
    path = lasting_folder() / "sts_lib.zip"
    with zipfile.ZipFile(path, "w") as archive:
        for file in PACKAGE.rglob("*.py"):
            archive.write(file, file.relative_to(PACKAGE.parent))
    return str(path)
