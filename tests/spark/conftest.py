import os
import shlex
import shutil
import zipfile
from importlib.util import find_spec
from unittest import mock

import pytest

from tests.cluster.installation import is_installed, with_table_formats
from tests.command import ROOT

collect_ignore_glob = [] if find_spec("pyspark") else ["test_*.py"]


@pytest.fixture(scope="session", autouse=True)
def java():
    if not shutil.which("java"):
        pytest.skip("Spark needs Java")
    # These jobs end before the optimising compiler has repaid its time.
    options = "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=256m -XX:+UseSerialGC"
    with mock.patch.dict(os.environ, JAVA_TOOL_OPTIONS=options):
        yield


@pytest.fixture(scope="session")
def spark(tmp_path_factory):
    """On Spark 3.5 it has Delta and Iceberg, if their jars are installed."""
    import pyspark

    from sts_lib.spark.session import start

    warehouse = tmp_path_factory.mktemp("warehouse")
    options = ["--conf", f"spark.sql.warehouse.dir={warehouse}"]
    if pyspark.__version__.startswith("3.5") and is_installed():
        options += with_table_formats(warehouse / "lake")
    with mock.patch.dict(os.environ, PYSPARK_SUBMIT_ARGS=shlex.join([*options, "pyspark-shell"])):
        session = start("local[2]")
    yield session
    session.stop()


@pytest.fixture
def on_spark(spark, monkeypatch):
    """The options that run a command on the shared session, which then stays up."""
    monkeypatch.setattr("sts_lib.spark.engine.SparkEngine.close", lambda _: None)
    monkeypatch.setattr("sts_lib.spark.session.start", lambda *_, **__: spark)
    return ["--master", "local[2]"]


@pytest.fixture
def hadoop(spark, tmp_path, monkeypatch):
    """Names files in `tmp_path` by addresses that only Hadoop can open."""
    monkeypatch.chdir(tmp_path)
    table = f"t{abs(hash(tmp_path))}"
    spark.conf.set(f"fs.viewfs.mounttable.{table}.link./data", tmp_path.as_uri())
    return lambda name: f"viewfs://{table}/data/{name}"


@pytest.fixture(scope="session")
def workers_know_the_stand_in(spark, tmp_path_factory):
    path = tmp_path_factory.mktemp("code") / "stand_in.zip"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("tests/__init__.py", "")
        archive.write(ROOT / "tests/stand_in.py", "tests/stand_in.py")
    spark.sparkContext.addPyFile(str(path))
