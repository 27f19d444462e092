"""Finding and choosing a voice."""

import pytest
from selenium.webdriver.support.select import Select

from tests.support import studio
from tests.support.browser import offline
from tests.support.page import Page, studio_server
from tests.support.processes import until

pytestmark = [pytest.mark.slow, pytest.mark.needs("chromedriver")]


def test_voices_are_filtered_by_words_language_engine_and_gender(page):
    searches = {"GRAVEL": ["bob"], "zoe": ["zoé"], "male": ["bob", "uwe"], "german male": ["uwe"], "qq": []}
    for words, voices in searches.items():
        page.search(words)
        assert sorted(page.voices) == voices
    assert page["count"].text == "No voice matches"
    page.search("")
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


def test_the_search_finds_what_tts_voices_finds(browser, hub, tmp_path, tts):
    with studio_server(tmp_path, "--allow-downloads") as server:
        page = Page(browser, server)
        until(lambda: page.controls)
        for words in ("british", "British, female", "pt_BR", "af_heart ryan"):
            page.search(words)
            found = [row["name"] for row in tts("voices", words, "--json").rows]
            assert found and page.voices == found


def test_a_download_shows_its_size_and_then_the_voice_is_among_those_on_disk(browser, hub, tmp_path):
    def group(label):
        return [text.partition(" — ")[0] for text in page.texts(f"optgroup[label='{label}'] option")]

    hub.add(studio.WEIGHTS, bytes(20_000))
    with studio_server(tmp_path, "--allow-downloads") as server:
        page = Page(browser, server)
        until(lambda: page.controls)
        assert "bob" in group("On disk") and "distant" in group("To download")
        assert page.voices[: len(group("On disk"))] == group("On disk")
        assert page["chosen-about"].text.endswith("on disk")
        page.search("distant")
        until(lambda: page["chosen-about"].text.endswith("63 MB to download on first use"))
        assert not hub.gets
        page.speak("Hi.")
        until(lambda: group("On disk") == ["distant"] and page["chosen-about"].text.endswith("on disk"))


def test_the_gender_filter_says_how_many_voices_state_none_and_can_list_them(page):
    Select(page["by-gender"]).select_by_visible_text("female")
    said = page["picker"].text
    Select(page["by-gender"]).select_by_visible_text("Not stated")
    assert "hides 1 voice with no stated gender" in said
    assert page.voices == ["<b>a/b?#%"] and "hides" not in page["picker"].text
    Select(page["by-gender"]).select_by_visible_text("female")
    page.search("french")
    assert page.voices == ["zoé"] and "hides" not in page["picker"].text


def test_with_no_voice_matching_none_speaks_and_the_choice_comes_back(page):
    Select(page["voice"]).select_by_value("bob")
    page.search("qq")
    assert "No voice matches" in page.refusal("Hi.")
    assert not page.all(".take") and page["chosen"].text == "No voice is chosen."
    page.search("")
    assert page["chosen-name"].text == "bob" and not page["problem"].text


def test_controls_stay_while_the_server_is_down_and_are_used_when_it_returns(browser, tmp_path):
    with studio_server(tmp_path) as server:
        page = Page(browser, server)
        until(lambda: page.controls)
    page.type("speed", "1.5")
    page.type("seed", "7")
    Select(page["voice"]).select_by_value("zoé")
    until(lambda: "does not answer" in "".join(page.texts("[role=alert]")))
    assert {"speed", "seed"} <= set(page.controls)
    assert "does not answer" in page.refusal("Salut.")
    with studio_server(tmp_path, "--port", server.url.rpartition(":")[2]):
        until(lambda: page.controls == ["speed", "seed"] and not any(page.texts("[role=alert]")))
        page.speak("Salut.")
    assert page.texts("h3, .about") == ["1. zoé", "studio · speed 1.5 · seed 7"]


def test_a_search_that_cannot_reach_the_server_keeps_the_list_and_is_made_before_speaking(page):
    everyone = page.voices
    with offline(page.browser):
        page.search("gravel")
        assert page.voices == everyone and "search needs the server" in page["picker"].text
    page.speak("Hi.")
    assert page.texts("h3") == ["1. bob"] and page.voices == ["bob"]
    assert "search needs" not in page["picker"].text
