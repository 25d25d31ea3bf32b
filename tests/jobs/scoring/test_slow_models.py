"""Every command with a transformer or a second opinion."""

import itertools
import json
import re
import time
from pathlib import Path
from threading import Event
from types import SimpleNamespace

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import sts_lib
from sts_lib.jobs.scoring import forecast
from sts_lib.models.remote import fetch_transformer
from tests.command import record, refusal, rows, sts
from tests.transformer_promises import CORPUS, A, B

pytestmark = pytest.mark.usefixtures("library", "in_a_new_folder")

SLOW = "cross-encoder:ours/cross-encoder"
SECOND = ("--second-opinion", SLOW, "--doubt", 2.5, 4)
LONG = " ".join(A[:9])


def write(a, b, **more):
    pq.write_table(pa.table({"sentence1": a, "sentence2": b, **more}), "in.parquet")


def test_score_marks_and_counts_the_pairs_that_were_asked_about():
    write([*A, LONG], [*B, LONG + " It is."], asked=["mine"] * (len(A) + 1))
    told = sts("score", "in.parquet", "-o", "out", *SECOND[:3], 2.5, 5).stderr
    found = pq.read_table("out")
    assert found.column_names[2:] == ["asked", "score", "problem", "truncated", "sts_asked"]
    expected = sts_lib.load(None, SLOW, (2.5, 5)).annotate(*found.columns[:2])
    assert (found["score"], found["sts_asked"]) == (expected["score"], expected["asked"])
    asked = np.sum(found["sts_asked"])
    assert f"asked about {asked} pairs" in told
    assert record("out")["asked_pairs"] == asked
    assert record("out")["truncated_texts"] >= 2


@pytest.mark.parametrize(
    "job",
    [
        ["score"],
        ["filter", "-o", "out", "--best", 1],
        ["report"],
        ["evaluate", "--resamples", 0],
    ],
)
def test_each_job_reports_truncated_texts_once(job):
    write([LONG, "A dog runs.", LONG], ["A cat.", "A dog.", LONG + " No."], label=[1, 4, 5])
    told = sts(*job, "in.parquet", "--model", "encoder:ours/encoder").stderr
    assert told.count("read only the start") == 1
    assert "start of 3 texts" in told


@pytest.mark.parametrize("options", [SECOND, ("--model", SLOW)])
def test_later_jobs_find_the_model_and_ask_it_nothing_again(options, library):
    sts("score", CORPUS, "-o", "scored", *options)
    sts("filter", CORPUS, "-o", "direct", "--min-score", 3, "--no-conflicts", *options)
    library.read.clear()
    sts("filter", "scored", "-o", "later", "--min-score", 3, "--no-conflicts")
    sts("report", "scored")
    sts("filter", CORPUS, "-o", "own", "--score-column", "id", "--min-score", 9, *options)
    assert library.read == []
    assert rows("later") == rows("direct")
    assert 10 < len(rows("later")) < 100
    assert record("scored")["model"] in Path("report.html").read_text("utf-8")


def test_a_record_never_starts_a_download(library):
    sts("score", CORPUS, "-o", "scored", *SECOND)
    library.downloaded.clear()
    told = refusal("filter", "scored", "-o", "out", "--min-score", 3)
    assert f"--model softalign-3 --second-opinion {SLOW} --doubt 2.5 4" in told
    assert library.downloaded == set()


def test_a_record_supplies_the_first_model_and_the_band_of_a_second_opinion_in_a_folder(library):
    second = ("--second-opinion", library.save("mine", "cross-encoder"))
    sts("score", CORPUS, "-o", "scored", "--model", "softalign-1", *second, "--doubt", 2, 4.5)
    job = ("filter", "scored", "-o", "kept", "--min-score", 3)
    assert "--second-opinion cross-encoder:DIR" in refusal(*job)
    assert "Reusing" in sts(*job, *second).stderr


def test_the_next_command_names_a_recorded_second_opinion():
    sts("score", CORPUS, "-o", "scored", "--details", *SECOND)
    options = f"--model softalign-3 --second-opinion {SLOW} --doubt 2.5 4"
    assert options in sts("calibrate", "scored", "--draw", 5).stderr
    sts("report", "scored")
    assert options in re.sub("</?span>", "", Path("report.html").read_text("utf-8"))


def test_texts_that_differ_only_in_what_an_encoder_did_not_read_are_no_duplicates():
    texts = [f"{LONG} Pay on arrival.", f"{LONG} Bring a towel.", f"{LONG} Pay on arrival."]
    found = sts_lib.load("encoder:ours/encoder").dedup(texts)
    assert found["duplicate_of"].to_pylist() == [None, None, 0]


def test_mining_records_what_a_second_opinion_was_asked_and_did_not_read():
    Path("texts.txt").write_text(f"{LONG}\n{LONG} It is.\n")
    told = sts("mine", "texts.txt", "-o", "pairs", *SECOND[:3], 0, 5).stderr
    assert "read only the start" in told
    assert (record("pairs")["asked_pairs"], record("pairs")["truncated_texts"]) == (1, 2)


def test_a_threshold_is_applied_only_to_the_scores_that_it_was_made_for(library):
    sts("calibrate", CORPUS, "--precision", 0.5, "-o", "found.json", *SECOND)
    job = ("filter", CORPUS, "-o", "out", "--overwrite", "--calibration", "found.json")
    sts(*job)
    assert record("out")["model"] == sts_lib.load(None, SLOW, (2.5, 4)).signature
    assert "was made for" in refusal(*job, *SECOND[:3], 3, 4)
    library.save(library.hub["ours/cross-encoder"], "cross-encoder", seed=1)
    assert "was made for" in refusal(*job)


def test_evaluate_sets_a_second_opinion_against_a_plain_model():
    job = ("evaluate", CORPUS, "--json", "--resamples", 0)
    told = json.loads(sts(*job, *SECOND, "--against", SLOW).stdout)
    signatures = [sts_lib.load(*each).signature for each in ((None, SLOW, (2.5, 4)), (SLOW,))]
    assert [name in json.dumps(told["models"]) for name in signatures] == [True, True]
    assert "--second-opinion" in refusal(*job, *SECOND, "--protocol", "k-fold")


def test_a_multilingual_encoder_has_no_english_rules_and_no_warning(library):
    write(["Der Zug fährt heute nicht nach Hause."], ["Heute fährt kein Zug zurück."])
    for english in ([], SECOND, ["--model", SLOW]):
        assert "--model multilingual-1" in sts("score", "in.parquet", *english).stderr
    name = library.save("many", "encoder", vocabulary=library.MULTILINGUAL)
    assert "English" not in sts("score", "in.parquet", "--model", name).stderr
    job = ("filter", "in.parquet", "-o", "out", "--model", name)
    assert "gives no conflict flags" in refusal(*job, "--no-conflicts")
    sts(*job, "--max-overlap", 0.9)
    (kept,) = rows("out")
    assert 0 < kept["overlap"] < 0.9 and "negation_conflict" not in kept
    sts("report", "in.parquet", "--model", name, "-o", "page.html")
    page = Path("page.html").read_text("utf-8")
    assert "--max-overlap" in page and 'id="conflicts"' not in page


@pytest.mark.parametrize(
    ("job", "message"),
    [
        (["explain", "a", "b", "--model", SLOW], f"{SLOW} cannot say why"),
        (["score", CORPUS, "--doubt", 3, 4], "needs a model to ask"),
        (["score", CORPUS, "--second-opinion", ""], "There is no model"),
        (["score", CORPUS, "--model", SLOW, "--lexicon", "."], "uses no lexicon"),
    ],
)
def test_mistakes(job, message):
    assert message in refusal(*job)


@pytest.mark.parametrize(
    ("name", "options", "told"),
    [
        ("in.parquet", ["--model", SLOW], "about 1,200 pairs would take about 20 minutes"),
        ("in.parquet", ["--model", SLOW, "--limit", 70], "70 pairs would take about 70 seconds"),
        ("in.tsv", ["--model", SLOW], "about 1,200 pairs would take about 20 minutes"),
        ("in.tsv.gz", ["--model", SLOW], "each million pairs would take about 12 days"),
        ("in.parquet", SECOND, "about 1,200 pairs would take about 5 minutes"),
    ],
)
def test_the_forecast_scales_a_trial_to_the_input(name, options, told, library, monkeypatch):
    """The clock ticks once for each pair that the network reads."""
    monkeypatch.setattr(forecast, "time", SimpleNamespace(perf_counter=lambda: len(library.read)))
    monkeypatch.setattr("sts_lib.cli.score.add_columns", lambda *_: "Nothing")
    doubtful, clear = (
        ("The man sold {} cars to the woman", "The woman sold {} cars to the man"),
        ("A {}", "Rain"),
    )
    pairs = [[x.format(n) for x in (clear if n % 4 else doubtful)] for n in range(1200)]
    write(*zip(*pairs, strict=True))
    if ".tsv" in name:
        with pa.output_stream(name) as file:
            file.write("".join(f"{a}\t{b}\n" for a, b in [("a", "b"), *pairs]).encode())
    assert told in sts("score", name, "--columns", 1, 2, *options).stderr


def test_a_job_that_ends_does_not_wait_for_a_slow_batch(library, monkeypatch):
    def predict(_network, pairs, **_options):
        library.read.extend(pairs)
        started.set()
        time.sleep(0.02)
        return np.zeros(len(pairs))

    def interrupted(splits):
        yield from itertools.islice(batches(splits), 1)
        assert started.wait(60)
        raise KeyboardInterrupt

    from sts_lib.engine.in_process import _with_progress as batches

    started = Event()
    monkeypatch.setattr(library.CrossEncoder, "predict", predict)
    monkeypatch.setattr("sts_lib.engine.in_process._with_progress", interrupted)
    monkeypatch.setattr("sts_lib.cli.score.tell_forecast", lambda *_: None)
    write([f"{n} {A[0]}" for n in range(8000)], [B[0]] * 8000)
    sts("score", "in.parquet", "-o", "out", "--model", SLOW, status=1)
    assert 0 < len(library.read) < 8000


def test_a_fetched_folder_is_the_same_model(library):
    folder = library.hub["ours/encoder"]
    copy = fetch_transformer(folder)
    assert sts_lib.load(f"encoder:{copy}").signature == sts_lib.load(f"encoder:{folder}").signature


@pytest.mark.parametrize(
    ("models", "least"), [(["encoder:ours/encoder"], 2), ([None, SLOW, (2, 4)], 3.5)]
)
def test_mining_finds_what_scoring_every_pair_does(models, least):
    model, texts = sts_lib.load(*models), list(dict.fromkeys([*A[:30], *B[:30]]))
    every = list(itertools.combinations(range(len(texts)), 2))
    scores = model.score(*([texts[pair[side]] for pair in every] for side in (0, 1)))
    expected = {pair for pair, score in zip(every, scores, strict=True) if score >= least}
    found = model.mine(texts, min_score=least).to_pydict()
    assert set(zip(found["index1"], found["index2"], strict=True)) == expected
    assert len(expected) > 10


def test_an_encoder_mines_and_dedups_a_file_and_reads_each_text_once(library):
    texts = [LONG, "the red car", "a blue boat", "car the red", "the red car"]
    Path("texts.txt").write_text("\n".join(texts))
    job = ("texts.txt", "--model", "encoder:ours/encoder")
    assert "start of 1 text," in sts("mine", *job, "-o", "pairs").stderr
    assert sorted(library.read) == sorted(set(texts))
    assert {(row["row1"], row["row2"]) for row in rows("pairs")} >= {(2, 4), (2, 5)}
    sts("dedup", *job, "-o", "kept")
    assert [row["text"] for row in rows("kept")] == texts[:3]
    for lacking in (["--model", SLOW], ["--model", SLOW, "--second-opinion", "softalign-2"]):
        assert f"{SLOW} has no sentence vectors" in refusal("mine", "texts.txt", *lacking)
