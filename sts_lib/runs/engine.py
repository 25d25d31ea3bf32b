"""What a job asks of an engine."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Generic, Protocol, TypeVar

import pyarrow as pa

from sts_lib.runs.sieve import Sieve
from sts_lib.tables.layout import Skipped
from sts_lib.tables.paths import AnyPath
from sts_lib.tables.sources import InputTable

SetAside = Callable[[list[Skipped]], None]
Summary = TypeVar("Summary")


@dataclass(frozen=True)
class Step:
    """New columns from the two texts, a batch at a time, and a row for each pair.

    `compute(model, a, b, *more)` is given Arrow arrays, perhaps on several threads or other
    machines: the texts as bytes, and the columns in `reads`. It returns a table with `schema`.
    `model` is the big argument: it is sent to a worker once, while `compute` goes with every task.
    Both must pickle.
    """

    model: Any
    compute: Callable[..., pa.Table]
    schema: pa.Schema
    prefix: str = ""
    reads: tuple[str, ...] = ()
    problem: str = "problem"
    """The new column by which a run counts its rows."""

    @property
    def names(self) -> list[str]:
        return [self.prefix + name for name in self.schema.names]

    def after(self, columns: pa.Schema) -> pa.Schema:
        """The schema of these columns followed by the new ones."""
        return pa.schema([*columns, *zip(self.names, self.schema.types, strict=True)])


@dataclass(frozen=True)
class Digest(Generic[Summary]):
    """Like a step, but a batch gives one small summary. Summaries add up with +, in any order."""

    model: Any
    compute: Callable[..., Summary]
    reads: tuple[str, ...] = ()


class Engine(Protocol):
    """Reads pairs and works on them. Lines that give no row go to `set_aside`, once each."""

    name: str

    @property
    def shard_bytes(self) -> int:
        """How much input is worth taking in one `write`, when files are small."""

    def locate(self, address: str) -> AnyPath: ...

    def collect(
        self, pairs: InputTable, step: Step, keep: Sequence[str], set_aside: SetAside
    ) -> Iterator[pa.Table]:
        """Bring the columns in `keep`, and the step's, to this process, a batch at a time."""

    def summarise(
        self, pairs: InputTable, digest: Digest[Summary], set_aside: SetAside
    ) -> Iterator[Summary]:
        """Bring summaries to this process, which between them cover every row once."""

    def write(self, pairs: InputTable, step: Step, folder: AnyPath, set_aside: SetAside) -> int:
        """Write every column, and the step's, to `folder`/*.parquet. Returns the rows read."""

    def tally(self, folder: AnyPath, column: str, /) -> Counter[str | None]:
        """Count a column's values in a folder of Parquet files."""

    def sift(
        self, folder: AnyPath, sieve: Sieve, kept: AnyPath, rejected: AnyPath | None = None
    ) -> Counter[str | None]:
        """Divide a folder's rows between two new folders, and count them by reason."""

    def close(self) -> None: ...
