import pytest

from benchmarks.planting import PER_WORD, plant


def changed(kind: str, a: str, b: str) -> set[str]:
    """The sides that some seed makes. Each planting must leave the other side alone."""
    found = [each for seed in range(20) for each in plant([(a, b)], seed) if each.kind == kind]
    assert all((each.wrong_a == a) != (each.wrong_b == b) for each in found)
    return {side for each in found for side in (each.wrong_a, each.wrong_b)} - {a, b}


@pytest.mark.parametrize(
    ("kind", "a", "b", "expected"),
    [
        ("negation", "It is red.", "That is red.", {"It is not red.", "That is not red."}),
        ("negation", "I won't go.", "I will not go.", {"I will go."}),
        ("negation", "we didn &apos;t go", "we did n't leave", {"we did go", "we did leave"}),
        ("antonym", "An easy job.", "Easy work.", {"A difficult job.", "Difficult work."}),
        ("pronoun", "I met her.", "I met her son.", {"I met him.", "I met his son."}),
    ],
)
def test_one_side_gets_the_error(kind: str, a: str, b: str, expected: set[str]) -> None:
    assert changed(kind, a, b) == expected


@pytest.mark.parametrize(
    ("kind", "a", "agrees", "does_not"),
    [
        ("number", "Add 25 drops.", "Put in 25 drops.", "Add some drops."),
        ("negation", "The shop is shut.", "The store is shut.", "The shop is not open."),
        ("antonym", "A cheap hat.", "A cheap cap.", "A cheap cap, not an expensive one."),
        ("name", "We flew to Oslo from Rome.", "From Rome we flew to Oslo.", "We flew to Oslo."),
        ("pronoun", "He left.", "He went away.", "They left."),
    ],
)
def test_the_other_side_must_say_the_same(kind: str, a: str, agrees: str, does_not: str) -> None:
    assert changed(kind, a, agrees)
    assert not changed(kind, a, does_not)


def test_planting_is_seeded_and_no_word_takes_over() -> None:
    pairs = [(f"Tom ate {n} figs.", f"Tom had {n} figs.") for n in range(2, 60)]
    assert plant(pairs) == plant(reversed(pairs)) != plant(pairs, seed=1)
    assert sum(each.kind == "name" for each in plant(pairs)) == PER_WORD
