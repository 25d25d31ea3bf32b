"""Chooses the entries: a pretrained vocabulary's pieces, and the commonest whole words."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array, vstack

from sts_lib.lexicon.strings import Strings
from sts_lib.lexicon.vectors import LONGEST_PIECE, Vectors
from sts_lib.text.pieces import PieceRows
from sts_lib.text.plain import as_texts
from sts_lib.text.script_vocabulary import ScriptVocabulary
from sts_lib.text.scripts import DIGIT, IDEOGRAPH, KATAKANA, MARK, SYMBOL, Cutter, kinds_of

WORD_START, CONTINUES = "▁", "##"
"""SentencePiece marks a piece that starts a word, and our tables mark one that does not."""
FEWEST_USES = 3
"""A rarer word is left to its pieces."""
RANK_WORTH = 5e5
"""The piece of rank r counts as if it had this many more uses, divided by r. The translations are
a small sample, and the pretrained vocabulary knows which other pieces are common."""
_TEXTS_AT_ONCE = 50_000


class Pieces(NamedTuple):
    """A pretrained vocabulary's pieces in our form, the most frequent first."""

    entries: list[str]
    embeddings: np.ndarray

    @classmethod
    def of(cls, pieces: Sequence[str], embeddings: np.ndarray) -> "Pieces":
        """Pieces that differ only in case become one, in which the frequent ones count most."""
        texts = {n: piece.removeprefix(WORD_START) for n, piece in enumerate(pieces)}
        texts = {n: text for n, text in texts.items() if _is_of_one_word(text)}
        vocabulary, sources = ScriptVocabulary(Cutter.of(Strings.of())), defaultdict(list)
        for number, word in zip(texts, vocabulary.ids(texts.values()), strict=True):
            for entry in _entries(vocabulary.words.text(word), pieces[number][0] == WORD_START):
                sources[entry].append(number)
        mixing = _matrix(list(sources.values()), len(pieces)) / (np.arange(len(pieces)) + 100.0)
        mixing = csr_array(mixing / mixing.sum(axis=1)[:, None], dtype=np.float32)
        return cls(list(sources), mixing @ embeddings[: len(pieces)])


def _is_of_one_word(text: str) -> bool:
    kinds = {min(kind, IDEOGRAPH) for kind in kinds_of(text)}
    if kinds == {SYMBOL}:
        return len(text) == 1
    fits = 0 < len(text.encode()) <= LONGEST_PIECE
    return fits and len(kinds - {MARK}) <= 1 and min(kinds) >= DIGIT


def _entries(form: str, starts_word: bool) -> list[str]:
    """Where no space tells SentencePiece that a word starts, a piece may stand anywhere."""
    kinds = kinds_of(form)
    if kinds[0] < SYMBOL:
        return []
    if kinds[0] in (SYMBOL, IDEOGRAPH):
        return [form]
    is_unspaced = max(kinds) >= IDEOGRAPH
    if len(form) == 1 or kinds[0] == KATAKANA or (is_unspaced and kinds[0] == MARK):
        return [form, CONTINUES + form]
    return [form if starts_word or is_unspaced else CONTINUES + form]


def _matrix(rows: Sequence[Sequence[int]], width: int) -> Any:
    offsets = np.cumsum([0, *map(len, rows)])
    columns = np.array([column for row in rows for column in row], np.int32)
    return csr_array((np.ones(len(columns), np.float32), columns, offsets), (len(rows), width))


class Counted(NamedTuple):
    """Texts as their words, and those words as entries."""

    words: list[str]
    text_words: Any  # a sparse matrix of texts by words
    word_entries: Any  # and one of words by entries

    @classmethod
    def of(cls, texts: Sequence[str], entries: Sequence[str]) -> "Counted":
        table = Strings.of(entries)
        vocabulary, blocks = ScriptVocabulary(Cutter.of(table)), []
        for start in range(0, len(texts), _TEXTS_AT_ONCE):
            tokens = vocabulary.tokenize(as_texts(texts[start : start + _TEXTS_AT_ONCE]))
            is_word = vocabulary.is_word[tokens.words].astype(np.float32)
            blocks.append((is_word, tokens.words, tokens.offsets))
        count = vocabulary.word_count
        text_words = vstack([csr_array(x, (len(x[2]) - 1, count)) for x in blocks], "csr")
        text_words.eliminate_zeros()
        words = [vocabulary.words.text(word) for word in range(count)]
        return cls(words, text_words, _word_entries(vocabulary, table))


def _word_entries(vocabulary: ScriptVocabulary, entries: Strings) -> Any:
    no_rows, count = np.empty(0), vocabulary.word_count
    offsets, values = PieceRows(vocabulary, Vectors(entries, no_rows, no_rows, True)).update()
    values = values[: offsets[count]]
    shape = (count, len(entries.offsets) - 1)
    return csr_array((np.ones(len(values), np.float32), values, offsets[: count + 1]), shape)


def pieces_of(words: Sequence[str], entries: Sequence[str]) -> Any:
    """Return a sparse matrix of whole words by the entries that they are made of."""
    table = Strings.of(entries)
    vocabulary = ScriptVocabulary(Cutter.of(table))
    ids = vocabulary.ids(words)
    return _word_entries(vocabulary, table)[ids]


def _blocks(text: str) -> set[int]:
    """Return the stretches of Unicode that a text draws on. Those of East Asia are wider."""
    return {code >> 7 if code < 0x3400 else -(code >> 12) for code in map(ord, set(text))}


def choose_entries(
    pieces: Pieces, texts: Sequence[str], english_words: Sequence[str], most: int
) -> tuple[Pieces, list[str]]:
    """Return the pieces and the whole words that are used most, `most` of them together."""
    counted = Counted.of(texts, pieces.entries)
    word_uses = counted.text_words.sum(axis=0)
    worth = word_uses @ counted.word_entries + RANK_WORTH / (np.arange(len(pieces.entries)) + 1)
    blocks = _blocks("".join(counted.words[word] for word in np.flatnonzero(word_uses > 1)))
    for number, entry in enumerate(pieces.entries):
        text = entry.removeprefix(CONTINUES)
        if not _blocks(text) <= blocks:  # It is of some other script.
            worth[number] = 0
        elif len(text) == 1:  # With these, every word has pieces.
            worth[number] = np.inf
    is_whole = (np.diff(counted.word_entries.indptr) > 1) & (word_uses >= FEWEST_USES)
    words = {counted.words[word]: word_uses[word] for word in np.flatnonzero(is_whole)}
    words |= dict.fromkeys(sorted(set(english_words) - set(pieces.entries)), np.inf)
    words = {x: uses for x, uses in words.items() if _is_of_one_word(x) and not x.isdigit()}
    worth = np.concatenate([worth, list(words.values())])
    chosen = np.sort(np.argsort(-worth, kind="stable")[: min(most, np.count_nonzero(worth))])
    kept, all_entries = chosen[chosen < len(pieces.entries)], [*pieces.entries, *words]
    entries = [all_entries[number] for number in chosen]
    return Pieces(entries[: len(kept)], pieces.embeddings[kept]), entries[len(kept) :]
