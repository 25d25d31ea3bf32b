"""This is the command `sts explain`."""

import json
from functools import partial

import click

from sts_lib.cli.options import model_options
from sts_lib.errors import StsError
from sts_lib.jobs.scoring.choosing import ModelChooser
from sts_lib.models.explain.drawing import as_text
from sts_lib.pair_model import require
from sts_lib.text.pairs import MAX_BYTES, MAX_TOKENS

_CAUSES = {
    "missing": "One of the two texts is empty.",
    "too_long": f"A text is over the limit of {MAX_TOKENS:,} tokens or {MAX_BYTES:,} bytes.",
    "invalid_utf8": "A text is not valid UTF-8.",
}


@click.command()
@click.argument("a")
@click.argument("b")
@partial(model_options, asks_again=False)
@click.option("--json", "as_json", is_flag=True, help="Print every word, link and feature as JSON.")
def explain(a: str, b: str, chooser: ModelChooser, as_json: bool) -> None:
    """Show why two sentences have their score.

    \b
    Example:
      sts explain "The shop opens at nine." "The store opens at 10."
    """
    explanation = require(chooser.choose(), "explain").explain(a, b)
    if explanation.problem:
        raise StsError(_CAUSES[explanation.problem])
    click.echo(
        json.dumps(explanation.to_dict(), indent=2)
        if as_json
        else as_text(explanation, colour=True)
    )
