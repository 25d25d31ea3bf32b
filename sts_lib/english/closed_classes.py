"""Lists the classes of English words whose members rule each other out, and spelling habits."""

from typing import NamedTuple

from sts_lib.english.words import DAYS, MONTHS


class ClosedClass(NamedTuple):
    members: list[str]
    """Each string lists words that mean the same."""
    anchors: int
    """For a conflict, two of them must have the same neighbour on this many sides."""
    in_questions: bool
    """This says whether they differ in a question. `How do I` and `How can you` ask the same."""


def _class(members: str, anchors: int, in_questions: bool = True) -> ClosedClass:
    return ClosedClass(members.split("/"), anchors, in_questions)


_HE, _SHE = "he him his himself", "she her hers herself"
CLOSED_CLASSES = {
    "gender": _class(f"{_HE} mr/{_SHE} mrs ms", 0),
    "person": _class(
        "i me my mine myself/we us our ours ourselves/you your yours yourself yourselves/"
        f"they them their theirs themselves/{_HE} {_SHE}",
        2,
        in_questions=False,
    ),
    "question word": _class("when/where/why/who whom whose/how", 2),
    "quantifier": _class(
        "all every each both everyone everybody everything everywhere always/"
        "most mostly usually many often frequently/"
        "some several someone somebody something somewhere sometimes occasionally/"
        "rarely seldom",
        1,
        in_questions=False,
    ),
    "modal": _class(
        "must should ought need needs required obliged mandatory compulsory/"
        "may might can could allowed permitted optional",
        1,
        in_questions=False,
    ),
    "certainty": _class(
        "will definitely certainly/may might perhaps maybe possibly", 2, in_questions=False
    ),
    "tense": _class("will shall/was were did", 1, in_questions=False),
    "perfect": _class("will shall/had has have", 2, in_questions=False),
    "period": _class("hourly/daily/weekly/fortnightly/monthly/quarterly/yearly annual annually", 0),
    "day": _class("yesterday/today tonight/tomorrow", 0),
    "order": _class("last previous/next following", 2),
    "weekday": _class("/".join(f"{day} {day}s" for day in DAYS), 0),
    "month": _class("/".join(MONTHS), 1),
    "season": _class("spring/summer/autumn fall/winter", 1),
    "era": _class("bc bce/ad ce", 0),
    "magnitude": _class("dozens/hundreds/thousands/millions/billions", 0),
    "compass": _class("/".join(f"{x} {x}ern" for x in ("north", "south", "east", "west")), 1),
}

INFORMAL = {
    **{"gon": "going", "wan": "want", "na": "to", "ta": "to", "em": "them", "u": "you"},
    **{"ur": "your", "pls": "please", "plz": "please", "thx": "thanks", "thru": "through"},
}
"""These say how to read a piece of `gonna`, or a word of a text message."""

PARTICLES = "up down out off away back over".split()
"""These may stand apart from their verb, as in `turn it off`."""

SPELLINGS = {
    "our": "or",
    "is": "iz",
    "ys": "yz",
    "ll": "l",
    "ae": "e",
    "oe": "e",
    "re": "er",
    "nc": "ns",
    "ic": "is",
    "gue": "g",
    "mme": "m",
    "ey": "ay",
    "yr": "ir",
    "oul": "ol",
    "sc": "sk",
    "dge": "dg",
    "que": "ck",
    "ough": "ow",
    "iu": "u",
    "ph": "f",
}
"""British spelling differs from American in these. They count only between words of one meaning."""

DENIALS = (
    "yet too scarce unaware except excluding cease ceases ceased quit forget forgets forgot "
    "forgotten miss misses missed ignore ignores ignored forbid forbids forbidden prohibited "
    "wrong hard difficult less lose lost out off unless neglect neglected secret"
).split()
"""Like `english.IMPLIED_NEGATORS`, these can answer a negation on the other side."""
