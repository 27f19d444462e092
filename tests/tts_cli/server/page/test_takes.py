"""Hearing, comparing, saving and removing takes."""

import io
import wave

import pytest
from selenium.webdriver import Keys

from tests.support.browser import double_click, hold_enter, resize
from tests.support.http import active, call
from tests.support.page import GATED, Page, studio_server
from tests.support.processes import until

pytestmark = [pytest.mark.slow, pytest.mark.needs("chromedriver")]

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


def frames(data):
    with wave.open(io.BytesIO(data)) as file:
        return file.getframerate(), file.readframes(file.getnframes())


def press(page, button, how):
    if how == "double click":
        double_click(page.browser, button)
    else:
        page.browser.execute_script("arguments[0].focus()", button)
        hold_enter(page.browser)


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


def test_a_take_shows_its_notices_and_is_not_complete_if_it_lacks_something(page):
    page.type("text", "A lacking <b>one</b>.")
    page["speak"].click()
    assert until(lambda: "".join(page.texts(".notices"))) == "A letter is lacking in 'A lacking <b>one</b>.'."
    until(lambda: "Incomplete" in "".join(page.texts(".state")))


def test_a_take_that_had_a_part_left_out_is_incomplete_and_its_notice_stands_out(browser, tmp_path):
    with studio_server(tmp_path, "--input-format", "markdown") as server:
        page = Page(browser, server)
        page.speak("Run this.\n\n```\nmake all\n```\n")
    [notice] = page.all(".notices")
    assert "Incomplete" in page.texts(".state")[0] and page.save().name.endswith("-incomplete.wav")
    assert "left out" in notice.text and "--everything" not in notice.text
    assert notice.value_of_css_property("background-color") != "rgba(0, 0, 0, 0)"


def test_text_with_no_words_makes_a_message_and_no_take(page):
    for text in ("   ", "...", "🙂"):
        assert "no words to speak" in page.refusal(text)
        assert not page.all(".take")
    page.speak("Hi 🙂")
    assert page.texts("h3") == ["1. ada"] and not page["problem"].text


def test_a_double_click_on_remove_removes_one_take_and_it_can_be_put_back(page):
    for text in ("One.", "Two.", "Three."):
        page.speak(text)
    before = page.save(1).read_bytes()
    double_click(page.browser, page.all(".remove")[1])
    assert page.texts("blockquote") == ["Three.", "One."]
    assert page.browser.switch_to.active_element.accessible_name == "Undo removing take 2"
    page.press(Keys.ENTER)
    assert page.texts("blockquote") == ["Three.", "Two.", "One."] and page.save(1).read_bytes() == before
    page.all(".remove")[0].click()
    page.speak("Four.")
    assert page.texts("#takes > li > :first-child") == ["4. ada", "2. ada", "1. ada"]


@pytest.mark.parametrize("how", ["double click", "held key"])
def test_one_press_of_stop_saves_nothing(page, how):
    page.browser.execute_script("HTMLAnchorElement.prototype.click = () => (document.title = 'saved')")
    page.begin(GATED)
    until(lambda: page.all(".take") and page.position > 0)
    press(page, page.all(".keep")[0], how)
    until(lambda: page.texts(".keep") == ["Save"])
    assert page.browser.title == "tts"
    page.all(".keep")[0].click()
    assert page.browser.title == "saved"


@pytest.mark.parametrize("how", ["double click", "held key"])
def test_one_press_of_speak_makes_one_take(page, how):
    press(page, page["speak"], how)
    until(lambda: set(page.texts(".keep")) == {"Save"})
    assert page.texts("h3") == ["1. ada"]


def test_a_take_plays_from_its_start_after_another_but_resumes_after_a_pause(page):
    def press_play(index):
        """Where that take then is, in seconds."""
        script = """
            const card = document.querySelectorAll(".take")[arguments[0]];
            card.querySelector(".play").click();
            return card.querySelector(".position").valueAsNumber;
        """
        return page.browser.execute_script(script, index)

    page.speak("One. [pause:10s] Two.")
    page.speak("Three. [pause:10s] Four.")
    until(lambda: page.position > 0.3)
    paused_at = press_play(0)
    assert press_play(0) == paused_at > 0.3
    assert press_play(1) == 0
    assert press_play(0) == 0
    page.all(".position")[1].send_keys(Keys.RIGHT * 10)
    assert press_play(1) > 0.9


def test_a_new_take_is_brought_into_view_on_a_phone(page):
    resize(page.browser, 360, 640)
    for text in ("One.", "Two."):
        page.speak(text)
        assert page.is_in_view(page.all(".take")[0])
