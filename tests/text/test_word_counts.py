from sts_lib.text.pairs import Pairs, text_columns
from sts_lib.text.word_counts import word_counts


def test_words_are_counted_without_punctuation():
    pairs = Pairs.of(*text_columns(["Well , it's well-known\u00a0now .", None], ["...", "a"]))
    assert [sorted(row) for row in word_counts(pairs).tolist()] == [[0, 4], [0, 0]]
