"""Gives tokens as Python strings, for the builders and checks that are not on the scoring path."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from sts_lib.compiled.arrays import read_only
from sts_lib.text.characters import normalize
from sts_lib.text.tokenizer import Texts
from sts_lib.text.vocabulary import Vocabulary

_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")


def as_texts(strings: Sequence[str]) -> Texts:
    encoded = [normalize(string).encode() for string in strings]
    bounds = np.cumsum([0, *map(len, encoded)])
    return Texts(read_only(np.frombuffer(b"".join(encoded), np.uint8)), bounds[:-1], bounds[1:])


def plain_words(strings: Sequence[str]) -> list[tuple[str, ...]]:
    """Return each string's tokens, in plain form."""
    vocabulary = Vocabulary()
    tokens = vocabulary.tokenize(as_texts(strings))
    spelled = [vocabulary.words.text(word) for word in range(vocabulary.word_count)]
    words = [spelled[word] for word in tokens.words.tolist()]
    bounds = tokens.offsets.tolist()
    return [tuple(words[start:end]) for start, end in pairwise(bounds)]


def sentence_key(text: str) -> str:
    """Return a key that is equal for texts that differ in case, accents, spacing or punctuation."""
    return _NOT_ALPHANUMERIC.sub("", unicodedata.normalize("NFKD", text).casefold())
