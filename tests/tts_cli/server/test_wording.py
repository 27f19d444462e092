"""A client is told of its fields, its own words are left alone, and it learns no path."""

import json
import random
import re

from engines.errors import ModelError, RequestError
from engines.machine import folder
from engines.storage import hub as cache
from tests.support.http import call, events
from tests.support.processes import serving
from tts_cli.config.settings import Settings
from tts_cli.server.wording import FIELDS, Wording


def told(error, settings=None, **fields):
    wording = Wording(Settings.of(settings or {}), "input")
    wording.learn(fields, {})
    return str(wording.error(error))


def test_errors_and_notices_name_fields(hub):
    with serving("-e", "tone") as server:
        for fields, mention in [
            ({"seed": -1}, "seed must be"),
            ({"speed": "fast"}, "speed must be"),
            ({"lang": "Klingon"}, "for lang."),
            ({"language": "Klingon"}, "for language."),
            ({"lang": "fr", "voice": "hum"}, "voice hum (tone) does not speak lang fr. model "),
            ({"voice": "nobody"}, "See /v1/audio/voices."),
            ({"voice": "javert", "model": "piper"}, "has no voice javert"),
            ({"voice": "ryan"}, "`tts models pull"),
            ({"model": "piper"}, "start the server with --allow-downloads"),
            ({"sample_rate": 7}, "sample_rate must be"),
            ({"sample_rate": 9000}, "sample_rate 9000 does not suit mp3"),
            ({"speaker_text": "Hi."}, "Add speaker_ref."),
            ({"speaker_ref_b64": "AAAA", "model": "tone"}, "does not take speaker_ref_b64"),
            ({"denoise": True}, "denoise is for"),
            ({"verify": True}, "--allow-downloads"),
            ({"response_format": "wma"}, "ulaw"),
            ({"word_timestamps": True}, "sse"),
            ({"word_timestamps": True, "stream_format": "sse"}, "--allow-downloads"),
            ({"instruct": "Calm."}, "Unknown field"),
            ({"input": "[voice:nobody] Hi."}, "Unknown voice"),
            ({"input": "Привет, как дела?", "voice": "hum"}, "model piper with lang ru"),
        ]:
            error = call(server, {"input": "Hi."} | fields).json["error"]
            assert mention in error["message"] and error["param"] == next(iter(fields)), error
            assert not re.search(r" -[-a-z]", re.sub("`.*?`|--allow-downloads", "", error["message"])), error
        assert call(server, path="/v1/audio/voices/hum:").json["error"]["message"].startswith("voice hum: ")

        text = "Fine. A lacking --lang. A poison --seed, isn't it?"
        reply = call(server, {"input": text, "instructions": "Calm.", "stream_format": "sse"})
    last = events(reply)[-1]
    assert last["error"]["message"].endswith(
        """"A poison --seed, isn't it?". Reword it, or try another seed."""
    )
    assert "does not take instructions" in json.loads(reply.headers["x-tts-notices"])[0]["message"]
    assert not hub.heads


def test_a_clients_own_words_are_never_changed():
    words = [
        *FIELDS,
        "'",
        '"',
        "`",
        "\\",
        "\n",
        "it's",
        "with --lexicon",
        "`tts models`",
        str(folder("cache")),
    ]
    draw = random.Random(1)
    for _ in range(300):
        text = " ".join(draw.choices(words, k=5))
        error = RequestError(f"The model's --voice failed for {text!r}. Try another --seed.")
        assert told(error, input=text) == f"The model's voice failed for {text!r}. Try another seed."
    for voice in ("--seed:", "a --seed b:"):
        assert (
            told(RequestError(f"--voice {voice} lacks a name."), voice=voice)
            == f"voice {voice} lacks a name."
        )


def test_the_servers_flags_stay_and_its_folders_go(tmp_path):
    kept = "Left out code. --everything keeps them. Run `tts models pull x -v y`. See /v1/models."
    assert told(RequestError(kept)) == kept
    model = "/srv/our models/narrator"
    for path in (folder("data") / "voices/a.bin", cache.cache() / "models--x/a.bin", f"{model}/a.bin"):
        error = ModelError(f"Cannot read {path}: no such file {str(path)!r}.")
        assert told(error, {"model": model}) == "Cannot read a.bin: no such file 'a.bin'."
