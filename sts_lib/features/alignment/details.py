"""Marks a `detail_conflict` where, in one slot, the sides name different things of a kind."""

import numpy as np

from sts_lib.compiled import inline, int64
from sts_lib.english.closed_classes import CLOSED_CLASSES
from sts_lib.english.sentences import (
    CAPITALISED,
    IN_QUESTION,
    IN_TITLE,
    NEGATED,
    NUMBER,
    STARTS_CLAUSE,
    STOP,
)
from sts_lib.features.alignment import kin
from sts_lib.features.alignment.columns import DETAIL_CONFLICT
from sts_lib.features.alignment.evidence import Evidence, traits_at
from sts_lib.features.alignment.links import (
    ANTONYM,
    NO_PARTNER,
    PARAPHRASE,
    SAME_WORD,
    UNMATCHED,
    Links,
)
from sts_lib.features.alignment.slots import shared_anchors
from sts_lib.features.alignment.traits import FAMILIAR, KNOWN, PROPER, SYMBOL, look_alike

NO_NAME, PERHAPS_NAME, NAME = range(3)
FAIRLY_CLOSE, CLOSE, QUITE_CLOSE, VERY_CLOSE, NEVER = map(np.float32, (0.5, 0.6, 0.66, 0.8, 2))
"""These are shares of a pair's words that are anchors. In a looser pair, one slot says little."""
NEAR_SYNONYMS = np.float32(0.62)
"""From this cosine on, two things of a kind are taken for one, as `road` and `street`."""
_ANCHORS = np.array([closed.anchors for closed in CLOSED_CLASSES.values()])
_IN_QUESTIONS = sum(x.in_questions << n for n, x in enumerate(CLOSED_CLASSES.values()))


@inline
def name_grade(role: int, flags: int) -> int:
    """Say how surely a word is a name. A capital says little in a title or at a clause's start."""
    if role & (STOP | NUMBER):
        return NO_NAME
    if flags & (PROPER | FAMILIAR) == PROPER:
        return NAME
    if not role & CAPITALISED:
        return NO_NAME
    if not role & (STARTS_CLAUSE | IN_TITLE):
        return NAME
    return PERHAPS_NAME if flags & (PROPER | FAMILIAR) != FAMILIAR else NO_NAME


@inline
def _is_explained(links: Links, token: int) -> bool:
    return UNMATCHED < links.reasons[token] <= PARAPHRASE


@inline
def _has_member(evidence: Evidence, tokens: np.ndarray, closed: int, member: int) -> bool:
    found = False
    for token in tokens:
        word = evidence.sentences.tokens.words[token]
        if evidence.traits.words[word].classes >> closed & 1:
            found |= evidence.traits.members[word, closed] == member
    return found


@inline
def _differ_in_class(
    evidence: Evidence, i: int, j: int, a: np.ndarray, b: np.ndarray, closeness: np.float32
) -> bool:
    """Say whether two words are different members of a closed class, which the other side lacks."""
    words, roles = evidence.sentences.tokens.words, evidence.sentences.roles
    x, y = evidence.traits.members[words[i]], evidence.traits.members[words[j]]
    classes = int64(traits_at(evidence, i).classes & traits_at(evidence, j).classes)
    if (roles[i] | roles[j]) & IN_QUESTION:
        classes &= _IN_QUESTIONS
    if (roles[i] ^ roles[j]) & NEGATED:  # `not all` is `some`
        return False
    for closed in range(len(_ANCHORS)):
        if classes >> closed & 1 and x[closed] != y[closed]:
            needed = _ANCHORS[closed]
            if (
                shared_anchors(evidence.slots, i, j, 1 if needed == 2 else 2) >= needed
                and (needed == 0 or closeness >= CLOSE)
                and not _has_member(evidence, b, closed, x[closed])
                and not _has_member(evidence, a, closed, y[closed])
            ):
                return True
    return False


@inline
def _closeness_needed(evidence: Evidence, i: int, j: int) -> np.float32:
    """Return the closeness from which two words are different things. The surer, the lower."""
    roles, links = evidence.sentences.roles, evidence.links
    x, y = traits_at(evidence, i), traits_at(evidence, j)
    anchors, is_tight = evidence.anchors[i], shared_anchors(evidence.slots, i, j, 2) == 2
    capitalised = roles[i] & roles[j] & CAPITALISED != 0
    if _is_explained(links, i) or _is_explained(links, j) or links.reasons[i] == ANTONYM:
        return NEVER
    if x.classes or y.classes or (roles[i] | roles[j]) & NUMBER:
        return NEVER
    if x.flags & y.flags & SYMBOL or (capitalised and x.length == y.length == 1):  # vitamin D
        return CLOSE if is_tight else NEVER
    if (roles[i] | roles[j]) & STOP or evidence.kin[i] >= kin.BROADER:
        return NEVER
    of_a_kind = evidence.kin[i] >= kin.CONCRETE_KIND
    if not of_a_kind and look_alike(x, y):
        return NEVER
    grades = name_grade(roles[i], x.flags) + name_grade(roles[j], y.flags)
    if grades > NAME and of_a_kind:
        return FAIRLY_CLOSE if anchors else CLOSE
    if grades > NAME and capitalised and not x.flags & y.flags & FAMILIAR:
        return (NEVER, QUITE_CLOSE, CLOSE)[anchors]
    if not is_tight:
        return NEVER
    if grades >= NAME and capitalised:
        return QUITE_CLOSE
    if grades > NAME or not (x.flags | y.flags) & KNOWN:
        return VERY_CLOSE
    if not of_a_kind or (links.partners[i] == j and links.strengths[i] >= NEAR_SYNONYMS):
        return NEVER
    return CLOSE if evidence.kin[i] == kin.CONCRETE_SMALL_KIND else VERY_CLOSE


@inline
def mark_details(
    evidence: Evidence, a: np.ndarray, b: np.ndarray, closeness: np.float32, marks: np.ndarray
) -> None:
    """Mark the details that conflict. `a` and `b` are a pair's tokens with no equal word."""
    reasons, classes_of_b = evidence.links.reasons, 0
    for j in b:
        classes_of_b |= traits_at(evidence, j).classes
    for i in a:
        classes = traits_at(evidence, i).classes & classes_of_b
        if not classes or reasons[i] == SAME_WORD:
            continue
        for j in b:
            if not classes & traits_at(evidence, j).classes or reasons[j] == SAME_WORD:
                continue
            if _differ_in_class(evidence, int64(i), int64(j), a, b, closeness):
                marks[i] |= DETAIL_CONFLICT
                marks[j] |= DETAIL_CONFLICT
    if closeness < FAIRLY_CLOSE:
        return
    for side in (a, b):
        for i in side:
            j = int64(evidence.counterparts[i])
            if j != NO_PARTNER and closeness >= _closeness_needed(evidence, int64(i), j):
                marks[i] |= DETAIL_CONFLICT
                marks[j] |= DETAIL_CONFLICT
