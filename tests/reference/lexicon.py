"""A lexicon's parts as dicts and sets."""

import re
from functools import cache
from itertools import pairwise

import numpy as np

from sts_lib.lexicon.paraphrase_table import ParaphraseTable
from sts_lib.lexicon.vectors import MAX_PIECES, Vectors
from sts_lib.lexicon.word_lists import WordLists
from sts_lib.lexicon.wordnet import PARTS_OF_SPEECH, WordNet
from tests.reference.text import plain

DETACHMENTS = {
    "n": [
        ("s", ""),
        ("ses", "s"),
        ("ves", "f"),
        ("xes", "x"),
        ("zes", "z"),
        ("ches", "ch"),
        ("shes", "sh"),
        ("men", "man"),
        ("ies", "y"),
    ],
    "v": [
        ("s", ""),
        ("ies", "y"),
        ("es", "e"),
        ("es", ""),
        ("ed", "e"),
        ("ed", ""),
        ("ing", "e"),
        ("ing", ""),
    ],
    "a": [("er", ""), ("est", ""), ("er", "e"), ("est", "e")],
    "r": [],
}


def rows(ragged):
    offsets, values = ragged.offsets.tolist(), ragged.values.tolist()
    return [values[start:end] for start, end in pairwise(offsets)]


class PlainLexicon:
    """WordNet comes from NLTK's reader where there is one, and from the compiled part otherwise."""

    def __init__(self, parts, nltk_wordnet=None):
        self.stop, self.negation = map(set, WordLists.from_part(parts["word_lists"]))
        self.replacements = read_rules(ParaphraseTable.from_part(parts["paraphrases"]))
        self.vectors = {
            name: PlainVectors(part) for name, part in parts.items() if part.kind == "vectors"
        }
        self.wordnet = NltkWordNet(nltk_wordnet) if nltk_wordnet else PartWordNet(parts["wordnet"])


def read_rules(table):
    phrases = [(word,) for word in table.words.texts()]
    for number, following in enumerate(rows(table.extensions)):
        phrases += [phrases[number] + phrases[word] for word in following]
    return {
        phrase: {phrases[number] for number in numbers}
        for phrase, numbers in zip(phrases, rows(table.replacements), strict=True)
        if numbers
    }


class PlainVectors:
    def __init__(self, part, plain=plain):
        """`part` may also be the vectors themselves, and `plain` gives a token's form."""
        self.table = part if isinstance(part, Vectors) else Vectors.from_part(part)
        self.plain = plain
        self.numbers = {entry: number for number, entry in enumerate(self.table.entries.texts())}
        self.vector = cache(self.vector)

    def pieces(self, token):
        if not self.table.by_pieces:
            return [self.numbers[form] for form in (token, plain(token)) if form in self.numbers][
                :1
            ]
        stretches = re.findall(r"[a-z0-9\x80-\U0010ffff]+|.", self.plain(token))
        return [piece for stretch in stretches for piece in self.word_piece(stretch)][:MAX_PIECES]

    def word_piece(self, rest):
        pieces = []
        while rest and len(pieces) < MAX_PIECES:
            prefix = "##" if pieces else ""
            length = next(
                (n for n in range(len(rest), 0, -1) if prefix + rest[:n] in self.numbers), 0
            )
            if not length:
                return []
            pieces.append(self.numbers[prefix + rest[:length]])
            rest = rest[length:]
        return pieces

    def vector(self, token, dimensions=None):
        """The sum of the word's pieces, as whole numbers up to 127 and their scale."""
        total = np.zeros(self.table.rows.shape[1], np.float32)[:dimensions]
        for piece in self.pieces(token):
            total += self.table.scales[piece] * self.table.rows[piece, :dimensions]
        scale = np.abs(total).max() / np.float32(127)
        return (np.rint(total * (1 / scale)) if scale else total).astype(float), float(scale)


class NltkWordNet:
    def __init__(self, reader):
        self.reader = reader
        self.synsets, self.antonyms = cache(self.synsets), cache(self.antonyms)

    def lemmas(self, word):
        return [
            lemma
            for pos in PARTS_OF_SPEECH
            for form in self.reader._morphy(word, pos)
            if "_" not in word + form
            for synset in self.reader.synsets(form, pos)
            for lemma in synset.lemmas()
            if lemma.name().lower() == form
        ]

    def synsets(self, word):
        return {lemma.synset() for lemma in self.lemmas(word)}

    def antonyms(self, word):
        return {antonym.synset() for lemma in self.lemmas(word) for antonym in lemma.antonyms()}


class PartWordNet:
    def __init__(self, part):
        self.table = WordNet.from_part(part)
        self.forms = {form: number for number, form in enumerate(self.table.forms.texts())}
        self.bases = rows(self.table.bases)
        self.synsets, self.antonyms = cache(self.synsets), cache(self.antonyms)
        self.lemmas = cache(self.lemmas)

    def spelled(self, form):
        number = self.forms.get(form)
        return [] if number is None else range(*self.table.first_lemma[number : number + 2])

    def lemmas(self, word):
        """Morphy: the word itself, and either its listed bases or what one rule leaves of it."""
        number = self.forms.get(word)
        lemmas = [*self.spelled(word), *(self.bases[number] if number is not None else [])]
        for bit, pos in enumerate(PARTS_OF_SPEECH):
            if number is None or not self.table.irregular[number] >> bit & 1:
                forms = [
                    word.removesuffix(suffix) + ending
                    for suffix, ending in DETACHMENTS[pos]
                    if word.endswith(suffix)
                ]
                lemmas += [
                    lemma
                    for form in forms
                    for lemma in self.spelled(form)
                    if self.table.part_of_speech[lemma] == bit
                ]
        return list(dict.fromkeys(lemmas))

    def synsets(self, word):
        return self._listed(self.table.synsets, word)

    def antonyms(self, word):
        return self._listed(self.table.antonyms, word)

    def poles(self, word):
        return self._listed(self.table.poles, word)

    def opposite_poles(self, word):
        return self._listed(self.table.opposite_poles, word)

    def _listed(self, lists, word):
        return {
            synset
            for lemma in self.lemmas(word)
            for synset in lists.values[lists.offsets[lemma] : lists.offsets[lemma + 1]].tolist()
        }
