"""Seeded pairs that try every word list, every rule of the tokenizer, and text as people write it.

A release's folder stores the pairs that it was pinned on, so a change here alters no pin.
"""

import csv
import random
from collections.abc import Iterator

from sts_lib.english import words as english
from tests.command import ROOT

Pair = tuple[str, str]


def _groups(text: str) -> list[list[str]]:
    """A line is a group, and | divides its members."""
    return [[member.strip() for member in line.split("|")] for line in text.strip().splitlines()]


NOUNS = "doctor farmer pilot teacher lawyer horse child baker sailor judge nurse tenant".split()
VERBS = "follow paint visit thank carry watch push call teach hire warn feed".split()
THINGS = "bridge engine letter garden market report ticket kitchen river contract".split()

LIST_FRAMES = _groups("""
The {x} {word} the {y}. | The {y} {word} the {x}.
The {x} does {word} {verb} the {y}. | The {x} does {verb} the {y}.
The {x} did not {verb} the {y}. | The {x} {word} to {verb} the {y}.
The {x} is not very tall today {word} {y}s {verb} the {thing} | The {y}s {verb} the {thing}
The {x} {word} {verb}ed by the {y}. | The {x} {verb}ed the {y}.
{word} will {verb} {x}s | {x}s will {verb} {word}
""")
"""Between them, they give a word every role that a list can give it."""

SLOT_FRAMES = [
    "{}",
    "The {x} wrote {} on the {thing}.",
    "Did the {x} {verb} the {y}, {}?",
    "{} was all that the {x} told the {y}",
    "The {thing} was late. After the {x} went to {verb} the {y}, we read {} in the news, and left.",
]

WORDS = _groups("""
car | automobile | truck | bicycle | vehicles | cars
buy | purchase | bought | sell | acquire | buying | rent
big | large | huge | small | tiny | larger | enormous
quickly | rapidly | fast | slowly | at once | right away
help | assist | aid | assistance | hinder | lend a hand
die | pass away | died | survive | death | live
put off | postpone | delay | call off | cancel | put on | bring forward
hot | cold | warm | cool | freezing | heated
man | woman | boy | girl | guy | lady | gentleman
open | closed | shut | opened | not open | unopened
import | export | imports | trade | exporter
legal | illegal | lawful | unlawful | legality
a lot of | many | plenty of | numerous | some | none of | every
ice cream | dessert | hot dog | sausage | icecream | ice-cream
about | approximately | roughly | exactly | in order to | so as to
mice | mouse | geese | goose | ran | running | runs
must | may | has to | should | need not | cannot
""")
QUANTITIES = _groups("""
5 mg | 5mg | 5 kg | five milligrams | 0.005 g | 50 mg | 5 ml | 5 µg
2 km | 2,000 m | 2000 metres | 2 miles | 1.24 mi | two kilometers | 2 km/h | 6 ft 2 in
100 °C | 212 °F | 100 degrees | -40 °C | −40°F | 373.15 K
90 minutes | 1.5 hours | an hour and a half | 90 s | 1h30 | two weeks | 14 days
$5 | 5 dollars | €5 | £5.00 | 5 USD | ¥500 | ₹5 | $ 5 million | $5m | 5bn | 5k
50% | 50 percent | 50 per cent | half | 0.5 | 1/2 | ½ | .5 | 5 %
17:00 | 5 pm | 5 p.m. | 5:00 AM | 05:00 | five o'clock | noon | 12:00 | 17 : 00
3 March 2021 | March 3, 2021 | 2021-03-03 | 03/04/2021 | the 3rd of March | Mar. 4 | the 1990s
10-20 | 10 to 20 | between 10 and 20 | 10–20 | 10 - 30 | more than 10 | less than 10 | at least 10
1st | first | 2nd | 21st | twenty-first | 1,200 | 1200 | 1.200 | twelve hundred | 1 , 200
two hundred five | 205 | 1.5 million | 1,500,000 | twenty five | 25 | two dozen | 24 | -25
v2.1.0 | version 2.1 | 2.10 | Python 3.11 | A320 | A380 | COVID-19 | B-52 | #42 | XIV
""")
SPELLINGS = _groups("""
Tom &amp; Jerry | Tom & Jerry | Tom and Jerry | Tom &#38; Jerry | Tom&nbsp;Jerry
&quot;it&#39;s&quot; | "it's" | &apos;it &apos;s&apos; | &lt;b&gt;it is&lt;/b&gt; | it&#x27;s
colour | color | colours | collar | centre | center | organise | organize | travelled | traveled
receive | recieve | receve | deceive | form | from | trial | trail | definately | definitely
Maria Lopez | Mario Lopez | Ms. Lopez | MARIA LOPEZ | María López | Dr. Chen | O'Brien
Paris | London | paris | New York | New Delhi | São Paulo | Sao Paulo | Austria | Australia
UN | U.N. | United Nations | EU | European Union | the US | U.S.A. | United States | us
👍 | 👎 | 👍🏽 | 🙂 | 😢 | ❤️ | :-) | 🇫🇷 | 👨‍👩‍👧
今天天气很好 | 今天天气不好 | 我喜欢吃米饭 | 東京へ行きます | 안녕하세요 | สวัสดี
Кошка спит | кошка спит | Цены выросли | Καλημέρα | ΚΑΛΗΜΕΡΑ | مرحبا بالعالم | שלום | नमस्ते
café | cafe | cafe\u0301 | CAFÉ | naïve | Straße | strasse | İstanbul | ﬁne | ｆｉｎｅ | fine
zxqv | zxqw | wibblet | wibblets | acetylsalicylic | deoxyribonucleic | unfriendliness
""")
TOKENS = _groups("""
don't | do n't | do not | dont | don’t | DON'T | don ' t | shouldn't've | won't | can't | shan't
cannot | can not | gonna | going to | wanna | gimme | gotta | lemme | Cannot | GONNA
Ann's | Ann 's | dogs' | I'm | I'd | we'll | they're | you've | 'tis | 'em | rock 'n' roll | ma'am
"stop" | ``stop'' | 'stop' | “stop” | «stop» | ‘stop’ | `stop` | stop." | stop. " | (stop.)
(so) | -LRB- so -RRB- | [so] | -LSB- so -RSB- | {so} | <so> | so... | so.. | so…
well-known | well known | well - known | well--known | well—known | well–known | well‑known
and/or | and or | 3/4 | a+b | a=b | a^b | a~b | a\\b | a_b | a*b | a;b | a!b | a?b
a,b | a, b | a:b | 3,4 | 3:4 | a.b | a. b | e.g. | etc. | a@b | a#b | a$b | a%b | a&b
www.example.org/a?b=1 | ann@example.org | @ann | #news | C++ | C# | example.org
soft\xadware | soft\u200bware | soft\xa0ware | soft\tware | soft\x7fware | \ufeffsoftware | software
""")
MARKS = [*"!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~ ", "''", "``", "--", "...", "'s", "n't", "'ll", "7"]
UNSCORED = [("", "A dog runs."), (" \t", "\u200b"), ("word " * 3000, "word"), ("...", "?!")]


def generated_pairs(seed: int = 0) -> list[Pair]:
    chance = random.Random(seed)
    kinds = (_listed_words, _rival_words, _number_words, _written_forms, _edited_sentences)
    return list(dict.fromkeys([*(pair for kind in kinds for pair in kind(chance)), *UNSCORED]))


def _scene(chance: random.Random) -> dict[str, str]:
    x, y = chance.sample(NOUNS, 2)
    return {"x": x, "y": y, "verb": chance.choice(VERBS), "thing": chance.choice(THINGS)}


def _in_one_slot(chance: random.Random, one: str, other: str) -> Pair:
    frame, scene = chance.choice(SLOT_FRAMES), _scene(chance)
    return frame.format(one, **scene), frame.format(other, **scene)


def _listed_words(chance: random.Random) -> Iterator[Pair]:
    lists = [value for name, value in vars(english).items() if name.isupper()]
    words = {
        word
        for each in lists
        if isinstance(each, list | tuple | set | frozenset | dict)
        for word in each
        if isinstance(word, str)
    }
    for word in sorted(words):
        for a, b in LIST_FRAMES:
            scene = _scene(chance)
            yield a.format(word=word, **scene), b.format(word=word, **scene)


def _rival_words(chance: random.Random) -> Iterator[Pair]:
    for one, other in english.OPPOSITES:
        for side, rivals in ((one, other), (other, one)):
            for word in side:
                yield _in_one_slot(chance, word, rivals[0])
    for members in [*english.EXCLUSIVE_KINDS, *english.SAME_PRONOUN, english.MONTHS]:
        for index, word in enumerate(members):
            yield _in_one_slot(chance, word, members[index - 1])


def _number_words(chance: random.Random) -> Iterator[Pair]:
    for word, value in (english.CARDINALS | english.ORDINALS | english.MULTIPLES).items():
        yield _in_one_slot(chance, word, str(value))
        yield _in_one_slot(chance, word, str(value + 1))


def _written_forms(chance: random.Random) -> Iterator[Pair]:
    for group in [*WORDS, *QUANTITIES, *SPELLINGS, *TOKENS]:
        for index, form in enumerate(group):
            for other in (group[0], group[index - 1], chance.choice(group)):
                yield _in_one_slot(chance, form, other)


def _edited_sentences(chance: random.Random) -> Iterator[Pair]:
    with (ROOT / "examples/corpus.tsv").open(encoding="utf-8") as file:
        rows = csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
        pairs = [(row["sentence1"], row["sentence2"]) for row in rows]
    pairs = [pair for pair in pairs if all(pair)]
    for a, b in pairs:
        yield a, b
        yield a, chance.choice(pairs)[1]
        yield a, _edited(chance, a)
        for _ in range(5):
            yield _edited(chance, a), _edited(chance, _edited(chance, b))
        paragraph = [(a, b), *chance.sample(pairs, chance.randrange(1, 8))]
        yield " ".join(a for a, _ in paragraph), " ".join(b for _, b in paragraph)


def _edited(chance: random.Random, text: str) -> str:
    """With one typing slip, stray mark, change of case, or word dropped, doubled or moved."""
    at, words = chance.randrange(len(text)), text.split()
    cut = chance.randrange(len(words))
    edits = [
        text[:at] + text[at + 1 :],
        text[:at] + text[at : at + 2][::-1] + text[at + 2 :],
        text[:at] + chance.choice("aeinrst") + text[at:],
        text[:at] + chance.choice(MARKS) + text[at:],
        text[:at] + "".join(chance.choices(MARKS, k=3)) + text[at:],
        chance.choice([text.upper(), text.lower(), text.title()]),
        " ".join(words[:cut] + words[cut + 1 :]),
        " ".join(words[: cut + 1] + words[cut:]),
        " ".join(words[cut:] + words[:cut]),
    ]
    return chance.choice(edits).strip() or text
