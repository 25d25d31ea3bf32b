import gzip
import zipfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from sts_lib import StsError
from sts_lib.evaluation.datasets import SetReader, read_sets
from sts_lib.evaluation.labels import Labelling, to_labels
from sts_lib.evaluation.overlap import Fingerprints, pair_hashes
from sts_lib.training.credits import credit_and_terms
from tests.evaluation.labelled import labelled_rows, write_semeval, write_table

NAN = float("nan")
RTE = """<?xml version="1.0"?><entailment-corpus>
<pair id="1" entailment="YES"><t>Ann &amp; Bo left.</t><h>Bo left.</h></pair>
<pair id="2" value="FALSE"><t>It rained.</t><h>It snowed.</h></pair></entailment-corpus>"""


def rows_of(labelled):
    return list(zip(labelled.a, labelled.b, labelled.labels, strict=True))


@pytest.mark.parametrize(
    ("written", "scale", "labels"),
    [
        (["0", " 2.5 ", "5", "", None, "NA"], None, [0, 2.5, 5, NAN, NAN, NAN]),
        (["3,5", "4e0"], None, [3.5, 4]),
        ([0, 1, 1], None, [0, 5, 5]),
        ([0.2, 0.9, NAN], None, [1, 4.5, NAN]),
        ([0, 1], (0, 5), [0, 1]),
        ([1, 3, 5], (1, 5), [0, 2.5, 5]),
        ([100, 20], (100, 0), [0, 4]),
        (["Yes", "NO", "y", "false"], None, [5, 0, 5, 0]),
        ([True, False, None], None, [5, 0, NAN]),
        ([], None, []),
    ],
)
def test_labels_come_to_one_scale(written, scale, labels):
    assert to_labels(pa.chunked_array([pa.array(written)]), scale) == pytest.approx(
        labels, nan_ok=True
    )


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        ([1, 7], "7 is not from 0 to 5.*--scale"),
        ([-1, 1], "-1 is not from 0 to 1"),
        (["neutral"], "'neutral' is not a number"),
        (["a", "1", "B", "c", "b"], "'a' is not a number, or yes or no. Nor is 'b' or 'c'. Give"),
        (["1,000.5"], "not a number"),
        ([float("inf")], "not a number"),
        ([[1]], "not numbers"),
    ],
)
def test_other_labels_are_refused(written, cause):
    with pytest.raises(StsError, match=cause):
        to_labels(pa.array(written), None)


@pytest.mark.parametrize(
    ("header", "separator"),
    [
        ("sentence1,sentence2,label", ","),
        ("Sentence 1,Sentence 2,Gold Score", ";"),
        ("question1,question2,is_duplicate", "\t"),
        (None, "\t"),
    ],
)
def test_a_table_reads_the_same_however_it_is_saved(header, separator):
    rows = labelled_rows(12)
    (found,) = read_sets([write_table("pairs.csv", rows, header, separator)])
    assert (found.name, rows_of(found)) == ("pairs.csv", rows)


def test_gold_wins_over_an_earlier_score_and_the_option_over_both():
    rows = [(*row[:2], 1.5, row[2]) for row in labelled_rows(6)]
    write_table("t.csv", rows, "sentence1,sentence2,score,label")
    assert list(read_sets(["t.csv"])[0].labels) == list(range(6))
    (source,) = SetReader(labelling=Labelling("SCORE")).open(["t.csv"])
    assert list(source.load().labels) == [1.5] * 6


def test_an_id_is_not_taken_for_the_label():
    write_table("t.csv", labelled_rows(6), "sentence1,sentence2,id")
    with pytest.raises(StsError, match=r"t\.csv.*--label"):
        read_sets(["t.csv"])


def test_a_missing_or_invalid_text_keeps_its_row():
    columns = {"a": [b"caf\xe9 noir", None], "b": ["x y", "y z"], "label": [1.0, 2.0]}
    pq.write_table(pa.table(columns), "t.parquet")
    (source,) = SetReader(columns=("a", "b")).open(["t.parquet"])
    assert rows_of(source.load()) == [("caf\udce9 noir", "x y", 1), ("", "y z", 2)]


def test_a_blank_gold_line_is_unlabelled_and_quotes_stay():
    write_semeval("2015", "surprise.x", [('"a', "b", 0.5), ("c", "d\u2028e", ""), ("f", "g", 1)])
    (found,) = read_sets(["2015"])
    assert (found.name, found.a, found.b) == ("2015/x", ['"a', "c", "f"], ["b", "d\u2028e", "g"])
    assert found.labels == pytest.approx([0.5, NAN, 1], nan_ok=True)


def test_windows_line_ends_and_a_last_empty_line_change_nothing():
    write_semeval("y", "x", labelled_rows(4))
    for path in Path("y").iterdir():
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n") + b"\r\n")
    assert rows_of(read_sets(["y"])[0]) == labelled_rows(4)


@pytest.mark.parametrize(
    ("file", "content", "cause"),
    [
        ("gs", "1\n2\n", "3 and 2 lines"),
        ("gs", "1\n2\n3\n4\n", "3 and 4 lines"),
        ("gs", "1\n9\n3\n", "9 is not from 0 to 5"),
        ("input", "a\tb\nc\nd\te\n", "line 2 has 1 tab"),
        ("input", "", "0 and 3 lines"),
    ],
)
def test_misaligned_semeval_files_are_refused(file, content, cause):
    write_semeval("y", "x", labelled_rows(3))
    Path(f"y/STS.{file}.x.txt").write_text(content)
    with pytest.raises(StsError, match=cause):
        read_sets(["y"])


def test_the_benchmark_has_ragged_rows():
    lines = 'main-news\tx\t2012\t0001\t4.5\t"a\tb\nmain-forums\tx\t2015\t0002\t0.000\tc\td\tu\tv\n'
    Path("sts-dev.csv.gz").write_bytes(gzip.compress(lines.encode()))
    (found,) = read_sets(["sts-dev.csv.gz"])
    assert (found.name, rows_of(found)) == ("sts-dev", [('"a', "b", 4.5), ("c", "d", 0)])


def test_entailment_is_3_and_none_is_2():
    Path("rte3_dev.xml").write_text(RTE)
    with zipfile.ZipFile("rte.zip", "w") as archive:
        archive.write("rte3_dev.xml")
    for found in read_sets(["rte3_dev.xml", "rte.zip"]):
        assert rows_of(found) == [
            ("Ann & Bo left.", "Bo left.", 3),
            ("It rained.", "It snowed.", 2),
        ]
        assert "PASCAL" in credit_and_terms(found.name)[0]
    Path("rte3_dev.xml").write_text(RTE[:-9])
    with pytest.raises(StsError, match="not RTE's XML"):
        read_sets(["rte3_dev.xml"])


def test_sets_of_one_name_are_told_apart_and_a_repeat_is_refused():
    for folder in "xy":
        Path(folder).mkdir()
        write_table(f"{folder}/t.csv", labelled_rows(6))
    assert len({each.name for each in read_sets(["x/t.csv", "y/t.csv"])}) == 2
    with pytest.raises(StsError, match="more than once"):
        read_sets(["x/t.csv", "x/t.csv"])


def test_overlap_ignores_order_case_and_punctuation():
    trained = Fingerprints.of(pair_hashes(["A dog runs.", "It rains"], ["a cat sits", "So?"]))
    hashes = pair_hashes(["A CAT sits!", "It rains", "Other"], ["a dog  runs", "A dog runs.", "x"])
    assert list(trained.has_pair(hashes)) == [True, False, False]
    assert list(trained.has_a_sentence(hashes)) == [True, True, False]


def test_the_public_sets_have_their_published_sizes(sts_data):
    def labelled(*paths):
        return sum(np.isfinite(x.labels).sum() for x in read_sets(sts_data / p for p in paths))

    assert labelled(*(f"semeval/{x}" for x in ("2012-train", 2012, 2013, 2014, 2015))) == 13_592
    assert labelled("semeval/2016") == 1_186
    assert labelled("stsbenchmark/sts-train.csv") == 5_749
    assert labelled("nltk_data/corpora/rte.zip") == 1_600
