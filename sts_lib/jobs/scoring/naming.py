"""Name a model's columns beside the user's."""

import logging
from collections.abc import Sequence

from sts_lib.tables.columns import choose_prefix

log = logging.getLogger(__name__)

_FIRST_COLUMNS = {
    *("score", "problem", "reason", "overlap", "coverage"),
    *("negation_conflict", "antonym_conflict", "number_conflict", "swap_conflict"),
}
"""These alone decide the prefix. Were one added, some programs' `score` would move."""


def name_columns(
    ours: Sequence[str], theirs: Sequence[str], prefix: str | None
) -> tuple[str, list[str]]:
    """Choose the prefix, and what follows it in the name of each of `ours`.

    That is the column's own name, with `sts_` before it if it is a later one that the input has.
    """
    prefix = choose_prefix([name for name in ours if name in _FIRST_COLUMNS], theirs, prefix)
    taken, names = {name.casefold() for name in theirs}, []
    for own in ours:
        name = own
        while (prefix + name).casefold() in taken:
            name = "sts_" + name
        if name != own:
            log.warning("The input has a column %r, so ours is %r.", prefix + own, prefix + name)
        names.append(name)
    return prefix, names
