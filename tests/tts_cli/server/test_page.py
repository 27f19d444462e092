"""The page, in headless Chromium."""

import io
import json
import os
import shutil
import subprocess
import wave
from contextlib import contextmanager
from pathlib import Path

import pytest
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.select import Select

from tests.support import studio
from tests.support.browser import chromium, resize
from tests.support.http import active, call
from tests.support.outside import ROOT
from tests.support.plugins import install
from tests.support.processes import serving, until

pytestmark = [pytest.mark.slow, pytest.mark.needs("chromedriver")]

GATED = "This comes first. Then the gate opens."
EAVESDROP = """
    const connect = AudioNode.prototype.connect;
    window.loudest = 0;
    AudioNode.prototype.connect = function (target) {
        const meter = connect.call(this, this.context.createAnalyser());
        const samples = new Float32Array(meter.fftSize);
        setInterval(() => {
            meter.getFloatTimeDomainData(samples);
            window.loudest = Math.max(window.loudest, ...samples);
        }, 20);
        return connect.call(this, target);
    };
"""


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
    install(folder, "studio", studio.ENTRY_POINTS)
    kept = {name: value for name, value in os.environ.items() if not name.startswith("TTS_")}
    own = dict.fromkeys(("STUDIO", "TTS_HOME", "HF_HUB_CACHE"), str(folder))
    own["PYTHONPATH"] = os.pathsep.join([str(folder), str(ROOT)])
    with serving("-v", "ada", *flags, env=kept | own, stderr=subprocess.DEVNULL) as server:
        server.gate = folder / "gate"
        server.speaker = lambda: json.loads((folder / "speaker.json").read_text())
        yield server


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with studio_server(tmp_path_factory.mktemp("studio")) as server:
        yield server


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser, server):
    resize(browser, 1200, 900)
    page = Page(browser, server)
    until(lambda: page.controls)
    yield page
    server.gate.touch()
    until(lambda: not active(server))
    server.gate.unlink()


def frames(data):
    with wave.open(io.BytesIO(data)) as file:
        return file.getframerate(), file.readframes(file.getnframes())


def test_voices_are_filtered_by_words_language_engine_and_gender(page):
    searches = {"GRAVEL": ["bob"], "zoe": ["zoé"], "male": ["bob", "uwe"], "german male": ["uwe"], "qq": []}
    for words, voices in searches.items():
        page.type("search", words)
        assert sorted(page.voices) == voices
    assert page["count"].text == "No voice matches"
    page.type("search", "")
    Select(page["by-gender"]).select_by_visible_text("male")
    assert sorted(page.voices) == ["bob", "uwe"]
    Select(page["by-engine"]).select_by_visible_text("studio")
    assert page.voices == ["bob"] and page["chosen-name"].text == "bob"
    Select(page["by-gender"]).select_by_visible_text("Any")
    Select(page["by-language"]).select_by_visible_text("French")
    assert page.voices == ["zoé"] and page["count"].text == "1 of 6"


def test_only_the_controls_that_a_voice_honours_are_shown_and_sent(page, server):
    assert page.controls == ["instructions", "speed", "lang", "seed"]
    page.type("instructions", "Whisper")
    page.type("seed", 2**64 - 1)
    Select(page["lang"]).select_by_visible_text("German")
    page.speak("Hallo.")
    assert server.speaker() == ["ada", "de", "Whisper"]
    assert page.texts(".about") == [f"studio · German · speed 1 · seed {2**64 - 1} · “Whisper”"]
    Select(page["voice"]).select_by_value("zoé")
    until(lambda: page.controls == ["speed", "seed"])
    Select(page["voice"]).select_by_value("uwe")
    page.speak("Hallo.")
    assert page.controls == ["speed"] and page.texts(".about")[0] == "steady · speed 1"


def test_sound_is_played_while_the_rest_is_held_back_and_goes_on_when_it_comes(page, server):
    page.browser.execute_script(EAVESDROP)
    page.begin(GATED)
    until(lambda: page.browser.execute_script("return loudest") > 0.05 and page.position > 0.5)
    assert active(server) == 1 and page.texts(".state") == ["Making speech…"]
    server.gate.touch()
    until(lambda: page.texts(".play, .keep") == ["Play", "Save"])
    rate, samples = frames(page.save().read_bytes())
    assert page.position == pytest.approx(len(samples) / 2 / rate) and page.position > 1.8


def test_takes_stay_side_by_side_and_each_is_saved_as_the_server_made_it(page, server):
    orders = [
        {"input": "One. " * 30, "seed": 1, "speed": 1},
        {"input": "Two. " * 30, "seed": 2, "speed": 1.5},
    ]
    for order in orders:
        page.type("seed", order["seed"])
        page.type("speed", str(order["speed"]))
        page.speak(order["input"])
    newer, older = (take.rect for take in page.all(".take"))
    assert newer["y"] == older["y"] and newer["x"] < older["x"]
    page.all(".play")[1].click()
    assert page.texts(".play") == ["Play", "Pause"]
    for index, order in enumerate(reversed(orders)):
        data = page.save(index).read_bytes()
        assert frames(data) == frames(call(server, order | {"response_format": "wav"}).body)
        assert int.from_bytes(data[4:8], "little") == len(data) - 8
        assert int.from_bytes(data[40:44], "little") == len(data) - 44
    page.all(".remove")[0].click()
    assert page.texts("h3") == ["1. ada"]


def test_a_take_that_is_stopped_keeps_its_audio_and_says_that_it_is_incomplete(page):
    page.begin(GATED)
    until(lambda: page.all(".take") and page.position > 0)
    page.all(".keep")[0].click()
    until(lambda: "Incomplete" in page.texts(".state")[0])
    file = page.save()
    assert file.name == "take-1-ada-This-comes-first-Then-the-gate-opens-incomplete.wav"
    assert frames(file.read_bytes())[1] and page.texts(".take .error, .play") == ["", "Play"]


def test_a_refusal_is_shown_by_the_form_and_a_later_failure_on_its_take(page):
    page.begin("a " * 2500)
    until(lambda: "5000 characters" in page["problem"].text)
    assert not page.all(".take")
    page.speak("This is fine. This is poison.")
    assert "This is poison." in page.all(".take .error")[0].text and "Incomplete" in page.texts(".state")[0]
    assert page.texts("h3") == ["1. ada"] and not page["problem"].is_displayed()


def test_text_stays_text_in_the_page_and_in_file_names(page):
    page.type("instructions", studio.MARKUP)
    text = "../<i>x</i> $(y) é\\z: " + "long " * 60
    page.speak(text)
    assert page.texts("blockquote") == [text] and studio.MARKUP in page.texts(".about")[0]
    assert page.save().name == "take-1-ada-i-x-i-y-é-z" + "-long" * 8 + ".wav"
    page.type("search", "onerror")
    page.speak("Hi.")
    assert page.texts("h3")[0] == "2. <b>a/b?#%" and studio.MARKUP in page["chosen"].text
    assert page.save().name == "take-2-b-a-b-Hi.wav"
    page.begin("<b>poison</b>")
    until(lambda: "<b>poison</b>" in page["problem"].text)
    assert not page.all("img, b, i") and page.browser.title == "tts"


def test_the_page_calls_only_its_server_and_its_policy_allows_no_more(page, server):
    page.speak("Hi.")
    loaded = page.browser.execute_script("return performance.getEntriesByType('resource').map(e => e.name)")
    assert loaded and all(url.startswith(f"{server.url}/v1/audio/") for url in loaded)
    assert page.browser.get_log("browser") == []
    policy = call(server, path="/").headers["content-security-policy"]
    assert "default-src 'none'" in policy and "connect-src 'self';" in policy and "unsafe" not in policy


def test_every_job_can_be_done_by_keyboard(page, server):
    assert page.press(Keys.TAB, "studio male") == page["search"]
    assert page.press(Keys.BACKSPACE * 5, Keys.TAB * 4, Keys.HOME, Keys.DOWN) == page["voice"]
    assert page.press(Keys.TAB, Keys.END, " And on." * 30) == page["text"]
    ActionChains(page.browser).key_down(Keys.CONTROL).send_keys(Keys.ENTER).key_up(Keys.CONTROL).perform()
    until(lambda: page.texts("h3, .play, .keep") == ["1. ada", "Pause", "Save"])
    page.press(Keys.ESCAPE)
    assert page.texts(".play") == ["Play"]
    slider = page.all(".position")[0]
    until(lambda: page.press(Keys.TAB) == slider)
    page.press(Keys.HOME, Keys.RIGHT * 10)
    assert page.position == pytest.approx(float(slider.get_property("max")) / 10, abs=0.01)
    assert page.press(Keys.TAB, Keys.SPACE).text == "Pause"
    assert page.press(Keys.TAB).text == "Save"
    assert page.press(Keys.TAB, Keys.ENTER) == page["speak"] and not page.all(".take")
    page["voice"].send_keys(Keys.DOWN, Keys.ENTER)
    until(lambda: page.texts("h3") == ["2. bob"])


def test_nothing_sticks_out_of_a_narrow_screen(page):
    resize(page.browser, 320, 640)
    page.type("instructions", "m" * 60)
    page.speak("w" * 60)
    page.speak("Hi.")
    newer, older = (take.rect for take in page.all(".take"))
    assert newer["x"] == older["x"] and newer["y"] < older["y"]
    width, needed = page.browser.execute_script(
        "return [document.documentElement.clientWidth, document.documentElement.scrollWidth]"
    )
    assert needed <= width
    for control in page.all("#form :is(input, select, textarea, button), .take button"):
        assert control.rect["width"] >= 44 and control.rect["height"] >= 44
        assert control.accessible_name


def test_a_key_is_asked_for_and_a_server_that_goes_is_reported(browser, tmp_path):
    with studio_server(tmp_path, "--api-key", "sésame") as server:
        page = Page(browser, server)
        until(lambda: "needs its API key" in page["key-problem"].text)
        page.press("wrong ключ", Keys.ENTER)
        until(lambda: "not the server's API key" in page["key-problem"].text)
        assert not page.voices and not page["form"].is_displayed()
        page.press("sésame", Keys.ENTER)
        until(lambda: page.controls)
        assert not page["key"].is_displayed() and browser.current_url == f"{server.url}/"
        page.begin(GATED)
        until(lambda: page.all(".take") and page.position > 0)
    until(lambda: "broke off" in page.texts(".take .error")[0])
    page["speak"].click()
    until(lambda: "does not answer" in page["problem"].text)


def test_a_take_shows_its_notices_and_is_not_complete_if_it_lacks_something(page):
    page.type("text", "A lacking <b>one</b>.")
    page["speak"].click()
    assert until(lambda: "".join(page.texts(".notices"))) == "A letter is lacking in 'A lacking <b>one</b>.'."
    until(lambda: "Incomplete" in "".join(page.texts(".state")))
