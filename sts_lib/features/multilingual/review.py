"""Links words by their look or sound, and marks the numbers, symbols and names that differ."""

from typing import NamedTuple

import numpy as np

from sts_lib.compiled import inline, int64, kernel
from sts_lib.english.sentences import NUMBER, STOP
from sts_lib.features.alignment.columns import DETAIL_CONFLICT, NUMBER_CONFLICT, SWAP_CONFLICT
from sts_lib.features.alignment.equivalents import SAME_GLOSS, SAME_QUANTITY, SAME_SOUND, SAME_START
from sts_lib.features.alignment.links import (
    ANTONYM,
    OTHER_OF_A_KIND,
    SAME_STEM,
    SAME_WORD,
    SYNONYM,
    UNMATCHED,
    Leftovers,
    Links,
)
from sts_lib.features.alignment.slots import LEAST_CLOSENESS
from sts_lib.features.multilingual.glossary import NAME
from sts_lib.features.multilingual.sounds import sound_alike
from sts_lib.features.multilingual.tagging import ONE_LANGUAGE, Known, Tagged
from sts_lib.lexicon.multilingual import NO_GLOSS
from sts_lib.lexicon.strings import bytes_of, common_start
from sts_lib.text.scripts import DIGIT
from sts_lib.text.vocabulary import pair_bounds

LOOK_STRENGTH = np.float32(0.75)
SHORTEST_STEM, STEM_SHARE = 4, 0.6
"""Two forms of a word start with this many equal bytes, and this share of the longer one."""
SOUNDS_OF_A_NAME, SOUNDS_OF_A_WORD = 2, 4
SAME_NAME, UNLIKE = np.float32(0.75), np.float32(0.45)
"""Two names may be one if their link has the first strength. Any words under the second differ."""
LONGEST_REPLACEMENT = 3
_SIGN = 1
_MAGNITUDES = (1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9)
"""Languages count in other units, so across two of them 3万 may be 30,000 and 2 Mrd. 2 billion."""


class Reading(NamedTuple):
    tagged: Tagged
    known: Known
    sounds: np.ndarray  # by word
    links: Links
    left: Leftovers
    notes: np.ndarray  # by token
    closeness: np.ndarray  # by pair: the mean strength of the words that are no stop words


@inline
def _differ_in_magnitude(x: float, y: float) -> bool:
    return min(x, y) > 0 and np.rint(1e3 * max(x, y) / min(x, y)) / 1e3 in _MAGNITUDES


@inline
def _likeness_of_look(reading: Reading, i: int, j: int, in_one_language: bool) -> int:
    """Return the note of two words that start alike in one language, or look alike in two, or 0."""
    sentences, glosses = reading.tagged.sentences, reading.tagged.glosses
    roles, x, y = sentences.roles, sentences.tokens.words[i], sentences.tokens.words[j]
    if roles[i] & roles[j] & NUMBER and not in_one_language:
        return SAME_QUANTITY * _differ_in_magnitude(sentences.values[i], sentences.values[j])
    if (roles[i] | roles[j]) & (STOP | NUMBER) or min(glosses[i], glosses[j]) != NO_GLOSS:
        return 0
    if in_one_language:
        first, second = bytes_of(reading.known.words, x), bytes_of(reading.known.words, y)
        least = max(SHORTEST_STEM, STEM_SHARE * max(len(first), len(second)))
        are_names = roles[i] & roles[j] & NAME != 0
        return SAME_START if common_start(first, second) >= least and not are_names else 0
    fewest = SOUNDS_OF_A_NAME if (roles[i] | roles[j]) & NAME else SOUNDS_OF_A_WORD
    return SAME_SOUND * sound_alike(int64(reading.sounds[x]), int64(reading.sounds[y]), fewest)


@inline
def _link_by_look(reading: Reading, token: int, partner: int, note: int) -> None:
    links = reading.links
    if links.strengths[token] < LOOK_STRENGTH:
        links.likeness[token] += LOOK_STRENGTH**2 - links.strengths[token] ** 2
        links.partners[token], links.strengths[token] = partner, LOOK_STRENGTH
        links.reasons[token], reading.notes[token] = SYNONYM, note


@kernel
def finish_links(reading: Reading) -> None:
    """Link the words that look alike, note the links of glosses, and find the closeness."""
    links, left, sentences = reading.links, reading.left, reading.tagged.sentences
    for pair in range(len(reading.closeness)):
        first, second, last = pair_bounds(left.offsets, pair)
        in_one_language = reading.tagged.same_language[pair] >= ONE_LANGUAGE
        for i in left.tokens[first:second]:
            for j in left.tokens[second:last]:
                note = _likeness_of_look(reading, int64(i), int64(j), in_one_language)
                if note != 0:
                    _link_by_look(reading, int64(i), int64(j), note)
                    _link_by_look(reading, int64(j), int64(i), note)
        start, _, end = pair_bounds(sentences.tokens.offsets, pair)
        total, count = np.float32(0), 0
        for token in range(start, end):
            if links.reasons[token] == SAME_STEM:
                reading.notes[token] = SAME_GLOSS
            if not sentences.roles[token] & STOP or links.reasons[token] == SAME_WORD:
                is_opposed = links.reasons[token] >= ANTONYM
                total += np.float32(0.5) if is_opposed else links.strengths[token]
                count += 1
        reading.closeness[pair] = total / np.float32(max(count, 1))


@inline
def _is_lone_number(reading: Reading, token: int, others: np.ndarray) -> bool:
    roles, values = reading.tagged.sentences.roles, reading.tagged.sentences.values
    is_lone = reading.notes[token] != SAME_QUANTITY
    for other in others:
        if roles[other] & NUMBER and values[other] == values[token]:
            is_lone = False
    return is_lone


@inline
def _lone_kind(reading: Reading, token: int, others: np.ndarray, in_one_language: bool) -> int:
    """Return NUMBER, NAME or _SIGN for such a word that the other side lacks, or else 0."""
    sentences, glosses, links = reading.tagged.sentences, reading.tagged.glosses, reading.links
    if sentences.roles[token] & NUMBER:
        return NUMBER if _is_lone_number(reading, token, others) else 0
    if reading.known.kinds[sentences.tokens.words[token]] < DIGIT:
        is_spelled = links.strengths[token] >= UNLIKE and glosses[links.partners[token]] != NO_GLOSS
        return 0 if is_spelled else _SIGN
    if not sentences.roles[token] & NAME or UNMATCHED < links.reasons[token] <= SYNONYM:
        return 0
    if links.strengths[token] < UNLIKE:
        return NAME
    partner = links.partners[token]
    are_known = glosses[token] != NO_GLOSS and glosses[partner] != NO_GLOSS
    if are_known and sentences.roles[partner] & NAME:
        return NAME if in_one_language or links.strengths[token] < SAME_NAME else 0
    return NAME if in_one_language and links.strengths[token] < SAME_NAME else 0


@inline
def _mark_lone_words(reading: Reading, pair: int, lone: np.ndarray, marks: np.ndarray) -> None:
    """Mark the numbers, names or symbols that one side lacks, if the other lacks one too.

    Where they are all that differs, one side's are enough.
    """
    first, second, last = pair_bounds(reading.left.offsets, pair)
    a, b = reading.left.tokens[first:second], reading.left.tokens[second:last]
    in_one_language = reading.tagged.same_language[pair] >= ONE_LANGUAGE
    of_a = of_b = others = names = 0
    for token in a:
        lone[token] = _lone_kind(reading, token, b, in_one_language)
        of_a, others = of_a | lone[token], others + (lone[token] == 0)
    for token in b:
        lone[token] = _lone_kind(reading, token, a, in_one_language)
        of_b, others = of_b | lone[token], others + (lone[token] == 0)
    differing = of_a & of_b if others > 0 else of_a | of_b
    for token in reading.left.tokens[first:last]:
        names += lone[token] == NAME
    if names > 2:  # These are more likely reworded than replaced, and German nouns are no names.
        differing &= ~NAME
    for token in reading.left.tokens[first:last]:
        if lone[token] & differing:
            marks[token] |= NUMBER_CONFLICT if lone[token] == NUMBER else DETAIL_CONFLICT


@inline
def _is_unlike(reading: Reading, token: int) -> bool:
    is_plain = reading.tagged.sentences.roles[token] & (STOP | NUMBER) == 0
    is_opposed = reading.links.reasons[token] == ANTONYM
    return is_plain and not is_opposed and reading.links.strengths[token] < UNLIKE


@inline
def _is_replaced_run(reading: Reading, tokens: np.ndarray) -> bool:
    """Say whether a side's few differing words stand together, and one of them has no match."""
    if len(tokens) > LONGEST_REPLACEMENT:
        return False
    has_unlike = False
    for token in tokens:
        has_unlike |= _is_unlike(reading, token)
    return has_unlike and tokens[len(tokens) - 1] - tokens[0] < len(tokens)


@inline
def _mark_replacements(reading: Reading, pair: int, marks: np.ndarray) -> None:
    """Mark words of one kind, such as two days, and a replacement that is the only difference.

    The second finds a name that has no gloss and no capital.
    """
    first, second, last = pair_bounds(reading.left.offsets, pair)
    a, b = reading.left.tokens[first:second], reading.left.tokens[second:last]
    is_replaced = reading.tagged.same_language[pair] >= ONE_LANGUAGE
    is_replaced &= _is_replaced_run(reading, a) and _is_replaced_run(reading, b)
    for token in reading.left.tokens[first:last]:
        is_of_a_kind = reading.links.reasons[token] == OTHER_OF_A_KIND
        if is_of_a_kind or (is_replaced and _is_unlike(reading, token)):
            marks[token] |= DETAIL_CONFLICT


@kernel
def review(reading: Reading, lone: np.ndarray, marks: np.ndarray) -> None:
    """Add the conflicts of numbers and details. Across languages, word order is no evidence."""
    for pair in range(len(reading.closeness)):
        if reading.closeness[pair] <= LEAST_CLOSENESS:
            continue
        if reading.tagged.same_language[pair] < ONE_LANGUAGE:
            start, _, end = pair_bounds(reading.tagged.sentences.tokens.offsets, pair)
            for token in range(start, end):
                marks[token] &= ~SWAP_CONFLICT & 0xFF
        _mark_lone_words(reading, pair, lone, marks)
        _mark_replacements(reading, pair, marks)
