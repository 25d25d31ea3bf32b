"""WordNet's one-word lemmas with their synsets and antonyms, and its own lemmatiser, morphy."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Self

import numpy as np

from sts_lib.compiled import inline
from sts_lib.compiled.arrays import Ragged, row_of
from sts_lib.lexicon.part import Credit, Part
from sts_lib.lexicon.strings import ABSENT, Strings, find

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
# One row a rule: the part of speech, then the length and bytes of the suffix and of its ending.
_RULES = np.array(
    [
        [
            PARTS_OF_SPEECH.index(pos),
            *(n for text in rule.split(":") for n in (len(text), *text.encode().ljust(4))),
        ]
        for pos, rules in _DETACHMENTS.items()
        for rule in rules.split()
    ],
    np.uint8,
)
_SUFFIX, _ENDING = 1, 6


class WordNet(NamedTuple):
    """A lemma is a spelling in one part of speech, and is numbered in the order of `forms`."""

    forms: Strings  # lemmas' spellings, and irregular inflections
    first_lemma: np.ndarray  # form i spells the lemmas first_lemma[i] to first_lemma[i + 1] - 1
    part_of_speech: np.ndarray  # by lemma: its place in PARTS_OF_SPEECH
    irregular: np.ndarray  # by form: a bit for each part of speech that lists it as an exception
    bases: Ragged  # by form: the lemmas that it irregularly inflects
    synsets: Ragged  # by lemma, the commonest sense first
    antonyms: Ragged  # by lemma: the synsets of its antonyms
    poles: (
        Ragged  # by lemma: the synsets with antonyms that it means or is a shade of (huge: large)
    )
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
"""A spelling, and a letter of PARTS_OF_SPEECH."""


class Senses(NamedTuple):
    """One lemma's rows of the WordNet fields with these names."""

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
def lemmatize(
    wordnet: WordNet, data: np.ndarray, start: int, end: int, scratch: np.ndarray, out: np.ndarray
) -> int:
    """Write a lower-case word's lemmas to `out`, as NLTK's morphy finds them; return how many."""
    length = end - start
    if length > LONGEST_FORM:
        return 0
    count, irregular = 0, 0
    form = find(wordnet.forms, data, start, end)
    if form != ABSENT:
        irregular = wordnet.irregular[form]
        for lemma in range(wordnet.first_lemma[form], wordnet.first_lemma[form + 1]):
            count = _append_new(out, count, lemma)
        for lemma in row_of(wordnet.bases, form):
            count = _append_new(out, count, lemma)
    for rule in _RULES:
        kept = length - rule[_SUFFIX]
        if kept < 0 or data[end - 1] != rule[_SUFFIX + rule[_SUFFIX]] or irregular >> rule[0] & 1:
            continue
        matches = True
        for k in range(rule[_SUFFIX]):
            matches &= data[start + kept + k] == rule[_SUFFIX + 1 + k]
        if not matches:
            continue
        for k in range(kept):
            scratch[k] = data[start + k]
        for k in range(4):
            scratch[kept + k] = rule[_ENDING + 1 + k]
        form = find(wordnet.forms, scratch, 0, kept + rule[_ENDING])
        if form != ABSENT:
            for lemma in range(wordnet.first_lemma[form], wordnet.first_lemma[form + 1]):
                if wordnet.part_of_speech[lemma] == rule[0]:
                    count = _append_new(out, count, lemma)
    return count
