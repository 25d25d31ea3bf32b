"""What a model says of one pair, in terms that do not move with its weights."""

import re

from sts_lib.pair_model import flags_among

KEPT_FROM = 3.5


def sides(pair):
    """`It is [red|blue].` stands for two texts."""
    return tuple(re.sub(r"\[(.*?)\|(.*?)\]", rf"\{side}", pair) for side in (1, 2))


def annotation(model, pair):
    a, b = sides(pair)
    return model.annotate([a], [b]).to_pylist()[0]


def conflicts(model, pair):
    row = annotation(model, pair)
    return [flag.removesuffix("_conflict") for flag in flags_among(model.details) if row[flag]]


def score(model, pair):
    return annotation(model, pair)["score"]


def reasons(model, pair):
    """Why the words are linked, but for those that the two sides write alike."""
    found = model.explain(*sides(pair))
    return {word.reason for word in (*found.words_a, *found.words_b)} - {"same word"}
