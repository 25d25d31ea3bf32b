"""`sts dedup` and `sts mine` on files of records."""

import csv
import json
import shlex
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.command import record, refusal, rows, sts, write_files
from tests.mining.lists import RECORD_KEYWORDS, RECORD_OPTIONS, chat, labelled_records
from tests.released.unfinished import copy_unfinished_runs
from tests.stopping import ctrl_c_at_split

pytestmark = pytest.mark.usefixtures("in_a_new_folder")

ASK, SAME, OTHER = "Is the café open today?", "Is the café  open today?", "Where is my parcel?"
CALL = {"role": "assistant", "content": None, "tool_calls": [{"arguments": {"day": 1}}]}
CHATS = [
    {"messages": [*chat(ASK), CALL], "weight": 1},
    {"weight": 0.5, "messages": chat([{"type": "text", "text": OTHER}]), "tools": []},
    {"messages": chat(SAME), "source": {"a": 1}},
    {"messages": None},
    {},
]


def write_objects(name, objects):
    write_files(Path(), {name: "".join(json.dumps(each) + "\n" for each in objects)})


def objects_in(name):
    return list(map(json.loads, Path(name).read_text("utf-8").splitlines()))


@pytest.mark.parametrize("given", ["in.jsonl", "in.json"])
def test_a_chat_file_comes_out_as_it_went_in(given):
    write_objects("in.jsonl", CHATS)
    Path("in.json").write_text(json.dumps(CHATS, indent=1))
    told = sts("dedup", given, "-o", "kept.jsonl", "--rejected", "dropped.jsonl").stderr
    assert "5 rows in: 3 compared, 2 missing" in told
    kept = repr(CHATS[:2] + CHATS[3:])  # which tells 1 from 1.0, and shows the keys' order
    assert repr(objects_in("kept.jsonl")) == kept
    added = {"duplicate_of": 1, "duplicate_of_file": given, "duplicate_of_text": ASK, "score": 5}
    assert objects_in("dropped.jsonl") == [CHATS[2] | added]
    sts("dedup", given, "-o", "kept.json", "--output-format", "json", "--rejected", "dropped.csv")
    assert repr(json.loads(Path("kept.json").read_bytes())) == kept
    assert Path("dropped.csv").read_text("utf-8").startswith("messages,weight,tools,source,dupl")


def test_marked_rows_have_one_group_across_files_and_skip_malformed_lines():
    first = [{"messages": chat(text)} for text in (ASK, OTHER)]
    write_objects("in/part=a/1.jsonl", first)
    write_files(Path(), {"in/part=b/2.jsonl": f'\n{{}}\n{{"broken\n{json.dumps(CHATS[2])}\n'})
    sts("dedup", "in", "--mark", "-o", "out.jsonl")
    kept = {"duplicate": False, "score": None}
    assert objects_in("out.jsonl") == [
        first[0] | {"part": "a", "group": 1, **kept},
        first[1] | {"part": "a", "group": 2, **kept},
        {"part": "b", "group": 3, **kept},
        CHATS[2] | {"part": "b", "group": 1, "duplicate": True, "score": 5},
    ]


def test_the_message_gives_a_command_that_compares_every_field():
    lines = ["instruction,input,id", f"{ASK},{OTHER},1", f"Name a fruit.,{OTHER},2"]
    Path("my rows.csv").write_text("\n".join([*lines, f"{SAME},{OTHER},3"]), "utf-8")
    command = refusal("dedup", "my rows.csv", "-o", "kept", "--rejected", "dropped")
    sts(*shlex.split(command.splitlines()[-1])[1:])
    assert [row["id"] for row in rows("kept")] == ["1", "2"]
    (dropped,) = rows("dropped")
    assert (dropped["duplicate_of_instruction"], dropped["duplicate_of_input"]) == (ASK, OTHER)


def test_every_format_gives_the_rows_that_python_gives(softalign_2):
    given = labelled_records(30)
    write_objects("in.jsonl", given)
    pq.write_table(pa.Table.from_pylist(given), "in.parquet")
    with Path("in.csv").open("w", encoding="utf-8", newline="") as file:
        cells = (
            [x["id"], json.dumps(x["chat"]), json.dumps(x["meta"]), x["rating"]] for x in given
        )
        csv.writer(file).writerows([list(given[0]), *cells])
    expected = softalign_2.dedup(given, columns=["chat", "meta.note"], mark=True, **RECORD_KEYWORDS)
    for name in ("in.jsonl", "in.parquet", "in.csv"):
        job = ("dedup", name, *RECORD_OPTIONS, "--model", "softalign-2", "--mark", "--overwrite")
        told = sts(*job, "-o", "out").stderr
        assert [row["group"] - 1 for row in rows("out")] == expected["group"].to_pylist()
        assert f"'rating' is empty in {sum(x['rating'] is None for x in given)} rows" in told
    assert 0 < record("out")["kept"] < len(given)


def test_chats_are_mined_against_a_list_of_questions():
    write_objects("in.jsonl", CHATS)
    write_files(Path(), {"test.txt": f"Name a fruit.\n{OTHER}\n"})
    sts("mine", "in.jsonl", "--column", "messages", "--reference", "test.txt", "-o", "out")
    assert [(x["row1"], x["row2"], x["sentence1"]) for x in rows("out")] == [(2, 2, OTHER)]


def test_a_stopped_run_resumes_to_the_same_rows_and_only_with_its_own_options(in_cells):
    write_objects("in.jsonl", labelled_records(60))
    job = ("dedup", "in.jsonl", *RECORD_OPTIONS, "--mark", "-o")
    sts(*job, "unbroken.jsonl")
    with ctrl_c_at_split(4):
        sts(*job, "out.jsonl", status=1)
    assert "within was 'meta.label'" in refusal(*job, "out.jsonl", "--resume", "--within", "id")
    with ctrl_c_at_split(4):
        sts(*job, "out.jsonl", "--resume", status=1)
    sts(*job, "out.jsonl", "--resume")
    assert objects_in("out.jsonl") == objects_in("unbroken.jsonl")


def test_a_run_that_the_last_release_stopped_goes_on_with_its_own_vectors_and_rows():
    copy_unfinished_runs("v2")
    told = sts("dedup", "3.jsonl", "-o", "unique.jsonl", "--resume").stderr
    assert "Resuming after" in told
    assert [row["id"] for row in objects_in("unique.jsonl")] == [1, 2, 4]
