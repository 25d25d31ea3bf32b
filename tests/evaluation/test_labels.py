import numpy as np
import pyarrow as pa
import pytest

from sts_lib import StsError
from sts_lib.evaluation.datasets import SetReader
from sts_lib.evaluation.labels import parse_label_map, to_labels
from tests.command import sts, write_files

pytestmark = pytest.mark.usefixtures("in_a_new_folder")


@pytest.mark.parametrize(
    ("entries", "written", "expected"),
    [
        (["Same=5", "near = 2.5", "-="], ["same", " NEAR", "-", "1"], [5, 2.5, np.nan, 1]),
        (["same=1", "other=0"], ["same", "other"], [5, 0]),
        (["same=5", "other=1"], ["other"], [1]),
        (["0=5", "2=0"], [0, 2], [5, 0]),
    ],
)
def test_a_map_gives_labels_their_numbers(entries, written, expected):
    labels = to_labels(pa.array(written), None, parse_label_map(entries))
    assert labels == pytest.approx(expected, nan_ok=True)


@pytest.mark.parametrize("entries", [["same"], ["same=high"], ["=1"], ["a=1", "A=2"]])
def test_a_bad_map_is_refused(entries):
    with pytest.raises(StsError, match="--label-map"):
        parse_label_map(entries)


@pytest.mark.parametrize("command", [["evaluate"], ["report", "-o", "page.html"]])
def test_commands_take_the_map(command, tmp_path):
    rows = "A dog runs.,A dog is running.,entailment\nIt rains.,A cat sits.,neutral\n"
    write_files(tmp_path, {"in.csv": "s1,s2,label\n" + rows * 3})
    words = ("--label-map", "entailment=5", "--label-map", "neutral=1")
    sts(*command, "in.csv", "--label", "label", *words)


def test_a_last_column_of_0_and_1_is_the_label_where_there_is_no_header(tmp_path):
    write_files(tmp_path, {"in": "7\tA dog runs.\tIt runs.\t1\n8\tIt rains.\tA cat sits.\t0\n"})
    assert SetReader().open(["in"])[0].load().labels.tolist() == [5, 0]
