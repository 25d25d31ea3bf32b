"""However late a JSON value comes, it is read as in a small file, or its column is named."""

import itertools
import json

import pyarrow as pa
import pytest

from sts_lib import StsError
from sts_lib.tables.files import stream_of
from sts_lib.tables.formats.jsonarrays import JsonArray
from sts_lib.tables.formats.jsonlines import JsonLines
from sts_lib.tables.formats.lines import Lines
from sts_lib.tables.inputs import open_texts

UTF8 = Lines("utf-8", False)
LEAVES = [None, True, 1, -1, 0.5, 1.0, 1e300, 2**53 + 1, 2**63, 2**70, 10**40, "7", "2020-01-01"]
NESTINGS = {
    "plain": lambda value: value,
    "list": lambda value: [value],
    "object in a list": lambda value: [{"k": value}],
}
SHAPES = [None, "x", [], {}, [[]], [1, 2], ["x"], {"k": 1}, {"j": 1}, {"k": 1, "j": None}]


def json_lines(*values):
    return b"".join(json.dumps({"text": "A", "v": value}).encode() + b"\n" for value in values)


def column(layout, content):
    blocks = list(layout.read(stream_of([content])))
    assert not any(block.skipped for block in blocks)
    return pa.concat_tables(block.rows for block in blocks)["v"]


@pytest.mark.parametrize(
    "values",
    [*(list(map(nest, LEAVES)) for nest in NESTINGS.values()), SHAPES],
    ids=[*NESTINGS, "shapes"],
)
def test_a_late_value_is_read_as_in_a_small_file_or_refused_only_if_the_type_differs(values):
    for first, late in itertools.product(values, repeat=2):
        content = json_lines(first, late)
        small = column(JsonLines.infer(content, UTF8, 0), content)
        big = JsonLines.infer(json_lines(first), UTF8, 0)
        if big.schema.field("v").type == small.type:
            assert column(big, content) == small, (first, late)
        else:
            with pytest.raises(StsError, match="its column 'v'"):
                column(big, content)


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([0.5, 2**53 + 1], ["0.5", "9007199254740993"]),
        ([[0.5], [2**53 + 1]], ["[0.5]", "[9007199254740993]"]),
        ([[1.5], [True]], ["[1.5]", "[true]"]),
        ([None, 7], [None, 7]),
        ([1, 0.5], [1.0, 0.5]),
        ([[], [1, 2]], [[], [1, 2]]),
    ],
)
def test_a_small_file_and_an_array_of_any_size_lose_nothing(values, expected):
    content = json_lines(*values)
    assert column(JsonLines.infer(content, UTF8, 0), content).to_pylist() == expected
    array = json.dumps([{"text": "A", "v": value} for value in values]).encode()
    assert column(JsonArray.inspect(array, UTF8), array).to_pylist() == expected


def test_a_first_line_may_be_longer_than_the_head(tmp_path, monkeypatch):
    monkeypatch.setattr("sts_lib.tables.inputs._HEAD_BYTES", 1)
    (tmp_path / "in").write_text(json.dumps({"text": "word " * 50_000}) + "\n")
    assert open_texts([str(tmp_path / "in")]).first_rows["text"].to_pylist() == ["word " * 50_000]
