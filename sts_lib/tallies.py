"""What a model counts as it works. Inside a job's step, the numbers join the job's own counts."""

import logging
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from sts_lib.counting import counted

log = logging.getLogger(__name__)

_counts: ContextVar[Counter[str] | None] = ContextVar("counts", default=None)


@contextmanager
def tallying(counts: Counter[str]) -> Iterator[None]:
    """Add to `counts` what models tally on this thread."""
    token = _counts.set(counts)
    try:
        yield
    finally:
        _counts.reset(token)


def tally_asked(pairs: int) -> None:
    if (counts := _counts.get()) is not None:
        counts["asked_pairs"] += pairs


def tally_truncated(texts: int) -> None:
    """Outside a job, this warns at once."""
    if (counts := _counts.get()) is None:
        tell_tallies(Counter(truncated_texts=texts))
    else:
        counts["truncated_texts"] += texts


def tell_tallies(counts: Counter[str]) -> dict[str, int]:
    """Log the tallies among a job's counts, and give them for its record."""
    if asked := counts["asked_pairs"]:
        log.info("The second opinion was asked about %s.", counted(asked, "pair"))
    if truncated := counts["truncated_texts"]:
        log.warning(
            "The transformer read only the start of %s, past its limit of tokens. "
            "The detail `truncated` marks such pairs.",
            counted(truncated, "text"),
        )
    return {name: counts[name] for name in ("asked_pairs", "truncated_texts") if counts[name]}
