"""This module orders the options in a command's --help, so that the usual ones come first."""

import click

_SELDOM_NEEDED = {
    *("--encoding", "--delimiter", "--quoting", "--header", "--skip-lines"),
    *("--output-format", "--table-format", "--formula-guard", "--prefix", "--resume"),
    *("--lexicon", "--second-opinion", "--doubt", "--translate", "--translate-timeout"),
    *("--threads", "--master", "--work-folder"),
}


def put_usual_options_first(command: click.Command) -> click.Command:
    """Put the options that the command's help text names first, and the seldom needed ones last.

    That text has an example, so its options lead. Options of one rank keep their order.
    """
    named = {word.rstrip(".,") for word in (command.help or "").split()}

    def rank(option: click.Parameter) -> tuple[bool, bool]:
        is_named = isinstance(option, click.Argument) or not named.isdisjoint(option.opts)
        return not is_named, not _SELDOM_NEEDED.isdisjoint(option.opts)

    command.params.sort(key=rank)
    if isinstance(command, click.Group):
        for inner in command.commands.values():
            put_usual_options_first(inner)
    return command
