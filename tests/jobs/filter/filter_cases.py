"""Filters, each with the reason that it must give every row on every engine."""

import json
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.command import record, rows, sts

CAT = ("The cat sleeps on the mat.", "A cat is asleep on the mat.")
PAIRS = [
    (*CAT, "4.2"),
    ("a cat is asleep on the MAT", "The cat sleeps, on the mat!", "4.9"),
    ("The bridge is open.", "The bridge is not open.", "3"),
    ("It costs 1.5 euros.", "It costs 1.5 euros.", "5"),
    ("It costs 15 euros.", "It costs 15 euros.", "5"),
    ("Two boys swim.", "The committee postponed its vote on the new budget.", "-0.5"),
    ("", "Nothing is here.", "4"),
    ("Hello , there .", "Hi there.", "4,2"),
    ("Zxqv plorg the wibblet.", "Zxqv plorg a wibblet.", "n/a"),
    (*CAT, "4.2"),
]
MINE = ("--score-column", "mine")
FIXED = ("--model", "softalign-1")
"""For the cases whose reasons rest on what one model says."""


@dataclass
class Case:
    """`reasons` are by row, from 0. Row 6 is always `missing`."""

    options: tuple
    reasons: dict


CASES = {
    "a range of the model's scores": Case(
        (*FIXED, "--min-score", 3.9, "--max-score", 4.999, "--min-coverage", 0.9, "--min-words", 3),
        {2: "low_score", 3: "high_score", 4: "high_score", 5: "low_score"}
        | {7: "few_words", 8: "low_coverage"},
    ),
    "bounds are kept, in the column that the user names": Case(
        (*MINE, "--min-score", 4.2, "--max-score", 4.9),
        {2: "low_score", 3: "high_score", 4: "high_score", 5: "low_score", 8: "no_score"},
    ),
    "the first reason is given": Case(
        (*FIXED, "--no-conflicts", "--max-overlap", 0.75, "--max-words", 8),
        {2: "negation_conflict", 3: "high_overlap", 4: "high_overlap", 5: "many_words"},
    ),
    "the first duplicate survives": Case(("--drop-duplicates",), {1: "duplicate", 9: "duplicate"}),
    "a rejected row is no one's original": Case(
        (*MINE, "--min-score", 4.5, "--drop-duplicates"),
        dict.fromkeys((0, 2, 5, 7, 9), "low_score") | {8: "no_score"},
    ),
    "ties go to the earlier row": Case(
        (*MINE, "--best", 5), dict.fromkeys((2, 5, 9), "not_best") | {8: "no_score"}
    ),
    "the best are taken after duplicates": Case(
        (*MINE, "--best", 3, "--drop-duplicates"),
        dict.fromkeys((2, 5, 7), "not_best") | {1: "duplicate", 8: "no_score", 9: "duplicate"},
    ),
    "more are wanted than there are": Case((*MINE, "--best", 99), {8: "no_score"}),
}

SHARES = Case(
    ("--model", "stand-in", "--min-a-in-b", 0.5, "--min-b-in-a", 0.8),
    dict.fromkeys((1, 5, 7), "low_a_in_b") | dict.fromkeys((0, 8, 9), "low_b_in_a"),
)
"""It needs the `stand_in` fixture. Rows 0 and 9 lie on the first bound, and row 2 on the second."""

every_case = pytest.mark.parametrize("case", CASES.values(), ids=CASES.keys())


def write_pairs(folder):
    """Three files, whose order is not their names', in the formats that Spark reads differently."""
    table = pa.table(
        [list(map(str, range(len(PAIRS)))), *map(list, zip(*PAIRS, strict=True))],
        ["id", "sentence1", "sentence2", "mine"],
    )
    names = ["z +1%.parquet", "m.jsonl", "a.parquet"]
    pq.write_table(table[:4], folder / names[0], row_group_size=2)
    lines = [*map(json.dumps, table[4:8].to_pylist()), "stray"]
    Path(folder, names[1]).write_text("\n".join(lines))
    pq.write_table(table[8:], folder / names[2])
    return names


def check(case, folder, *options, address=lambda name: str(name)):
    inputs = [address(folder / name) for name in write_pairs(folder)]
    outputs = ["-o", address(folder / "kept"), "--rejected", address(folder / "rejected")]
    told = sts("filter", *inputs, *outputs, *case.options, *options).stderr

    expected = case.reasons | {6: "missing"}
    kept, rejected = rows(folder / "kept", "id"), rows(folder / "rejected", "id")
    assert {int(row["id"]): row.pop("reason") for row in rejected} == expected
    assert [int(row["id"]) for row in kept] == sorted(set(range(len(PAIRS))) - set(expected))
    for row in kept + rejected:
        assert (row["sentence1"], row["sentence2"], row["mine"]) == PAIRS[int(row["id"])]
        assert row.keys() == kept[0].keys()
        assert not any(name.startswith("_") for name in row)

    run = record(folder / "kept")
    assert run["rejected"] == {why: [*expected.values()].count(why) for why in expected.values()}
    assert (run["counts"]["rows_in"], run["kept"]) == (len(PAIRS) + 1, len(kept))
    lines = [line.split() for line in told.partition("11 rows in\n")[2].splitlines()]
    assert {name: int(count) for count, _, name in lines} == run["rejected"] | {
        "malformed": 1,
        "kept": len(kept),
    }
