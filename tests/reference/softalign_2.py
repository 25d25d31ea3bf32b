"""What softalign-2 makes of an alignment: slots, the reader, the learner and the ceiling.

The links, and what the lexicon says of each word, are given. `arrays` are the model's stored ones.
"""

from dataclasses import dataclass
from itertools import takewhile
from math import prod, sqrt

import numpy as np

REASONS = [
    *("unmatched", "same word", "repeated word", "same number", "same stem", "synonym"),
    *("paraphrase", "vectors", "antonym", "other number", "other of a kind", "phrase"),
]
SORTS = "none stop closed negator number word unknown perhaps_name name phrase".split()
ENDINGS = ["", "s", "ed", "ing", "ly", "er", "est"]
KINSHIPS = 10
SURE, FIRM, LEAST_CLOSENESS, FULL_CLOSENESS = map(np.float32, (0.7, 0.5, 0.49, 0.6))
WIDEST_SLOT = 3


@dataclass(eq=False)
class Word:
    text: str
    facts: set[str]  # such as "stop", "negated", "capitalised" and "proper"
    piece: int | None  # if the word is one piece
    vector: np.ndarray
    reason: str
    strength: float
    kinship: int  # with its counterpart, in WordNet
    partner: "Word | None" = None

    @property
    def weight(self):
        return np.linalg.norm(self.vector)

    @property
    def direction(self):
        return self.vector / (self.weight or 1)

    @property
    def differs(self):
        return self.reason not in ("same word", "repeated word")

    @property
    def is_anchor(self):
        is_mutual = self.partner is not None and self.partner.partner is self
        return self.reason == "same word" or (is_mutual and self.strength >= SURE)

    @property
    def ending(self):
        size = len(self.text.encode())
        return max(
            (x for x in ENDINGS if self.text.endswith(x) and size > len(x) + 1), key=len, default=""
        )

    @property
    def sort(self):
        facts = self.facts
        for sort in ("negator", "number", "closed", "phrase", "stop"):
            if sort in facts:
                return sort
        if "proper" in facts and "familiar" not in facts:
            return "name"
        if "capitalised" in facts:
            if not facts & {"starts_clause", "in_title"}:
                return "name"
            if "proper" in facts or "familiar" not in facts:
                return "perhaps_name"
        return "word" if "known" in facts and "symbol" not in facts else "unknown"


def without_articles(words):
    return [word for word in words if "article" not in word.facts]


def closeness(a, b):
    words = without_articles(a + b)
    return sum(word.is_anchor for word in words) / max(len(words), 1)


@dataclass
class Slot:
    """The nearest anchors, each named by its word in the second text, and the words between."""

    before: Word | None
    after: Word | None
    width: int

    def anchors_shared_with(self, other):
        if max(self.width, other.width) > WIDEST_SLOT:
            return 0
        return (self.before is other.before) + (self.after is other.after)


def find_slots(a, b):
    slots = {}
    for side in (a, b):
        for place, word in enumerate(side):
            anchors, width = [], 1
            for neighbours in (reversed(side[:place]), side[place + 1 :]):
                neighbours = without_articles(neighbours)
                width += len(list(takewhile(lambda x: not x.is_anchor, neighbours)))
                anchor = next((x for x in neighbours if x.is_anchor), None)
                anchors.append(anchor.partner if anchor and side is a else anchor)
            slots[word] = Slot(*anchors, width)
    return slots


def find_counterpart(word, other_side, slots):
    """Take the word's partner if their link is firm, or else the best placed word in its slot."""

    def rank(other):
        are_alike = ("stop" in word.facts) == ("stop" in other.facts)
        return slots[word].anchors_shared_with(slots[other]), are_alike, other is word.partner

    mates = [
        other
        for other in without_articles(other_side)
        if other.differs and slots[word].anchors_shared_with(slots[other])
    ]
    if word.strength >= FIRM or "article" in word.facts or not mates:
        return word.partner
    return max(reversed(mates), key=rank)


def cases_of(word, slots, counterparts):
    """Number the word's case in each of six tables, whose cases are counted in one row."""
    other = counterparts[word]
    anchors = slots[word].anchors_shared_with(slots[other]) if other else 0
    reason = "phrase" if "linked_as_phrase" in word.facts else word.reason
    tables = [
        [(REASONS.index(reason), len(REASONS)), (anchors, 3)],
        [(word.kinship, KINSHIPS), (anchors, 3)],
        [(SORTS.index(x.sort if x else "none"), len(SORTS)) for x in (word, other)],
        [
            (ENDINGS.index(word.ending), len(ENDINGS)),
            (1 + ENDINGS.index(other.ending) if other else 0, len(ENDINGS) + 1),
        ],
        [
            *((min(slots[x].width, 4) if x else 0, 5) for x in (word, other)),
            (counterparts.get(other) is word, 2),
        ],
        [
            ("starts_clause" in word.facts, 2),
            ("in_question" in word.facts, 2),
            ("negated" in (other or word).facts, 2),
            ("negated" in word.facts, 2),
            ("conflict" in word.facts, 2),
        ],
    ]
    cases, first = [], 0
    for table in tables:
        values, sizes = zip(*table, strict=True)
        cases.append(first + np.ravel_multi_index(tuple(map(int, values)), sizes))
        first += prod(sizes)
    return cases


def amounts_of(word, other, side, close):
    theirs = other.direction if other else np.zeros_like(word.vector)
    return [
        word.strength,
        word.direction @ theirs,
        min(word.weight, 3),
        min(other.weight, 3) if other else 0,
        word.weight / (0.01 + sum(each.weight for each in side)),
        close,
        1 / sqrt(len(side)),
        side.index(word) / len(side),
        *word.direction[:8],
        *theirs[:8],
    ]


def word_rows(arrays, word, other, side):
    """Look up the word, its counterpart and its neighbours. Uncommon words share their rows."""
    common = arrays["reader_common"].tolist()
    uncommon, absent, *own = arrays["reader_words"].reshape(2 + len(common), 4, -1)
    by_piece = dict(zip(common, own, strict=True))
    before, _, after = [None, *side, None][side.index(word) :][:3]
    return [
        (by_piece.get(each.piece, uncommon) if each else absent)[role]
        for role, each in enumerate((word, other, before, after))
    ]


def read_differences(arrays, a, b, aligned_low):
    """Give the reader's outputs by name. `aligned_low` is the feature of that name."""
    close, slots = closeness(a, b), find_slots(a, b)
    counterparts = {
        word: find_counterpart(word, other_side, slots)
        for side, other_side in ((a, b), (b, a))
        for word in side
        if word.differs
    }

    def hidden_layer(word, side):
        other = counterparts[word]
        layer = np.array(amounts_of(word, other, side, close)) @ arrays["reader_amounts"]
        layer += arrays["reader_cases"][cases_of(word, slots, counterparts)].sum(axis=0)
        return np.maximum(layer + sum(word_rows(arrays, word, other, side)), 0)

    def softened(total):
        return total / (1 + total / 4)

    nothing = np.zeros(arrays["reader_cases"].shape[1])
    of_a, of_b = (
        [nothing, *(hidden_layer(word, side) for word in side if word in counterparts)]
        for side in (a, b)
    )
    pools = {
        "mean": softened((sum(of_a) + sum(of_b)) / 2),
        "highest": np.max(of_a + of_b, axis=0),
        "lower": softened(np.minimum(sum(of_a), sum(of_b))),
    }
    gate = aligned_low**2 * np.interp(close, [LEAST_CLOSENESS, FULL_CLOSENESS], [0, 1])
    return {
        f"reader_{pool}_{unit}": gate * value
        for pool, values in pools.items()
        for unit, value in enumerate(values)
    }


def learned_score(arrays, features):
    """Clip and standardise the features, and put them through the network."""
    low, high, mean, deviation = arrays["scaling"].astype(float)
    scaled = (np.clip(features, low, high) - mean) / deviation
    hidden = np.maximum(scaled @ arrays["weights_0"] + arrays["bias_0"], 0)
    return np.clip(hidden @ arrays["weights_1"] + arrays["bias_1"], 0, 5).item()


def under_ceiling(learned):
    """Give the score of a pair that has a conflict."""
    return min(learned, 3.3 + 0.1 * (learned - 3.3))
