"""The edits that make the reader's training pairs."""

from random import Random

import pytest

from scripts import edits
from sts_lib.english.units import UNITS


def results(edit, text):
    return {edit(text, Random(seed)) for seed in range(60)}


@pytest.mark.parametrize(
    ("edit", "text", "expected"),
    [
        (edits.negated, "The kiln isn't hot.", {"The kiln is hot."}),
        (edits.negated, "Ida never glazes.", {"Ida glazes."}),
        (edits.negated, "Ida glazes.", {None}),
        (edits.other_number, "Fire 3 pots.", {"Fire 4 pots.", "Fire 10 pots.", "Fire 40 pots."}),
        (edits.other_number, "Fire the pots.", {None}),
        (edits.other_unit, "It is miles away.", {None}),
        (edits.other_tense, "It was hot.", {"It will be hot."}),
        (edits.swapped_names, "Ida sold it to Rolf.", {"Rolf sold it to Ida."}),
        (edits.swapped_names, "Ida fired it with Rolf.", {None}),
        (edits.fronted, "We lit the kiln after dark.", {"After dark, we lit the kiln."}),
        (edits.fronted, "I lit the old kiln after dark.", {"After dark, I lit the old kiln."}),
        (edits.omitted, "We lit the old kiln for visitors.", {"We lit the old kiln."}),
        (edits.typing_slip, "It is hot.", {None}),
        (edits.jumbled, "It is hot.", {None}),
        (edits.exchanging([["at once", "now"]]), "At once, go.", {"Now, go."}),
        (edits.exchanging([["at once", "now"]]), "It is snow or now-ish.", {None}),
    ],
)
def test_an_edit_gives_these_texts_or_none(edit, text, expected):
    assert results(edit, text) == expected


def test_a_slip_keeps_the_first_letter_and_the_other_words():
    found = results(edits.typing_slip, "a potter")
    assert len(found) > 5
    assert all(text.startswith("a p") and abs(len(text) - 8) <= 1 for text in found)


def test_another_unit_measures_the_same_thing_in_another_size():
    units = [UNITS[text.split()[1]] for text in results(edits.other_unit, "5 miles")]
    assert {unit.dimension for unit in units} == {UNITS["mile"].dimension}
    assert UNITS["mile"] not in units


def test_another_member_leaves_a_questions_pronoun_alone():
    assert results(edits.other_member, "Do I glaze it?") == {None}
    assert "We glaze it." in results(edits.other_member, "I glaze it.")
