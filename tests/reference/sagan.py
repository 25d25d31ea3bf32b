"""Sagan (SemEval-2012), on NLTK's WordNet."""

from functools import cache
from math import log

import numpy as np
from scipy.optimize import linear_sum_assignment

from tests.reference.jimenez import bags
from tests.reference.text import plain, tokenize

MEASURES = ("resnik", "lin", "jiang_conrath", "pirro_seco", "wu_palmer", "path", "leacock_chodorow")


def intrinsic_counts(wordnet):
    """In the form of NLTK's IC files: a synset counts itself and its descendants once each."""

    @cache
    def ancestors(synset):
        parents = synset.hypernyms() + synset.instance_hypernyms()
        return {synset.offset()}.union(*map(ancestors, parents))

    counts = {"n": {0: 0}, "v": {0: 1}}  # The verbs' shared root is a concept too.
    for pos, table in counts.items():
        for synset in wordnet.all_synsets(pos):
            table[0] += 1
            for offset in ancestors(synset):
                table[offset] = table.get(offset, 0) + 1
    return counts


class Sagan:
    """`lexicon` has the sets `stop` and `negation`; `counts` come from an IC file."""

    def __init__(self, wordnet, lexicon, counts=None):
        self.wordnet, self.lexicon = wordnet, lexicon
        self.intrinsic = intrinsic_counts(wordnet)
        self.counts = counts or self.intrinsic
        for method in ("lemmas", "senses", "gloss", "word_measures"):
            setattr(self, method, cache(getattr(self, method)))

    # The normaliser

    def normalize(self, text_a, text_b):
        pair = bags(tokenize(text_a), tokenize(text_b), self.lexicon)
        return [[plain(word.token) for word in words] for words in pair]

    def lemmas(self, word):
        found = [(form, pos) for pos in "nvar" for form in self.wordnet._morphy(word, pos)]
        return [(form, pos) for form, pos in found if "_" not in word + form]

    def base(self, word):
        return min(self.lemmas(word))[0] if self.lemmas(word) else word

    def senses(self, word):
        """Each synset, with its rank among the senses of its lemma."""
        return [
            (rank, self.wordnet.synset_from_pos_and_offset(pos, offset))
            for form, pos in self.lemmas(word)
            for rank, offset in enumerate(self.wordnet._lemma_pos_offset_map[form][pos])
        ]

    # Concepts and words

    def information(self, synset, counts):
        if synset.pos() not in counts:
            return 1.0
        table = counts[synset.pos()]
        return 1 - log(max(table.get(synset.offset(), 0), 1)) / log(table[0])

    def contents(self, a, b, counts):
        shared = max((self.information(c, counts) for c in a.common_hypernyms(b)), default=0)
        return shared, self.information(a, counts) + self.information(b, counts)

    def concept_measures(self, a, b):
        if a == b:
            return [self.information(a, self.counts), *[1] * 6]
        if a.pos() != b.pos() or a.pos() not in "nv":
            return [0] * 7
        shared, own = self.contents(a, b, self.counts)
        shared_intrinsic, own_intrinsic = self.contents(a, b, self.intrinsic)
        return [
            shared,
            2 * shared / own,
            1 - (own - 2 * shared) / 2,
            (3 * shared_intrinsic - own_intrinsic + 2) / 3,
            max(a.wup_similarity(b), b.wup_similarity(a)),
            a.path_similarity(b),
            a.lch_similarity(b) / a.lch_similarity(a),
        ]

    def word_measures(self, x, y):
        if self.base(x) == self.base(y):
            return np.ones(7)
        pairs = [(a, b) for _, a in self.senses(x) for _, b in self.senses(y)]
        return np.max([[0] * 7, *(self.concept_measures(a, b) for a, b in pairs)], axis=0)

    # Texts

    def mean_best_matches(self, a, b):
        table = np.array([[self.word_measures(x, y) for y in b] for x in a])
        return (table.max(axis=1).mean(axis=0) + table.max(axis=0).mean(axis=0)) / 2

    def gloss(self, synset):
        words = {plain(token) for token in tokenize(synset.definition())}
        return {self.base(word) for word in words if len(word) > 2 and self.lemmas(word)}

    def lesk(self, word, text):
        context = set(map(self.base, text)) - {self.base(word)}

        def preference(sense):
            rank, synset = sense
            place = "nvar".index(synset.pos().replace("s", "a")), synset.offset()
            return -len(self.gloss(synset) & context), rank, place

        return min(self.senses(word), key=preference, default=(0, None))[1]

    def semsim(self, a, b):
        def weight(x, sense_x, y, sense_y):
            if self.base(x) == self.base(y):
                return 1
            if not (sense_x and sense_y):
                return 0
            return self.concept_measures(sense_x, sense_y)[MEASURES.index("wu_palmer")]

        rows, columns = ([(word, self.lesk(word, text)) for word in text] for text in (a, b))
        weights = np.array([[weight(*row, *column) for column in columns] for row in rows])
        return 2 * weights[linear_sum_assignment(weights, maximize=True)].sum() / (len(a) + len(b))

    def features(self, text_a, text_b):
        """The seven measures, then SemSim."""
        a, b = self.normalize(text_a, text_b)
        if not (a and b):
            return np.zeros(8)
        return np.array([*self.mean_best_matches(a, b), self.semsim(a, b)])
