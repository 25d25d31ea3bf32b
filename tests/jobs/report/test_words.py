"""The marked words in a real browser, on the page and as a notebook shows them."""

from pathlib import Path

import pytest
from selenium.webdriver import ActionChains, Keys

A = (
    "The old shop on the corner of our street sold fifteen sofas to a family from Lisbon during "
    "the long, wet weekend before the holidays."
)
B = (
    "During the long and rainy weekend before the holidays, the old store on our street corner "
    "sold 50 couches to a family from Lisbon."
)
PAIR = ":is(#dropped-side, .sts-why) .sts-pair"


@pytest.fixture(params=["report", "notebook"])
def page(request, page, softalign_2):
    page.resize(420)
    if request.param == "report":
        Path("in.tsv").write_text(f"s1\ts2\n{A}\t{B}\n")
        return page.report("in.tsv", "--model", "softalign-2")
    fragment = softalign_2.explain(A, B)._repr_html_()
    Path("cell.html").write_text(f'<meta charset="utf-8"><body class="ready">{fragment}', "utf-8")
    return page.open("cell.html")


def outlined(page):
    script = "getComputedStyle(x).outlineStyle !== 'none' && x.textContent"
    return list(filter(None, page.each(f"{PAIR} .sts-side span", script)))


def tips(page):
    found = page.each(f"{PAIR} .sts-side span", "getComputedStyle(x, '::after').content")
    return [tip for tip in found if tip != "none"]


def centre(page, selector):
    page.run("arguments[0].scrollIntoView({block: 'center'})", page.find(f"{PAIR} {selector}"))
    return page.find(f"{PAIR} {selector}")


def test_the_texts_wrap_and_a_partner_is_found_by_mouse_touch_and_keyboard(page):
    assert page.texts(f"{PAIR} p") == [A, B]
    assert page.run("return document.documentElement.scrollWidth") <= 420

    page.touch(f"{PAIR} .w11")
    page.wait(lambda: outlined(page) == ["sofas", "couches"])
    page.run("document.activeElement.blur()")

    ActionChains(page.browser, 0).move_to_element(centre(page, ".w2")).perform()
    assert outlined(page) == ["shop", "store"]
    (tip,) = tips(page)
    assert "store\u2069”: synonym" in tip

    ActionChains(page.browser, 0).move_to_element(centre(page, "li")).perform()
    assert outlined(page) == ["fifteen", "50"]

    ActionChains(page.browser, 0).move_to_element(centre(page, ".sts-side > b")).perform()
    step = Keys.RIGHT if page.texts("#examples") else Keys.TAB
    centre(page, ".w0").send_keys(step * 10)
    assert outlined(page) == ["fifteen", "50"]
    (tip,) = tips(page)
    assert "Number conflict. Cost " in tip


def tip_box(page):
    """Only the browser's own tools can measure a pseudo-element."""
    ask = page.browser.execute_cdp_cmd
    ask("DOM.getDocument", {})
    word = ask("Runtime.evaluate", {"expression": "document.activeElement"})["result"]["objectId"]
    (tip,) = ask("DOM.describeNode", {"objectId": word})["node"]["pseudoElements"]
    corners = ask("DOM.getBoxModel", {"backendNodeId": tip["backendNodeId"]})["model"]["border"]
    return dict(zip(("left", "top", "right", "bottom"), corners[:2] + corners[4:6], strict=True))


def test_a_tip_is_beside_its_word_and_on_the_screen_and_covers_no_cost(page):
    ActionChains(page.browser, 0).move_to_element(centre(page, ".sts-side > b")).perform()
    page.run("document.body.style.paddingBottom = '100vh'")
    last = len(page.texts(f"{PAIR} .sts-side span")) - 1
    cases = [(390, 0, "start"), (390, 8, "end"), (390, 30, "start"), (1400, last, "center")]
    for width, place, block in cases:
        page.resize(width, 500)
        script = "arguments[0].focus(); arguments[0].scrollIntoView({block: arguments[1]})"
        page.run(script, page.find(f"{PAIR} .w{place}"), block)
        tip, word, texts = tip_box(page), page.box(":focus"), page.box(f"{PAIR} .sts-texts")
        for start, end in (("left", "right"), ("top", "bottom")):
            assert max(tip[start] - word[end], word[start] - tip[end]) < 10
        assert texts["left"] <= tip["left"] < tip["right"] <= texts["right"] + 1
        assert -1 <= tip["top"] < tip["bottom"] <= min(texts["bottom"], 500) + 1
