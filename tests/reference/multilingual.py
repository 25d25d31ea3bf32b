"""multilingual-1, step by step: words, languages, glosses, links, conflicts and features.

What it shares with English alignment comes from `softalign`, to which a word goes by its gloss.
Only the swaps of roles are given.
"""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from functools import cache
from itertools import groupby, product
from math import ceil, log, sqrt
from types import SimpleNamespace

import numpy as np
import regex
from scipy.special import expit

from sts_lib.english import words as english
from sts_lib.lexicon.multilingual import Multilingual
from tests.reference import softalign
from tests.reference.lexicon import PlainLexicon, PlainVectors

UNSPACED = r"[[\p{Han}\p{Hiragana}\p{Thai}々〆]&&\p{L}]"
KATAKANA = r"[[ァ-ヿ]&&\p{L}]"
MARKS = r"[\p{M}\u200c\u200dـ]"
TOKEN = regex.compile(
    rf"(?V1)(?P<run>(?:{UNSPACED}{MARKS}*)+)"
    r"|(?:(?<!\S)-)?\d+(?:[.,:٫٬]\d+|(?<!\d{4}) \d{3}(?!\d))*"
    rf"|(?:{KATAKANA}{MARKS}*)+|(?:[\p{{L}}--{UNSPACED}--{KATAKANA}]{MARKS}*)+|\S{MARKS}*"
)
SILENT = re.compile("[\u0300-\u036f\u0591-\u05bd\u05c1\u05c2\u0640\u064b-\u0652\u200c\u200d\ufe0f]")
VARIANTS = str.maketrans("ςёşţأإآىیک؟", "σеșțاااييك?")
SOUND_CLASSES = ("BFPVW", "CGJKQSXZ", "DT", "LR", "M", "N")
ONE_LANGUAGE, UNLIKE, LOOK_STRENGTH = 0.8, 0.45, 0.75


class Lexicon(PlainLexicon):
    def __init__(self, parts):
        super().__init__(parts)
        self.part = Multilingual.from_part(parts["multilingual"])
        self.vectors["vectors"] = self.table = PlainVectors(self.part.vectors, plain=str)

    def uses(self, piece):
        """By language, the commonest first: its share, its weight of negation and its gloss."""
        offsets, *columns = self.part.uses
        rows = zip(*(x[offsets[piece] : offsets[piece + 1]].tolist() for x in columns), strict=True)
        return {language: (share, steps / 8, gloss) for language, share, steps, gloss in rows}


@dataclass(eq=False)
class Word(softalign.Word):
    form: str = ""
    gloss: str = ""
    is_name: bool = False


# Words


def cut(run, numbers):
    """The cheapest cut into entries, less the cuts that would part a vowel from its consonant."""

    @cache
    def best(rest):
        ways, longest = [], 4 if regex.match(r"\p{Han}", rest) else 12
        for length in range(1, min(longest, len(rest)) + 1):
            rank = numbers.get(rest[:length])
            if rank is not None or length == 1:
                cost, pieces = best(rest[length:])
                own = 2000 if rank is None else round(100 * log(12 * (rank + 1)))
                ways.append((cost + own, [rest[:length], *pieces]))
        return min(ways, key=lambda way: way[0], default=(0, []))

    return regex.sub(rf"(?<=[เแโใไ]) | (?={MARKS}|[ะาๅ])", "", " ".join(best(run)[1])).split()


def tokenize(text, lexicon):
    found = TOKEN.finditer(text)
    return [x for m in found for x in (cut(m[0], lexicon.table.numbers) if m["run"] else [m[0]])]


def is_number(token):
    return re.match(r"-?\d", token) is not None


def form(token):
    if not is_number(token):
        lower = "".join(character.lower()[0] for character in token)
        return SILENT.sub("", lower).translate(VARIANTS)
    written, *groups = re.split("[^-0-9]", re.sub(r"\d", lambda digit: str(int(digit[0])), token))
    for group in groups:
        written += group if len(group) == 3 and written not in ("0", "-0") else f".{group}"
    return written


def is_symbol(token):
    return token in "%‰#&@*" or (unicodedata.category(token[0])[0] == "S" and token != "`")


def votes(forms, lexicon):
    found = Counter()
    for piece in (x for word in forms if word[0].isalpha() for x in lexicon.table.pieces(word)):
        found.update({language: use[0] for language, use in lexicon.uses(piece).items()})
    return np.array([found[language] for language in range(len(lexicon.part.languages))], float)


def read_word(token, place, before, language, lexicon):
    """Return the word, and what it adds to the log odds that its text denies something."""
    text = form(token)
    word = Word(text, place, form=text, vector=np.multiply(*lexicon.table.vector(text)))
    pieces = lexicon.table.pieces(text) if text[0].isalpha() else []
    uses = [x.get(language, next(iter(x.values()))) for x in map(lexicon.uses, pieces) if x]
    if len(pieces) == len(uses) == 1 and uses[0][2]:
        word.gloss, is_name = lexicon.part.glosses[uses[0][2]], lexicon.part.is_name[uses[0][2]]
        stop = lexicon.stop | lexicon.negation - {"null"} | {*english.NEGATORS, *english.MODALS}
        word.stop, word.value = word.gloss in stop, softalign.number(word.gloss)
        word.is_name = is_name and not word.stop and word.value is None
    elif is_number(text):
        word.value = softalign.number(text)
    elif text[0].isalpha():
        has_capital = token[0] != text[0] and ord(token[0]) < 0x590
        is_katakana = regex.match(f"(?V1){KATAKANA}", text) is not None
        word.is_name = is_katakana or (has_capital and before not in list('.!?:"¿¡'))
        word.stop = not word.is_name and word.weight < 0.3
    return word, sum(use[1] for use in uses)


def joined(total, last, value):
    if last == 10 and 0 < value < 10:
        return total + value
    if value == 10 and not isinstance(last, str) and 1 < last < 10:
        return total + 9 * last
    return softalign.joined_number(total, last, value)


def join_numbers(words):
    group, total, last = [], None, None
    for word in words:
        value = word.value
        goes_on = value is not None and last is not None and word.gloss
        total = joined(total, last, value) if goes_on else None
        group, total = ([word], value) if total is None else ([*group, word], total)
        for member in group:
            member.value = total
        last = value


def read(tokens, language, lexicon, in_one_language):
    """Return the words, the likeliest negator, and the log odds of a denial."""
    words, negations, forms = [], [], [".", *map(form, tokens), "."]
    for token, before, after in zip(tokens, forms, forms[2:], strict=False):
        is_operator = token in "-/" and is_number(before) and is_number(after)
        if token[0].isalpha() or is_number(token) or is_symbol(token) or is_operator:
            word, negation = read_word(token, len(words), before, language, lexicon)
            if language and not in_one_language and word.gloss and (word.value or 0) >= 1000:
                word.value = None
            words, negations = [*words, word], [*negations, negation]
    join_numbers(words)
    negator = words[np.argmax(negations)] if max(negations, default=0) > 0 else None
    return words, negator, lexicon.part.negation_priors[language] + sum(negations)


def mark_denial(words, negator, odds, other, in_one_language):
    is_contrast = in_one_language and abs(odds - other) >= 3 and min(odds, other) < 0
    if negator and odds > -2 and not (is_contrast and odds < other):
        negator.negator = is_contrast or odds >= 0
        negator.implies = not negator.negator
        for word in words:
            word.negated = True


# Links


def sounds(text):
    found = []
    for character in filter(str.isalpha, text):
        if not re.match("[\0-\u10ff\u1e00-\u1eff\u3040-\u30ff\uac00-\ud7a3]", character):
            continue
        name = unicodedata.name(character).partition(" WITH ")[0].split()
        letters = name[-1] if "SYLLABLE" in name or len(name[-1]) <= 2 else name[-1][0]
        classes = [n for x in letters for n, kin in enumerate(SOUND_CLASSES) if x in kin]
        found += [] if name[-1] in ("SIGN", "MARK") else list(dict.fromkeys(classes))[:2]
    return [sound for sound, _ in groupby(found)][:10]


def look_alike(x, y, in_one_language):
    if not in_one_language and all(isinstance(word.value, int | float) for word in (x, y)):
        low, high = sorted([x.value, y.value])
        return low > 0 and round(high / low, 3) in [10**n for n in range(3, 10)]
    if any(word.stop or word.value is not None for word in (x, y)) or (x.gloss and y.gloss):
        return False
    if in_one_language:
        both = [x.form.encode(), y.form.encode()]
        least = ceil(max(4, 0.6 * max(map(len, both))))
        starts_alike = len(both[0]) >= least and both[0][:least] == both[1][:least]
        return starts_alike and not (x.is_name and y.is_name)
    shorter, longer = sorted([sounds(x.form), sounds(y.form)], key=len)
    ending = len(longer) - len(shorter)
    fewest = (2 if x.is_name or y.is_name else 4) + bool(ending)
    return longer[: len(shorter)] == shorter and ending <= 2 and len(shorter) >= fewest


def link_by_look(left_a, left_b, in_one_language):
    for x, y in product(left_a, left_b):
        for word, partner in ((x, y), (y, x)):
            if word.strength < LOOK_STRENGTH and look_alike(x, y, in_one_language):
                word.likeness += LOOK_STRENGTH**2 - word.strength**2
                word.partner, word.reason, word.strength = partner, "synonym", LOOK_STRENGTH


def closeness(words):
    counted = [word for word in words if not word.stop or word.reason == "same word"]
    strengths = [0.5 if word.reason in softalign.OPPOSED else word.strength for word in counted]
    return sum(strengths) / max(len(counted), 1)


# Conflicts


def lone_kind(word, others, in_one_language):
    if word.value is not None:
        is_there = word.reason == "synonym" or word.value in [other.value for other in others]
        return None if is_there else "number"
    if not word.form[0].isalpha():
        return None if word.strength >= UNLIKE and word.partner.gloss else "symbol"
    if not word.is_name or word.reason in ("same stem", "synonym"):
        return None
    if word.strength < UNLIKE:
        return "name"
    signs = [in_one_language, word.strength < 0.75, word.gloss and word.partner.gloss]
    signs[2] = bool(signs[2]) and word.partner.is_name
    return "name" if sum(signs) >= 2 else None


def mark_details(left_a, left_b, in_one_language):
    of_a, of_b = (
        {word: lone_kind(word, others, in_one_language) for word in side}
        for side, others in ((left_a, left_b), (left_b, left_a))
    )
    kinds = of_a | of_b
    for word, kind in kinds.items():
        on_both_sides = kind in of_a.values() and kind in of_b.values()
        if kind == "name" and list(kinds.values()).count(kind) > 2:
            continue
        if kind and (on_both_sides or None not in kinds.values()):
            softalign.mark("number" if kind == "number" else "detail", word)
    softalign.mark("detail", *(word for word in kinds if word.reason == "other of a kind"))
    if in_one_language and is_replaced_run(left_a) and is_replaced_run(left_b):
        softalign.mark("detail", *filter(is_unlike, kinds))


def is_unlike(word):
    is_plain = not word.stop and word.value is None
    return is_plain and word.reason != "antonym" and word.strength < UNLIKE


def is_replaced_run(words):
    return any(map(is_unlike, words)) and words[-1].place - words[0].place + 1 == len(words) <= 3


def go_by(name, words):
    for word in words:
        word.text = getattr(word, name)


# Features


def features(text_a, text_b, lexicon):
    """The texts are normalised, and in byte order. A word that has no pieces is not covered."""
    tokens = [tokenize(text, lexicon) for text in (text_a, text_b)]
    forms = [list(map(form, side)) for side in tokens]
    x, y = (votes(side, lexicon) for side in forms)
    same_language = x @ y / sqrt((x @ x) * (y @ y)) if x.any() and y.any() else 1
    in_one_language = same_language >= ONE_LANGUAGE
    languages = [np.argmax(each) for each in ((x + y, x + y) if in_one_language else (x, y))]
    (a, of_a, odds_a), (b, of_b, odds_b) = (
        read(*side, lexicon, in_one_language) for side in zip(tokens, languages, strict=True)
    )
    if not all(word.weight for word in a + b):
        return None
    mark_denial(a, of_a, odds_a, odds_b, in_one_language)
    mark_denial(b, of_b, odds_b, odds_a, in_one_language)

    softalign.link_equal_words(a, b)
    left_a, left_b = ([word for word in side if not word.partner] for side in (a, b))
    go_by("gloss", a + b)
    softalign.link_other_words(a, b, lexicon)
    link_by_look(left_a, left_b, in_one_language)
    go_by("form", a + b)
    if closeness(a + b) > 0.49:
        softalign.mark_negations(a, b)
        softalign.mark_negations(b, a)
        softalign.mark_antonyms(a)
        mark_details(left_a, left_b, in_one_language)

    go_by("gloss", a + b)
    names = {word.gloss for word in a + b if word.is_name}

    def lemmas(gloss):
        return bool(gloss) and gloss not in names and lexicon.wordnet.lemmas(gloss)

    without_names = SimpleNamespace(vectors=lexicon.vectors, wordnet=SimpleNamespace(lemmas=lemmas))
    found = softalign.measure(a, b, *forms, without_names)
    low, high = sorted(expit([odds_a, odds_b]))
    found |= {"same_language": same_language, "denial_gap": high - low, "denial_low": low}
    found["closeness"] = closeness(a + b)
    found["detail_conflict"] = any("detail" in word.conflicts for word in a + b)
    sides = [_more_of_a_side(side, lemmas) for side in (a, b)]
    for name in sides[0]:
        found[f"{name}_low"], found[f"{name}_high"] = sorted(side[name] for side in sides)
    return {name: x for name, x in found.items() if name not in ("coverage", "swap_conflict")}


def _more_of_a_side(side, lemmas):
    familiar = [word for word in side if lemmas(word.gloss) and not word.stop]
    said = sum(word.weight * word.strength for word in familiar)
    return {
        "familiar_share": (said + 0.1) / (sum(word.weight for word in familiar) + 0.2),
        "familiar_weight": said / (said + 2),
    }
