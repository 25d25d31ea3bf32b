"""Tokens, on NLTK."""

import unicodedata
from functools import cache

from nltk.tokenize import NLTKWordTokenizer

from sts_lib.text.characters import normalize


def tokenize(text):
    return [straight(token) for token in NLTKWordTokenizer().tokenize(normalize(text))]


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
