import itertools

import pytest

from sts_lib.text.duplicate_keys import duplicate_keys
from sts_lib.text.pairs import Pairs, text_columns


def keys_of(a, b):
    return duplicate_keys(Pairs.of(*text_columns(a, b)))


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
        (("owes -$7", "x"), ("owes $7", "x"), False),
        (("owes -€7", "x"), ("owes €7", "x"), False),
        (("owes $-7", "x"), ("owes $7", "x"), False),
        (("cheap - $7", "x"), ("cheap, $7", "x"), True),
        (("take .25 g", "x"), ("take 25 g", "x"), False),
        (("-.25", "x"), (".25", "x"), False),
        (("No.7, so...8", "x"), ("no 7 so 8.", "x"), True),
        (("दिन", "x"), ("दान", "x"), False),
        (("ดี", "x"), ("ดู", "x"), False),
        (("I ❤\ufe0f it", "x"), ("I ❤ it", "x"), True),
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
    keys = keys_of(*map(list, zip(first, second, strict=True)))
    assert (keys[0] == keys[1]).tolist() == [same, same]


def test_similar_pairs_share_neither_half_of_a_key():
    texts = ["".join(letters) for letters in itertools.product("ab1", repeat=5)]
    pairs = list(itertools.combinations_with_replacement(texts, 2))
    keys = keys_of(*map(list, zip(*pairs, strict=True)))
    assert [len(set(half)) for half in keys.T] == [len(pairs)] * 2
