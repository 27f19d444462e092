"""Rates, G.711 and the words' times."""

import base64
import io

import numpy as np
import soundfile

from tests.support.beeps import RATE, decoded
from tests.support.http import call, events
from tests.support.processes import serving


def test_any_rate_and_g711_are_the_same_sound():
    def ask(format, rate=None):
        return call(
            server, {"input": "Hello there.", "seed": 1, "response_format": format, "sample_rate": rate}
        )

    with serving("-e", "tone") as server:
        for format, rate in (("wav", 44_100), ("mp3", 8000), ("flac", 11_025)):
            reply = ask(format, rate)
            assert soundfile.info(io.BytesIO(reply.body)).samplerate == rate
            assert reply.headers["x-tts-sample-rate"] == str(rate)
        linear = np.frombuffer(ask("pcm", 8000).body, "<i2") / 2**15
        assert abs(len(ask("pcm").body) / 2 - 3 * len(linear)) < 3
        for format, media in (("ulaw", "audio/pcmu"), ("alaw", "audio/pcma")):
            reply = ask(format)
            raw = {"format": "RAW", "subtype": format.upper(), "samplerate": 8000, "channels": 1}
            assert np.allclose(soundfile.read(io.BytesIO(reply.body), **raw)[0], linear, atol=0.02)
            assert reply.headers["content-type"] == media and ask(format, 8000).body == reply.body
            assert ask(format, 16_000).json["error"]["param"] == "sample_rate"


def test_each_word_comes_with_its_audio_and_is_timed_from_the_start(beeps):
    order = {"input": "First one. Then two.", "seed": 1, "stream_format": "sse", "sample_rate": RATE}
    with serving("-e", "beeps") as server:
        plain = events(call(server, order | {"response_format": "pcm"}))
        *deltas, done = events(call(server, order | {"response_format": "pcm", "word_timestamps": True}))
        *late, _ = events(call(server, order | {"response_format": "flac", "word_timestamps": True}))
    assert all(delta.keys() == {"type", "audio"} for delta in plain[:-1])
    assert {delta["type"] for delta in deltas} == {"speech.audio.delta"} and done == plain[-1]
    data = b""
    heard = {}
    for delta in deltas:
        assert all(word["start"] >= len(data) / 2 / RATE for word in delta["words"])
        data += base64.b64decode(delta["audio"])
        samples = np.frombuffer(data, "<i2") / 2**15
        for word in delta["words"]:
            (run,) = decoded(samples[round(word["start"] * RATE) : round(word["end"] * RATE)])
            heard[word["word"]] = run.text
    assert list(heard) == list(heard.values()) == ["First", "one.", "Then", "two."]
    assert data == b"".join(base64.b64decode(delta["audio"]) for delta in plain[:-1])
    assert [word["word"] for delta in late for word in delta["words"]] == list(heard)
