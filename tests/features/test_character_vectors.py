"""Words that the lexicon lacks are compared by their characters."""

import pytest

from tests.verdicts import KEPT_FROM, score

UNRELATED = [
    "[👍|👎]",
    "[🎉🎂|🚗🔧]",
    "[我妹妹喜欢在河边画画|这家工厂去年生产了很多汽车]",
    "[明日は雨が降るそうです|この本はとても高かった]",
    "[Моя сестра любит рисовать у реки|Этот завод выпустил много машин зимой]",
    "[Η αδελφή μου ζωγραφίζει|Το εργοστάσιο έκλεισε χθες]",
    "[أختي تحب الرسم|أغلق المصنع أمس]",
    "[xqzv wkjf brrtp|plmk zzgh vvodn]",
]
NEARLY_THE_SAME = [
    "👍 👍[| 👍]",
    "我妹妹[|很]喜欢在河边画画",
    "Моя сестра [|очень ]любит рисовать у реки",
    "Моя [сестра|сестрёнка] любит рисовать у реки",
    "Η αδελφή μου [ζωγραφίζει|ζωγράφιζε] στο ποτάμι",
]


@pytest.mark.parametrize("pair", UNRELATED)
def test_unrelated_texts_score_low(softalign_2, pair):
    assert score(softalign_2, pair) < 2


@pytest.mark.parametrize("pair", NEARLY_THE_SAME)
def test_nearly_the_same_texts_score_high(softalign_2, pair):
    assert score(softalign_2, pair) >= KEPT_FROM


def test_another_emoji_costs_more_than_the_same_one_twice(softalign_2):
    twice, other = (score(softalign_2, f"New kiln [👍|{x}]") for x in ("👍 👍", "👎"))
    assert twice > other + 0.3
