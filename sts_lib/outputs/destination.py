"""Tell what a job's outputs are: files, folders, or tables that Spark writes."""

from dataclasses import dataclass

from sts_lib.errors import StsError
from sts_lib.outputs.output import Output, writing
from sts_lib.storage.paths import AnyPath, is_table_name, resolved
from sts_lib.tables.catalogs import Places, TableAddress
from sts_lib.tables.logs import table_at
from sts_lib.tables.sources import InputTable

_LEFT_BY_A_FAILED_WRITE = {"delta": set(), "iceberg": {"data", "metadata"}}


@dataclass(frozen=True)
class Destination:
    """This says where a job's rows go. Without an address, they go to standard output as CSV."""

    address: str | None = None
    overwrite: bool = False
    resume: bool = False
    formula_guard: bool = True
    output_format: str | None = None
    table_format: str | None = None

    def __post_init__(self) -> None:
        if self.address == "":
            raise StsError("The output's name is empty. Name a folder or a file with -o.")
        if self.resume and self.address is None:
            raise StsError("--resume needs the output of the run to go on with. Name it with -o.")
        if self.output_format and (self.address is None or is_table_name(self.address)):
            raise StsError("--output-format is for a file. Name it with -o.")

    def output(self, path: AnyPath, *, is_main: bool = True, is_list: bool = False) -> Output:
        """A stated format is the main output's, and that of another whose name gives none."""
        named = Output(path, is_list=is_list)
        if self.output_format and (is_main or not named.is_text):
            return Output(path, self.output_format)
        return named

    def table_at(self, address: str, places: Places) -> TableAddress | None:
        """Give the table that an output is, or None if it is a file or a folder of Parquet."""
        if is_table_name(address):
            table: TableAddress | None = TableAddress(address)
        else:
            path = places.locate(address)
            with writing(address):
                try:
                    table = self._table_in(address, path)
                except StsError as error:
                    raise StsError(f"Cannot write {address}: {error}") from error
        if table and self.resume:
            raise StsError(
                f"{address} is a table, which is written in one commit, so its run cannot be "
                "resumed. Leave out --resume, or write a folder of Parquet files."
            )
        return table

    def _table_in(self, address: str, path: AnyPath) -> TableAddress | None:
        if table := table_at(address, path):
            return table
        if (
            self.table_format not in _LEFT_BY_A_FAILED_WRITE
            or self.output(path, is_list=True).is_text
        ):
            return None
        names = {child.name for child in path.iterdir()} if path.is_dir() else set()
        if path.is_file() or names - _LEFT_BY_A_FAILED_WRITE[self.table_format]:
            raise StsError(
                "it exists, and is no table, so it is never replaced by one. Name another."
            )
        return TableAddress(address, self.table_format, path)

    def prepare(
        self,
        table: InputTable,
        places: Places,
        other: str | None = None,
        *,
        only_there: bool = False,
    ) -> InputTable:
        """Give the input ids if its rows can stay in Spark, as they do from one table to tables.

        They go to the `other` output, if there is one, and to this one too unless `only_there`.
        """
        ours, theirs = (x and self.table_at(x, places) for x in (self.address, other))
        if self.table_format in _LEFT_BY_A_FAILED_WRITE and not (ours or theirs):
            raise StsError("--table-format is for a table:NAME or a folder. Name one with -o.")
        is_one_table = len(table.files) == len(table.spark_tables) == 1
        stays = is_one_table and (ours or only_there) and (theirs or not other)
        return table.with_row_ids() if stays else table


def full_address(address: str, places: Places) -> str:
    """Spell an output as a run's record does, which is the same from any folder."""
    return address if is_table_name(address) else str(resolved(places.locate(address)))
