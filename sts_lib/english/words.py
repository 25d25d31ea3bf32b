"""Lists the closed classes of English words that no lexicon source provides."""

CONTRACTIONS = {
    "n't": "not",
    "'t": "not",
    "ca": "can",
    "wo": "will",
    "sha": "shall",
    "'ll": "will",
    "'m": "am",
    "'re": "are",
    "'ve": "have",
    "'d": "would",
    "&": "and",
    "%": "percent",
}
"""These say which token a fragment of a contraction, or a sign, is read as."""

ALIASES = CONTRACTIONS | {"lrb": "(", "rrb": ")", "lsb": "[", "rsb": "]"}
"""This adds what is left of a bracket that a Treebank tokenizer wrote as -LRB-."""

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_ORDINALS = (
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth "
    "fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"
)
CARDINALS = {
    **{word: value for value, word in enumerate(_SMALL.split())},
    **{word: 10 * tens for tens, word in enumerate(_TENS.split(), 2)},
    "dozen": 12,
    "hundred": 10**2,
    "thousand": 10**3,
    "million": 10**6,
    "billion": 10**9,
    "trillion": 10**12,
}
ORDINALS = {word: value for value, word in enumerate(_ORDINALS.split(), 1)}

MULTIPLES = {"once": 1, "twice": 2}

DAYS = "monday tuesday wednesday thursday friday saturday sunday".split()
MONTHS = (
    "january february march april may june july august september october november december".split()
)

ARTICLES = "a an the".split()
COORDINATORS = "and or nor , ; vs versus plus".split()
CLAUSE_BREAKS = (
    ", ; : . ? ! ( ) -- — but because although though while whereas unless if since when so"
).split()
QUESTION_WORDS = "what which who whom whose when where why how".split()
MODALS = "can could may might must shall should will would ought need".split()
PRONOUNS = "i me we us you he him she her they them".split()
FORMS_OF_BE = "be am is are was were been being get gets got".split()

NEGATORS = (
    "non noone dont doesnt didnt isnt arent wasnt werent cant couldnt wont wouldnt shouldnt hasnt "
    "havent hadnt"
).split()
"""The lexicon's list lacks these: a prefix split off at its hyphen, and hasty contractions."""
IMPLIED_NEGATORS = (
    "fail fails failed failing failure refuse refuses refused deny denies denied lack lacks lacked "
    "lacking unable avoid avoids avoided prevent prevents prevented stop stops stopped reject "
    "rejects rejected decline declines declined rarely seldom only little few absent absence free "
    "unlikely impossible ban bans banned doubt doubts zero instead rather"
).split()
"""These can stand for a negation, but do not make a conflict alone."""
SYMMETRIC_RELATIONS = (
    "with is are was were equals marry marries married meet meets met resemble resembles resembled "
    "near beside next alongside borders said says"
).split()
"""X and Y may change places around these with no change of meaning."""

SAME_PRONOUN = [
    forms.split()
    for forms in (
        "i me my mine myself",
        "we us our ours ourselves",
        "you your yours yourself yourselves",
        "he him his himself",
        "she her hers herself",
        "it its itself",
        "they them their theirs themselves",
        "a an",
    )
]


def _inflected(words: str) -> list[str]:
    """Give a word that ends in + the regular endings too. Forms that are no words do no harm."""
    forms = []
    for word in words.split():
        base = word.removesuffix("+")
        forms.append(base)
        if word != base:
            stems = {base.removesuffix("e"), base + base[-1], base.removesuffix("y") + "i"}
            forms += [
                base + "s",
                *(stem + end for stem in sorted(stems) for end in ("es", "ed", "ing", "er", "est")),
            ]
    return forms


OPPOSITES = [
    [_inflected(side) for side in pair.split("/")]
    for pair in (
        "before/after",
        "above over/below under beneath underneath",
        "up/down",
        "on/off",
        "in into inside indoors/out outside outdoors",
        "for/against",
        "more most many/less least fewer few",
        "all always often/rarely seldom",
        "yes/no",
        "true right correct/false wrong incorrect",
        "profit+ gain+/loss losses",
        "friend+ ally allies/enemy enemies foe+",
        "summer/winter",
        "morning day/evening night",
        "easy+ simple+/hard+ difficult complex complicated",
        "safe+/dangerous risky harmful",
        "happy+ glad pleased delighted/sad+ angry+ upset miserable",
        "good great excellent wonderful better best/bad terrible awful horrible poor worse worst",
        "win+ won succeed+ pass+/lose+ lost fail+",
        "like+ love+ enjoy+ adore+/hate+ dislike+ detest+",
        "allow+ permit+/ban+ forbid+ forbade forbidden prohibit+ block+",
        "accept+ approve+ agree+ support+ confirm+ admit+/reject+ refuse+ oppose+ deny+",
        "start+ begin+ began begun/stop+ end+ finish+ quit+",
        "rise+ rose risen raise+ increase+ grow+ grew grown climb+ soar+ jump+ surge+ gain+ "
        "boost+ improve+"
        "/fall+ fell fallen drop+ decline+ decrease+ reduce+ cut+ lower+ plunge+ shrink+ "
        "shrank sink+ sank slump+ worsen+",
    )
]
"""WordNet lacks these common opposites. It has no prepositions, and gives a word few antonyms."""
EXCLUSIVE_KINDS = [
    DAYS,
    [month for month in MONTHS if month not in ("may", "march")],
    "black white red green blue yellow brown pink purple orange grey".split(),
    "north south east west northern southern eastern western".split(),
]
"""Words of one list have close vectors, but rule each other out."""
