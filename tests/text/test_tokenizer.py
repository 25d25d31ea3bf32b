from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sts_lib.text.characters import normalize
from sts_lib.text.plain import as_texts, plain_words
from sts_lib.text.tokenizer import split
from tests.reference import text as reference


def tokenize(strings, **options):
    texts = as_texts(strings)
    spans, data = split(texts, **options), texts.data.tobytes()
    tokens = [reference.straight(data[start:end].decode()) for start, end in spans.bounds.tolist()]
    return [tokens[start:end] for start, end in zip(spans.offsets, spans.offsets[1:], strict=False)]


@pytest.mark.parametrize(
    "text",
    [
        "They don't think it's Ann's, and we can't.",
        'She said, "Wait (please)!"',
        "It costs $3.50, or 1,200 yen, at 10:30.",
        "The U.S. team left the U.S.",
        "Well... the dogs' bowls -- all 'empty' now.",
        "I cannot go, I'm gonna stay; you'd wanna leave?",
        "DON'T SHOUT, THEY'LL HEAR",
        "a well-known and/or 50% #1 [sic] <b> R&D",
        "do n't , he said .",
    ],
)
def test_tokens_are_nltks(text):
    assert tokenize([text]) == [reference.tokenize(text)]


def test_tokens_agree_with_nltk_on_semeval(semeval):
    sentences = sorted({*semeval.a, *semeval.b})
    nltk = cache(reference.tokenize_as_written)
    ours = tokenize(sentences)
    as_written = sum(x == nltk(y) for x, y in zip(ours, sentences, strict=True)) / len(sentences)
    normalised = sum(
        x == nltk(reference.normalize(y)) for x, y in zip(ours, sentences, strict=True)
    ) / len(sentences)
    print(f"{len(sentences)} sentences: {as_written:.2%} as written, {normalised:.2%} normalised")
    assert normalised >= 0.999
    assert as_written >= 0.995


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        ("It isn’t “open”", 'It isn\'t "open"'),
        ("ten\u00a0euros\u2028now", "ten euros now"),
        ("cafe\u0301 ﬁne", "café fine"),
        ("soft\u00adware\u200b", "software"),
        ("€15", "€ 15"),
    ],
)
def test_lookalikes_give_the_same_tokens(typed, plain):
    assert tokenize([typed]) == tokenize([plain])


def test_plain_forms_drop_case_accents_and_a_closing_stop():
    assert plain_words(["CAFÉ in York. Ωμέγα ..."]) == [("cafe", "in", "york", "ωμεγα", "...")]


def test_compounds_split_only_beside_letters():
    assert tokenize(["well-known 3-4 and/or 1/2 5-year"], split_compounds=True) == [
        ["well", "-", "known", "3-4", "and", "/", "or", "1/2", "5", "-", "year"]
    ]


@given(st.text() | st.text("ab'n\"t`.,:-/ 1é"), st.booleans())
def test_no_character_is_lost_or_invented(text, split_compounds):
    texts = as_texts([text])
    tokens = b"".join(
        texts.data[start:end].tobytes() for start, end in split(texts, split_compounds).bounds
    )
    assert tokens.decode() == "".join(c for c in normalize(text) if c > " " and c != "\x7f")
