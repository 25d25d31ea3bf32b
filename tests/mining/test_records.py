"""Rows of several fields, chats, groups and preferences, through `Model`."""

import itertools
import logging

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import sts_lib
from sts_lib.mining import spellings
from sts_lib.mining.records import MAX_TURNS
from tests.mining.lists import (
    RECORD_KEYWORDS,
    all_scores,
    chat,
    families,
    keep_the_first,
    labelled_records,
)

ASK, SAME, OTHER = "Is the shop open today?", "is the shop open today", "Where is my parcel?"
LONG = "word " * 200_000
COLUMNS = ["chat", "meta.note"]


def repeated(model, *lists, **options):
    return model.dedup(*lists, **options)["duplicate_of"].to_pylist()


def pairs_of(table):
    return set(zip(table["index1"].to_pylist(), table["index2"].to_pylist(), strict=True))


def lowest_scores(model, rows):
    """A plain loop over all pairs of `labelled_records`. Rows that cannot match score 0."""
    turns = [[*(x["content"] for x in row["chat"][::2]), row["meta"]["note"] or ""] for row in rows]
    texts = sorted({text for each in turns for text in each})
    scores = all_scores(model, texts, texts, without_conflicts=True)
    np.fill_diagonal(scores, 5)
    places, lowest = [list(map(texts.index, each)) for each in turns], np.zeros((len(rows),) * 2)
    for a, b in itertools.product(range(len(rows)), repeat=2):
        if len(turns[a]) == len(turns[b]) and rows[a]["meta"]["label"] == rows[b]["meta"]["label"]:
            lowest[a, b] = scores[places[a], places[b]].min()
    return lowest


def test_the_best_row_of_each_set_is_kept_as_a_plain_loop_keeps_it(softalign_2):
    rows = labelled_records(15) + labelled_records(15)[::-1]
    rows = [
        {**row, "rating": rows[number * 7 % len(rows)]["rating"]} for number, row in enumerate(rows)
    ]
    scores = lowest_scores(softalign_2, rows)
    order = sorted(range(len(rows)), key=lambda row: -(rows[row]["rating"] or -9))
    expected = keep_the_first(scores[np.ix_(order, order)], 4)
    found = softalign_2.dedup(rows, columns=COLUMNS, mark=True, **RECORD_KEYWORDS).to_pylist()
    assert [found[row]["duplicate"] for row in order] == [x is not None for x in expected]
    assert {4 <= x["score"] < 5 for x in found if x["duplicate"]} == {True, False}
    for row, verdict in enumerate(found):
        kept = verdict["duplicate_of"]
        assert verdict["group"] == (row if kept is None else kept)
        if kept is not None:
            assert order.index(kept) < order.index(row)
            assert not found[kept]["duplicate"]
            assert verdict["score"] == scores[row, kept]


def test_every_kind_of_table_gives_the_same_rows(softalign_2):
    rows = labelled_records(20)
    table = pa.Table.from_pylist(rows)
    expected = softalign_2.dedup(rows, columns=COLUMNS, **RECORD_KEYWORDS)
    frame = pd.DataFrame(rows).astype({"id": "category"})
    for given in (table, table.to_pandas(), frame, iter(rows)):
        assert softalign_2.dedup(given, columns=COLUMNS, **RECORD_KEYWORDS).equals(expected)


def test_empty_lists_and_empty_columns_are_no_mistake(softalign_2):
    options = {"columns": ["a", "b"], "within": "shop"}
    frame = pd.DataFrame({"a": [ASK, SAME], "b": np.nan, "shop": pd.Categorical([1, 1])})
    assert repeated(softalign_2, frame, **options) == [None, 0]
    assert repeated(softalign_2, frame, [], **options) == [None, None]
    assert repeated(softalign_2, frame[:0], **options) == repeated(softalign_2, [], **options) == []


def test_json_that_is_nested_too_deeply_is_a_text(softalign_2):
    deep = '[{"role": "user", "content": [' + '{"a":' * 600 + "1" + "}" * 600 + "]}]"
    assert softalign_2.dedup([{"a": deep, "b": ASK}], columns=["a", "b"])["problem"].null_count == 1


def part(text):
    return {"type": "text", "text": text}


def image(name):
    return {"type": "image_url", "image_url": {"url": name}}


SHAREGPT = {"keys": ("from", "value"), "roles": ("human", "gpt")}


@pytest.mark.parametrize(
    ("first", "second", "are_duplicates"),
    [
        ({"a": ASK, "b": OTHER}, {"a": SAME, "b": OTHER}, True),
        ({"a": ASK, "b": OTHER}, {"a": OTHER, "b": ASK}, False),
        ({"a": ASK, "b": OTHER}, {"a": "Name a fruit.", "b": OTHER}, False),
        ({"a": ASK, "b": "It costs $5."}, {"a": ASK, "b": "It costs $6."}, False),
        ({"a": ASK, "b": " "}, {"a": SAME}, True),
        ({"a": ASK, "b": ""}, {"a": ASK, "b": OTHER}, False),
        ({"a": ASK, "b": LONG}, {"a": SAME, "b": LONG}, True),
        ({"a": ASK, "b": LONG + "x"}, {"a": ASK, "b": LONG + "y"}, False),
        ({"a": ASK, "b": 7}, {"a": SAME, "b": "7"}, True),
        ({"a": [ASK, OTHER], "b": ""}, {"a": f"{SAME}\n{OTHER}"}, True),
        ({"a": chat(ASK, OTHER), "b": ""}, {"a": chat(SAME, OTHER, **SHAREGPT)}, True),
        ({"a": chat(ASK, OTHER), "b": ""}, {"a": chat(OTHER, ASK)}, False),
        ({"a": chat(ASK, OTHER), "b": ""}, {"a": chat(ASK)}, False),
        ({"a": chat(ASK, OTHER), "b": ""}, {"a": chat(ASK), "b": OTHER}, False),
        ({"a": chat(ASK), "b": ""}, {"a": SAME}, True),
        ({"a": chat([part(ASK)]), "b": ""}, {"a": chat(SAME)}, True),
        (
            {"a": chat([part(ASK), image("1")]), "b": ""},
            {"a": chat([image("1"), part(SAME)])},
            True,
        ),
        (
            {"a": chat([part(ASK), image("1")]), "b": ""},
            {"a": chat([part(ASK), image("2")])},
            False,
        ),
    ],
)
def test_every_field_and_turn_must_match(first, second, are_duplicates, softalign_2):
    expected = [None, 0 if are_duplicates else None]
    assert repeated(softalign_2, [first, second], columns=["a", "b"]) == expected


def test_a_row_that_cannot_be_scored_is_kept_and_named(softalign_2):
    rows = [
        {"a": None, "b": ""},
        {"a": LONG, "b": ""},
        {"a": ASK, "b": "\ud800"},
        {"a": chat(*[ASK] * MAX_TURNS), "b": ASK},
        {"a": chat(*["word " * 2000] * 20)},
        {"a": chat([image("1")])},
        None,
        {"a": chat("")},
    ]
    found = softalign_2.dedup(rows * 2, columns=["a", "b"])
    assert found["duplicate_of"].null_count == len(found)
    problems = ["missing", "too_long", "invalid_utf8", "too_long", "too_long", *["missing"] * 3]
    assert found["problem"].to_pylist() == problems * 2


def test_a_pair_has_its_lowest_score_and_the_flags_of_all_its_fields(softalign_2):
    a, b = ("It costs $5.", ASK), ("It costs $6.", OTHER)
    rows = [dict(zip("ab", each, strict=True)) for each in (a, b, a)]
    found = softalign_2.mine(rows, columns=["a", "b"], top=1).to_pylist()
    assert [(x["score"], x["number_conflict"]) for x in found] == [
        (softalign_2.score(a, b).min(), True),
        (5, False),
    ]
    assert found[0]["sentence2"] == "\n".join(b)


def test_roles_choose_the_turns(softalign_2, caplog):
    chats = [[{"role": "system", "content": x}, *chat(ASK)] for x in ("Be brief.", "Speak French.")]
    assert repeated(softalign_2, chats) == repeated(softalign_2, chats, role="gpt") == [None, 0]
    assert repeated(softalign_2, chats, role=["user", "system"]) == [None, None]
    assert repeated(softalign_2, ["Speak French."], chats, role="system") == [1]
    with caplog.at_level(logging.WARNING):
        assert repeated(softalign_2, chats, role="usr") == [None, None]
    assert "'assistant', 'system', 'user'" in caplog.text


def test_paths_lead_into_objects_lists_and_maps(softalign_2):
    rows = [{"x.y": {"z": [{"q": text}, {"q": OTHER}]}} for text in (ASK, SAME, "Name a fruit.")]
    for table in (rows, pa.Table.from_pylist(rows)):
        for path, last in (("x.y.z.q", None), ("x.y.z.0.q", None), ("x.y.z.-1.q", 0)):
            assert repeated(softalign_2, table, columns=path) == [None, 0, last]
    maps = pa.array([{"q": ASK}, {"q": SAME}, {}], pa.map_(pa.string(), pa.string()))
    assert repeated(softalign_2, pa.table({"m": maps}), columns="m.q") == [None, 0, None]


@pytest.mark.parametrize(
    "values",
    [
        [1, 3, 2],
        ["9", "10", "N/A"],
        [float("nan"), -2.5, None],
        ["2024-01-31", "2024-02-01", ""],
        [2**62, 2**62 + 1, 5],
        [False, True, True],
        list(pd.to_datetime(["2023-12-31", "2024-01-01", "2001-01-01"])),
    ],
)
def test_the_highest_value_is_preferred(values, softalign_2):
    rows = [{"text": x, "value": value} for x, value in zip([ASK, ASK, SAME], values, strict=True)]
    assert repeated(softalign_2, rows, prefer="value") == [1, None, 1]


def test_the_longest_is_preferred(softalign_2):
    assert repeated(softalign_2, [SAME, ASK, None, ASK], prefer_longest=True) == [1, None, None, 1]


def test_a_reference_has_its_own_columns_and_groups(softalign_2):
    rows = [{"q": SAME, "a": OTHER, "shop": shop} for shop in (1, 2, 1)]
    reference = [{"x": text, "y": OTHER, "shop": "1"} for text in ("Name a fruit.", ASK)]
    options = {"columns": ["q", "a"], "reference_columns": ["x", "y"], "within": "shop"}
    found = softalign_2.dedup(rows, reference, mark=True, **options)
    assert found["duplicate_of"].to_pylist() == [1, None, 1]
    assert found["group"].to_pylist() == [4, 1, 4]


def test_cells_search_small_groups_exactly_and_large_ones_well(softalign_2, request):
    texts = list(dict.fromkeys(families(700)))
    shops = [0 if number % 3 else 1 + number % 200 for number in range(len(texts))]
    table = pa.table({"text": texts, "shop": shops})
    exact = pairs_of(softalign_2.mine(table, within="shop", top=1))
    near = pairs_of(softalign_2.mine(table, within="shop"))
    assert near == {(a, b) for a, b in pairs_of(softalign_2.mine(texts)) if shops[a] == shops[b]}
    request.getfixturevalue("in_cells")
    found = pairs_of(softalign_2.mine(table, within="shop", top=1))
    assert all(shops[a] == shops[b] for a, b in found)
    assert {x for x in found if shops[x[0]]} == {x for x in exact if shops[x[0]]} != set()
    assert len(found & near) > 0.95 * len(exact & near) > 100
    only_small = table.filter(np.array(shops) > 0)
    assert len(softalign_2.mine(only_small, within="shop", top=1)) == sum(
        shops[a] > 0 for a, _ in exact
    )


def test_a_preamble_that_many_rows_share_hides_no_pair_and_adds_none(softalign_2, in_cells):
    texts = families(80)
    preamble = "You are a patient helper in a large library. Answer every visitor in full. " * 3
    longer = [preamble + text for text in texts]
    plain = pairs_of(softalign_2.mine(texts))
    wanted = {(a, b) for a, b in plain if softalign_2.score(longer[a], longer[b])[0] >= 4}
    found = softalign_2.mine(longer)
    assert pairs_of(found) >= wanted
    assert len(wanted) > 100
    words = [set(text.split()) for text in texts]
    assert all(len(words[a] & words[b]) > 1 for a, b in pairs_of(found))


def test_a_preamble_changes_no_verdict(softalign_2):
    texts, preamble = families(60), "You are a patient helper. Answer in full!\nlook(up)\n"
    verdicts = [
        softalign_2.dedup([start + text for text in texts], min_score=4).drop(
            ["text", "duplicate_of_text"]
        )
        for start in ("", preamble)
    ]
    assert verdicts[0].equals(verdicts[1])
    assert 50 < verdicts[0]["score"].null_count < len(texts) - 50
    others = ["Reply in French. Be very brief with everyone.\n" + text for text in texts]
    both = repeated(softalign_2, [*others, preamble, *(preamble + text for text in texts)])
    assert all(kept is None or kept > len(others) for kept in both[len(others) :])


@pytest.mark.parametrize(
    "twins", [("delivery", "delivvery"), ("1990", "nineteen ninety"), ("Received", "Recieved")]
)
def test_twins_that_the_vectors_miss_are_found_by_their_spelling(twins, softalign_2):
    others = [*families(200), *map(str, range(1900, 1990))]
    assert repeated(softalign_2, [twins[0], *others, twins[1]])[-1] == 0


@pytest.mark.parametrize(
    ("words", "digits"),
    [
        ("two hundred and five cats", "205 cats"),
        ("twenty twenty-four", "2024"),
        ("two thousand three hundred", "2,300"),
        ("one million two hundred thousand", "1200000"),
        ("six forty-five", "6:45"),
        ("seventeen and one", "17 and 1"),
    ],
)
def test_numbers_are_spelled_as_digits(words, digits):
    first, second = spellings.spelling_vectors(pa.array([words, digits]))
    assert first.tolist() == second.tolist()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "any of 'a', 'b'"),
        ({"columns": "c"}, "no column 'c'"),
        ({"columns": [1]}, "by a string"),
        ({"columns": "n"}, "holds int64, not text"),
        ({"columns": "a.b"}, "None of the first rows has a value at 'a.b'"),
        ({"columns": "a" + ".b" * 17}, "16 steps"),
        ({"columns": "a", "role": "user"}, "`role` is for chats"),
        ({"columns": "a", "prefer": "n", "prefer_longest": True}, "not both"),
        ({"columns": ["a", "b"], "reference": [ASK], "reference_columns": "a"}, "as many columns"),
        ({"columns": "a", "reference": [ASK], "within": "n"}, "reference needs 'n'"),
    ],
)
def test_mistakes_are_refused(options, message, softalign_2):
    with pytest.raises(sts_lib.StsError, match=message):
        softalign_2.dedup([{"a": ASK, "b": OTHER, "n": 1}], **options)
