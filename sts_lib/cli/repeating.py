"""This module keeps the options as they were typed, to warn of repeats and to hand them on."""

import copy
import re
from collections.abc import Collection
from contextlib import suppress
from typing import Any

import click

_TOKEN = re.compile(r"(?<=^sc://)(.*);token=[^;]*")
"""Spark Connect's secret has no place in what is shown to others."""


def note_options(context: click.Context, command: click.Command, args: list[str]) -> None:
    """Keep each option's words, and warn where a later value displaces an earlier one."""
    if isinstance(command, click.Group):
        inner = command.get_command(context, args[0]) if args else None
        return note_options(context, inner, args[1:]) if inner else None
    options = {x.name: x for x in command.params if isinstance(x, click.Option)}
    repeatable = list(map(copy.copy, command.params))
    for option in repeatable:
        option.multiple = True
    typed = context.meta[__name__] = {}
    with suppress(click.UsageError):  # The command's own parser reports it.
        parser = click.Command(None, params=repeatable).make_parser(context)
        parser.allow_interspersed_args = True  # The context is the group's, which allows none.
        values, _, order = parser.parse_args(list(args))
        for name in dict.fromkeys(x.name or "" for x in order if x.name in options):
            uses = [_words(options[name], value) for value in values[name]]
            typed[options[name]] = uses if options[name].multiple else uses[-1:]
            lost = [" ".join(x) for x in uses if x and x not in typed[options[name]]]
            for words in dict.fromkeys(lost):
                last = " ".join(uses[-1])
                click.echo(f"{words} is ignored: only the last one counts, {last}.", err=True)


def typed_words(names: Collection[str]) -> list[str]:
    """Give the words of those options of the running command that have one of these names."""
    typed = click.get_current_context().meta[__name__]
    uses = (use for option in typed if option.opts[-1] in names for use in typed[option])
    return [word for use in uses for word in use]


def _words(option: click.Option, value: Any) -> list[str]:
    if option.is_flag:
        return [(option.opts if value else option.secondary_opts)[-1]]
    if option.name == "master":  # An empty one leaves the choice to spark-submit.
        return ["--master", _TOKEN.sub(r"\1", value)] if value else []
    return [option.opts[-1], *(value if option.nargs > 1 else [value])]
