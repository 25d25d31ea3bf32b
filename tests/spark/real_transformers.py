"""Real networks, on both engines. `.ci/transformers` runs this file, which `./test.sh` leaves."""

import json
import shutil
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
import pytest
import sentence_transformers
from safetensors.numpy import save_file
from scipy.special import expit
from sentence_transformers.base.modules import Dense, Transformer
from sentence_transformers.sentence_transformer.modules import Pooling, StaticEmbedding

import sts_lib
from sts_lib import spark as sts_spark
from sts_lib.lexicon_builders.cross_encoder import CrossEncoder
from tests.command import ROOT, record, sts
from tests.manual import run_page
from tests.transformer_promises import CORPUS, A, B, check_promises

pytestmark = pytest.mark.usefixtures("in_a_new_folder")

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
CROSS_ENCODER = "cross-encoder/ms-marco-MiniLM-L6-v2"
"""It ranks passages, and is here because it is small."""


@pytest.fixture(scope="module")
def encoder():
    return sts_lib.load(f"encoder:{ENCODER}")


@pytest.fixture(scope="module")
def cross_encoder():
    return sts_lib.load(f"cross-encoder:{CROSS_ENCODER}")


def test_the_promises(encoder, cross_encoder):
    for model in (encoder, cross_encoder):
        check_promises(model)
        assert "negation_conflict" in model.details


def test_scores_are_the_librarys_own_on_the_stated_scale(
    encoder, cross_encoder, monkeypatch, tmp_path
):
    a, b = [*A[:12], "https://example.org/cat.png"], [*B[:12], "A cat"]
    theirs = sentence_transformers.SentenceTransformer(ENCODER)
    cosines = theirs.similarity_pairwise(theirs.encode(a), theirs.encode(b)).numpy()
    np.testing.assert_allclose(encoder.score(a, b), 5 * cosines.clip(0), atol=1e-4)

    pairs = [tuple(sorted(pair)) for pair in zip(a, b, strict=True)]
    chances = expit(sentence_transformers.CrossEncoder(CROSS_ENCODER).predict(pairs))
    np.testing.assert_allclose(cross_encoder.score(a, b), 5 * chances, atol=1e-4)
    monkeypatch.setattr("sts_lib.lexicon_builders.cross_encoder.cache_folder", lambda: tmp_path)
    np.testing.assert_allclose(CrossEncoder(CROSS_ENCODER).predict(pairs)[:, 0], chances, atol=1e-4)


def test_a_pair_is_marked_truncated_just_when_its_last_word_is_not_read(encoder, cross_encoder):
    for model, room in ((encoder, 256 - 2), (cross_encoder, 512 - 3 - 1)):
        texts = ["dog " * count + last for count in (room - 1, room) for last in ("tax", "bark")]
        found = model.annotate(texts, "cat", details=False)
        assert found["truncated"].to_pylist() == [False, False, True, True]
        ratios = np.array(found["score"][::2]) / np.array(found["score"][1::2])
        assert (np.abs(ratios - 1) < 1e-5).tolist() == [False, True]


def test_an_inference_model_knows_a_paraphrase_from_a_part_and_from_a_denial():
    model = sts_lib.load("nli:cross-encoder/nli-deberta-v3-xsmall")
    others = ["A man cuts an onion.", "A man is cutting.", "A man is not cutting an onion."]
    same, part, denial = model.score("A man is cutting an onion.", others)
    assert same > 4.5
    assert max(part, denial) < 1


def test_e5_reads_its_prompt():
    texts, model = ["The cat sat.", "Stocks fell."], sts_lib.load("encoder:intfloat/e5-small-v2")
    theirs = sentence_transformers.SentenceTransformer("intfloat/e5-small-v2")
    np.testing.assert_allclose(
        model.embed(texts), theirs.encode(texts, prompt="query: "), atol=1e-5
    )
    np.testing.assert_allclose(
        model.without_prompts().embed(texts), theirs.encode(texts), atol=1e-5
    )


@pytest.mark.parametrize("as_model2vec", [False, True])
def test_a_static_model_is_an_encoder(as_model2vec):
    tokenizer = sentence_transformers.SentenceTransformer(ENCODER).tokenizer
    table = np.random.default_rng(0).normal(size=(len(tokenizer), 16)).astype(np.float16)
    static = StaticEmbedding(tokenizer, table.astype(np.float32))
    theirs = sentence_transformers.SentenceTransformer(modules=[static])
    theirs.save("static", create_model_card=False)
    if as_model2vec:
        module = {"name": "0", "path": ".", "type": "sentence_transformers.models.StaticEmbedding"}
        Path("static/config_sentence_transformers.json").unlink()
        Path("static/modules.json").write_text(json.dumps([module]))
        Path("static/config.json").write_text('{"model_type": "model2vec"}')
        save_file({"embeddings": table}, "static/model.safetensors")
    model = sts_lib.load("encoder:static")
    expected = theirs.encode(A[:8], normalize_embeddings=True)
    np.testing.assert_allclose(model.embed(A[:8]), expected, atol=1e-5)
    found = model.annotate("dog " * 600 + "tax", "dog " * 600 + "bark")
    assert found["truncated"].to_pylist() == [False]
    assert found["score"][0].as_py() < 5
    assert "negation_conflict" in model.details


def test_a_modular_cross_encoder_keeps_its_last_layer():
    head = Dense(384, 1, module_output_name="scores")
    theirs = sentence_transformers.CrossEncoder(modules=[Transformer(ENCODER), Pooling(384), head])
    theirs.save("modular", create_model_card=False)
    pairs = [tuple(sorted(pair)) for pair in zip(A[:4], B[:4], strict=True)]
    found = sts_lib.load("cross-encoder:modular").score(A[:4], B[:4])
    np.testing.assert_allclose(found, 5 * theirs.predict(pairs), atol=1e-4)
    with pytest.raises(sts_lib.StsError, match="Try cross-encoder:modular"):
        sts_lib.load("encoder:modular")


def test_both_engines_agree(on_spark):
    models = ("--model", f"encoder:{ENCODER}", "--second-opinion", f"cross-encoder:{CROSS_ENCODER}")
    for output, engine in {"here": [], "there": on_spark}.items():
        sts("score", CORPUS, "-o", output, "--details", "--limit", 40, *models, *engine)
    here, there = map(pq.read_table, ("here", "there"))
    np.testing.assert_allclose(there["score"], here["score"], atol=1e-4)
    assert there.drop_columns("score") == here.drop_columns("score")
    assert record("there")["asked_pairs"] == record("here")["asked_pairs"]


def test_an_encoder_mines_on_both_engines(on_spark):
    job = ("mine", ROOT / "examples/questions.txt", "--model", f"encoder:{ENCODER}")
    for output, engine in {"here": [], "there": on_spark}.items():
        sts(*job, "-o", output, *engine)
    here, there = (pq.read_table(x).select(["row1", "row2"]) for x in ("here", "there"))
    assert len(here) > 3
    assert there == here


def test_workers_get_a_saved_folder_from_the_driver(spark, encoder):
    sentence_transformers.SentenceTransformer(ENCODER).save("mine", create_model_card=False)
    pairs = spark.createDataFrame(list(zip(A[:8], B[:8], strict=True)), ["a", "b"]).coalesce(1)
    scored = sts_spark.score(pairs, "a", "b", model="encoder:mine")
    shutil.rmtree("mine")
    found = [row.score for row in scored.collect()]
    np.testing.assert_allclose(found, encoder.score(A[:8], B[:8]), atol=1e-4)


def test_the_manuals_examples_run_with_the_small_networks(tmp_path):
    page = (ROOT / "docs/transformers.md").read_text("utf-8")
    page = page.replace("<!-- not run: it needs PyTorch, so .ci/transformers runs it -->\n", "")
    page = page.replace("cross-encoder/stsb-roberta-base", CROSS_ENCODER)
    page = page.replace("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", ENCODER)
    (tmp_path / "page.md").write_text(page, "utf-8")
    run_page(tmp_path / "page.md")
    assert "asked" in pq.read_table("scored").column_names
