"""Which entries of a vector table make up each word."""

import numpy as np

from sts_lib.compiled import kernel
from sts_lib.compiled.arrays import Ragged
from sts_lib.lexicon.strings import ABSENT, Strings, find_from
from sts_lib.lexicon.vectors import MAX_PIECES, PIECE_SCRATCH, Vectors, split_into_pieces
from sts_lib.text.vocabulary import Tokens, Vocabulary


class PieceRows:
    """A row a word for a table of pieces; a row a spelling for a table of whole, cased words."""

    def __init__(self, vocabulary: Vocabulary, vectors: Vectors) -> None:
        self._vocabulary = vocabulary
        self._vectors = vectors
        self.lists = Ragged.of()
        self.count = 0

    def rows_of(self, tokens: Tokens) -> np.ndarray:
        return tokens.words if self._vectors.by_pieces else tokens.spellings

    def update(self) -> Ragged:
        known, entries, first = self._vocabulary, self._vectors.entries, self.count
        self.count = known.word_count if self._vectors.by_pieces else known.spelling_count
        self.lists = self.lists.with_room(first, self.count, MAX_PIECES)
        if self._vectors.by_pieces:
            _split_words(
                entries,
                known.words,
                first,
                self.count,
                np.empty(PIECE_SCRATCH, np.uint8),
                self.lists,
            )
        else:
            _find_spellings(
                entries, known.spellings, known.words, known.word_of, first, self.count, self.lists
            )
        return self.lists


@kernel
def _split_words(
    entries: Strings, words: Strings, first: int, count: int, scratch: np.ndarray, out: Ragged
) -> None:
    for word in range(first, count):
        start, end, used = words.offsets[word], words.offsets[word + 1], out.offsets[word]
        out.offsets[word + 1] = used + split_into_pieces(
            entries, words.data, start, end, scratch, out.values[used:]
        )


@kernel
def _find_spellings(
    entries: Strings,
    spellings: Strings,
    words: Strings,
    word_of: np.ndarray,
    first: int,
    count: int,
    out: Ragged,
) -> None:
    """Find each new spelling among the vectors' words: as written, or else in plain form."""
    for spelling in range(first, count):
        entry = find_from(entries, spellings, spelling)
        if entry == ABSENT:
            entry = find_from(entries, words, word_of[spelling])
        out.values[out.offsets[spelling]] = entry
        out.offsets[spelling + 1] = out.offsets[spelling] + (entry != ABSENT)
