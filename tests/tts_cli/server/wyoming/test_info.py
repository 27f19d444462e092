"""The voices on offer, as Home Assistant reads them."""

import shutil
import threading
from collections import defaultdict

import numpy as np
import pytest

from engines import registry
from engines.storage import hub as cache
from tests.support import home_assistant
from tests.support.choir import write_choir
from tests.support.home_assistant import failure, recording, synthesize
from tests.support.http import call
from tts_cli.config.settings import Settings
from tts_cli.models.store import ModelStore
from tts_cli.models.worker import Worker
from tts_cli.server.catalogue import Catalogue
from tts_cli.server.wyoming.events import SpeechOptions
from tts_cli.server.wyoming.info import describe
from tts_cli.server.wyoming.speech import audio_events

CHOIR = "en_GB-aru-medium"


def menus(info):
    """The voices' labels and names for each language."""
    (program,) = (each for each in info.tts if each.installed)
    voices = defaultdict(dict)
    for voice in program.voices:
        for language in voice.languages if voice.installed else ():
            assert voice.description not in voices[language]
            voices[language][voice.description] = voice.name
    return voices


def catalogue(**flags):
    return Catalogue(Settings.of({"engine": "tone"} | flags), ModelStore(2, Worker()), bar=False)


@pytest.fixture
def choir(piper, hub):
    """The paths of a listed voice that is on disk, and has three speakers."""
    (model,) = registry.get("piper").find_models(CHOIR, {})
    graph = write_choir(like=max(piper.values()))
    for role, path in (("graph", graph), ("config", f"{graph}.json")):
        file = model.files[role]
        target = cache.repo_folder(file.repo) / "snapshots" / file.revision / file.path
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, target)
    return {role: cache.locate(file) for role, file in model.files.items()}


def test_it_lists_what_http_lists_and_each_voice_speaks(server):
    info = home_assistant.describe(server)
    assert info.tts[0].supports_synthesize_streaming
    assert menus(info)["eo"] == {"piping (tone)": "piping"}
    assert menus(info)["en"]["Default: hum (tone)"] == "default"
    names = [voice.name for voice in info.tts[0].voices]
    assert names == [row["id"] for row in call(server, path="/v1/audio/voices").json["voices"]]
    assert all(recording(synthesize(server, "Hi.", name=name)) for name in names)


def test_a_voice_that_is_not_on_disk_is_refused_with_the_command_that_fetches_it(server):
    assert f"tts models pull {CHOIR}" in failure(synthesize(server, "Hi.", name=CHOIR))
    assert f"tts models pull {CHOIR}" in failure(synthesize(server, f"[voice:{CHOIR}] Hi."))


def test_with_downloads_all_are_offered_in_the_languages_that_they_would_speak(hub):
    voices = menus(describe(catalogue(allow_downloads=True)))
    assert "de_DE-thorsten-medium" in voices["de-DE"].values()
    assert {"ryan", "juergen"} <= set(voices["de"].values())
    assert "alba" in voices["en"].values() and "alba" not in voices["de"].values()
    assert "auto" not in voices and not hub.gets


def test_speakers_are_listed_and_chosen_by_name_or_number(choir):
    def level(offer, voice, speaker):
        events = audio_events(SpeechOptions(voice, speaker, None, False), "Hi.", offer, threading.Event())
        return np.frombuffer(recording(list(events))[1], "<i2").max()

    offer = catalogue()
    speakers = {voice.name: voice.speakers for voice in describe(offer).tts[0].voices}
    assert [speaker.name for speaker in speakers[CHOIR]] == ["Ann", "Bo", "1"] and not speakers["hum"]
    assert level(offer, CHOIR, "Bo") < level(offer, CHOIR, "2")

    own = catalogue(engine="piper", model=CHOIR, voice="Bo")
    assert level(own, None, "2") == level(offer, CHOIR, "2") != level(own, None, None)
    assert f"{CHOIR}/Ann" in menus(describe(own))["en-GB"].values()


def test_a_damaged_voice_does_not_hide_the_rest(choir):
    choir["config"].write_text("{")
    assert "hum" in menus(describe(catalogue()))["en"].values()
