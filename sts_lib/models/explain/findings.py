"""What an explanation says, as plain data."""

from dataclasses import dataclass, field

SAME_PLACE = "same place"
"""This is the reason of partners that the model did not link, but that fill one slot."""


@dataclass(frozen=True)
class Word:
    text: str
    weight: float
    """How much the word counts: about 0.1 for `the`, and over 1 for `guitar`."""
    partner: int | None
    """Its partner's place among the other side's words. Partners are in the same difference."""
    strength: float
    """How well its best match fits, from 0 to 1. It is 0 for words that oppose each other."""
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
class Findings:
    """A pair, its score, and what the score came from.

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
