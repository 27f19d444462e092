"""The server's page in a browser, and a server with the studio's voices."""

import json
import os
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

from selenium.webdriver import ActionChains, Keys

from tests.support import studio
from tests.support.outside import ROOT
from tests.support.plugins import install
from tests.support.processes import serving, until

GATED = "This comes first. Then the gate opens."


class Page:
    def __init__(self, browser, server):
        self.browser = browser
        browser.get_log("browser")
        browser.get(server.url)

    def __getitem__(self, name):
        return self.browser.find_element("id", name)

    def all(self, selector):
        return self.browser.find_elements("css selector", selector)

    def texts(self, selector):
        """In one call, as the page may change between two."""
        script = "return [...document.querySelectorAll(arguments[0])].map(each => each.textContent)"
        return self.browser.execute_script(script, selector)

    def type(self, name, text):
        self[name].send_keys(Keys.CONTROL, "a")
        self[name].send_keys(Keys.DELETE, text)

    def search(self, words):
        self.type("search", words)
        until(lambda: self["voice"].get_attribute("aria-busy") != "true")

    def press_ctrl_enter(self):
        ActionChains(self.browser).key_down(Keys.CONTROL).send_keys(Keys.ENTER).key_up(Keys.CONTROL).perform()

    def is_in_view(self, element):
        script = "const {top, bottom} = arguments[0].getBoundingClientRect(); return top >= 0 && bottom <= innerHeight"
        return self.browser.execute_script(script, element)

    def press(self, *keys):
        ActionChains(self.browser).send_keys(*keys).perform()
        return self.browser.switch_to.active_element

    @property
    def voices(self):
        return [text.partition(" — ")[0] for text in self.texts("#voice option")]

    @property
    def controls(self):
        return [name for name in ("instructions", "speed", "lang", "seed") if self[name].is_displayed()]

    @property
    def position(self):
        return float(self.all(".position")[0].get_property("value"))

    def begin(self, text):
        self.browser.execute_script("arguments[0].value = arguments[1]", self["text"], text)
        self["speak"].click()

    def speak(self, text):
        """Returns when the take has ended."""
        count = len(self.all(".take"))
        self.begin(text)
        until(lambda: self.texts(".keep") == ["Save"] * (count + 1))

    def refusal(self, text):
        self.begin(text)
        return until(lambda: self["problem"].text)

    def save(self, index=0):
        """The one file that comes of it."""
        folder = Path("saved").resolve()
        shutil.rmtree(folder, ignore_errors=True)
        behaviour = {"behavior": "allow", "downloadPath": str(folder)}
        self.browser.execute_cdp_cmd("Browser.setDownloadBehavior", behaviour)
        self.all(".keep")[index].click()
        [file] = until(lambda: [each for each in folder.glob("*.wav") if each.stat().st_size])
        return file


@contextmanager
def studio_server(folder, *flags):
    if not any(folder.glob("studio*")):
        install(folder, "studio", (*studio.ENTRY_POINTS, studio.REMOTE))
    kept = {name: value for name, value in os.environ.items() if not name.startswith("TTS_")}
    own = dict.fromkeys(("STUDIO", "TTS_HOME", "HF_HUB_CACHE"), str(folder))
    own["PYTHONPATH"] = os.pathsep.join([str(folder), str(ROOT)])
    with serving("-v", "ada", *flags, env=kept | own, stderr=subprocess.DEVNULL) as server:
        server.gate = folder / "gate"
        server.speaker = lambda: json.loads((folder / "speaker.json").read_text())
        yield server
