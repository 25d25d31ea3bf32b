"""Undoes what a web page or an earlier tokenizer did to a text: escapes, and stray spaces."""

from functools import cache
from html import unescape
from html.entities import name2codepoint
from itertools import accumulate, chain
from typing import NamedTuple

import numpy as np

from sts_lib.compiled import inline, int64, kernel
from sts_lib.compiled.arrays import read_only
from sts_lib.lexicon.strings import ABSENT, Strings, bytes_of, copy_items, find
from sts_lib.text.characters import OPERATORS, encode, is_digit, is_letter, normalize
from sts_lib.text.tokenizer import Texts, is_clitic

_SPACE, _AMPERSAND, _SEMICOLON, _HASH, _X, _ZERO, _A = b" &;#x0a"
_QUOTE, _COLON, _STOP, _COMMA, _HYPHEN, _AT, _SLASH, _DOLLAR = b"':.,-@/$"
_LONGEST_NAME = 10
_THREE_BYTES = 0xE2
SIGNS = {"≤": "<", "≥": ">", "⁄": "/"}
"""Each takes three bytes, of which the first is _THREE_BYTES."""


_DIGITS = b"0123456789"
_SUSPECTS = (
    (bytes([_AMPERSAND, _THREE_BYTES]),),
    (b"'", b" "),
    (b" ", b"'@"),
    (_DIGITS, b"-"),
    (b"-", b"$"),
    (_DIGITS, b" ", b",.:" + _DIGITS),
)
"""Most texts have none of these runs of bytes, and need no mending. All are sought at once, by the
shift-and algorithm, with a bit for each place of each run."""
*_FIRST_BITS, _BIT_COUNT = accumulate(map(len, _SUSPECTS), initial=0)
_STARTS = sum(1 << bit for bit in _FIRST_BITS)
_ESCAPED, _SPACED = 1, (_STARTS | 1 << _BIT_COUNT) >> 2 << 1
_MATCHES = np.zeros(256, np.int64)
for _bit, _allowed in enumerate(chain(*_SUSPECTS)):
    _MATCHES[list(_allowed)] |= 1 << _bit


class _Escapes(NamedTuple):
    names: Strings
    meanings: Strings  # by name, and then for the numbers that `by_number` knows
    by_number: np.ndarray  # ABSENT where a number stands for its own character


@cache
def _escape_table(keeps_operators: bool) -> _Escapes:
    """List HTML 4's names, and the numbers of characters that we normalise or Windows misnames.

    No meaning is longer than the shortest way to escape it.
    """
    signs = {k: v for k, v in SIGNS.items() if not (keeps_operators and k in OPERATORS)}

    def meaning(escape: str) -> str:
        return normalize(unescape(escape)).translate(str.maketrans(signs))

    named = {name: meaning(f"&{name};") for name in [*sorted(name2codepoint), "apos"]}
    named = {k: v for k, v in named.items() if len(v.encode()) <= len(k) + 2} | signs
    codes = [*range(128, 256), *range(0x2000, 0x2045), *map(ord, SIGNS)]
    numbered = {code: meaning(f"&#{code};") for code in codes}
    numbered = {k: v for k, v in numbered.items() if len(v.encode()) <= len(f"&#{k};")}
    by_number = np.full(max(codes) + 2, ABSENT, np.int32)
    by_number[list(numbered)] = len(named) + np.arange(len(numbered))
    meanings = Strings.of([*named.values(), *numbered.values()])
    return _Escapes(Strings.of(list(named)), meanings, by_number)


def mended(texts: Texts, keeps_operators: bool = False) -> Texts:
    out = Texts(
        np.empty(texts.size, np.uint8), np.empty_like(texts.starts), np.empty_like(texts.ends)
    )
    _mend(texts, _escape_table(keeps_operators), out)
    return out._replace(data=read_only(out.data))


@inline
def _byte(data: np.ndarray, at: int, start: int, end: int) -> int:
    """Return the byte at `at`, or a space if that lies outside the text."""
    return int64(data[at]) if start <= at < end else _SPACE


@inline
def _past_space(data: np.ndarray, at: int, start: int, end: int) -> int:
    return at + 1 if _byte(data, at, start, end) == _SPACE else at


@inline
def _numbered_character(data: np.ndarray, start: int, end: int) -> int:
    """Return the code point that `#39` or `#x27` stands for, or 0."""
    if end - start < 2 or data[start] != _HASH:
        return 0
    base, first_digit = (16, start + 2) if data[start + 1] | 32 == _X else (10, start + 1)
    code = 0
    for at in range(first_digit, end):
        digit = data[at] - _ZERO if is_digit(data[at]) else (data[at] | 32) - _A + 10
        if not 0 <= digit < base:
            return 0
        code = code * base + digit
    return code if code < 0xD800 or 0xE000 <= code < 0x110000 else 0


@inline
def _digits(data: np.ndarray, at: int, start: int, end: int, direction: int) -> int:
    """Count the digits that follow each other from `at` in that direction, up to five."""
    count = 0
    while count < 5 and is_digit(_byte(data, at + direction * count, start, end)):
        count += 1
    return count


@inline
def _unescape(table: _Escapes, data: np.ndarray, start: int, end: int) -> int:
    """Decode escapes in place, `& amp ;` and `&amp;amp;` too, and return the text's new end."""
    at = out = start
    while at < end:
        name = stop = after = at
        if data[at] == _AMPERSAND:
            name = stop = _past_space(data, at + 1, start, end)
            while stop < min(end, name + _LONGEST_NAME) and data[stop] not in (_SEMICOLON, _SPACE):
                stop += 1
            after = _past_space(data, stop, start, end) + 1
            if _byte(data, after - 1, start, end) != _SEMICOLON:
                stop = name
        elif data[at] == _THREE_BYTES and at + 3 <= end:
            stop = after = at + 3
        known = find(table.names, data[name:stop]) if stop > name else ABSENT
        code = _numbered_character(data, name, stop)
        if code:
            known = int64(table.by_number[min(code, len(table.by_number) - 1)])
        if known != ABSENT:
            meaning = bytes_of(table.meanings, known)
            if len(meaning) == 1 and meaning[0] == _AMPERSAND:
                at = after - 1
                data[at] = _AMPERSAND
                continue
            is_bar = data[at] == _THREE_BYTES and meaning[0] == _SLASH
            if is_bar and _digits(data, out - 1, start, out, -1) > 1:  # NFKC made 11⁄2 of 1½
                data[out], data[out - 1] = data[out - 1], _SPACE
                out += 1
            out, at = copy_items(meaning, data, out), after
        elif code:
            out, at = encode(code, data, out), after
        else:
            data[out] = data[at]
            out, at = out + 1, at + 1
    return out


@inline
def _joins_digits(data: np.ndarray, start: int, out: int, mark: int, right: int, end: int) -> bool:
    """Say whether the mark is inside a number, as in `3 : 31`, `2 . 5`, `4 , 000` and `4 000`."""
    before, after = _digits(data, out - 1, start, out, -1), _digits(data, right, start, end, 1)
    if before == 0 or before > 3 or after == 0:
        return False
    if mark == _COLON:
        return before <= 2 and after == 2
    if mark == _COMMA:
        return after == 3 and data[right] == data[right + 1] == data[right + 2] == _ZERO
    if mark == _SPACE:  # but not the groups of a telephone number
        return after == 3 and _digits(data, right + 4, start, end, 1) in (0, 3)
    return mark == _STOP


@inline
def _close_gaps(data: np.ndarray, start: int, end: int) -> int:
    """Remove the stray spaces of `data[start:end]` in place, and return its new end."""
    at = out = start
    while at < end:
        byte, size = int64(data[at]), 1
        before, mark = _byte(data, out - 1, start, out), _byte(data, at + 1, start, end)
        if byte == _SPACE:
            right = _past_space(data, at + 2, start, end)
            if mark == _QUOTE:
                if is_letter(before) and is_clitic(data, right, end):
                    byte, size = _QUOTE, right - at
            elif mark == _AT:  # Moses writes `well @-@ known`
                is_closed = _byte(data, at + 3, start, end) == _AT
                is_closed &= _byte(data, at + 4, start, end) == _SPACE
                if is_closed and data[at + 2] in (_HYPHEN, _COMMA, _STOP):
                    byte, size = int64(data[at + 2]), min(5, end - at)
            elif is_digit(before):
                if is_digit(mark):
                    if _joins_digits(data, start, out, _SPACE, at + 1, end):
                        byte = _COMMA
                elif right == at + 3 and _joins_digits(data, start, out, mark, right, end):
                    byte, size = mark, 3
        elif byte == _QUOTE:
            if mark == _SPACE and is_letter(before) and is_clitic(data, at + 2, end):
                size = 2
        elif byte == _HYPHEN and is_digit(mark) and _byte(data, out - 3, start, out) == _COLON:
            byte = _SPACE  # 10:00-12:00 is two times
        elif byte == _HYPHEN and mark == _DOLLAR and before == _SPACE:
            byte, data[at + 1] = _DOLLAR, _HYPHEN  # The sign goes with the digits.
        data[out] = byte
        out, at = out + 1, at + size
    return out


@kernel
def _mend(texts: Texts, table: _Escapes, out: Texts) -> None:
    end = 0
    for text in range(len(texts.starts)):
        source = texts.data[texts.starts[text] : texts.ends[text]]
        start, target = end, out.data[end:]
        found = waiting = 0
        for k in range(len(source)):
            byte = target[k] = source[k]
            waiting = (waiting << 1 | _STARTS) & _MATCHES[byte]
            found |= waiting
        escaped, spaced = found & _ESCAPED != 0, found & _SPACED != 0
        end = start + len(source)
        if escaped:
            end = _unescape(table, out.data, start, end)
        if escaped or spaced:
            end = _close_gaps(out.data, start, end)
        out.starts[text], out.ends[text] = start, end
