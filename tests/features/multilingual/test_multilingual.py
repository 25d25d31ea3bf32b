"""multilingual-1: its words, its verdicts, its plain reference, and the jobs that use it."""

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sts_lib
from sts_lib.features.featurizer import Featurizer
from sts_lib.lexicon.multilingual import Multilingual
from sts_lib.lexicon.part import Part
from sts_lib.models.model import stored_model
from sts_lib.text.characters import normalize
from tests.command import sts
from tests.languages import CONFLICTS, ENGLISH, NO_CONFLICT, TRANSLATIONS, all_pairs
from tests.reference import multilingual as reference
from tests.reference.softalign import learned_score

pytestmark = pytest.mark.usefixtures("in_a_new_folder")

NAME = "multilingual-1"
WORDS = (
    "no nicht не 不 ない tres zwei 十 二 hundert 25 1.250,5 -3 ٧ € + - ? . , rojo azul lunes mardi "
    "caliente kalt París Paris Париж Zbrgnew Збргнев gato gatos gatito perro dog the el 狗在跑 หมา"
).split()


@pytest.fixture(scope="module")
def model():
    return sts_lib.load(NAME)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("我早上不喝咖啡。", "我 早上 不 喝 咖啡"),
        ("私はコーヒーが好き", "私は コーヒー が好き"),
        ("ฉันไม่ดื่มกาแฟ", "ฉัน ไม่ ดื่ม กาแฟ"),
        ("मुझे किताबें पसंद हैं।", "मुझे किताबें पसंद हैं"),
        ("من می‌خواهم بروم", "من می‌خواهم بروم"),
        ("L'été coûte 1.250,5€!", "L été coûte 1.250,5 €"),
        ("책 3권을 샀다 👍", "책 3 권을 샀다 👍"),
    ],
)
def test_each_script_is_cut_into_its_words(model, text, words):
    assert [word.text for word in model.explain(text, "A word.").words_a] == words.split()


@pytest.mark.parametrize(
    ("a", "b", "are_same"),
    [
        ("عندي ١٢٥ كتابًا", "عندي 125 كتابا", True),
        ("１２５個のリンゴ", "125個のリンゴ", True),
        ("मेरे पास १२५ हैं", "मेरे पास 125 हैं", True),
        ("ΟΔΟΣ İzmir", "οδος izmir", True),
        ("Tengo un año", "Tengo un ano", False),
        ("Đây là má tôi", "Đây là ma tôi", False),
        ("यह दिन है", "यह दान है", False),
    ],
)
def test_digits_and_case_do_not_count_but_accents_and_vowels_do(model, a, b, are_same):
    assert (model.score(a, b)[0] == 5) == are_same


@pytest.mark.parametrize("language", TRANSLATIONS)
def test_a_translation_scores_high_and_another_sentence_low(model, language):
    scores = np.array([model.score(text, ENGLISH) for text in TRANSLATIONS[language]])
    assert scores.diagonal().min() > 3
    assert scores[~np.eye(len(ENGLISH), dtype=bool)].max() < 2


@pytest.mark.parametrize(
    ("kind", "a", "b"), [(kind, *pair) for kind, pairs in CONFLICTS.items() for pair in pairs]
)
def test_a_difference_counts_in_any_language(model, kind, a, b):
    found = model.explain(a, b)
    assert kind in found.conflicts
    assert found.score < 3.5
    assert sum(each.cost for each in found.differences) == pytest.approx(5 - found.score, abs=0.01)


@pytest.mark.parametrize(("a", "b"), NO_CONFLICT)
def test_another_way_to_write_it_is_no_conflict(model, a, b):
    found = model.explain(a, b)
    assert not found.conflicts
    assert found.score > 4


@pytest.fixture(scope="module")
def check(model):
    """Compares every feature, and the score, with the plain reference."""
    stored = stored_model(model)
    lexicon, names = reference.Lexicon(stored.parts), (*stored.features, "shorter_length")
    featurize = Featurizer(stored.recipe.features, stored.parts, names)

    def compare(a, b):
        for x, y, row, score in zip(a, b, featurize(a, b), model.score(a, b), strict=True):
            found = dict(zip(names, row, strict=True))
            expected = reference.features(*sorted(map(normalize, (x, y)), key=str.encode), lexicon)
            if expected is None:
                assert set(x) & set("≤-/")  # Their vectors come from their characters.
                continue
            expected["swap_conflict"] = found["swap_conflict"]
            assert found == pytest.approx({k: float(v) for k, v in expected.items()}, abs=5e-4)
            assert score in (5, pytest.approx(learned_score(expected, stored), abs=5e-3))

    return compare


def test_features_and_scores_agree_with_the_reference(check):
    check(*zip(*all_pairs()[:150], strict=True))


@settings(max_examples=100)
@given(*[st.lists(st.sampled_from(WORDS), min_size=1, max_size=6)] * 2)
def test_they_agree_on_generated_pairs(check, a, b):
    # Two spaces keep numbers apart, which the mending of texts would join.
    check(["  ".join(a)] * 2, ["  ".join(b), "  ".join(a[1:] + b[:1])])


def test_the_longest_text_with_no_spaces_is_scored(model):
    a, b = ("".join(map(chr, range(first, first + 10_000))) for first in (0x4E00, 0x7600))
    assert 0 <= model.score(a, b)[0] < 5


def test_it_mines_and_removes_duplicates_across_languages(model):
    found = model.mine(TRANSLATIONS["zh"][::-1], TRANSLATIONS["es"], top=1)
    assert found["index2"].to_pylist() == [2, 1, 0]
    texts = [*NO_CONFLICT[-1], "Compré 4 libros ayer.", "No compré 3 libros ayer."]
    assert model.dedup(texts)["duplicate_of"].to_pylist() == [None, 0, None, None]


def test_it_finds_a_reworded_leak(model):
    item = "Una panadería vende 48 barras de pan por la mañana y 17 por la tarde. ¿Cuántas vende?"
    copy = "Por la mañana una panadería vende 48 barras, y por la tarde otras 17. ¿Cuántas vendió?"
    pages = [" ".join(TRANSLATIONS["es"]), f"{TRANSLATIONS['es'][0]} {copy} Mañana lloverá."]
    found = model.leaks(pages, [item])
    assert found.select(["document", "kind"]).to_pylist() == [{"document": 1, "kind": "reworded"}]


def write(a, b, **more):
    pq.write_table(pa.table({"sentence1": a, "sentence2": b, **more}), "in.parquet")


def test_it_adapts_to_labels_that_reject_untranslated_copies(model):
    a, b = map(list, zip(*all_pairs(), strict=True))
    before, is_copy = model.score(a, b), np.array(model.annotate(a, b)["overlap"]) > 0.6
    write(a, b, score=np.where(is_copy, 0, before))
    assert "reads English" not in sts("train", "in.parquet", "--from", NAME, "-o", "own").stderr
    change = sts_lib.load("own").score(a, b) - before
    assert change[is_copy].mean() < -1
    assert abs(change[~is_copy].mean()) < 0.2


def test_it_warns_of_a_language_that_it_does_not_know():
    write(TRANSLATIONS["th"], TRANSLATIONS["tr"])
    assert "language" not in sts("score", "in.parquet", "--model", NAME).stderr
    assert f"--model {NAME}" in sts("score", "in.parquet").stderr
    write(ENGLISH[:2], ["Mano sesuo vakar nusipirko tris knygas.", "Aš negeriu kavos rytais."])
    told = sts("score", "in.parquet", "--model", NAME).stderr
    assert "of the first rows of 'sentence2', most often 'lt'" in told
    assert "'sentence1'" not in told


@pytest.mark.parametrize(
    "name", ["uses.languages", "uses.glosses", "uses.counts", "entries.lengths"]
)
def test_a_part_that_points_outside_itself_is_refused(shipped_parts, name):
    part = shipped_parts["multilingual"]
    damaged = part.arrays[name].copy()
    damaged[0] = np.iinfo(damaged.dtype).max
    with pytest.raises(sts_lib.StsError, match="is damaged"):
        Multilingual.from_part(Part(part.header, part.arrays | {name: damaged}))
