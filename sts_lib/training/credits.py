"""Who made the public labelled sets, and under which terms, for the model cards."""

import re

_SEMEVAL = (
    "SemEval STS: Agirre, Cer, Diab, Gonzalez-Agirre, Banea and the other organisers; "
    "rated by crowd workers"
)
_BY_SOURCE = "The text keeps its source's terms; see the organisers' readme"

# The first pattern that matches a set's name gives its credit and terms.
_KNOWN = {
    r"201\d[^/]*/MSR(par|vid)": (_SEMEVAL, "Microsoft Research's terms"),
    r"2016/plagiarism": (_SEMEVAL, "Non-commercial"),
    r"2017/.*": ("SemEval 2017: Cer, Diab, Agirre, Lopez-Gazpio and Specia", "CC BY-SA 4.0"),
    r"201\d[^/]*/.*": (_SEMEVAL, _BY_SOURCE),
    r"sts-(train|dev|test)": (_SEMEVAL, f"Scores CC BY-SA 4.0. {_BY_SOURCE}"),
    r"model-labelled\.parquet": (
        "Model-labelled by the lexicon's two teachers. Pairs of ParaSCI, Quora Question Pairs, "
        "SNLI, WikiSplit, ParaNMT and MultiNLI, credited under Lexicon; the labels that people "
        "gave Quora, SNLI and MultiNLI pairs shift the teachers' scores",
        "As the vectors' text, under Lexicon",
    ),
    r"rte(\d\w*)?": ("The PASCAL Recognising Textual Entailment challenges", "None stated"),
}


def credit_and_terms(name: str) -> tuple[str, str]:
    known = (credit for pattern, credit in _KNOWN.items() if re.fullmatch(pattern, name))
    return next(known, ("Supplied by whoever trained this model", "Not recorded"))
