"""Gives characters that look alike one spelling, and a word its plain form."""

import re
import unicodedata

import numpy as np

from sts_lib.compiled import inline, int64

_LOOKALIKES = {
    **dict.fromkeys("‘’‛ʼ´′", "'"),
    **dict.fromkeys("“”„‟«»″", '"'),
    **dict.fromkeys("‐‑−", "-"),
    **{mark: f" {mark} " for mark in "‒–—―£€¥₹"},
    **dict.fromkeys("\x85\u1680\u2028\u2029", " "),
    **dict.fromkeys("\xad\u200b\u200e\u200f\u2060\ufeff", ""),
}
_LOOKALIKE = re.compile(f"[{''.join(_LOOKALIKES)}]")
_DIACRITICS = range(0x300, 0x370)
_STOP, _SPACE = b". "
OPERATORS = [*"¬±×÷", *map(chr, range(0x2190, 0x2300))]
"""These are the arrows and the signs of mathematics beyond ASCII."""


def normalize(text: str) -> str:
    """Return the text in NFKC, with straight quotes, plain spaces and no invisible characters."""
    return unicodedata.normalize("NFKC", _LOOKALIKE.sub(lambda found: _LOOKALIKES[found[0]], text))


def _plain_code(code: int) -> int:
    """Put it in lower case with no accent, if that is one character and no longer in UTF-8."""
    parts = unicodedata.normalize("NFD", chr(code).lower())
    plain = "".join(part for part in parts if ord(part) not in _DIACRITICS)
    fits = len(plain) == 1 and len(plain.encode()) <= len(chr(code).encode())
    return ord(plain) if fits else code


# Latin, Greek and Cyrillic lie below 0x2000.
_PLAIN = np.array([_plain_code(code) for code in range(0x2000)], np.uint16)
_IS_ALPHANUMERIC = np.char.isalnum(np.arange(0x10000, dtype=np.uint32).view("U1"))


@inline
def decode(data: np.ndarray, at: int) -> tuple[int, int]:
    """Return the code point that starts at `at` in valid UTF-8, and its length in bytes."""
    code = int64(data[at])
    if code < 0x80:
        return code, 1
    length = 2 if code < 0xE0 else 3 if code < 0xF0 else 4
    code &= 0xFF >> (length + 1)
    for k in range(1, length):
        code = code << 6 | data[at + k] & 0x3F
    return code, length


@inline
def encode(code: int, out: np.ndarray, at: int) -> int:
    if code < 0x80:
        out[at] = code
        return at + 1
    length = 2 if code < 0x800 else 3 if code < 0x10000 else 4
    out[at] = (0xFF00 >> length | code >> 6 * (length - 1)) & 0xFF
    for k in range(1, length):
        out[at + k] = 0x80 | code >> 6 * (length - 1 - k) & 0x3F
    return at + length


@inline
def is_digit(byte: int) -> bool:
    return (byte >= 48) & (byte <= 57)


@inline
def is_letter(byte: int) -> bool:
    """Say whether a byte is part of a letter. Every byte beyond ASCII counts."""
    return 97 <= byte | 32 <= 122 or byte >= 128


@inline
def is_alphanumeric(code: int) -> bool:
    """Say whether a code point is a letter, a digit or an emoji."""
    return code >= len(_IS_ALPHANUMERIC) or _IS_ALPHANUMERIC[code]


@inline
def is_operator(code: int) -> bool:
    """Say whether a code point is one of OPERATORS."""
    return code in (0xAC, 0xB1, 0xD7, 0xF7) or 0x2190 <= code < 0x2300


@inline
def is_symbol(code: int) -> bool:
    """Say whether a code point is an emoji, or one of the older pictures such as ✓ and ★."""
    return 0x2600 <= code < 0x27C0 or 0x2B00 <= code < 0x2C00 or 0x1F000 <= code < 0x1FB00


@inline
def plain_character(code: int) -> int:
    return int64(_PLAIN[code]) if code < len(_PLAIN) else code


@inline
def without_line_break(token: np.ndarray) -> np.ndarray:
    """Cut off the line break that a token may carry (`tokenizer.keep_line_breaks`)."""
    end = len(token)
    while end > 1 and token[end - 1] <= _SPACE:
        end -= 1
    return token[:end]


@inline
def plain_form(token: np.ndarray, out: np.ndarray) -> tuple[int, bool]:
    """Write a token in lower case, with no accents and no closing full stop.

    Returns the length written, and whether the token is a word: it has a letter, digit or emoji.
    """
    token, at, length, is_word = without_line_break(token), 0, 0, False
    while at < len(token):
        code, size = decode(token, at)
        at += size
        is_word |= is_alphanumeric(code)
        length = encode(plain_character(code), out, length)
    if is_word and out[length - 1] == _STOP:
        length -= 1
    return length, is_word
