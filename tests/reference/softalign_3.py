"""What softalign-3 makes of an alignment: shared sentences, the comparer and the learner.

The links, and what the lexicon says of each word, are given. `arrays` are the model's stored ones.
The comparer's numbers are whole: values count in 64ths, weights in 128ths and cases in 256ths.
"""

from math import prod

import numpy as np

from tests.reference.softalign_2 import (
    ENDINGS,
    KINSHIPS,
    LEAST_CLOSENESS,
    closeness,
    find_counterpart,
    find_slots,
)
from tests.reference.softalign_2 import REASONS as EARLIER_REASONS

NOTES = ["", "same quantity", "typing slip", "other spelling", "acronym", "phrase"]
REASONS = [*EARLIER_REASONS[:-1], *NOTES]
CONFLICTS = ["", "negation", "antonym", "number", "swap", "detail"]
CLASSES = "none stop number letter code name unknown rare word".split()
STEPS = ["in step", "fewer between", "more between", "far ahead", "back", "nowhere"]
EDGE, NO_WORD, NO_PIECE, FIRST_PIECE = range(4)
BUCKETS = 30_011
POOLS = ["higher_sum", "lower_sum", "higher_peak"]


def words_of(tokens):
    """`tokens` are (spelling, word), where the word is None for punctuation."""
    return [word for _, word in tokens if word is not None]


def split_sentences(tokens):
    """A sentence ends after three words or with a line, and the next starts with a word."""
    sentences, has_ended = [[]], False
    for spelling, word in tokens:
        if has_ended and word is not None:
            sentences, has_ended = [*sentences, []], False
        sentences[-1].append((spelling, word))
        words = len(words_of(sentences[-1]))
        has_ended |= (spelling[-1] in ".?!:" and words >= 3) or (spelling[-1] == "\n" and words > 0)
    return sentences


def without_shared_sentences(a, b):
    """Give the tokens that are compared. A side is never left with none."""
    of_a, of_b, shared = split_sentences(a), split_sentences(b), {}
    for i, sentence in enumerate(of_a):
        equal = (j for j, x in enumerate(of_b) if words_of(x) == words_of(sentence))
        if (j := next((j for j in equal if j not in shared.values()), None)) is not None:
            shared[i] = j
    if len(shared) == len(of_a) == len(of_b):
        shared = {}
    elif len(shared) == min(len(of_a), len(of_b)):
        shared.popitem()
    return [
        [token for k, sentence in enumerate(sentences) if k not in dropped for token in sentence]
        for sentences, dropped in ((of_a, shared.keys()), (of_b, shared.values()))
    ]


def class_of(word):
    facts = word.facts
    has_capital = "capitalised" in facts and not facts & {"starts_clause", "in_title"}
    is_single = len(word.text) == 1 and "alphabetic" in facts
    tests = {
        "number": "number" in facts,
        "letter": is_single and (has_capital or "stop" not in facts),
        "stop": "stop" in facts,
        "code": "alphabetic" not in facts,
        "name": has_capital or ("proper" in facts and "familiar" not in facts),
        "word": "familiar" in facts,
        "rare": "known" in facts,
    }
    return next((name for name, holds in tests.items() if holds), "unknown")


def steps_along(side, other_side, others):
    """Say where each word's counterpart stands, from the partner of the last anchor."""
    steps, anchor, partner = {}, -1, -1
    for place, word in enumerate(side):
        if others[word] is None:
            steps[word] = "nowhere"
            continue
        there = other_side.index(others[word])
        lead = (there - partner) - (place - anchor)
        steps[word] = "in step" if lead == 0 else "fewer between" if lead < 0 else "more between"
        if there <= partner or lead >= 4:
            steps[word] = "back" if there <= partner else "far ahead"
        if word.is_anchor:
            anchor, partner = place, there
    return steps


def window_of(word, side):
    if word is None:
        return [NO_WORD] * 3
    pieces = [NO_PIECE if x.first_piece is None else FIRST_PIECE + x.first_piece for x in side]
    return [EDGE, *pieces, EDGE][side.index(word) :][:3]


def cases_of(word, others, steps, anchors, gap):
    """Number the word's case in each of eight tables, whose cases are counted in one row."""
    other, facts = others[word], word.facts
    conflict = max(
        (x for x in CONFLICTS if f"{x}_conflict" in facts), key=CONFLICTS.index, default=""
    )
    tables = [
        [
            (REASONS.index(word.note or word.reason), len(REASONS)),
            (others.get(other) is word, 2),
            (other is not None and other.reason == "same word", 2),
        ],
        [(int(float(word.strength) * 10), 11), (min(int(4 * word.stored_weight), 7), 8)],
        [(CLASSES.index(class_of(x) if x else "none"), len(CLASSES)) for x in (word, other)],
        [*((STEPS.index(step), len(STEPS)) for step in steps), (word.is_anchor, 2)],
        [(word.kinship, KINSHIPS), (anchors, 3)],
        [
            (ENDINGS.index(word.ending), len(ENDINGS)),
            (1 + ENDINGS.index(other.ending) if other else 0, len(ENDINGS) + 1),
        ],
        [
            (CONFLICTS.index(conflict), len(CONFLICTS)),
            ("negated" in facts, 2),
            (other is not None and "negated" in other.facts, 2),
        ],
        [(min(gap, 3), 4), *((x in facts, 2) for x in ("starts_clause", "in_list", "in_question"))],
    ]
    cases, first = [], 0
    for table in tables:
        values, sizes = zip(*table, strict=True)
        cases.append(first + np.ravel_multi_index(tuple(map(int, values)), sizes))
        first += prod(sizes)
    return cases, first


def describe(a, b):
    """For each side, list the two windows and the cases of each word that differs or has moved."""
    slots, is_close = find_slots(a, b), closeness(a, b) > LEAST_CLOSENESS
    sides = ((a, b), (b, a))
    slotted = {
        word: find_counterpart(word, other_side, slots)
        for side, other_side in sides
        for word in side
        if is_close and "left_over" in word.facts
    }
    others = {word: slotted.get(word, word.partner) for word in a + b}
    for side, other_side in sides:
        rows, last = [], -1
        from_left = steps_along(side, other_side, others)
        from_right = steps_along(side[::-1], other_side[::-1], others)
        for place, word in enumerate(side):
            steps = from_left[word], from_right[word]
            has_moved = any(step in ("far ahead", "back", "nowhere") for step in steps)
            if word.reason != "same word" or word.note or has_moved or "conflict" in word.facts:
                mate = slotted.get(word)
                anchors = slots[word].anchors_shared_with(slots[mate]) if mate else 0
                cases, first = cases_of(word, others, steps, anchors, place - last - 1)
                windows = window_of(word, side), window_of(others[word], other_side)
                (before, own, after), (_, theirs, _) = windows
                keys = [40_503 * min(own, theirs) + 9_973 * max(own, theirs)]
                keys += [50_021 * x + 7_919 * y + 1 for x, y in ((before, own), (own, after))]
                rows.append((windows, [*cases, *(first + key % BUCKETS for key in keys)]))
                last = place
        yield rows


def saturated(values):
    return np.clip(values, -(2**15), 2**15 - 1)


def shifted(values, bits):
    return saturated(values + 2 ** (bits - 1)) >> bits


def layer(inputs, weights):
    """Add the products two at a time. Every sum stops at the limits of int16."""
    total = 0
    for two in (inputs[:, None] * weights).reshape(len(inputs) // 2, 2, -1).sum(axis=1):
        total = saturated(total + saturated(two))
    return shifted(total, 7)


def pool_side(arrays, rows):
    """Give the softened sum and the highest of the second layer, over one side's rows."""
    nothing = np.zeros(32, np.int64)
    pieces, hidden = arrays["comparer_pieces"].reshape(-1, 3, 32), [nothing]
    for windows, cases in rows:
        x, y = (pieces[window, range(3)].sum(axis=0).clip(0, 127) for window in windows)
        compared = layer(np.concatenate([x, y, shifted(x * y, 6)]), arrays["comparer_first"])
        of_cases = shifted(arrays["comparer_cases"][cases].sum(axis=0), 2)
        hidden.append((compared + of_cases).clip(0, 127))
    hidden.append(nothing)
    second = [nothing]
    for k in range(len(rows)):
        mixed = layer(np.concatenate(hidden[k : k + 3]), arrays["comparer_second"])
        second.append((hidden[k + 1] + arrays["comparer_bias"][0] + mixed).clip(0, 127))
    total = saturated(sum(second)) / 64
    return total / (1 + total / 4), np.max(second, axis=0) / 64


def compare(arrays, a, b, features):
    """Give the comparer's outputs by name. `features` are those of the alignment."""
    missing = 3 * features["missing_weight_high"] / (1 - features["missing_weight_high"])
    gate = np.interp(features["cosine"] - 0.05 * missing, [0.47, 0.53], [0, 1])
    (sum_a, peak_a), (sum_b, peak_b) = (pool_side(arrays, rows) for rows in describe(a, b))
    pools = np.maximum(sum_a, sum_b), np.minimum(sum_a, sum_b), np.maximum(peak_a, peak_b)
    return {
        f"comparer_{pool}_{unit}": gate * value
        for pool, values in zip(POOLS, pools, strict=True)
        for unit, value in enumerate(values)
    }


def learned_score(arrays, features, nearly, likeness_share):
    low, high, mean, deviation = arrays["scaling"].astype(float)
    scaled = (np.clip(features, low, high) - mean) / deviation
    hidden = np.maximum(scaled @ arrays["weights_0"] + arrays["bias_0"], 0)
    *logits, likeness = hidden @ arrays["weights_1"] + arrays["bias_1"]
    chances, likeness = np.exp(logits) / np.exp(logits).sum(), np.clip(likeness, 0, 5)
    verdict = chances @ [5, nearly, min(likeness, 3)]
    return (1 - likeness_share) * verdict + likeness_share * likeness
