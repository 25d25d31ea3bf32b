"""Training pairs that differ in an action, a small word or the form of a question, by rule."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from random import Random

ACTIONS = (
    "list show display print/count tally/delete remove erase/copy duplicate/move/rename/sort order/"
    "merge combine join/split divide/compress/create make/find locate/sum total/compare/reverse",
    "summarize summarise/translate/rewrite rephrase reword/proofread/explain/expand/rate/define",
    "book reserve/cancel/change modify/confirm/check/renew/track/return/pay",
    "buy purchase/sell/rent hire/lend/borrow/repair fix/replace/clean/install/test/upgrade",
    "read/write/send/receive/save/open/close/edit/share/hide",
)
"""A slash parts the choices that rule each other out. The words of one choice mean the same."""
SMALL_WORDS = (
    "because/although,even though,though/unless/so that/until,till/before/after/whenever",
    "because of,due to,owing to/despite,in spite of/instead of,in place of/as well as",
    "if,provided that,as long as/unless/even if/although/because",
    "want to,would like to,wish to/have to,need to,must/used to/try to,attempt to/refuse to/"
    "forget to/pretend to/am allowed to,may/plan to,intend to",
    "wants to,would like to,wishes to/has to,needs to,must/used to/tries to/refuses to/"
    "forgot to/pretends to/is allowed to,may/plans to,intends to",
    "wanted to/had to,needed to/tried to,attempted to/managed to,was able to/refused to/failed to",
    "all the,all of the/some of the/none of the/most of the/one of the/half of the",
    "at least,no less than/at most,no more than/exactly,precisely/more than/less than,fewer than",
    "including/excluding,except,apart from/only",
    "with/without",
    "still/already/no longer/never/always/rarely,seldom",
    "first/last,final/next",
    "largest,biggest/smallest/oldest/newest/longest/shortest/cheapest",
    "what is,what's/where is,where's/why is/when is/how is",
    "which/how many",
    "how long/how often,how frequently/how much/how far/how old",
)
AGENTS = (
    "wrote author writer/painted painter/directed director/composed composer/invented inventor/"
    "founded founder/designed designer/built builder/discovered discoverer/created creator maker/"
    "published publisher/translated translator/produced producer/edited editor/owns owner/"
    "leads leader/manages manager/won winner/sang singer/illustrated illustrator/coaches coach"
)
ASKING = "Do you know,Can you tell me,Could you tell me,Tell me,I'd like to know,I wonder".split(
    ","
)
NAME = re.compile(r"(?<=[a-z] )[A-Z][a-z]{3,}(?: [A-Z][a-z]+){0,2}")
Choices = list[list[str]]
Pair = tuple[str, str, bool]


def _classes() -> list[Choices]:
    actions = [[choice.split() for choice in each.split("/")] for each in ACTIONS]
    with_s = [
        [
            [re.sub(r"(?<=[^a])y$", "ie", re.sub(r"(x|ch)$", r"\1e", x)) + "s" for x in words]
            for words in each
        ]
        for each in actions
    ]
    small = [[choice.split(",") for choice in each.split("/")] for each in SMALL_WORDS]
    return [*actions, *with_s, *small]


def exchanged_words(paraphrases: Sequence[tuple[str, str]], count: int) -> Iterator[Pair]:
    """Give pairs, each with whether its sides are the same."""
    chance, classes, holders = Random(0), _classes(), defaultdict(list)
    phrases = {phrase for choices in classes for choice in choices for phrase in choice}
    verbs = {x for choices in classes[: 2 * len(ACTIONS)] for choice in choices for x in choice}
    pattern = re.compile(rf"\b({'|'.join(sorted(phrases, key=lambda x: (-len(x), x)))})\b", re.I)
    for a, b in paraphrases:
        for found in pattern.finditer(b):
            before = b[: found.start()].lower()
            is_a_verb = re.search(r"(^|\b(to|please|you|i|and) )$", before)
            if is_a_verb or found[0].lower() not in verbs:
                holders[found[0].lower()].append((a, b, found))
    often = [len(choices) for choices in classes]
    for _ in range(count):
        choices = chance.choices(classes, often)[0]
        own = chance.choice(choices)
        other = chance.choice([choice for choice in choices if choice is not own])
        held = [x for x in own if holders[x]] or [x for each in choices for x in each if holders[x]]
        if not held:
            continue
        a, b, found = chance.choice(holders[chance.choice(held)])
        first, second, rival = (
            b[: found.start()] + chance.choice([choice[0], *choice]) + b[found.end() :]
            for choice in (own, own, other)
        )
        # A harmless difference beside the harmful one must not hide it.
        if found[0].lower() in own and chance.random() < 0.5:
            first = a
        elif chance.random() < 0.5:
            first = first.replace(" the ", chance.choice([" all ", " all the ", " "]), 1)
        yield first, rival, False
        if first != second:
            yield first, second, True


def questions(texts: Sequence[str], count: int) -> Iterator[Pair]:
    """Ask for one thing in two forms, and for another thing."""
    chance, agents = Random(0), [agent.split() for agent in AGENTS.split("/")]
    names = sorted({name for text in texts for name in NAME.findall(text)})

    def asked(verb: str, nouns: Sequence[str], name: str) -> str:
        noun, opening = chance.choice(nouns), chance.choice(ASKING)
        return chance.choice(
            [
                f"Who {verb} {name}?",
                f"Who {verb} {name}?",
                f"{opening} who {verb} {name}?",
                f"{opening} the {noun} of {name}?",
                f"Who is the {noun} of {name}?",
                f"Name the {noun} of {name}.",
            ]
        )

    for _ in range(count):
        ((verb, *nouns), (other, *rivals)), name = chance.sample(agents, 2), chance.choice(names)
        first, second = asked(verb, nouns, name), asked(verb, nouns, name)
        if first != second:
            yield first, second, True
        when = f"{chance.choice(['When', 'Where'])} was the {nouns[0]} of {name} born?"
        yield first, chance.choice([*[asked(other, rivals, name)] * 3, when]), False
