from pathlib import Path

import pyarrow.parquet as pq
import pytest

from tests.command import EXAMPLES, refusal, sts
from tests.corpus import corpus

pytestmark = pytest.mark.usefixtures("in_a_new_folder")


def test_the_page_does_not_grow_with_the_corpus():
    for count in (3000, 60_000):
        pq.write_table(corpus(count), "in.parquet")
        sts("report", "in.parquet", "-o", count)
    assert Path("60000").stat().st_size < 1.3 * Path("3000").stat().st_size


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "report.html exists"),
        (["-o", "."], "is a folder"),
        (["-o", EXAMPLES, "--overwrite"], "is, or holds, the input"),
        (["--overwrite", "--label", "id"], "The label 6 is not from 0 to 5"),
        (["--overwrite", "--scale", 1, 5], "Name them with --label"),
    ],
)
def test_a_mistake_is_one_message_and_spares_the_earlier_page(options, message):
    Path("report.html").write_text("earlier")
    assert message in refusal("report", EXAMPLES, *options)
    assert Path("report.html").read_text() == "earlier"
