import bz2
import io
import json
import lzma
import tarfile
import zipfile
from decimal import Decimal
from pathlib import Path

import openpyxl
import pyarrow as pa
import pyarrow.orc
import pytest

import sts_lib
from sts_lib import StsError
from sts_lib.tables.files import reading
from sts_lib.tables.folders import UNFINISHED
from sts_lib.tables.inputs import open_pairs, open_table, open_texts
from tests.command import refusal, write_files
from tests.tables.file_cases import TSV, TWO, A, B, C, D, parquet

pytestmark = pytest.mark.usefixtures("in_a_new_folder")

RECORDS = [{"sentence1": a, "sentence2": b} for a, b in TWO]
HEADER, ROW = "s1\ts2\n", f"{A}\t{D}\n"


def read(files, *inputs):
    """The rows as tuples, and the lines that were told of."""
    files = files if isinstance(files, dict) else {"in": files}
    write_files(Path(), files)
    batches = list(open_pairs(inputs or list(files)).read())
    rows = [tuple(row.values()) for batch in batches for row in batch.rows.to_pylist()]
    return rows, [line for batch in batches for line in batch.skipped]


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return content.getvalue()


def tarred(text):
    content, member = io.BytesIO(), tarfile.TarInfo("pairs.tsv")
    member.size = len(text)
    with tarfile.open(fileobj=content, mode="w:gz") as archive:
        archive.addfile(member, io.BytesIO(text))
    return content.getvalue()


def arrow(new_writer, rows=None):
    content, rows = io.BytesIO(), rows or pa.Table.from_pylist(RECORDS)
    with new_writer(content, rows.schema) as writer:
        writer.write(rows)
    return content.getvalue()


def workbook(*sheets):
    content, book = io.BytesIO(), openpyxl.Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(content)
    return content.getvalue()


def json_lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


FORMATS = {
    "zstd": pa.compress(TSV.encode(), "zstd", asbytes=True),
    "pzstd": b"\x50\x2a\x4d\x18\4\0\0\0skip" + pa.compress(TSV.encode(), "zstd", asbytes=True),
    "bzip2": bz2.compress(TSV.encode(), 1),
    "xz": lzma.compress(json_lines(RECORDS).encode()),
    "zip": zipped({"x/": "", "x/pairs.tsv": TSV, "__MACOSX/x/._pairs.tsv": "?"}),
    "zipped Parquet": zipped({"x.parquet": parquet(s1=[A, C], s2=[B, D])}),
    "Arrow file": arrow(pa.ipc.new_file),
    "Arrow stream": arrow(pa.ipc.new_stream),
    "JSON array": json.dumps(RECORDS, indent=2).encode(),
    "workbook": workbook([("Sample",), (), ("s1", "s2"), *TWO]),
}


@pytest.mark.parametrize("content", FORMATS.values(), ids=FORMATS)
def test_each_format_is_read_and_refused_when_cut_short(content):
    assert read(content) == (TWO, [])
    with pytest.raises(StsError, match="Cannot read in"):
        read(content[:-20])


def test_a_workbook_gives_its_first_sheet_as_it_is_shown(caplog):
    content = workbook([("s1", "s2", "label"), (A, "x\ny", 4.0), (C, D, 2.5)], [("notes",)])
    assert read(content)[0] == [(A, "x\ny", "4"), (C, D, "2.5")]
    assert "several sheets" in caplog.text


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (tarred(TSV.encode()), "a tar archive"),
        ('<?xml version="1.0"?>\n<tmx version="1.4">'.encode("utf-16"), "it is TMX"),
        (b"\x28\xb5\x2f\xfd\0\xa0\x09\0\0a", "zstd window.*--long=31"),  # a frame for 1 GB
        (zipped({"a.tsv": TSV, "b.tsv": TSV}), "several files"),
        (json.dumps(dict.fromkeys(range(999), RECORDS[0])), "one JSON document"),
        (json.dumps(dict.fromkeys(range(999), RECORDS[0]), indent=1), "one JSON document"),
        (json.dumps(dict.fromkeys(range(999), A)), "and 979 more"),
        (f'PairID,Text,Score\nENG-7,"{A}\n{D}",0.5\n', "'PairID' holds ids.*both sentences"),
        (f"key,text\nq17a,{A}\nq18b,{D}\n", "'key' holds ids"),
    ],
    ids=lambda value: value if len(value) < 40 else "",
)
def test_what_is_no_table_of_pairs_is_named_in_a_short_message(content, message):
    with pytest.raises(StsError, match=message) as raised:
        read(content)
    assert len(str(raised.value)) < 400


@pytest.mark.parametrize("plain_rows", [0, 3, 300])
def test_one_bad_byte_in_utf8_costs_one_line(plain_rows):
    accented = f"{A}\t{B}\n" + ROW * plain_rows
    count = 3000 // (plain_rows + 1)
    rows, skipped = read(HEADER.encode() + b"caf\xe9\tx\n" + accented.encode() * count)
    assert (rows.count((A, B)), [line.line for line in skipped]) == (count, [2])


def test_windows_1252_that_is_mostly_signs_is_read():
    text = "“Hi” – it’s ½ €5…"
    assert read((HEADER + f"{text}\t©®™\n" * 9).encode("cp1252"))[0][0][0] == text


@pytest.mark.parametrize("between", ["\n", "ragged\n"])
def test_stray_quotes_far_apart_join_no_rows_of_a_tsv(between):
    text = HEADER + ROW * 9 + f'"{ROW}' + ROW * 99 + between + ROW * 99 + f'{A}"\t{D}\n'
    rows, skipped = read(text)
    assert (len(rows), len(skipped), rows[9][0]) == (209, 1, f'"{A}')


def test_a_field_of_many_lines_in_a_csv_is_read_with_a_notice():
    rows, (notice,) = read('s1,s2\na,b\n"c,d\n' + "e,f\n" * 500 + 'g",h\n')
    assert (len(rows), notice.line, notice.is_malformed) == (2, 3, False)
    assert "502 lines" in notice.reason


@pytest.mark.parametrize("rows_before", [5, 40_000])
def test_a_sentence_in_quotation_marks_keeps_them_in_a_raw_tsv(rows_before):
    assert read(HEADER + ROW * rows_before + '"Stop it."\tb\n')[0][-1] == ('"Stop it."', "b")


@pytest.mark.parametrize(
    ("text", "last"),
    [
        (HEADER + ROW * 40_000 + '"""Go"""\t"a\tb"\n', ('"Go"', "a\tb")),
        (HEADER + ROW * 5 + '"Yes, go."\tb\n', ("Yes, go.", "b")),
        ('"s1"\t"s2"\n"Go."\t"b"\n', ("Go.", "b")),
    ],
    ids=["late", "Excel", "R"],
)
def test_a_writers_quotes_are_undone_in_a_tsv(text, last):
    assert read(text)[0][-1] == last


def test_a_row_cut_by_a_line_break_is_malformed():
    rows, skipped = read(f"1\t{ROW}" * 5 + f"2\tA dog\nbarks.\t{D}\n")
    assert (len(rows), [line.line for line in skipped]) == (5, [6, 7])
    assert "the next line may be its tail" in skipped[0].reason


def test_a_file_may_start_with_many_empty_lines():
    assert read("\n" * 70_000 + TSV)[0] == TWO


def test_views_and_dictionaries_are_text():
    kinds = [pa.string_view(), pa.string(), pa.dictionary(pa.int8(), pa.string())]
    tables = [pa.table({"s1": pa.array([A], kind), "s2": [B]}) for kind in kinds]
    files = {f"{n}": arrow(pa.ipc.new_file, table) for n, table in enumerate(tables)}
    assert read(files)[0] == [(A, B)] * 3
    assert next(open_pairs(["0"]).read()).rows.filter([True]).schema.types[0] == pa.string()


@pytest.mark.parametrize("exact", [Decimal("1.00000000000000000001"), 2**62 + 1])
def test_digits_are_not_lost_to_another_files_floats(exact):
    with pytest.raises(StsError, match="column 'n'"):
        read({name: parquet(s1=[A], s2=[B], n=[n]) for name, n in (("a", exact), ("b", 0.5))})


@pytest.mark.parametrize("ids", [[1, 2**63 + 1], [-1, 2**70 + 1]])
def test_big_json_ids_stay_numbers(ids):
    rows, _ = read(json_lines(RECORDS[0] | {"id": each} for each in ids))
    assert [row[2] for row in rows] == ids


def test_json_objects_whose_keys_all_differ_are_kept_as_text():
    rows, _ = read(json_lines(RECORDS[0] | {"more": [{f"k{n}": n}]} for n in range(300)))
    assert rows[7][2] == '[{"k7": 7}]'


def test_a_hidden_folder_is_named_and_bookkeeping_is_not(caplog):
    files = {"in/a.tsv": TSV, "in/_more/b.tsv": TSV, "in/_SUCCESS": "", "in/.a.tsv.crc": "?"}
    for address in ("in", "in/*"):
        caplog.clear()
        assert read(files, address)[0] == TWO
        assert ["in/_more" in message for message in caplog.messages] == [True]


def test_a_saved_dataset_gives_its_data_files_alone():
    files = {
        "in/dataset_dict.json": '{"splits": ["train"]}',
        "in/train/dataset_info.json": "{}",
        "in/train/state.json": '{"_data_files": [{"filename": "data-0.arrow"}]}',
        "in/train/data-0.arrow": FORMATS["Arrow stream"],
        "in/train/cache-1.arrow": FORMATS["Arrow stream"],
    }
    assert read(files, "in/train")[0] == TWO


def test_a_saved_dataset_dict_keeps_its_splits_in_a_column_and_in_its_order(caplog):
    files = {
        "in/dataset_dict.json": '{"splits": ["train", "held"]}',
        "in/train/data-0.arrow": arrow(pa.ipc.new_stream, pa.Table.from_pylist(RECORDS[:1])),
        "in/held/data-0.arrow": arrow(pa.ipc.new_stream, pa.Table.from_pylist(RECORDS[1:])),
    }
    assert read(files, "in")[0] == [(A, B, "train"), (C, D, "held")]
    assert "pools the splits held and train" in caplog.text


def test_a_folder_from_the_hub_gives_its_tables_and_names_the_splits_that_it_pools(caplog):
    notes = ["dataset_infos.json", "config.json", "croissant.json", "CITATION", ".gitattributes"]
    files = {f"in/{name}": '{"default": {"features": {}}}' for name in [*notes, ".cache/x.json"]}
    files["in/data/train-00000-of-00001.parquet"] = parquet(s1=[A], s2=[B])
    assert read(files, "in")[0] == [(A, B)]
    assert "pools" not in caplog.text
    files["in/data/test-00000-of-00001.parquet"] = parquet(s1=[C], s2=[D])
    assert read(files, "in")[0] == [(C, D), (A, B)]
    assert "in pools the splits test and train" in caplog.text


def orc(compression):
    content = io.BytesIO()
    pyarrow.orc.write_table(pa.Table.from_pylist(RECORDS), content, compression=compression)
    return content.getvalue()


OTHER_FORMATS = {
    "Git LFS pointer.*git lfs pull": "version https://git-lfs.github.com/spec/v1\noid sha256:0a\n",
    "gettext.*po2csv": '# A shop.\n\n#, fuzzy\nmsgid "Pay now"\nmsgstr "Jetzt zahlen"\n',
    "needs Spark. Add --master": orc("uncompressed"),
    "in needs Spark": orc("zlib"),
    "a web page": "<!DOCTYPE html>\n<title>Sign in</title>\n",
    "Avro": b"Obj\x01\x04\x14avro.codec\x08null",
    "SQLite": b"SQLite format 3\0\x10\0\1\1",
    "LZ4": b"\x04\x22\x4d\x18\x64\x40\xa7\0\0",
}


@pytest.mark.parametrize("message", OTHER_FORMATS)
@pytest.mark.parametrize("open_input", [open_pairs, open_texts])
def test_another_format_is_refused_by_name_for_pairs_and_for_lists(open_input, message):
    write_files(Path(), {"in/a.orc": OTHER_FORMATS[message]})
    with pytest.raises(StsError, match=message):
        open_input(["in"])


@pytest.mark.parametrize("first", ["ORCHIDS need shade", "# msgid is a keyword", "version 2"])
def test_a_list_may_start_like_another_format(first):
    write_files(Path(), {"in": f"{first}\n{A}\n"})
    assert open_texts(["in"]).first_rows["text"].to_pylist() == [first, A]


def test_a_workbook_gives_its_first_visible_sheet_without_formats_or_errors():
    book = openpyxl.load_workbook(io.BytesIO(workbook([("s1", "s2"), ("x", "y")], [])))
    book.worksheets[1].sheet_state, shown = "hidden", book.worksheets[2]
    for row in [("s1", "s2", "zip", "found"), (A, D, 2134, "#N/A")]:
        shown.append(row)
    shown["C2"].number_format = "00000"
    book.save("in")
    assert read({}, "in")[0] == [(A, D, "2134", "")]


def test_an_unfinished_output_gives_only_the_earlier_one(caplog):
    files = {
        f"in/{UNFINISHED}": "",
        "in/part-000000-00000.parquet": parquet(s1=[A], s2=[B]),
        "in/new.parquet": parquet(s1=[C], s2=[D]),
    }
    with pytest.raises(StsError, match=r"unfinished.*--resume"):
        read(files, "in")
    assert read({"in/_run.json": "{}"}, "in")[0] == [(A, B)]
    assert read({"in/_run.json": '{"parts": ["new.parquet"]}'}, "in/*.parquet")[0] == [(C, D)]
    assert "earlier output" in caplog.text


def test_a_table_may_have_one_text_column():
    write_files(Path(), {"in": json_lines([{"text": A}] * 2)})
    assert open_table(["in"], lambda rows: tuple(rows.column_names)).columns == ("text",)


def test_closed_standard_input_is_one_message(monkeypatch):
    monkeypatch.setattr("sys.stdin", None)
    with pytest.raises(StsError, match="standard input is closed"):
        open_pairs(["-"])


def test_a_lack_of_memory_is_not_blamed_on_the_file(monkeypatch):
    def exhausted(*_):
        with reading("in"):
            raise pa.ArrowMemoryError

    monkeypatch.setattr("sts_lib.tables.inputs.find_files", exhausted)
    assert "out of memory" in refusal("score", "in")


def test_a_data_frame_is_no_side_of_a_pair():
    frame = pytest.importorskip("pandas").DataFrame(RECORDS)
    with pytest.raises(StsError, match="one column of texts"):
        sts_lib.load().score(frame, frame["sentence2"])
