"""This is the command `sts models`."""

import click

from sts_lib.models.model import DEFAULT_MODEL
from sts_lib.models.storage import StoredModel, shipped_models


@click.command()
def models() -> None:
    """List the shipped models.

    \b
    Example:
      sts models
    """
    for name, folder in shipped_models().items():
        model = StoredModel.open(folder)
        default = " (default)" if name == DEFAULT_MODEL else ""
        click.echo(f"{click.style(name, bold=True)}{default}  {model.signature}")
        click.echo(click.wrap_text(" ".join(model.recipe.description.split()), 88, "  ", "  "))
