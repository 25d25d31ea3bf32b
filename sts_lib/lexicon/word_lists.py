"""Holds the lists of stop words and of negations."""

from collections.abc import Iterable
from typing import NamedTuple, Self

from sts_lib.lexicon.part import Credit, Part
from sts_lib.lexicon.strings import Strings

KIND = "word_lists"


class WordLists(NamedTuple):
    stop: list[str]
    negation: list[str]

    @classmethod
    def from_part(cls, part: Part) -> Self:
        part.require_kind(KIND)
        try:
            return cls(part.strings("stop").texts(), part.strings("negation").texts())
        except UnicodeDecodeError:
            part.refuse("a word is not UTF-8")


def word_lists_part(stop: Iterable[str], negation: Iterable[str], credit: Credit) -> Part:
    arrays = Strings.of(sorted(set(stop))).stored_as("stop")
    return Part.build(
        KIND, arrays | Strings.of(sorted(set(negation))).stored_as("negation"), credit
    )
