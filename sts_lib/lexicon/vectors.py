"""Holds word vectors at one byte a dimension, by whole word or by word piece."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from sts_lib.compiled import inline
from sts_lib.lexicon.part import Credit, Part
from sts_lib.lexicon.strings import ABSENT, Strings, copy_items, find

KIND = "vectors"
MAX_WIDTH = 4096
_HASH, _MARK_LENGTH = ord("#"), len("##")
MAX_PIECES = 32
"""Of a longer word, the first pieces stand for the whole."""
LONGEST_PIECE = 48
"""A piece has at most this many bytes."""
PIECE_SCRATCH = LONGEST_PIECE + _MARK_LENGTH


class Vectors(NamedTuple):
    """Entry i's vector is `rows[i] * scales[i]`.

    With `by_pieces`, entries are lower-case word pieces, `##` marks one that continues a word, and
    a word is the sum of its pieces. Otherwise they are whole words, in any letter case.
    """

    entries: Strings
    rows: np.ndarray
    scales: np.ndarray
    by_pieces: bool

    @classmethod
    def from_part(cls, part: Part) -> Self:
        part.require_kind(KIND)
        entries = part.strings("entries")
        count = len(entries.offsets) - 1
        rows = part.array("rows", np.int8, count, None)
        scales = part.array("scales", np.float32, count)
        if not 0 < rows.shape[1] <= MAX_WIDTH:
            part.refuse(f"its vectors are not 1 to {MAX_WIDTH} wide")
        return cls(entries, rows, scales, bool(part.settings.get("by_pieces")))


def quantize(vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each row as int8 that reach ±127, and the scale that restores it."""
    scales = (np.abs(vectors).max(axis=1) / 127).astype(np.float32)
    return np.rint(vectors / np.where(scales > 0, scales, 1)[:, None]).astype(np.int8), scales


def vectors_part(
    entries: Sequence[str], rows: np.ndarray, scales: np.ndarray, credit: Credit, by_pieces: bool
) -> Part:
    """Build the part from what `quantize` gives, which a big file can call a slice at a time."""
    arrays = Strings.of(entries).stored_as("entries") | {"rows": rows, "scales": scales}
    return Part.build(KIND, arrays, credit, by_pieces=by_pieces)


@inline
def _is_ascii_mark(byte: int) -> bool:
    return byte < 128 and not (48 <= byte <= 57 or 97 <= byte <= 122)


@inline
def split_into_pieces(
    entries: Strings, word: np.ndarray, scratch: np.ndarray, out: np.ndarray
) -> int:
    """Write a lower-case word's pieces to `out`, longest match first, and return their number.

    As in BERT, punctuation inside a word is a piece and starts a new word, and a stretch with a
    character that no piece covers has no pieces.
    """
    count, start, end = 0, 0, len(word)
    scratch[:_MARK_LENGTH] = _HASH
    while start < end:
        stop = start + 1
        if not _is_ascii_mark(word[start]):
            while stop < end and not _is_ascii_mark(word[stop]):
                stop += 1
        count_before, position = count, start
        while position < stop and count < MAX_PIECES:
            length = min(stop - position, LONGEST_PIECE)
            copy_items(word[position : position + length], scratch, _MARK_LENGTH)
            marked_from, piece = _MARK_LENGTH if position == start else 0, ABSENT
            while length > 0:
                piece = find(entries, scratch[marked_from : _MARK_LENGTH + length])
                if piece != ABSENT:
                    break
                length -= 1
            if piece == ABSENT:
                count = count_before
                break
            out[count] = piece
            count += 1
            position += length
        start = stop
    return count
