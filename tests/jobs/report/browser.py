"""A report in a real browser, as a user would work it."""

import os
import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest
from selenium import webdriver
from selenium.webdriver import Keys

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
        self.browser.get(Path(path).resolve().as_uri())
        self.browser.execute_async_script(_ONCE_READY)
        return self

    def resize(self, width):
        size = {"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": False}
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)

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

    def type(self, rule, number):
        self.find(f"#{rule}-box").send_keys(Keys.CONTROL, "a", Keys.NULL, str(number), Keys.ENTER)

    @property
    def kept(self):
        return int(self.text("#kept").replace(",", ""))

    def assert_quiet(self):
        """It has had no error, and has fetched nothing."""
        assert self.browser.get_log("browser") == []
        assert self.run("return performance.getEntriesByType('resource')") == []
