from pathlib import Path

import numpy as np
import pytest

import sts_lib
from sts_lib.lexicon.part import Part
from sts_lib.lexicon.word_lists import WordLists
from sts_lib.models.recipe import SHIPPED_RECIPES
from tests.command import refusal, sts
from tests.evaluation.labelled import WORDS, labelled_rows, write_table

PPDB = "[X] ||| dog ||| zork ||| p(e|f)=2 p(f|e)=1\n"


@pytest.fixture
def resources():
    table = np.random.default_rng(0).normal(size=(len(WORDS), 60)).round(3)
    write_table("glove.txt", [(x, *row) for x, row in zip(WORDS, table, strict=True)], None, " ")
    Path("ppdb.txt").write_text(PPDB)
    return "--vectors", "glove", "glove.txt", "--ppdb", "ppdb.txt", "-o", "lexicon"


def test_a_model_is_trained_and_run_on_ones_own_resources(resources):
    sts("lexicon", "build", *resources, "--licence", "PDDL")
    recipe = (SHIPPED_RECIPES / "jimenez-run1.toml").read_text()
    Path("r.toml").write_text(recipe.replace('vectors = "vectors"', 'vectors = "glove"'))
    train = ["train", write_table("t.csv", labelled_rows(90)), "--recipe", "r.toml", "-o", "m"]
    assert "no part named glove" in refusal(*train)
    sts(*train, "--lexicon", "lexicon")
    assert "glove.txt | PDDL" in Path("m/README.md").read_text()
    model = sts_lib.load(Path("m"), lexicon="lexicon")
    ruled, same, other = model.score(["dog river"] * 3, ["river zork", "river dog", "river zerk"])
    assert ruled == same > other


def test_info_checks_and_describes_every_part(resources):
    sts("lexicon", "build", *resources, "--credit", "Ann")
    shown, path = sts("lexicon", "info", "lexicon").stdout, Path("lexicon/glove.arrow")
    assert f"glove  {Part.open(path).hash}  (vectors, format 1, 0.0 MB)\n  Source: Ann" in shown
    assert shown.count("shipped)") == 6
    rows = Part.open(path).arrays["rows"].tobytes()
    Path("spoiled").mkdir()
    Path("spoiled/glove.arrow").write_bytes(path.read_bytes().replace(rows, rows[::-1]))
    assert "rows does not match its checksum" in refusal("lexicon", "info", "spoiled")


def test_a_failed_or_unasked_build_changes_nothing(resources):
    sts("lexicon", "build", *resources)
    before = {path: path.read_bytes() for path in Path("lexicon").iterdir()}
    assert "--overwrite" in refusal("lexicon", "build", *resources)
    Path("glove.txt").write_text("dog 1 2\n")
    Path("ppdb.txt").write_text(PPDB[:20])
    assert "ppdb.txt: line 1" in refusal("lexicon", "build", *resources, "--overwrite")
    assert {path: path.read_bytes() for path in Path("lexicon").iterdir()} == before


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ([], "Name a source"),
        (["--vectors", "../out", "glove.txt"], "plain name"),
        (["--vectors", "wordnet", "glove.txt"], "plain name"),
        (["--vectors", "x", "glove.txt"] * 2, "plain name"),
        (["--word-pairs", "ppdb.txt"], "needs --wordnet"),
        (["--information-content", "ppdb.txt"], "needs --wordnet"),
        (["--wordnet", "ppdb.txt"], "not NLTK's wordnet.zip"),
        (["--wordnet", "ppdb.txt", "--information-content", "glove.txt"], "Line 1"),
    ],
)
def test_mistakes(resources, options, cause):
    assert cause in refusal("lexicon", "build", *options, "-o", "lexicon")
    assert not Path("lexicon").exists()


def test_a_stop_list_gains_the_papers_words():
    Path("stop.txt").write_bytes(b"\xef\xbb\xbfThe\r\n\r\n of \r\n")
    sts("lexicon", "build", "--stop-words", "stop.txt", "-o", "lexicon")
    lists = WordLists.from_part(Part.open(Path("lexicon/word_lists.arrow")))
    assert lists.stop == sorted("the of should now 's 't 've something would also".split())
    assert {"not", "n't", "without"} < set(lists.negation)
