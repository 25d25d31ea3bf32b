"""A report in a real browser, as a user would work it."""

import os
import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.wait import WebDriverWait

from tests.command import sts

_FLAGS = "headless disable-gpu disable-background-networking disable-component-update".split()
_ONCE_READY = """
const done = arguments[0];
const look = () => (document.body.classList.contains("ready") ? done() : setTimeout(look, 5));
look();
"""


@contextmanager
def chromium():
    program, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (program and driver):
        pytest.skip("chromium and chromedriver are not on the PATH")
    options = webdriver.ChromeOptions()
    options.binary_location = program
    for flag in _FLAGS + ["no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(f"--{flag}")
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as browser:
        yield browser


class Page:
    def __init__(self, browser):
        self.browser, self.run = browser, browser.execute_script
        self.resize(1400)
        self.emulate()

    def report(self, *arguments, input=None):
        sts("report", *arguments, "--overwrite", input=input)
        return self.open("report.html")

    def open(self, path):
        self.run("if (location.protocol === 'file:') sessionStorage.clear()")
        self.browser.get(Path(path).resolve().as_uri())
        self.browser.execute_async_script(_ONCE_READY)
        return self

    def reload(self):
        self.browser.refresh()
        self.browser.execute_async_script(_ONCE_READY)

    def resize(self, width, height=900):
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)

    def box(self, selector):
        return self.run("return arguments[0].getBoundingClientRect()", self.find(selector))

    def centre(self, selector):
        """Scroll the element to the middle of the screen, and return the point at its own."""
        self.run("arguments[0].scrollIntoView({block: 'center'})", self.find(selector))
        box = self.box(selector)
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def touch(self, selector, across=0, down=0):
        """Tap the middle of an element, or swipe from there by so many pixels."""
        x, y = self.centre(selector)
        steps = (0.25, 0.5, 1, 1) if across or down else ()
        moves = [("touchMove", [{"x": x + n * across, "y": y + n * down}]) for n in steps]
        for kind, points in [("touchStart", [{"x": x, "y": y}]), *moves, ("touchEnd", [])]:
            event = {"type": kind, "touchPoints": points}
            self.browser.execute_cdp_cmd("Input.dispatchTouchEvent", event)

    def press(self, *keys, shift=False):
        actions = ActionChains(self.browser, 0)
        if shift:
            actions.key_down(Keys.SHIFT).send_keys(*keys).key_up(Keys.SHIFT).perform()
        else:
            actions.send_keys(*keys).perform()

    def wait(self, condition):
        WebDriverWait(self.browser, 20, 0.02).until(lambda _: condition())

    def emulate(self, media="", **features):
        named = [{"name": k.replace("_", "-"), "value": v} for k, v in features.items()]
        settings = {"media": media, "features": named}
        self.browser.execute_cdp_cmd("Emulation.setEmulatedMedia", settings)

    def find(self, selector):
        return self.browser.find_element("css selector", selector)

    def each(self, selector, expression):
        """A JavaScript expression's value for every element `x` that the selector finds."""
        script = f"return [...document.querySelectorAll(arguments[0])].map((x) => {expression})"
        return self.run(script, selector)

    def texts(self, selector):
        return self.each(selector, "x.textContent")

    def text(self, selector):
        """With each run of spaces as one."""
        (text,) = self.texts(selector)
        return " ".join(text.split())

    def type(self, rule, number, then=Keys.ENTER):
        self.find(f"#{rule}-box").send_keys(Keys.CONTROL, "a", Keys.NULL, str(number), then)

    @property
    def kept(self):
        return int(self.text("#kept").replace(",", ""))

    def assert_quiet(self):
        """It has had no error, and has fetched nothing."""
        assert self.browser.get_log("browser") == []
        assert self.run("return performance.getEntriesByType('resource')") == []
