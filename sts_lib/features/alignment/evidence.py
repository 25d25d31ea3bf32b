"""Holds what close reading knows of a batch of pairs. Each of its stages fills in a part."""

from typing import Any, NamedTuple, Self

import numpy as np

from sts_lib.compiled import inline
from sts_lib.english.sentences import Sentences
from sts_lib.features.alignment.links import NO_PARTNER, Leftovers, Links
from sts_lib.features.alignment.slots import Slots
from sts_lib.features.alignment.traits import Traits
from sts_lib.lexicon.strings import Strings, bytes_of


class Evidence(NamedTuple):
    """Slots, counterparts, anchors and kin are filled only for pairs over LEAST_CLOSENESS."""

    sentences: Sentences
    spelled: Strings  # by word
    traits: Traits
    links: Links
    left: Leftovers
    # These are by token:
    notes: np.ndarray  # an index into `equivalents.NOTES`
    phrase_senses: np.ndarray  # the sense of the noun phrase that it is in, or OTHER_PHRASE
    slots: Slots
    counterparts: np.ndarray  # its partner if their link is firm, or else a word in its slot
    anchors: np.ndarray  # how many it shares with its counterpart
    kin: np.ndarray  # how it is related to its counterpart
    closeness: np.ndarray  # by pair

    @classmethod
    def blank(
        cls, sentences: Sentences, spelled: Strings, traits: Traits, links: Links, left: Leftovers
    ) -> Self:
        count = len(links.partners)
        notes, anchors, kin = np.zeros((3, count), np.uint8)
        senses, counterparts = np.zeros(count, np.int32), np.full(count, NO_PARTNER, np.int32)
        by_token = (
            notes,
            senses,
            Slots(*np.empty((3, count), np.int32)),
            counterparts,
            anchors,
            kin,
        )
        closeness = np.empty(sentences.tokens.pair_count, np.float32)
        return cls(sentences, spelled, traits, links, left, *by_token, closeness)


@inline
def traits_at(evidence: Evidence, token: int) -> Any:
    return evidence.traits.words[evidence.sentences.tokens.words[token]]


@inline
def text_at(evidence: Evidence, token: int) -> np.ndarray:
    return bytes_of(evidence.spelled, evidence.sentences.tokens.words[token])
