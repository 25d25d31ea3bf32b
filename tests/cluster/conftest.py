"""Each server starts once, when the first test needs it."""

import itertools
import os
from unittest import mock

import pytest

from sts_lib.storage.stores import store_path
from tests.cluster import installation
from tests.cluster.object_stores import BUCKET, S3, GcsEmulator

_folders = (f"test-{number}" for number in itertools.count())


@pytest.fixture(scope="package")
def installed():
    if not installation.is_installed():
        pytest.skip(f"The test cluster is not installed: {installation.HOW_TO_INSTALL}")


def _serving(store):
    with store, mock.patch.dict(os.environ, store.variables):
        store.wait_until_ready()
        yield store


@pytest.fixture(scope="package")
def s3(installed, tmp_path_factory):
    yield from _serving(S3(tmp_path_factory.mktemp("s3")))


@pytest.fixture(scope="package")
def gcs(installed, tmp_path_factory):
    yield from _serving(GcsEmulator(tmp_path_factory.mktemp("gcs")))


@pytest.fixture(scope="module")
def site(s3, tmp_path_factory):
    pytest.importorskip("pyspark")
    from tests.cluster.hadoop import unmet_need
    from tests.cluster.site import running_site

    if need := unmet_need():
        pytest.skip(need)
    with running_site(tmp_path_factory.mktemp("site"), s3) as running:
        yield running


@pytest.fixture
def on_s3(s3):
    """A new folder."""
    return store_path(f"s3://{BUCKET}/{next(_folders)}")


@pytest.fixture
def on_gcs(gcs):
    return store_path(f"gs://{BUCKET}/{next(_folders)}")


@pytest.fixture(params=["on_s3", "on_gcs"])
def on_a_store(request):
    return request.getfixturevalue(request.param)
