"""Starting Spark for a job, with the settings in conf/ beneath the site's and the user's own."""

import os
import re
import sys
import warnings
import zipfile
from pathlib import Path

import pyspark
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

# The rows that a job gives depend on these, so they are not left to the site.
_REQUIRED = {
    "spark.sql.caseSensitive": "true",
    "spark.sql.files.ignoreCorruptFiles": "false",
    "spark.sql.files.ignoreMissingFiles": "false",
    "spark.sql.parquet.binaryAsString": "false",
    "spark.sql.parquet.datetimeRebaseModeInRead": "CORRECTED",
    "spark.sql.parquet.datetimeRebaseModeInWrite": "CORRECTED",
    "spark.sql.parquet.outputTimestampType": "TIMESTAMP_MICROS",
    "spark.sql.session.timeZone": "UTC",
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


def start(master: str) -> SparkSession:
    warnings.filterwarnings("ignore", category=FutureWarning, module="pyspark")  # about pandas 3
    spark = _connect(master) if master.startswith("sc://") else _launch(master)
    for key, value in _REQUIRED.items():
        spark.conf.set(key, value)
    return spark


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


def _launch(master: str) -> SparkSession:
    from pyspark import SparkConf, SparkContext  # which a client for Spark Connect alone lacks

    # In local mode all tasks share the driver's heap. Spark's own options outrank this variable.
    os.environ.setdefault("SPARK_DRIVER_MEMORY", f"{2 + usable_cores() // 4}g")
    try:
        # Only the JVM knows what spark-defaults.conf and spark-submit's options have set.
        SparkContext._ensure_initialized()
    except RuntimeError as error:
        raise StsError("Spark did not start; its own message is above.") from error
    conf = SparkConf()
    is_local = _LOCAL.fullmatch(master or conf.get("spark.master", "local"))
    # PySpark reads only the variable, and leaves the setting to a launcher that we do not use.
    python = conf.get("spark.pyspark.python", os.environ.get("PYSPARK_PYTHON") or sys.executable)
    is_packed_in_vain = is_local and python == _PACKED_PYTHON
    os.environ["PYSPARK_PYTHON"] = sys.executable if is_packed_in_vain else python
    if master:
        conf.setMaster(master)
    if conf.get("spark.app.name", "pyspark-shell") == "pyspark-shell":
        conf.setAppName("sts")
    for key, value in read_settings(f"spark-{'local' if is_local else 'cluster'}.conf").items():
        conf.setIfMissing(key, value)
    spark = SparkSession.builder.config(conf=conf).getOrCreate()
    if not is_local:
        spark.sparkContext.addPyFile(_zipped_code())
    return spark


def _zipped_code() -> str:
    """The source alone. Models and lexicons travel by themselves."""
    path = lasting_folder() / "sts_lib.zip"
    with zipfile.ZipFile(path, "w") as archive:
        for file in PACKAGE.rglob("*.py"):
            archive.write(file, file.relative_to(PACKAGE.parent))
    return str(path)
