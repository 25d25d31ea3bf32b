"""Why a pair has its score."""

from dataclasses import asdict, dataclass, field
from typing import Any

from sts_lib.features.alignment.conflicts import CONFLICTS
from sts_lib.features.alignment.feature_set import Alignment
from sts_lib.features.alignment.links import NO_PARTNER, REASONS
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

    def to_dict(self) -> dict[str, Any]:
        """Plain data, ready for `json.dumps`."""
        return asdict(self)

    def __repr__(self) -> str:
        from sts_lib.models.drawing import as_text

        return as_text(self)

    def _repr_html_(self) -> str:
        from sts_lib.models.drawing import as_html

        return as_html(self)


def aligned_words(alignment: Alignment, vocabulary: Vocabulary) -> tuple[tuple[Word, ...], ...]:
    """The two sides of an alignment of one pair."""
    tokens, links = alignment.sentences.tokens, alignment.links
    _, middle, end = tokens.offsets.tolist()

    def word(token: int) -> Word:
        partner = int(links.partners[token])
        return Word(
            vocabulary.spellings.text(tokens.spellings[token]),
            float(alignment.vectors.lengths[alignment.words.vector_rows[token]]),
            None if partner == NO_PARTNER else partner - middle * (token < middle),
            float(links.strengths[token]),
            REASONS[links.reasons[token]],
            tuple(
                name for bit, name in enumerate(CONFLICTS) if alignment.conflicts[token] >> bit & 1
            ),
        )

    return tuple(map(word, range(middle))), tuple(map(word, range(middle, end)))
