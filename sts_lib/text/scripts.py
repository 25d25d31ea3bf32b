"""Cuts text of any script into words, and gives each word one form.

A word is a run of letters with their vowel signs, a number, or one symbol. Chinese, Japanese and
Thai have no spaces, so their runs are cut into the likeliest entries of a vocabulary.
"""

import unicodedata
from typing import NamedTuple

import numpy as np

from sts_lib.compiled import inline, int64, kernel
from sts_lib.lexicon.strings import ABSENT, Strings, find
from sts_lib.text.characters import decode, encode, is_digit
from sts_lib.text.tokenizer import Spans, Texts

SPACE, PUNCTUATION, SYMBOL, DIGIT, MARK, LETTER, KATAKANA, IDEOGRAPH, UNSPACED = range(9)
"""Katakana spells names and loans, so a run of it is one word, as a run of letters is."""
_SCRIPTS = {
    KATAKANA: ((0x30A1, 0x30FF),),
    IDEOGRAPH: ((0x3005, 0x3007), (0x3400, 0x9FFF), (0xF900, 0xFAFF)),
    UNSPACED: ((0x0E00, 0x0EFF), (0x1000, 0x109F), (0x1780, 0x17FF), (0x3041, 0x309F)),
}
_SILENT = (
    (0x0300, 0x036F),  # accents that NFKC could not join to a letter, such as a mark of stress
    (0x0591, 0x05BD),  # Hebrew's and Arabic's optional vowels, and Arabic's stretching stroke
    (0x05C1, 0x05C2),
    (0x0640, 0x0640),
    (0x064B, 0x0652),
    (0x200C, 0x200D),  # joiners and variation selectors
    (0xFE00, 0xFE0F),
)
_VARIANTS = dict(zip("İςёşţأإآىیک؟٫٬", "iσеșțاااييك?.,", strict=True))
"""Characters that writers use for one another."""
_FIRST_LEADING_VOWEL, _LAST_LEADING_VOWEL = 0x0E40, 0x0E44
_TRAILING_VOWELS = (0x0E30, 0x0E32, 0x0E45)
"""Thai writes some vowels as letters before or after their consonant, and they stay with it."""
_LONGEST_IDEOGRAPHS, _LONGEST_UNSPACED = 4, 12
"""The most characters of an entry that is looked for in a run."""
_UNKNOWN_COST, _NO_WAY = 2000, 1 << 30
_BLANK, _COMMA, _MINUS, _POINT, _ZERO, _COLON = b" ,-.0:"


def _kind(character: str) -> int:
    category = unicodedata.category(character)
    if category == "Nd":
        return DIGIT
    if category[0] == "S" or character in "%‰#&@*":
        return PUNCTUATION if character == "`" else SYMBOL
    return {"L": LETTER, "N": LETTER, "M": MARK, "P": PUNCTUATION}.get(category[0], SPACE)


def _tables() -> tuple[np.ndarray, np.ndarray]:
    """Return each character's kind, and the character that stands for it or else 0."""
    characters = list(map(chr, range(0x10000)))
    kinds, forms = np.array(list(map(_kind, characters)), np.uint8), np.arange(0x10000)
    for kind, ranges in _SCRIPTS.items():
        for first, last in ranges:
            block = kinds[first : last + 1]
            block[block == LETTER] = kind
    for code in np.flatnonzero(kinds == LETTER):
        lower = characters[code].lower()
        if len(lower) == 1 and len(lower.encode()) <= len(characters[code].encode()):
            forms[code] = ord(lower)
    for code in np.flatnonzero(kinds == DIGIT):
        forms[code] = _ZERO + int(characters[code])
    for variant, usual in _VARIANTS.items():
        forms[forms == ord(variant)] = ord(usual)
    for first, last in _SILENT:
        kinds[first : last + 1], forms[first : last + 1] = MARK, 0
    return kinds, forms.astype(np.uint16)


_KINDS, _FORMS = _tables()


@inline
def kind_of(code: int) -> int:
    if code < len(_KINDS):
        return int64(_KINDS[code])
    return SYMBOL if 0x1F000 <= code < 0x20000 else IDEOGRAPH if code >= 0x20000 else LETTER


def kinds_of(text: str) -> list[int]:
    """Return each character's kind, for code that is not compiled."""
    return [int(_KINDS[code]) if code < len(_KINDS) else SYMBOL for code in map(ord, text)]


@inline
def form_of(code: int) -> int:
    return int64(_FORMS[code]) if code < len(_FORMS) else code


class Cutter(NamedTuple):
    """The entries into which unspaced text is cut, and what each costs: -100 log of its chance."""

    entries: Strings
    costs: np.ndarray

    @classmethod
    def of(cls, entries: Strings) -> "Cutter":
        """The entries come in falling order of frequency, and Zipf's law gives their chances."""
        ranks = np.arange(1, len(entries.offsets))
        return cls(entries, np.rint(100 * np.log(12 * ranks)).astype(np.int32))


class _Paths(NamedTuple):
    """For each byte of a run, the cheapest way to cut the rest of it."""

    costs: np.ndarray
    ends: np.ndarray  # of the first entry on that way


def split_any_script(texts: Texts, cutter: Cutter) -> Spans:
    longest = int((texts.ends - texts.starts).max(initial=0))
    spans = Spans(np.empty(len(texts.starts) + 1, np.int32), np.empty((texts.size, 2), np.int32))
    _split(texts, cutter, _Paths(*np.empty((2, longest + 1), np.int32)), spans)
    return Spans(spans.offsets, spans.bounds[: spans.offsets[-1]])


@inline
def _end_of_run(data: np.ndarray, at: int, end: int, first_kind: int, last_kind: int) -> int:
    """Skip the characters of these kinds, and their marks."""
    while at < end:
        code, size = decode(data, at)
        kind = kind_of(code)
        if kind != MARK and not first_kind <= kind <= last_kind:
            break
        at += size
    return at


@inline
def _digits_from(data: np.ndarray, at: int, end: int) -> tuple[int, int]:
    """Return how many digits come next, and where they end."""
    count = 0
    while at < end:
        code, size = decode(data, at)
        if kind_of(code) != DIGIT:
            break
        count, at = count + 1, at + size
    return count, at


@inline
def _end_of_number(data: np.ndarray, at: int, end: int) -> int:
    """A number goes on over a point, a comma or a colon, and over the space in `25 000`."""
    digits, at = _digits_from(data, at, end)
    while at < end:
        code, size = decode(data, at)
        more, after = _digits_from(data, at + size, end)
        separator = form_of(code)
        groups = separator == _BLANK and digits <= 3 and more == 3
        if more == 0 or not (groups or separator in (_POINT, _COMMA, _COLON)):
            break
        digits, at = more, after
    return at


@inline
def _may_cut(data: np.ndarray, at: int) -> bool:
    """Say whether a word may start here, inside a run."""
    code, before = decode(data, at)[0], at - 1
    while data[before] & 0xC0 == 0x80:
        before -= 1
    leads = _FIRST_LEADING_VOWEL <= decode(data, before)[0] <= _LAST_LEADING_VOWEL
    return not (leads or kind_of(code) == MARK or code in _TRAILING_VOWELS)


@inline
def _cut_run(
    data: np.ndarray,
    start: int,
    end: int,
    cutter: Cutter,
    paths: _Paths,
    bounds: np.ndarray,
    count: int,
) -> int:
    """Add the words of an unspaced run to `bounds`, by Viterbi's method, and return the count."""
    paths.costs[end - start] = 0
    for at in range(end - 1, start - 1, -1):
        if data[at] & 0xC0 == 0x80:
            continue
        is_ideograph = kind_of(decode(data, at)[0]) == IDEOGRAPH
        best, stop = _NO_WAY, at
        for length in range(_LONGEST_IDEOGRAPHS if is_ideograph else _LONGEST_UNSPACED):
            if stop == end:
                break
            stop += decode(data, stop)[1]
            entry = find(cutter.entries, data[at:stop])
            if entry != ABSENT or length == 0:
                cost = _UNKNOWN_COST if entry == ABSENT else int64(cutter.costs[entry])
                if cost + paths.costs[stop - start] < best:
                    best, paths.ends[at - start] = cost + paths.costs[stop - start], stop
        paths.costs[at - start] = best
    word = at = start
    while at < end:
        at = int64(paths.ends[at - start])
        if at == end or _may_cut(data, at):
            bounds[count, 0], bounds[count, 1] = word, at
            word, count = at, count + 1
    return count


@kernel
def _split(texts: Texts, cutter: Cutter, paths: _Paths, out: Spans) -> None:
    data, bounds = texts.data, out.bounds
    count = out.offsets[0] = 0
    for text in range(len(texts.starts)):
        at, end, after_space = int64(texts.starts[text]), int64(texts.ends[text]), True
        while at < end:
            code, size = decode(data, at)
            start, kind = at, kind_of(code)
            at += size
            is_sign = code == _MINUS and after_space and _digits_from(data, at, end)[0] > 0
            after_space = kind == SPACE
            if kind == SPACE:
                continue
            if kind >= IDEOGRAPH:
                at = _end_of_run(data, at, end, IDEOGRAPH, UNSPACED)
                count = _cut_run(data, start, at, cutter, paths, bounds, count)
                continue
            if kind == DIGIT or is_sign:
                at = _end_of_number(data, at if is_sign else start, end)
            elif kind in (LETTER, KATAKANA):
                at = _end_of_run(data, at, end, kind, kind)
            else:
                at = _end_of_run(data, at, end, MARK, MARK)
            bounds[count, 0], bounds[count, 1] = start, at
            count += 1
        out.offsets[text + 1] = count


@inline
def write_form(data: np.ndarray, start: int, end: int, out: np.ndarray) -> tuple[int, int]:
    """Write a token in lower case, with its accents, and return the length and the token's kind.

    A number gets plain digits, no mark before a group of three, and a point for any other mark.
    So 1,234.5 and 1.234,5 and ١٢٣٤٫٥ have one form.
    """
    kind = kind_of(decode(data, start)[0])
    if data[start] == _MINUS and end > start + 1 and _digits_from(data, start + 1, end)[0] > 0:
        kind = DIGIT
    length, at = 0, start
    while at < end:
        code, size = decode(data, at)
        at, form = at + size, form_of(code)
        if kind == DIGIT and length > 0 and not is_digit(form):
            is_fraction = out[length - 1] == _ZERO and length == 1 + (out[0] == _MINUS)
            groups = _digits_from(data, at, end)[0] == 3 and not is_fraction
            form = 0 if groups else _POINT
        if form != 0:
            length = encode(form, out, length)
    if length == 0:
        out[0] = _BLANK
        return 1, SPACE
    return length, kind
