"""Lists the word lists and tables that shape a score. A model's signature covers them.

Stored models name these by their hash, so none may change: a better one comes with a new version of
the feature set. Thresholds and code are covered by that version, and guarded by the pinned scores.
"""

from typing import Any

from sts_lib.english import closed_classes, symbols, units
from sts_lib.english import words as english
from sts_lib.features import passages
from sts_lib.features.alignment import contexts, differences, links, relations, traits
from sts_lib.text import mending

_ENGLISH = (
    "ALIASES CARDINALS ORDINALS MULTIPLES ARTICLES COORDINATORS CLAUSE_BREAKS QUESTION_WORDS "
    "MODALS PRONOUNS FORMS_OF_BE NEGATORS IMPLIED_NEGATORS SYMMETRIC_RELATIONS SAME_PRONOUN "
    "OPPOSITES EXCLUSIVE_KINDS"
)
_CLOSED_CLASSES = "CLOSED_CLASSES PARTICLES SPELLINGS DENIALS INFORMAL"
_UNITS = (
    "UNITS CURRENCY_SIGNS NUMBER_WORDS ORDINAL_WORDS FRACTION_WORDS MONTH_WORDS CLOCK_WORDS "
    "DECADE_WORDS CUES"
)
_SYMBOLS = "SYMBOL_WORDS BETWEEN_OPERANDS BETWEEN_FIGURES VARIABLES BRACKETS OTHER_SYMBOLS"


def tables(version: int) -> dict[str, Any]:
    """Return the word lists and constants that a model's signature covers, as plain data."""
    sources = {english: _ENGLISH}
    if version >= 2:
        sources |= {closed_classes: _CLOSED_CLASSES, units: _UNITS}
        sources |= {mending: "SIGNS", differences: "CASES AMOUNTS SORTS"}
        sources |= {traits: "ENDINGS NEGATIVE_STARTS"}
    if version >= 3:
        sources |= {symbols: _SYMBOLS, passages: "SHORTEST_SENTENCE LONGEST_PASSAGE"}
        sources |= {contexts: "CASES CLASSES STEPS PAIR_BUCKETS"}
    found = {name: getattr(module, name) for module, x in sources.items() for name in x.split()}
    return found | {"BOOSTS": links.BOOSTS.tolist(), "RELATIONS": relations.RELATIONS.tolist()}
