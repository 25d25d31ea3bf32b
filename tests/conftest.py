import functools
import gc
import os
import sys
from dataclasses import replace
from pathlib import Path
from unittest import mock

import pytest
from hypothesis import HealthCheck, settings

import sts_lib
from sts_lib.evaluation.datasets import joined, read_sets
from sts_lib.lexicon.folder import part_files
from sts_lib.lexicon.part import Part
from sts_lib.models.storage import shipped_models
from sts_lib.tables import splits
from tests import stand_in_library
from tests.command import commands
from tests.stand_in import StandIn

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

# WordNet and the references hold millions of objects, which the collector would keep walking.
gc.set_threshold(100_000)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    """A file stays on one worker, as do all that share WordNet or Spark. Long ones start first."""
    if not config.pluginmanager.hasplugin("xdist"):
        return
    shared = {
        item.path: name
        for name in ("nltk_wordnet", "spark", "s3")
        for item in items
        if name in item.fixturenames
    }
    for item in items:
        if not item.get_closest_marker("xdist_group"):
            group = shared.get(item.path) or item.nodeid.partition("::")[0]
            item.add_marker(pytest.mark.xdist_group(group))
    items.sort(key=lambda item: item.path.parent.name not in ("cluster", "spark", "compiled"))


@pytest.fixture(scope="session", autouse=True)
def commands_open_a_shipped_model_once():
    """Opening and checking one is most of what a command on ten pairs costs."""
    opened, names = functools.cache(sts_lib.load), {*shipped_models()}

    def load(name, *, lexicon=None):
        is_shipped = name in names and lexicon is None
        return opened(name) if is_shipped else sts_lib.load(name, lexicon=lexicon)

    with mock.patch("sts_lib.jobs.scoring.choosing.load", load):
        yield


@pytest.fixture
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def a_split_for_each_file(monkeypatch):
    """Small files would otherwise share one."""

    def splits_of(table):
        return [split for x in table.sources for split in whole(replace(table, sources=(x,)))]

    whole = splits.splits_of
    monkeypatch.setattr("sts_lib.outputs.shards.splits_of", splits_of)


@pytest.fixture
def small_splits(monkeypatch):
    monkeypatch.setattr(splits, "SMALLEST_SPLIT_BYTES", 20_000)


@pytest.fixture(scope="session")
def sts_data():
    """The public data, laid out as docs/training.md describes."""
    if not os.environ.get("STS_DATA"):
        pytest.skip("STS_DATA does not name a folder of the public data")
    return Path(os.environ["STS_DATA"]).resolve()


@pytest.fixture(scope="session")
def semeval(sts_data):
    """Every English pair of 2012 to 2016, labelled or not."""
    years = ("2012-train", "2012", "2013", "2014", "2015", "2016")
    return joined(read_sets(sts_data / "semeval" / year for year in years))


@pytest.fixture(scope="session")
def semeval_sample(semeval):
    """The two sides of as many pairs as a plain reference scores in seconds."""
    stride = 1 if os.environ.get("STS_ALL_PAIRS") else 40
    return semeval.a[::stride], semeval.b[::stride]


@pytest.fixture(scope="session")
def shipped_parts():
    return {name: Part.open(path) for name, path in part_files().items()}


@pytest.fixture(scope="session")
def softalign_2():
    return sts_lib.load("softalign-2")


@pytest.fixture(scope="session")
def softalign_3():
    return sts_lib.load("softalign-3")


@pytest.fixture(scope="session")
def nltk_wordnet(sts_data):
    from sts_lib.lexicon_builders.wordnet import open_wordnet

    with open_wordnet(sts_data / "nltk_data/corpora/wordnet.zip") as reader:
        yield reader


@pytest.fixture
def scored_pairs(monkeypatch):
    """How many pairs each call of the model has had, but for its look at the first rows."""
    annotate, counts = sts_lib.Model.annotate, []

    def counted(model, a, b, **options):
        counts.append(len(a) * (a is not b))
        return annotate(model, a, b, **options)

    monkeypatch.setattr(sts_lib.Model, "annotate", counted)
    return counts


@pytest.fixture
def stand_in(monkeypatch):
    """The model that `--model stand-in` then names."""
    model = StandIn()

    def load(name=None, **options):
        return model if name == "stand-in" else sts_lib.load(name, **options)

    for module in ("jobs.scoring.choosing", "cli.evaluate"):
        monkeypatch.setattr(f"sts_lib.{module}.load", load)
    return model


@pytest.fixture
def library(monkeypatch, tmp_path):
    """A stand-in for sentence-transformers, whose hub has ours/encoder and ours/cross-encoder."""
    for name in stand_in_library.MODULES:
        monkeypatch.setitem(sys.modules, name, stand_in_library)
    for name, empty in {"read": [], "hub": {}, "downloaded": set()}.items():
        monkeypatch.setattr(stand_in_library, name, empty)
    for kind in ("encoder", "cross-encoder"):
        folder = stand_in_library.hub[f"ours/{kind}"] = tmp_path / "hub" / kind
        stand_in_library.save(folder, kind)
    return stand_in_library


@pytest.fixture
def new_default(monkeypatch):
    """The default model, once it is one that no stored file of the tests records."""
    commands()  # A module that was first imported during the patch would keep its value.
    for module in ("models.model", "jobs.scoring.choosing"):
        monkeypatch.setattr(f"sts_lib.{module}.DEFAULT_MODEL", "jimenez-run1")
    return sts_lib.load()
