"""Why a pair has its score."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from sts_lib.features.alignment.aligner import Alignment
from sts_lib.features.alignment.columns import CONFLICTS
from sts_lib.features.alignment.equivalents import NOTES
from sts_lib.features.alignment.links import NO_PARTNER, REASONS
from sts_lib.models.explain.costs import Group
from sts_lib.models.explain.drawing import as_text
from sts_lib.models.explain.findings import Difference, Findings, Word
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
        place = partner - middle if token < middle else partner
        return Word(
            vocabulary.spellings.text(tokens.spellings[token]).rstrip(),
            float(alignment.vectors.lengths[alignment.words.vector_rows[token]]),
            None if partner == NO_PARTNER else place,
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
