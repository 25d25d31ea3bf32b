"""Takes a second look at a pair's conflicts, since each needs evidence from the words near it."""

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
from sts_lib.features.alignment.columns import (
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
    mark_details,
)
from sts_lib.features.alignment.evidence import Evidence, traits_at
from sts_lib.features.alignment.links import SAME_WORD, left_in
from sts_lib.features.alignment.slots import LEAST_CLOSENESS, WIDEST_SLOT, is_anchor, shared_anchors
from sts_lib.features.alignment.traits import DENIAL, NEGATIVE
from sts_lib.text.vocabulary import pair_bounds

QUANTIFIERS = 1 << list(CLOSED_CLASSES).index("quantifier")


@inline
def _negation_holds(
    evidence: Evidence, negator: int, end: int, other: np.ndarray, closeness: np.float32
) -> bool:
    """Say whether the other side says the very thing denied, with no word of its own to deny it."""
    roles, links = evidence.sentences.roles, evidence.links
    slots, head = evidence.slots, negator + 1
    while head < end and roles[head] & (STOP | NEGATED | STARTS_CLAUSE) == STOP | NEGATED:
        head += 1
    has_head = head < end and roles[head] & (NEGATED | STARTS_CLAUSE) == NEGATED
    is_said = has_head and links.strengths[head] >= 0.5
    if is_anchor(links, negator) and shared_anchors(
        slots, negator, links.partners[negator], WIDEST_SLOT
    ):
        return False
    following = min(negator + 1, end - 1)
    if traits_at(evidence, following).classes & QUANTIFIERS and not is_anchor(links, following):
        return False  # not all, only some
    is_double = has_head and (
        traits_at(evidence, head).flags & NEGATIVE != 0 or roles[head] & IMPLIED_NEGATOR != 0
    )
    if is_double and not is_anchor(links, head):
        return False  # not unlikely, no doubt
    for token in other:
        flags = traits_at(evidence, token).flags
        is_near = slots.before[token] == slots.before[negator]
        is_near |= slots.after[token] == slots.after[negator] or links.partners[token] == head
        is_near |= closeness < VERY_CLOSE and flags & DENIAL != 0
        denies = roles[token] & NEGATOR or (is_near and flags & (DENIAL | NEGATIVE))
        if denies and links.strengths[token] < 0.5:
            return False
    is_plain = (is_said or not has_head) and not roles[negator] & IN_QUESTION
    return bool(is_plain or closeness >= QUITE_CLOSE)


@inline
def _mark_quantities(
    evidence: Evidence, quantities: Quantities, pair: int, closeness: np.float32, marks: np.ndarray
) -> None:
    """Mark two quantities that measure one thing, if each is missing from the other side."""
    start, middle, end = pair_bounds(quantities.offsets, pair)
    slots, reasons = evidence.slots, evidence.links.reasons
    for i in range(start, middle):
        x = quantities.items[i]
        if not x.is_lone:
            continue
        for j in range(middle, end):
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
            is_respelled = reasons[x.first] == reasons[y.first] == SAME_WORD  # 4x200m and 4x200 m
            if holds and not (is_respelled and units.CODE in (x.dimension, y.dimension)):
                for token in range(x.bound_first, x.bound_end):
                    marks[token] |= NUMBER_CONFLICT
                for token in range(y.bound_first, y.bound_end):
                    marks[token] |= NUMBER_CONFLICT


@inline
def _clear_doubtful(evidence: Evidence, pair: int, marked: int, marks: np.ndarray) -> None:
    """Clear the marks that lack evidence. `marked` has the flag of each conflict in the pair."""
    start, middle, end = pair_bounds(evidence.sentences.tokens.offsets, pair)
    closeness, surplus = evidence.closeness[pair], 0
    for token in range(start, end):
        if evidence.sentences.roles[token] & NEGATOR:
            surplus += 1 if token < middle else -1
    # `X is colder than Y` and `Y is warmer than X` say the same.
    is_converse = marked & ANTONYM_CONFLICT != 0 and marked & SWAP_CONFLICT != 0
    for token in range(start, end):
        kept = 0 if is_converse else SWAP_CONFLICT
        # In reworded texts with as many negators each, those most likely answer each other.
        if marks[token] & NEGATION_CONFLICT and (surplus != 0 or closeness >= VERY_CLOSE):
            own_end, other = (middle, 2 * pair + 1) if token < middle else (end, 2 * pair)
            if _negation_holds(evidence, token, own_end, left_in(evidence.left, other), closeness):
                kept |= NEGATION_CONFLICT
        if marks[token] & ANTONYM_CONFLICT and not is_converse:
            partner = int64(evidence.links.partners[token])
            anchors = shared_anchors(evidence.slots, token, partner, WIDEST_SLOT)
            if anchors == 2 or (anchors == 1 and closeness >= FAIRLY_CLOSE):
                kept |= ANTONYM_CONFLICT
        marks[token] &= kept


@kernel
def review(evidence: Evidence, quantities: Quantities, marks: np.ndarray) -> None:
    """Clear the marks that lack evidence, and add those of quantities and details."""
    offsets = evidence.sentences.tokens.offsets
    for pair in range(len(evidence.closeness)):
        closeness, marked = evidence.closeness[pair], 0
        if closeness <= LEAST_CLOSENESS:
            continue
        for token in range(offsets[2 * pair], offsets[2 * pair + 2]):
            marked |= marks[token]
        if marked:
            _clear_doubtful(evidence, pair, marked, marks)
        _mark_quantities(evidence, quantities, pair, closeness, marks)
        a, b = left_in(evidence.left, 2 * pair), left_in(evidence.left, 2 * pair + 1)
        mark_details(evidence, a, b, closeness, marks)
