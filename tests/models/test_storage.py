"""Model folders and recipes: damage and mistakes get a clear error."""

import json
import shutil
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sts_lib
from sts_lib import StsError
from sts_lib.english import closed_classes, units
from sts_lib.english import words as english
from sts_lib.evaluation.datasets import LabelledSet
from sts_lib.features.alignment import links
from sts_lib.lexicon.array_file import content_hash
from sts_lib.lexicon.folder import SHIPPED_LEXICON
from sts_lib.lexicon.part import Credit
from sts_lib.lexicon.word_lists import word_lists_part
from sts_lib.models.recipe import SHIPPED_RECIPES, Recipe, load_recipe
from sts_lib.models.storage import StoredModel, find_model, shipped_models
from sts_lib.text import mending
from sts_lib.training.trainer import Trainer, recipe_parts
from tests.contradictions import NO_CONFLICT

A, B = (list(side) for side in zip(*NO_CONFLICT, strict=True))


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(find_model("jimenez-run1"), tmp_path / "model")


@pytest.fixture
def other_lexicon(tmp_path):
    (tmp_path / "lexicon").mkdir()
    word_lists_part(["bridge"], ["not"], Credit("Ours", "None")).write(
        tmp_path / "lexicon/word_lists.arrow"
    )
    return tmp_path / "lexicon"


def test_the_shipped_data_fits_in_70_mb():
    assert sum(path.stat().st_size for path in SHIPPED_LEXICON.parent.rglob("*")) < 70e6


@pytest.mark.parametrize("name", list(shipped_models()))
def test_a_shipped_model_is_its_recipe_and_its_card_names_every_source(name):
    model = StoredModel.open(find_model(name))
    card = (find_model(name) / "README.md").read_text("utf-8")
    assert model.recipe.table == load_recipe(name).table
    assert all(part.hash in card for part in model.parts.values())
    assert "Not recorded" not in card


def test_scoring_imports_no_heavy_library():
    heavy = {"pyspark", "gensim", "sklearn", "torch", "nltk"}
    code = (
        f"import sys, sts_lib as s; s.load().score(['a'], ['b']); print({heavy} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_an_unknown_model_lists_the_known_ones():
    with pytest.raises(StsError, match=r"no model jimenez\. .*jimenez-run1"):
        sts_lib.load("jimenez")


@pytest.mark.parametrize("name", ["model.json", "arrays.arrow"])
@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: data[:-40], lambda data: data.replace(b"0", b"1")]
)
def test_a_damaged_file_is_named(folder, name, damage):
    (folder / name).write_bytes(damage((folder / name).read_bytes()))
    with pytest.raises(StsError, match=f"{name} is .*damaged"):
        sts_lib.load(folder)


def test_another_models_arrays_are_refused(folder):
    shutil.copy(find_model("softalign-1") / "arrays.arrow", folder)
    with pytest.raises(StsError, match="belongs to another model"):
        sts_lib.load(folder)


def test_a_newer_format_asks_for_an_upgrade(folder):
    (folder / "model.json").write_text('{"version": 4}')
    with pytest.raises(StsError, match=r"format version 4.*Upgrade sts"):
        sts_lib.load(folder)


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


@pytest.mark.parametrize("name", ["jimenez-run1", "softalign-1", "softalign-2"])
@settings(max_examples=60)
@given(
    st.integers(0, 999),
    st.sampled_from([None, True, -1, 0, 3, 10**30, 1e300, "", "../x", [], [[1]], {}, {"a": {}}]),
)
def test_a_hostile_description_is_refused_or_scores(tmp_path_factory, name, place, value):
    """Its author can sign it, so the signature guards nothing here."""
    folder = shutil.copytree(find_model(name), tmp_path_factory.mktemp("hostile") / name)
    stored = json.loads((folder / "model.json").read_text())
    identity = {k: v for k, v in stored.items() if k not in ("version", "signature", "training")}
    found = [
        each for each in places(identity) if each[0] is not identity["features"] or each[1] == 0
    ]
    container, key = found[place % len(found)]
    container[key] = value
    recipe_name = identity["recipe"].get("name") if isinstance(identity["recipe"], dict) else ""
    signed = stored | identity | {"signature": f"{recipe_name}:{content_hash(identity)[:12]}"}
    (folder / "model.json").write_text(json.dumps(signed))
    try:
        scores = sts_lib.load(folder).score(A, B)
    except StsError:
        return
    assert ((scores >= 0) & (scores <= 5)).all()


def test_a_wrong_lexicon_is_refused_with_both_hashes(other_lexicon, shipped_parts):
    with pytest.raises(
        StsError, match=f"word_lists {shipped_parts['word_lists'].hash}, but .* is [0-9a-f]{{16}}"
    ):
        sts_lib.load(lexicon=other_lexicon)


def test_an_added_part_disturbs_no_model(other_lexicon):
    (other_lexicon / "word_lists.arrow").rename(other_lexicon / "more.arrow")
    assert sts_lib.load(lexicon=other_lexicon).signature == sts_lib.load().signature


def test_two_models_with_different_lexicons_keep_their_own_scores(other_lexicon, tmp_path):
    recipe, pairs = (
        load_recipe("jimenez-run1"),
        LabelledSet("ours", A, B, np.linspace(0, 5, len(A))),
    )
    for name, lexicon in (("plain", None), ("other", other_lexicon)):
        Trainer(recipe, recipe_parts(recipe, lexicon)).train([pairs]).save(tmp_path / name)
    plain, other = (
        sts_lib.load(tmp_path / "plain"),
        sts_lib.load(tmp_path / "other", lexicon=other_lexicon),
    )
    before = plain.score(A, B)
    assert np.abs(other.score(A, B) - before).max() > 0.01
    np.testing.assert_array_equal(plain.score(A, B), before)
    with pytest.raises(StsError, match="--lexicon"):
        sts_lib.load(tmp_path / "other")


def test_saving_destroys_nothing(folder):
    with pytest.raises(StsError, match="already holds a model"):
        sts_lib.load().save(folder)
    (folder / "notes.txt").write_text("mine")
    with pytest.raises(StsError, match="holds more than a model"):
        StoredModel.open(folder).save(folder, overwrite=True)
    assert sts_lib.load(folder).name == "jimenez-run1"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("version = 1", "version = 9", "format version 9"),
        ("version = 1", "", "starts with version = 3"),
        ("gamma =", "gama =", r"\[learner\] has no key 'gama'. Its keys are: C, gamma"),
        ("C = 0.6", 'C = "high"', "learner.C must be a number, not 'high'"),
        ("C = 0.6", "C = -1", "must be over 0"),
        ('"svr"', '"forest"', "learner.method must be one of svr"),
        ('measure = "qgrams", ', "", r"\[features.cardinalities.S1\] needs the key 'measure'"),
        ("[learner]", "[ceiling]\n[learner]", "needs a feature set that has them"),
        ("[learner]", "[learner", "line"),
    ],
)
def test_a_mistake_in_a_recipe_is_named(tmp_path, old, new, message):
    (tmp_path / "mine.toml").write_text(
        (SHIPPED_RECIPES / "jimenez-run1.toml").read_text("utf-8").replace(old, new), "utf-8"
    )
    with pytest.raises(StsError, match=f"mine.toml: .*{message}"):
        load_recipe(tmp_path / "mine.toml")


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        ("[reader]", r"\[reader\] needs version = 2"),
        ("version = 4", "has versions 1 to 3, not 4"),
        ('version = "2"', "features.version must be a whole number"),
        ("version = 2\n[reader]\nwidth = 3", r"\[reader\] has no key 'width'"),
        ("version = 2\n[reader]\ncommon_words = -1", "20,000 common words"),
        ("version = 2\n[reader]\ncommon_words = 20001", "20,000 common words"),
        ("version = 2\n[reader]\ndropout = 1", "dropout of under 1"),
        ("[weights]\nmine = 0", r"\[weights\] must be over 0"),
        ("[weights]\nmine = nan", "weights.mine must be a number"),
        ('[weights]\nmine = "half"', "weights.mine must be a number"),
        ("[[weights]]", "weights must be a table"),
    ],
)
def test_a_mistake_in_the_tables_of_format_2_is_named(tmp_path, tables, message):
    start = 'version = 2\nname = "x"\n[learner]\nmethod = "linear"\n[features]\nset = "alignment"\n'
    (tmp_path / "mine.toml").write_text(start + tables)
    with pytest.raises(StsError, match=f"mine.toml: .*{message}"):
        load_recipe(tmp_path / "mine.toml")


def test_a_reader_needs_aligned_words():
    with pytest.raises(StsError, match=r"\[reader\] needs version = 2 of the feature set"):
        Recipe.from_table(load_recipe("jimenez-run1").table | {"reader": {}})


def test_a_set_has_the_weight_of_the_first_pattern_that_fits():
    weights = {"edits.*": 0.1, "e*": 3}
    recipe = Recipe.from_table(load_recipe("softalign-2").table | {"weights": weights})
    names = ["edits.csv", "exams.csv", "Exams.csv", "more-edits.csv"]
    assert list(map(recipe.weight_of, names)) == [0.1, 3, 1, 1]


@pytest.mark.parametrize(
    ("module", "name", "change"),
    [
        (english, "OPPOSITES", lambda old: list(old)[1:]),
        (english, "ALIASES", lambda old: old | {"kiln": "oven"}),
        (closed_classes, "DENIALS", lambda old: [*old, "kiln"]),
        (closed_classes, "SPELLINGS", lambda old: old | {"x": "ct"}),
        (
            closed_classes,
            "CLOSED_CLASSES",
            lambda old: old | {"modal": old["modal"]._replace(anchors=0)},
        ),
        (units, "UNITS", lambda old: old | {"mile": old["mile"]._replace(size=1852)}),
        (units, "CUES", lambda old: old | {"about": "about"}),
        (mending, "SIGNS", lambda old: {}),
        (links, "BOOSTS", lambda old: old / 2),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_model_refuses_other_rules_than_it_was_trained_with(monkeypatch, module, name, change):
    monkeypatch.setattr(module, name, change(getattr(module, name)))
    with pytest.raises(StsError, match=r"softalign-2 was trained with other word lists.*train it"):
        sts_lib.load("softalign-2")


@pytest.mark.parametrize("change", [{"rules": "0" * 16}, {"rules": None}, {"version": 1}])
def test_the_signature_covers_the_rules(tmp_path, change):
    path = shutil.copytree(find_model("softalign-2"), tmp_path / "model") / "model.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(StsError, match="does not match its signature"):
        sts_lib.load(path.parent)


@pytest.mark.parametrize(
    ("name", "version"), [("jimenez-run1", 1), ("softalign-1", 1), ("softalign-2", 2)]
)
def test_a_model_that_is_saved_again_keeps_its_format_and_signature(tmp_path, name, version):
    sts_lib.load(name).save(tmp_path / "copy")
    shipped, saved = (
        json.loads((folder / "model.json").read_text())
        for folder in (find_model(name), tmp_path / "copy")
    )
    assert saved == shipped
    assert (saved["version"], "rules" in saved) == (version, version == 2)


@pytest.mark.parametrize(
    "change",
    [
        {"learner": {"method": "linear"}},
        {"learner": {"method": "mlp", "hidden": [8, 8]}},
        {"selection": {"method": "fixed", "features": ["cosine"]}},
    ],
)
def test_a_reader_needs_a_learner_that_it_can_be_fitted_with(change):
    with pytest.raises(StsError, match="fitted with its learner"):
        Recipe.from_table(load_recipe("softalign-2").table | change)
