"""However a list of texts is saved, the same texts are read."""

import gzip
import json
from pathlib import Path

import pytest

from sts_lib import StsError
from sts_lib.tables.inputs import open_texts
from sts_lib.tables.layout import Overrides
from sts_lib.tables.splits import splits_of
from tests.command import write_files

pytestmark = pytest.mark.usefixtures("in_a_new_folder")

TEXTS = ["Well, it costs 1,200 euros.", '"Stop," she said; we did.', "The café, at last."]
QUOTED = ['"' + text.replace('"', '""') + '"' for text in TEXTS]


def lines(rows, end="\n"):
    return "".join(row + end for row in rows)


def numbered(mark, cells):
    return [f"{number}{mark}{cell}" for number, cell in enumerate(cells)]


def read(name, content, column=None, **stated):
    write_files(Path(), {name: content})
    table = open_texts([name], [column] if column else [], Overrides(**stated))
    batches = (batch for split in splits_of(table) for batch in split.read())
    return [text for batch in batches for text in batch.rows[table.columns[0]].to_pylist()]


@pytest.mark.parametrize(
    ("name", "content", "options"),
    [
        ("in.txt", lines(TEXTS), {}),
        ("in", lines(TEXTS)[:-1], {}),
        ("in.txt", "\ufeff" + lines(TEXTS, "\r\n"), {}),
        ("in.txt", lines(TEXTS, "\r"), {}),
        ("in.txt", lines(TEXTS).encode("utf-16"), {}),
        ("in.txt", lines(TEXTS).encode("cp1252"), {}),
        ("in.txt.gz", gzip.compress(lines(TEXTS).encode()), {}),
        ("in.txt", lines(["Sentence", *TEXTS]), {}),
        ("in.txt", lines(["My list, as of May", *TEXTS]), {"header": True}),
        ("in.txt", lines(["a title", "", *TEXTS]), {"skip_lines": 2}),
        ("in.txt", lines(numbered("\t", TEXTS)), {}),
        ("in.txt", lines(["id,text", *numbered(",", QUOTED)]), {}),
        ("in.csv", lines(TEXTS), {}),
        ("in.csv", lines(QUOTED), {}),
        ("IN.CSV", lines(["TEXT", *QUOTED, ""], "\r\n"), {}),
        ("in.csv", lines(["Export of May", "", "text", *QUOTED]), {}),
        ("in.csv", lines(["body", *QUOTED]), {"column": "Body"}),
        ("in.csv", lines(numbered(",", QUOTED)), {}),
        ("in.csv", lines(["Export;", "id;Question", *numbered(";", QUOTED)]), {}),
        ("in.csv", lines(["id,body", *numbered(",", QUOTED)]), {}),
        ("in.tsv", lines(["a\tb", *(f"x y z\t{text}" for text in TEXTS)]), {"column": "b"}),
        ("in.tsv", lines(f"x y z.\t{text}" for text in TEXTS), {"column": "2"}),
        ("in.jsonl", lines(json.dumps({"id": "a1", "body": text}) for text in TEXTS), {}),
    ],
)
def test_the_texts_are_read_whole(name, content, options):
    assert read(name, content, **options) == TEXTS


@pytest.mark.parametrize("name", ["in.txt", "in.csv"])
@pytest.mark.parametrize(
    "texts",
    [
        ["Hello there", "Where is it", "Question", "Thank you"],
        ["Questions, comments or concerns?", "Hello, where is my order?", "Thank you", "Bye"],
    ],
)
def test_a_text_is_no_header(name, texts):
    assert read(name, lines(texts)) == texts


@pytest.mark.parametrize("row", ["{},499", "7, {}", "{};yes", "{},", "{} | yes"])
def test_a_csv_whose_rows_all_have_two_fields_is_a_table(row):
    texts = ["A red kettle with a lid.", "Two blue mugs.", "A long wooden spoon."]
    found = read("in.csv", lines(map(row.format, texts)))
    assert [text.strip() for text in found] == texts


@pytest.mark.parametrize("column", [None, "1"])
@pytest.mark.parametrize(
    "texts",
    [
        ["Sure, we ship abroad.", "Sorry, we ship abroad."],
        ["It rained; we stayed", "It snowed; we stayed"],
        ["The bike costs 1,200 euros.", "The bike costs 1,900 euros."],
        ["She was born on May 5, 1990", "She was born on May 5, 1991"],
    ],
)
def test_prose_with_the_same_marks_in_every_line_is_not_cut(texts, column, caplog):
    assert read("in.csv", lines(texts), column) == texts
    assert "one column with no header (see --delimiter" in caplog.text


@pytest.mark.parametrize("stated", [{"delimiter": ","}, {"column": "2"}, {"header": True}])
def test_an_option_makes_a_table_of_such_lines(stated):
    header = ["kind, body"] if "header" in stated else []
    rows = [*header, "cups, Two blue mugs.", "tools, A long spoon."]
    assert read("in.csv", lines(rows), **stated) == [" Two blue mugs.", " A long spoon."]


def test_a_line_of_plain_text_is_a_row_even_if_it_is_blank(small_splits):
    texts = [f"Line {number}, with a comma." * (number % 7 > 0) for number in range(1, 5000)]
    assert read("in.txt", lines(texts)) == texts
    assert len(splits_of(open_texts(["in.txt"]))) > 3


def test_two_columns_of_sentences_need_a_choice():
    with pytest.raises(StsError, match=r"'sentence1', 2 'sentence2'. Choose one or more"):
        read("in.txt", lines(["sentence1\tsentence2", "A dog runs.\tA cat sits."]))
