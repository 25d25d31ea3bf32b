"""Finding the items that stand in a text word for word, whole or with an end cut off.

From a seed, the item and the text are followed both ways for as long as their letters agree.
"""

from typing import NamedTuple

import numpy as np

from sts_lib.compiled import inline, int64, kernel
from sts_lib.leaks.letters import END, MARKUP, PARTS_WORDS, SIGNS, Letters, ends_sentence
from sts_lib.leaks.lookup import CHECK, VALUE, check_of, entries_for, may_hold
from sts_lib.leaks.seeds import GRAM, LONG, Seeds, gram_hash
from sts_lib.leaks.spans import Spans, add_span, collected
from sts_lib.text.characters import is_digit

_LEAST_SHARE = 0.65
"""Of an item's own letters. A quarter of its words can hold a third of them."""
_EXCERPT = 400
"""So many of an item's own letters are a copy, however long the item is."""
_NEAR = 24
"""How far past a difference, in letters, an edited copy or sentence is expected to go on."""

# What lies beyond a copy, on one side. The worse of its two sides decides.
_NEW_SENTENCE, _NEW_WORD, _LONGER_WORD, _OTHER_TEXT, _OTHER_ENDING, _EDIT, _OTHER_NUMBER = range(7)
_OWN_LETTERS_NEEDED = np.array([28, 40, 40, 40, LONG, _EXCERPT, 1 << 40])
"""For a part of an item to be a copy. "The capital of Chad" must not repeat that of Peru."""


class _Side(NamedTuple):
    """An item or a text, as it is read forwards (`step` 1) or backwards (-1)."""

    codes: np.ndarray
    gaps: np.ndarray
    step: int


class _Reach(NamedTuple):
    """How far a copy goes on one side."""

    in_item: int  # the first letter that is not copied
    in_text: int
    copied: int  # how many letters are, or -1 if a sign differs
    own: int  # how many of those are the item's own


def find_copies(letters: Letters, seeds: Seeds) -> Spans:
    end, items = letters.offsets[-1], len(seeds.offsets)
    firsts, hashes = np.empty(end, np.int32), np.empty(end, np.uint64)
    hits = hashes[: _filter(letters.codes, seeds, firsts, hashes)]
    return collected(
        lambda out: _find(letters, seeds, firsts, hits, np.zeros(items, np.int32), out)
    )


@inline
def _sides(seeds: Seeds, letters: Letters) -> tuple[_Side, _Side, _Side, _Side]:
    """The items, forwards and backwards, and then the texts."""
    return (
        _Side(seeds.codes, seeds.gaps, 1),
        _Side(seeds.codes, seeds.gaps, -1),
        _Side(letters.codes, letters.gaps, 1),
        _Side(letters.codes, letters.gaps, -1),
    )


@inline
def _gap(side: _Side, at: int) -> int:
    """The gap that is crossed on the way to a letter."""
    return int64(side.gaps[at if side.step > 0 else at + 1])


@inline
def _may_skip(side: _Side, at: int) -> bool:
    """Whether a label, a link's address, a command or a sentence may start here."""
    gap = _gap(side, at)
    return gap & MARKUP != 0 or ends_sentence(gap)


@inline
def _is_inside_number(side: _Side, at: int) -> bool:
    digits = is_digit(side.codes[at]) and is_digit(side.codes[at - side.step])
    return digits and _gap(side, at) & PARTS_WORDS == 0


@inline
def _numbers_differ(item: _Side, i: int, text: _Side, t: int) -> bool:
    """At a difference."""
    return _is_inside_number(text, t) or (is_digit(item.codes[i]) and is_digit(text.codes[t]))


@inline
def _agreement(a: _Side, x: int, b: _Side, y: int) -> int:
    """How many letters are the same from here on, up to a gram's."""
    count = 0
    while count < GRAM and a.codes[x] == b.codes[y] and a.codes[x] != END:
        x, y, count = x + a.step, y + a.step, count + 1
    return count


@inline
def _skip(longer: _Side, x: int, other: _Side, y: int, beyond: int) -> int:
    """How many letters to leave out of one side for the two to agree again, or 0.

    They must agree on over `beyond` letters, and on more of them the more is left out.
    """
    for skipped in range(1, GRAM * GRAM):
        if longer.codes[x] == END:
            break
        x += longer.step
        agreed = _agreement(longer, x, other, y)
        is_enough = agreed > 2 or _may_skip(other, y + agreed * other.step)
        is_enough &= agreed > beyond and agreed * agreed >= skipped
        if is_enough and not _is_inside_number(longer, x):
            return skipped
    return 0


@inline
def _realigned(item: _Side, i: int, text: _Side, t: int, agreed: int) -> tuple[int, int, int]:
    """At a difference: how many letters to go back, and then to skip in the item and the text.

    What is skipped may start with the same letters as what follows it, hence the way back.
    """
    if _numbers_differ(item, i, text, t):
        return 0, 0, 0
    for back in range(min(agreed, GRAM // 2) + 1):
        x, y = i - back * item.step, t - back * item.step
        if _may_skip(item, x) or _may_skip(text, y):
            in_text = _skip(text, y, item, x, back)
            in_item = 0 if in_text else _skip(item, x, text, y, back)
            if in_item + in_text > 0:
                return back, in_item, in_text
    return 0, 0, 0


@inline
def _goes_on(item: _Side, i: int, text: _Side, t: int) -> bool:
    """Whether the two agree again soon after a difference, or at least end alike."""
    for x in range(_NEAR):
        if item.codes[i + x * item.step] == END:
            break
        for y in range(_NEAR):
            if text.codes[t + y * item.step] == END:
                break
            agreed = _agreement(item, i + x * item.step, text, t + y * item.step)
            both_end = item.codes[i + (x + agreed) * item.step] == END
            both_end &= ends_sentence(_gap(text, t + (y + agreed) * text.step))
            if agreed >= 10 or (agreed >= 3 and both_end):
                return True
    return False


@inline
def _beyond(item: _Side, text: _Side, reach: _Reach) -> int:
    """What the text has where a copy ends."""
    i, t = reach.in_item, reach.in_text
    if _is_inside_number(text, t):
        return _OTHER_NUMBER
    if item.codes[i] == END and ends_sentence(_gap(text, t)):
        return _NEW_SENTENCE
    if item.codes[i] == END:
        return _NEW_WORD if _gap(text, t) & PARTS_WORDS else _LONGER_WORD
    if _goes_on(item, i, text, t):
        return _OTHER_NUMBER if is_digit(item.codes[i]) or is_digit(text.codes[t]) else _EDIT
    for back in range(4):  # The next sentence may start as the rest of the item does.
        if ends_sentence(_gap(text, t - back * text.step)):
            return _NEW_SENTENCE
    if _numbers_differ(item, i, text, t):
        return _OTHER_NUMBER
    for ahead in range(1, _NEAR):
        if ends_sentence(_gap(text, t + ahead * text.step)):
            return _OTHER_ENDING
    return _OTHER_TEXT


@inline
def _signs_differ(a: int, b: int) -> bool:
    """Punctuation may be lost or added, but `x + 5` is not `x - 5`."""
    return a & ~b & SIGNS != 0 and b & ~a & SIGNS != 0


@inline
def _follow(item: _Side, i: int, text: _Side, t: int, is_own: np.ndarray) -> _Reach:
    """Go one way from a letter of each side, for as long as they agree."""
    copied = own = agreed = 0
    reach = _Reach(i, t, copied, own)
    while True:
        while item.codes[i] == text.codes[t] and item.codes[i] != END:
            if agreed > 0 and _signs_differ(_gap(item, i), _gap(text, t)):
                return _Reach(i, t, -1, own)
            copied, own, agreed = copied + 1, own + is_own[i], agreed + 1
            i, t = i + item.step, t + item.step
        if agreed >= GRAM // 2 or item.codes[i] == END:  # Less may be chance.
            reach = _Reach(i, t, copied, own)
        if item.codes[i] == END:
            return reach
        back, in_item, in_text = _realigned(item, i, text, t, agreed)
        if in_item + in_text == 0:
            return reach
        for _ in range(back):
            i, t = i - item.step, t - item.step
            copied, own = copied - 1, own - is_own[i]
        i, t, agreed = i + in_item * item.step, t + in_text * item.step, 0


@inline
def _grow(seeds: Seeds, seed: int, letters: Letters, at: int) -> tuple[int, int, float]:
    """The letters round a seed that repeat its item, and the share that they copy, or else 0."""
    item, i, t = seeds.items[seed], seeds.firsts[seed] + GRAM // 2, at + GRAM // 2
    item_on, item_back, text_on, text_back = _sides(seeds, letters)
    # Both ways start on one letter, so that every gap is crossed.
    right = _follow(item_on, i, text_on, t, seeds.is_own)
    left = _follow(item_back, i, text_back, t, seeds.is_own)
    copied, own = left.copied + right.copied - 1, left.own + right.own - seeds.is_own[i]
    length, is_copy = seeds.offsets[item + 1] - 1 - seeds.offsets[item], False
    is_enough = own >= min(_LEAST_SHARE * seeds.own_letters[item], _EXCERPT)
    if is_enough and min(left.copied, right.copied) > 0:
        beyond = max(_beyond(item_on, text_on, right), _beyond(item_back, text_back, left))
        if copied == length:  # A short item must end with its word: Niger is not Nigeria.
            is_copy = beyond <= (_LONGER_WORD if length >= LONG else _NEW_WORD)
        else:
            is_copy = own >= _OWN_LETTERS_NEEDED[beyond]
    return left.in_text + 1, right.in_text, copied / length if is_copy else 0.0


@inline
def _is_promising(seeds: Seeds, seed: int, letters: Letters, at: int) -> bool:
    """Whether the gram is the seed, and agrees for a little longer. Most are common phrases."""
    item_on, item_back, text_on, text_back = _sides(seeds, letters)
    first = seeds.firsts[seed]
    if _agreement(item_on, first, text_on, at) < GRAM:
        return False
    before = _agreement(item_back, first - 1, text_back, at - 1)
    after = _agreement(item_on, first + GRAM, text_on, at + GRAM)
    reaches_an_end = (
        seeds.codes[first - 1 - before] == END or seeds.codes[first + GRAM + after] == END
    )
    return before + after >= 12 or reaches_an_end


@inline
def _last_equal_gram(seeds: Seeds, seed: int, codes: np.ndarray, at: int) -> int:
    """Go on from a seed's gram in a text, for as long as the item's letters are the same."""
    i = seeds.firsts[seed] + GRAM
    while seeds.codes[i] == codes[at + GRAM] and seeds.codes[i] != END:
        i, at = i + 1, at + 1
    return at


@kernel
def _filter(codes: np.ndarray, seeds: Seeds, firsts: np.ndarray, hashes: np.ndarray) -> int:
    """Write the grams that may be seeds, and give their count."""
    count = 0
    for at in range(len(firsts)):
        hashed = gram_hash(codes, at)
        if may_hold(seeds.lookup, hashed):
            firsts[count], hashes[count] = at, hashed
            count += 1
    return count


@kernel
def _find(
    letters: Letters,
    seeds: Seeds,
    firsts: np.ndarray,
    hashes: np.ndarray,
    done_until: np.ndarray,
    out: Spans,
) -> int:
    entries, count = seeds.lookup.entries, 0
    for hit in range(len(hashes)):
        first_entry, last_entry = entries_for(seeds.lookup, hashes, hit)
        for entry in range(first_entry, last_entry):
            if entries[entry, CHECK] != check_of(hashes[hit]):
                continue
            seed, at = entries[entry, VALUE], int64(firsts[hit])
            item = seeds.items[seed]
            if at >= done_until[item] and _is_promising(seeds, seed, letters, at):
                first, stop, share = _grow(seeds, seed, letters, at)
                if share > 0:
                    count = add_span(out, count, item, first, stop, share)
                else:  # It may have skipped from a look-alike into a true copy, which must be met.
                    stop = _last_equal_gram(seeds, seed, letters.codes, at) + 1
                done_until[item] = stop
    return count
