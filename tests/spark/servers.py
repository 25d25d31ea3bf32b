"""What Spark's own servers need, as processes on loopback."""

import os
from pathlib import Path

import pyspark

from tests.cluster.server import LIGHT_JVM, LOOPBACK

SPARK_HOME = Path(pyspark.__path__[0])


def spark_variables():
    java = {name: os.environ[name] for name in ("JAVA_HOME", "PATH") if name in os.environ}
    spark = {"SPARK_HOME": SPARK_HOME, "SPARK_LOCAL_IP": LOOPBACK}
    return {**java, **spark, "JAVA_TOOL_OPTIONS": LIGHT_JVM}
