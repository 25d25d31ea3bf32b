"""The `taxonomy` part, from WordNet's hypernyms, sense counts and entries of several words."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import chain
from typing import Any

import numpy as np

from sts_lib.compiled import kernel
from sts_lib.compiled.arrays import Ragged
from sts_lib.lexicon.part import Part
from sts_lib.lexicon.strings import Strings, bytes_of, hash_of
from sts_lib.lexicon.taxonomy import (
    FAMILIAR,
    FILTER_BITS,
    KIND,
    LONGEST_PHRASE,
    NO_SENSE,
    NODE,
    NODE_FIELDS,
    PROPER,
    extended,
    filter_bits,
)
from sts_lib.lexicon.wordnet import PARTS_OF_SPEECH, WordNet
from sts_lib.lexicon_builders.wordnet import CREDIT, synset_numbers

SMALL_KIND, LARGE_KIND = 100, 1500
"""The most senses in each size of kind. Names do not count."""
CONCRETE_FILES = "animal artifact body food object person plant substance time".split()
CONCRETE_ROOTS = ("color.n.01", "sport.n.01", "discipline.n.01", "disease.n.01", "religion.n.01")
"""In these files, under these roots, and among names, two senses of a kind rule each other out.
Elsewhere they are often shades of one idea, as `method` and `technique` are."""
MOST_SENSES = 3
USUAL_SHARE, RARE_USES = 0.1, 5
"""A sense is usual if it has this share of its spelling's uses, or if those are too few to tell."""
_PHRASE = re.compile(rf"[a-z]+( [a-z]+){{1,{LONGEST_PHRASE - 1}}}")


def build_taxonomy(wordnet: Any, wordnet_part: Part) -> Part:
    numbers, (nodes, places) = synset_numbers(wordnet), _tree(wordnet)
    usage, stored = _Usage(wordnet), WordNet.from_part(wordnet_part)
    names = np.repeat(stored.forms.texts(), np.diff(stored.first_lemma)).tolist()
    lemmas = list(zip(names, (PARTS_OF_SPEECH[pos] for pos in stored.part_of_speech), strict=True))

    synsets: dict[str, list[int]] = defaultdict(list)
    senses: dict[str, int] = {}
    for name, pos, forms in _phrases(wordnet):
        own = [lemma.synset() for lemma in usage.lemmas(name, pos)]
        shared = [numbers[synset] for synset in own if len(synset.lemmas()) > 1]
        is_thing = pos == "n" and nodes[places[own[0]]]["is_concrete"]
        for form in forms if shared or is_thing else ():
            synsets[form] += shared
            senses.setdefault(form, places[own[0]] if is_thing else NO_SENSE)
    words, cells = [phrase.split() for phrase in synsets], np.zeros(1 << FILTER_BITS, np.uint32)
    _fill_filter(Strings.of(list(chain(*words))), np.array(list(map(len, words)), np.int64), cells)
    usual = [[places[s] for s in usage.senses(*lemma) if s in places] for lemma in lemmas]
    arrays = {
        "nodes": nodes.view(np.int32).reshape(len(nodes), -1),
        **Ragged.of(usual).stored_as("senses"),
        "traits": np.array([usage.traits(*lemma) for lemma in lemmas], np.uint8),
        **Strings.of(list(synsets)).stored_as("phrases"),
        **Ragged.of(list(synsets.values())).stored_as("phrase_synsets"),
        "phrase_senses": np.array(list(senses.values()), np.int32),
        "phrase_filter": cells,
    }
    return Part.build(KIND, arrays, CREDIT, wordnet=wordnet_part.hash)


def _tree(wordnet: Any) -> tuple[np.ndarray, dict[Any, int]]:
    """Nouns and verbs, each under one hypernym, and each synset's number in that tree."""
    children = defaultdict(list)
    for synset in (synset for pos in "nv" for synset in wordnet.all_synsets(pos)):
        # Of two hypernyms, the one in its own file: wine is more a drink than a drug.
        above = sorted(synset.hypernyms() or synset.instance_hypernyms())
        parent = min(above, key=lambda each: each.lexname() != synset.lexname(), default=None)
        children[parent].append(synset)

    @cache
    def size(synset: Any) -> int:
        return (not synset.instance_hypernyms()) + sum(map(size, children[synset]))

    rows, places = [[0] * len(NODE_FIELDS)], {}
    files = {name: number for number, name in enumerate(wordnet._lexnames, 1)}

    def visit(synset: Any, parent: int, small_kind: int, kind: int, is_concrete: bool) -> None:
        place = places[synset] = len(rows)
        small_kind = small_kind or place * (size(synset) <= SMALL_KIND)
        kind = kind or place * (size(synset) <= LARGE_KIND)
        is_concrete |= synset.name() in CONCRETE_ROOTS
        in_file = synset.lexname().removeprefix("noun.") in CONCRETE_FILES
        in_file |= bool(synset.instance_hypernyms())
        row = [place, 0, parent, small_kind, kind, files[synset.lexname()], is_concrete or in_file]
        rows.append(row)
        for child in children[synset]:
            visit(child, place, small_kind, kind, is_concrete)
        row[1] = len(rows)

    for root in children[None]:
        visit(root, NO_SENSE, NO_SENSE, NO_SENSE, False)
    return np.array(rows, np.int32).view(NODE)[:, 0], places


class _Usage:
    """How often WordNet's tagged corpus met each sense."""

    def __init__(self, wordnet: Any) -> None:
        self._wordnet = wordnet
        with wordnet.open("cntlist.rev") as lines:
            self._counts = {key: int(count) for key, _, count in map(str.split, lines)}
        self._totals: dict[str, int] = defaultdict(int)
        for key, count in self._counts.items():
            self._totals[key.partition("%")[0]] += count

    def lemmas(self, name: str, pos: str) -> list[Any]:
        offsets = self._wordnet._lemma_pos_offset_map[name].get(pos, ())
        synsets = (self._wordnet.synset_from_pos_and_offset(pos, offset) for offset in offsets)
        return [
            next(each for each in synset.lemmas() if each.name().lower() == name)
            for synset in synsets
        ]

    def _count(self, lemma: Any) -> int:
        return self._counts.get(lemma.key(), 0)

    def senses(self, name: str, pos: str) -> list[Any]:
        """An adjective stands for its noun: Chinese for China, and red for the colour."""
        total, lemmas = self._totals[name], self.lemmas(name, pos)
        usual = [x for x in lemmas if total <= RARE_USES or self._count(x) >= USUAL_SHARE * total]
        if pos in "nv":
            return [lemma.synset() for lemma in usual[:MOST_SENSES]]
        nouns = [noun for lemma in lemmas[:1] for noun in lemma.pertainyms()]
        same = [x for x in self.lemmas(name, "n") if x.synset().lexname() == "noun.attribute"]
        return [noun.synset() for noun in (nouns or same)[:1]] if pos == "a" else []

    def traits(self, name: str, pos: str) -> int:
        lemmas = self.lemmas(name, pos)
        common = sum(self._count(lemma) for lemma in lemmas if lemma.name().islower())
        return PROPER * (not lemmas[0].name().islower()) | FAMILIAR * (common > 0)


def _phrases(wordnet: Any) -> Iterator[tuple[str, str, list[str]]]:
    """Each entry of several words, with its forms: a verb inflects its first, a noun its last."""
    for pos in PARTS_OF_SPEECH:
        irregular = defaultdict(list)
        for form, bases in wordnet._exception_map[pos].items():
            for base in bases:
                irregular[base].append(form)
        for name in sorted(wordnet.all_lemma_names(pos)):
            phrase = re.sub("[_-]", " ", name)
            if not _PHRASE.fullmatch(phrase):
                continue
            first, *middle, last = phrase.split()
            forms = [phrase]
            if pos == "v":
                stem = first.removesuffix("e")
                past = re.sub("(?<=[^aeiou])y$", "i", stem) + "ed"
                verbs = [_plural(first), stem + "ing", past, *irregular[first]]
                forms += [" ".join([verb, *middle, last]) for verb in verbs]
            elif pos == "n" and wordnet.lemmas(name, pos)[0].name().islower():
                forms.append(" ".join([first, *middle, (irregular[last] or [_plural(last)])[0]]))
            yield name, pos, [form for form in dict.fromkeys(forms) if _PHRASE.fullmatch(form)]


def _plural(word: str) -> str:
    if re.search("[^aeiou]y$", word):
        return word[:-1] + "ies"
    return word + ("es" if re.search("(s|x|z|ch|sh|o)$", word) else "s")


@kernel
def _fill_filter(words: Strings, lengths: np.ndarray, out: np.ndarray) -> None:
    word = 0
    for length in lengths:
        state = 0
        for place in range(length):
            state = extended(state, hash_of(bytes_of(words, word)))
            cell, as_phrase, as_start = filter_bits(state)
            out[cell] |= as_phrase if place == length - 1 else as_start * (place > 0)
            word += 1
