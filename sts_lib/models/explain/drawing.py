"""An explanation as text for a terminal."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import click

from sts_lib.models.explain.findings import SAME_PLACE, Difference, Findings, Word
from sts_lib.models.explain.scripts import columns_of, without_needless_spaces

_COLOURS = {
    "same": "green",
    "similar": "cyan",
    "replaced": "magenta",
    "opposed": "red",
    "unmatched": "yellow",
}
_JOINERS = "\u200c\u200d"
"""Emoji and Persian are spelled with these."""


def kind_of(word: Word) -> str:
    """Say how a word stands to the other side, by one of the keys of _COLOURS."""
    if word.reason == SAME_PLACE and not word.conflicts:
        return "replaced"
    if word.conflicts or (word.partner is not None and word.strength == 0):
        return "opposed"
    if word.partner is None:
        return "unmatched"
    return "same" if word.strength == 1 else "similar"


def words_of(difference: Difference, explanation: Findings) -> list[str]:
    """What each side that has a part in the difference says there."""
    sides = (explanation.words_a, difference.a), (explanation.words_b, difference.b)
    return [_phrase(words, places) for words, places in sides if places]


def _phrase(words: Sequence[Word], places: Sequence[int]) -> str:
    texts = [words[places[0]].text]
    for before, place in pairwise(places):
        texts.append(words[place].text if place == before + 1 else f"… {words[place].text}")
    return without_needless_spaces(" ".join(texts))


def points(cost: float) -> str:
    return f"{round(cost, 2) + 0.0:.2f}"  # never -0.00


def _visible(text: str) -> str:
    """The text with its control characters escaped, so that it cannot steer the terminal."""
    return "".join(c if c.isprintable() or c in _JOINERS else ascii(c)[1:-1] for c in text)


def _links(explanation: Findings) -> Iterator[tuple[int, int, Word]]:
    """Each link once: its two places, and the word that chose it."""
    a, b = explanation.words_a, explanation.words_b
    chosen = {(word.partner, j): word for j, word in enumerate(b) if word.partner is not None}
    chosen |= {(i, word.partner): word for i, word in enumerate(a) if word.partner is not None}
    for (i, j), word in sorted(chosen.items()):
        yield i, j, word


def summary_lines(explanation: Findings) -> list[str]:
    if explanation.score is None or explanation.score_before_conflicts is None:
        return [f"No score: {explanation.problem}"]
    shares = {"overlap": explanation.overlap, "coverage": explanation.coverage}
    facts = [f"{name} {share:.2f}" for name, share in shares.items() if share is not None]
    lines = [f"Score {explanation.score:.2f} of 5 ({', '.join([*facts, explanation.model])})"]
    for conflict in explanation.conflicts:
        words = (
            word.text
            for word in (*explanation.words_a, *explanation.words_b)
            if conflict in word.conflicts
        )
        named = ", ".join(dict.fromkeys(words))
        heading = f"{conflict.capitalize()} conflict"
        lines.append(f"{heading}: {_visible(named)}" if named else heading)
    if explanation.score_before_conflicts - explanation.score >= 0.005:
        lines.append(f"Conflicts lowered the score from {explanation.score_before_conflicts:.2f}.")
    return lines


def feature_lines(explanation: Findings) -> list[str]:
    if explanation.words_a or explanation.words_b or not explanation.features:
        return []
    width = max(map(len, explanation.features))
    rows = (f"  {name:<{width}}  {value:7.3f}" for name, value in explanation.features.items())
    return ["", "No words were aligned. The score comes from these features:", *rows]


def _cost_lines(explanation: Findings) -> list[str]:
    lines = []
    for difference in explanation.differences:
        named, cost = _visible(" / ".join(words_of(difference, explanation))), difference.cost
        lines.append(f"  {points(cost):>5}  {named}{'  ' if named else ''}({difference.reason})")
    return ["", "What each difference cost:", *lines] if lines else []


def as_text(explanation: Findings, colour: bool = False) -> str:
    def paint(text: str, kind: str) -> str:
        return click.style(text, fg=_COLOURS[kind]) if colour else text

    lines, sides = summary_lines(explanation), {"A": explanation.words_a, "B": explanation.words_b}
    if not any(sides.values()):
        return "\n".join(lines + feature_lines(explanation))
    lines.append("")
    for name, words in sides.items():
        lines.append(
            f"{name}: " + " ".join(paint(_visible(word.text), kind_of(word)) for word in words)
        )
    lines.append("")
    a, b = ([_visible(word.text) for word in words] for words in sides.values())
    width_a, width_b = (min(max(map(columns_of, texts), default=0), 24) for texts in (a, b))
    for i, j, word in _links(explanation):
        if word.reason == SAME_PLACE:
            sign, strength = "/", ""
        else:
            sign = "=" if word.strength == 1 else "~" if word.strength else "x"
            strength = f"{word.strength:.2f}"
        left, right = " " * (width_a - columns_of(a[i])), " " * (width_b - columns_of(b[j]))
        line = f"  {left}{a[i]} {sign} {b[j]}{right}  {strength:4}  {word.reason}"
        lines.append(paint(line, kind_of(word)))
    for name, words in sides.items():
        if unmatched := [
            f"{_visible(word.text)} ({word.weight:.1f})" for word in words if word.partner is None
        ]:
            lines.append(
                paint(f"  Only in {name}, with weights: {', '.join(unmatched)}", "unmatched")
            )
    return "\n".join(lines + _cost_lines(explanation)).rstrip()
