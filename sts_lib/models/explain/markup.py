"""An explanation as HTML: the two texts as they were written, with their words marked.

It needs no script, which a notebook would not run. The words of both sides are numbered in one run.
Word 3 has the class `w3`, and whatever points at it has `to3`, so that a style rule can light it.
"""

from collections.abc import Iterator, Sequence
from html import escape
from pathlib import Path

from sts_lib.models.explain.drawing import feature_lines, kind_of, points, summary_lines, words_of
from sts_lib.models.explain.findings import SAME_PLACE, Difference, Findings, Word
from sts_lib.models.explain.scripts import direction_of, language_of
from sts_lib.models.explain.word_spans import word_spans

COSTS_IN_VIEW, LEAST_IN_VIEW = 4, 0.05
"""The other differences are folded away, under their sum."""
KEY = (
    '<p class="sts-key"><span class="same">the same</span> <span class="similar">similar</span> '
    '<span class="replaced">replaced</span> '
    '<span class="unmatched">on one side only</span> <span class="opposed">opposed</span></p>'
)
_CONTROLS = {code: 0x2400 + code for code in range(32) if chr(code) not in "\t\n\r"}
"""Unicode's pictures for them, since HTML cannot hold them."""


def as_html(explanation: Findings) -> str:
    """A fragment for a notebook, with nothing to fetch."""
    lines = escape("\n".join(summary_lines(explanation) + feature_lines(explanation)))
    words = len(explanation.words_a) + len(explanation.words_b)
    pair = marked_pair(explanation) + KEY if words else ""
    return f'<div class="sts-why"><style>{style(words)}</style><pre>{lines}</pre>{pair}</div>'


def style(words: int) -> str:
    """CSS for pairs with up to so many words."""
    pointing = ",".join(
        f".sts-pair:has(.to{n}:is(:hover,:focus)) .w{n}" for n in range(max(words, 1))
    )
    rules = Path(__file__).with_suffix(".css").read_text("utf-8")
    return rules.replace(".sts-partner", pointing)


def marked_pair(explanation: Findings, notes: Sequence[str] = ("", "")) -> str:
    """The texts, each with a note under it, and what their differences cost."""
    a, b = explanation.words_a, explanation.words_b
    cost_a, cost_b = (
        {place: each.cost for each in explanation.differences for place in getattr(each, side)}
        for side in "ab"
    )
    texts = (
        _marked(explanation.a, a, list(_tags(a, b, cost_a, 0, len(a)))),
        _marked(explanation.b, b, list(_tags(b, a, cost_b, len(a), 0))),
    )
    return _pair(texts, notes, _costs(explanation))


def plain_pair(a: str, b: str, notes: Sequence[str] = ("", "")) -> str:
    """Laid out as a marked one is."""
    return _pair([paragraph(a), paragraph(b)], notes, "")


def paragraph(text: str) -> str:
    return f"<p{_script(text)}>{_text(text)}</p>"


def _script(text: str) -> str:
    """Return the attributes by which a browser lays the text out."""
    language = language_of(text)
    return f' dir="{direction_of(text)}"' + (f' lang="{language}"' if language else "")


def _pair(texts: Sequence[str], notes: Sequence[str], costs: str) -> str:
    sides = "".join(
        f'<div class="sts-side"><b>{name}</b>{text}'
        + (f"<small>{_text(note)}</small></div>" if note else "</div>")
        for name, text, note in zip("AB", texts, notes, strict=True)
    )
    return f'<div class="sts-pair"><div class="sts-texts">{sides}</div>{costs}</div>'


def _text(text: str) -> str:
    return escape(text.translate(_CONTROLS))


def _marked(text: str, words: Sequence[Word], tags: Sequence[str]) -> str:
    pieces, at = [], 0
    for span, tag in zip(word_spans(text, [word.text for word in words]), tags, strict=True):
        if span:
            start, end = span
            pieces += [_text(text[at:start]), tag, _text(text[start:end]), "</span>"]
            at = end
    return f"<p{_script(text)}>{''.join(pieces)}{_text(text[at:])}</p>"


def _tags(
    words: Sequence[Word],
    others: Sequence[Word],
    costs: dict[int, float],
    first: int,
    first_other: int,
) -> Iterator[str]:
    """Each word's opening tag. Its description is also what the style shows as a tip."""
    for place, word in enumerate(words):
        classes = f"{kind_of(word)} w{first + place}"
        if word.partner is None:
            lone = "No partner" if word.reason == "unmatched" else word.reason.capitalize()
            facts = [f"{lone}, weight {word.weight:.1f}"]
        else:
            classes += f" to{first_other + word.partner}"
            is_graded = 0 < word.strength < 1 and word.reason != SAME_PLACE
            strength = f", {word.strength:.2f}" if is_graded else ""
            facts = [f"Partner “\u2068{others[word.partner].text}\u2069”: {word.reason}{strength}"]
        facts += [f"{conflict.capitalize()} conflict" for conflict in word.conflicts]
        if place in costs:
            facts.append(f"Cost {points(costs[place])}")
        yield f'<span class="{classes}" tabindex="0" aria-description="{_text(". ".join(facts))}">'


def _costs(explanation: Findings) -> str:
    differences = explanation.differences
    count = sum(each.cost >= LEAST_IN_VIEW for each in differences[:COSTS_IN_VIEW])
    if count + 1 >= len(differences):
        return _cost_list(differences, explanation)
    shown, rest = differences[:count], differences[count:]
    named = f"{len(rest)} {'other ' if shown else ''}differences"
    return (
        f"{_cost_list(shown, explanation)}<details><summary>{named} cost "
        f"{points(sum(each.cost for each in rest))}</summary>{_cost_list(rest, explanation)}"
        "</details>"
    )


def _cost_list(differences: Sequence[Difference], explanation: Findings) -> str:
    items = "".join(_cost(each, explanation) for each in differences)
    return items and f'<ul class="sts-costs" aria-label="What each difference cost">{items}</ul>'


def _cost(difference: Difference, explanation: Findings) -> str:
    places = [*difference.a, *(len(explanation.words_a) + place for place in difference.b)]
    classes = " ".join(f"to{place}" for place in places)
    sides = words_of(difference, explanation)
    words = " / ".join(f"<bdi{_script(text)}>{_text(text)}</bdi>" for text in sides)
    if set(map(direction_of, sides)) == {"rtl"}:  # Its readers look for A's words on the right.
        words = f'<bdi dir="rtl">{words}</bdi>'
    return (
        f'<li class="{classes}" tabindex="0"><b>{points(difference.cost)}</b> '
        f"<span>{words} <small>{difference.reason}</small></span></li>"
    )
