import pytest

from sts_lib import StsError
from sts_lib.lexicon.paraphrase_table import ParaphraseTable
from sts_lib.lexicon.part import Credit
from sts_lib.sources.concepts import Counts, build_concepts
from sts_lib.sources.word_pairs import build_word_pairs
from sts_lib.sources.wordnet import build_wordnet
from tests.reference.lexicon import read_rules

CREDIT = Credit("", "")


def test_the_shipped_wordnet_is_what_its_builder_makes(nltk_wordnet, shipped_parts):
    assert build_wordnet(nltk_wordnet).hash == shipped_parts["wordnet"].hash


def test_so_are_the_shipped_concepts(nltk_wordnet, shipped_parts):
    built = build_concepts(nltk_wordnet, shipped_parts["wordnet"])
    assert built.hash == shipped_parts["concepts"].hash


@pytest.mark.parametrize(
    ("lines", "cause"), [(["wnver::x", "1740 5"], "Line 2"), (["1740n 9 ROOT"], "verb roots")]
)
def test_damaged_counts_are_refused(lines, cause):
    with pytest.raises(StsError, match=cause):
        Counts.read(lines, CREDIT)


def test_word_pairs_keep_the_commoner_side_and_the_meaning(nltk_wordnet):
    changes = [
        "valid\tinvalid",
        "hot\tcold",
        "not\tnow",
        "monday\ttuesday",
        "two\tthree",
        "1st\t2nd",
    ]
    lines = ["Car\tauto\r", "much\ta lot", "", "malformed", "same\tsame", *changes]
    part = build_word_pairs(lines, ["A car.", "A lot, a lot, much."], nltk_wordnet, CREDIT)
    assert read_rules(ParaphraseTable.from_part(part)) == {
        ("auto",): {("car",)},
        ("much",): {("a", "lot")},
    }
    with pytest.raises(StsError, match="with a tab between"):
        build_word_pairs(["car,auto"], [], nltk_wordnet, CREDIT)
