"""What a job counts, and how messages give a count.

Each step of a job adds to one `Counter`, and the engine adds those up. A model adds to the counter
of the step that called it.
"""

import logging
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import pyarrow as pa

log = logging.getLogger(__name__)

_counts: ContextVar[Counter[str] | None] = ContextVar("counts", default=None)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def value_counts(column: pa.Array | pa.ChunkedArray) -> Counter[Any]:
    values, counts = column.value_counts().flatten()
    return Counter(dict(zip(values.to_pylist(), counts.to_pylist(), strict=True)))


def count_values(counts: Counter[str], kind: str, column: pa.Array | pa.ChunkedArray) -> None:
    """Count each value of a column as `kind:value`. Null is counted under the empty name."""
    counts.update({f"{kind}:{value or ''}": n for value, n in value_counts(column).items()})


def counts_of(counts: Mapping[str, int], kind: str) -> dict[str, int]:
    """Give the counts that `count_values` added under this kind, by value."""
    keys = sorted(key for key in counts if key.startswith(f"{kind}:"))
    return {key.partition(":")[2]: counts[key] for key in keys}


@contextmanager
def counting_into(counts: Counter[str]) -> Iterator[None]:
    """Add to `counts` what models count on this thread."""
    token = _counts.set(counts)
    try:
        yield
    finally:
        _counts.reset(token)


def count_asked(pairs: int) -> None:
    if (counts := _counts.get()) is not None:
        counts["asked_pairs"] += pairs


def count_truncated(texts: int) -> None:
    """Count texts that a transformer cut short. Outside a job, warn of them at once."""
    if (counts := _counts.get()) is None:
        tell_model_counts(Counter(truncated_texts=texts))
    else:
        counts["truncated_texts"] += texts


def tell_model_counts(counts: Counter[str]) -> dict[str, int]:
    """Log the model's counts among a job's counts, and give them for its record."""
    if asked := counts["asked_pairs"]:
        log.info("The second opinion was asked about %s.", counted(asked, "pair"))
    if truncated := counts["truncated_texts"]:
        log.warning(
            "The transformer read only the start of %s, past its limit of tokens. "
            "The detail `truncated` marks such pairs.",
            counted(truncated, "text"),
        )
    return {name: counts[name] for name in ("asked_pairs", "truncated_texts") if counts[name]}
