import codecs
import csv
import json
import re
from collections import Counter
from pathlib import Path

import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import sts_lib
from benchmarks.calibration import quora, trials
from sts_lib.evaluation.calibration import STARTS, THRESHOLDS, KeptByThreshold, fewest_good_pairs
from tests.command import EXAMPLES, record, refusal, rows, sts
from tests.corpus import corpus
from tests.evaluation.labelled import labelled_rows, write_table


def threshold(scores, good, precision, confidence=0.95):
    counts = KeptByThreshold(np.array(scores, np.float32), np.array(good, bool))
    index = counts.lowest_passing(precision, confidence)
    return None if index is None else THRESHOLDS[index] / 100


def test_it_takes_as_many_good_pairs_as_it_says():
    count = fewest_good_pairs(0.9, 0.95)
    assert 0.9**count <= 0.05 * 0.16 < 0.9 ** (count - 1)
    assert threshold([3.1] * count + [1] * 50, [True] * count + [False] * 50, 0.9) == 1.01
    count -= 1
    assert threshold([3.1] * count + [1] * 50, [True] * count + [False] * 50, 0.9) is None


def test_no_threshold_lies_under_the_samples_scores():
    assert threshold(np.linspace(3.207, 5, 300), [True] * 300, 0.9) == 3.2


@pytest.mark.parametrize(("low", "high"), [(4.76, 5), (5, 5), (2.6, 2.9), (0.1, 0.9)])
def test_good_pairs_get_a_threshold_wherever_they_score(low, high):
    scores, good = np.linspace(low, high, 200, dtype=np.float32), np.ones(200, bool)
    assert low - 0.25 <= threshold(scores, good, 0.8) <= low
    assert KeptByThreshold(scores, good).best_precision(0.95) >= 0.96


def test_a_sample_of_high_scores_alone_gets_a_threshold_and_a_warning():
    write_table("sample.csv", [(a, a.upper(), "yes") for a, _, _ in labelled_rows(200)])
    result = sts("calibrate", "sample.csv", "--precision", 0.8)
    assert result.stdout.startswith("Threshold 4.75")
    assert "No pair of the sample scores under 5.00" in result.stderr


def test_the_risk_is_shared_out_whole():
    assert sum(STARTS.values()) == pytest.approx(1)


def test_the_best_precision_is_the_last_that_can_be_promised():
    random = np.random.default_rng(0)
    scores = random.uniform(0, 5, 600).astype(np.float32)
    good = random.random(600) < scores / 5
    best = KeptByThreshold(scores, good).best_precision(0.95)
    assert threshold(scores, good, best) is not None
    assert threshold(scores, good, best + 0.01) is None


def test_the_promise_holds_where_every_threshold_is_just_short():
    """The worst case: any threshold found is a broken promise."""

    def broken(confidence):
        random = np.random.default_rng(0)
        samples = ((random.uniform(2, 5, 400), random.random(400) < 0.7999) for _ in range(1500))
        return np.mean([threshold(*sample, 0.8, confidence) is not None for sample in samples])

    assert 0.01 < broken(0.9) <= 0.1
    assert broken(1 - 0.1 / max(STARTS.values())) > 0.1  # as if each start took the whole risk


@pytest.mark.parametrize(("size", "precision"), [(300, 0.6), (500, 0.7)])
def test_the_promise_holds_on_quora(sts_data, size, precision):
    found = trials(*quora(sts_data), size, precision, splits=1000)
    assert found.broken <= 0.05 < found.broken_by_sample_alone
    assert found.found > 0.7


def test_from_a_corpus_to_its_good_pairs():
    pairs = labelled_rows(3000)
    truth = {(a, b): shared >= 4 for a, b, shared in pairs}
    write_table("corpus.csv", [pair[:2] for pair in pairs], "sentence1,sentence2")
    sts("score", "corpus.csv", "-o", "scores")
    sts("calibrate", "scores", "--draw", 400, "-o", "sample.csv")
    header, *sample = csv.reader(Path("sample.csv").read_text().splitlines())
    assert header == ["sentence1", "sentence2", "label"]
    assert "No pair has both" in refusal("calibrate", "sample.csv", "--precision", 0.9)

    labelled = [(a, b, "Yes" if truth[a, b] else "no") for a, b, _ in sample[:350]]
    write_table("sample.csv", labelled + sample[350:], separator=";")
    result = sts("calibrate", "sample.csv", "--precision", 0.85, "-o", "calibration.json")
    found = json.loads(Path("calibration.json").read_text())
    assert f"Threshold {found['threshold']:.2f}\nPrecision: at least 85%" in result.stdout
    assert "Left out: 50 pairs" in result.stderr

    sts("filter", "scores", "--calibration", "calibration.json", "-o", "good")
    kept = [truth[row["sentence1"], row["sentence2"]] for row in rows("good")]
    assert record("good")["options"]["min_score"] == found["threshold"]
    assert np.mean(kept) >= 0.85
    assert sum(kept) / 1000 == pytest.approx(found["good_kept"] / found["good"], abs=0.1)

    job = ("filter", "scores", "--calibration", "calibration.json", "-o", "other")
    assert f"was made for {found['model']}" in refusal(*job, "--model", "sagan-run1")
    assert "sets --min-score" in refusal(*job, "--min-score", 1)
    Path("calibration.json").write_text(json.dumps(found | {"version": 99}))
    assert "99" in refusal(*job)


def test_when_no_threshold_will_do_it_says_so_and_writes_nothing():
    write_table("sample.csv", labelled_rows(60))
    said = sts("calibrate", "sample.csv", "--precision", 0.99, "-o", "out.json", status=1).stdout
    assert said.startswith("No threshold gives 99% precision")
    assert not Path("out.json").exists()


def test_too_few_labels_give_a_table_and_the_number_that_it_takes():
    """Those that score 5 are good, and so are a third of the unrelated ones."""

    def calibrate(count, status):
        kinds = [("A kiln.", "A kiln.", "yes"), *(("A kiln.", "Tuna swim", x) for x in "ynn")]
        write_table("sample.csv", [kinds[row % 4] for row in range(count)])
        return sts("calibrate", "sample.csv", "--precision", 0.9, status=status).stdout

    said = calibrate(40, status=1)
    table = [line.split() for line in said.split("\n\n")[1].splitlines()]
    assert table[0][:4] == ["Threshold", "Kept", "Precision", "Recall"]
    assert table[1] == ["4.75", "10", "100%", "50%", "61%"]
    assert table[2][1:4] == ["40", "50%", "100%"]
    more = int(re.search(r"about (\d+) more labels", said)[1])
    assert calibrate(40 + more, status=0).startswith("Threshold")
    assert calibrate(40 + more - 10, status=1).startswith("No threshold")


@pytest.mark.parametrize(
    ("labels", "advice"), [("yn", "unlikely to help"), ("nn", "No pair is labelled good")]
)
def test_more_labels_are_not_advised_where_they_would_not_help(labels, advice):
    write_table("sample.csv", [("A kiln.", "A kiln.", x) for x in labels * 20])
    assert advice in sts("calibrate", "sample.csv", "--precision", 0.9, status=1).stdout


AWKWARD = [
    *("=1+1", "- a kiln", "+44 20", "@ida", "#N/A", "007", "3/4", "1e5", "5 März", "5:30 PM"),
    *("TRUE", "'=1", "'90s", "'tis a kiln", 'a "kiln"; an oven,\ntwo', "Zoë’s 窑 🙂"),
]


@pytest.mark.parametrize("saved_as", ["csv", "semicolons", "utf-16", "xlsx"])
def test_a_sample_comes_back_from_a_spreadsheet_with_its_texts(saved_as, monkeypatch):
    pq.write_table(pa.table({"a": AWKWARD, "b": AWKWARD[::-1]}), "corpus.parquet")
    told = sts("calibrate", "corpus.parquet", "--draw", 99, "-o", "sample.csv").stderr
    assert "Put ' before 26 cells" in told
    assert Path("sample.csv").read_bytes().startswith(codecs.BOM_UTF8)
    with Path("sample.csv").open(encoding="utf-8-sig", newline="") as file:
        header, *sample = csv.reader(file)
    assert {a for a, _, _ in sample if not a.startswith("'")} == set(AWKWARD[-2:])

    sheet = [[*header, "note"], *([a, b, True, ""] for a, b, _ in sorted(sample))]
    if saved_as == "xlsx":
        book = openpyxl.Workbook()
        for row in sheet:
            book.active.append(row)
        book.save("saved")
    else:
        forms = {
            "csv": ("utf-8-sig", ","),
            "semicolons": ("utf-8", ";"),
            "utf-16": ("utf-16", "\t"),
        }
        with Path("saved").open("w", encoding=forms[saved_as][0], newline="") as file:
            csv.writer(file, delimiter=forms[saved_as][1]).writerows(sheet)
    annotate, scored = sts_lib.Model.annotate, set()

    def watched(model, a, b, **options):
        if a is not b:  # The check of the language pairs each column with itself.
            scored.update(zip(a.to_pylist(), b.to_pylist(), strict=True))
        return annotate(model, a, b, **options)

    monkeypatch.setattr(sts_lib.Model, "annotate", watched)
    assert "among 16" in sts("calibrate", "saved", "--precision", 0.5).stdout
    assert scored == set(zip(AWKWARD, AWKWARD[::-1], strict=True))


@pytest.mark.parametrize(
    ("shift", "options", "good"),
    [(0, [], 200), (0, ["--good", 3], 300), (1, ["--scale", 1, 6, "--good", 4], 300)],
)
def test_graded_labels_are_good_from_a_label_on_the_users_scale(shift, options, good):
    write_table("sample.csv", [(a, b, label + shift) for a, b, label in labelled_rows(600)])
    said = sts("calibrate", "sample.csv", "--precision", 0.6, *options).stdout
    assert f"the {good} good pairs among 600" in said


def test_a_draw_is_uniform_seeded_and_has_no_row_with_a_problem():
    table = corpus(10_000)
    pq.write_table(table[:500], "1.parquet")
    pq.write_table(table[500:], "2.parquet")
    ids = {(row["sentence1"], row["sentence2"]): row["id"] for row in table.to_pylist()}

    def drawn(seed):
        said = sts("calibrate", "1.parquet", "2.parquet", "--draw", 2000, "--seed", seed).stdout
        return [ids[a, b] for a, b, _ in list(csv.reader(said.splitlines()))[1:]]

    first = drawn(0)
    assert first == drawn(0)
    assert len(set(first)) == 2000
    assert 300 < len(set(first) & set(drawn(1))) < 500
    assert all(50 < count < 150 for count in Counter(id // 1000 for id in first[:1000]).values())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "Give --draw"),
        (["--draw", 5, "--precision", 0.9], "Give --draw"),
        (["--draw", 5, "-o", "sample.xlsx"], "saved as one of"),
        (["--draw", 5, "-o", EXAMPLES], "exists. Add --overwrite"),
        (["--draw", 5, "-o", EXAMPLES, "--overwrite"], "is, or holds, the input"),
        (["--precision", 0.9], "which column holds the labels"),
        (["--precision", 90], "not in the range"),
        (["--precision", 0.9, "--label", "id", "--scale", 1, 10, "--good", 11], "up to 10"),
    ],
)
def test_a_mistake_is_one_message(options, message):
    assert message in refusal("calibrate", EXAMPLES, *options)


@pytest.mark.parametrize(
    "job", [("calibrate", "--precision", 0.5), ("evaluate",), ("train", "-o", "model")]
)
def test_our_own_scores_are_not_taken_for_labels(job):
    sts("score", EXAMPLES, "-o", "scores.csv")
    assert "Name it with --label" in refusal(*job, "scores.csv")
