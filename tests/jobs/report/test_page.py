"""What the page says, in a real browser."""

import re
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from selenium.webdriver import Keys

import sts_lib
from tests.command import EXAMPLES, sts
from tests.evaluation.labelled import evaluation, labelled_rows, write_semeval, write_table

MARKUP = '</script><img src=x onerror="document.title=1"> {{ 7*7 }} <b>bold</b> &amp;'


def test_rows_conflicts_and_problems_are_counted(page, softalign_2):
    twice = "Rents rose by 40 euros.\tRents fell by 90 euros."
    Path("more.tsv").write_text(f"sentence1\tsentence2\n\tempty\nstray\n{twice}\n")
    page.report(EXAMPLES, "more.tsv", "--model", "softalign-2")
    assert [page.text(f"#{x}") for x in ("rows", "scored", "with-a-conflict")] == ["13", "11", "5"]
    assert page.texts("#problems :is(code, td)") == ["missing", "1", "malformed", "1"]
    assert page.texts("#conflicts .amount b") == ["1", "2", "2", "1", "0"]
    assert sum(map(int, page.texts("#bands .amount b"))) == 11
    assert not page.texts("#gold, .notice:not(.unscripted)")

    why = softalign_2.explain("The editor phoned the author.", "The author phoned the editor.")
    assert "also lowers a high score" in page.text("#conflicts > p")
    lowered = f"lowered from {why.score_before_conflicts:.2f}"
    assert lowered in page.texts("#swap_conflict .remarks span")


@pytest.mark.parametrize(
    ("options", "meaning"),
    [
        ([], "One text can stand for the other."),
        (["--model", "softalign-2"], "The same, or very nearly."),
        (["--score-column", "mine"], ""),
    ],
)
def test_the_page_says_what_its_own_scores_mean(page, options, meaning):
    page.report(write_table("in.csv", [("A dog", "A dog", 5)], "s1,s2,mine"), *options)
    assert page.text("#bands .meaning") == meaning
    assert bool(page.texts("#scale")) == (not options)
    assert ("Shared sentences" in page.texts("#terms dt")) == (not options)


def test_a_figure_is_never_rounded_across_a_threshold(page):
    scores = pa.array([3.996, 4.2, 4], pa.float32())
    pq.write_table(pa.table({"s1": ["a b c"] * 3, "s2": ["a x y"] * 3, "mine": scores}), "in")
    page.report("in", "--score-column", "mine")
    assert page.texts("#bands summary > b") == ["4 to under 4.5", "3 to under 4"]
    assert page.texts("#dropped-side .score") == ["3.99"]
    assert page.texts("#kept-side .score") == ["4.00", "4.20"]
    assert page.text("#dropped-side [data-column=overlap]") == "overlap 0.34"
    assert "The costs are of softalign-3’s own score" in page.text("#dropped-side .remarks")


def test_pairs_that_are_nearer_than_the_examples_are_counted(page):
    """Copies crowd the other three pairs that score 2.7 out of the sample."""
    rows = [("van", "van", 2.7)] * 9000 + [("van", "dog", x) for x in (2.7, 2.7, 2.7, 4.5)]
    write_table("in.csv", rows, "s1,s2,mine")
    page.report("in.csv", "--score-column", "mine", "--model", "softalign-1")
    page.type("max-overlap", 0.5)
    page.type("min-score", 2.6)
    assert page.texts("#kept-side .score") == ["4.50"]
    assert "1.91 away. The page’s sample lacks 3 pairs nearer" in page.text("#kept-side .remark")


def test_scores_off_the_scale_are_told_of(page):
    write_table("in.csv", [("a", "b", x) for x in [-1, 77, 78, *[3] * 120]], "s1,s2,mine")
    page.report("in.csv", "--score-column", "mine")
    assert "keeps the 2 pairs above it. No threshold here keeps the 1 pair below it" in page.text(
        "#off-the-scale"
    )
    page.type("min-score", 0)
    assert page.kept == 122


def test_mined_pairs_are_told_of_and_say_where_they_came_from(page):
    Path("a.txt").write_text("Nothing like it.\nThe museum closes at six on Sundays.\n")
    Path("b.txt").write_text("The museum closes at 6 on Sundays.\nIt rains.\n")
    sts("mine", "a.txt", "b.txt", "--min-score", 4.25, "-o", "mined")
    origins = ["a.txt, row 2", "b.txt, row 1"]
    page.report("mined")
    assert "Pairs that score under 4.25 are absent" in page.text("#mined")
    assert page.text("#command b") == "--min-score 4.25"
    assert page.texts("#kept-side .sts-side > small") == origins

    page.report("mined", "--columns", "sentence2", "sentence1", "--model", "softalign-1")
    assert re.search(r"softalign-3:\w+ scored under 4.25 are absent", page.text("#mined"))
    assert not page.texts(".absent")
    assert page.texts("#bands .sts-side > small") == origins[::-1]


def test_a_corpus_that_is_not_english_is_told_of(page):
    rows = [("我喜欢这本书", "这本书很好"), ("مرحبا بالعالم", "أهلا بالجميع"), ("A dog", "A cat")]
    page.report(write_table("in.csv", rows, "s1,s2"))
    assert "in 2 pairs (66.7%)" in page.text("#foreign")
    assert page.texts("#bands .tag").count("unknown words") == 2
    page.each("details", "x.open = true")
    directions = dict(page.each("#bands p[dir]", "[x.textContent, getComputedStyle(x).direction]"))
    assert directions == {text: "rtl" if text in rows[1] else "ltr" for x in rows for text in x}


def test_yes_and_no_are_shown_as_they_were_written(page):
    write_table("in.csv", [("A dog", "A cat", "Yes"), ("A dog", "The dog", "no")])
    page.report("in.csv", "--label", "label")
    assert "only yes or no" in page.text("#labels")
    assert page.text("#too_low .tag") == "label Yes: good"
    assert page.text("#too_high .tag") == "label no: not good"


def test_sentences_and_names_stay_text(page):
    name = f"<i>{'a' * 90}.parquet"
    rows = {"s1": [MARKUP], "s2": [f"<i>{MARKUP} {'x' * 900}"], "<u>": [3]}
    pq.write_table(pa.table(rows), name)
    page.resize(360)
    page.report(name, "--label", "<u>", "--score-column", "<u>")
    for part in ("#dropped-side", "#bands"):
        assert page.texts(f"{part} p[dir]") == rows["s1"] + rows["s2"]
    assert not page.texts("img, i, u, p[dir] b")
    assert page.browser.title == f"sts report: {name}"
    assert page.run("return document.documentElement.scrollWidth") <= 360


def test_an_evaluation_has_evaluates_figures_and_the_worst_errors(page):
    pairs = labelled_rows(60)
    write_semeval("year", "x", [*pairs[:24], ("a", "b", "")])
    write_semeval("year", "y", pairs[24:])
    page.report("year")
    figures = evaluation("year", "--resamples", 0)
    expected = [each["pearson"] for each in figures["sets"]] + [figures["overall"]["ALL"]]
    assert page.texts("[data-heading='Labelled pairs']") == ["24", "36", "60"]
    assert page.texts("[data-heading=Pearson]") == [
        f"{figure['models'][0]['value']:.3f}" for figure in expected
    ]
    a, b, gold = map(list, zip(*pairs, strict=True))
    errors = sts_lib.load().score(a, b) - gold
    assert page.texts("#too_high p[dir]")[0] == a[errors.argmax()]
    assert page.texts("#too_low p[dir]")[0] == a[errors.argmin()]


def test_a_model_that_gives_a_score_alone_has_one_slider_and_plain_texts(
    page, stand_in, monkeypatch
):
    monkeypatch.delattr(type(stand_in), "explain")
    stand_in.details = ()
    page.report(EXAMPLES, "--model", "stand-in")
    assert page.each("input", "x.id") == ["min-score-box", "min-score"]
    assert "The printer is out of paper." in page.texts("#bands p[dir]")
    assert page.texts("#kept-side p[dir]")
    assert not page.texts("p[dir] span, .sts-key, #conflicts, #overlap")


@pytest.mark.parametrize(
    ("content", "options"),
    [
        ("s1,s2\n", []),
        ("s1,s2,gold\na,,1\n", ["--label", "gold"]),
        ("s1,s2,gold\na,b,1\n", ["--label", "gold", "--model", "sagan-run1"]),
        ("s1,s2,mine\na,,80\n", ["--score-column", "mine"]),
    ],
)
def test_a_corpus_with_next_to_nothing_has_a_page(page, content, options):
    Path("in.csv").write_text(content)
    assert page.report("in.csv", *options).kept == 0


def test_right_to_left_and_unspaced_texts_are_laid_out_and_marked(page):
    rows = [
        ("iPhone الجديد يصل في 15 مارس.", "iPhone الجديد يصل في 20 مارس."),
        ("החתול ישן על הספה.", "החתול ישן על המיטה."),
        ("我每天晚上都读这本书。" * 4, "我每天早上都读这本书。" * 4),
        ("私は七時の電車で会社に行きます。", "私は八時のバスで会社に行きます。"),
        ("ฉันชอบกินข้าวผัดมาก" * 4, "ฉันชอบกินก๋วยเตี๋ยวมาก" * 4),
    ]
    page.resize(390)
    page.report(write_table("in.csv", rows, "s1,s2"), "--model", "multilingual-1")
    page.type("min-score", 0)
    page.find("#more-kept").click()
    facts = "[x.textContent, [x.dir, !!x.querySelector('span:not(.same)')]]"
    assert dict(page.each("#kept-side p[dir]", facts)) == {
        text: ["rtl" if row in rows[:2] else "ltr", True] for row in rows for text in row
    }
    assert page.run("return document.documentElement.scrollWidth") <= 390
    assert not page.texts("#foreign")

    page.centre("#kept-side p[dir=rtl]")
    page.find("#kept-side p[dir=rtl] span").click()
    first = page.box(":focus")
    page.press(Keys.LEFT)
    assert page.box(":focus")["right"] < first["left"]
