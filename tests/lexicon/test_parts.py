"""The stored format, look-ups in it, and parts that are damaged or hostile."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sts_lib import StsError
from sts_lib.compiled.arrays import Ragged
from sts_lib.features.alignment.feature_set import AlignmentFeatures
from sts_lib.features.featurizer import Featurizer
from sts_lib.features.senses import SenseRows
from sts_lib.lexicon.paraphrase_table import paraphrases_part
from sts_lib.lexicon.part import Credit, Part
from sts_lib.lexicon.strings import Strings
from sts_lib.lexicon.taxonomy import FAMILIAR, FILTER_BITS
from sts_lib.lexicon.vectors import Vectors, quantize, vectors_part
from sts_lib.lexicon.word_lists import word_lists_part
from sts_lib.lexicon.wordnet import Senses, WordNet, wordnet_part
from sts_lib.models.recipe import load_recipe
from sts_lib.text.pieces import PieceRows
from sts_lib.text.plain import plain_words
from sts_lib.text.vocabulary import Vocabulary
from tests.reference.lexicon import PlainVectors, rows

CREDIT = Credit("The tests", "None")


def small_parts():
    pieces = ["car", "auto", "goose", "##s", "the"]
    senses = {
        ("car", "n"): Senses([0]),
        ("auto", "n"): Senses([0]),
        ("goose", "n"): Senses([1], [0], [1], [0]),
    }
    return {
        "vectors": vectors_part(pieces, *quantize(np.eye(5) + 0.3), CREDIT, by_pieces=True),
        "wordnet": wordnet_part(senses, {("geese", "n"): ["goose"]}, CREDIT),
        "paraphrases": paraphrases_part(
            [(("the", "car"), ("auto",)), (("goose",), ("car",))], CREDIT
        ),
        "word_lists": word_lists_part(["the"], ["not"], CREDIT),
    }


def test_a_part_is_mapped_as_it_was_written(tmp_path):
    part = small_parts()["vectors"]
    part.write(tmp_path / "vectors.arrow")
    opened = Part.open(tmp_path / "vectors.arrow")
    assert (opened.hash, opened.credit, opened.settings) == (part.hash, CREDIT, {"by_pieces": True})
    np.testing.assert_array_equal(opened.arrays["rows"], part.arrays["rows"])
    assert not opened.arrays["rows"].flags.owndata


def test_the_hash_follows_the_content_and_not_the_credit():
    one, reworded, other = (
        word_lists_part(stop, [], Credit(name, ""))
        for stop, name in ((["a"], "x"), (["a"], "y"), (["b"], "x"))
    )
    assert one.hash == reworded.hash != other.hash


def test_a_part_of_another_kind_is_refused():
    with pytest.raises(StsError, match="holds word_lists, where vectors is needed"):
        Vectors.from_part(small_parts()["word_lists"])


@settings(max_examples=300)
@given(st.floats(0, 1, exclude_max=True), st.integers(1, 255), st.booleans())
def test_a_damaged_byte_is_refused_or_changes_nothing(tmp_path_factory, place, flip, cut):
    path, part = tmp_path_factory.getbasetemp() / "damaged.arrow", small_parts()["wordnet"]
    part.write(path)
    data = bytearray(path.read_bytes())
    data[int(place * len(data))] ^= flip
    path.write_bytes(data[: int(place * len(data))] if cut else data)
    try:
        opened = Part.open(path)
    except StsError as error:
        assert "damaged" in str(error)
        return
    assert opened.header == part.header
    assert all(np.array_equal(opened.arrays[name], array) for name, array in part.arrays.items())


def spoiled(part, data):
    """Its author made its checksums right."""
    arrays = {key: array.copy() for key, array in part.arrays.items()}
    key = data.draw(st.sampled_from(sorted(arrays)))
    change = data.draw(st.sampled_from(["value", "value", "value", "cut", "type", "drop"]))
    if change == "value":
        value = data.draw(st.integers(-2, 12) | st.sampled_from([127, 255, 2**31 - 1, -(2**31)]))
        arrays[key].flat[data.draw(st.integers(0, arrays[key].size - 1))] = np.array(value).astype(
            arrays[key].dtype
        )
    elif change == "drop":
        del arrays[key]
    else:
        arrays[key] = arrays[key][:-1] if change == "cut" else arrays[key].astype(np.int64)
    return Part.build(part.kind, arrays, CREDIT, **part.settings)


@settings(max_examples=300)
@given(st.data())
def test_a_hostile_part_is_refused_or_harmless(data):
    """tests/compiled runs this with bounds checks."""
    parts = small_parts()
    name = data.draw(st.sampled_from(sorted(parts)))
    parts[name] = spoiled(parts[name], data)
    for features in (load_recipe("jimenez-run1").features, AlignmentFeatures()):
        try:
            featurize = Featurizer(features, parts, features.names()[::7])
            found = featurize(["the car not geese", "goose autos"], ["auto cars", "the car"])
        except StsError as error:
            assert "damaged" in str(error)
        else:
            assert np.isfinite(found).all()


def small_taxonomy(wordnet):
    """A root with two senses below it. `goose car` is a phrase for the first."""
    nodes = [[0] * 7, [1, 4, 0, 1, 1, 1, 1], [2, 3, 1, 1, 1, 1, 1], [3, 4, 1, 1, 1, 1, 1]]
    arrays = {
        "nodes": np.array(nodes, np.int32),
        **Ragged.of([[2], [2], [3]]).stored_as("senses"),
        "traits": np.full(3, FAMILIAR, np.uint8),
        **Strings.of(["goose car", "geese car"]).stored_as("phrases"),
        **Ragged.of([[0], [0, 1]]).stored_as("phrase_synsets"),
        "phrase_senses": np.array([2, 3], np.int32),
        "phrase_filter": np.full(1 << FILTER_BITS, 2**32 - 1, np.uint32),
    }
    return Part.build("taxonomy", arrays, CREDIT, wordnet=wordnet.hash)


def read_closely(parts):
    features = AlignmentFeatures(version=2)
    a, b = ["the goose car", "the geese", "geese car"], ["the auto", "the cars", "goose car the"]
    return Featurizer(features, parts, features.names())(a, b)


def test_the_small_taxonomy_is_sound_and_is_read():
    parts = small_parts()
    whole = small_taxonomy(parts["wordnet"])
    arrays = whole.arrays | {"phrase_filter": np.zeros_like(whole.arrays["phrase_filter"])}
    no_phrases = Part.build("taxonomy", arrays, CREDIT, **whole.settings)
    one, other = (read_closely(parts | {"taxonomy": part}) for part in (whole, no_phrases))
    assert (one[0] != other[0]).any()


@settings(max_examples=100)
@given(st.data())
def test_close_reading_refuses_a_hostile_part_or_is_unharmed(data):
    parts = small_parts()
    name = data.draw(st.sampled_from(["taxonomy"] * 4 + sorted(parts)))
    if name != "taxonomy":
        parts[name] = spoiled(parts[name], data)
    taxonomy = small_taxonomy(parts["wordnet"])
    parts["taxonomy"] = spoiled(taxonomy, data) if name == "taxonomy" else taxonomy
    try:
        found = read_closely(parts)
    except StsError as error:
        assert "damaged" in str(error)
    else:
        assert np.isfinite(found).all()


def test_a_taxonomy_of_another_wordnet_is_refused(shipped_parts):
    with pytest.raises(StsError, match=r"another WordNet.*sts lexicon build --wordnet"):
        read_closely(small_parts() | {"taxonomy": shipped_parts["taxonomy"]})


@pytest.fixture(scope="module")
def semeval_words(semeval):
    return sorted({word for words in plain_words(semeval.a[::4]) for word in words})


def test_pieces_are_the_longest_matches(shipped_parts, semeval_words):
    vectors, vocabulary = Vectors.from_part(shipped_parts["vectors"]), Vocabulary()
    reference = PlainVectors(shipped_parts["vectors"])
    words = [word for word in semeval_words if word[-1] != "."]
    ids = vocabulary.ids(words)
    ours = PieceRows(vocabulary, vectors).update()
    ours = rows(ours._replace(offsets=ours.offsets[: vocabulary.word_count + 1]))
    assert [ours[word] for word in ids] == list(map(reference.pieces, words))
    assert [vectors.entries.text(piece) for piece in reference.pieces("Snowboarders'")] == [
        "snow",
        "##board",
        "##ers",
        "'",
    ]


def test_words_have_nltks_synsets(shipped_parts, semeval_words, nltk_wordnet):
    words, vocabulary = [word for word in semeval_words if word.isalpha()], Vocabulary()
    ids, senses = (
        vocabulary.ids(words),
        SenseRows(vocabulary, WordNet.from_part(shipped_parts["wordnet"])),
    )
    senses.update()
    ours = rows(
        senses.synsets._replace(offsets=senses.synsets.offsets[: vocabulary.word_count + 1])
    )
    differing = [
        word
        for word, row in zip(words, ids, strict=True)
        if len(set(ours[row])) != len(set(nltk_wordnet.synsets(word)))
    ]
    assert differing == []
