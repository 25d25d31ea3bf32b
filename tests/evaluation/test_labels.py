import json
import re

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


def test_commands_take_the_map(tmp_path):
    """Mapped words give all that their numbers give, and a reversed map reverses the figures."""
    rows = "s1,s2,label\n" + "A dog runs.,A dog is running.,{0}\nIt rains.,A cat sits.,{1}\n" * 3

    def figures(high, low, *options):
        write_files(tmp_path, {"in.csv": rows.format(high, low)})
        job = ("in.csv", "--label", "label", *options)
        (found,) = json.loads(sts("evaluate", *job, "--json", "--resamples", 0).stdout)["sets"]
        sts("report", *job, "-o", "page.html", "--overwrite")
        page = (tmp_path / "page.html").read_text("utf-8")
        return found["pearson"]["models"][0]["value"], re.findall(r">(-?\d\.\d{2,3})</td", page)

    for high, low, sign in ((5, 1, 1), (1, 5, -1)):
        words = ("--label-map", f"entailment={high}", "--label-map", f"neutral={low}")
        pearson, cells = figures("entailment", "neutral", *words)
        assert pearson == pytest.approx(sign) and f"{sign:.3f}" in cells
        assert (pearson, cells) == figures(high, low)


def test_a_last_column_of_0_and_1_is_the_label_where_there_is_no_header(tmp_path):
    write_files(tmp_path, {"in": "7\tA dog runs.\tIt runs.\t1\n8\tIt rains.\tA cat sits.\t0\n"})
    assert SetReader().open(["in"])[0].load().labels.tolist() == [5, 0]
