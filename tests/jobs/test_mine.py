import csv
import io
import itertools
import json
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.command import record, refusal, rows, sts, write_files
from tests.mining.lists import QUESTIONS, families
from tests.stopping import ctrl_c_at_split

pytestmark = pytest.mark.usefixtures("in_a_new_folder")

LINES = QUESTIONS.read_text().splitlines()


def write_lines(name, texts):
    Path(name).write_text("".join(f"{text}\n" for text in texts))


def test_each_text_names_its_file_and_row(in_cells):
    lists = {"a.txt": families(900), "b.txt": ["", *families(20)], "c.txt": families(30)}
    for name, texts in lists.items():
        write_lines(name, texts)
    sts("mine", *lists, "-o", "out")
    found = rows("out")
    assert {row["file2"] for row in found} == set(lists)
    for row, side in itertools.product(found, "12"):
        assert lists[row[f"file{side}"]][row[f"row{side}"] - 1] == row[f"sentence{side}"]
    assert record("out")["pairs"] == len(found)
    assert record("out")["counts"]["problems"] == {"missing": 1}
    assert not record("out")["search"]["exact_search"]


def test_other_commands_reuse_the_scores(scored_pairs):
    printed = list(csv.DictReader(io.StringIO(sts("mine", QUESTIONS, "--min-score", 2.5).stdout)))
    sts("mine", QUESTIONS, "--min-score", 2.5, "-o", "mined")
    assert [x["sentence2"] for x in rows("mined")] == [x["sentence2"] for x in printed]
    scored_pairs.clear()
    sts("filter", "mined", "-o", "kept", "--no-conflicts", "--min-score", 4)
    assert 0 < len(rows("kept")) < len(printed)
    assert pq.read_table("kept").schema == pq.read_table("mined").schema
    sts("calibrate", "mined", "--draw", 3)
    assert sum(scored_pairs) == 0
    assert "Reusing" in sts("report", "mined").stderr


def test_dedup_keeps_every_column_and_says_what_each_dropped_row_repeats():
    texts = [*LINES, None, "long " * 3000]
    extra = [{"n": [number]} for number in range(len(texts))]
    table = pa.table({"extra": extra, "Question": texts, "score": range(len(texts))})
    pq.write_table(table, "in.parquet")
    told = sts("dedup", "in.parquet", "-o", "kept", "--rejected", "dropped").stderr
    assert "18 rows in: 16 compared, 1 missing, 1 too_long" in told
    dropped = {row["score"]: row for row in rows("dropped")}
    assert rows("kept") == [row for row in table.to_pylist() if row["score"] not in dropped]
    repeated = {row + 1: each["sts_duplicate_of"] for row, each in dropped.items()}
    assert repeated == {3: 1, 7: 1, 8: 6, 14: 13, 16: 15}
    assert all(
        x["sts_duplicate_of_text"] == texts[x["sts_duplicate_of"] - 1] for x in dropped.values()
    )
    assert record("kept")["rejected"] == {"duplicate": 5}


def test_leaks_are_found_and_a_list_stays_plain_text():
    write_lines("train.txt", ['=SUM(1), she said "twice"', *LINES])
    write_files(Path(), {"test.csv": "id,a,b\n1,How can I reset my password?,x y\n2,ragged\n"})
    job = ("dedup", "train.txt", "--reference", "test.csv", "-o", "clean.txt")
    assert "--reference-column" in refusal(*job)
    told = sts(*job, "--reference-column", "a", "--rejected", "leaks.jsonl").stderr
    assert "test.csv:3 is malformed" in told
    left = [line for line in Path("train.txt").read_text().splitlines() if "password" not in line]
    assert Path("clean.txt").read_text().splitlines() == left
    leaks = map(json.loads, Path("leaks.jsonl").read_text().splitlines())
    assert [(x["duplicate_of_file"], x["duplicate_of"]) for x in leaks] == [("test.csv", 1)] * 3


def test_a_reference_has_the_same_column_if_it_can_and_its_own_layout():
    header, answer = "question,answer\n", "It opens at nine.\n"
    files = {
        "in.csv": f"Title\n{header}When then?,{answer}",
        "same.csv": f"{header}Why so?,{answer}",
    }
    write_files(Path(), {**files, "plain.txt": answer})
    for reference in ("same.csv", "plain.txt"):
        job = ("dedup", "in.csv", "--column", "answer", "--skip-lines", 1, "--overwrite")
        sts(*job, "--reference", reference, "-o", "out")
        assert record("out")["rejected"] == {"duplicate": 1}


@pytest.mark.parametrize("template", ["Your order has shipped.", "Your order {} has shipped."])
def test_one_template_makes_neither_the_work_nor_the_output_quadratic(template, in_cells):
    write_lines("in.txt", map(template.format, range(3000)))
    told = sts("mine", "in.txt", "-o", "out", "--min-score", 2).stderr
    search = record("out")["search"]
    assert search["pairs_scored"] <= 10 * 3000
    assert 2999 <= record("out")["pairs"] <= 10 * 3000
    assert search["met_the_bound"] > 2900 or search["exact_copies"] == 2999
    assert ("against its 10 nearest" in told) == (search["last_candidate_passed"] > 0)


@pytest.mark.parametrize("command", ["mine", "dedup"])
def test_a_run_that_is_stopped_in_any_stage_resumes_to_the_same_rows(command, in_cells):
    write_lines("in.txt", families(500))
    job = (command, "in.txt", "-o")
    with ctrl_c_at_split(None) as calls:
        sts(*job, "unbroken")
    splits, stops = next(calls), 0
    while not Path("out").exists():
        with ctrl_c_at_split(3):
            sts(*job, "out", "--resume", status=int(3 * stops + 3 < splits))
        stops += 1
    assert stops == -(-splits // 3) > 4
    assert rows("out") == rows("unbroken")
    assert record("out")["search"] == record("unbroken")["search"]


def test_a_changed_reference_is_not_resumed_and_never_replaced():
    write_lines("test.txt", LINES[:3])
    job = ("dedup", QUESTIONS, "--reference", "test.txt", "-o")
    assert "holds, the input" in refusal(*job, "test.txt", "--overwrite")
    with ctrl_c_at_split(2):
        sts(*job, "out", status=1)
    write_lines("test.txt", LINES[:4])
    assert "test.txt changed" in refusal(*job, "out", "--resume")


def test_a_model_without_vectors_is_refused_before_any_work():
    assert "cannot embed or mine" in refusal("mine", QUESTIONS, "--model", "sagan-run1", "-o", "x")
    assert not list(Path().iterdir())
