"""Naming columns: which hold the texts, and what ours are called beside the user's."""

import logging
import re
from collections.abc import Iterable, Sequence

import pyarrow as pa

from sts_lib.errors import StsError

log = logging.getLogger(__name__)

_MOST_LISTED = 20
_TWO_WORDS = r"[^\W\d]\S*\s+\S"

USUAL_NAMES = [
    *(
        (stem + first, stem + second)
        for stem in ("sentence", "question", "text", "sent", "s", "q")
        for first, second in ("12", "ab")
    ),
    ("premise", "hypothesis"),
    ("anchor", "positive"),
    ("original", "paraphrase"),
    ("reference", "candidate"),
    ("complex", "simple"),
    ("source", "target"),
    ("src", "tgt"),
]
USUAL_TEXT_NAMES = ("text", "sentence", "question", "query", "texts", "sentences", "questions")


def _plain(name: str) -> str:
    return re.sub(r"[\s_-]", "", name.casefold())


def is_number(text: str) -> bool:
    return re.fullmatch(r"\s*[-+]?[.,]?\d[\d.,]*([eE][-+]?\d+)?\s*", text) is not None


def is_header(cells: Iterable[str], wanted: Sequence[str]) -> bool:
    """Whether a row holds the names that the user gave, two usual ones, or two that sts adds."""
    present = set(map(_plain, cells))
    named = {_plain(name) for name in wanted if not name.isdecimal()}
    known = [*USUAL_NAMES, ("score", "problem"), ("stsscore", "stsproblem")]
    return (bool(named) and named <= present) or any(map(present.issuperset, known))


def unique_names(cells: Iterable[str]) -> tuple[str, ...]:
    """A header's names. An empty or repeated one gets its position."""
    names: dict[str, str] = {}
    for position, cell in enumerate(cells, 1):
        name = cell.strip().encode(errors="replace").decode() or f"column_{position}"
        while name.casefold() in names:
            name += f"_{position}"
        names[name.casefold()] = name
    return tuple(names.values())


def find_column(names: Sequence[str], wanted: str, option: str = "--columns") -> str:
    """The column with this name, in any letter case, or at this position, counted from 1."""
    if wanted in names:
        return wanted
    alike = [name for name in names if _plain(name) == _plain(wanted)]
    if len(alike) == 1:
        return alike[0]
    if wanted.isdecimal() and 1 <= int(wanted) <= len(names):
        return names[int(wanted) - 1]
    raise StsError(
        f"There is no column {wanted!r}. The columns are {listed(names)}. "
        f"{option} takes names or positions."
    )


def pair_columns(first_rows: pa.Table, wanted: Sequence[str]) -> tuple[str, str]:
    """The wanted columns, else two with usual names, else the only two that hold text."""
    names = first_rows.column_names
    texts = [field.name for field in first_rows.schema if is_text(field.type)]
    if wanted:
        a, b = (find_column(names, name) for name in wanted)
        for name in sorted({a, b} - set(texts)):
            raise StsError(
                f"The column {name!r} holds {first_rows[name].type}, not text. "
                f"Choose among {listed(names)} with --columns A B."
            )
        return a, b
    by_plain_name = {_plain(name): name for name in reversed(texts)}
    for a, b in USUAL_NAMES:
        if a in by_plain_name and b in by_plain_name:
            return by_plain_name[a], by_plain_name[b]
    for pattern in (r"[^\W\d]", _TWO_WORDS):
        found = [name for name in texts if _mostly(first_rows[name], pattern)]
        if len(found) == 2:
            for name in (name for name in found if _holds_ids(name, first_rows[name])):
                raise StsError(
                    f"The column {name!r} holds ids, so there are no two columns of sentences "
                    f"among {listed(names)}. If one cell holds both sentences, split it in two. "
                    "Otherwise choose with --columns A B."
                )
            log.info("Comparing %r with %r (--columns A B chooses others).", *found)
            return found[0], found[1]
    raise StsError(
        f"Cannot tell which two columns to compare among {listed(names)}. "
        "Choose them with --columns A B, by name or position."
    )


def likely_text_columns(first_rows: pa.Table, chats: list[str]) -> tuple[list[str], bool]:
    """Give the one column with a usual name, or else the one of chats, of sentences or of text.

    If there is no such one, give all that could be meant. Also tell whether the name is usual.
    """
    texts = [field.name for field in first_rows.schema if is_text(field.type)]
    usual = [name for name in texts if _plain(name) in USUAL_TEXT_NAMES]
    wordy = [name for name in texts if _mostly(first_rows[name], _TWO_WORDS)]
    for found in (usual, chats, wordy, texts):
        if len(found) == 1:
            return found, found is usual
    at_times = [name for name in texts if _matches(first_rows[name], _TWO_WORDS)]
    likely = {*usual, *chats, *at_times} or set(texts)
    return [name for name in first_rows.column_names if name in likely], False


def is_text(kind: pa.DataType) -> bool:
    if pa.types.is_dictionary(kind):
        kind = kind.value_type
    return re.fullmatch(r"null|(large_)?(string|binary)(_view)?", str(kind)) is not None


def texts_of(rows: pa.Table, columns: Sequence[str]) -> list[pa.ChunkedArray]:
    """These columns as bytes, since a file's strings may be invalid UTF-8."""
    return [rows[name].cast(pa.large_binary()) for name in columns]


def unused_name(names: Iterable[str], stem: str) -> str:
    """A name for a working column, which is none of these because it is longer."""
    return "_" * max(map(len, names)) + stem


def _holds_ids(name: str, column: pa.ChunkedArray) -> bool:
    """Single words that have a digit, or stand under a name such as `id` or `PairID`."""
    if re.search(r"(?i:(^|[\W_])(uu|gu)?id)$|[a-z]I[dD]$", name):
        return not _mostly(column, r"\S\s+\S")
    return _mostly(column, r"^(?=.*\d)[!-~]+$")


def _mostly(column: pa.ChunkedArray, pattern: str) -> bool:
    return 2 * _matches(column, pattern) >= max(len(column), 1)


def _matches(column: pa.ChunkedArray, pattern: str) -> int:
    cells = column.cast(pa.large_binary()).to_pylist()
    starts = [cell[:200].decode(errors="replace") for cell in cells if cell]
    return sum(bool(re.search(pattern, start)) for start in starts)


def listed(names: Sequence[str]) -> str:
    """The first names with their positions, short enough for a message."""
    shown = [f"{position} {name[:40]!r}" for position, name in enumerate(names[:_MOST_LISTED], 1)]
    more = len(names) - len(shown)
    return ", ".join(shown) + (f" and {more:,} more" if more else "")


def choose_prefix(ours: Sequence[str], theirs: Sequence[str], prefix: str | None) -> str:
    """What to put before our columns' names so that none replaces one of the user's."""
    taken = {name.casefold(): name for name in theirs}

    def clashes(start: str) -> list[str]:
        return [taken[key] for name in ours if (key := (start + name).casefold()) in taken]

    chosen = prefix if prefix is not None else "sts_" if clashes("") else ""
    if clashes(chosen):
        raise StsError(
            f"The input already has a column {clashes(chosen)[0]!r}. "
            "Give the new columns another prefix (--prefix)."
        )
    if prefix is None and chosen:
        log.warning("The input has a column %r, so ours start with 'sts_'.", clashes("")[0])
    return chosen
