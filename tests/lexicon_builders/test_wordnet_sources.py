import os
from contextlib import nullcontext
from pathlib import Path

import numpy as np
import pytest

from sts_lib import StsError
from sts_lib.lexicon.paraphrase_table import ParaphraseTable
from sts_lib.lexicon.part import Credit, Part
from sts_lib.lexicon.taxonomy import FAMILIAR, NO_SENSE, PROPER, Taxonomy
from sts_lib.lexicon.wordnet import Senses, wordnet_part
from sts_lib.lexicon_builders.concepts import Counts, build_concepts
from sts_lib.lexicon_builders.taxonomy import build_taxonomy
from sts_lib.lexicon_builders.word_pairs import build_word_pairs
from sts_lib.lexicon_builders.wordnet import build_wordnet
from tests.command import sts
from tests.reference.lexicon import read_rules, rows

CREDIT = Credit("", "")


@pytest.mark.slow
def test_the_shipped_wordnet_is_what_its_builder_makes(nltk_wordnet, shipped_parts):
    assert build_wordnet(nltk_wordnet).hash == shipped_parts["wordnet"].hash


@pytest.mark.slow
def test_so_are_the_shipped_concepts(nltk_wordnet, shipped_parts):
    built = build_concepts(nltk_wordnet, shipped_parts["wordnet"])
    assert built.hash == shipped_parts["concepts"].hash


@pytest.mark.skipif(not os.environ.get("STS_ALL_PAIRS"), reason="slow; STS_ALL_PAIRS=1 runs it")
def test_so_is_the_shipped_taxonomy(nltk_wordnet, shipped_parts):
    built = build_taxonomy(nltk_wordnet, shipped_parts["wordnet"])
    assert built.hash == shipped_parts["taxonomy"].hash


def test_a_taxonomy_of_a_few_entries(nltk_wordnet, shipped_parts, monkeypatch):
    names = {"v": ["give_up", "carry_out", "glaze"], "n": ["field_mouse", "new_york"]}
    monkeypatch.setattr(nltk_wordnet, "all_lemma_names", lambda pos: names.get(pos, []))
    words = ("dog", "lisbon", "poodle")
    few = wordnet_part({(word, "n"): Senses([0]) for word in words}, {}, CREDIT)
    part = build_taxonomy(nltk_wordnet, few)
    built = Taxonomy.from_parts(part, few)
    np.testing.assert_array_equal(part.arrays["nodes"], shipped_parts["taxonomy"].arrays["nodes"])
    phrases = {"gave up", "giving up", "carries out", "carried out", "field mice", "new york"}
    assert phrases < set(built.phrases.texts())
    assert not {"glaze", "new yorks"} & set(built.phrases.texts())
    assert built.traits[:2].tolist() == [FAMILIAR, PROPER]
    dog, lisbon, poodle = (built.nodes[senses[0]] for senses in rows(built.senses))
    assert dog["first"] < poodle["first"] < dog["end"]
    assert not dog["first"] < lisbon["first"] < dog["end"]


def test_a_senses_range_lies_in_its_parents_and_its_kinds(shipped_parts):
    nodes = Taxonomy.from_parts(shipped_parts["taxonomy"], shipped_parts["wordnet"]).nodes
    for above in ("parent", "small_kind", "kind"):
        own = nodes[nodes[above] != NO_SENSE]
        other = nodes[own[above]]
        assert len(own) > 50_000
        assert ((other["first"] <= own["first"]) & (own["end"] <= other["end"])).all()


def test_the_command_builds_the_taxonomy_with_its_wordnet(sts_data, shipped_parts, monkeypatch):
    """The builders are slow, and are checked on their own."""
    for name in ("wordnet", "concepts", "taxonomy"):
        part = shipped_parts[name]
        monkeypatch.setattr(f"sts_lib.cli.lexicon.build_{name}", lambda *_, part=part: part)
    monkeypatch.setattr("sts_lib.cli.lexicon.open_wordnet", nullcontext)
    sts("lexicon", "build", "--wordnet", sts_data / "nltk_data/corpora/wordnet.zip", "-o", "new")
    assert {path.stem: Part.open(path).hash for path in Path("new").iterdir()} == {
        name: shipped_parts[name].hash for name in ("wordnet", "concepts", "taxonomy")
    }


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
