"""Texts as bare letters, in any language, with a note of what stood between them.

A letter is one byte. A digit or a character of an alphabet is one letter, and an ideograph is
three, so that a number of letters says about as much in any script.
"""

import unicodedata
from typing import NamedTuple

import numpy as np

from sts_lib.compiled import inline, int64, kernel
from sts_lib.text.characters import decode, is_digit
from sts_lib.text.tokenizer import Texts

END = 0
"""The letter that stands before and after each text."""

# A gap is all that lies between two letters, with a bit for each kind of thing in it.
SPACE, BREAK, STOP, LINE, MARKUP, UNSPACED, JOINER, SYMBOL = (1 << bit for bit in range(8))
_SIGNS = {"+": 1 << 8, "-−": 1 << 9, "*×": 1 << 10, "/÷": 1 << 11, "<≤": 1 << 12, ">≥": 1 << 13}
SIGNS = sum(_SIGNS.values())
PARTS_WORDS = SPACE | BREAK
_KINDS = {
    **_SIGNS,
    "\n\r\x0b\x0c\x85\u2028\u2029": LINE,
    ".?!:;…؟।": STOP,
    "。？！：；": STOP | SPACE,
    "\\[]{}<|": MARKUP,
    "_=([{^": SYMBOL,
}
_INSIDE_WORDS = ".,\xad\u200b\u200c\u200d\u2060\ufeff"
# Thai and Lao, Tibetan, Burmese, Khmer, kana, and the ideographs
_UNSPACED = [(0xE00, 0x10A0), (0x1780, 0x1800), (0x3040, 0x3100), (0x3400, 0xA000)]
_FIRST_IDEOGRAPH, _AFTER_IDEOGRAPHS = _UNSPACED[-1]
_ACCENTS = range(0x300, 0x370)
_PLANE = 0x10000
_REPLACEMENT = 0xFFFD


def _spelled(character: str) -> int:
    """Its letters, the first in the lowest byte. It has no more of them than bytes in UTF-8."""
    if unicodedata.category(character)[0] not in "LMN":
        return 0
    parts = unicodedata.normalize("NFKD", character).casefold()
    codes = [ord(x) for x in parts if unicodedata.category(x)[0] in "LMN"]
    letters = bytes(x if x < 0x80 else 0x80 | x & 0x7F for x in codes if x not in _ACCENTS)
    return int.from_bytes(letters[: len(character.encode())], "little")


def _tables() -> tuple[np.ndarray, np.ndarray]:
    """By code point: its letters, and what it adds to a gap."""
    spellings = np.zeros(_PLANE, np.int32)
    for code in [*range(_FIRST_IDEOGRAPH), *range(_AFTER_IDEOGRAPHS, _PLANE)]:
        spellings[code] = _spelled(chr(code))
    gaps = np.where(spellings > 0, 0, BREAK).astype(np.uint16)
    gaps[np.char.isspace(np.arange(_PLANE, dtype=np.uint32).view("U1"))] = SPACE
    gaps[_ACCENTS] = gaps[_FIRST_IDEOGRAPH:_AFTER_IDEOGRAPHS] = 0
    gaps[list(map(ord, _INSIDE_WORDS))] = JOINER
    for start, stop in _UNSPACED:
        gaps[start:stop][gaps[start:stop] == 0] = BREAK | UNSPACED
    for characters, kind in _KINDS.items():
        gaps[list(map(ord, characters))] |= kind
    return spellings, gaps


_SPELLINGS, _GAPS = _tables()
_LESS, _MORE, _AMPERSAND, _BACKSLASH, _SLASH, _EQUALS, _HASH, _SEMICOLON = b"<>&\\/=#;"
_BRACKET, _OPEN, _CLOSE = b"]()"
_N, _R, _T, _U, _X = b"nrtux"
_PLAIN = (_SPELLINGS[:256] > 0).astype(np.int32) << 24 | _SPELLINGS[:256] << 16 | _GAPS[:256]
"""By byte: whether it is a letter, which one, and its gap; or -1 if it may not stand alone."""
_PLAIN[0x80:] = _PLAIN[list(b"<&\\]")] = -1
_IS_OPENING = np.isin(np.arange(256), list(b"$([\"'"))
_IS_CLOSING = np.isin(np.arange(_PLANE), list(map(ord, ".?!:;%)]}\"'’”»…؟।。？！」")))
_BLOCK_TAGS = tuple(
    int.from_bytes(name.encode()) for name in "p br div li tr td pre h1 h2 h3 h4".split()
)
_LONGEST_TAG = 120
"""A longer tag is read as text, since its attributes may hold a whole item."""
_LONGEST_ENTITY = 10
_MOST_MARKS = 4


class Letters(NamedTuple):
    """Text i has the letters from `offsets[i]` up to `offsets[i + 1] - 1`, which is an END."""

    offsets: np.ndarray
    codes: np.ndarray
    gaps: np.ndarray  # by letter: the gap before it
    places: np.ndarray  # by letter: the byte of its text at which its character starts


def letters_of(texts: Texts) -> Letters:
    """The texts may be invalid UTF-8. Sixteen bytes can be loaded from any letter on."""
    room = texts.size + len(texts.starts) + 17
    offsets = np.empty(len(texts.starts) + 1, np.int64)
    letters = Letters(offsets, *(np.empty(room, kind) for kind in (np.uint8, np.uint16, np.int32)))
    _read(texts, letters)
    return letters


@inline
def ends_sentence(gap: int) -> bool:
    return (gap & LINE != 0) | (gap & (STOP | SPACE) == STOP | SPACE)


@inline
def passage_bounds(data: np.ndarray, places: np.ndarray, first: int, stop: int) -> tuple[int, int]:
    """The bytes of a text that hold some of its letters, with the punctuation that they own."""
    start, end = int64(places[first]), int64(places[stop - 1])
    while start > max(places[first] - _MOST_MARKS, 0) and _IS_OPENING[data[start - 1]]:
        start -= 1
    end += _character(data, end)[1]
    for _ in range(_MOST_MARKS):
        if end >= places[stop]:
            break
        code, size = _character(data, end)
        if code >= _PLANE or not (_IS_CLOSING[code] or _GAPS[code] == 0):
            break
        end += size
    return start, end


@inline
def _is_ascii_letter(byte: int) -> bool:
    return 97 <= byte | 32 <= 122


@inline
def _number(data: np.ndarray, at: int, stop: int, base: int) -> tuple[int, int]:
    """The value of the digits from `at` on, and where they end."""
    value = 0
    while at < min(stop, len(data)):
        if is_digit(data[at]):
            value = value * base + data[at] - 48
        elif base == 16 and 97 <= data[at] | 32 <= 102:
            value = value * base + (data[at] | 32) - 87
        else:
            break
        at += 1
    return value, at


@inline
def _entity(data: np.ndarray, at: int) -> tuple[int, int]:
    """As `_character`, for an ampersand. A named entity is read as a piece of markup."""
    code, end = int64(_BACKSLASH), at + 1
    if at + 2 < len(data) and data[end] == _HASH:
        if data[at + 2] | 32 == _X:
            code, end = _number(data, at + 3, at + _LONGEST_ENTITY, 16)
        else:
            code, end = _number(data, at + 2, at + _LONGEST_ENTITY, 10)
    else:
        while end < min(at + _LONGEST_ENTITY, len(data)) and _is_ascii_letter(data[end]):
            end += 1
    if at + 2 < end < len(data) and data[end] == _SEMICOLON:
        return code, end + 1 - at
    return int64(_AMPERSAND), 1


@inline
def _escape(data: np.ndarray, at: int) -> tuple[int, int]:
    """As `_character`, for a backslash, which JSON inside a text has."""
    following = data[at + 1] if at + 1 < len(data) else 0
    if following in (_N, _R, _T):
        return 9 if following == _T else 10, 2
    if following == _U:
        code, end = _number(data, at + 2, at + 6, 16)
        if end == at + 6:
            return code, 6
    return int64(_BACKSLASH), 1


@inline
def _tag(data: np.ndarray, at: int) -> tuple[int, int]:
    """As `_character`, for a `<`. A tag is read as a line feed, or else as a space."""
    stop = min(at + _LONGEST_TAG, len(data))
    end = at + 2 if at + 1 < stop and data[at + 1] == _SLASH else at + 1
    if end >= stop or not _is_ascii_letter(data[end]):
        return int64(_LESS), 1
    name = 0
    while end < stop and (_is_ascii_letter(data[end]) or is_digit(data[end])):
        name = (name << 8 | data[end] | 32) & 0xFFFFFFFF
        end += 1
    after_name, has_attribute = end, False
    while end < stop and data[end] != _MORE and data[end] != _LESS:
        has_attribute |= data[end] == _EQUALS and end > after_name and data[after_name] == 32
        end += 1
    is_bare = end == after_name or (end <= after_name + 2 and data[end - 1] == _SLASH)
    if end < stop and data[end] == _MORE and (is_bare or has_attribute):
        return 10 if name in _BLOCK_TAGS else 32, end + 1 - at
    return int64(_LESS), 1


@inline
def _link(data: np.ndarray, at: int) -> tuple[int, int]:
    """As `_character`, for a `]`, which is read together with a Markdown link's address."""
    if at + 1 < len(data) and data[at + 1] == _OPEN:
        has_slash = False
        for end in range(at + 2, min(at + 2 * _LONGEST_TAG, len(data))):
            has_slash |= data[end] == _SLASH
            if data[end] == _CLOSE and has_slash:
                return int64(_BRACKET), end + 1 - at
            if data[end] <= 32:
                break
    return int64(_BRACKET), 1


@inline
def _character(data: np.ndarray, at: int) -> tuple[int, int]:
    """The code point that the bytes from `at` on stand for, and how many they are."""
    byte = int64(data[at])
    if byte == _LESS:
        return _tag(data, at)
    if byte == _AMPERSAND:
        return _entity(data, at)
    if byte == _BACKSLASH:
        return _escape(data, at)
    if byte == _BRACKET:
        return _link(data, at)
    if byte < 0x80:
        return byte, 1
    size = 2 if byte < 0xE0 else 3 if byte < 0xF0 else 4
    if byte < 0xC0 or at + size > len(data):
        return _REPLACEMENT, 1
    for k in range(1, size):
        if data[at + k] & 0xC0 != 0x80:
            return _REPLACEMENT, 1
    return decode(data, at)


@inline
def _letters_and_gap(code: int) -> tuple[int, int]:
    if _FIRST_IDEOGRAPH <= code < _AFTER_IDEOGRAPHS or 0x20000 <= code < 0x40000:
        return 0x808080 | code & 0x7F | code << 1 & 0x7F00 | code << 2 & 0x7F0000, BREAK | UNSPACED
    if code >= _PLANE:
        return 0, BREAK
    return int64(_SPELLINGS[code]), int64(_GAPS[code])


@inline
def _read_plain(
    data: np.ndarray, at: int, count: int, gap: int, out: Letters
) -> tuple[int, int, int]:
    """Go on through ASCII that starts no markup, and give `at`, `count` and `gap` after it."""
    while at < len(data):
        entry = int64(_PLAIN[data[at]])
        if entry < 0:
            break
        # There is no branch on a letter. What is none is written too, and then written over.
        out.codes[count], out.gaps[count], out.places[count] = entry >> 16, gap, at
        is_letter = entry >> 24
        gap = (gap | entry & 0xFFFF) & (is_letter - 1)
        at, count = at + 1, count + is_letter
    return at, count, gap


@kernel
def _read(texts: Texts, out: Letters) -> None:
    offsets, codes, gaps, places = out
    codes[0], gaps[0], places[0] = END, 0, 0
    count = offsets[0] = 1
    for text in range(len(texts.starts)):
        data = texts.data[texts.starts[text] : texts.ends[text]]
        at, gap = 0, SPACE | LINE
        while at < len(data):
            at, count, gap = _read_plain(data, at, count, gap, out)
            if at == len(data):
                break
            code, size = _character(data, at)
            spelling, added = _letters_and_gap(code)
            gap |= added
            while spelling != 0:
                codes[count], gaps[count], places[count] = spelling & 0xFF, gap, at
                spelling >>= 8
                count += 1
                gap = added & BREAK if spelling == 0 else 0
            at += size
        codes[count], gaps[count], places[count] = END, gap | SPACE | LINE, len(data)
        count = offsets[text + 1] = count + 1
    for spare in range(count, count + 16):
        codes[spare] = END
