"""Holds WordNet's one-word lemmas with their synsets and antonyms, and its lemmatiser, morphy."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Self

import numpy as np

from sts_lib.compiled import inline
from sts_lib.compiled.arrays import Ragged, row_of
from sts_lib.lexicon.part import Credit, Part
from sts_lib.lexicon.strings import ABSENT, Strings, are_same, copy_items, find

KIND = "wordnet"
PARTS_OF_SPEECH = "nvar"
MAX_LEMMAS = 8
"""A word has at most this many lemmas, over all parts of speech."""
MAX_SENSES = 96
"""A lemma has at most this many synsets, and this many antonyms."""
LONGEST_FORM = 64
FORM_SCRATCH = LONGEST_FORM + 4

_DETACHMENTS = {
    "n": "s: ses:s ves:f xes:x zes:z ches:ch shes:sh men:man ies:y",
    "v": "s: ies:y es:e es: ed:e ed: ing:e ing:",
    "a": "er: est: er:e est:e",
}
_RULES = [(pos, *rule.split(":")) for pos, rules in _DETACHMENTS.items() for rule in rules.split()]
_RULE_PARTS = np.array([PARTS_OF_SPEECH.index(pos) for pos, _, _ in _RULES])
_RULES_BY_LAST_BYTE = Ragged.of(
    [
        [k for k, (_, suffix, _) in enumerate(_RULES) if ord(suffix[-1]) == byte]
        for byte in range(256)
    ]
)
_SUFFIXES = Ragged.of([suffix.encode() for _, suffix, _ in _RULES])
_ENDINGS = Ragged.of([ending.encode() for _, _, ending in _RULES])


class WordNet(NamedTuple):
    """A lemma is a spelling in one part of speech, and is numbered in the order of `forms`."""

    forms: Strings  # lemmas' spellings, and irregular inflections
    first_lemma: np.ndarray  # form i spells the lemmas first_lemma[i] to first_lemma[i + 1] - 1
    part_of_speech: np.ndarray  # by lemma: its place in PARTS_OF_SPEECH
    irregular: np.ndarray  # by form: a bit for each part of speech that lists it as an exception
    bases: Ragged  # by form: the lemmas that it irregularly inflects
    synsets: Ragged  # by lemma, the commonest sense first
    antonyms: Ragged  # by lemma: the synsets of its antonyms
    poles: Ragged  # by lemma: synsets with antonyms that it means or is a shade of (huge: large)
    opposite_poles: Ragged  # by lemma: the antonyms of those (huge: small)

    @classmethod
    def from_part(cls, part: Part) -> Self:
        part.require_kind(KIND)
        forms = part.strings("forms")
        form_count = len(forms.offsets) - 1
        part_of_speech = part.array("part_of_speech", np.uint8, None)
        lemmas = len(part_of_speech)
        senses = [part.ragged(name, lemmas, 1 << 24) for name in Senses._fields]
        if any(np.diff(lists.offsets).max(initial=0) > MAX_SENSES for lists in senses):
            part.refuse(f"a lemma has over {MAX_SENSES} senses")
        first_lemma = part.ids("first_lemma", form_count + 1, lemmas + 1)
        irregular = part.array("irregular", np.uint8, form_count)
        bases = part.ragged("bases", form_count, lemmas)
        return cls(forms, first_lemma, part_of_speech, irregular, bases, *senses)


Lemma = tuple[str, str]
"""This is a spelling, and a letter of PARTS_OF_SPEECH."""


class Senses(NamedTuple):
    """Holds one lemma's rows of the WordNet fields with these names."""

    synsets: Sequence[int]
    antonyms: Sequence[int] = ()
    poles: Sequence[int] = ()
    opposite_poles: Sequence[int] = ()


def wordnet_part(
    senses: Mapping[Lemma, Senses],
    exceptions: Mapping[Lemma, Sequence[str]],
    credit: Credit,
) -> Part:
    forms = sorted({form for form, _ in [*senses, *exceptions]})
    spelled = [[(form, pos) for pos in PARTS_OF_SPEECH if (form, pos) in senses] for form in forms]
    lemmas = {lemma: number for number, lemma in enumerate(x for row in spelled for x in row)}
    bases = [
        [
            lemmas[base, pos]
            for pos in PARTS_OF_SPEECH
            for base in exceptions.get((form, pos), ())
            if (base, pos) in lemmas
        ]
        for form in forms
    ]
    irregular = [
        sum(1 << bit for bit, pos in enumerate(PARTS_OF_SPEECH) if (form, pos) in exceptions)
        for form in forms
    ]
    arrays = {
        **Strings.of(forms).stored_as("forms"),
        "first_lemma": np.cumsum([0, *map(len, spelled)], dtype=np.int32),
        "part_of_speech": np.array([PARTS_OF_SPEECH.index(pos) for _, pos in lemmas], np.uint8),
        "irregular": np.array(irregular, np.uint8),
        **Ragged.of(bases).stored_as("bases"),
    }
    for name in Senses._fields:
        arrays |= Ragged.of([getattr(senses[lemma], name) for lemma in lemmas]).stored_as(name)
    return Part.build(KIND, arrays, credit)


@inline
def _append_new(out: np.ndarray, count: int, lemma: int) -> int:
    for k in range(count):
        if out[k] == lemma:
            return count
    if count == MAX_LEMMAS:
        return count
    out[count] = lemma
    return count + 1


@inline
def lemmatize(wordnet: WordNet, word: np.ndarray, scratch: np.ndarray, out: np.ndarray) -> int:
    """Write a lower-case word's lemmas to `out`, as NLTK's morphy finds them; return how many."""
    if not 0 < len(word) <= LONGEST_FORM:
        return 0
    count, irregular = 0, 0
    form = find(wordnet.forms, word)
    if form != ABSENT:
        irregular = wordnet.irregular[form]
        for lemma in range(wordnet.first_lemma[form], wordnet.first_lemma[form + 1]):
            count = _append_new(out, count, lemma)
        for lemma in row_of(wordnet.bases, form):
            count = _append_new(out, count, lemma)
    for rule in row_of(_RULES_BY_LAST_BYTE, word[len(word) - 1]):
        part_of_speech, suffix = _RULE_PARTS[rule], row_of(_SUFFIXES, rule)
        kept = len(word) - len(suffix)
        if kept < 0 or not are_same(word[kept:], suffix) or irregular >> part_of_speech & 1:
            continue
        copy_items(word[:kept], scratch, 0)
        length = copy_items(row_of(_ENDINGS, rule), scratch, kept)
        form = find(wordnet.forms, scratch[:length])
        if form != ABSENT:
            for lemma in range(wordnet.first_lemma[form], wordnet.first_lemma[form + 1]):
                if wordnet.part_of_speech[lemma] == part_of_speech:
                    count = _append_new(out, count, lemma)
    return count
