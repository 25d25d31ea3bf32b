"""Steps whose values come to this process, for the jobs that write no rows."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from sts_lib.counts import tell_model_counts
from sts_lib.engine.protocol import Engine, Result, Step
from sts_lib.tables.layout import LineNumbers, Skipped
from sts_lib.tables.sources import InputTable
from sts_lib.tables.splits import splits_of

SetAside = Callable[[list[Skipped]], None]
"""It is given each line that gave no row, once, with its true number."""


def collect(
    engine: Engine,
    table: InputTable,
    step: Step,
    set_aside: SetAside,
    counts: Counter[str] | None = None,
) -> Iterator[Any]:
    """The step's values, in the input's order. Its counts are added to `counts`."""
    numbers, step = LineNumbers(), replace(step, first_rows=table.first_rows)
    own = Counter[str]()
    for result in engine.map(step, dict(enumerate(splits_of(table)))):
        set_aside(numbers.place(result.skipped, result.lines))
        own.update(result.counts)
        if result.value is not None:
            yield result.value
    tell_model_counts(own)
    if counts is not None:
        counts.update(own)


def summarise(
    engine: Engine, table: InputTable, step: Step, set_aside: SetAside, nothing: Any
) -> Any:
    """The sum of `nothing` and the step's values, which must be small however many are added."""
    return sum(collect(engine, table, replace(step, gather=_add_up), set_aside), nothing)


def _add_up(_split: int, results: Iterator[Result]) -> Result:
    total, counts, skipped, numbers = None, Counter[str](), [], LineNumbers()
    for result in results:
        if result.value is not None:
            total = result.value if total is None else total + result.value
        counts.update(result.counts)
        skipped += numbers.place(result.skipped, result.lines)
    return Result(total, counts, skipped, numbers.passed)
