"""Whether this Spark runs with this Java and this Python."""

import os
import re
import shutil
import subprocess
from importlib.util import find_spec
from pathlib import Path

from sts_lib.errors import StsError

_WITHOUT_SPARK = "or leave out --master: the job then runs in this process."


def require_java(spark_version: str) -> None:
    is_old = spark_version.startswith("3.")
    wanted = f"Spark {spark_version} needs Java {'8, 11 or 17' if is_old else '17 or later'}"
    java = Path(home, "bin", "java") if (home := os.environ.get("JAVA_HOME")) else "java"
    if not shutil.which(java):
        raise StsError(f"{wanted}, and there is no {java}. Install it, {_WITHOUT_SPARK}")
    said = subprocess.run([java, "-version"], capture_output=True, text=True).stderr
    found = re.search(r' version "(?:1\.)?(\d+)', said)
    # The Arrow in Spark 3.5 fails on Java 21, but only in the first task.
    if found and (int(found[1]) >= 21 if is_old else int(found[1]) < 17):
        raise StsError(f"{wanted}, and {java} is Java {found[1]}. Set JAVA_HOME, {_WITHOUT_SPARK}")


def require_distutils(spark_version: str) -> None:
    if spark_version.startswith("3.") and not find_spec("distutils"):
        raise StsError(
            f"Spark {spark_version} needs distutils, which Python lacks from 3.12 on. "
            "pip install setuptools, which provides it."
        )
