"""Vectors of how short texts are spelled, which give a second shortlist.

One misspelt word, or a number in words, can turn a short text's vector far from that of its twin.
Their letters still agree, once numbers are written in digits.
"""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sts_lib.english.words import CARDINALS
from sts_lib.mining.embeddings import quantised
from sts_lib.text.duplicate_keys import mixed

WIDTH = 128
LONGEST_BYTES = 100
CANDIDATES, FLOOR = 3, 0.65
"""A text is also scored against this many whose spelling is nearest, and above this cosine."""

_WORD = f"(?:{'|'.join(CARDINALS)})\\b"
_NUMBER = re.compile(rf"\b{_WORD}(?:(?:[ -]|(?:(?<=hundred)|(?<=thousand)) and ){_WORD})*")


def spelling_vectors(texts: pa.Array) -> np.ndarray:
    """Count each text's pairs of neighbouring letters, in either order. A long text gets zeros."""
    short = pc.if_else(pc.less_equal(pc.binary_length(texts), LONGEST_BYTES), texts, "")
    letters = [_letters(text) for text in short.to_pylist()]
    owners = np.repeat(np.arange(len(letters)), list(map(len, letters)))[1:]
    codes = np.frombuffer("".join(letters).encode("utf-32-le"), np.uint32).astype(np.uint64)
    low, high = np.minimum(codes[:-1], codes[1:]), np.maximum(codes[:-1], codes[1:])
    hashes = mixed(high << np.uint64(21) | low).view(np.int64)
    signs = np.sign(hashes)  # The two blanks between texts hash to 0, and so count for nothing.
    sums = np.bincount(owners * WIDTH + hashes % WIDTH, signs, len(letters) * WIDTH)
    return quantised(sums.reshape(-1, WIDTH))


def _letters(text: str) -> str:
    letters = re.sub(r"[\W_]+", "", _NUMBER.sub(_in_digits, text.casefold()))
    return f"\0{letters}\0"


def _in_digits(number: re.Match[str]) -> str:
    """Words that make no one number stand side by side, so nineteen ninety is 1990."""
    digits, total = "", 0
    for value in (CARDINALS[x] for x in re.split("[ -]", number[0]) if x != "and"):
        if value >= 100:
            total += (total % value or 1) * value - total % value
        elif total % 100 == 0 or (total % 10 == 0 and total % 100 >= 20 and value < 10):
            total += value
        else:
            digits, total = f"{digits}{total}", value
    return f"{digits}{total}"
