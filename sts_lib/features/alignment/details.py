"""`detail_conflict`: in one slot, the sides name different things of a kind."""

from typing import NamedTuple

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
    Sentences,
)
from sts_lib.features.alignment import kin
from sts_lib.features.alignment.conflicts import DETAIL_CONFLICT
from sts_lib.features.alignment.kin import Counterparts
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
"""Shares of a pair's words that are anchors. In a looser pair, one slot says little."""
NEAR_SYNONYMS = np.float32(0.62)
"""The cosine from which two things of a kind are taken for one, as `road` and `street`."""
_ANCHORS = np.array([closed.anchors for closed in CLOSED_CLASSES.values()])
_IN_QUESTIONS = sum(x.in_questions << n for n, x in enumerate(CLOSED_CLASSES.values()))


class Evidence(NamedTuple):
    sentences: Sentences
    traits: np.ndarray  # by word
    members: np.ndarray  # by word of a closed class
    links: Links
    counterparts: Counterparts


@inline
def name_grade(role: int, flags: int) -> int:
    """At the start of a clause or in a title a capital says little, so the lexicon decides."""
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
        if evidence.traits[word].classes >> closed & 1:
            found |= evidence.members[word, closed] == member
    return found


@inline
def _differ_in_class(
    evidence: Evidence, i: int, j: int, a: np.ndarray, b: np.ndarray, closeness: np.float32
) -> bool:
    """Whether two words are different members of a closed class, which the other side lacks."""
    words, roles = evidence.sentences.tokens.words, evidence.sentences.roles
    x, y = words[i], words[j]
    classes = int64(evidence.traits[x].classes & evidence.traits[y].classes)
    if (roles[i] | roles[j]) & IN_QUESTION:
        classes &= _IN_QUESTIONS
    if (roles[i] ^ roles[j]) & NEGATED:  # `not all` is `some`
        return False
    slots = evidence.counterparts.slots
    for closed in range(len(_ANCHORS)):
        if classes >> closed & 1 and evidence.members[x, closed] != evidence.members[y, closed]:
            needed = _ANCHORS[closed]
            if (
                shared_anchors(slots, i, j, 1 if needed == 2 else 2) >= needed
                and (needed == 0 or closeness >= CLOSE)
                and not _has_member(evidence, b, closed, evidence.members[x, closed])
                and not _has_member(evidence, a, closed, evidence.members[y, closed])
            ):
                return True
    return False


@inline
def _closeness_needed(evidence: Evidence, i: int, j: int) -> np.float32:
    """For a word and its counterpart to be different things of a kind. The surer, the less."""
    words, roles = evidence.sentences.tokens.words, evidence.sentences.roles
    links, found = evidence.links, evidence.counterparts
    x, y = evidence.traits[words[i]], evidence.traits[words[j]]
    anchors, is_tight = found.anchors[i], shared_anchors(found.slots, i, j, 2) == 2
    capitalised = roles[i] & roles[j] & CAPITALISED != 0
    if _is_explained(links, i) or _is_explained(links, j) or links.reasons[i] == ANTONYM:
        return NEVER
    if x.classes or y.classes or (roles[i] | roles[j]) & NUMBER:
        return NEVER
    if x.flags & y.flags & SYMBOL or (capitalised and x.length == y.length == 1):  # vitamin D
        return CLOSE if is_tight else NEVER
    if (roles[i] | roles[j]) & STOP or found.kin[i] >= kin.BROADER:
        return NEVER
    of_a_kind = found.kin[i] >= kin.CONCRETE_KIND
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
    return CLOSE if found.kin[i] == kin.CONCRETE_SMALL_KIND else VERY_CLOSE


@inline
def mark_details(
    evidence: Evidence, a: np.ndarray, b: np.ndarray, closeness: np.float32, marks: np.ndarray
) -> None:
    """`a` and `b` are the tokens of a pair that have no equal word."""
    words, reasons = evidence.sentences.tokens.words, evidence.links.reasons
    classes_of_b = 0
    for j in b:
        classes_of_b |= evidence.traits[words[j]].classes
    for i in a:
        if reasons[i] == SAME_WORD:
            continue
        classes = evidence.traits[words[i]].classes & classes_of_b
        for j in b[: len(b) if classes else 0]:
            if not classes & evidence.traits[words[j]].classes or reasons[j] == SAME_WORD:
                continue
            if _differ_in_class(evidence, int64(i), int64(j), a, b, closeness):
                marks[i] |= DETAIL_CONFLICT
                marks[j] |= DETAIL_CONFLICT
    for side in (a, b):
        for i in side[: len(side) if closeness >= FAIRLY_CLOSE else 0]:
            j = int64(evidence.counterparts.tokens[i])
            if j != NO_PARTNER and closeness >= _closeness_needed(evidence, int64(i), j):
                marks[i] |= DETAIL_CONFLICT
                marks[j] |= DETAIL_CONFLICT
