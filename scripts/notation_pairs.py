"""Training pairs that differ in a formula, a quantity, a letter or markup, labelled by rule.

Each notation gives one way to write a thing, another way to write it, and another thing. They take
the place of a number or a word in a real sentence, or in both sides of a real paraphrase.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from random import Random
from string import ascii_uppercase
from typing import NamedTuple

from sts_lib.english.words import CARDINALS, MONTHS, ORDINALS

NUMBER = re.compile(r"(?<= )\d+(?= |[.?]$)")
NOUN = re.compile(r"(?<=\b[Tt]he )[a-z]{4,}\b|(?<=\bmy )[a-z]{4,}\b")
VERB = re.compile(r"(?<=\bto )[a-z]{4,}\b|(?<=\bis )[a-z]{3,}(?:ed|able|ive)\b")
SPELLED = {value: word for word, value in CARDINALS.items() if word != "dozen"}
NTH = {value: word for word, value in ORDINALS.items()}
ARITHMETIC = {
    "add": ["{} + {}", "{}+{}", "{} plus {}"],
    "subtract": ["{} - {}", "{}-{}", "{} minus {}", "{} − {}"],
    "multiply": ["{} * {}", "{}*{}", "{} × {}", "{} times {}", "{} multiplied by {}"],
    "divide": ["{} / {}", "{} ÷ {}", "{} divided by {}"],
    "raise": ["{}^{}", "{} ^ {}", "{} to the power of {}"],
}
RELATIONS = {
    "equal": ["{} = {}", "{}={}", "{} equals {}", "{} is equal to {}"],
    "unequal": ["{} != {}", "{} ≠ {}", "{} is not equal to {}"],
    "less": ["{} < {}", "{}<{}", "{} is less than {}"],
    "greater": ["{} > {}", "{}>{}", "{} is greater than {}"],
    "at most": ["{} <= {}", "{} ≤ {}", "{} is at most {}"],
    "at least": ["{} >= {}", "{} ≥ {}", "{} is at least {}"],
}
LOGIC = {"and": ["{} && {}"], "or": ["{} || {}"], "union": ["{} ∪ {}"], "meet": ["{} ∩ {}"]}
OPERATIONS = ARITHMETIC | RELATIONS | LOGIC
COMMUTATIVE = ("add", "multiply", "equal", "unequal", *LOGIC)
FRAMES = (
    "{}/What is {}?/Compute {}./Simplify {}/Show that {}./Check whether {}/"
    "Return {} as the result./"
    "The function gives {} for every input./If {}, what follows?/Is it true that {}?/"
    "Explain why the code uses {} here./Write a test for {}./Given {}, find the value."
).split("/")
NAMES = "price total count cost rate tax width height score index left right".split()


class Variants(NamedTuple):
    text: str
    same: str
    different: str


def _operand(chance: Random) -> str:
    number, letter = str(chance.randint(1, chance.choice([9, 99, 999]))), chance.choice("abcknxyz")
    return chance.choice([number, number, number, letter, letter, chance.choice(NAMES)])


def formula(chance: Random) -> Variants:
    group = chance.choice([ARITHMETIC, ARITHMETIC, ARITHMETIC, RELATIONS, RELATIONS, LOGIC])
    name, other = chance.sample(list(group), 2)
    x, y, z = (_operand(chance) for _ in range(3))
    forms, rest = group[name], chance.choice(["", "", f" = {z}", f" + {z}"]) * (group is ARITHMETIC)
    text, same = (chance.choice(forms).format(x, y) for _ in range(2))
    different = chance.choice(group[other]).format(x, y)
    if name not in COMMUTATIVE and x != y and chance.random() < 0.4:
        different = chance.choice(forms).format(y, x)
    if name in ("add", "subtract") and chance.random() < 0.2:
        moved = chance.choice([f"{text} * {z}", forms[0].format(x, f"({y} * {z})")])
        return Variants(f"({text}) * {z}", f"({same}) × {z}", moved)
    return Variants(text + rest, same + rest, different + rest)


def _written_two_ways(ways: Callable[[Random], Sequence[str]]) -> Callable[[Random], Variants]:
    """Make a notation of a function that draws a value, and lists the ways to write it."""

    def notation(chance: Random) -> Variants:
        forms, others = ways(chance), ways(chance)
        while set(forms) & set(others):
            others = ways(chance)
        return Variants(*chance.sample(list(forms), 2), chance.choice(others))

    return notation


@_written_two_ways
def clock(chance: Random) -> list[str]:
    hour, minutes = chance.randint(1, 11), chance.choice([0, 15, 30, 45])
    spoken = {
        0: f"{SPELLED[hour]} o'clock",
        15: f"a quarter past {SPELLED[hour]}",
        30: f"half past {SPELLED[hour]}",
        45: f"a quarter to {SPELLED[hour + 1]}",
    }
    return [f"{hour}:{minutes:02}", spoken[minutes], f"{hour}:{minutes:02} am"]


@_written_two_ways
def fraction(chance: Random) -> list[str]:
    part, whole = chance.choice([(2, 3), (3, 4), (3, 4), (2, 5), (3, 5), (4, 5), (3, 8), (7, 10)])
    names = [f"{NTH[whole]}s", *["quarters"] * (whole == 4)]
    counts = [f"{part} ", f"{SPELLED[part]} ", f"{SPELLED[part]}-"]
    return [f"{part}/{whole}", *(count + name for count in counts for name in names)]


@_written_two_ways
def amount(chance: Random) -> list[str]:
    value = chance.randint(2, 20)
    word = SPELLED[value]
    return chance.choice(
        [
            [str(value), word],
            [f"${value}", f"{value} dollars", f"{word} dollars"],
            [f"{value}%", f"{word} percent", f"{value} per cent"],
            [f"{value} km", f"{value},000 metres", f"{word} kilometers"],
            [f"{value} hours", f"{60 * value} minutes", f"{value} hrs"],
            [f"{value},000,000", f"{word} million", f"{value} million"],
            [f"19{value % 8 + 2}0", f"nineteen {SPELLED[10 * (value % 8 + 2)]}"],
        ]
    )


def ordered_parts(chance: Random) -> Variants:
    """Make a score, a ratio or a date, whose parts may not change places."""
    (x, y), year = chance.sample(range(1, 13), 2), chance.randint(1990, 2030)
    if chance.random() < 0.5:
        same = chance.choice([f"{x} - {y}", f"{x} to {y}", f"{x}–{y}"])
        return Variants(f"{x}-{y}", same, chance.choice([f"{y}-{x}", f"{y} to {x}"]))
    if chance.random() < 0.5:
        return Variants(f"{x:02}/{y:02}/{year}", f"{x}-{y}-{year}", f"{y:02}/{x:02}/{year}")
    month = MONTHS[x - 1].title()
    same = chance.choice([f"{month} {y}, {year}", f"the {NTH[y]} of {month} {year}"])
    return Variants(f"{year}-{x:02}-{y:02}", same, f"{year}-{y:02}-{x:02}")


def lettered(noun: str, chance: Random) -> Variants:
    letter, other = chance.sample([*ascii_uppercase, *"AAAABBCDI"], 2)
    if letter == other or chance.random() < 0.25:
        other = letter + chance.choice(["#", "++", "+", "2", "B"])
    same = chance.choice([f"{noun}-{letter}", f'{noun} "{letter}"'])
    return Variants(f"{noun} {letter}", same, f"{noun} {other}")


def marked_up(noun: str, chance: Random) -> Variants:
    marks = chance.choice(["**{}**", "*{}*", "`{}`", "[{}]", "~{}~"])
    return Variants(noun, marks.format(noun), chance.choice(["non-", "anti-", "ex-"]) + noun)


def prefixed(verb: str, chance: Random) -> Variants:
    prefix, other = chance.sample(["un", "un", "un", "re", "de", "pre", "mis", "over", "under"], 2)
    if prefix == other or chance.random() < 0.7:
        return Variants(verb, f"**{verb}**", prefix + chance.choice(["-", "-", ""]) + verb)
    return Variants(f"{prefix}-{verb}", prefix + verb, f"{other}-{verb}")


def notation_pairs(
    paraphrases: Sequence[tuple[str, str]], count: int
) -> Iterator[tuple[str, str, bool]]:
    """Give pairs, each with whether its sides are the same. Half of them are."""
    chance, slots = Random(0), {}
    for pattern in (NUMBER, NOUN, VERB):
        found = ((a, b, pattern.search(a)) for a, b in paraphrases)
        slots[pattern] = [(a, b, x[0]) for a, b, x in found if x and x[0] in pattern.findall(b)]
    of_numbers = [formula] * 4 + [clock, fraction, amount, ordered_parts]
    of_words = [(NOUN, lettered), (NOUN, lettered), (NOUN, marked_up), (VERB, prefixed)]
    for _ in range(count // 2):
        if chance.random() < 0.7:
            (a, b, word), variants = chance.choice(slots[NUMBER]), chance.choice(of_numbers)(chance)
            if chance.random() < 0.5:
                a = b = chance.choice(FRAMES).format(word)
        else:
            pattern, notation = chance.choice(of_words)
            a, b, word = chance.choice(slots[pattern])
            variants = notation(word, chance)
            if chance.random() < 0.1:
                a = b = word
        b = chance.choice([a, b])
        text, same, different = (
            re.sub(rf"\b{word}\b", new, side, count=1)
            for side, new in zip((a, b, b), variants, strict=True)
        )
        yield text, chance.choice(["", "", "", "", "", "", "### ", "* ", "> "]) + same, True
        yield text, different, False
