"""Stems a row of 16-bit characters as Porter (1980) does, with NLTK's extensions."""

import numpy as np

from sts_lib.compiled import inline, int64
from sts_lib.compiled.simd import count_bits

_SUFFIX, _SUFFIX_LENGTH, _ENDING, _ENDING_LENGTH = range(4)
_IS_VOWEL = np.isin(np.arange(129), list(b"aeiou"))
_E, _I, _L, _S, _T, _W, _X, _Y, _Z = b"eilstwxyz"


def _pack(text: str) -> int:
    return int.from_bytes(text.encode())


def _rules(rules: str) -> np.ndarray:
    """Make a row of each `suffix:ending`. Characters are packed into an integer."""
    pairs = [rule.split(":") for rule in rules.split()]
    return np.array([(_pack(old), len(old), _pack(new), len(new)) for old, new in pairs])


_IRREGULAR = _rules(
    "sky:sky skies:sky dying:die lying:lie tying:tie news:news innings:inning inning:inning "
    "outings:outing outing:outing cannings:canning canning:canning howe:howe proceed:proceed "
    "exceed:exceed succeed:succeed"
)
_PLURALS = _rules("sses:ss ies:i ss:ss s:")
_PARTICIPLES = _rules("ed: ing:")
_RESTORED_E = _rules("at:ate bl:ble iz:ize")
_STEP_2 = _rules(
    "ational:ate tional:tion enci:ence anci:ance izer:ize bli:ble entli:ent eli:e ousli:ous "
    "ization:ize ation:ate ator:ate alism:al iveness:ive fulness:ful ousness:ous aliti:al "
    "iviti:ive biliti:ble fulli:ful"
)
_STEP_3 = _rules("icate:ic ative: alize:al iciti:ic ical:ic ful: ness:")
_STEP_4 = _rules(
    "al: ance: ence: er: ic: able: ible: ant: ement: ment: ent: ou: ism: ate: iti: ous: ive: ize:"
)
_IES, _IED, _EED, _ALLI, _LOGI, _ION = map(_pack, ("ies", "ied", "eed", "alli", "logi", "ion"))
_NO_RULE = -1


@inline
def _tail(word: np.ndarray, length: int) -> int:
    """Pack the last eight characters into an integer."""
    packed = 0
    for position in range(max(length - 8, 0), length):
        packed = packed << 8 | min(word[position], 127)
    return packed


@inline
def _ends_with(tail: int, suffix: int, length: int) -> bool:
    return (tail ^ suffix) << (64 - 8 * length) == 0


@inline
def _first_rule(rules: np.ndarray, tail: int) -> int:
    for rule in range(len(rules)):
        if _ends_with(tail, rules[rule, _SUFFIX], rules[rule, _SUFFIX_LENGTH]):
            return rule
    return _NO_RULE


@inline
def _apply(rules: np.ndarray, rule: int, word: np.ndarray, length: int) -> int:
    length += rules[rule, _ENDING_LENGTH] - rules[rule, _SUFFIX_LENGTH]
    for back in range(rules[rule, _ENDING_LENGTH]):
        word[length - 1 - back] = rules[rule, _ENDING] >> 8 * back & 0xFF
    return length


@inline
def _vowels(word: np.ndarray, length: int) -> int:
    """Return a mask with bit i set if character i is a vowel, which y is after a consonant."""
    vowels, after_consonant = 0, False
    for position in range(length):
        is_vowel = _IS_VOWEL[min(word[position], 128)] | ((word[position] == _Y) & after_consonant)
        vowels |= int64(is_vowel) << position
        after_consonant = not is_vowel
    return vowels


@inline
def _measure(word: np.ndarray, length: int) -> int:
    """Count how often a consonant follows a vowel, which is Porter's m."""
    vowels = _vowels(word, length)
    return count_bits(vowels << 1 & ~vowels & (1 << length) - 1)


@inline
def _ends_in_short_syllable(word: np.ndarray, length: int) -> bool:
    vowels = _vowels(word, length)
    if length < 3:
        return length == 2 and vowels == 0b01
    return vowels >> (length - 3) == 0b010 and not _W <= word[length - 1] <= _Y


@inline
def _replace_suffix(rules: np.ndarray, word: np.ndarray, length: int, measure_over: int) -> int:
    rule = _first_rule(rules, _tail(word, length))
    if rule != _NO_RULE and _measure(word, length - rules[rule, _SUFFIX_LENGTH]) > measure_over:
        return _apply(rules, rule, word, length)
    return length


@inline
def _strip_participle(word: np.ndarray, length: int) -> int:
    tail = _tail(word, length)
    if _ends_with(tail, _IED, 3):
        return length - (1 if length == 4 else 2)
    if _ends_with(tail, _EED, 3):
        return length - 1 if _measure(word, length - 3) > 0 else length
    rule = _first_rule(_PARTICIPLES, tail)
    if rule == _NO_RULE or _vowels(word, length - _PARTICIPLES[rule, _SUFFIX_LENGTH]) == 0:
        return length
    length -= _PARTICIPLES[rule, _SUFFIX_LENGTH]
    last = word[length - 1]
    if _first_rule(_RESTORED_E, _tail(word, length)) == _NO_RULE:
        if length > 1 and last == word[length - 2] and _vowels(word, length) >> (length - 1) == 0:
            return length if int64(last) in (_L, _S, _Z) else length - 1
        if _measure(word, length) != 1 or not _ends_in_short_syllable(word, length):
            return length
    word[length] = _E
    return length + 1


@inline
def stem(word: np.ndarray, length: int) -> int:
    """Stem the lower-case `word[:length]` in place, and return its new length, at most 62."""
    if length <= 2:
        return length
    tail = _tail(word, length)
    rule = _first_rule(_IRREGULAR, tail)
    if rule != _NO_RULE and _IRREGULAR[rule, _SUFFIX_LENGTH] == length:
        return _apply(_IRREGULAR, rule, word, length)

    if length == 4 and _ends_with(tail, _IES, 3):
        length -= 1
    else:
        length = _replace_suffix(_PLURALS, word, length, -1)
    length = _strip_participle(word, length)
    if length > 2 and word[length - 1] == _Y and _vowels(word, length - 1) >> (length - 2) == 0:
        word[length - 1] = _I

    if _ends_with(_tail(word, length), _ALLI, 4) and _measure(word, length - 4) > 0:
        length -= 2
    if _ends_with(_tail(word, length), _LOGI, 4):
        if _measure(word, length - 3) > 0:
            length -= 1
    else:
        length = _replace_suffix(_STEP_2, word, length, 0)
    length = _replace_suffix(_STEP_3, word, length, 0)
    if not _ends_with(_tail(word, length), _ION, 3):
        length = _replace_suffix(_STEP_4, word, length, 1)
    elif _measure(word, length - 3) > 1 and _S <= word[length - 4] <= _T:
        length -= 3

    if length > 0 and word[length - 1] == _E:
        measure = _measure(word, length - 1)
        if measure > 1 or (measure == 1 and not _ends_in_short_syllable(word, length - 1)):
            length -= 1
    if length > 1 and word[length - 1] == word[length - 2] == _L and _measure(word, length - 1) > 1:
        length -= 1
    return length
