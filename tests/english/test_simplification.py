import pytest

from sts_lib.english.simplification import ParaphraseRows, simplify
from sts_lib.lexicon.paraphrase_table import ParaphraseTable, paraphrases_part
from sts_lib.lexicon.part import Credit
from sts_lib.text.plain import as_texts
from sts_lib.text.vocabulary import Vocabulary

RULES = [
    ("cross-disciplinary", "interdisciplinary"),
    ("passed away", "died"),
    ("away", "off"),
    ("the car", "car"),
    ("quit", "gave it up"),
]


def simplified(a, b):
    part = paraphrases_part(
        [(tuple(x.split()), tuple(y.split())) for x, y in RULES], Credit("", "")
    )
    vocabulary = Vocabulary()
    rows = ParaphraseRows(vocabulary, ParaphraseTable.from_part(part))
    tokens = simplify(vocabulary.tokenize(as_texts([a, b])), rows)
    words = [vocabulary.spellings.text(spelling) for spelling in tokens.spellings]
    return " ".join(words[: tokens.offsets[1]]), " ".join(words[tokens.offsets[1] :])


@pytest.mark.parametrize(
    ("a", "b", "new_a"),
    [
        (
            "Our research is cross-disciplinary .",
            "The study was interdisciplinary .",
            "Our research is interdisciplinary .",
        ),
        ("He passed away", "He died far off", "He died"),
        ("He PASSED AWAY", "He lived", "He PASSED AWAY"),
        ("the carpet", "a car", "the carpet"),
        ("the car stops", "a car stops", "car stops"),
        ("I quit", "I gave it up", "I gave it up"),
        ("far away", "away and off", "far away"),
    ],
)
def test_the_likelier_phrase_replaces_the_other_in_either_order(a, b, new_a):
    assert simplified(a, b) == (new_a, b)
    assert simplified(b, a) == (b, new_a)
