"""The text, the key, the keyboard, and what is shown when something fails."""

import re
import signal
from contextlib import contextmanager

import pytest
from selenium.webdriver import Keys
from selenium.webdriver.support.select import Select

from tests.support import studio
from tests.support.browser import resize
from tests.support.http import call
from tests.support.page import GATED, Page, studio_server
from tests.support.processes import until
from tts_cli.pipeline.stages.chain import HOPELESS

pytestmark = [pytest.mark.slow, pytest.mark.needs("chromedriver")]


@contextmanager
def frozen(server):
    server.send_signal(signal.SIGSTOP)
    try:
        yield
    finally:
        server.send_signal(signal.SIGCONT)


def test_a_refusal_is_shown_by_the_form_and_a_later_failure_on_its_take(page):
    assert "904 characters over the limit" in page.refusal("a " * 2500)
    assert not page.all(".take")
    page.speak("This is fine. This is poison.")
    assert "This is poison." in page.all(".take .error")[0].text and "Incomplete" in page.texts(".state")[0]
    assert page.texts("h3") == ["1. ada"] and not page["problem"].text


def test_text_stays_text_in_the_page_and_in_file_names(page):
    page.type("instructions", studio.MARKUP)
    text = "../<i>x</i> $(y) é\\z: " + "long " * 60
    page.speak(text)
    assert page.texts("blockquote") == [text] and studio.MARKUP in page.texts(".about")[0]
    assert page.save().name == "take-1-ada-i-x-i-y-é-z" + "-long" * 8 + ".wav"
    page.search("onerror")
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
    page.press(Keys.BACKSPACE * 5)
    until(lambda: page["voice"].get_attribute("aria-busy") == "false")
    assert page.press(Keys.TAB * 4, Keys.HOME) == page["voice"]
    assert page.press(Keys.TAB, Keys.END, " And on." * 30) == page["text"]
    page.press_ctrl_enter()
    until(lambda: page.texts("h3, .play, .keep") == ["1. ada", "Pause", "Save"])
    page.press(Keys.ESCAPE)
    assert page.texts(".play") == ["Play"]
    slider = page.all(".position")[0]
    until(lambda: page.press(Keys.TAB) == slider)
    page.press(Keys.HOME, Keys.RIGHT * 10)
    assert page.position == pytest.approx(float(slider.get_property("max")) / 10, abs=0.01)
    assert page.press(Keys.TAB, Keys.SPACE).text == "Pause"
    assert page.press(Keys.TAB).text == "Save"
    assert page.press(Keys.TAB, Keys.ENTER).text == "Undo" and not page.all(".take")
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


def test_ctrl_enter_uses_the_key_and_a_reload_forgets_it(browser, tmp_path):
    with studio_server(tmp_path, "--api-key", "sesame") as server:
        page = Page(browser, server)
        until(lambda: "needs its API key" in page["key-problem"].text)
        page.press("sesame")
        page.press_ctrl_enter()
        until(lambda: page.controls)
        assert not page.all(".take")
        page.type("text", "Private.")
        stored = browser.execute_script("return [{...sessionStorage}, {...localStorage}, document.cookie]")
        assert stored == [{"text": "Private."}, {}, ""]
        browser.refresh()
        until(lambda: "needs its API key" in page["key-problem"].text)
        assert page["key"].get_property("value") == ""


def test_a_reload_keeps_what_was_typed_and_the_page_says_where(page):
    typed = {"text": "Größe <b>\nzwei", "instructions": "Calm"}
    for name, text in typed.items():
        page.type(name, text)
    page.browser.refresh()
    assert {name: page[name].get_property("value") for name in typed} == typed
    assert "this tab's session storage" in page.all("main")[0].text


def test_speak_shows_a_take_at_once_while_the_server_is_slow_and_it_is_of_the_form_as_it_was(page, server):
    with frozen(server):
        Select(page["voice"]).select_by_value("bob")
        page.begin("Never mind.")
        assert page.texts("h3, .state") == ["1. bob", "Waiting for the server…"]
        page.all(".keep")[0].click()
        assert not page.all(".take")
        page.type("seed", "3")
        page.begin("Hi.")
        Select(page["voice"]).select_by_value("uwe")
        page.type("seed", "4")
    until(lambda: page.texts(".keep") == ["Save"])
    assert page.texts("h3, .about, blockquote") == ["1. bob", "studio · speed 1 · seed 3", "Hi."]


def test_an_error_goes_when_the_text_is_changed(page):
    assert "poison" in page.refusal("Just poison.")
    page.type("text", "")
    assert not page["problem"].text


def test_the_limit_on_text_is_shown_beforehand_and_counted_as_the_server_counts(page):
    assert "24 of 4,096 characters" in page["order"].text
    page.browser.execute_script("arguments[0].value = 'Hi' + '🙂'.repeat(4094)", page["text"])
    page["text"].send_keys("!")
    assert page["length"].text == "4,097 of 4,096 characters: 1 too many"
    assert page["text"].get_attribute("aria-invalid") == "true"
    page["text"].send_keys(Keys.BACKSPACE)
    assert page["length"].text == "4,096 of 4,096 characters"
    page["speak"].click()
    until(lambda: page.texts(".keep") == ["Save"])


MESSAGES = {  # a text, and what is said of it
    "Just poison.": "seed",
    "This is fine.\n\n" + "More poison here.\n\n" * HOPELESS: "Giving up",
    "Это совсем другой язык.": "Cyrillic",
    "Ceci est une phrase en français, et elle est assez longue pour être reconnue.": "seems to be in fr",
    "This is a long English sentence about the word Москва and nothing else.": "cannot read",
    "One. [lang:zzz] Two.": "zzz",
}


def test_messages_name_no_flag_but_quote_the_text_as_it_is(page):
    for text, mention in MESSAGES.items():
        page.browser.execute_script("document.getElementById('takes').replaceChildren()")
        page.begin(text)
        until(lambda: page["problem"].text or page.texts(".keep") == ["Save"])
        said = " ".join(page.texts("#problem, .take .error, .notices"))
        assert mention in said and not re.search(r"--\w|\s-\w\s|hotwords|/v1/", said), said
    page.type("seed", "x")
    assert re.match(r"\W?seed\W", page.refusal("Hi."))
    page.type("seed", "")
    assert "poison --seed -e x --force" in page.refusal("Try poison --seed -e x --force")
