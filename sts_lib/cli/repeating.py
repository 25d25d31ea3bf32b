"""Handing the options that a user typed for one command on to another."""

import re
from collections.abc import Collection
from typing import Any

import click

_TOKEN = re.compile(r"(?<=^sc://)(.*);token=[^;]*")
"""Spark Connect's secret has no place in what is shown to others."""


class RemembersOptions(click.Command):
    """Keeps its options as they were typed, before any type or callback has changed them."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        values, _, typed = self.make_parser(ctx).parse_args(list(args))
        options = (each for each in typed if isinstance(each, click.Option))
        ctx.meta[__name__] = {option: values[option.name or ""] for option in options}
        return super().parse_args(ctx, args)


def options_for(command: click.Command, but: Collection[str]) -> list[str]:
    """The words of those options of the running command that `command` has too."""
    offered = {name for option in command.params for name in option.opts} - set(but)
    return [
        word
        for option, given in click.get_current_context().meta[__name__].items()
        if offered.issuperset(option.opts)
        for value in (given if option.multiple else [given])
        for word in _words(option, value)
    ]


def _words(option: click.Option, value: Any) -> list[str]:
    if option.is_flag:
        return [(option.opts if value else option.secondary_opts)[-1]]
    if option.name == "master":  # An empty one leaves the choice to spark-submit.
        return ["--master", _TOKEN.sub(r"\1", value)] if value else []
    return [option.opts[-1], *(value if option.nargs > 1 else [value])]
