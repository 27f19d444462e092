"""Headless Chromium."""

import os
import shutil
from contextlib import contextmanager

FLAGS = (
    "--headless",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-dev-shm-usage",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
)


def chromium():
    from selenium import webdriver

    options = webdriver.ChromeOptions()
    for flag in FLAGS:
        options.add_argument(flag)
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    return webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver")))


def resize(browser, width, height):
    """A window cannot be made as narrow as a phone."""
    metrics = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)


def double_click(browser, element):
    """Both clicks land on one spot, whatever is there by then, and count as a pair however slow the machine is."""
    script = """
        arguments[0].scrollIntoView({block: "nearest"});
        const {x, y, width, height} = arguments[0].getBoundingClientRect();
        return {x: x + width / 2, y: y + height / 2};
    """
    spot = browser.execute_script(script, element)
    for count in (1, 2):
        for kind in ("mousePressed", "mouseReleased"):
            event = {"type": kind, "button": "left", "clickCount": count}
            browser.execute_cdp_cmd("Input.dispatchMouseEvent", event | spot)


def hold_enter(browser):
    key = {"key": "Enter", "windowsVirtualKeyCode": 13, "text": "\r"}
    for is_repeat in (False, True, True):
        browser.execute_cdp_cmd("Input.dispatchKeyEvent", key | {"type": "keyDown", "autoRepeat": is_repeat})
    browser.execute_cdp_cmd("Input.dispatchKeyEvent", key | {"type": "keyUp"})


@contextmanager
def offline(browser):
    def emulate(is_offline):
        conditions = {"offline": is_offline, "latency": 0, "downloadThroughput": -1, "uploadThroughput": -1}
        browser.execute_cdp_cmd("Network.emulateNetworkConditions", conditions)

    browser.execute_cdp_cmd("Network.enable", {})
    emulate(True)
    try:
        yield
    finally:
        emulate(False)
