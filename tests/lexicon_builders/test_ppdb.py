import gzip
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sts_lib import StsError
from sts_lib.lexicon.paraphrase_table import ParaphraseTable
from sts_lib.lexicon.part import Credit
from sts_lib.lexicon_builders.ppdb import build_ppdb
from tests.lexicon_builders.damage import damaged
from tests.reference.lexicon import read_rules


def line(first, second, score=3, costs=(1, 2), tag="[NN]"):
    """By default the first phrase is the likelier."""
    return (
        f"{tag} ||| {first} ||| {second} ||| PPDB2.0Score={score} -logp(e1|e2,LHS)=9 "
        f"-logp(e1|e2)={costs[0]} MVLSASim=NA -logp(e2|e1)={costs[1]} ||| 0-0 ||| Equivalence\n"
    )


def old_line(first, second, costs):
    return f"[X] ||| {first} ||| {second} ||| p(e|f)={costs[1]} p(f|e)={costs[0]}\r\n"


def rules(*lines, **limits):
    Path("pack").write_bytes(b"".join(x.encode() if isinstance(x, str) else x for x in lines))
    return rules_in([Path("pack")], **limits)


def rules_in(paths, **limits):
    table = ParaphraseTable.from_part(build_ppdb(paths, Credit("", ""), **limits))
    return {
        (" ".join(phrase), " ".join(other))
        for phrase, others in read_rules(table).items()
        for other in others
    }


def test_the_papers_example():
    example = line("interdisciplinary", "cross-disciplinary", costs=(0.82, 4.28))
    mirrored = line("cross-disciplinary", "interdisciplinary", costs=(4.28, 0.82))
    for lines in ([example], [mirrored], [gzip.compress((example + "\n" + mirrored).encode())]):
        assert rules(*lines) == {("cross-disciplinary", "interdisciplinary")}


def test_version_1_is_ranked_by_its_two_costs():
    lines = old_line("big", "large", (3, 1)), old_line("car", "auto", (-0.004, 1))
    assert rules(*lines) == {("big", "large"), ("auto", "car")}
    assert rules(*lines, lexical=1) == {("auto", "car")}


def test_phrases_become_our_tokens():
    found = rules(line("U.S. -lrb- x -rrb-", "the states"), line("does n't work", "cannot work"))
    assert found == {("the states", "u.s ( x )"), ("can not work", "does n't work")}


@pytest.mark.parametrize(
    "unusable",
    [
        line("[NP,1] big", "[NP,1] large"),
        line("big", "large", score="NA"),
        line("big", "large", costs=("NA", 1)),
        line("now", "not"),
        line("is not", "is"),
        line("Big", "big"),
        line("a b c d e f g", "h"),
    ],
)
def test_unusable_rules_are_passed_over(unusable):
    assert rules(unusable, line("car", "auto")) == {("auto", "car")}
    with pytest.raises(StsError, match="no lexical or phrasal rule"):
        rules(unusable)


@settings(max_examples=60)
@given(
    st.lists(
        st.tuples(st.integers(0, 15), st.booleans(), st.integers(0, 5)), min_size=1, max_size=60
    ),
    st.integers(1, 4),
    st.integers(1, 4),
)
def test_the_best_distinct_pairs_are_kept_in_any_order(entries, lexical, phrasal):
    scores, lines = {}, []
    for number, is_phrase, score in entries:
        rule = (f"w{number:02}", "a phrase" if is_phrase else "word")
        scores[rule] = max(score, scores.get(rule, 0))
        lines.append(line(*rule[::-1], score, tag=f"[T{score}]"))
    ranked = sorted(scores, key=lambda rule: (-scores[rule], rule))
    words, phrases = ([rule for rule in ranked if rule[1] == x] for x in ("word", "a phrase"))
    for order in (lines, lines[::-1]):
        assert rules(*order, lexical=lexical, phrasal=phrasal) == {
            *words[:lexical],
            *phrases[:phrasal],
        }


def test_real_lines(sts_data):
    found = rules_in(sorted((sts_data / "ppdb").glob("ppdb-*")))
    assert {("telephones", "phones"), ("67.20", "67,20")} <= found
    assert ("phones", "telephones") not in found
    assert len(found) == 195 - 2  # The files have 195 distinct pairs, two of them syntactic.
    assert not any("osman" in phrase or "activities [" in phrase for phrase, _ in found)


@pytest.mark.parametrize(
    "broken",
    [b"car\tauto\n", line("a", "b")[:50], line("a", "b", "x"), line("é", "b").encode("cp1252")],
)
def test_a_damaged_line_is_named(broken):
    with pytest.raises(StsError, match="Cannot read pack: line 2 is not like PPDB's"):
        rules(line("car", "auto"), broken)


SOUND = (line("car", "auto") + old_line("a lot", "much", (1, 2)) + line("x y", "z")).encode()


@settings(max_examples=400)
@given(st.sampled_from([SOUND, gzip.compress(SOUND, mtime=0)]).flatmap(damaged))
def test_any_damage_gives_a_sound_table_or_our_error(content):
    try:
        found = rules(content)
    except StsError as error:
        assert "damaged" not in str(error)  # which would be the part that we built
        return
    assert found
    assert all(phrase != other for phrase, other in found)
