"""Encoders and cross-encoders, with a stand-in for their library."""

import json
import pickle
import shutil
import sys

import numpy as np
import pytest
from scipy.special import expit

import sts_lib
from sts_lib import StsError
from sts_lib.jobs.scoring.choosing import ModelChooser
from sts_lib.pair_model import Embedder
from tests.command import ROOT, sts
from tests.stand_in_library import INFERENCE
from tests.transformer_promises import CORPUS, UNSCORED, A, B, check_promises

pytestmark = pytest.mark.usefixtures("library", "in_a_new_folder")

ENCODER, CROSS_ENCODER = "encoder:ours/encoder", "cross-encoder:ours/cross-encoder"
QUESTIONS = ROOT / "examples/questions.txt"
MODULAR = {"config_sentence_transformers.json": '{"model_type": "CrossEncoder"}'}


def words(count, start=0):
    return " ".join(f"w{number}" for number in range(start, start + count))


@pytest.mark.parametrize("name", [ENCODER, CROSS_ENCODER])
def test_the_promises(name):
    check_promises(sts_lib.load(name))


def test_an_encoders_score_is_five_times_its_cosine_and_never_negative():
    model = sts_lib.load(ENCODER)
    a, b = [*A, *A], [*B, *B[::-1]]
    cosines = (model.embed(a) * model.embed(b)).sum(axis=1)
    assert cosines.min() < 0
    np.testing.assert_allclose(model.score(a, b), 5 * cosines.clip(0), atol=1e-5)


def test_a_text_with_a_problem_is_embedded_as_zeros():
    model = sts_lib.load(ENCODER)
    vectors = model.embed([*UNSCORED, "A dog runs."])
    assert isinstance(model, Embedder)
    assert vectors.dtype == np.float32
    assert np.linalg.norm(vectors, axis=1) == pytest.approx([0, 0, 0, 0, 1])
    assert model.embed([]).shape == (0, 64)


def test_a_cross_encoder_reads_each_pair_once_in_one_order_and_as_written(library):
    x, y = "a £5 fee", "a £5 fee is ｄｕｅ"
    scores = sts_lib.load(CROSS_ENCODER).score([x, y, x + " ", x], [y, x, y, x])
    assert scores == pytest.approx([*[5 * expit(4)] * 3, 5])
    assert library.read == [(x, y)]


@pytest.mark.parametrize(
    ("name", "lengths", "texts"),
    [
        (ENCODER, (30, 30), 0),
        (ENCODER, (31, 3), 1),
        (ENCODER, (31, 40), 2),
        (CROSS_ENCODER, (26, 3), 0),
        (CROSS_ENCODER, (27, 3), 1),
        (CROSS_ENCODER, (14, 16), 1),
        (CROSS_ENCODER, (20, 20), 2),
    ],
)
def test_truncated_texts_are_marked_and_counted(name, lengths, texts, caplog):
    a, b = [words(lengths[0]), "A dog runs."], [words(lengths[1], 100), "A cat runs."]
    table = sts_lib.load(name).annotate(a, b, details=False)
    assert table["truncated"].to_pylist() == [texts > 0, False]
    assert [f"start of {texts} text" in told for told in caplog.messages] == [True] * (texts > 0)


def test_english_rules_are_for_an_english_vocabulary(library, softalign_2):
    english = sts_lib.load(ENCODER).annotate(A, B)
    details = list(softalign_2.details)
    assert english.select(details) == softalign_2.annotate(A, B).select(details)
    other = sts_lib.load(library.save("other", "encoder", vocabulary=library.MULTILINGUAL))
    assert other.annotate(A, B) == english.select(["score", "problem", "overlap", "truncated"])


def test_the_signature_covers_all_that_is_loaded_and_nothing_else(library, tmp_path):
    def signature(folder):
        return sts_lib.load(f"encoder:{folder}").signature

    library.save("first", "encoder")
    moved = shutil.copytree("first", tmp_path / "moved")
    (moved / "README.md").write_text("A card")
    library.save(moved / "checkpoint-1", "encoder", seed=1)
    found = [signature("first")]
    assert signature(moved) == found[0]
    for name, content in {
        "model.safetensors": "1",
        "1_Pooling/config.json": '{"width": 8}',
    }.items():
        (moved / name).write_text(content)
        found.append(signature(moved))
    assert len(set(found)) == 3


def test_a_name_without_a_publisher_is_the_librarys_own(library):
    library.hub["sentence-transformers/small"] = library.hub["ours/encoder"]
    assert sts_lib.load("encoder:small").name == "encoder:sentence-transformers/small"


def test_an_inference_model_gives_the_lower_chance_of_its_two_directions(library):
    name = library.save("m", "nli", id2label=INFERENCE)
    check_promises(sts_lib.load(name))
    # All of the first text's words are in the second, and half of the second's in the first.
    assert sts_lib.load(name).score("a dog", "a dog runs home") == pytest.approx(5 / 3)
    asking = sts_lib.load("softalign-2", second_opinion=name, doubt=(0, 5))
    first = sts_lib.load("softalign-2").score("a dog", "a dog runs home")
    assert asking.score("a dog", "a dog runs home") == pytest.approx((first + 2 * 5 / 3) / 3)


@pytest.mark.parametrize(
    ("name", "prompts", "used"),
    [
        ("ours/a", {"query": "q: ", "document": "d: ", "STS": "alike: "}, "alike: "),
        ("ours/a", {"query": "q: ", "passage": "p: "}, "q: "),
        ("ours/a", {"query": "Search for: ", "document": ""}, ""),
        ("intfloat/e5-small-v2", {}, "query: "),
    ],
)
def test_an_encoder_reads_its_own_prompt_under_a_new_signature(library, name, prompts, used):
    library.save("m", "encoder", prompts=prompts)
    library.hub[name] = "m"
    model = sts_lib.load(f"encoder:{name}")
    model.embed(["A dog."])
    assert library.read == [f"{used}A dog."]
    assert (model.signature != model.without_prompts().signature) == bool(used)


@pytest.mark.parametrize("second", [None, "encoder:ours/a"])
def test_what_recorded_an_encoder_without_its_prompt_keeps_its_scores(library, second):
    library.save("m", "encoder", prompts={"STS": "alike: "})
    library.hub["ours/a"] = "m"
    new = sts_lib.load("encoder:ours/a", second_opinion=second)
    old = new.without_prompts()
    for named in ([None, None, None], ["encoder:ours/a", None, second]):
        for source in ("calibrated", "resumed", "scored"):
            for model in (new, old):
                chosen = ModelChooser.of(*named).choose(**{source: model.signature})
                assert chosen.signature == model.signature
    pickle.loads(pickle.dumps(old)).embed(["A dog."])
    assert library.read == ["A dog."]


def test_a_cross_encoder_whose_last_layer_is_a_module_is_one(library, tmp_path):
    name = library.save("m", "cross-encoder", architectures=["BertModel"])
    for file, content in MODULAR.items():
        (tmp_path / "m" / file).write_text(content)
    assert sts_lib.load(name).score("a b", "a c") == pytest.approx(2.5)


def modules(path, kind):
    return {"modules.json": json.dumps([{"path": path, "type": kind}])}


@pytest.mark.parametrize(
    ("kind", "config", "files", "message"),
    [
        ("encoder", {"auto_map": {"AutoModel": "own.Model"}}, {}, "needs code of its own"),
        ("encoder", {"attn_implementation": "ours/kernel"}, {}, "needs code of its own"),
        ("encoder", {}, modules("", "own.Module"), "needs code of its own"),
        ("encoder", {}, modules("../hub", "sentence_transformers.x"), "a module outside it"),
        ("encoder", {}, {"model.safetensors": None}, "opens no pickle"),
        ("encoder", {}, {"config.json": None}, "is no transformer"),
        ("encoder", {}, {"config.json": "{"}, "is damaged"),
        ("encoder", {}, {"model.safetensors": "cut short"}, "Cannot load the encoder"),
        ("encoder", {"modalities": ["text", "image"]}, {}, "reads more than text"),
        ("encoder", {"architectures": ["XForSequenceClassification"]}, {}, "Try cross-encoder:m"),
        ("cross-encoder", {"architectures": ["BertModel"]}, {}, "Try encoder:m"),
        ("cross-encoder", {"id2label": dict.fromkeys("012", "x")}, {}, "into 3 classes"),
        ("cross-encoder", {"id2label": INFERENCE}, {}, "Try nli:m"),
        ("nli", {}, {}, "is no inference model. Try cross-encoder:m"),
        ("encoder", {}, MODULAR, "Try cross-encoder:m"),
    ],
)
def test_a_folder_that_cannot_be_used_is_refused(library, tmp_path, kind, config, files, message):
    name = library.save("m", kind, **config)
    for file, content in files.items():
        path = tmp_path / "m" / file
        path.unlink() if content is None else path.write_text(content)
    with pytest.raises(StsError, match=message):
        sts_lib.load(name)


def test_weights_that_give_no_numbers_stop_the_job(library):
    with pytest.raises(StsError, match="not numbers"):
        sts_lib.load(library.save("m", "cross-encoder", seed=np.nan)).score("a b", "a c")


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("encoder:", "after the colon"),
        ("encoder:./absent", "There is no folder ./absent"),
        ("encoder:ours/absent", "cannot be fetched from huggingface.co: 404 Client Error. Check"),
        (
            "encoder:ours/gated",
            "says: Access to model ours/gated is restricted. Please log in",
        ),
        ("hub/encoder", "give its kind: encoder:hub/encoder or"),
        ("cross-encoder/any", "or cross-encoder:cross-encoder/any"),
    ],
)
def test_a_wrong_name_is_one_message(name, message):
    with pytest.raises(StsError, match=message):
        sts_lib.load(name)


def test_without_the_extra_the_message_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    with pytest.raises(StsError, match=r"pip install '\.\[transformers\]'"):
        sts_lib.load(ENCODER)


@pytest.mark.parametrize("method", ["embed", "mine", "dedup", "explain", "save"])
def test_a_method_that_a_model_lacks_is_one_message(method):
    model = sts_lib.load(CROSS_ENCODER)
    assert not hasattr(model, method)
    with pytest.raises(StsError, match=f"^{CROSS_ENCODER} .*softalign-3"):
        getattr(model, method)


@pytest.mark.parametrize(
    ("mean", "job", "warns"),
    [
        (1, ["mine", QUESTIONS], True),
        (1, ["filter", CORPUS, "--min-score", 4], True),
        (0, ["mine", QUESTIONS], False),
        (0.55, ["filter", CORPUS, "--min-score", 3.5], True),
        (0.55, ["filter", CORPUS, "--min-score", 4.9], False),
    ],
)
def test_a_job_warns_when_unrelated_rows_score_near_its_threshold(library, mean, job, warns):
    told = sts(*job, "--model", library.save("m", "encoder", mean=mean), "-o", "out").stderr
    assert ("gives unrelated texts of the first rows" in told) == warns
