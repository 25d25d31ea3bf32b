"""Choosing a threshold, in a real browser."""

from pathlib import Path

import pytest
from selenium.webdriver import ActionChains, Keys

import sts_lib
from tests.command import ROOT, record, sts
from tests.jobs.report.command_cases import run

CORPUS = ROOT / "examples/corpus.tsv"


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "report.html"
    sts("report", CORPUS, "--label", "label", "-o", path)
    return path


@pytest.fixture
def page(page, report):
    return page.open(report)


@pytest.fixture(scope="module")
def scored():
    """What the model says of each pair that has a score, with its label."""
    rows = [line.split("\t")[1:] for line in CORPUS.read_text("utf-8").splitlines()[1:]]
    a, b, labels = map(list, zip(*rows, strict=True))
    found = sts_lib.load().annotate(a, b).to_pylist()
    return [{**x, "label": y} for x, y in zip(found, labels, strict=True) if not x["problem"]]


def figures(page, side, selector=".score"):
    return [float(text) for text in page.texts(f"#{side}-side {selector}")]


def test_each_control_changes_the_count_to_what_the_command_keeps(page):
    counts = set()
    for control, keys in [
        ("#min-score", Keys.LEFT * 123),
        ("#no-conflicts", Keys.SPACE),
        ("#max-overlap", Keys.LEFT * 4),
        ("#min-a-in-b", Keys.RIGHT * 5),
        ("#min-b-in-a", Keys.RIGHT * 6),
        ("#min-score", Keys.END),
    ]:
        page.find(control).send_keys(keys)
        assert run(page.text("#command"))["kept"] == page.kept
        counts.add(page.kept)
    assert len(counts) == 6
    assert {record(output)["kept"] for output in Path().glob("kept-*")} == counts
    assert page.text("#command b") == (
        "--min-score 5 --max-overlap 0.8 --min-a-in-b 0.7 --min-b-in-a 0.75 --no-conflicts"
    )


@pytest.mark.parametrize(
    ("rule", "typed", "shown"),
    [
        ("min-score", "3.87", "3.87"),
        ("min-score", "3.876", "3.88"),
        ("min-score", "3,5", "3.50"),
        ("min-score", "3,5,1", "4.00"),
        ("min-score", "9", "5.00"),
        ("min-score", Keys.BACKSPACE, "4.00"),
        ("max-overlap", ".73", "0.75"),
        ("min-a-in-b", "0.4", "0.50"),
        ("min-a-in-b", Keys.UP * 2, "0.55"),
    ],
)
def test_a_box_shows_the_number_that_is_in_force(page, rule, typed, shown):
    page.type(rule, typed)
    assert (
        page.each(f"#{rule}-box", "x.value") == page.each(f"#{rule}", "x.ariaValueText") == [shown]
    )
    assert f"--{rule} {float(shown):g}" in page.text("#command")


@pytest.mark.parametrize("threshold", [2.5, 3.3, 4.1])
def test_the_examples_are_the_pairs_on_either_side_of_the_threshold(page, scored, threshold):
    page.type("min-score", threshold)
    scores = sorted(int(100 * row["score"]) / 100 for row in scored)
    assert figures(page, "kept") == [x for x in scores if x >= threshold][:4]
    assert figures(page, "dropped") == [x for x in scores[::-1] if x < threshold][:4]


def test_the_examples_follow_the_rule_that_was_moved_and_pass_the_others(page, scored):
    page.type("min-score", 3)
    page.type("max-overlap", 0.7)
    kept, dropped = (figures(page, x, "[data-column=overlap] b") for x in ("kept", "dropped"))
    assert kept == sorted(kept, key=lambda x: -round(20 * x + 0.49))
    assert max(kept) <= 0.7 < min(dropped)
    assert min(figures(page, "kept") + figures(page, "dropped")) >= 3
    dropped = sum(row["score"] >= 3 and row["overlap"] > 0.7 for row in scored)
    assert page.text("#max-overlap-drops") == f"Drops {dropped} pairs"

    page.type("max-overlap", 1)
    page.find("#no-conflicts").click()
    assert page.each("#dropped-side article", "!!x.querySelector('.conflict')") == [True] * 4
    assert not page.texts("#kept-side .conflict")


def test_precision_and_recall_follow_the_rules(page, scored):
    page.type("min-score", 2.2)
    page.type("max-overlap", 0.75)
    kept = [row["label"] for row in scored if row["score"] >= 2.2 and row["overlap"] <= 0.75]
    good = sum(row["label"] == "yes" for row in scored)
    assert page.text("#precision") == f"{kept.count('yes') / len(kept):.1%}"
    assert page.text("#recall") == f"{kept.count('yes') / good:.1%}"
    assert page.text(".judged") == (
        f"Precision {page.text('#precision')} ({kept.count('yes')} of {len(kept)} labelled pairs "
        f"kept are good) Recall {page.text('#recall')} ({kept.count('yes')} of {good} good pairs "
        "are kept)"
    )


def test_a_swipe_over_a_histogram_moves_only_the_page(page):
    page.resize(390, 700)
    command = page.text("#command")
    for chart, across in (("#min-score-chart", 0), ("#max-overlap-chart", 25)):
        page.centre(chart)
        top = page.box("h1")["y"]
        page.touch(chart, across, -90)
        page.wait(lambda top=top: page.box("h1")["y"] < top)
        assert page.text("#command") == command


def test_a_tap_or_a_drag_along_a_histogram_moves_its_rule(page):
    page.resize(390, 700)
    page.touch("#max-overlap-chart")
    page.wait(lambda: "--max-overlap 0.5" in page.text("#command"))
    page.touch("#min-score-chart", page.box("#min-score-chart")["width"] / 5, 4)
    page.wait(lambda: "--min-score 3.5" in page.text("#command"))

    mouse = ActionChains(page.browser, 0).click_and_hold(page.find("#min-score-chart"))
    mouse.move_by_offset(-180, 60).release().move_by_offset(90, -60).perform()
    page.press(Keys.RIGHT)
    assert "--min-score 0.01 " in page.text("#command")


FOCUS = """
const focused = document.activeElement, { x, y, width, height } = focused.getBoundingClientRect();
const holder = focused.closest(".track") ?? focused;
const shows = (at) => holder.contains(document.elementFromPoint(x + width / 2, at));
return [focused.id || focused.name, shows(y + 3) && shows(y + height - 3)];
"""


@pytest.mark.parametrize("width", [390, 1400])
def test_tab_takes_the_controls_in_the_order_shown_and_each_is_in_view(page, width):
    page.resize(width, 700)
    rules = ("min-score", "max-overlap", "min-a-in-b", "min-b-in-a")
    order = [name for rule in rules for name in (f"{rule}-box", rule)]
    order += ["no-conflicts", "copy", "line"]
    page.find("#min-score-box").click()
    for name in order[1:]:
        page.press(Keys.TAB)
        assert page.run(FOCUS) == [name, True]
    page.run("scrollBy(0, arguments[0])", page.box(".tabs")["y"] - 100)  # under the pinned panel
    for name in order[-2::-1]:
        page.press(Keys.TAB, shift=True)
        assert page.run(FOCUS) == [name, True]


@pytest.mark.parametrize(("width", "side"), [(390, "dropped"), (1400, "kept")])
def test_show_more_goes_on_from_the_first_new_pair(page, width, side):
    page.resize(width)
    page.type("min-score", 3.3)
    page.centre(f"#more-{side}")
    place, before = page.box(f"#more-{side}")["y"], figures(page, side)
    if width == 390:
        page.touch(f"#more-{side}")
    else:
        page.find(f"#more-{side}").send_keys(Keys.ENTER)
    page.wait(lambda: len(figures(page, side)) == 12)
    assert figures(page, side)[:4] == before
    first_new = f"#{side}-side article:nth-child(5):focus"
    assert page.box(first_new)["y"] == pytest.approx(place, abs=20)


def test_examples_that_are_far_from_the_line_say_so(page):
    page.type("min-score", 4.9)
    assert page.text("#kept-side .remark") == ""
    page.type("max-overlap", 0.35)
    page.find(".tabs [value='0']").click()
    distance = 4.9 - figures(page, "dropped")[-1]
    assert page.text("#dropped-side .remark") == (
        f"The first examples lie far from the line, up to {distance:.2f} away. "
        "No other pair is nearer."
    )


def test_the_click_that_leaves_a_box_counts(page):
    page.type("min-score", 3.5, then="")
    page.find("#dropped-side .sts-side span").click()
    assert page.texts("#dropped-side span:focus")
    page.type("min-score", 3.2, then="")
    page.find(".tabs [value='1']").click()
    assert page.each(".tabs :checked", "x.value") == ["1"]
    assert page.each("#min-score-box", "x.value") == ["3.20"]


def test_the_rules_outlast_a_reload(page):
    page.find("#no-conflicts").click()
    page.type("min-score", 3.21)
    page.type("max-overlap", 0.8)
    before = page.texts("#command, #kept, .sides")
    page.reload()
    assert page.texts("#command, #kept, .sides") == before
    assert page.text("#command b") == "--min-score 3.21 --max-overlap 0.8 --no-conflicts"


def test_the_button_copies_the_command(page):
    page.type("min-score", 3.5)
    page.find("#copy").click()
    page.run("document.body.append(document.createElement('textarea'))")
    page.find("textarea").send_keys(Keys.CONTROL, "v")
    assert page.each("textarea", "x.value") == page.texts("#command")
    assert page.text("#copy") == "Copied"


@pytest.mark.parametrize("width", [320, 700, 1400])
def test_nothing_is_cut_off(page, width):
    page.resize(width)
    page.each("details", "x.open = true")
    assert page.run("return document.documentElement.scrollWidth") <= width
    boxes = "p, pre, td, th, summary, article, .panel"
    assert not any(page.each(boxes, "x.scrollWidth > x.clientWidth + 1 && x.outerHTML"))


@pytest.mark.parametrize(
    "medium", [{"media": "print"}, {"forced_colors": "active"}, {"prefers_contrast": "more"}]
)
def test_charts_and_marks_need_no_background_and_no_hue(page, medium):
    def style(selector, *names):
        values = ", ".join(f"getComputedStyle(x).{name}" for name in names)
        return tuple(page.each(selector, f"[{values}]")[0])

    page.emulate(**medium)
    assert min(page.each("#min-score-chart :not(.line)", "x.getBBox().height")) > 0
    assert style("#min-score-chart .dropped", "fill") == ("none",)
    assert style("#min-score-chart .kept", "fill") != ("none",)
    kinds = (f".sts-key .{x}" for x in ("same", "similar", "replaced", "unmatched", "opposed"))
    assert len({style(kind, "textDecorationLine", "textDecorationStyle") for kind in kinds}) == 5
