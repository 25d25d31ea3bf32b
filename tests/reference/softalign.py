"""softalign, step by step: words, links, conflicts, features, score."""

import re
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache
from itertools import combinations, pairwise
from math import inf, sqrt

import numpy as np

from sts_lib.english import words as english
from tests.reference.jimenez import cosine, stem
from tests.reference.text import is_word, plain

TINY = 1e-6
BOOSTS = {
    "same number": 1,
    "same stem": 0.8,
    "synonym": 0.5,
    "paraphrase": 0.3,
    "vectors": 0,
    "antonym": 0.5,
    "other number": 0.3,
    "other of a kind": 0,
}
OPPOSED = ("antonym", "other number", "other of a kind")
SPELLED = english.CARDINALS | english.ORDINALS
SCALES = (1e2, 1e3, 1e6, 1e9, 1e12)


@dataclass(eq=False)
class Word:
    text: str
    place: int = 0
    stop: bool = False
    negator: bool = False
    implies: bool = False  # It may stand for a negation.
    negated: bool = False
    starts_clause: bool = False
    in_list: bool = False
    value: float | str | None = None
    vector: np.ndarray = field(default=None, repr=False)
    partner: "Word | None" = field(default=None, repr=False)
    reason: str = "unmatched"
    strength: float = 0.0
    likeness: float = 0.0
    conflicts: set = field(default_factory=set)

    @property
    def weight(self):
        return float(np.linalg.norm(self.vector))


# Words


def number(text):
    """A date, time or range is its own value."""
    if text in SPELLED | english.MULTIPLES:
        return (SPELLED | english.MULTIPLES)[text]
    found = re.fullmatch(r"(-?)(?=\.?[0-9])([0-9,]*\.?[0-9,]*)(.*)", text)
    if not found:
        return None
    sign, digits, rest = found.groups()
    if re.search("[0-9]", rest):
        return text
    return float(Fraction(sign + digits.replace(",", "")) * {"k": 10**3, "bn": 10**9}.get(rest, 1))


def joined_number(total, last, value):
    if total is None or isinstance(total, str):
        return None
    if value in SCALES and total > 0:
        part = total % (1e3 if value > 100 else 100) if total > value else total
        return round(total - part + part * value) if part else None
    after_scale = last in SCALES[:-1] and 0 < value < min(last, 1000)
    return total + value if after_scale or (last in range(20, 91, 10) and 0 < value < 10) else None


def read_numbers(words):
    group, total, last = [], None, None
    for word in words:
        value, after_scale = word.value, not isinstance(last, str) and (last or 0) >= 100
        if value is None:
            if not (word.text == "and" and after_scale):
                total = last = None
            continue
        goes_on = word.text in SPELLED and (after_scale or not word.starts_clause)
        total = joined_number(total, last, value) if goes_on else None
        group, total = ([word], value) if total is None else ([*group, word], total)
        for member in group:
            member.value = total
        last = value


def negates(texts, at):
    before2, before, own, after, after2 = ["", "", *texts, "", ""][at : at + 5]
    if after in ("only", "just", "merely", "matter", "wonder") or before == "why":
        return False
    if own == "no":
        return after not in (",", ".", "!") and (number(after) is None or after in SPELLED)
    return before != "or" and not (at > 2 and before2 in (",", ".", "!") and after2 == "?")


def plain_texts(tokens):
    return [english.ALIASES.get(plain(token), plain(token)) for token in tokens]


def read(tokens, lexicon):
    negators = (lexicon.negation | set(english.NEGATORS)) - {"null"}
    texts, words = plain_texts(tokens), []
    negated, starts_clause, in_list = False, True, False
    for at, text in enumerate(texts):
        if text in english.CLAUSE_BREAKS:
            negated, starts_clause = False, True
        negator = text in negators and negates(texts, at)
        negated |= negator
        if is_word(text):
            stop = text in lexicon.stop or text in negators or text in english.MODALS
            vector = np.multiply(*lexicon.vectors["vectors"].vector(text))
            words.append(
                Word(
                    text,
                    len(words),
                    stop,
                    negator,
                    text in english.IMPLIED_NEGATORS,
                    negated,
                    starts_clause,
                    in_list,
                    number(text),
                    vector,
                )
            )
            starts_clause, in_list = False, in_list and text in english.ARTICLES
        in_list |= text in english.COORDINATORS
    read_numbers(words)
    return words


# Links


def equal_neighbours(x, y, a, b):
    around_x, around_y = ([None, *(word.text for word in side), None] for side in (a, b))
    return sum(around_x[x.place + k] == around_y[y.place + k] for k in (0, 2))


def link_equal_words(a, b):
    def link(word, partner, reason):
        word.partner, word.reason, word.strength, word.likeness = partner, reason, 1.0, 1.0

    for needed in (2, 1, 0):
        for x in a:
            for y in b:
                if (
                    x.text == y.text
                    and not (x.partner or y.partner)
                    and equal_neighbours(x, y, a, b) >= needed
                ):
                    link(x, y, "same word")
                    link(y, x, "same word")
    for x in a:
        if not x.partner and (equal := [y for y in b if y.text == x.text]):
            link(x, equal[0], "repeated word")
    for y in b:
        if not y.partner and (
            equal := [z for z in b if z.text == y.text and z.reason == "same word"]
        ):
            link(y, equal[0].partner, "repeated word")


def in_one_list(x, y, lists):
    return any(x in each and y in each for each in lists)


@cache
def relations(x, y, x_stop, y_stop, lexicon):
    wordnet, found = lexicon.wordnet, set()
    if (
        stem(x) == stem(y)
        or set(wordnet.lemmas(x)) & set(wordnet.lemmas(y))
        or in_one_list(x, y, english.SAME_PRONOUN)
    ):
        found.add("same stem")
    if in_one_list(x, y, english.EXCLUSIVE_KINDS):
        found.add("other of a kind")
    for one, other in ((x, y), (y, x)):
        unprefixed = re.fullmatch("(?:un|dis|non)(.{4,})", one)
        if (unprefixed and stem(unprefixed[1]) == stem(other)) or any(
            one in left and other in right for left, right in english.OPPOSITES
        ):
            found.add("loose antonym")
        if not (x_stop or y_stop):
            if wordnet.synsets(one) & wordnet.synsets(other):
                found.add("synonym")
            if wordnet.antonyms(one) & wordnet.synsets(other):
                found.add("antonym")
            if wordnet.opposite_poles(one) & wordnet.poles(other):
                found.add("loose antonym")
            if (other,) in sorted(
                lexicon.replacements.get((one,), ()), key=lambda each: (len(each), each)
            )[:32]:
                found.add("paraphrase")
    return found


def reason_for(x, y, a, b, lexicon):
    if x.value is not None and y.value is not None:
        return "same number" if x.value == y.value else "other number"
    found = relations(x.text, y.text, x.stop, y.stop, lexicon) if x.text and y.text else ()
    if "same stem" in found:
        return "same stem"
    if "other of a kind" in found and "antonym" not in found:
        return "other of a kind"
    if "synonym" in found:
        return "synonym"
    close = cosine(x.vector, y.vector) >= 0.2 and not (x.stop or y.stop)
    if "antonym" in found or (
        "loose antonym" in found and (close or equal_neighbours(x, y, a, b) == 2)
    ):
        return "antonym"
    return "paraphrase" if "paraphrase" in found else "vectors"


def link_other_words(a, b, lexicon):
    left_a, left_b = ([word for word in side if not word.partner] for side in (a, b))
    for x in left_a:
        for y in left_b:
            reason, similarity = reason_for(x, y, a, b, lexicon), cosine(x.vector, y.vector)
            strength = similarity + BOOSTS[reason] * (1 - similarity)
            for word, partner in ((x, y), (y, x)) if strength >= 0.15 else ():
                word.likeness += 0 if reason in OPPOSED else strength**2
                if strength > word.strength + 1e-9:
                    word.partner, word.reason, word.strength = partner, reason, strength
    for word in left_a + left_b:
        word.strength *= word.reason not in OPPOSED


# Conflicts


def mark_negations(side, other):
    other_negates = any(word.negator for word in other)
    other_implies = any(word.implies and word.strength < 0.5 for word in other)
    for negator in (word for word in side if word.negator):
        scope = []
        for word in side[negator.place + 1 :]:
            if word.starts_clause or not word.negated:
                break
            scope.append(word)
        content = [word for word in scope if not word.stop]
        shared = [word for word in content if word.strength >= 0.5]
        answered = (
            other_implies
            or any(word.reason == "antonym" for word in scope)
            or any(word.partner.negated for word in shared)
        )
        if not answered and (shared or (len(content) <= 1 and not other_negates)):
            negator.conflicts.add("negation")


def mark(kind, *words):
    for word in words:
        word.conflicts.add(kind)


def mark_antonyms(a):
    for word in a:
        if word.reason == "antonym" == word.partner.reason and word.negated == word.partner.negated:
            mark("antonym", word, word.partner)


def mark_numbers(a, b):
    lone_a, lone_b = (
        [
            word
            for word in side
            if word.value is not None and word.value not in [each.value for each in other]
        ]
        for side, other in ((a, b), (b, a))
    )
    if lone_a and lone_b:
        mark("number", *lone_a, *lone_b)


class Order:
    """The pair's words without articles, in one row: an edge, A, an edge, B, an edge."""

    def __init__(self, a, b):
        a, b = ([word for word in side if word.text not in english.ARTICLES] for side in (a, b))
        self.words = [Word(""), *a, Word(""), *b, Word("")]
        self.partner = {
            place: self.words.index(word.partner)
            for place, word in enumerate(self.words)
            if word.reason in ("same word", "repeated word", "same number", "same stem", "synonym")
            and word.partner.partner is word
            and word.partner in self.words
        }
        self.runs = []
        for place in (place for place in range(1, len(a) + 1) if place in self.partner):
            if self.partner.get(place - 1) != self.partner[place] - 1:
                self.runs.append([])
            self.runs[-1].append(place)

    def text(self, place):
        return self.words[place].text

    def alike(self, in_a, in_b):
        return self.partner.get(in_a) == in_b or self.text(in_a) == self.text(in_b)

    def can_play_a_role(self, run):
        return any(
            not self.words[place].stop or self.text(place) in english.PRONOUNS for place in run
        )

    def is_symmetric(self, x, y):
        def separates(place):
            return self.words[place].in_list or self.text(place) in english.COORDINATORS

        start, end = x[-1] + 1, y[0]
        if self.text(y[-1] + 1) != "'s" and all(
            self.text(place) in english.SYMMETRIC_RELATIONS for place in range(start, end)
        ):
            return True
        while (
            start < end
            and self.text(start) == self.text(y[-1] + start - x[-1])
            and not separates(start)
        ):
            start += 1
        while (
            start < end
            and self.text(end - 1) == self.text(x[0] + end - 1 - y[0])
            and not self.words[end].in_list
        ):
            end -= 1
        return (
            separates(start)
            and self.words[end].in_list
            and all(
                not word.stop or word.text in english.COORDINATORS for word in self.words[start:end]
            )
        )

    def are_swapped(self, x, y):
        x_b, y_b = ([self.partner[place] for place in run] for run in (x, y))
        before_x, after_x = self.alike(x[0] - 1, y_b[0] - 1), self.alike(x[-1] + 1, y_b[-1] + 1)
        before_y, after_y = self.alike(y[0] - 1, x_b[0] - 1), self.alike(y[-1] + 1, x_b[-1] + 1)
        return (
            x_b[0] > y_b[0]
            and (after_x or before_y)
            and (before_x or after_x)
            and (before_y or after_y)
            and self.can_play_a_role(x)
            and self.can_play_a_role(y)
            and not self.is_symmetric(x, y)
            and not self.is_symmetric(y_b, x_b)
        )

    def subject(self, verb):
        return next(
            place
            for place in range(verb - 1, -1, -1)
            if self.text(place) not in english.FORMS_OF_BE
        )


def mark_swaps(a, b):
    order = Order(a, b)
    swapped = [
        place for x, y in combinations(order.runs, 2) if order.are_swapped(x, y) for place in x + y
    ]
    for verb, active in order.partner.items():
        if order.text(verb + 1) == "by" and order.text(verb - 1) in english.FORMS_OF_BE:
            subject, agent = order.subject(verb), verb + 2
            if (
                order.partner.get(subject) == order.subject(active)
                and order.partner.get(agent) == active + 1
            ):
                swapped += [subject, agent]
    for place in swapped:
        mark("swap", order.words[place], order.words[place].partner)


def align(tokens_a, tokens_b, lexicon):
    """Ties go to the earlier word, so the product puts each pair in byte order first."""
    a, b = read(tokens_a, lexicon), read(tokens_b, lexicon)
    link_equal_words(a, b)
    link_other_words(a, b, lexicon)
    mark_negations(a, b)
    mark_negations(b, a)
    mark_antonyms(a)
    mark_numbers(a, b)
    mark_swaps(a, b)
    return a, b


# Features


def bounded(x, half):
    return x / (x + half)


def share(part, whole):
    return (part + TINY) / (whole + TINY)


def safe_cosine(x, y):
    return x @ y / sqrt((x @ x) * (y @ y) + TINY)


def summed(words, lexicon):
    return sum(
        (word.vector for word in words), np.zeros(lexicon.vectors["vectors"].table.rows.shape[1])
    )


def is_listed(word, lexicon):
    return bool(lexicon.wordnet.lemmas(word.text)) or word.value is not None


def side_features(side, other, tokens, lexicon):
    def weight_share(value):
        return sum(word.weight * value(word) for word in side) / (total + TINY)

    def missing(words):
        return sum(1 - word.strength for word in words)

    def among(texts):
        return [word for word in side if word.text in texts]

    def steps(test):
        linked = [(x, y) for x, y in pairwise(side) if x.partner and y.partner]
        return sum(
            min(x.strength, y.strength)
            for x, y in linked
            if test(y.partner.place - x.partner.place)
        ) / max(len(side) - 1, 1)

    total = sum(word.weight for word in side)
    content, stop = [word for word in side if not word.stop], [word for word in side if word.stop]
    numbers = [word for word in side if word.value is not None]
    gaps = sorted([0, 0, *(word.weight * (1 - word.strength) for word in side)], reverse=True)
    shared = summed([word for word in side if word.reason == "same word"], lexicon)
    rest = summed(side, lexicon) - shared
    return {
        "same_word": weight_share(lambda word: word.reason == "same word"),
        "related": weight_share(lambda word: word.reason not in ("unmatched", "vectors", *OPPOSED)),
        "aligned": weight_share(lambda word: word.strength),
        "strong": weight_share(lambda word: word.strength >= 0.5),
        "opposed": weight_share(lambda word: word.reason == "antonym"),
        "length": bounded(len(side), 10),
        "weight": bounded(total, 10),
        "missing_weight": bounded(sum(gaps), 3),
        "missing_content": bounded(missing(content), 3),
        "heaviest_missing": bounded(gaps[0], 1),
        "second_missing": bounded(gaps[1], 1),
        "names_missing": bounded(
            missing(word for word in content if not is_listed(word, lexicon)), 1
        ),
        "numbers_missing": bounded(missing(numbers), 1),
        "numbers_aligned": bounded(len(numbers) - missing(numbers), 1),
        "negators": bounded(sum(word.negator for word in side), 1),
        "pronouns_missing": bounded(missing(among(english.PRONOUNS)), 1),
        "modals_missing": bounded(missing(among(english.MODALS)), 1),
        "question_words_missing": bounded(missing(among(english.QUESTION_WORDS)), 1),
        "other_of_a_kind": bounded(sum(word.reason == "other of a kind" for word in side), 1),
        "aligned_heavy": share(
            sum(word.weight**2 * word.strength for word in side),
            sum(word.weight**2 for word in side),
        ),
        "aligned_content": share(len(content) - missing(content), len(content)),
        "aligned_stop": share(len(stop) - missing(stop), len(stop)),
        "bigrams": steps(lambda jump: jump == 1),
        "crossings": steps(lambda jump: jump < 0),
        "first_aligned": side[0].strength if side else 0,
        "last_aligned": side[-1].strength if side else 0,
        "question": bool(side) and tokens[-1] == "?",
        "rest_length": sqrt(rest @ rest / (rest @ rest + shared @ shared + TINY)),
        "rest_to_other": safe_cosine(rest, summed(other, lexicon)),
        "rest_to_shared": safe_cosine(rest, shared),
    }


def features(tokens_a, tokens_b, lexicon):
    return measure(*align(tokens_a, tokens_b, lexicon), tokens_a, tokens_b, lexicon)


def measure(a, b, tokens_a, tokens_b, lexicon):
    def known(side):
        whole = [
            is_listed(word, lexicon) or len(lexicon.vectors["vectors"].pieces(word.text)) == 1
            for word in side
        ]
        return sum(whole) / max(len(side), 1)

    equal = [word for word in a if word.reason == "same word"]
    rest_a, rest_b = (
        summed([word for word in side if word.reason != "same word"], lexicon) for side in (a, b)
    )
    size_a, size_b = (sum(word.weight for word in side) for side in (a, b))
    # Polarized soft cardinality, where an antonym is a similarity of -1: 2 - 1/(1 + 1) = 1.5.
    union = sum(
        word.weight * (1.5 if word.reason == "antonym" else 1) / (1 + word.likeness)
        for word in a + b
    )
    intersection = size_a + size_b - union
    moved = sum(
        word.weight * abs((word.place + 0.5) / len(a) - (word.partner.place + 0.5) / len(b))
        for word in equal
    )
    found = {
        "coverage": min(known(a), known(b)),
        "shorter_length": min(len(a), len(b)),
        "cosine": safe_cosine(summed(a, lexicon), summed(b, lexicon)),
        "rest_cosine": safe_cosine(rest_a, rest_b),
        "distance": bounded(sqrt((rest_a - rest_b) @ (rest_a - rest_b) + 0.01), 3),
        "soft_dice": 2 * intersection / (size_a + size_b + TINY),
        "soft_difference": (union - intersection) / sqrt((size_a**2 + size_b**2) / 2 + TINY),
        "weight_ratio": share(min(size_a, size_b), max(size_a, size_b)),
        "displacement": moved / (sum(word.weight for word in equal) + TINY),
        "overlap": len(equal) / max(min(len(a), len(b)), 1),
    }
    for kind in ("negation", "antonym", "number", "swap"):
        found[f"{kind}_conflict"] = any(kind in word.conflicts for word in a + b)
    of_a, of_b = side_features(a, b, tokens_a, lexicon), side_features(b, a, tokens_b, lexicon)
    for name in of_a:
        found[f"{name}_low"], found[f"{name}_high"] = sorted([of_a[name], of_b[name]])
    return found


# Score


def score(tokens_a, tokens_b, model, lexicon):
    """`model` is a StoredModel, and `lexicon` has its tuned vectors."""
    if plain_texts(tokens_a) == plain_texts(tokens_b):
        return 5.0
    return learned_score(features(tokens_a, tokens_b, lexicon), model)


def learned_score(found, model):
    stored, ceiling = model.arrays.arrays, model.recipe.ceiling
    low, high, mean, deviation = stored["scaling"]
    x = (np.clip([found[name] for name in model.features], low, high) - mean) / deviation
    layers = len(model.recipe.learner.hidden)
    for layer in range(layers + 1):
        x = np.maximum(
            x @ stored[f"weights_{layer}"] + stored[f"bias_{layer}"], 0 if layer < layers else -inf
        )
    learned = float(np.clip(x[0], 0, 5))
    if not any(value for name, value in found.items() if name.endswith("_conflict")):
        return learned
    force = np.interp(found["shorter_length"], [ceiling.short, ceiling.long], [1, 0])
    return learned - force * (1 - ceiling.slope) * max(learned - ceiling.knee, 0)
