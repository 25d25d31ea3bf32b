import itertools

import pytest

from sts_lib.text.outline import Outline
from sts_lib.text.pairs import Pairs, text_columns


def outline(a, b):
    return Outline.of(Pairs.of(*text_columns(a, b)))


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        (("A dog.", "A cat"), ("a CAT!", "a dog"), True),
        (("I don’t know", "Café"), ("i do n't know .", "cafe\u0301"), True),
        (("1.5 m", "x"), ("1,5m", "x"), True),
        (("1.5 m", "x"), ("15 m", "x"), False),
        (("-5 m", "x"), ("5 m", "x"), False),
        (("at -5", "x"), ("at −5", "x"), True),
        (("B-52s, 3-4 - so", "x"), ("B 52s 3 4 so -", "x"), True),
        (("$5", "x"), ("€5", "x"), False),
        (("$5 or 5%", "x"), ("$ 5 or 5 %", "x"), True),
        (("in C++", "x"), ("in C#", "x"), False),
        (("a b", "c"), ("a", "b c"), False),
        (("a", "a"), ("b", "b"), False),
        (("dog bites man", "x"), ("man bites dog", "x"), False),
        (("今天", "x"), ("明天", "x"), False),
        (("fine 🙂", "x"), ("fine 🙁", "x"), False),
    ],
)
def test_keys(first, second, same):
    keys = outline(*map(list, zip(first, second, strict=True))).keys
    assert (keys[0] == keys[1]).tolist() == [same, same]


def test_similar_pairs_share_neither_half_of_a_key():
    texts = ["".join(letters) for letters in itertools.product("ab1", repeat=5)]
    pairs = list(itertools.combinations_with_replacement(texts, 2))
    keys = outline(*map(list, zip(*pairs, strict=True))).keys
    assert [len(set(half)) for half in keys.T] == [len(pairs)] * 2


def test_words_are_counted_without_punctuation():
    words = outline(["Well , it's well-known\u00a0now .", None], ["...", "a"]).words
    assert [sorted(row) for row in words.tolist()] == [[0, 4], [0, 0]]
