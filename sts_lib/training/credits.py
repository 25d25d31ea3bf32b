"""Who made the public labelled sets, and under which terms, for the model cards."""

import re

_SEMEVAL = (
    "SemEval STS: Agirre, Cer, Diab, Gonzalez-Agirre, Banea and the other organisers; "
    "rated by crowd workers"
)
_BY_SOURCE = "The text keeps its source's terms; see the organisers' readme"
_TEACHERS = (
    "cross-encoder/stsb-roberta-base, lowered where cross-encoder/nli-deberta-v3-xsmall (which "
    "learned from SNLI and MultiNLI) finds a contradiction"
)
_TEXT_TERMS = "Teachers: Apache-2.0. Text: CC BY 2.0 FR for Tatoeba; the rest as under Lexicon"
_ALIKE = (
    "Tatoeba (its contributors), the corpora credited under Lexicon, CLINC150 (Larson and "
    "colleagues), NL2Bash (Lin, Wang, Zettlemoyer, Ernst), HWU64 (Liu, Eshghi, Swietojanski, "
    "Rieser), GPTeacher (Teknium) and Advising (Finegan-Dollak, Kummerfeld and colleagues)"
)
_ALIKE_TERMS = (
    "As under Lexicon; CC BY 2.0 FR for Tatoeba; CC BY 3.0 for CLINC150; CC BY 4.0 for HWU64 and "
    "Advising; MIT for NL2Bash and GPTeacher"
)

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
    r"softalign-[23]-corpora\.parquet": (
        "Model-labelled by cross-encoder/stsb-roberta-base. That learned from the STS benchmark's "
        "training set, which holds some headlines of STS 2016. Pairs of Tatoeba (its contributors) "
        "and of ParaSCI, Quora Question Pairs, SNLI, WikiSplit, ParaNMT and MultiNLI, credited "
        "under Lexicon; the labels that people gave Quora, SNLI and MultiNLI pairs move its scores",
        _TEXT_TERMS,
    ),
    r"softalign-2-neighbours\.parquet": (
        f"Similar sentences of Tatoeba (its contributors), model-labelled by {_TEACHERS}",
        _TEXT_TERMS,
    ),
    r"softalign-2-replaced-words\.parquet": (
        "Sentences of those corpora with one word replaced, model-labelled by the same two",
        _TEXT_TERMS,
    ),
    r"softalign-[23]-edits\.parquet": (
        "Sentences and pairs of those corpora, with harmless and harmful edits that are made and "
        "labelled by rule",
        _TEXT_TERMS,
    ),
    r"multilingual-1-(translations|neighbours|neighbours-across|edits-across)\.parquet": (
        "Translations from the sources of the part `multilingual`, credited under Lexicon. They "
        "are paired with their English texts, with edited copies of those, or with similar texts, "
        "and are labelled by rule or model-labelled by softalign-2",
        "As the part `multilingual`, under Lexicon; softalign-2's card has that model's sources",
    ),
    r"multilingual-1-corpora\.parquet": (
        "Model-labelled by softalign-2. Pairs of ParaSCI, Quora Question Pairs, SNLI, WikiSplit, "
        "ParaNMT and MultiNLI, credited under Lexicon",
        "As the vectors' text, under Lexicon",
    ),
    r"multilingual-1-same-meaning\.parquet": (
        "Model-labelled by a language model and softalign-2. Pairs of those corpora and Tatoeba, "
        "and of CLINC150 (Larson and colleagues), NL2Bash (Lin, Wang, Zettlemoyer, Ernst), MLQE-PE "
        "(Fomicheva and colleagues), HWU64 (Liu, Eshghi, Swietojanski, Rieser), GPTeacher "
        "(Teknium), Advising (Finegan-Dollak, Kummerfeld and colleagues) and SVAMP (Patel, "
        "Bhattamishra, Goyal)",
        "CC BY 3.0 for CLINC150; CC BY 4.0 for HWU64 and Advising; MIT for NL2Bash, GPTeacher and "
        "SVAMP; CC0 for MLQE-PE; the rest as under Lexicon",
    ),
    r"softalign-3-same-meaning\.parquet": (
        "Model-labelled: a language model read each pair, and said whether deleting one side would "
        f"lose anything (same, nearly or different). The pairs were mined from {_ALIKE}; and from "
        "MLQE-PE (Fomicheva and colleagues) and SVAMP (Patel, Bhattamishra, Goyal)",
        f"{_ALIKE_TERMS}; CC0 for MLQE-PE; MIT for SVAMP",
    ),
    r"softalign-3-doubtful\.parquet": (
        "Model-labelled in the same way. They are pairs from the same sources on which an earlier "
        "fit of this recipe was in doubt",
        _ALIKE_TERMS,
    ),
    r"softalign-3-(contrasts|families)\.parquet": (
        "Model-written and model-labelled: texts, rewordings of them, and look-alikes that differ",
        "The project's own",
    ),
    r"softalign-3-(notations|wording|paragraphs)\.parquet": (
        "Those pairs with a formula, a quantity, a letter or a word put in, or joined into "
        "paragraphs, and labelled by rule",
        "As the pairs that they were made from",
    ),
    r"softalign-3-loose\.parquet": (
        "Loosely related pairs of the lexicon's corpora, model-labelled by softalign-1 and "
        "softalign-2",
        "As the vectors' text, under Lexicon",
    ),
    r"rte(\d\w*)?": ("The PASCAL Recognising Textual Entailment challenges", "None stated"),
}


def credit_and_terms(name: str) -> tuple[str, str]:
    known = (credit for pattern, credit in _KNOWN.items() if re.fullmatch(pattern, name))
    return next(known, ("Supplied by whoever trained this model", "Not recorded"))
