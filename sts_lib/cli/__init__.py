"""Run the `sts` command."""

import importlib
import logging
import os
from typing import Any

import click

from sts_lib.cli.help_order import put_usual_options_first
from sts_lib.cli.repeating import note_options
from sts_lib.errors import StsError

# Arrow reads this when it is imported. Its own allocator would hold freed memory apart from the
# model's, which adds about 35 MB to a job's peak.
os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")

# Each name is a module of this package that holds a click command of the same name. It is
# imported on use, so that one command never waits for another's libraries.
COMMANDS = (
    *("score", "explain", "report", "calibrate", "filter", "mine", "dedup", "leaks"),
    *("featurize", "train", "evaluate", "search", "models", "lexicon"),
)


class _Mistake(click.ClickException):
    exit_code = 2


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module = importlib.import_module(f"{__name__}.{cmd_name}")
        return put_usual_options_first(getattr(module, cmd_name))

    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        name, command, rest = super().resolve_command(ctx, args)
        if command:
            note_options(ctx, command, rest)
        return name, command, rest

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except StsError as error:
            raise _Mistake(str(error)) from error
        except MemoryError as error:
            raise _Mistake(
                "Ran out of memory. Use fewer --threads, or give the job more memory."
            ) from error


@click.group("sts", cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="sts")
@click.pass_context
def main(ctx: click.Context) -> None:
    """Score how alike two sentences are in meaning, from 0 to 5.

    Use `filter` to clean a corpus of pairs, `mine` to find the paraphrases in a list, `dedup` to
    drop its near-duplicates, and `leaks` to find a test set in training data. The --help of each
    command has an example.
    """
    messages = logging.StreamHandler()
    log = logging.getLogger("sts_lib")
    log.setLevel(logging.INFO)
    log.addHandler(messages)
    ctx.call_on_close(lambda: log.removeHandler(messages))
