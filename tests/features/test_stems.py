import pytest
from hypothesis import given
from hypothesis import strategies as st
from nltk.stem import PorterStemmer

from sts_lib.features.stems import LENGTH, stem_rows
from sts_lib.lexicon.wordnet import WordNet
from sts_lib.text.vocabulary import Vocabulary

SUFFIXES = "s ies ied eed ed ing y alli logi ational tion ion ness ful ize e ll sses ement".split()


def stems_of(words):
    vocabulary = Vocabulary()
    ids = vocabulary.ids(words)
    stems = stem_rows(vocabulary).update()
    return ["".join(map(chr, stems.letters[i, : stems.facts[i, LENGTH]])) for i in ids]


def test_stems_are_nltks_for_all_of_wordnet(shipped_parts):
    words = [
        word for word in WordNet.from_part(shipped_parts["wordnet"]).forms.texts() if word.isalpha()
    ]
    words += [word + suffix for word in words[::400] for suffix in SUFFIXES]
    assert stems_of(words) == list(map(PorterStemmer().stem, words))


@given(
    st.lists(st.tuples(st.text("aeyblstwzж", max_size=6), st.sampled_from(SUFFIXES)).map("".join))
)
def test_stems_are_nltks_for_invented_words(words):
    assert stems_of(words) == list(map(PorterStemmer().stem, words))


@pytest.mark.parametrize(
    ("word", "stem"), [("country", "countri"), ("skies", "sky"), ("x" * 500, "x" * 32)]
)
def test_examples(word, stem):
    assert stems_of([word]) == [stem]
