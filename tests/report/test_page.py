"""The page, in a real browser."""

import os
import shlex
import shutil
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from selenium import webdriver
from selenium.webdriver import Keys

import sts_lib
from tests.command import EXAMPLES, record, sts
from tests.evaluation.labelled import evaluation, labelled_rows, write_semeval, write_table

pytestmark = pytest.mark.usefixtures("in_a_new_folder")

MARKUP = '</script><img src=x onerror="document.title=1"> {{ 7*7 }} <b>bold</b> &amp;'


@pytest.fixture(scope="module")
def browser():
    chromium, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (chromium and driver):
        pytest.skip("chromium and chromedriver are not on the PATH")
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    flags = "headless disable-gpu disable-background-networking disable-component-update".split()
    for flag in flags + ["no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(f"--{flag}")
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as chrome:
        yield chrome


@pytest.fixture
def show(browser):
    def show(*arguments):
        sts("report", *arguments, "--overwrite")
        browser.get(Path("report.html").resolve().as_uri())
        browser.execute_script("document.querySelectorAll('details').forEach(x => x.open = true)")
        return lambda selector: browser.find_elements("css selector", selector)

    yield show
    assert browser.get_log("browser") == []
    assert browser.execute_script("return performance.getEntriesByType('resource')") == []


def test_the_controls_count_what_their_command_keeps(show):
    write_table("my pairs.csv", labelled_rows(900), "sentence1,sentence2,shared")
    find = show("my pairs.csv", EXAMPLES, "--columns", "sentence1", "sentence2")
    counts = set()
    for control, keys in [
        ("#min-score", Keys.LEFT * 23),
        ("#no-conflicts", Keys.SPACE),
        ("#max-overlap", Keys.LEFT * 4),
        ("#min-score", Keys.HOME),
        ("#max-overlap", Keys.END),
        ("#min-score", Keys.END),
    ]:
        find(control)[0].send_keys(keys)
        sts(*shlex.split(find("pre")[0].text)[1:], "--overwrite")
        assert find("#kept")[0].text == f"{record('kept')['kept']:,}"
        counts.add(record("kept")["kept"])
    assert len(counts) == 6


def test_counts_and_examples(show):
    Path("more.tsv").write_text("sentence1\tsentence2\n\tempty\nstray\n")
    find = show(EXAMPLES, "more.tsv")
    assert [find(f"#{name}")[0].text for name in ("rows", "scored")] == ["12", "10"]
    assert find("#problems")[0].text.split() == ["missing", "1", "malformed", "1"]
    assert find("#conflicts")[0].text.split()[1::3][:4] == ["1"] * 4
    assert len(find("#examples svg")) == len(find("#examples article")) >= 10
    assert not find("#gold")


def test_sentences_and_names_stay_text(show, browser):
    pq.write_table(pa.table({"s1": [MARKUP], "s2": [f"<i>{MARKUP}"], "<u>": [3]}), "<i>.parquet")
    find = show("<i>.parquet", "--label", "<u>", "--score-column", "<u>")
    assert [text.text for text in find(".texts p")[:2]] == [MARKUP, f"<i>{MARKUP}"]
    assert not find("img, i, u, .texts b")
    assert browser.title == "sts report: <i>.parquet"


@pytest.mark.parametrize("width", [360, 1400])
def test_nothing_sticks_out(show, browser, width):
    write_table("a" * 90 + ".csv", [*labelled_rows(50), ("word " * 400, "x" * 900, 1)])
    size = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
    show("a" * 90 + ".csv", "--label", "label")
    assert browser.execute_script("return document.documentElement.scrollWidth") <= width


def test_an_evaluation_has_evaluates_figures_and_the_worst_errors(show):
    pairs = labelled_rows(200)
    write_semeval("year", "x", [*pairs[:80], ("a", "b", "")])
    write_semeval("year", "y", pairs[80:])
    find, figures = show("year"), evaluation("year", "--resamples", 0)
    expected = [each["pearson"] for each in figures["sets"]] + [figures["overall"]["ALL"]]
    assert [row.text.split()[-4:-2] for row in find("#gold tr")[1:]] == [
        [count, f"{figure['models'][0]['value']:.3f}"]
        for count, figure in zip(("80", "120", "200"), expected, strict=True)
    ]
    a, b, gold = map(list, zip(*pairs, strict=True))
    worst = abs(sts_lib.load().score(a, b) - gold).argmax()
    assert find("#gold .texts p")[0].text == a[worst]


@pytest.mark.parametrize(
    ("content", "options"),
    [
        ("s1,s2\n", []),
        ("s1,s2,gold\na,,1\n", ["--label", "gold"]),
        ("s1,s2,gold\na,b,1\n", ["--label", "gold", "--model", "sagan-run1"]),
        ("s1,s2,mine\na,b,80\n", ["--score-column", "mine"]),
    ],
)
def test_a_corpus_with_next_to_nothing_has_a_page(show, content, options):
    Path("in.csv").write_text(content)
    assert show("in.csv", *options)("#kept")[0].text == "0"
