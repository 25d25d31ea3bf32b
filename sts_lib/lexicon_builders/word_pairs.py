"""The `paraphrases` part, from a list of pairs that has no probabilities."""

import logging
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from typing import Any

from sts_lib.english import words as english
from sts_lib.errors import StsError
from sts_lib.lexicon.paraphrase_table import LONGEST_PHRASE, Phrase, paraphrases_part
from sts_lib.lexicon.part import Credit, Part
from sts_lib.lexicon_builders.stop_words import NEGATION_WORDS
from sts_lib.text.plain import plain_words

_FIXED_MEANING = {
    *NEGATION_WORDS,
    *english.CARDINALS,
    *english.ORDINALS,
    *english.DAYS,
    *english.MONTHS,
}
_NEGATIVE_PREFIXES = ("un", "in", "im", "il", "ir", "dis", "non", "non-", "anti", "anti-")

log = logging.getLogger(__name__)


def build_word_pairs(
    lines: Iterable[str], text: Sequence[str], wordnet: Any, credit: Credit
) -> Part:
    """Of two tab-separated phrases, the one more frequent in `text` replaces the other.

    Such lists pair valid with invalid and Monday with Tuesday, so pairs that change the meaning
    are dropped: antonyms, negation words, numbers, days and months.
    """
    rows = [line.rstrip("\r\n").split("\t") for line in lines if line.strip()]
    phrases = plain_words([phrase for row in rows if len(row) == 2 for phrase in row])
    pairs = [
        (one, other)
        for one, other in zip(phrases[::2], phrases[1::2], strict=True)
        if _is_phrase(one) and _is_phrase(other) and one != other
    ]
    if not pairs:
        raise StsError(
            "The pair list has no line of two different words or phrases with a tab between."
        )
    opposes = partial(_opposes, cache(wordnet.synsets))
    kept = [
        (x, y) for x, y in pairs if not (_has_fixed_meaning(x, y) or opposes(x, y) or opposes(y, x))
    ]
    log.info(
        "Of %d lines, %d are not two different phrases, %d change the meaning, and %d are kept.",
        len(rows),
        len(rows) - len(pairs),
        len(pairs) - len(kept),
        len(kept),
    )
    counts = _count_phrases(text, {phrase for pair in kept for phrase in pair})

    def preference(phrase: Phrase) -> tuple[int, int, Phrase]:
        return counts[phrase], -len("".join(phrase)), phrase

    return paraphrases_part(
        [(min(pair, key=preference), max(pair, key=preference)) for pair in kept], credit
    )


def _is_phrase(words: Phrase) -> bool:
    return len(words) <= LONGEST_PHRASE and any(character.isalnum() for character in "".join(words))


def _has_fixed_meaning(one: Phrase, other: Phrase) -> bool:
    changed = set(one) ^ set(other)
    return any(word in _FIXED_MEANING or any(map(str.isdigit, word)) for word in changed)


def _opposes(synsets: Callable[[str], list[Any]], phrase: Phrase, other_phrase: Phrase) -> bool:
    word, other = "_".join(phrase), "_".join(other_phrase)
    if word.endswith(other) and word.removesuffix(other) in _NEGATIVE_PREFIXES:
        return True
    senses, others = set(synsets(word)), set(synsets(other))
    antonyms = (each for sense in senses for lemma in sense.lemmas() for each in lemma.antonyms())
    return not senses & others and any(antonym.synset() in others for antonym in antonyms)


def _count_phrases(text: Sequence[str], phrases: set[Phrase]) -> Counter[Phrase]:
    lengths = {len(phrase) for phrase in phrases}
    first_words = {phrase[0] for phrase in phrases if len(phrase) > 1}
    return Counter(
        words[start : start + length]
        for words in plain_words(text)
        for start, word in enumerate(words)
        for length in (lengths if word in first_words else (1,))
        if start + length <= len(words) and words[start : start + length] in phrases
    )
