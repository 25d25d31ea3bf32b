"""`sts lexicon multilingual`, on a made-up language and a teacher that knows nothing of it."""

from itertools import product
from pathlib import Path
from string import ascii_lowercase

import numpy as np
import pytest

from sts_lib.features.featurizer import Featurizer
from sts_lib.features.multilingual.feature_set import MultilingualFeatures
from sts_lib.lexicon.part import Part
from sts_lib.lexicon_builders.teacher import Teacher
from tests.command import refusal, sts

pytestmark = pytest.mark.usefixtures("in_a_new_folder")

SUBJECTS = {"dogs": "wuffo", "farmers": "agrim", "children": "pikka", "sailors": "marnu"}
VERBS = {"eat": "gnamo", "paint": "tinzi", "carry": "lugga", "sell": "vendu"}
OBJECTS = {"apples": "pomka", "boats": "skiffo", "stones": "petru", "flowers": "blumi"}
JOB = ("lexicon", "multilingual", "in.tsv", "-o", "lexicon")


@pytest.fixture(autouse=True)
def teacher(monkeypatch):
    pieces = [*ascii_lowercase, *(f"▁{x}" for x in (*ascii_lowercase, *VERBS, *OBJECTS))]
    table = np.random.default_rng(0).standard_normal((len(pieces), 8), np.float32)
    monkeypatch.setattr(Teacher, "sentence_pieces", lambda _: (pieces, table))


def write(rows):
    lines = ["language\tenglish\ttext", *(f"xx\t{english}\t{text}" for english, text in rows)]
    Path("in.tsv").write_text("\n".join(lines))


def test_words_and_negation_are_learned_from_translations(shipped_parts):
    clauses = list(product(SUBJECTS, VERBS, OBJECTS))[1:]  # The first is held out.
    rows = [(f"{x} {y} {z}", f"{SUBJECTS[x]} {OBJECTS[z]} {VERBS[y]}") for x, y, z in clauses]
    write([*rows, *((a.replace(" ", " do not ", 1), f"{b} nixa") for a, b in rows)] * 4)
    sts(*JOB)
    parts = shipped_parts | {"multilingual": Part.open(Path("lexicon/multilingual.arrow"))}
    featurize = Featurizer(MultilingualFeatures(), parts, ["aligned_low", "negation_conflict"])
    others = ["wuffo pomka gnamo", "wuffo pomka gnamo nixa", "marnu petru vendu"]
    same, denied, other = featurize("dogs eat apples", others)
    assert same[0] > 0.9 > 0.5 > other[0]
    assert [same[1], denied[1]] == [0, 1]


def test_a_row_without_its_text_is_named():
    write([("dogs eat", "wuffo gnamo"), ("dogs sell", "")])
    assert "Row 2 of the translations cannot be used, as its 'text'" in refusal(*JOB)
