"""Why a pair has its score."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from sts_lib.features.alignment.conflicts import CONFLICTS
from sts_lib.features.alignment.equivalents import NOTES
from sts_lib.features.alignment.feature_set import Alignment
from sts_lib.features.alignment.links import NO_PARTNER, REASONS
from sts_lib.models.costs import Group
from sts_lib.text.vocabulary import Vocabulary


@dataclass(frozen=True)
class Word:
    text: str
    weight: float
    """How much the word counts: about 0.1 for `the`, and over 1 for `guitar`."""
    partner: int | None
    """The place of the word that it was matched with, among the other side's words."""
    strength: float
    """How well, from 0 to 1. It is 0 for words that stand against each other."""
    reason: str
    conflicts: tuple[str, ...]


@dataclass(frozen=True)
class Difference:
    a: tuple[int, ...]
    """The places of its words among A's words."""
    b: tuple[int, ...]
    reason: str
    """A link's reason; `only in A` or `only in B`; or `word order`, which has all that is left."""
    cost: float


@dataclass(frozen=True, repr=False)
class Explanation:
    """It prints as a table, and a notebook shows it as a picture.

    The papers' models align no words, so theirs have `features` but no words.
    """

    a: str
    b: str
    model: str
    score: float | None = None
    problem: str | None = None
    score_before_conflicts: float | None = None
    overlap: float | None = None
    coverage: float | None = None
    conflicts: tuple[str, ...] = ()
    words_a: tuple[Word, ...] = ()
    words_b: tuple[Word, ...] = ()
    features: dict[str, float] = field(default_factory=dict)
    a_in_b: float | None = None
    b_in_a: float | None = None
    differences: tuple[Difference, ...] = ()
    """The costliest first. These three are for the models that read closely."""

    def to_dict(self) -> dict[str, Any]:
        """Plain data, ready for `json.dumps`."""
        return asdict(self)

    def __repr__(self) -> str:
        from sts_lib.models.drawing import as_text

        return as_text(self)

    def _repr_html_(self) -> str:
        from sts_lib.models.drawing import as_html

        return as_html(self)


def explained_words(
    alignment: Alignment, vocabulary: Vocabulary, groups: Sequence[Group], swapped: bool
) -> dict[str, Any]:
    """`words_a`, `words_b` and `differences`, from the alignment of one pair in byte order."""
    tokens, links, notes = alignment.sentences.tokens, alignment.links, alignment.notes
    _, middle, end = tokens.offsets.tolist()

    def reason(token: int) -> str:
        return (notes is not None and NOTES[notes[token]]) or REASONS[links.reasons[token]]

    def word(token: int) -> Word:
        partner = int(links.partners[token])
        return Word(
            vocabulary.spellings.text(tokens.spellings[token]),
            float(alignment.vectors.lengths[alignment.words.vector_rows[token]]),
            None if partner == NO_PARTNER else partner - middle * (token < middle),
            float(links.strengths[token]),
            reason(token),
            tuple(
                name for bit, name in enumerate(CONFLICTS) if alignment.conflicts[token] >> bit & 1
            ),
        )

    def difference(group: Group) -> Difference:
        first, second = tuple(group.first), tuple(token - middle for token in group.second)
        a, b = (second, first) if swapped else (first, second)
        if a and b:
            return Difference(a, b, reason(group.first[0]), group.cost)
        return Difference(
            a, b, "only in A" if a else "only in B" if b else "word order", group.cost
        )

    first, second = tuple(map(word, range(middle))), tuple(map(word, range(middle, end)))
    return {
        "words_a": second if swapped else first,
        "words_b": first if swapped else second,
        "differences": tuple(sorted(map(difference, groups), key=lambda each: -each.cost)),
    }
