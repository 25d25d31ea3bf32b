"""Where a model's words stand in the text as it was written.

A model reads a normalised and mended copy of a text, and leaves out its punctuation. So the words
are sought, in order, in such a copy whose every character knows its place in the original.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from html import unescape
from itertools import pairwise
from unicodedata import category

from sts_lib.text.characters import normalize
from sts_lib.text.mending import SIGNS

Span = tuple[int, int]

_ESCAPE_OR_CHARACTER = re.compile(r"& ?(?:amp ?; ?)*#?\w{1,10} ?;|.", re.S)
_CHARACTER = re.compile(".", re.S)
_MENDED = str.maketrans(SIGNS)
_IGNORED = re.compile(r"[\s,@]")
"""Mending adds and removes these inside a word, as in `4 000` and `1 @.@ 5`."""
_NARROW_VOICING_MARKS = "\uff9e\uff9f"
"""They belong to the half-width katakana before them, though Unicode lists them as letters."""
_MOST_SKIPPED = 12
"""Letters and digits between two words. A word that is not found by then stays unmarked."""


def word_spans(text: str, words: Sequence[str]) -> list[Span | None]:
    """For each word its start and end, or None. Spans follow each other, and never overlap."""
    readings = [_spans(text, words, _CHARACTER, str)]
    if "&" in text:  # Some models read an HTML escape as its character, and some as a word.
        readings.append(_spans(text, words, _ESCAPE_OR_CHARACTER, _unescaped))
    return max(readings, key=lambda spans: sum(end - start for start, end in filter(None, spans)))


def _unescaped(piece: str) -> str:
    return unescape(re.sub(r"^&(amp;)+(?=.)", "&", piece.replace(" ", "")))


def _clusters(text: str, pieces: re.Pattern[str]) -> Iterator[Span]:
    """Each piece with the accents and other marks that follow it, and are drawn as one with it."""
    starts = [x.start() for x in pieces.finditer(text) if not _joins(text, x.start())]
    return pairwise([*starts, len(text)])


def _joins(text: str, at: int) -> bool:
    is_vowel_of_hangul = "\u1160" <= text[at] <= "\u11ff"
    is_mark = category(text[at]).startswith("M") or text[at] in _NARROW_VOICING_MARKS
    return at > 0 and (is_mark or is_vowel_of_hangul)


def _spans(
    text: str, words: Sequence[str], pieces: re.Pattern[str], read: Callable[[str], str]
) -> list[Span | None]:
    places = [
        (character, span)
        for span in _clusters(text, pieces)
        for character in _plain(read(text[slice(*span)]))
    ]
    copy, at, taken = "".join(character for character, _ in places), 0, 0
    spans: list[Span | None] = []
    for word in map(_plain, words):
        first = copy.find(word, at) if word else -1
        if first < 0 or sum(map(str.isalnum, copy[at:first])) > _MOST_SKIPPED:
            spans.append(None)
            continue
        at = first + len(word)
        start, end = max(places[first][1][0], taken), places[at - 1][1][1]
        spans.append((start, end) if start < end else None)
        taken = end
    return spans


def _plain(text: str) -> str:
    return _IGNORED.sub("", normalize(text).translate(_MENDED))
