import os
from urllib.parse import quote

import pytest

from tests.support import studio
from tests.support.http import call
from tests.support.plugins import install
from tests.support.processes import serving
from tts_cli.config.settings import Settings
from tts_cli.models.store import ModelStore
from tts_cli.models.worker import Worker
from tts_cli.server.catalogue import Catalogue
from tts_cli.server.controls import describe
from tts_cli.server.fields import FieldError
from tts_cli.text.sources import Source


@pytest.fixture
def described(hub):
    """What a server that was started with these flags says of a voice."""

    def description(voice, /, **flags):
        return describe(
            Catalogue(Settings.of({"engine": "tone", **flags}), ModelStore(2, Worker()), bar=False), voice
        )

    return description


@pytest.mark.parametrize(
    ("voice", "fields"),
    [
        ("af_heart", ["speed"]),
        ("de_DE-thorsten-medium", ["speed", "seed"]),
        ("alba", ["speed", "lang", "seed"]),
        ("ryan", ["speed", "lang", "instructions", "seed"]),
    ],
)
def test_a_voice_honours_what_its_engine_describes(described, voice, fields):
    assert described(voice, allow_downloads=True)["fields"] == fields


def test_a_voice_says_how_much_it_has_to_download(described):
    here, absent = described("hum"), described("en_US-ljspeech-medium", allow_downloads=True)
    assert (here["on_disk"], here["download_bytes"]) == (True, 0)
    assert not absent["on_disk"] and absent["download_bytes"] == pytest.approx(63e6, rel=0.05)


def test_the_default_voice_gets_an_id_that_keeps_it_in_each_of_its_languages(described):
    about = described("default", model="whistle")
    assert (about["id"], about["languages"]) == ("tone:shrill", ["en", "eo"])


def test_a_cloned_default_voice_keeps_its_name_and_takes_no_instructions(described, tiny_qwen3):
    model = tiny_qwen3 / "0.6B-Base"
    clone = {"engine": "qwen3", "model": str(model), "speaker_file": str(model / "clip.wav")}
    about = described("default", **clone, allow_downloads=True)
    assert (about["id"], about["fields"]) == ("default", ["speed", "lang", "seed"])


def test_the_servers_own_flags_show(described):
    about = described("hum", speed=1.5, seed=2**64 - 1, temperature=0)
    assert (about["speed"], about["seed"]) == (1.5, str(2**64 - 1))
    assert "seed" not in about["fields"]


def test_every_listed_voice_is_described_and_others_are_refused(hub, tmp_path, monkeypatch):
    install(tmp_path, "studio", studio.ENTRY_POINTS)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    with serving("-v", "ada") as server:
        voices = {voice["id"]: voice for voice in call(server, path="/v1/audio/voices").json["voices"]}
        replies = {name: call(server, path=f"/v1/audio/voices/{quote(name)}").json for name in voices}
        unknown = call(server, path="/v1/audio/voices/adda")
        absent = call(server, path="/v1/audio/voices/ryan")
    assert [voices[name]["gender"] for name in ("default", "bob", "hum")] == ["female", "male", None]
    assert replies.pop("default")["name"] == "ada"
    assert all(reply["name"] == voices[name]["name"] for name, reply in replies.items())
    assert unknown.status == 400 and "ada" in unknown.json["error"]["message"]
    assert absent.status == 400 and "--allow-downloads" in absent.json["error"]["message"]
    assert not hub.heads


def test_instructions_move_a_clone_to_another_engine_only_if_that_is_named(hub, tiny_cosyvoice3):
    catalogue = Catalogue(
        Settings.of({"voice": "hum", "allow_downloads": True}), ModelStore(2, Worker()), bar=False
    )
    asked = {"speaker_file": str(tiny_cosyvoice3 / "clip.wav"), "instruct": "Calm."}
    with pytest.raises(FieldError, match="only if the model is named"):
        catalogue.plan(asked, Source([]))
    assert catalogue.plan(asked | {"model": "cosyvoice3"}, Source([])).request.instruct == "Calm."
