"""Stored string tables must answer alike on every CPU."""

import numpy as np
import pytest

from sts_lib.compiled import kernel
from sts_lib.lexicon.strings import Strings, bytes_of, find, hash_of


@kernel
def hashes(table, out):
    for string in range(len(out)):
        out[string] = hash_of(bytes_of(table, string))


@kernel
def own_ids(table, out):
    for string in range(len(out)):
        out[string] = find(table, bytes_of(table, string))


def plain_hash(text):
    state = sum(byte * 257**place for place, byte in enumerate(text.encode()[::-1])) % 2**64
    return (state ^ state >> 29) * 0x2545F4914F6CDD1D % 2**64 >> 32


def test_the_hash_is_the_stored_one():
    """From nine bytes on, the polynomial passes 64 bits."""
    texts = [("impossible é" * 9)[:length] for length in range(100)]
    hashes(Strings.of(texts), found := np.empty(len(texts), np.int64))
    assert found.tolist() == list(map(plain_hash, texts))


@pytest.mark.parametrize(
    ("part", "name"), [("wordnet", "forms"), ("vectors", "entries"), ("paraphrases", "words")]
)
def test_every_shipped_word_is_found(shipped_parts, part, name):
    table = shipped_parts[part].strings(name)
    own_ids(table, found := np.empty(len(table.offsets) - 1, np.int64))
    assert (found == np.arange(len(found))).all()
