"""Tokens become integer ids here, once, so that what is known of a word can be an array's row."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from sts_lib.compiled import inline, int64, kernel, uint64
from sts_lib.compiled.arrays import Ragged, aligned, all_grown, grown, read_only
from sts_lib.compiled.simd import load_word, prefetch
from sts_lib.lexicon.strings import MIXER, Strings, add, are_same, hash_of
from sts_lib.text.characters import plain_form
from sts_lib.text.mending import mended
from sts_lib.text.tokenizer import END, START, Spans, Texts, keep_line_breaks, split

MAX_SPELLINGS = 100_000
MAX_SPELLING_BYTES = 4 << 20
"""Past either limit a vocabulary is full, and its owner starts a new one."""

_RECENT_BITS, _TOKENS_A_PASS, _TOKENS_A_CALL = 14, 256, 16_384
_LOW_BYTES = np.array([(1 << 8 * min(max(n, 0), 8)) - 1 for n in range(-8, 17)], np.uint64).view(
    np.int64
)
_LOW, _HIGH, _SPELLING, _WORD = range(4)
"""These are the columns of `recent`: the two halves of a short token's bytes, and its two ids."""
_TOKEN, _GUESS = range(2)
"""These are the columns of `missed`. The guess is first a slot, and then the spelling in it."""
_QUOTES = {"``": '"', "''": '"'}
Rows = TypeVar("Rows")


class Tokens(NamedTuple):
    """Text i has tokens `offsets[i]` to `offsets[i + 1] - 1`; texts 2i and 2i + 1 are a pair."""

    offsets: np.ndarray
    spellings: np.ndarray  # as written
    words: np.ndarray  # in plain form

    def select(self, offsets: np.ndarray, positions: np.ndarray) -> "Tokens":
        positions = positions[: offsets[-1]]
        return Tokens(offsets, self.spellings.take(positions), self.words.take(positions))

    @property
    def pair_count(self) -> int:
        return len(self.offsets) // 2

    def longest_pair(self) -> int:
        return int(np.diff(self.offsets[::2]).max(initial=0))


@inline
def pair_bounds(offsets: np.ndarray, pair: int) -> tuple[int, int, int]:
    """Return where a pair's first text starts, where its second starts, and where that ends."""
    return int64(offsets[2 * pair]), int64(offsets[2 * pair + 1]), int64(offsets[2 * pair + 2])


class _Facts(NamedTuple):
    word_of: np.ndarray  # by spelling
    alias_of: np.ndarray  # by word: the word that stands for it, which is mostly itself
    is_word: np.ndarray  # by word: false for punctuation


class Vocabulary:
    """Keeps the spellings and words that one thread has met. Its ids mean nothing outside it."""

    def __init__(
        self,
        split_compounds: bool = False,
        aliases: Mapping[str, str] = {},
        mend: bool = False,
        split_symbols: bool = False,
    ) -> None:
        self.spellings, self.words = Strings.of(), Strings.of()
        self.spelling_count = self.word_count = 0
        self._facts = _Facts(np.empty(0, np.int32), np.empty(0, np.int32), np.empty(0, np.bool_))
        self._split_compounds, self._split_symbols = split_compounds, split_symbols
        self._mend = mend
        self._recent = aligned((1 << _RECENT_BITS, 4), np.int64)
        aliases = {**_QUOTES, **aliases}
        sources, targets = self.ids(aliases), self.ids(aliases.values())
        self._facts.alias_of[sources] = targets
        known = self.word_of[: self.spelling_count]
        known[:] = self._facts.alias_of[known]
        self._recent[:] = 0

    @property
    def word_of(self) -> np.ndarray:
        return self._facts.word_of

    @property
    def is_word(self) -> np.ndarray:
        return self._facts.is_word

    @property
    def is_full(self) -> bool:
        used = self.spellings.offsets[self.spelling_count]
        return bool(self.spelling_count > MAX_SPELLINGS or used > MAX_SPELLING_BYTES)

    def tokenize(self, texts: Texts) -> Tokens:
        """Split texts of normalised, valid UTF-8 into tokens, and give each token its ids."""
        texts = mended(texts, self._split_symbols) if self._mend else texts
        spans = split(texts, self._split_compounds, self._split_symbols)
        if self._split_symbols:
            keep_line_breaks(texts.data, spans)
        return self._intern(texts.data, spans, texts.size)

    def ids(self, words: Iterable[str]) -> np.ndarray:
        """Return the word ids of whole tokens."""
        encoded = [word.encode() for word in words]
        ends = np.cumsum([0, *map(len, encoded)], dtype=np.int32)
        spans = Spans(ends[:0], np.stack([ends[:-1], ends[1:]], axis=1))
        return self._intern(
            read_only(np.frombuffer(b"".join(encoded), np.uint8)), spans, int(ends[-1])
        ).words

    def classes(self, lists: Mapping[int, Iterable[str]]) -> np.ndarray:
        """Turn {flag: words} into flags by word. The last, 0, stands for every word met later."""
        ids = {flag: self.ids(words) for flag, words in lists.items()}
        flags = np.zeros(self.word_count + 1, np.int32)
        for flag, members in ids.items():
            flags[members] |= flag
        return flags

    def _intern(self, data: np.ndarray, spans: Spans, size: int) -> Tokens:
        """Give ids to the tokens, which have `size` bytes at most.

        Room is made for some of them at a time. Room for all would spread the hash tables thin.
        """
        count, scratch = len(spans.bounds), np.empty(size, np.uint8)
        tokens = Tokens(spans.offsets, np.empty(count, np.int32), np.empty(count, np.int32))
        missed = np.empty((_TOKENS_A_PASS + 1, 2), np.int64)
        for first in range(0, count, _TOKENS_A_CALL):
            some, more = slice(first, first + _TOKENS_A_CALL), min(count - first, _TOKENS_A_CALL)
            self.spellings = self.spellings.with_room(self.spelling_count, more, size)
            self.words = self.words.with_room(self.word_count, more, size)
            self._facts = all_grown(self._facts, self.spelling_count + more)
            self.spelling_count, self.word_count = _intern(
                data,
                spans.bounds[some],
                self.spellings,
                self.spelling_count,
                self.words,
                self.word_count,
                self._facts,
                self._recent,
                scratch,
                missed,
                Tokens(spans.offsets, tokens.spellings[some], tokens.words[some]),
            )
        return tokens


class WordRows(Generic[Rows]):
    """Keeps what is known of each word, which a kernel works out when the word is first met.

    `rows` is an array, a Ragged with up to `longest_list` values a row, or a named tuple of those.
    New rows start as zeros. `fill(words, first, count, ..., rows)` fills first to count - 1.
    """

    def __init__(
        self, vocabulary: Vocabulary, fill: Callable[..., None], rows: Rows, longest_list: int = 0
    ) -> None:
        self._vocabulary, self._fill, self._longest_list = vocabulary, fill, longest_list
        self.rows, self.count = rows, 0

    def update(self, *arguments: Any) -> Rows:
        """Fill the rows of the new words, handing `arguments` on to the kernel, and return all."""
        count = self._vocabulary.word_count
        self.rows = self._with_room(self.rows, count)
        self._fill(self._vocabulary.words, self.count, count, *arguments, self.rows)
        self.count = count
        return self.rows

    def _with_room(self, rows: Any, count: int) -> Any:
        if isinstance(rows, np.ndarray):
            return grown(rows, count)
        if isinstance(rows, Ragged):
            return rows.with_room(self.count, count, self._longest_list)
        return type(rows)(*(self._with_room(column, count) for column in rows))


@inline
def _recent_key(data: np.ndarray, start: int, end: int) -> tuple[int, int, int]:
    """Return a token of up to 16 bytes as two integers, and its slot in `recent`; or else zeros."""
    if end - start > 16 or start + 16 > len(data):
        return 0, 0, 0
    low = load_word(data, start) & _LOW_BYTES[8 + end - start]
    high = load_word(data, start + 8) & _LOW_BYTES[end - start]
    mixed = (uint64(low) + uint64(31) * uint64(high)) * MIXER
    return low, high, int64(mixed >> uint64(64 - _RECENT_BITS))


@kernel
def _intern(
    data: np.ndarray,
    bounds: np.ndarray,
    spellings: Strings,
    spelling_count: int,
    words: Strings,
    word_count: int,
    facts: _Facts,
    recent: np.ndarray,
    scratch: np.ndarray,
    missed: np.ndarray,
    out: Tokens,
) -> tuple[int, int]:
    """Give each token its ids, and return the new counts. Most tokens are found in `recent`.

    The rest are taken some hundreds at a time, in several passes, so that cache misses overlap.
    """
    mask = len(spellings.slots) - 1
    for first in range(0, len(bounds), _TOKENS_A_PASS):
        misses = 0
        for token in range(first, min(first + _TOKENS_A_PASS, len(bounds))):
            start, end = int64(bounds[token, START]), int64(bounds[token, END])
            low, high, slot = _recent_key(data, start, end)
            out.spellings[token], out.words[token] = recent[slot, _SPELLING], recent[slot, _WORD]
            if recent[slot, _LOW] != low or recent[slot, _HIGH] != high or low == 0:
                missed[misses, _TOKEN] = token
                misses += 1
        for k in range(misses):
            token = missed[k, _TOKEN]
            missed[k, _GUESS] = hash_of(data[bounds[token, START] : bounds[token, END]]) & mask
            prefetch(spellings.slots, missed[k, _GUESS])
        for k in range(misses):
            missed[k, _GUESS] = max((spellings.slots[missed[k, _GUESS]] & mask) - 1, 0)
            prefetch(spellings.offsets, missed[k, _GUESS])
            prefetch(facts.word_of, missed[k, _GUESS])
        for k in range(misses):
            prefetch(spellings.data, spellings.offsets[missed[k, _GUESS]])
        for k in range(misses):
            token = missed[k, _TOKEN]
            start, end = int64(bounds[token, START]), int64(bounds[token, END])
            spelling = add(spellings, spelling_count, data[start:end])
            if spelling == spelling_count:
                spelling_count += 1
                length, is_word = plain_form(data[start:end], scratch)
                word = add(words, word_count, scratch[:length])
                if word == word_count:
                    word_count += 1
                    facts.alias_of[word], facts.is_word[word] = word, is_word
                facts.word_of[spelling] = facts.alias_of[word]
            out.spellings[token], out.words[token] = spelling, facts.word_of[spelling]
            low, high, slot = _recent_key(data, start, end)
            recent[slot, _LOW], recent[slot, _HIGH] = low, high
            recent[slot, _SPELLING], recent[slot, _WORD] = spelling, out.words[token]
    return spelling_count, word_count


def same_words(tokens: Tokens) -> np.ndarray:
    """Say which pairs are one text twice, but for case, accents, spacing and style of quotes."""
    same = np.empty(tokens.pair_count, np.bool_)
    _same_words(tokens, same)
    return same


@kernel
def _same_words(tokens: Tokens, out: np.ndarray) -> None:
    for pair in range(len(out)):
        start, middle, end = pair_bounds(tokens.offsets, pair)
        out[pair] = are_same(tokens.words[start:middle], tokens.words[middle:end])
