"""`dedup` says what its threshold means, for the model that it used and no other."""

import pytest

from tests.command import EXAMPLES, sts

JOB = ("dedup", EXAMPLES.with_name("questions.txt"), "-o", "clean.txt")


@pytest.mark.parametrize(
    ("options", "told"),
    [
        ((), "about 2.5% of merges were wrong, and 66% of true duplicates were found."),
        (("--min-score", 4.125), "about 5.8% of merges were wrong, and 85% of"),
        (("--model", "softalign-2"), "about 13% of merges were wrong"),
        (("--model", "softalign-1"), "We have not measured what 4.5 means for softalign-1."),
        (("--min-score", 3), "We have not measured what 3 means for softalign-3."),
    ],
)
def test_dedup_tells_what_its_threshold_means(in_a_new_folder, options, told):
    message = sts(*JOB, *options).stderr
    assert told in message and "add --rejected FILE" in message
