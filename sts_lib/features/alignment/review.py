"""A second look at a pair's conflicts: each needs evidence from the words around it."""

import numpy as np

from sts_lib.compiled import inline, int64, kernel
from sts_lib.english import units
from sts_lib.english.closed_classes import CLOSED_CLASSES
from sts_lib.english.quantities import Quantities
from sts_lib.english.sentences import (
    IMPLIED_NEGATOR,
    IN_QUESTION,
    NEGATED,
    NEGATOR,
    STARTS_CLAUSE,
    STOP,
)
from sts_lib.features.alignment.conflicts import (
    ANTONYM_CONFLICT,
    NEGATION_CONFLICT,
    NUMBER_CONFLICT,
    SWAP_CONFLICT,
)
from sts_lib.features.alignment.details import (
    CLOSE,
    FAIRLY_CLOSE,
    QUITE_CLOSE,
    VERY_CLOSE,
    Evidence,
    mark_details,
)
from sts_lib.features.alignment.links import SAME_WORD, Leftovers
from sts_lib.features.alignment.slots import LEAST_CLOSENESS, WIDEST_SLOT, is_anchor, shared_anchors
from sts_lib.features.alignment.traits import DENIAL, NEGATIVE
from sts_lib.text.vocabulary import pair_bounds

QUANTIFIERS = 1 << list(CLOSED_CLASSES).index("quantifier")


@inline
def _negation_holds(
    evidence: Evidence, negator: int, end: int, other: np.ndarray, closeness: np.float32
) -> bool:
    """The other side says the very thing that is denied, and has no word of its own to deny it."""
    words, roles, links = evidence.sentences.tokens.words, evidence.sentences.roles, evidence.links
    slots, head = evidence.counterparts.slots, negator + 1
    while head < end and roles[head] & (STOP | NEGATED | STARTS_CLAUSE) == STOP | NEGATED:
        head += 1
    has_head = head < end and roles[head] & (NEGATED | STARTS_CLAUSE) == NEGATED
    is_said = has_head and links.strengths[head] >= 0.5
    if is_anchor(links, negator) and shared_anchors(slots, negator, links.partners[negator], 3):
        return False
    following = min(negator + 1, end - 1)
    if evidence.traits[words[following]].classes & QUANTIFIERS and not is_anchor(links, following):
        return False  # not all, only some
    is_double = has_head and (
        evidence.traits[words[head]].flags & NEGATIVE != 0 or roles[head] & IMPLIED_NEGATOR != 0
    )
    if is_double and not is_anchor(links, head):
        return False  # not unlikely, no doubt
    for token in other:
        is_near = slots.before[token] == slots.before[negator]
        is_near |= slots.after[token] == slots.after[negator] or links.partners[token] == head
        is_near |= closeness < VERY_CLOSE and evidence.traits[words[token]].flags & DENIAL != 0
        if links.strengths[token] < 0.5 and (
            roles[token] & NEGATOR
            or (is_near and evidence.traits[words[token]].flags & (DENIAL | NEGATIVE))
        ):
            return False
    is_plain = (is_said or not has_head) and not roles[negator] & IN_QUESTION
    return bool(is_plain or closeness >= QUITE_CLOSE)


@inline
def _mark_quantities(
    evidence: Evidence, quantities: Quantities, pair: int, closeness: np.float32, marks: np.ndarray
) -> None:
    """Each side has a quantity that the other lacks, and the two measure one thing."""
    start, middle, end = pair_bounds(quantities.offsets, pair)
    slots, reasons = evidence.counterparts.slots, evidence.links.reasons
    for i in range(start, middle):
        x = quantities.items[i]
        for j in range(middle, end if x.is_lone else middle):
            y = quantities.items[j]
            if not y.is_lone:
                continue
            anchors = int(slots.before[x.first] == slots.before[y.first])
            anchors += int(slots.after[x.end - 1] == slots.after[y.end - 1])
            is_alike = x.dimension == y.dimension
            if x.is_vague or y.is_vague:
                is_tight = max(slots.widths[x.first], slots.widths[y.first]) <= WIDEST_SLOT
                holds = is_tight and anchors + (is_alike and x.dimension != units.PLAIN) >= 2
                holds |= is_tight and anchors == 1 and is_alike and closeness >= CLOSE
            else:
                holds = is_alike or x.amount == y.amount or anchors == 2
                holds |= closeness >= (CLOSE if anchors else VERY_CLOSE)
            is_respelled = True  # 4x200m, and 4x200 m
            for token in (x.first, y.first):
                is_respelled &= reasons[token] == SAME_WORD
            if holds and not (is_respelled and units.CODE in (x.dimension, y.dimension)):
                for token in range(x.bound_first, x.bound_end):
                    marks[token] |= NUMBER_CONFLICT
                for token in range(y.bound_first, y.bound_end):
                    marks[token] |= NUMBER_CONFLICT


@kernel
def review(evidence: Evidence, quantities: Quantities, left: Leftovers, marks: np.ndarray) -> None:
    """Clear the marks that lack evidence, and add those of quantities and details."""
    offsets, links, found = evidence.sentences.tokens.offsets, evidence.links, evidence.counterparts
    for pair in range(len(offsets) // 2):
        start, middle, end = pair_bounds(offsets, pair)
        first, second, last = pair_bounds(left.offsets, pair)
        a, b, closeness = left.tokens[first:second], left.tokens[second:last], found.closeness[pair]
        if closeness <= LEAST_CLOSENESS:
            continue
        marked = surplus = 0
        for token in range(start, end):
            marked |= marks[token]
            is_negator = evidence.sentences.roles[token] & NEGATOR != 0
            sign = 1 if token < middle else -1
            surplus += sign * is_negator
        # `X is colder than Y` and `Y is warmer than X` say the same.
        is_converse = marked & ANTONYM_CONFLICT != 0 and marked & SWAP_CONFLICT != 0
        for token in range(start, end if marked else start):
            kept = 0 if is_converse else SWAP_CONFLICT
            # In reworded texts with as many negators each, those most likely answer each other.
            if marks[token] & NEGATION_CONFLICT and (surplus != 0 or closeness >= VERY_CLOSE):
                own_end, other = (middle, b) if token < middle else (end, a)
                if _negation_holds(evidence, token, own_end, other, closeness):
                    kept |= NEGATION_CONFLICT
            if marks[token] & ANTONYM_CONFLICT and not is_converse:
                partner = int64(links.partners[token])
                anchors = shared_anchors(found.slots, token, partner, WIDEST_SLOT)
                if anchors == 2 or (anchors == 1 and closeness >= FAIRLY_CLOSE):
                    kept |= ANTONYM_CONFLICT
            marks[token] &= kept
        _mark_quantities(evidence, quantities, pair, closeness, marks)
        mark_details(evidence, a, b, closeness, marks)
