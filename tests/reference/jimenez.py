"""Jimenez (SemEval-2016), section by section."""

from functools import cache
from itertools import permutations
from math import sqrt
from typing import NamedTuple

import numpy as np
from nltk.stem import PorterStemmer

from tests.reference.text import is_word, plain, tokenize

# §2.1 Paraphrase simplification


class Occurrence(NamedTuple):
    phrase: tuple
    side: int
    start: int

    def tokens(self):
        return {(self.side, self.start + k) for k in range(len(self.phrase))}


def simplify(a, b, replacements):
    sides = [a, b]
    occurrences = [
        Occurrence(tuple(map(plain, tokens[start : start + length])), side, start)
        for side, tokens in enumerate(sides)
        for length in range(1, 7)
        for start in range(len(tokens) - length + 1)
    ]
    occurrences.sort(key=lambda each: (-len(each.phrase), each.phrase, each.start))
    used, new = set(), [[[token] for token in tokens] for tokens in sides]
    for source in (each for each in occurrences if each.phrase in replacements):
        others = [each for each in occurrences if each.side != source.side]
        if source.tokens() & used or any(each.phrase == source.phrase for each in others):
            continue
        for target in others:
            if target.phrase in replacements[source.phrase] and not target.tokens() & used:
                used |= source.tokens() | target.tokens()
                for side, position in source.tokens():
                    new[side][position] = []
                new[source.side][source.start] = sides[target.side][target.start :][
                    : len(target.phrase)
                ]
                break
    return [[token for group in side for token in group] for side in new]


# §2.2 Stop words and negation


class Word(NamedTuple):
    token: str
    negated: bool = False


def bag(tokens, stop, negation):
    words, negated = [], False
    for token in filter(is_word, tokens):
        if plain(token) in negation:
            negated = True
        elif plain(token) not in stop:
            words.append(Word(token, negated))
            negated = False
    return words


def bags(a, b, lexicon):
    pair = [bag(tokens, lexicon.stop, lexicon.negation) for tokens in (a, b)]
    return pair if all(pair) else [bag(tokens, (), lexicon.negation) for tokens in (a, b)]


# §3.1 String similarities, and their wrapper


@cache
def stem(token):
    return PorterStemmer().stem(plain(token)[:32], to_lowercase=False)


@cache
def qgrams(text):
    return {text[k : k + q] for q in (3, 4) for k in range(len(text) - q + 1)} or {text}


def qgram_cosine(x, y):
    return len(qgrams(x) & qgrams(y)) / sqrt(len(qgrams(x)) * len(qgrams(y)))


def jaro_winkler(x, y):
    reach = max(max(len(x), len(y)) // 2 - 1, 0)
    from_x, taken = [], []
    for i, character in enumerate(x):
        for j in range(max(i - reach, 0), min(i + reach + 1, len(y))):
            if y[j] == character and j not in taken:
                from_x.append(character)
                taken.append(j)
                break
    m = len(taken)
    if m == 0:
        return 0.0
    t = sum(character != y[j] for character, j in zip(from_x, sorted(taken), strict=True)) // 2
    jaro = (m / len(x) + m / len(y) + (m - t) / m) / 3
    if round(jaro, 12) < 0.7:
        return jaro
    prefix = max(n for n in range(min(len(x), len(y), 4) + 1) if x[:n] == y[:n])
    return jaro + prefix * 0.1 * (1 - jaro)


def are_synonyms(x, y, wordnet):
    return x == y or not wordnet.synsets(x).isdisjoint(wordnet.synsets(y))


def are_antonyms(x, y, wordnet):
    return bool(
        wordnet.antonyms(x) & wordnet.synsets(y) or wordnet.antonyms(y) & wordnet.synsets(x)
    )


def wrapped(similarity, wordnet, opposite=-0.2, negated=0.26):
    def wrapper(x, y):
        one_negated = x.negated != y.negated
        if are_synonyms(plain(x.token), plain(y.token), wordnet):
            return opposite if one_negated else 1.0
        if are_antonyms(plain(x.token), plain(y.token), wordnet):
            return 1.0 if one_negated else opposite
        return similarity(x, y) * (negated if one_negated else 1)

    return wrapper


# §3.2 Word embedding


def cosine(x, y):
    norms = sqrt((x @ x) * (y @ y))
    return x @ y / norms if norms else 0.0


def word_similarity(cardinality, lexicon):
    if cardinality.measure == "cosine":
        vectors = lexicon.vectors[cardinality.vectors]
        return lambda x, y: (
            1.0
            if plain(x.token) == plain(y.token)
            else cosine(*(vectors.vector(word.token, cardinality.dimensions)[0] for word in (x, y)))
        )
    measure = qgram_cosine if cardinality.measure == "qgrams" else jaro_winkler
    return lambda x, y: measure(stem(x.token), stem(y.token))


# §4 and §5 Cardinalities


def polarized_soft_cardinality(words, similarity, p):
    total = 0.0
    for x in words:
        similarities = [similarity(x, y) for y in words]
        positive = sum(s**p for s in similarities if s > 0)
        negative = sum((-s) ** p for s in similarities if s < 0)
        total += (2 - 1 / (1 + negative)) / positive
    return total


def norm_cardinalities(a, b, vectors, dimensions, unit_sums):
    def total(words):
        summed = sum(
            (np.multiply(*vectors.vector(word.token, dimensions)) for word in words),
            0 * vectors.vector("", dimensions)[0],
        )
        return summed / np.linalg.norm(summed) if unit_sums and summed.any() else summed

    x, y = total(a), total(b)
    return x @ x, y @ y, x @ x + y @ y - x @ y


def cardinalities(a, b, cardinality, settings, lexicon):
    """|A|, |B| and |A ∪ B|."""
    if cardinality.measure == "norm":
        sizes = norm_cardinalities(
            a,
            b,
            lexicon.vectors[cardinality.vectors],
            cardinality.dimensions,
            cardinality.unit_sums,
        )
    else:
        similarity = word_similarity(cardinality, lexicon)
        if cardinality.wrapped:
            similarity = wrapped(similarity, lexicon.wordnet, settings.opposite, settings.negated)
        similarity = cache(similarity)
        sizes = [
            polarized_soft_cardinality(words, similarity, cardinality.softness)
            for words in (a, b, a + b)
        ]
    return sizes if sizes[0] and sizes[1] else (1, 1, 2)  # An empty side shares nothing.


# §6 Features


def factors(a, b, union):
    intersection = a + b - union
    means = [(a + b) / 2, sqrt(a * b), *(((a**n + b**n) / 2) ** (1 / n) for n in (2, 3, 4))]
    values = [intersection, union, union - intersection, min(a, b), max(a, b), *means, 1.0]
    return {f"f{number}": value for number, value in enumerate(values, 1)}


def fractions(text_a, text_b, settings, lexicon, tokenize=tokenize):
    """Every feature's dividend and divisor, by name."""
    a, b = tokenize(text_a), tokenize(text_b)
    if settings.simplify:
        a, b = simplify(a, b, lexicon.replacements)
    a, b = bags(a, b, lexicon)
    found = {}
    for name, cardinality in settings.cardinalities.items():
        f = factors(*cardinalities(a, b, cardinality, settings, lexicon))
        found |= {f"{name}:{i}/{j}": (f[i], max(f[j], 0.01)) for i, j in permutations(f, 2)}
    return found


def features(text_a, text_b, settings, lexicon):
    return {
        name: top / bottom
        for name, (top, bottom) in fractions(text_a, text_b, settings, lexicon).items()
    }


# §8 Feature combination


def score(text_a, text_b, model, lexicon):
    """The RBF function that `model`, a StoredModel, keeps of its SVR."""
    if list(map(plain, tokenize(text_a))) == list(map(plain, tokenize(text_b))):
        return 5.0
    found, stored = features(text_a, text_b, model.recipe.features, lexicon), model.arrays.arrays
    low, high, mean, deviation = stored["scaling"]
    x = (np.clip([found[name] for name in model.features], low, high) - mean) / deviation
    closeness = np.exp(-model.recipe.learner.gamma * np.square(x - stored["centres"]).sum(axis=1))
    return float(np.clip(closeness @ stored["weights"] + stored["intercept"][0], 0, 5))
