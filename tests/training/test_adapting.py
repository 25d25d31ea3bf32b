import json
import pickle
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
import pytest
from scipy.stats import pearsonr

import sts_lib
from sts_lib.errors import StsError
from sts_lib.evaluation.datasets import LabelledSet
from sts_lib.evaluation.overlap import Fingerprints, pair_hashes
from sts_lib.lexicon.array_file import ArrayFile
from sts_lib.models.model import Model, stored_model
from sts_lib.training.adapting import Adapter
from tests.command import ROOT, refusal, sts
from tests.contradictions import CONFLICTS, NO_CONFLICT
from tests.evaluation.labelled import description, strict_rows, write_table

FROM = ("--from", "softalign-2")
QUICK = ("--from", "jimenez-run3")
PAIRS = [*NO_CONFLICT, *(pair for kind in CONFLICTS.values() for pair in kind)]


def columns(rows):
    return tuple(map(list, zip(*rows, strict=True)))


def skill(model, rows):
    a, b, labels = columns(rows)
    return pearsonr(model.score(a, b), labels)[0]


def adapt(parent, rows):
    a, b, labels = columns(rows)
    return Model(Adapter(stored_model(parent)).train([LabelledSet("x", a, b, np.array(labels))]))


@pytest.fixture(scope="module")
def adapted(softalign_2):
    """To labels that call even contradictions good."""
    return adapt(softalign_2, [*strict_rows(300), *((a, b, 5) for a, b in PAIRS)])


def test_it_learns_what_the_labels_mind_and_keeps_the_scale(softalign_2):
    adapted, rows = adapt(softalign_2, strict_rows(240)), strict_rows(240, seed=1)
    assert skill(adapted, rows) > skill(softalign_2, rows) + 0.15
    before, after = (each.score(*columns(rows)[:2]) for each in (softalign_2, adapted))
    assert after.mean() == pytest.approx(before.mean(), abs=0.3)  # The ceiling holds some down.
    assert after.std() > before.std()


def test_it_keeps_the_promises_of_a_score(adapted):
    a, b = columns([*PAIRS, *(row[:2] for row in strict_rows(30))])
    scores = adapted.score(a, b).tolist()
    assert adapted.score(b, a).tolist() == scores
    assert [adapted.score([x], [y])[0] for x, y in zip(a, b, strict=True)] == scores
    assert pickle.loads(pickle.dumps(adapted)).score(a, b).tolist() == scores
    assert set(adapted.score(a, a)) == {5}
    assert np.isnan(adapted.score([""], ["a"])[0])


def test_it_keeps_its_parents_details_ceiling_and_vectors(softalign_2, adapted):
    a, b = columns(PAIRS)
    before, after = softalign_2.annotate(a, b), adapted.annotate(a, b)
    assert after.drop_columns("score") == before.drop_columns("score")
    flagged = after.filter(after["negation_conflict"])["score"].to_numpy()
    assert 3.3 < flagged.max() < 3.5
    assert np.array_equal(adapted.embed(a), softalign_2.embed(a))


def test_it_explains_its_own_score(softalign_2, adapted):
    pair = strict_rows(12, seed=1)[10][:2]
    explained = adapted.explain(*pair)
    assert explained.score == adapted.score(*zip(pair, strict=True))[0]
    assert (
        explained.score_before_conflicts < softalign_2.explain(*pair).score_before_conflicts - 0.3
    )
    assert sum(each.cost for each in explained.differences) == pytest.approx(
        5 - explained.score, abs=0.01
    )


def test_labels_that_are_noise_do_little_harm(softalign_2):
    random, rows = np.random.default_rng(0), strict_rows(300)
    model = adapt(softalign_2, [(a, b, random.integers(2)) for a, b, _ in rows])
    a, b, _ = columns(strict_rows(200, seed=1))
    assert pearsonr(model.score(a, b), softalign_2.score(a, b))[0] > 0.95


def test_from_labels_to_a_calibrated_filter(softalign_2):
    rows = strict_rows(600)
    told = sts("train", write_table("t.csv", rows), *FROM, "-o", "m").stderr
    model, card = sts_lib.load(Path("m")), Path("m/README.md").read_text()
    seen = Fingerprints.of_model(model).has_pair(pair_hashes(*columns(rows)[:2]))
    held = [row for row, is_seen in zip(rows, seen, strict=True) if not is_seen]
    figure = (
        f"On {len(held)} held-out pairs, Pearson's r is {skill(softalign_2, held):.3f} before, "
        f"with {softalign_2.signature}, and {skill(model, held):.3f} after"
    )
    assert 90 < len(held) < 150
    assert figure in told
    assert figure in card
    assert f"Adapted from `{softalign_2.signature}`" in card
    assert f"| t.csv | {600 - len(held)} |" in card
    assert "| 2012/MSRpar | 481 |" in card

    goal = ("--precision", 0.6, "--good", 1, "--scale", 0, 5, "--model", "m")
    told = sts("calibrate", "t.csv", *goal, "-o", "c.json").stderr
    assert f"Using the {len(held)} pairs that the model has not seen" in told
    sts("calibrate", write_table("held.csv", held), *goal, "-o", "held.json")
    assert Path("c.json").read_text() == Path("held.json").read_text()
    sts("filter", "t.csv", *re.search("with: sts filter (.*)", told)[1].split(), "-o", "kept")
    lowest = min(pq.read_table("kept")["score"].to_pylist())
    assert lowest >= json.loads(Path("c.json").read_text())["threshold"]
    assert json.loads(Path("kept/_run.json").read_text())["model"] == sts_lib.load("m").signature


@pytest.mark.parametrize(("low", "step"), [(-1.5, 0.6), (0, 20), (0, 0.2)])
def test_labels_may_be_on_any_scale(low, step):
    rows = strict_rows(80)
    sts("train", write_table("a.csv", rows), *QUICK, "-o", "a")
    write_table("b.csv", [(a, b, low + step * x) for a, b, x in rows[::-1]])
    sts("train", "b.csv", *QUICK, "-o", "b")
    first, second = (sts_lib.load(Path(x)).score(*columns(rows)[:2]) for x in "ab")
    assert second == pytest.approx(first, abs=1e-3)


def test_an_adapted_model_is_adapted_again_and_the_same_pairs_stay_out():
    rows = strict_rows(200)
    sts("train", write_table("a.csv", rows[:100]), *QUICK, "-o", "m")
    first = description("m")["signature"]
    told = sts("train", write_table("b.csv", rows), "--from", "m", "-o", "m", "--overwrite").stderr
    fresh = sts("train", "b.csv", *QUICK, "-o", "fresh").stderr
    assert re.findall(r"On \d+ held", told) == re.findall(r"On \d+ held", fresh) != []
    parent = description("m")["training"]["parent"]
    assert (parent["signature"], parent["sets"][0]["name"]) == (first, "a.csv")
    assert description("m")["signature"].startswith("jimenez-run3-adapted:")
    assert Path("m/README.md").read_text().count("## Inherited from") == 2


def test_a_second_adaptation_adds_to_the_first(adapted):
    rows = strict_rows(200, seed=1)
    a, b, _ = columns(rows)
    agreeing = adapt(adapted, list(zip(a, b, adapted.score(a, b), strict=True)))
    assert agreeing.score(a, b) == pytest.approx(adapted.score(a, b), abs=1e-3)


def test_it_takes_along_its_parents_lexicon():
    released = ROOT / "tests/released/v1"
    parent = sts_lib.load(released / "model", lexicon=released / "lexicon")
    parent.save("parent", with_lexicon=True)
    sts("train", write_table("t.csv", strict_rows(60)), "--from", "parent", "-o", "m")
    assert sts_lib.load(Path("m")).name == "small-adapted"
    assert json.loads(Path("m/model.json").read_text())["version"] == 3


@pytest.mark.parametrize(
    ("labels", "options", "message"),
    [
        (lambda row, x: 5 - x, [], "--scale 1 0"),
        (lambda row, x: 77 if row == 9 else x, [], "The label 77 lies far from the others"),
        (lambda row, x: 10 * x, ["--scale", 0, 5], "is not from 0 to 5"),
        (lambda row, x: 9, [], "whose labels differ"),
        (lambda row, x: x, ["--hold-out", 0.9], "(--hold-out 0.9)"),
        (lambda row, x: x, ["--hold-out", "nan"], "--hold-out"),
        (lambda row, x: x, ["--recipe", "softalign-2"], "--from or --recipe"),
        (lambda row, x: x, ["--from", "nowhere"], "There is no model nowhere"),
    ],
)
def test_a_mistake_is_one_message(labels, options, message):
    write_table("t.csv", [(a, b, labels(k, x)) for k, (a, b, x) in enumerate(strict_rows(80))])
    assert message in refusal("train", "t.csv", *QUICK, *options, "-o", "m")
    assert not Path("m").exists()


def test_a_transformer_is_refused_before_it_is_fetched():
    write_table("t.csv", strict_rows(40))
    told = refusal("train", "t.csv", "--from", "encoder:no/such-model", "-o", "m")
    assert "cannot be saved or adapted" in told


def test_a_threshold_for_adapted_scores_never_meets_the_default_models(adapted):
    adapted.save("mine")
    write_table("t.csv", strict_rows(40))
    sts("score", "t.csv", "--model", "mine", "-o", "scored")
    job = ("filter", "scored", "--min-score", 3, "--overwrite", "-o", "kept")
    assert "Name it with --model DIR" in refusal(*job)
    assert "Reusing" in sts(*job, "--model", "mine").stderr
    sts(*job, "--score-column", "score")
    assert "--precision P --model DIR`" in sts("calibrate", "scored", "--draw", 5).stderr


@pytest.mark.parametrize("shape", [(0, 79), (3, 78), (3, 400)])
def test_a_correction_of_the_wrong_shape_is_refused(adapted, shape):
    stored = stored_model(adapted)
    changed = {"correction_centres": shape, "correction_weights": shape[0]}
    changed["correction_scales"] = max(shape[1], 79)
    arrays = stored.arrays.arrays | {x: np.ones(size, np.float32) for x, size in changed.items()}
    with pytest.raises(StsError, match="correction"):
        Model(replace(stored, arrays=ArrayFile.of(arrays)))


@pytest.mark.parametrize(
    "command",
    [("train", *QUICK, "-o", "m"), ("train", "--recipe", "jimenez-run3", "-o", "m"), ("evaluate",)],
    ids=["adapt", "fit", "evaluate"],
)
def test_labelled_german_gets_the_warning_that_scoring_it_gives(command):
    texts = ["Die Katze schläft draußen", "Wir kaufen morgen Gemüse", "Der Zug fährt pünktlich"]
    rows = (f"{texts[n % 3]} {n},{texts[n % 2]} {n},{5 * (n % 3 == n % 2)}" for n in range(60))
    Path("de.csv").write_text("\n".join(["s1,s2,label", *rows]), "utf-8")
    model = ("--model", QUICK[1]) if "--from" in command else ()
    scoring = sts("score", "de.csv", *model).stderr.splitlines()
    warnings = [line for line in scoring if "reads English" in line]
    assert len(warnings) == 2
    assert set(warnings) <= set(sts(*command, "de.csv").stderr.splitlines())
