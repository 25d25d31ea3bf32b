import pytest

from tests.command import rows, score
from tests.tables.file_cases import check, every_case


@every_case
def test_file(case, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    check(case, tmp_path)


@pytest.mark.parametrize(
    ("name", "options", "count"),
    [
        ("stsbenchmark/sts-train.csv", [], 5749),
        ("stsbenchmark/sts-test.csv", [], 1379),
        ("semeval/2016/STS2016.input.postediting.txt", ["--columns", 1, 2], 3287),
        ("semeval/2016/STS2016.input.answer-answer.txt", ["--columns", 1, 2], 1572),
        ("semeval/2012/STS.input.MSRpar.txt", [], 750),
    ],
)
def test_unquoted_corpora_are_read_line_for_line(sts_data, tmp_path, name, options, count):
    score(sts_data / name, *options, "-o", tmp_path / "out")
    lines = (sts_data / name).read_bytes().decode().replace("\r\n", "\n").rstrip("\n").split("\n")
    found = [list(row.values())[:-2] for row in rows(tmp_path / "out")]
    assert len(found) == count
    assert ["\t".join(cell for cell in row if cell is not None) for row in found] == lines


def test_a_corpus_that_pandas_wrote_is_read_as_pandas_reads_it(sts_data, tmp_path):
    pandas = pytest.importorskip("pandas")
    path = sts_data / "raw/quora-dev.csv"
    score(path, "-o", tmp_path / "out")
    expected = pandas.read_csv(path, sep="\t", dtype=str, keep_default_na=False)
    assert [list(row.values())[:-2] for row in rows(tmp_path / "out")] == expected.values.tolist()
