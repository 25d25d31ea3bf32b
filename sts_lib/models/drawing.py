"""An explanation as text for a terminal, and as a picture for a page."""

from collections.abc import Iterator, Sequence
from html import escape
from itertools import accumulate
from typing import NamedTuple

import click

from sts_lib.models.findings import Findings, Word


class _Colour(NamedTuple):
    label: str
    terminal: str
    page: str


_SAME = _Colour("same", "green", "#1a9850")
_SIMILAR = _Colour("similar", "cyan", "#3288bd")
_OPPOSED = _Colour("conflict", "red", "#d73027")
_UNMATCHED = _Colour("unmatched", "yellow", "#c98200")
_CHARACTER, _GAP, _TOP, _BOTTOM = 8.5, 10, 20, 92
"""Pixels, for 14-pixel monospace."""


def _colour(word: Word) -> _Colour:
    if word.conflicts or (word.partner is not None and word.strength == 0):
        return _OPPOSED
    if word.partner is None:
        return _UNMATCHED
    return _SAME if word.strength == 1 else _SIMILAR


def _visible(text: str) -> str:
    """The text with its control characters escaped, so that it cannot steer the terminal."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def _links(explanation: Findings) -> Iterator[tuple[int, int, Word, _Colour]]:
    """Each link once: its two places, the word that chose it, and its colour."""
    a, b = explanation.words_a, explanation.words_b
    chosen = {(word.partner, j): word for j, word in enumerate(b) if word.partner is not None}
    chosen |= {(i, word.partner): word for i, word in enumerate(a) if word.partner is not None}
    for (i, j), word in sorted(chosen.items()):
        yield i, j, word, _colour(word)


def _summary(explanation: Findings) -> list[str]:
    if explanation.score is None or explanation.score_before_conflicts is None:
        return [f"No score: {explanation.problem}"]
    lines = [
        f"Score {explanation.score:.2f} of 5 (overlap {explanation.overlap:.2f}, "
        f"coverage {explanation.coverage:.2f}, {explanation.model})"
    ]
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


def _feature_lines(explanation: Findings) -> list[str]:
    if explanation.words_a or explanation.words_b or not explanation.features:
        return []
    width = max(map(len, explanation.features))
    rows = (f"  {name:<{width}}  {value:7.3f}" for name, value in explanation.features.items())
    return ["", "No words were aligned. The score comes from these features:", *rows]


def _cost_lines(explanation: Findings) -> list[str]:
    lines = []
    for difference in explanation.differences:
        sides = (explanation.words_a, difference.a), (explanation.words_b, difference.b)
        texts = (" ".join(words[place].text for place in places) for words, places in sides)
        named = _visible(" / ".join(filter(None, texts)))
        cost = round(difference.cost, 2) + 0.0  # never -0.00
        lines.append(f"  {cost:5.2f}  {named}{'  ' if named else ''}({difference.reason})")
    return ["", "What each difference cost:", *lines] if lines else []


def as_text(explanation: Findings, colour: bool = False) -> str:
    def paint(text: str, shade: _Colour) -> str:
        return click.style(text, fg=shade.terminal) if colour else text

    lines, sides = _summary(explanation), {"A": explanation.words_a, "B": explanation.words_b}
    if not any(sides.values()):
        return "\n".join(lines + _feature_lines(explanation))
    lines.append("")
    for name, words in sides.items():
        lines.append(
            f"{name}: " + " ".join(paint(_visible(word.text), _colour(word)) for word in words)
        )
    lines.append("")
    a, b = ([_visible(word.text) for word in words] for words in sides.values())
    width_a, width_b = (min(max(map(len, texts), default=0), 24) for texts in (a, b))
    for i, j, word, shade in _links(explanation):
        sign = "=" if word.strength == 1 else "~" if word.strength else "x"
        lines.append(
            paint(
                f"  {a[i]:>{width_a}} {sign} {b[j]:<{width_b}}  {word.strength:.2f}  {word.reason}",
                shade,
            )
        )
    for name, words in sides.items():
        if unmatched := [
            f"{_visible(word.text)} ({word.weight:.1f})" for word in words if word.partner is None
        ]:
            lines.append(
                paint(f"  Only in {name}, with weights: {', '.join(unmatched)}", _UNMATCHED)
            )
    return "\n".join(lines + _cost_lines(explanation)).rstrip()


def as_html(explanation: Findings) -> str:
    """A fragment with no script, and nothing to fetch."""
    lines = _summary(explanation) + _feature_lines(explanation) + _cost_lines(explanation)
    text = escape("\n".join(lines))
    if picture := alignment_picture(explanation):
        key = (f'<span style="color:{c}">■ {label}</span>' for label, c in colour_key().items())
        picture += f'<div style="font:11px monospace">{" ".join(key)}</div>'
    style = "margin:0;font:14px monospace;white-space:pre-wrap"
    return f'<div style="overflow-x:auto"><pre style="{style}">{text}</pre>{picture}</div>'


def colour_key() -> dict[str, str]:
    return {shade.label: shade.page for shade in (_SAME, _SIMILAR, _OPPOSED, _UNMATCHED)}


def alignment_picture(explanation: Findings) -> str:
    """SVG, or nothing if no words were aligned."""
    a, b = explanation.words_a, explanation.words_b
    if not a and not b:
        return ""
    (top, top_width), (bottom, bottom_width) = _centres(a), _centres(b)
    shapes = [_line(top[i], bottom[j], word, shade) for i, j, word, shade in _links(explanation)]
    shapes += (_label(word, x, _TOP) for word, x in zip(a, top, strict=True))
    shapes += (_label(word, x, _BOTTOM) for word, x in zip(b, bottom, strict=True))
    return (
        f'<svg role="img" aria-label="Word alignment" height="{_BOTTOM + 8}" '
        f'width="{max(top_width, bottom_width):.0f}" '
        f'style="font:14px monospace;margin-top:4px;max-width:none">{"".join(shapes)}</svg>'
    )


def _centres(words: Sequence[Word]) -> tuple[list[float], float]:
    widths = [len(_visible(word.text)) * _CHARACTER + _GAP for word in words]
    centres = [end - width / 2 for end, width in zip(accumulate(widths), widths, strict=True)]
    return centres, sum(widths)


def _line(top: float, bottom: float, word: Word, shade: _Colour) -> str:
    """Thick for a strong link, and dashed between words that stand against each other."""
    start, middle, end = _TOP + 10, (_TOP + _BOTTOM) // 2, _BOTTOM - 16
    curve = f"M{top:.0f} {start}C{top:.0f} {middle} {bottom:.0f} {middle} {bottom:.0f} {end}"
    dashes = "" if word.strength else ' stroke-dasharray="4 3"'
    return (
        f'<path d="{curve}" fill="none" stroke="{shade.page}"{dashes} '
        f'stroke-width="{0.5 + 2.5 * (word.strength or 0.5):.1f}">'
        f"<title>{word.reason}, {word.strength:.2f}</title></path>"
    )


def _label(word: Word, x: float, y: int) -> str:
    return (
        f'<text x="{x:.0f}" y="{y}" text-anchor="middle" fill="{_colour(word).page}">'
        f"<title>{word.reason}, weight {word.weight:.1f}</title>"
        f"{escape(_visible(word.text))}</text>"
    )
