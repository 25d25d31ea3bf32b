"""Gives each word a key of its consonants, by which a name is known in another script.

A letter's sound is read from its name in Unicode: PE, PI, PA and PEH all start with P. Sounds that
languages exchange are one class, as in Soundex.
"""

import unicodedata

import numpy as np

from sts_lib.compiled import inline, int64, kernel
from sts_lib.lexicon.strings import Strings, bytes_of
from sts_lib.text.characters import decode

CLASSES = ("BFPVW", "CGJKQSXZ", "DT", "LR", "M", "N")
BITS, MOST_SOUNDS = 3, 10
LONGEST_ENDING = 2
"""A name may have this many more sounds on one side, as the ending of a case."""
_CLASS_OF = {letter: number for number, x in enumerate(CLASSES, 1) for letter in x}
_LAST = (1 << BITS) - 1
_WITH_SOUNDS = (range(0x1100), range(0x1E00, 0x1F00), range(0x3040, 0x3100), range(0xAC00, 0xD7A4))


def _sounds(character: str) -> int:
    """Return a letter's class, or the two of a Korean syllable with the first one lowest."""
    name = unicodedata.name(character, "").partition(" WITH ")[0]
    last = name.rpartition(" ")[2]
    if not character.isalpha() or last in ("SIGN", "MARK"):
        return 0
    if "SYLLABLE" not in name and len(last) > 2:  # EL and EM are read whole.
        last = last[0]
    first, second, *_ = *dict.fromkeys(_CLASS_OF[x] for x in last if x in _CLASS_OF), 0, 0
    return first | second << BITS


_SOUNDS = np.zeros(_WITH_SOUNDS[-1].stop, np.uint8)
for _codes in _WITH_SOUNDS:
    _SOUNDS[_codes] = [_sounds(chr(code)) for code in _codes]


@kernel
def fill_sounds(words: Strings, first: int, count: int, out: np.ndarray) -> None:
    """A key has the word's first classes, the last one lowest, and no class twice in a row."""
    for word in range(first, count):
        text, at, key = bytes_of(words, word), 0, 0
        while at < len(text):
            code, size = decode(text, at)
            at, sounds = at + size, int64(_SOUNDS[code]) if code < len(_SOUNDS) else 0
            while sounds != 0:
                if sounds & _LAST != key & _LAST and not has_sounds(key, MOST_SOUNDS):
                    key = key << BITS | sounds & _LAST
                sounds >>= BITS
        out[word] = key


@inline
def has_sounds(key: int, count: int) -> bool:
    return key >> BITS * (count - 1) != 0


@inline
def sound_alike(x: int, y: int, fewest: int) -> bool:
    """Say whether two keys are equal but for an ending, and share at least `fewest` sounds."""
    shorter, longer, alike = min(x, y), max(x, y), False
    for ending in range(LONGEST_ENDING + 1):
        alike |= longer >> BITS * ending == shorter and has_sounds(shorter, fewest + min(ending, 1))
    return alike
