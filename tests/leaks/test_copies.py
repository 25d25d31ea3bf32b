import html
import json
import re
import textwrap
import unicodedata

import pytest

from sts_lib import StsError
from tests.leaks.items import CODE, EXAM, IN_OTHER_SCRIPTS, ITEMS, PROBLEM, PROSE, page, passages

ALL = [*ITEMS, *IN_OTHER_SCRIPTS]
DISGUISES = {
    "capitals": str.upper,
    "no spaces": lambda x: "".join(x.split()),
    "wrapped": lambda x: textwrap.fill(x, 20),
    "no punctuation": lambda x: re.sub(r"[!-/:-@[-`{-~，。？]", "", x),
    "decomposed": lambda x: unicodedata.normalize("NFD", x),
    "wide letters": lambda x: re.sub("[a-z0-9]", lambda c: chr(ord(c[0]) + 0xFEE0), x),
    "soft hyphens": lambda x: x.replace("e", "e\xad"),
    "tags": lambda x: " ".join(f'<span class="w">{html.escape(w)}</span>' for w in x.split()),
    "entities": lambda x: "".join(f"&#{ord(c)};" for c in x),
    "links": lambda x: re.sub(r"[a-z]{6,}", r"[**\g<0>**](https://example.org/\g<0>)", x),
    "latex": lambda x: re.sub(r"\d+", r"$\\mathbf{\g<0>}$", x),
    "json": lambda x: json.dumps({"prompt": f"Answer this.\nQ: {x}\nA:"}),
    "line numbers": lambda x: "\n".join(f"{n} | {y}" for n, y in enumerate(x.split("\n"), 1)),
    "no end": lambda x: x[: -(len(x) // 4)],
    "no start": lambda x: x[len(x) // 4 :],
}


@pytest.fixture
def copies(softalign_2):
    def find(documents, items=ALL):
        return passages(softalign_2.leaks(documents, items, verbatim=True), documents)

    return find


def test_a_copy_is_given_with_its_place_in_characters(copies):
    assert copies(list(map(page, ALL))) == [(n, "verbatim", x) for n, x in enumerate(ALL)]


@pytest.mark.parametrize("disguise", DISGUISES)
def test_a_disguised_copy_is_found(copies, disguise):
    documents = [page(DISGUISES[disguise](item)) for item in ALL]
    assert [item for item, _, _ in copies(documents)] == list(range(len(ALL)))


@pytest.mark.parametrize(
    ("item", "text"),
    [
        (PROBLEM, PROBLEM.replace("48", "49")),
        (PROBLEM, PROBLEM.replace("48", "480")),
        (PROBLEM, PROBLEM.replace("does she keep", "can she keep")),
        (PROBLEM, PROBLEM[: len(PROBLEM) // 2]),
        (
            f"{PROSE} {PROSE[::-1]} It has 12 rooms in all.",
            f"{PROSE} {PROSE[::-1]} It has 13 rooms.",
        ),
        (f"{PROSE} It took two days.", f"{PROSE} It took six days."),
        (EXAM, EXAM.replace("insulin", "bile")),
        (EXAM, EXAM.replace("produces", "<b>never</b> produces")),
        ("What is the official language of Niger?", "What is the official language of Nigeria?"),
        ("Find the remainder when 7 divides 1234", "Find the remainder when 7 divides 12345"),
        (
            "Solve the equation 3x + 5 = 26 for the unknown.",
            "Solve the equation 3x - 5 = 26 for the unknown.",
        ),
        (
            "Strengths and weaknesses of the plan of reform?",
            "It has strengths and weaknesses of the plan.",
        ),
        (CODE, CODE.replace("<=", ">=")),
    ],
)
def test_a_text_that_differs_is_no_copy(copies, item, text):
    assert copies([page(text), page(item)], [item]) == [(0, "verbatim", item)]


def test_choices_may_get_labels(copies):
    item = "Which of these animals lays eggs?\nPlatypus\nBadger\nDolphin\nAntelope"
    text = "Which of these animals lays eggs? A. Platypus B. Badger C. Dolphin D. Antelope"
    assert copies([page(text)], [item]) == [(0, "verbatim", text)]


def test_wording_that_many_items_share_is_no_evidence(copies, caplog):
    template = "Read the question with care, and then answer it in one word, with no explanation. "
    questions = [EXAM, *PROSE.split(". "), *PROBLEM.split(". ")]
    stock = "Which of the following statements is true?"
    items = [*(template + question for question in questions), *[stock] * 6, "Why?", None]
    documents = [template + "What do bees collect from flowers?", stock, page(EXAM), "Why?"]
    assert copies(documents, items) == [(0, "verbatim", EXAM)]
    assert (
        "8 items too short to tell, and not searched for: 7, 8, 9, 10, 11, 12, 13, 14."
        in caplog.text
    )


def test_a_long_item_that_the_benchmark_repeats_is_found_each_time(copies):
    assert [item for item, _, _ in copies([page(PROSE)], [PROSE] * 9)] == list(range(9))


def test_an_excerpt_of_a_very_long_item_is_a_copy(softalign_2, caplog):
    item = " ".join(f"Entry {n} of the ledger lists {n * n} barrels." for n in range(400))
    found = softalign_2.leaks([page(item[5000:5700])], [item])
    assert found["kind"].to_pylist() == ["verbatim"]
    assert "1 item too long for the model" in caplog.text


def test_a_long_document_gives_each_copy_once_wherever_it_is_cut(copies, monkeypatch):
    monkeypatch.setattr("sts_lib.leaks.pieces.BLOCK_BYTES", 1)
    document = "".join(f"{PROSE} Señal {'é' * (n % 7)}{n}. " for n in range(1000))
    assert copies([document], [PROSE]) == [(0, "verbatim", PROSE)] * 1000


def test_a_copy_takes_little_of_the_punctuation_round_it(copies):
    assert copies(["(" * 600_000 + EXAM + ")" * 9]) == [(2, "verbatim", f"(((({EXAM})))")]


def test_more_copies_than_a_kernel_has_room_for(copies, monkeypatch):
    monkeypatch.setattr("sts_lib.leaks.spans._USUAL_ROOM", 2)
    assert copies([PROSE] * 5, [PROSE]) == [(0, "verbatim", PROSE)] * 5


def test_missing_and_invalid_texts(softalign_2):
    found = softalign_2.leaks([None, "", b"\xff\xe4 " + EXAM.encode()], [EXAM]).to_pylist()
    match = {"document": 2, "item": 0, "start": 3, "end": 3 + len(EXAM)}
    assert found == [match | {"kind": "verbatim", "score": 5}]
    assert softalign_2.leaks([], [EXAM]).column_names == list(found[0])


@pytest.mark.parametrize(
    ("items", "options", "message"),
    [
        ([], {}, "no items"),
        (["Yes", None], {}, "no item that is long enough"),
        ([EXAM] * 250_001, {}, "up to 250,000 items"),
        ([EXAM], {"min_score": 6}, "from 0 to 5"),
        ([EXAM], {"min_score": 4, "verbatim": True}, "takes no least score"),
    ],
)
def test_mistakes(softalign_2, items, options, message):
    with pytest.raises(StsError, match=message):
        softalign_2.leaks([EXAM], items, **options)


def test_a_copy_is_found_right_after_a_look_alike(copies):
    start = "def load(source, strict=True, encoding='ascii', fallback=None, buffers=()):\n"
    item = start.replace("load(source", "loads(text") + CODE.partition("\n")[2]
    assert copies([f"{start}    return None\n\n{item}"], [item]) == [(0, "verbatim", item)]
