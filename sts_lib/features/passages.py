"""Chooses what is compared of a pair: not the sentences that both sides have, and not all at once.

Shared sentences would hide a difference in the rest. And much of alignment takes time by the
product of the two lengths, so long texts are cut into passages, which are aligned as pairs.
"""

from typing import NamedTuple

import numpy as np

from sts_lib.compiled import inline, int64, kernel, uint64
from sts_lib.compiled.arrays import grown
from sts_lib.lexicon.strings import MIXER, Strings, bytes_of
from sts_lib.text.characters import decode, is_symbol
from sts_lib.text.tokenizer import LINE_BREAK
from sts_lib.text.vocabulary import Tokens, Vocabulary, pair_bounds

SHORTEST_SENTENCE = 3
"""A stretch of fewer words, such as `Dr.` or `1.`, belongs to the sentence after it, unless it
ends a line."""
LONGEST_PASSAGE = 200
"""The shorter side of a passage has about this many tokens at most."""
ANCHOR, REACH = 3, 48
"""A cut is made before a run of ANCHOR tokens that both sides have, if one is within REACH."""
NO_TWIN = -1
_ENDINGS = tuple(b".?!:")
_ENDS_SENTENCE, _ENDS_LINE, _SYMBOL = 1, 2, 4


class Passages(NamedTuple):
    """Pair i of the input has the pairs `offsets[i]` to `offsets[i + 1] - 1` of `tokens`."""

    offsets: np.ndarray
    tokens: Tokens
    positions: np.ndarray  # by token: its place in the input
    twins: (
        np.ndarray
    )  # by token of the input: where the other side's equal sentence starts, or NO_TWIN

    def combined(self, rows: np.ndarray, by_highest: np.ndarray) -> np.ndarray:
        """Give each pair the mean of its passages' rows, or in some columns the highest."""
        if len(rows) == len(self.offsets) - 1:
            return rows
        firsts, counts = self.offsets[:-1], np.diff(self.offsets).astype(np.float32)
        means = np.add.reduceat(rows, firsts) / counts[:, None]
        return np.where(by_highest, np.maximum.reduceat(rows, firsts), means)


class _Sentences(NamedTuple):
    """Each array has an item for each sentence of one pair."""

    starts: np.ndarray  # There is one more, where the last sentence ends.
    hashes: np.ndarray
    partners: np.ndarray


class _Known(NamedTuple):
    is_word: np.ndarray  # by word
    looks: np.ndarray  # by spelling: the three flags above


class PassageFinder:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary, self._looks, self._filled = vocabulary, np.zeros(1, np.uint8), 0

    def find(self, tokens: Tokens) -> Passages:
        spelled, count = self._vocabulary.spelling_count, len(tokens.words)
        self._looks = grown(self._looks, spelled)
        _describe_spellings(self._vocabulary.spellings, self._filled, spelled, self._looks)
        self._filled, longest = spelled, tokens.longest_pair() + 3
        starts, partners, rest = np.empty((3, longest), np.int32)
        offsets = np.zeros(len(tokens.offsets) + 2 * (count // LONGEST_PASSAGE), np.int32)
        spellings, words, positions = np.empty((3, count), np.int32)
        by_pair, twins = (
            np.zeros(tokens.pair_count + 1, np.int32),
            np.full(count, NO_TWIN, np.int32),
        )
        out = Passages(by_pair, Tokens(offsets, spellings, words), positions, twins)
        sentences = _Sentences(starts, np.empty(longest, np.uint64), partners)
        _find_passages(tokens, _Known(self._vocabulary.is_word, self._looks), sentences, rest, out)
        offsets = offsets[: 2 * by_pair[-1] + 1]
        return out._replace(tokens=Tokens(offsets, spellings[: offsets[-1]], words[: offsets[-1]]))


@kernel
def _describe_spellings(spellings: Strings, first: int, count: int, out: np.ndarray) -> None:
    for spelling in range(first, count):
        text = bytes_of(spellings, spelling)
        code, _ = decode(text, 0)
        out[spelling] = _SYMBOL if is_symbol(code) else 0
        if text[len(text) - 1] in _ENDINGS:
            out[spelling] |= _ENDS_SENTENCE
        elif text[len(text) - 1] == LINE_BREAK:
            out[spelling] |= _ENDS_LINE


@inline
def _is_word(tokens: Tokens, known: _Known, token: int) -> bool:
    return known.is_word[tokens.words[token]] | (
        known.looks[tokens.spellings[token]] & _SYMBOL != 0
    )


@inline
def _list_sentences(
    tokens: Tokens, known: _Known, start: int, end: int, out: _Sentences, count: int
) -> int:
    """Add a text's sentences to the `count` in `out`, and return the new count.

    A later sentence starts with a word, so punctuation alone is never all that is left.
    """
    words, has_ended = 0, False
    for token in range(start, end):
        is_word = _is_word(tokens, known, token)
        if has_ended and is_word:
            count, words, has_ended = count + 1, 0, False
            out.starts[count] = token
        words += is_word
        looks = known.looks[tokens.spellings[token]]
        if looks & (_ENDS_SENTENCE | _ENDS_LINE):
            has_ended |= words >= (1 if looks & _ENDS_LINE else SHORTEST_SENTENCE)
    out.starts[count + 1] = end
    return count + 1


@inline
def _hash_sentences(tokens: Tokens, known: _Known, count: int, out: _Sentences) -> None:
    """Two sentences are equal if they have the same words, whatever their punctuation."""
    for sentence in range(count):
        hashed = uint64(0)
        for token in range(out.starts[sentence], out.starts[sentence + 1]):
            if _is_word(tokens, known, token):
                hashed = (hashed ^ hashed >> uint64(29)) * MIXER + uint64(tokens.words[token] + 1)
        out.hashes[sentence] = hashed


@inline
def _pair_sentences(sentences: _Sentences, in_a: int, in_both: int) -> None:
    """Pair equal sentences off, but never so that a side has nothing left to compare."""
    partners, paired, last = sentences.partners, 0, 0
    for i in range(in_a):
        for j in range(in_a, in_both):
            if sentences.hashes[i] == sentences.hashes[j] and partners[j] == NO_TWIN:
                partners[i], partners[j], paired, last = j, i, paired + 1, i
                break
    if 2 * paired == in_both:  # Only their order can differ.
        partners[:in_both] = NO_TWIN
    elif paired > 0 and paired == min(in_a, in_both - in_a):
        partners[partners[last]] = NO_TWIN
        partners[last] = NO_TWIN


@inline
def _list_rest(
    sentences: _Sentences, first: int, end: int, rest: np.ndarray, twins: np.ndarray
) -> int:
    """List in `rest` the tokens of the sentences with no partner, and give the others twins."""
    starts, count = sentences.starts, 0
    for sentence in range(first, end):
        partner = sentences.partners[sentence]
        for token in range(starts[sentence], starts[sentence + 1]):
            if partner == NO_TWIN:
                rest[count] = token
                count += 1
            else:
                twins[token] = starts[partner]
    return count


@inline
def _cut(words: np.ndarray, a: np.ndarray, b: np.ndarray, passages: int) -> tuple[int, int]:
    """Return how many tokens of each side go into the first of so many passages."""
    if passages == 1:
        return len(a), len(b)
    in_a, in_b = len(a) // passages, len(b) // passages
    for i in range(in_a, min(in_a + REACH, len(a) - ANCHOR)):
        for step in range(2 * REACH):
            j = in_b + i - in_a + (step // 2 if step % 2 == 0 else -(step + 1) // 2)
            run = 0
            while (
                run < ANCHOR and 0 < j < len(b) - ANCHOR and words[a[i + run]] == words[b[j + run]]
            ):
                run += 1
            if run == ANCHOR:
                return i, j
    return in_a, in_b


@inline
def _add_text(tokens: Tokens, positions: np.ndarray, text: int, out: Passages) -> None:
    at = int64(out.tokens.offsets[text])
    for position in positions:
        out.positions[at], out.tokens.words[at] = position, tokens.words[position]
        out.tokens.spellings[at] = tokens.spellings[position]
        at += 1
    out.tokens.offsets[text + 1] = at


@kernel
def _find_passages(
    tokens: Tokens, known: _Known, sentences: _Sentences, rest: np.ndarray, out: Passages
) -> None:
    passage = 0
    for pair in range(len(out.offsets) - 1):
        start, middle, end = pair_bounds(tokens.offsets, pair)
        sentences.starts[0] = start
        in_a = _list_sentences(tokens, known, start, middle, sentences, 0)
        in_both = _list_sentences(tokens, known, middle, end, sentences, in_a)
        sentences.partners[:in_both] = NO_TWIN
        if in_both > 2:
            _hash_sentences(tokens, known, in_both, sentences)
            _pair_sentences(sentences, in_a, in_both)
        a = rest[: _list_rest(sentences, 0, in_a, rest, out.twins)]
        b = rest[len(a) :]
        b = b[: _list_rest(sentences, in_a, in_both, b, out.twins)]
        for remaining in range(max(min(len(a), len(b)) - 1, 0) // LONGEST_PASSAGE + 1, 0, -1):
            from_a, from_b = _cut(tokens.words, a, b, remaining)
            _add_text(tokens, a[:from_a], 2 * passage, out)
            _add_text(tokens, b[:from_b], 2 * passage + 1, out)
            a, b, passage = a[from_a:], b[from_b:], passage + 1
        out.offsets[pair + 1] = passage
