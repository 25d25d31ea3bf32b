"""Names the conflicts, and the columns that `measures` fills, in order."""

CONFLICTS = ("negation", "antonym", "number", "swap", "detail")
NEGATION_CONFLICT, ANTONYM_CONFLICT, NUMBER_CONFLICT, SWAP_CONFLICT, DETAIL_CONFLICT = (
    1 << bit for bit in range(len(CONFLICTS))
)

# Sums over a side's words, each divided by the side's weight.
SHARES = ("same_word", "related", "aligned", "strong", "opposed")
# Sums x over a side's words, each brought into 0-1 as x / (x + its number here).
AMOUNTS = {
    "length": 10,
    "weight": 10,
    "missing_weight": 3,
    "missing_content": 3,
    "heaviest_missing": 1,
    "second_missing": 1,
    "names_missing": 1,
    "numbers_missing": 1,
    "numbers_aligned": 1,
    "negators": 1,
    "pronouns_missing": 1,
    "modals_missing": 1,
    "question_words_missing": 1,
    "other_of_a_kind": 1,
}
_OTHERS = (
    "aligned_heavy",
    "aligned_content",
    "aligned_stop",
    "bigrams",
    "crossings",
    "first_aligned",
    "last_aligned",
    "question",
    "rest_length",
    "rest_to_other",
    "rest_to_shared",
)
SIDE = (*SHARES, *AMOUNTS, *_OTHERS)
_PAIR = (
    "cosine",
    "rest_cosine",
    "distance",
    "soft_dice",
    "soft_difference",
    "weight_ratio",
    "displacement",
    "overlap",
)
FLAGS = tuple(f"{name}_conflict" for name in CONFLICTS[:-1])
DETAIL_FLAG = "detail_conflict"
ALL_FLAGS = (*FLAGS, DETAIL_FLAG)
_UNLEARNED = ("coverage", "shorter_length", "a_in_b", "b_in_a")
CLOSE_FEATURES = (
    DETAIL_FLAG,
    "closeness",
    *(f"familiar_{name}_{end}" for name in ("share", "weight") for end in ("low", "high")),
)
"""Close reading adds these. Shared names say that two texts have one topic, and shared
familiar words that they say one thing about it."""

COLUMNS = (
    *_UNLEARNED,
    *CLOSE_FEATURES,
    *_PAIR,
    *FLAGS,
    *(f"{name}_{end}" for end in ("low", "high") for name in SIDE),
)
FEATURES = COLUMNS[len(_UNLEARNED) + len(CLOSE_FEATURES) :]
