"""Jobs without Spark, with their inputs, outputs, models and lexicons on a store."""

import itertools
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import sts_lib
from sts_lib import StsError
from sts_lib.lexicon.folder import part_files
from sts_lib.models.model import stored_model
from sts_lib.models.remote import fetch_model, save_model
from sts_lib.models.storage import shipped_models
from sts_lib.storage.stores import StorePath
from tests.cluster.files import (
    assert_same_output,
    content_of,
    get_folder,
    names_in,
    put,
    put_folder,
)
from tests.command import EXAMPLES, ROOT, refusal, score, sts
from tests.corpus import corpus

pytestmark = pytest.mark.usefixtures("in_a_new_folder")


@pytest.fixture
def pairs(tmp_path):
    (tmp_path / "pairs").mkdir()
    (tmp_path / "pairs/0.jsonl").write_text('{"id": -1, "sentence1": "a", "sentence2": "b"}\nx\n')
    for number in (1, 2):
        pq.write_table(corpus(150, number * 150), tmp_path / f"pairs/{number}.parquet")
    return tmp_path / "pairs"


def test_score_and_filter_give_what_they_give_on_a_disk(on_a_store, pairs, tmp_path):
    put_folder(pairs, on_a_store / "pairs")
    for home in (on_a_store, tmp_path):
        score(home / "pairs", "-o", home / "scores")
        sts("filter", home / "scores", "-o", home / "best.tsv", "--drop-duplicates", "--best", 7)
    assert_same_output(get_folder(on_a_store / "scores", tmp_path / "found"), tmp_path / "scores")
    assert content_of(on_a_store / "best.tsv") == content_of(tmp_path / "best.tsv")
    assert names_in(on_a_store) == ["best.tsv", "best.tsv.run.json", "pairs", "scores"]


def test_a_store_that_stops_while_the_job_publishes_loses_nothing(
    s3, on_s3, pairs, tmp_path, monkeypatch
):
    out, rename = on_s3 / "scores", StorePath.rename
    score(EXAMPLES, "-o", out)
    earlier = score(out).stdout

    def rename_and_stop(path, target):
        rename(path, target)
        s3.stop()

    with monkeypatch.context() as patch:
        patch.setattr(StorePath, "rename", rename_and_stop)
        message = refusal("score", pairs, "-o", out, "--overwrite")
    s3.start().wait_until_ready()
    assert "--resume" in message
    assert score(out).stdout == earlier
    assert "_SUCCESS" not in names_in(out)
    for target in (out, tmp_path / "unbroken"):
        score(pairs, "-o", target, "--overwrite", "--resume")
    assert_same_output(get_folder(out, tmp_path / "found"), tmp_path / "unbroken")


def test_a_model_and_a_lexicon_are_read_from_a_store(on_s3):
    model = put_folder(shipped_models()["softalign-1"], on_s3 / "model")
    assert (
        score(EXAMPLES, "--model", model).stdout == score(EXAMPLES, "--model", "softalign-1").stdout
    )
    (on_s3 / "lexicon/word_lists.arrow").upload(part_files()["word_lists"])
    score(EXAMPLES, "--model", model, "--lexicon", on_s3 / "lexicon")
    (on_s3 / "lexicon/word_lists.arrow").upload(ROOT / "tests/released/v1/lexicon/word_lists.arrow")
    assert "was trained with" in refusal("score", EXAMPLES, "--lexicon", on_s3 / "lexicon")
    assert f"no model {on_s3}/x" in refusal("score", EXAMPLES, "--model", on_s3 / "x")
    assert f"{on_s3}/x is not a lexicon" in refusal("score", EXAMPLES, "--lexicon", on_s3 / "x")


def test_adapting_a_stored_model_in_place_never_removes_its_lexicon(on_s3):
    released, model = ROOT / "tests/released/v1", on_s3 / "model"
    put_folder(released / "model", model)
    put_folder(released / "lexicon", model / "lexicon")
    job = ("train", ROOT / "examples/corpus.tsv", "--from", model, "-o", model, "--overwrite")
    assert "may need the lexicon" in refusal(*job)
    as_released = ("--model", released / "model", "--lexicon", released / "lexicon")
    assert score(EXAMPLES, "--model", model).stdout == score(EXAMPLES, *as_released).stdout


def test_a_model_and_a_calibration_are_saved_on_a_store(on_s3, tmp_path):
    rows = corpus(120).drop_null().to_pylist()
    for row in rows[::2]:
        row["sentence2"] = f"{row['sentence1']} today"
    labels = [[5, 0][number % 2] for number in range(len(rows))]
    pq.write_table(pa.Table.from_pylist(rows).append_column("label", [labels]), "labelled.parquet")
    train = ["train", "labelled.parquet", "--recipe", "jimenez-run1", "-o"]
    for folder in (on_s3 / "model", "model"):
        sts(*train, folder)
    assert content_of(on_s3 / "model/model.json") == content_of(tmp_path / "model/model.json")
    assert "add --overwrite" in refusal(*train, on_s3 / "model")
    put(on_s3 / "notes/README.md", b"mine")
    assert "more than a model" in refusal(*train, on_s3 / "notes", "--overwrite")

    model, saved = ["--model", on_s3 / "model"], on_s3 / "calibration.json"
    goal = ["--good", 4, "--scale", 0, 5, "--precision", 0.8]
    unseen = [{side: f"So {row[side]}" for side in ("sentence1", "sentence2")} for row in rows]
    pq.write_table(pa.Table.from_pylist(unseen).append_column("label", [labels]), "unseen.parquet")
    sts("calibrate", "unseen.parquet", *goal, *model, "-o", saved)
    assert json.loads(content_of(saved))["model"] == sts_lib.load("model").signature
    sts("filter", "labelled.parquet", "--calibration", saved, *model, "-o", on_s3 / "kept")
    scores = sts_lib.load("model").score(
        *pq.read_table("labelled.parquet").select(["sentence1", "sentence2"])
    )
    kept = (scores >= json.loads(content_of(saved))["threshold"]).sum()
    assert 0 < kept == json.loads(content_of(on_s3 / "kept/_run.json"))["kept"]


def test_no_failure_of_a_save_loses_the_earlier_model(on_s3, monkeypatch):
    """Each save fails one write later than the one before, on top of what that one left."""
    models = [stored_model(sts_lib.load(f"sagan-run{number}")) for number in (1, 2, 3)]
    save_model(models[0], on_s3, overwrite=False)
    held, writes = models[0].signature, iter(())

    def failing(method):
        def write(*arguments):
            if next(writes, None) is None:
                raise OSError("stopped")
            method(*arguments)

        return write

    for name in ("upload", "unlink", "remove_tree"):
        monkeypatch.setattr(StorePath, name, failing(getattr(StorePath, name)))
    for count in itertools.count():
        new = next(model for model in models[count % 2 :] if model.signature != held)
        writes = iter(range(count))
        try:
            save_model(new, on_s3, overwrite=True)
            break
        except StsError:
            found = sts_lib.load(fetch_model(on_s3)).signature
            assert found in (held, new.signature)
            held = found
    assert count > 6
    assert sts_lib.load(fetch_model(on_s3)).signature == new.signature
    assert names_in(on_s3) == ["README.md", "arrays.arrow", "model.json"]
