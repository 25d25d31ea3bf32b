import html
from html.entities import name2codepoint

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sts_lib.text.characters import normalize
from sts_lib.text.mending import mended
from sts_lib.text.plain import as_texts


def mend(*strings):
    data, starts, ends = mended(as_texts(strings))
    return [data[start:end].tobytes().decode() for start, end in zip(starts, ends, strict=True)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("salt &amp; vinegar", "salt & vinegar"),
        ("salt & amp ; vinegar", "salt & vinegar"),
        ("salt &amp;amp;amp; vinegar", "salt & vinegar"),
        ("&amp;lt;b&amp;gt;", "<b>"),
        ("&quot;Halt&quot;", '"Halt"'),
        ("&ldquo;Halt&rdquo;", '"Halt"'),
        ("Ida&apos;s, Ida&#39;s, Ida&#039;s, Ida&#x27;s", "Ida's, Ida's, Ida's, Ida's"),
        ("Ida&#8217;s and Ida&#146;s", "Ida's and Ida's"),
        ("caf&eacute;&nbsp;noir", "café noir"),
        ("&#x1F44D; &#128078;", "👍 👎"),
        ("Ida &apos;s kiln", "Ida's kiln"),
        ("Ida ' s kiln", "Ida's kiln"),
        ("they don ' t glaze", "they don't glaze"),
        ("we' ll fire it", "we'll fire it"),
        ("a wood @-@ fired kiln", "a wood-fired kiln"),
        ("1 @,@ 250 pots at 2 @.@ 5 each", "1,250 pots at 2.5 each"),
        ("at 6 : 45", "at 6:45"),
        ("2 . 5 litres", "2.5 litres"),
        ("7 , 000 tiles", "7,000 tiles"),
        ("7 500 tiles", "7,500 tiles"),
        ("1 250 000 tiles", "1,250,000 tiles"),
        ("09:00-11:30", "09:00 11:30"),
        ("x ≤ 3 and y ≥ 4", "x < 3 and y > 4"),
        ("½ cup", "1/2 cup"),
    ],
)
def test_escapes_and_stray_spaces_are_undone(text, expected):
    assert mend(text) == [expected]


@pytest.mark.parametrize(
    "text",
    [
        *("", "&", "&;", "&#;", "&#x;", "&amp", "&nosuch;", "&#xD800;", "&#1114112;", "&#12ab;"),
        "R&D; then Q&A",
        "fish & chips; peas",
        "the potters' wheels",
        "she said 'stop' twice",
        "write to ida @ home",
        "rooms 3 , 4 and 5",
        "in 1987 . 40 came",
        "in 1987 400 came",
        "ring 555 867 5309",
        "it ended 3 : 1",
        "pages 10-12",
        "marked † or ←",
    ],
)
def test_other_text_stays(text):
    assert mend(text) == [text]


def test_every_name_of_html_4_is_read():
    escaped = [f"x&{name};x" for name in name2codepoint]
    assert mend(*escaped) == mend(*map(html.unescape, escaped))


@pytest.mark.parametrize("form", ["&#{};", "&#x{:x};", "&#X{:X};", "&#{:05};", "&#x{:04x};"])
def test_a_number_is_read_as_its_character_would_be(form):
    codes = [*range(32, 256), *range(0x2000, 0x2030), 0x416, 0x2264, 0x6771, 0x1F44D]
    escaped = [f"x{form.format(code)}x" for code in codes if code != 127]
    found, expected = mend(*escaped), mend(*map(html.unescape, escaped))
    assert [x for x, y, z in zip(escaped, found, expected, strict=True) if y != z] == []


PLAIN = st.characters(categories=["L", "N", "So"]).filter(lambda x: normalize(x) == x)
ESCAPES = (
    st.sampled_from(sorted(set(name2codepoint) - {"amp"})).map("&{};".format)
    | PLAIN.map(ord).map("&#{};".format)
    | PLAIN.map(ord).map("&#x{:x};".format)
)


@settings(max_examples=200)
@given(st.lists(ESCAPES | st.sampled_from(["kiln", " ", ";", "#", "é"]), max_size=8).map("|".join))
def test_generated_escapes_are_read_as_python_reads_them(text):
    assert mend(text) == mend(html.unescape(text))


FRAGMENTS = st.sampled_from([*"&;#x'@-,.:s1≤é   ", "amp", "&amp;", "&#", "39", "000", " @-@"])


@settings(max_examples=300)
@given(st.lists(st.lists(FRAGMENTS, max_size=12).map("".join), min_size=1, max_size=4))
def test_fuzzed_texts_are_mended_alone_and_never_grow(texts):
    together = mend(*texts)
    assert together == [mend(text)[0] for text in texts]
    assert all(len(x.encode()) <= len(y.encode()) for x, y in zip(together, texts, strict=True))
