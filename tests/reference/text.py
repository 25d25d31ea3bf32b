"""Tokens, on NLTK."""

import unicodedata
from functools import cache

from nltk.tokenize import NLTKWordTokenizer

from sts_lib.text.characters import normalize
from sts_lib.text.plain import as_texts
from sts_lib.text.tokenizer import split


def tokenize(text):
    return tokenize_as_written(normalize(text))


def tokenize_as_written(text):
    return [straight(token) for token in NLTKWordTokenizer().tokenize(text)]


def straight(token):
    return {"``": '"', "''": '"', "“": '"', "”": '"', "‘": "'", "’": "'"}.get(token, token)


def is_word(token):
    return any(character.isalnum() or ord(character) > 0xFFFF for character in token)


@cache
def plain(token):
    """Lower case, without accents or a closing full stop."""
    token = "".join(map(_unaccented, token))
    return token.removesuffix(".") if is_word(token) else straight(token)


def _unaccented(character):
    parts = [
        c for c in unicodedata.normalize("NFD", character.lower()) if not 0x300 <= ord(c) < 0x370
    ]
    return parts[0] if len(parts) == 1 and ord(character) < 0x2000 else character


def ordered_tokens(a, b):
    """A pair in byte order, in our own tokens: softalign splits compounds, which NLTK cannot."""
    texts = as_texts(sorted([a, b], key=lambda text: normalize(text).encode()))
    offsets, bounds = split(texts, split_compounds=True)
    tokens = [texts.data[start:end].tobytes().decode() for start, end in bounds]
    return tokens[: offsets[1]], tokens[offsets[1] :]
