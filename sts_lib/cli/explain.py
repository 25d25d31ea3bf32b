"""`sts explain`."""

import json
from pathlib import Path

import click

from sts_lib.errors import StsError
from sts_lib.models import load
from sts_lib.models.drawing import as_text
from sts_lib.text.pairs import MAX_BYTES, MAX_TOKENS

_CAUSES = {
    "missing": "One of the two texts is empty.",
    "too_long": f"A text is over the limit of {MAX_TOKENS:,} tokens or {MAX_BYTES:,} bytes.",
    "invalid_utf8": "A text is not valid UTF-8.",
}


@click.command()
@click.argument("a")
@click.argument("b")
@click.option("--model", help="A shipped model's name, or a trained model's folder.")
@click.option(
    "--lexicon",
    type=click.Path(exists=True, path_type=Path),
    help="The lexicon folder that the model was trained with.",
)
@click.option("--json", "as_json", is_flag=True, help="Print every word, link and feature as JSON.")
def explain(a: str, b: str, model: str | None, lexicon: Path | None, as_json: bool) -> None:
    """Show why two sentences have their score."""
    explanation = load(model, lexicon=lexicon).explain(a, b)
    if explanation.problem:
        raise StsError(_CAUSES[explanation.problem])
    click.echo(
        json.dumps(explanation.to_dict(), indent=2)
        if as_json
        else as_text(explanation, colour=True)
    )
