"""The marked words in a real browser, on the page and as a notebook shows them."""

from pathlib import Path

import pytest
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.wait import WebDriverWait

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
        return page.report("in.tsv")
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

    box = page.run("return arguments[0].getBoundingClientRect()", centre(page, ".w11"))
    touch = [{"x": box["x"] + 5, "y": box["y"] + 5}]
    for kind, points in (("touchStart", touch), ("touchEnd", [])):
        event = {"type": kind, "touchPoints": points}
        page.browser.execute_cdp_cmd("Input.dispatchTouchEvent", event)
    WebDriverWait(page.browser, 20, 0.02).until(lambda _: outlined(page) == ["sofas", "couches"])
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
