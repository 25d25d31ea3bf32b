"""Plants one error in a pair of paraphrases: a number, a negation, an antonym, a name or a pronoun.

A word is changed only where the other side says the same thing, so that the sides then disagree.
The word lists are written from general knowledge of English. To keep the benchmark fair, nothing
that builds a model may use this file, and it uses nothing of theirs.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from random import Random
from typing import NamedTuple

PER_KIND = 250
PER_WORD = 15
"""No word stands for its whole kind, however common it is in a source."""

NUMBERS = [
    "two three four five six seven eight nine".split(),
    "ten eleven twelve thirteen fourteen fifteen sixteen eighteen".split(),
    "twenty thirty forty fifty sixty seventy eighty ninety".split(),
    "thousand million billion".split(),
]
OPPOSITES = """
    accept/reject accepted/rejected advantage/disadvantage advantages/disadvantages agree/disagree
    agreed/disagreed alive/dead allowed/forbidden always/rarely ancient/modern arrival/departure
    arrived/departed asleep/awake beautiful/ugly before/after best/worst better/worse big/small
    bigger/smaller biggest/smallest bought/sold brave/cowardly buy/sell buying/selling
    cheap/expensive clean/dirty correct/incorrect dangerous/safe deep/shallow early/late
    earlier/later east/west eastern/western easy/difficult easier/harder easiest/hardest empty/full
    enemy/friend enemies/friends exports/imports fast/slow faster/slower fastest/slowest
    forget/remember forgot/remembered good/bad guilty/innocent happy/sad healthy/unhealthy
    high/low higher/lower highest/lowest honest/dishonest hot/cold huge/tiny important/unimportant
    improve/worsen improved/worsened include/exclude included/excluded increase/decrease
    increased/decreased increasing/decreasing inside/outside interesting/boring legal/illegal
    likely/unlikely longest/shortest love/hate loved/hated loves/hates lucky/unlucky
    majority/minority maximum/minimum necessary/unnecessary noisy/quiet north/south
    northern/southern often/seldom opened/closed optimistic/pessimistic permanent/temporary
    polite/rude popular/unpopular positive/negative possible/impossible private/public
    quickly/slowly rich/poor richest/poorest rising/falling smart/stupid strong/weak
    stronger/weaker strongest/weakest success/failure successful/unsuccessful thick/thin true/false
    useful/useless victory/defeat wet/dry wide/narrow win/lose winner/loser winning/losing
    younger/older youngest/oldest
"""
ANTONYMS = {x: y for pair in OPPOSITES.split() for x, y in (pair.split("/"), pair.split("/")[::-1])}
SET_PHRASES = re.compile(
    r"\b(good (morning|evening|night|at|for|deal|bye)|(for|too|as) (good|bad)|(had|d) better|"
    r"(at|my|your|his|her|our|their) best|best friends?|high school|(in|make) love|after all|"
    r"(a|caught|catch) cold|cold war|hot dogs?|big (bang|data|deal)|middle east|(as|if) possible|"
    r"(look\w*|named|day) after|(south|north) (africa|carolina)\w*|come true|how often|"
    r"(lose|losing) (\w+ )?(weight|fat)|full (of|time)|dead (end|tired)|deep learning|sold out)\b",
    re.IGNORECASE,
)
"""The opposite of a word in one of these is nonsense, and no error that a person would make."""
NAMES = [
    group.split()
    for group in (
        """Tom John David Michael James Peter Paul Robert George Richard Daniel Andrew Henry Steve
        Kevin Brian Carlos Ahmed Ivan Rahul""",
        """Mary Alice Sarah Emma Anna Laura Susan Jane Linda Maria Julia Helen Emily Nancy Karen
        Lucy Sophie Olga Priya""",
        """Obama Trump Clinton Putin Merkel Modi Gandhi Churchill Lincoln Einstein Newton Darwin
        Shakespeare Napoleon Mozart Smith Johnson Williams Jones Miller Wilson Taylor""",
        """India China Japan France Germany Italy Spain Russia Canada Australia Brazil Mexico Egypt
        Pakistan Iran Iraq Syria Israel Ukraine Poland Sweden Norway Finland Greece Portugal Ireland
        Switzerland Nigeria Kenya Argentina Vietnam Thailand Indonesia""",
        """London Paris Berlin Rome Madrid Moscow Tokyo Beijing Shanghai Delhi Mumbai Bangalore
        Boston Chicago Seattle Toronto Sydney Dubai Istanbul Vienna Prague Brussels Cairo Dublin""",
        "Google Microsoft Amazon Samsung Sony Toyota Nokia Intel Boeing Siemens Netflix Uber",
        "Facebook Twitter Instagram YouTube WhatsApp Snapchat LinkedIn Wikipedia Reddit Skype",
    )
]
MALE, FEMALE = {"he", "him", "his", "himself"}, {"she", "her", "hers", "herself"}
OTHER_GENDER = {"he": "she", "him": "her", "himself": "herself"}
OTHER_GENDER |= {"she": "he", "hers": "his", "herself": "himself"}
NO_NOUN_NEXT = re.compile(
    r"\s*($|[^\w\s]|(a|an|the|to|in|on|at|by|for|from|with|of|about|up|out|off|and|or|but|that|"
    r"this|as|if|when|what|how|why|so|again|yesterday|today|now|some|any|not|i|you|we|they|it)\b)",
    re.IGNORECASE,
)

WORD = re.compile(r"(?<![\w&#-])(?:\d+(?:[.,:]\d+)*|[^\W\d_]+)(?![\w-]|[.,:]\d)")
NOT = r" ?n ?(?:['’]|&apos;) ?t\b"
NEGATIVE = re.compile(
    rf"{NOT}|\b(not|no|never|none|nothing|nobody|nowhere|neither|nor|cannot|without|hardly)\b",
    re.IGNORECASE,
)
REMOVABLE = re.compile(rf"\b(ca|wo|is|are|was|were|do|does|did|has|have|should){NOT}| not\b")
DENIABLE = re.compile(r"\b(is|are|was|were|will|should|must|can|(?:has|have|had)(?= been)) (?=\w)")
UNCLEAR_DENIAL = re.compile(
    r"\?|\b(whether|wonder\w*|if|unless|until|only|just|any\w*|yet|either|even|ever)\b", re.I
)
"""To negate a question or a condition may leave its sense as it was."""


class Edit(NamedTuple):
    start: int
    end: int
    new: str


class Planted(NamedTuple):
    kind: str
    a: str
    b: str
    wrong_a: str
    wrong_b: str


def words(text: str) -> list[str]:
    return WORD.findall(text.lower())


def replacing(word: re.Match[str], new: str) -> Edit:
    """In the old word's case, and with the article that the new one needs."""
    old, start = word[0], word.start()
    if old.islower():
        new = new.lower()
    else:
        new = new.upper() if old.isupper() and len(old) > 1 else new[0].upper() + new[1:]
    if article := re.search(r"\b([Aa])n? $", word.string[:start]):
        vowel = re.match(r"(?!use|uk)[aeiou]|honest|8|1[18]$", new.lower())
        start, new = article.start(), f"{article[1]}{'n' if vowel else ''} {new}"
    return Edit(start, word.end(), new)


def swaps(text: str, other: str, rivals: Callable[[str], list[str]]) -> Iterator[list[Edit]]:
    """For each word that both sides have once, its changes to a rival that neither side has."""
    here, there = Counter(words(text)), Counter(words(other))
    for word in WORD.finditer(text):
        old = word[0].lower()
        if here[old] == there[old] == 1:
            fresh = [new for new in rivals(old) if not here[new.lower()] + there[new.lower()]]
            if fresh:
                yield [replacing(word, new) for new in fresh]


def group_of(word: str, groups: list[list[str]]) -> list[str]:
    return next((group for group in groups if word in map(str.lower, group)), [])


def other_numbers(word: str) -> list[str]:
    if not word[0].isdecimal():
        return group_of(word, NUMBERS)
    if word in ("0", "1"):  # The noun would have to change too.
        return []
    if re.fullmatch(r"(19|20)\d\d", word):
        return [str(int(word) + step) for step in (-10, -3, -1, 1, 3, 10)]
    if len(word) == 2:
        return [str(n) for step in (-7, -4, -2, 3, 5, 10) if (n := int(word) + step) > 1]
    return [digit + word[1:] for digit in "23456789"]


def numbers(text: str, other: str) -> Iterator[list[Edit]]:
    return swaps(text, other, other_numbers)


def negations(text: str, other: str) -> Iterator[list[Edit]]:
    """Takes away the one negation that both sides have, or denies what both of them state."""
    if UNCLEAR_DENIAL.search(f"{text} {other}"):
        return
    counts = len(NEGATIVE.findall(text)), len(NEGATIVE.findall(other))
    if counts == (1, 1) and (found := REMOVABLE.search(text)) and REMOVABLE.search(other):
        verb = found[1] or ""
        yield [Edit(*found.span(), {"ca": "can", "wo": "will"}.get(verb, verb))]
    elif counts == (0, 0) and (found := DENIABLE.search(text)):
        stated = words(text[found.end() :])[:1]
        if stated and stated[0] in words(other) and found[1] in words(other):
            yield [Edit(*found.span(1), "cannot" if found[1] == "can" else f"{found[1]} not")]


def antonyms(text: str, other: str) -> Iterator[list[Edit]]:
    fixed = {word for phrase in SET_PHRASES.finditer(text) for word in words(phrase[0])}
    return swaps(text, other, lambda w: [ANTONYMS[w]] if w in ANTONYMS and w not in fixed else [])


def names(text: str, other: str) -> Iterator[list[Edit]]:
    return swaps(text, other, lambda word: group_of(word, NAMES))


def pronouns(text: str, other: str) -> Iterator[list[Edit]]:
    """Changes a side's only gendered pronoun, where the other side has that gender alone."""
    gendered = MALE | FEMALE
    found = [word for word in WORD.finditer(text) if word[0].lower() in gendered]
    theirs = gendered.intersection(words(other))
    if len(found) != 1 or not theirs:
        return
    old = found[0][0].lower()
    if theirs <= (MALE if old in MALE else FEMALE):
        alone = NO_NOUN_NEXT.match(text, found[0].end())
        by_place = {"his": "hers", "her": "him"} if alone else {"his": "her", "her": "his"}
        yield [replacing(found[0], (OTHER_GENDER | by_place)[old])]


KINDS = {
    "number": numbers,
    "negation": negations,
    "antonym": antonyms,
    "name": names,
    "pronoun": pronouns,
}


def plant(pairs: Iterable[tuple[str, str]], seed: int = 0) -> list[Planted]:
    """Up to PER_KIND errors of each kind. A pair may serve once for each kind."""
    ordered, planted = sorted(set(pairs)), []
    for kind, places in KINDS.items():
        random, used = Random(f"{seed} {kind}"), Counter[str]()
        for pair in random.sample(ordered, len(ordered)):
            side = random.randrange(2)
            text = pair[side]
            if not (found := list(places(text, pair[1 - side]))):
                continue
            start, end, new = random.choice(random.choice(found))
            old = text[start:end].lower().split()[-1]
            if used[old] == PER_WORD and kind not in (
                "negation",
                "pronoun",
            ):  # They have few words.
                continue
            used[old] += 1
            wrong = list(pair)
            wrong[side] = text[:start] + new + text[end:]
            planted.append(Planted(kind, *pair, *wrong))
            if used.total() == PER_KIND:
                break
    return planted
