"""Training pairs made by rule: a text against itself, or against its paraphrase, after edits."""

from collections.abc import Iterator, Sequence
from random import Random
from typing import Any

import edits
from edits import WORD, Edit

Labelled = tuple[str, str, float]
HARMFUL_SHARE, JUMBLE_SHARE, OMISSION_SHARE = 0.52, 0.7, 0.82
"""Of its score, a pair keeps this much after one harmful edit. An omission also costs by size."""
TRIES = 30
"""Texts that an edit is tried on before it is passed over."""


def _edits(lexical: edits.LexicalEdits) -> tuple[dict[Edit, tuple[int, float]], dict[Edit, int]]:
    """The harmless edits, each with how often it is drawn and what it costs; and the harmful."""
    harmless: dict[Edit, tuple[int, float]] = {
        lexical.synonym: (10, 0.35),
        lexical.phrase: (4, 0.3),
        lexical.denied_antonym: (2, 0.35),
        edits.exchanging(edits.SAME_MEANING): (6, 0.2),
        edits.typing_slip: (2, 0.1),
        edits.filler: (2, 0.15),
        edits.fronted: (2, 0.05),
    }
    harmful: dict[Edit, int] = {
        lexical.antonym: 4,
        lexical.other_thing: 5,
        lexical.other_name: 4,
        lexical.other_particle: 2,
        edits.negated: 3,
        edits.other_number: 2,
        edits.other_unit: 1,
        edits.other_member: 4,
        edits.other_tense: 1,
        edits.swapped_names: 1,
        edits.exchanging(edits.OTHER_MEANING): 2,
        edits.omitted: 10,
        edits.jumbled: 2,
        lexical.unrelated_words: 6,
    }
    return harmless, harmful


def edited_pairs(
    texts: Sequence[str], paraphrases: Sequence[Labelled], wordnet: Any, count: int
) -> Iterator[Labelled]:
    """Half have one harmful edit. Any pair may also have harmless ones."""
    harmless, harmful = _edits(edits.LexicalEdits(wordnet, texts))
    chance, often = Random(0), [times for times, _ in harmless.values()]
    for number in range(count):
        chosen = chance.choices(list(harmless), often, k=chance.choice([1, 1, 1, 2, 3]))
        if number % 2:
            chosen = [*chance.choices(list(harmful), list(harmful.values())), *chosen[1:]]
        for _ in range(TRIES):
            text = chance.choice(texts)
            a, b, score = chance.choice(paraphrases) if number % 5 < 2 else (text, text, 5.0)
            edited = chosen[0](b, chance)
            # An edit is sure to be harmful only where the other side has the word that it took.
            if edited and edited != b and _words(b) - _words(edited) <= _words(a):
                break
        else:
            continue
        if chosen[0] is edits.omitted:
            score *= OMISSION_SHARE * (len(edited) / len(b)) ** 0.5
        elif chosen[0] is edits.jumbled:
            score *= JUMBLE_SHARE
        else:
            score = score * HARMFUL_SHARE if number % 2 else score - harmless[chosen[0]][1]
        for edit in chosen[1:]:
            if again := edit(a, chance):
                a, score = again, score - harmless[edit][1] * score / 5
        yield (a.lower(), edited.lower(), score) if chance.random() < 0.1 else (a, edited, score)


def _words(text: str) -> set[str]:
    return set(WORD.findall(text.lower()))


def paragraphs(pairs: Sequence[Labelled], count: int) -> Iterator[Labelled]:
    """Two to four pairs as one. It is nearly as bad as its worst, and most have at most one bad."""
    chance = Random(0)
    good = [pair for pair in pairs if pair[2] >= 4]
    for _ in range(count):
        parts = [chance.choice(pairs), *chance.choices(good, k=chance.randint(1, 3))]
        chance.shuffle(parts)
        a, b, scores = zip(*parts, strict=True)
        yield " ".join(a), " ".join(b), (min(scores) + sum(scores) / len(scores)) / 2
