import pytest

from sts_lib.models.explain.markup import paragraph
from sts_lib.models.explain.scripts import columns_of, without_needless_spaces
from sts_lib.models.explain.word_spans import word_spans


@pytest.mark.parametrize(
    ("text", "attributes"),
    [
        ("iPhone الجديد يصل غدا.", 'dir="rtl"'),
        ("15 חתולים", 'dir="rtl"'),
        ("שלום means peace.", 'dir="ltr"'),
        ("2 + 2", 'dir="ltr"'),
        ("我喜欢它", 'dir="ltr"'),
        ("本を読む", 'dir="ltr" lang="ja"'),
        ("กินข้าว", 'dir="ltr" lang="th"'),
    ],
)
def test_a_text_has_the_direction_of_most_of_its_words(text, attributes):
    assert paragraph(text) == f"<p {attributes}>{text}</p>"


def test_only_words_of_unspaced_scripts_are_joined():
    assert without_needless_spaces("那 部 电影 in 3D กิน ข้าว 한 권") == "那部电影 in 3D กินข้าว 한 권"


def test_a_terminal_gives_an_ideograph_two_columns_and_a_mark_none():
    assert [columns_of(text) for text in ("cat", "电影", "ข้าว")] == [3, 4, 3]


def test_half_width_katakana_is_found_in_the_text_as_it_was_written():
    assert word_spans("ﾊﾟﾝを", ["パン", "を"]) == [(0, 3), (3, 4)]
