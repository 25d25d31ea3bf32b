import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import pearsonr, spearmanr

from benchmarks.papers.published import OFFICIAL_2012
from sts_lib.evaluation.metrics import figures, interval, p_value


def noisy_set(random, size, noise=(1, 2), shift=0):
    gold = random.integers(0, 6, size).astype(float)
    gold[:2] = 0, 5
    return gold, (gold[:, None] + random.normal(shift, noise, (size, len(noise)))).round(1)


def by_scipy(sets, difficulty):
    sizes, pooled = [len(gold) for gold, _ in sets], np.concatenate([gold for gold, _ in sets])
    by_set = np.array([[pearsonr(*each)[0], spearmanr(*each)[0]] for each in sets])
    fitted = [np.polyval(np.polyfit(scores, gold, 1), scores) for gold, scores in sets]
    return by_set, [
        pearsonr(pooled, np.concatenate([scores for _, scores in sets]))[0],
        pearsonr(pooled, np.concatenate(fitted))[0],
        np.average(by_set[:, 0], weights=sizes),
        np.average(by_set[:, 1], weights=np.multiply(sizes, difficulty)),
    ]


@settings(max_examples=25)
@given(st.lists(st.integers(20, 60), min_size=1, max_size=4), st.integers(0, 1000))
def test_figures_and_a_resample_agree_with_scipy(sizes, seed):
    random = np.random.default_rng(seed)
    sets = [noisy_set(random, size, shift=number) for number, size in enumerate(sizes)]
    difficulty = random.uniform(0.5, 3, len(sizes))
    found, redraw = figures(sets, difficulty, resamples=1), np.random.default_rng(0)
    resampled = [redraw.integers(size, size=size) for size in sizes]
    for draw, rows in enumerate([list(map(np.arange, sizes)), resampled]):
        for model in (0, 1):
            drawn = [(y[kept], x[kept, model]) for (y, x), kept in zip(sets, rows, strict=True)]
            by_set, overall = by_scipy(drawn, difficulty)
            assert found.by_set[draw, model] == pytest.approx(by_set)
            assert found.overall[draw, model] == pytest.approx(overall)


@pytest.mark.parametrize("run", range(3))
def test_mean_gives_sagans_figure_from_its_sets(run):
    random, sets = np.random.default_rng(0), []
    for name, size in zip(OFFICIAL_2012, (750, 750, 459, 750, 399), strict=False):
        columns = random.normal(size=(size, 2))
        gold, other = np.linalg.qr(columns - columns.mean(axis=0))[0].T
        r = OFFICIAL_2012[name][run]
        sets.append((gold, (r * gold + np.sqrt(1 - r * r) * other)[:, None]))
    assert figures(sets).overall[0, 0, 2] == pytest.approx(OFFICIAL_2012["Mean"][run], abs=1e-4)


def test_the_interval_is_fishers_on_normal_data():
    gold, other = np.random.default_rng(0).normal(size=(2, 800))
    draws = figures([(gold, (gold + other)[:, None])], resamples=1000).by_set[:, 0, 0, 0]
    fisher = pearsonr(gold, gold + other).confidence_interval()
    assert interval(draws[1:]) == pytest.approx(tuple(fisher), abs=0.008)


def test_pairing_finds_a_gap_that_is_far_inside_both_intervals():
    gold, shared = np.random.default_rng(0).normal(size=(2, 300))
    scores = np.column_stack([gold + shared, gold + 1.02 * shared, gold + shared])
    better, worse, same = figures([(gold, scores)], resamples=400).overall[1:, :, 0].T
    assert interval(better)[0] < np.median(worse)
    assert p_value(better - worse) == pytest.approx(2 / 401)
    assert p_value(better - same) == 1


def test_a_constant_has_no_correlation():
    found = figures([(np.arange(5.0), np.full((5, 1), 0.1))], resamples=3)
    assert np.isnan(found.by_set).all()
    assert np.isnan(interval(found.by_set[1:, 0, 0, 0])).all()
