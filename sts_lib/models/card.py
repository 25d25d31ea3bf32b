"""The model card: what a model is, and what it learned from, under which terms."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from sts_lib.lexicon.multilingual import languages_among
from sts_lib.lexicon.part import Part
from sts_lib.models.recipe import Recipe


def model_card(
    recipe: Recipe,
    signature: str,
    features: Sequence[str],
    parts: Mapping[str, Part],
    training: Mapping[str, Any],
) -> str:
    parent = training.get("parent")
    languages = languages_among(parts)
    learner = ", ".join(f"{key} = {value}" for key, value in recipe.table["learner"].items())
    sections = [
        f"# {recipe.name}",
        parent and f"Adapted from `{parent['signature']}`, its parent, by `sts train --from`.",
        recipe.description.strip(),
        f"It scores a pair of {'sentences' if languages else 'English sentences'} from 0 to 5. "
        f"Its signature is `{signature}`, and its whole recipe is in `model.json`.",
        f"Its languages are {', '.join(languages)}." if languages else None,
        "## Method",
        f"Features ({len(features)}): {', '.join(f'`{name}`' for name in features)}.",
        f"Learner: {learner}.",
        parent and "A correction, fitted to the labels below, is added to the learner's score.",
        *_training_data(training, "## Training data"),
        "## Lexicon",
        _table(
            ("Part", "Hash", "Source", "Licence"),
            (
                (name, f"`{part.hash}`", part.credit.source, part.credit.licence)
                for name, part in parts.items()
            ),
        ),
        *(() if parent else _retraining(recipe, "multilingual" if languages else "distill")),
    ]
    return "\n\n".join(filter(None, sections)) + "\n"


def _training_data(training: Mapping[str, Any], heading: str) -> list[str]:
    """The model's own, and then that of each ancestor, whose terms it inherits."""
    sets = training.get("sets", [])
    sections = [
        heading,
        _table(
            ("Set", "Pairs", "Credit", "Terms"),
            ((each["name"], f"{each['pairs']:,}", each["credit"], each["terms"]) for each in sets),
        ),
        f"{sum(each['pairs'] for each in sets):,} pairs in all. A figure measured on any of "
        "them says nothing about new text.",
        *training.get("notes", []),
    ]
    if parent := training.get("parent"):
        sections += _training_data(parent, f"## Inherited from `{parent['signature']}`")
    return sections


def _retraining(recipe: Recipe, builder: str) -> list[str]:
    return [
        "## Retraining",
        "If the terms of a source do not suit you, fit the recipe again on the sets that do, "
        "or on your own labelled pairs:",
        f"```\nsts train PAIRS... --recipe {recipe.name} -o my-model\n```",
        f"`sts lexicon {builder}` makes vectors from text of your choice, and `--lexicon` trains "
        "with them.",
    ]


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    def cell(text: str) -> str:
        return " ".join(text.split()).replace("|", "\\|").replace("<", "&lt;")

    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(cell, line))} |" for line in lines)
