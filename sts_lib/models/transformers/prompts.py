"""Finds the prompt that an encoder expects before a text that is compared with another."""

import re
from collections.abc import Mapping

_FOR_SIMILARITY = ("sts", "sentencesimilarity", "similarity", "symmetric", "text-matching")
_FOR_DOCUMENTS = ("document", "passage", "corpus")
_E5 = re.compile(r"intfloat/(multilingual-)?e5-(small|base|large)(-v2|-unsupervised)?", re.I)
"""These models state their prompt only on their cards."""


def own_prompt(name: str | None, prompts: Mapping[str, str]) -> str:
    """Return its prompt for similarity, or else its prompt for queries if every text needs one.

    A model that has no prompt for documents keeps the one for queries for searching alone.
    """
    prompts = {key.lower(): prompt for key, prompt in prompts.items() if prompt}
    for key in _FOR_SIMILARITY:
        if key in prompts:
            return prompts[key]
    if "query" in prompts and not prompts.keys().isdisjoint(_FOR_DOCUMENTS):
        return prompts["query"]
    return "query: " if _E5.fullmatch(name or "") else ""
