"""The `word_lists` part: a stop list, with the additions and the negation words of Jimenez §2.2."""

from collections.abc import Iterable

from sts_lib.lexicon.part import Credit, Part
from sts_lib.lexicon.word_lists import word_lists_part

ADDED_STOP_WORDS = "should now 's 't 've something would also".split()
NEGATION_WORDS = (
    "not n't nor null neither barely scarcely hardly no none nobody nowhere nothing never without"
).split()


def build_word_lists(stop_words: Iterable[str], credit: Credit) -> Part:
    stop = [word.strip().lower() for word in stop_words if word.strip()]
    return word_lists_part([*stop, *ADDED_STOP_WORDS], NEGATION_WORDS, credit)
