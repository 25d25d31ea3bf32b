"""Small edits of a text, of two sorts: those that keep its meaning, and those that change it.

Each takes a text and a source of chance, and gives the edited text, or None where it has nothing to
work on. Their words come from WordNet, from the closed classes, and from the texts themselves.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from random import Random
from string import ascii_lowercase
from typing import Any

from sts_lib.english import units
from sts_lib.english import words as english
from sts_lib.english.closed_classes import CLOSED_CLASSES, PARTICLES

Edit = Callable[[str, Random], str | None]
WORD = re.compile(r"(?<![\w'’-])[A-Za-z]+(?![\w'’-])")
LONG_WORD = re.compile(r"\w{5,}")
_AUXILIARY = "is|are|was|were|do|does|did|has|have|had|can|could|will|would|should|must"

SAME_MEANING = [
    group.split("/")
    for group in (
        "must/have to/need to/ought to",
        "has to/needs to/must",
        "can/am able to/are able to/is able to",
        "can't/cannot/am unable to/is unable to/are not able to",
        "could/was able to/managed to",
        "may/might/could",
        "will/is going to/are going to/shall",
        "should/ought to/had better",
        "many/a lot of/lots of/plenty of/numerous",
        "much/a lot of/a great deal of",
        "some/a few/several/a number of",
        "every/each",
        "everyone/everybody/all the people",
        "someone/somebody/a person",
        "nobody/no one",
        "perhaps/maybe/possibly",
        "often/frequently/many times",
        "always/at all times/every time",
        "sometimes/at times/now and then/from time to time",
        "now/at present/currently/at the moment",
        "soon/shortly/before long",
        "because/since/as",
        "because of/due to/owing to/on account of",
        "although/though/even though",
        "but/yet/however",
        "if/provided that/as long as",
        "before/prior to/ahead of",
        "after/following",
        "until/till",
        "about/regarding/concerning/on the subject of",
        "also/too/as well",
        "very/really/extremely/so",
        "almost/nearly",
        "only/just/merely",
        "why/for what reason/how come",
        "when/at what time",
        "daily/every day/each day",
        "weekly/every week/once a week",
        "yearly/every year/annually",
        "immediately/at once/right away",
        "the/this/that",
    )
]
OTHER_MEANING = [
    group.split("/")
    for group in (
        "to/from",
        "by/to",
        "with/without",
        "before/after/during",
        "because/although/unless",
        "and/or",
        "if/unless",
        "for/against",
        "in/near/behind/under",
        "always/never/sometimes",
        "still/no longer",
        "only/also",
        "almost/completely",
        "here/there",
    )
]
FILLERS = "really just actually please well indeed simply now also then".split()


def replaced(text: str, choices: Callable[[str], Sequence[str]], chance: Random) -> str | None:
    """The text with one of its words replaced by one of that word's choices."""
    found = [(word, others) for word in WORD.finditer(text) if (others := choices(word[0]))]
    if not found:
        return None
    word, others = chance.choice(found)
    return _put(text, word, chance.choice(others))


def _put(text: str, found: re.Match[str], new: str) -> str:
    if found.start() == 0 and text[0].isupper():
        new = new[:1].upper() + new[1:]
    return text[: found.start()] + new + text[found.end() :]


def exchanging(groups: Iterable[Sequence[str]]) -> Edit:
    """An edit that puts another phrase of a group for one that the text has."""
    others = defaultdict(list)
    for group in groups:
        for phrase in group:
            others[phrase] += [other for other in group if other != phrase]

    def edit(text: str, chance: Random) -> str | None:
        words = list(WORD.finditer(text))
        spans = [
            (first.start(), last.end())
            for k, first in enumerate(words)
            for last in words[k : k + 4]
            if others.get(text[first.start() : last.end()].lower())
        ]
        if not spans:
            return None
        start, end = chance.choices(spans, [end - start for start, end in spans])[0]
        found = re.compile(".+", re.DOTALL).match(text, start, end)
        assert found
        return _put(text, found, chance.choice(others[found[0].lower()]))

    return edit


def typing_slip(text: str, chance: Random) -> str | None:
    def slips(word: str) -> list[str]:
        if len(word) < 5:
            return []
        at, letter = chance.randrange(1, len(word) - 1), chance.choice(ascii_lowercase)
        head, tail = word[:at], word[at:]
        return [head + tail[1:], head + letter + tail[1:], head + tail[1::-1] + tail[2:]]

    return replaced(text, slips, chance)


def filler(text: str, chance: Random) -> str | None:
    if chance.random() < 0.5:
        return replaced(text, lambda word: [""] * (word in ("the", "a", "that")), chance)
    new = chance.choice(FILLERS)
    return replaced(text, lambda x: [f"{x} {new}"] * bool(re.fullmatch(_AUXILIARY, x)), chance)


def fronted(text: str, chance: Random) -> str | None:
    """A closing phrase of time, place or cause moves to the front."""
    starts = "in|on|at|after|before|during|because|when|if|while|since|last|next|every|yesterday"
    parts = re.fullmatch(rf"([^,]{{12,}}?) ((?:{starts})\b[^,.]*?) ?\.", text)
    if not parts:
        return None
    rest = re.sub(r"^(The|A|An|He|She|It|We|They|You|My|This)\b", lambda x: x[0].lower(), parts[1])
    return f"{parts[2][0].upper()}{parts[2][1:]}, {rest}."


def negated(text: str, chance: Random) -> str | None:
    plain = re.sub(r"(?<!ca)(?<!wo)(?<!ca )(?<!wo ) ?n't\b| not\b| never\b", "", text, count=1)
    if plain != text:
        return plain
    new = chance.choice(["not", "not", "not", "never", "no longer", "hardly"])
    return replaced(text, lambda x: [f"{x} {new}"] * bool(re.fullmatch(_AUXILIARY, x)), chance)


def other_number(text: str, chance: Random) -> str | None:
    if numbers := list(re.finditer(r"\d+", text)):
        found = chance.choice(numbers)
        value = int(found[0][:9])
        return _put(text, found, str(chance.choice([value + 1, value + 7, 10 * value + 10])))
    small = list(english.CARDINALS)[2:13], list(english.ORDINALS)[:6]
    return exchanging(small)(text, chance)


def other_unit(text: str, chance: Random) -> str | None:
    def others(word: str) -> list[str]:
        unit = units.UNITS.get(word)
        if not unit or len(word) < 3 or not re.search(rf"\d ?{word}\b", text):
            return []
        alike = (item for item in units.UNITS.items() if item[1].dimension == unit.dimension)
        return [name for name, other in alike if other.size != unit.size and len(name) > 3]

    return replaced(text, others, chance)


def other_member(text: str, chance: Random) -> str | None:
    """Of a closed class: a pronoun, a quantifier, a modal, a question word, a day."""
    is_question = text.rstrip().endswith("?")
    classes = [x for x in CLOSED_CLASSES.values() if x.in_questions or not is_question]
    members = [member.split() for member in chance.choice(classes).members]

    def others(word: str) -> list[str]:
        own = [member for member in members if word.lower() in member]
        place = own[0].index(word.lower()) if own else 0
        return [x[min(place, len(x) - 1)] for x in members if own and x not in own]

    return replaced(text, others, chance)


def other_tense(text: str, chance: Random) -> str | None:
    tenses = [("will be", "was"), ("will", "did"), ("will have", "had"), ("is going to", "used to")]
    return exchanging(tenses)(text, chance)


def swapped_names(text: str, chance: Random) -> str | None:
    names = [word for word in WORD.finditer(text) if word[0].istitle() and len(word[0]) > 2]
    if len(names) != 2 or len(text[names[0].end() : names[1].start()].split()) < 2:
        return None
    if re.search(r"\b(and|or|with)\b|^(The|What|How|Why|When|Who|Where|Can|Did|Does)", text):
        return None
    return _put(_put(text, names[1], names[0][0]), names[0], names[1][0])


def omitted(text: str, chance: Random) -> str | None:
    """A sentence, a clause or a phrase goes."""
    parts = re.fullmatch(r"(.{12,}?[.?!,]) (.{12,})", text)
    if parts and chance.random() < 0.5:
        return chance.choice(parts.groups())
    breaks = r" ?,| (?=(?:in|on|at|for|with|by|from|and|but|because|which|who|when|after|if) )"
    cuts = [found.start() for found in re.finditer(breaks, text) if found.start() > 12]
    if not cuts:
        return None
    start = chance.choice(cuts)
    end = chance.choice([*(cut for cut in cuts if cut > start), len(text.rstrip(" .?!"))])
    return text[:start] + text[end:] if len(LONG_WORD.findall(text[start:end])) else None


def jumbled(text: str, chance: Random) -> str | None:
    """As a failed translation is."""
    words = text.split()
    for _ in range(2 + len(words) // 8):
        words.insert(chance.randrange(len(words)), words.pop(chance.randrange(len(words))))
    return " ".join(words) if len(words) > 5 else None


class LexicalEdits:
    """Edits that need WordNet, or the words of many texts."""

    def __init__(self, wordnet: Any, texts: Sequence[str]) -> None:
        self._wordnet = wordnet
        self._uses = Counter(word for text in texts for word in WORD.findall(text))
        self._names = sorted(
            word
            for word, uses in self._uses.items()
            if word.istitle() and len(word) > 2 and uses >= 3 > self._uses[word.lower()]
        )
        self._words = sorted(x for x, n in self._uses.items() if n >= 5 and x.islower() and x[4:])
        self._is_name = set(self._names).__contains__
        self._usual = cache(self._usual_lemmas)
        synonyms = []
        for synset in wordnet.all_synsets():
            lemmas = [x for x in synset.lemmas() if x.name().islower() and self._is_first(x)]
            if len(lemmas) > 1:
                synonyms.append([lemma.name().replace("_", " ") for lemma in lemmas])
        self.synonym = exchanging(synonyms)
        self.phrase = exchanging(x for x in synonyms if any(" " in name for name in x))

    def _is_first(self, lemma: Any) -> bool:
        """Whether this is the usual sense of words that the texts have."""
        if not all(self._uses[word] for word in lemma.name().split("_")):
            return False
        return len(lemma.name()) > 2 and lemma in self._usual(lemma.name())

    def _usual_lemmas(self, word: str) -> list[Any]:
        lemmas = self._wordnet.lemmas(word) if len(word) > 2 and word.islower() else []
        counts = [lemma.count() for lemma in lemmas] if len(lemmas) > 1 else [0] * len(lemmas)
        if not any(counts):
            return lemmas[:2]
        return [x for x, count in zip(lemmas, counts, strict=True) if 4 * count >= sum(counts)]

    def _familiar(self, lemmas: Iterable[Any]) -> list[str]:
        return sorted({x.name().replace("_", " ") for x in lemmas if self._is_first(x)})

    def _antonyms(self, word: str) -> list[str]:
        lemmas = self._usual(word)
        heads = [head for lemma in lemmas for head in lemma.synset().similar_tos()[:1]]
        opposed = [x for lemma in lemmas for x in lemma.antonyms()]
        opposed += [y for head in heads for x in head.lemmas() for y in x.antonyms()]
        return self._familiar(opposed)

    def antonym(self, text: str, chance: Random) -> str | None:
        return replaced(text, self._antonyms, chance)

    def denied_antonym(self, text: str, chance: Random) -> str | None:
        """`is impossible` becomes `is not possible`."""

        def denied(word: str) -> list[str]:
            if not re.search(rf"\b(is|are|was|were|am|'s|'re|'m) {word}\b", text):
                return []
            lemmas = (x for x in self._usual(word) if x.synset().pos() == "a")
            return [f"not {x}" for x in self._familiar(y for x in lemmas for y in x.antonyms())]

        return replaced(text, denied, chance)

    def other_thing(self, text: str, chance: Random) -> str | None:
        """A concrete noun gives way to a sister or a cousin of it in WordNet."""
        files = ("animal", "artifact", "body", "food", "plant", "substance", "object", "person")

        def relatives(word: str) -> list[str]:
            senses = [x.synset() for x in self._usual(word)[:1]]
            if not senses or senses[0].lexname().removeprefix("noun.") not in files:
                return []
            parents = senses[0].hypernyms()
            elders = [x for y in parents for z in y.hypernyms() for x in z.hyponyms()[:30]]
            kin = [x for y in [*parents, *elders * chance.randrange(2)] for x in y.hyponyms()[:60]]
            return self._familiar(x.lemmas()[0] for x in kin if x != senses[0])

        words = WORD.findall(text)
        wanted = chance.sample(words, min(3, len(words)))
        return replaced(text, lambda word: relatives(word) if word in wanted else [], chance)

    def unrelated_words(self, text: str, chance: Random) -> str | None:
        """One to three words, as a bad translation has."""
        for _ in range(chance.randint(1, min(3, 1 + len(text) // 50))):
            new = chance.choice(self._words)
            text = replaced(text, lambda word, new=new: [new] * (len(word) > 4), chance) or text
        return text

    def other_particle(self, text: str, chance: Random) -> str | None:
        """A phrasal verb gives way to one of the same verb that shares no sense with it."""
        for found in re.finditer(rf"\b([a-z]+) ({'|'.join(PARTICLES)}|in|into|on|after)\b", text):
            verb = self._wordnet.morphy(found[1], "v")
            senses = {
                particle: set(self._wordnet.synsets(f"{verb}_{particle}", "v"))
                for particle in [*PARTICLES, "in", "into", "on", "after"]
            }
            own = senses[found[2]]
            if others := [x for x, theirs in senses.items() if own and theirs and not own & theirs]:
                return _put(text, found, f"{found[1]} {chance.choice(others)}")
        return None

    def other_name(self, text: str, chance: Random) -> str | None:
        new = chance.choice(self._names)
        return replaced(text, lambda word: [new] * (self._is_name(word) and word != new), chance)
