"""Reads texts of many languages, each with its translation into English."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa

from sts_lib.errors import StsError
from sts_lib.lexicon.multilingual import ENGLISH, MOST_LANGUAGES
from sts_lib.tables.columns import find_column, texts_of
from sts_lib.tables.inputs import open_table
from sts_lib.text.pairs import PROBLEMS, checked_texts, text_column

COLUMNS = ("language", "english", "text")


class Translations(NamedTuple):
    """Each English text is also among the `texts`, at their end, as a translation of itself."""

    texts: list[str]
    languages: np.ndarray  # by text
    english_of: np.ndarray  # by text: its translation's place in `english`
    english: list[str]

    @property
    def pair_count(self) -> int:
        return len(self.texts) - len(self.english)

    @classmethod
    def read(cls, inputs: Sequence[str]) -> Self:
        def choose(first_rows: pa.Table) -> tuple[str, ...]:
            return tuple(find_column(first_rows.column_names, x, "This command") for x in COLUMNS)

        table = open_table(inputs, choose, named=COLUMNS)
        batches = list(table.read())
        if any(batch.skipped for batch in batches):
            raise StsError("Some lines of the translations are malformed. Mend or remove them.")
        rows = pa.concat_tables([table.schema.empty_table(), *(batch.rows for batch in batches)])
        languages, english, texts = map(_strings, COLUMNS, texts_of(rows, table.columns))
        if not 0 < len(set(languages)) < MOST_LANGUAGES:
            raise StsError(f"The translations must be in 1 to {MOST_LANGUAGES - 1} languages.")
        places = {text: place for place, text in enumerate(dict.fromkeys(english))}
        return cls(
            [*texts, *places],
            np.array([*languages, *[ENGLISH] * len(places)]),
            np.array([places[text] for text in (*english, *places)]),
            list(places),
        )


def _strings(name: str, column: pa.ChunkedArray) -> list[str]:
    column = text_column(column)
    problems = checked_texts(column)[1]
    if problems.any():
        row = np.flatnonzero(problems)[0]
        raise StsError(
            f"Row {row + 1:,} of the translations cannot be used, as its {name!r} has the problem "
            f"{PROBLEMS[problems[row]]}. Mend or remove it."
        )
    return [text.decode() for text in column.to_pylist()]
