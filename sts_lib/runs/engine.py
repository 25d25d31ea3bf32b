"""What a job asks of an engine."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import pyarrow as pa

from sts_lib.tables.layout import Skipped
from sts_lib.tables.paths import AnyPath
from sts_lib.tables.sources import PairTable

SetAside = Callable[[list[Skipped]], None]


@dataclass(frozen=True)
class Step:
    """New columns from the two texts, a batch at a time, and a row for each pair.

    `compute(model, a, b)` is given Arrow arrays of strings or bytes, perhaps on several threads or
    other machines, and returns a table with `schema`. `model` is the big argument: it is sent to a
    worker once, while `compute` goes with every task. Both must pickle.
    """

    model: Any
    compute: Callable[[Any, Any, Any], pa.Table]
    schema: pa.Schema
    prefix: str = ""

    @property
    def names(self) -> list[str]:
        return [self.prefix + name for name in self.schema.names]

    def after(self, columns: pa.Schema) -> pa.Schema:
        """The schema of these columns followed by the new ones."""
        return pa.schema([*columns, *zip(self.names, self.schema.types, strict=True)])


class Engine(Protocol):
    """Reads pairs and applies a step. Lines that give no row go to `set_aside`, once each."""

    name: str

    @property
    def shard_bytes(self) -> int:
        """How much input is worth taking in one `write`, when files are small."""

    def locate(self, address: str) -> AnyPath: ...

    def collect(
        self, pairs: PairTable, step: Step, keep: Sequence[str], set_aside: SetAside
    ) -> Iterator[pa.Table]:
        """Bring the columns in `keep`, and the step's, to this process, a batch at a time."""

    def write(self, pairs: PairTable, step: Step, folder: AnyPath, set_aside: SetAside) -> int:
        """Write every column, and the step's, to `folder`/*.parquet. Returns the rows read."""

    def tally(self, folder: AnyPath, column: str, /) -> Counter[str | None]:
        """Count a column's values in what `write` wrote."""

    def close(self) -> None: ...
