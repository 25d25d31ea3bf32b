"""Tokens become integer ids here, once, so that what is known of a word can be an array's row."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from sts_lib.compiled import inline, int64, kernel, uint64
from sts_lib.compiled.arrays import aligned, all_grown, read_only
from sts_lib.compiled.simd import load_word, prefetch
from sts_lib.lexicon.strings import MIXER, Strings, add, hash_of
from sts_lib.text.characters import plain_form
from sts_lib.text.mending import mended
from sts_lib.text.tokenizer import Spans, Texts, split

MAX_SPELLINGS = 100_000
MAX_SPELLING_BYTES = 4 << 20
"""Past either limit a vocabulary is full, and its owner starts a new one."""

_RECENT_BITS, _TOKENS_A_PASS, _TOKENS_A_CALL = 14, 256, 16_384
_LOW_BYTES = np.array([(1 << 8 * min(max(n, 0), 8)) - 1 for n in range(-8, 17)], np.uint64).view(
    np.int64
)
_QUOTES = {"``": '"', "''": '"'}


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
    """Where a pair's first text starts, where its second starts, and where that ends."""
    return (
        int64(offsets[2 * pair]),
        int64(offsets[2 * pair + 1]),
        int64(offsets[2 * pair + 2]),
    )


class _Links(NamedTuple):
    word_of: np.ndarray  # by spelling
    alias_of: np.ndarray  # by word: the word that stands for it, which is mostly itself
    is_word: np.ndarray  # by word: false for punctuation


class Vocabulary:
    """The spellings and words that one thread has met. Ids mean nothing outside it."""

    def __init__(
        self, split_compounds: bool = False, aliases: Mapping[str, str] = {}, mend: bool = False
    ) -> None:
        self.spellings, self.words = Strings.of(), Strings.of()
        self.spelling_count = self.word_count = 0
        self._links = _Links(np.empty(0, np.int32), np.empty(0, np.int32), np.empty(0, np.bool_))
        self._split_compounds, self._mend = split_compounds, mend
        self._recent = aligned((1 << _RECENT_BITS, 4), np.int64)
        aliases = {**_QUOTES, **aliases}
        sources, targets = self.ids(aliases), self.ids(aliases.values())
        self._links.alias_of[sources] = targets
        self.word_of[: self.spelling_count] = self._links.alias_of[
            self.word_of[: self.spelling_count]
        ]
        self._recent[:] = 0

    @property
    def word_of(self) -> np.ndarray:
        return self._links.word_of

    @property
    def is_word(self) -> np.ndarray:
        return self._links.is_word

    @property
    def is_full(self) -> bool:
        used = self.spellings.offsets[self.spelling_count]
        return bool(self.spelling_count > MAX_SPELLINGS or used > MAX_SPELLING_BYTES)

    def tokenize(self, texts: Texts) -> Tokens:
        """`texts` are normalised, valid UTF-8."""
        texts = mended(texts) if self._mend else texts
        return self._intern(texts.data, split(texts, self._split_compounds), texts.size)

    def ids(self, words: Iterable[str]) -> np.ndarray:
        """The word ids of whole tokens."""
        encoded = [word.encode() for word in words]
        ends = np.cumsum([0, *map(len, encoded)], dtype=np.int32)
        spans = Spans(ends[:0], np.stack([ends[:-1], ends[1:]], axis=1))
        return self._intern(
            read_only(np.frombuffer(b"".join(encoded), np.uint8)), spans, int(ends[-1])
        ).words

    def classes(self, lists: Mapping[int, Iterable[str]]) -> "WordClasses":
        """Flags for closed lists of words, given as {flag: words}."""
        ids = {flag: self.ids(words) for flag, words in lists.items()}
        flags = np.zeros(self.word_count + 1, np.int32)
        for flag, members in ids.items():
            flags[members] |= flag
        return WordClasses(flags)

    def _intern(self, data: np.ndarray, spans: Spans, size: int) -> Tokens:
        """The tokens have `size` bytes at most.

        Room is made for some of them at a time. Room for all would spread the hash tables thin.
        """
        count, scratch = len(spans.bounds), np.empty(size, np.uint8)
        tokens = Tokens(spans.offsets, np.empty(count, np.int32), np.empty(count, np.int32))
        missed = np.empty((_TOKENS_A_PASS + 1, 2), np.int64)
        for first in range(0, count, _TOKENS_A_CALL):
            some, more = slice(first, first + _TOKENS_A_CALL), min(count - first, _TOKENS_A_CALL)
            self.spellings = self.spellings.with_room(self.spelling_count, more, size)
            self.words = self.words.with_room(self.word_count, more, size)
            self._links = all_grown(self._links, self.spelling_count + more)
            self.spelling_count, self.word_count = _intern(
                data,
                spans.bounds[some],
                self.spellings,
                self.spelling_count,
                self.words,
                self.word_count,
                self._links,
                self._recent,
                scratch,
                missed,
                Tokens(spans.offsets, tokens.spellings[some], tokens.words[some]),
            )
        return tokens


class WordClasses(NamedTuple):
    flags: np.ndarray  # by word; the last entry, 0, stands for every word met later

    def of(self, words: np.ndarray) -> np.ndarray:
        return self.flags.take(words, mode="clip")


@inline
def _recent_key(data: np.ndarray, start: int, end: int) -> tuple[int, int, int]:
    """A token of up to 16 bytes as two integers, and its slot in `recent`; or else zeros."""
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
    links: _Links,
    recent: np.ndarray,
    scratch: np.ndarray,
    missed: np.ndarray,
    out: Tokens,
) -> tuple[int, int]:
    """`recent` remembers short tokens, beside their two ids, and most are found there.

    Tokens are taken some hundreds at a time, in passes with no branch on what memory holds, so
    that the cache misses overlap.
    """
    mask = len(spellings.slots) - 1
    for first in range(0, len(bounds), len(missed) - 1):
        misses = 0
        for token in range(first, min(first + len(missed) - 1, len(bounds))):
            low, high, slot = _recent_key(data, int64(bounds[token, 0]), int64(bounds[token, 1]))
            out.spellings[token], out.words[token] = recent[slot, 2], recent[slot, 3]
            missed[misses, 0] = token
            misses += (recent[slot, 0] != low) | (recent[slot, 1] != high) | (low == 0)
        for k in range(misses):
            token = missed[k, 0]
            missed[k, 1] = hash_of(data, int64(bounds[token, 0]), int64(bounds[token, 1])) & mask
            prefetch(spellings.slots, missed[k, 1])
        for k in range(misses):
            missed[k, 1] = max((spellings.slots[missed[k, 1]] & mask) - 1, 0)
            prefetch(spellings.offsets, missed[k, 1])
            prefetch(links.word_of, missed[k, 1])
        for k in range(misses):
            prefetch(spellings.data, spellings.offsets[missed[k, 1]])
        for k in range(misses):
            token = missed[k, 0]
            start, end = int64(bounds[token, 0]), int64(bounds[token, 1])
            spelling = add(spellings, spelling_count, data, start, end)
            if spelling == spelling_count:
                spelling_count += 1
                length, is_word = plain_form(data, start, end, scratch)
                word = add(words, word_count, scratch, 0, length)
                if word == word_count:
                    word_count += 1
                    links.alias_of[word], links.is_word[word] = word, is_word
                links.word_of[spelling] = links.alias_of[word]
            out.spellings[token], out.words[token] = spelling, links.word_of[spelling]
            low, high, slot = _recent_key(data, start, end)
            recent[slot, 0], recent[slot, 1] = low, high
            recent[slot, 2], recent[slot, 3] = spelling, out.words[token]
    return spelling_count, word_count


def same_words(tokens: Tokens) -> np.ndarray:
    """Which pairs are one text twice, but for case, accents, spacing and the style of quotes."""
    same = np.empty(tokens.pair_count, np.bool_)
    _same_words(tokens, same)
    return same


@kernel
def _same_words(tokens: Tokens, out: np.ndarray) -> None:
    for pair in range(len(out)):
        start, middle, end = pair_bounds(tokens.offsets, pair)
        same = middle - start == end - middle
        for k in range(middle - start if same else 0):
            same &= tokens.words[start + k] == tokens.words[middle + k]
        out[pair] = same
