"""Why a pair has its score."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

from sts_lib.features.alignment.aligner import Alignment
from sts_lib.features.alignment.columns import CONFLICTS
from sts_lib.features.alignment.equivalents import NOTES
from sts_lib.features.alignment.links import NO_PARTNER, REASONS, REPEATED, UNMATCHED
from sts_lib.models.explain.drawing import as_text
from sts_lib.models.explain.findings import SAME_PLACE, Difference, Findings, Word
from sts_lib.models.explain.groups import Group
from sts_lib.models.explain.markup import as_html
from sts_lib.text.vocabulary import Vocabulary


@dataclass(frozen=True, repr=False)
class Explanation(Findings):
    """Findings that print as a table, and that a notebook shows as marked text."""

    def to_dict(self) -> dict[str, Any]:
        """Plain data, ready for `json.dumps`."""
        return asdict(self)

    def __repr__(self) -> str:
        return as_text(self)

    def _repr_html_(self) -> str:
        return as_html(self)


class _Link(NamedTuple):
    partner: int
    strength: float
    reason: str


def _shown_links(alignment: Alignment, groups: Sequence[Group]) -> list[_Link]:
    """Give each word of a difference a partner within it, or none if it has one side only."""
    links, notes = alignment.links, alignment.notes
    reasons = [REASONS[reason] for reason in links.reasons]
    if notes is not None:
        reasons = [NOTES[note] or reason for note, reason in zip(notes, reasons, strict=True)]
    own = list(map(_Link, links.partners.tolist(), links.strengths.tolist(), reasons))

    def shown(token: int, place: int, others: list[int]) -> _Link:
        if not others:
            reason = REPEATED if links.reasons[token] == REPEATED else UNMATCHED
            return own[token]._replace(partner=NO_PARTNER, reason=REASONS[reason])
        if own[token].partner in others:
            return own[token]
        for other in others:
            if own[other].partner == token:
                return own[other]._replace(partner=other)
        return own[token]._replace(partner=others[min(place, len(others) - 1)], reason=SAME_PLACE)

    found = own.copy()
    for group in groups:
        for tokens, others in ((group.first, group.second), (group.second, group.first)):
            for place, token in enumerate(tokens):
                found[token] = shown(token, place, others)
    return found


def explained_words(
    alignment: Alignment, vocabulary: Vocabulary, groups: Sequence[Group], swapped: bool
) -> dict[str, Any]:
    """`words_a`, `words_b` and `differences`, from the alignment of one pair in byte order."""
    tokens, links = alignment.sentences.tokens, _shown_links(alignment, groups)
    _, middle, end = tokens.offsets.tolist()

    def word(token: int) -> Word:
        partner, strength, reason = links[token]
        place = partner - middle if token < middle else partner
        return Word(
            vocabulary.spellings.text(tokens.spellings[token]).rstrip(),
            float(alignment.vectors.lengths[alignment.words.vector_rows[token]]),
            None if partner == NO_PARTNER else place,
            strength,
            reason,
            tuple(
                name for bit, name in enumerate(CONFLICTS) if alignment.conflicts[token] >> bit & 1
            ),
        )

    def difference(group: Group) -> Difference:
        first, second = tuple(group.first), tuple(token - middle for token in group.second)
        a, b = (second, first) if swapped else (first, second)
        if a and b:
            mutual = (x for x in group.first if links[links[x].partner].partner == x)
            return Difference(a, b, links[next(mutual, group.first[0])].reason, group.cost)
        return Difference(
            a, b, "only in A" if a else "only in B" if b else "word order", group.cost
        )

    first, second = tuple(map(word, range(middle))), tuple(map(word, range(middle, end)))
    return {
        "words_a": second if swapped else first,
        "words_b": first if swapped else second,
        "differences": tuple(sorted(map(difference, groups), key=lambda each: -each.cost)),
    }
