import gzip
import json
import pickle
import random

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from sts_lib.tables.inputs import open_pairs
from sts_lib.tables.layout import BATCH_BYTES, BATCH_ROWS, LineNumbers, Overrides
from sts_lib.tables.splits import splits_of
from tests.command import write_files

pytestmark = pytest.mark.usefixtures("in_a_new_folder")


@pytest.fixture
def split(monkeypatch):
    def at(size, table):
        monkeypatch.setattr("sts_lib.tables.splits.LARGEST_SPLIT_BYTES", size)
        return splits_of(table)

    return at


def content(batches):
    rows, skipped, numbers = [], [], LineNumbers()
    for batch in batches:
        rows += batch.rows.to_pylist()
        skipped += numbers.place(batch.skipped, {batch.file: batch.lines})
    return rows, skipped


def joined(splits):
    return content(batch for each in splits for batch in pickle.loads(pickle.dumps(each)).read())


@pytest.mark.parametrize("seed", range(6))
def test_splits_of_text_with_hostile_quotes_join_to_one_reading(tmp_path, monkeypatch, split, seed):
    chance, mark = random.Random(seed), ",\t"[seed % 2]
    pieces = ['"', '"', '""', f'{mark}"', f'"{mark}', '"\n', '\n"', mark, "\n", "\r\n", "\r"]
    pieces += ["a", "é", "\ufeff", "\udcff", f"b{mark}c\n", f'"d\ne"{mark}"f"\n']
    monkeypatch.setattr("sts_lib.tables.formats.boundaries._FIRST_LOOK_BYTES", 3)
    monkeypatch.setattr("sts_lib.tables.formats.delimited.MANY_LINES", 2)
    for _ in range(15):
        head = f'\ufeff"A\ntitle"\ns1{mark}s2\n' + f"x{mark}y\n" * 12
        text = head + "".join(chance.choices(pieces, k=60))
        write_files(tmp_path, {"in": text.encode(errors="surrogateescape")})
        monkeypatch.setattr(
            "sts_lib.tables.formats.dialect.LONGEST_RECORD_BYTES", chance.choice([14, 99])
        )
        quoting = chance.choice([True, True, None])
        table = open_pairs(["in"], (), Overrides("utf-8", mark, quoting))
        with monkeypatch.context() as patch:
            expected = content(table.read())
            patch.setattr("sts_lib.tables.formats.lines.BLOCK_BYTES", chance.choice([5, 999]))
            splits = split(chance.randint(3, 30), table)
            assert len(splits) > 3
            assert joined(splits) == expected, text


def test_lines_keep_their_numbers_in_splits_of_several_files(tmp_path, split):
    line = json.dumps({"s1": "a", "s2": "b"}) + "\n"
    files = {
        "a.jsonl": line * 40 + "cut\n\n" + line,
        "b.tsv": "Title\n\ns1\ts2\n" + "é\tb\n" * 90 + "alone\n",
        "c.gz": gzip.compress(b"s1,s2\n" + b"a,b\n" * 9 + b"a,b,c\n"),
    }
    write_files(tmp_path, files)
    table = open_pairs(list(files))
    rows, skipped = joined(split(30, table))
    assert (rows, skipped) == content(table.read())
    assert [(each.file, each.line) for each in skipped if each.is_malformed] == [
        ("a.jsonl", 41),
        ("b.tsv", 94),
        ("c.gz", 11),
    ]


def test_small_files_share_a_split_and_some_big_ones_stay_whole(tmp_path, split):
    text = "s1,s2\n" + "".join(f"{n},{n * n}\n" for n in range(200))
    small = {f"{n}.csv": "s1,s2\na,b\n" for n in range(10)}
    big = {"x.gz": gzip.compress(text.encode()), "y.csv": text.encode("utf-16")}
    write_files(tmp_path, small | big)
    splits = split(50, open_pairs([*small, *big]))
    assert [len(joined([each])[0]) for each in splits] == [5, 5, 200, 200]


@pytest.mark.parametrize(("group_rows", "counts"), [(10, range(8, 14)), (2000, [4]), (1000, [8])])
def test_parquet_is_cut_between_row_groups_and_inside_big_ones(tmp_path, split, group_rows, counts):
    rows = pa.table({"s1": [f"a {n}" for n in range(2000)], "s2": ["b"] * 2000})
    pq.write_table(rows, "in", row_group_size=group_rows)
    splits = split((tmp_path / "in").stat().st_size // 10, open_pairs(["in"]))
    assert len(splits) in counts
    assert joined(splits) == (rows.to_pylist(), [])
    assert max(len(pickle.dumps(each)) for each in splits) < 1500


def test_batches_are_bounded_in_rows_and_in_bytes(tmp_path):
    wide = pa.DictionaryArray.from_arrays([0] * 600, ["x" * 150_000])
    rows = pa.table({"s1": ["a"] * 600, "s2": ["b"] * 600, "page": wide})
    pq.write_table(rows, "wide", store_schema=False)
    write_files(tmp_path, {"narrow": "s1\ts2\n" + "a\tb\n" * 20_000})
    assert max(batch.rows.nbytes for batch in open_pairs(["wide"]).read()) < 1.5 * BATCH_BYTES
    assert max(len(batch.rows) for batch in open_pairs(["narrow"]).read()) <= BATCH_ROWS


def test_a_limit_leaves_out_the_malformed_lines_after_it(tmp_path):
    write_files(tmp_path, {"in": 's1,s2\n"a\n1",b\nbad\nc,d\ne,f\nworse\ng,h\n'})
    rows, skipped = content(open_pairs(["in"], limit=3).read())
    assert (len(rows), [each.line for each in skipped]) == (3, [4])
