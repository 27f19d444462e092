"""What a client that keeps to the protocol gets."""

import base64
import io
import subprocess
from pathlib import Path

import numpy as np
import pytest
import soundfile

from tests.support.beeps import RATE, decoded
from tests.support.beeps import beeps as beeped
from tests.support.hearing import SENTENCES, hear, word_errors
from tests.support.http import active, call
from tests.support.processes import serving, until
from tests.support.tone import said
from tests.support.websocket import audio, of_type, opened, session, texts


@pytest.fixture
def tone(tone_log):
    with serving("-e", "tone", stderr=subprocess.DEVNULL) as server:
        yield server


def test_each_sentence_is_a_whole_file_or_chunks_that_are_the_audio_of_http(tone):
    with session(tone, voice="alloy", language="Auto", model=None, speed=1.0) as client:
        messages = client.speak("One is fi", "rst. Two", "", " is next")
        assert client.rest() == [] and client.socket.close_code == 1000
    kinds = ["audio.start", "bytes", "audio.done"] * 2 + ["session.done"]
    assert [message["type"] for message in messages] == kinds
    start, file, done, end = messages[3:]
    about = {"sentence_text": "Two is next", "format": "wav", "sample_rate": 16_000}
    assert start == {"type": "audio.start", "sentence_index": 1, **about}
    size = len(file["data"])
    assert done == {"type": "audio.done", "sentence_index": 1, "total_bytes": size, "error": False}
    assert int.from_bytes(file["data"][4:8], "little") == size - 8 and end["total_sentences"] == 2

    text = "One is first. Two [pause 1s] is next.\n\nThree. [pause 1s]"
    for format, rate in (("pcm", 16_000), ("pcm", None), ("ulaw", None), ("alaw", None)):
        config = {"response_format": format, "sample_rate": rate, "seed": 1}
        with session(tone, stream_audio=True, **config) as client:
            messages = client.speak(text)
        whole = call(tone, {"input": text, **config})
        assert messages[0]["sample_rate"] == int(whole.headers["x-tts-sample-rate"])
        assert sum(done["total_bytes"] for done in of_type("audio.done", messages)) == len(audio(messages))
        assert texts(messages) == ["One is first.", "Two", "is next.", "Three.", ""]
        assert audio(messages) == whole.body if rate else abs(len(audio(messages)) - len(whole.body)) < 10

    for format in ("mp3", "opus", "flac"):
        with session(tone, response_format=format) as client:
            files = of_type("bytes", client.speak("It is one. It is mute. It is three."))
        assert [soundfile.info(io.BytesIO(files[at]["data"])).duration > 0.5 for at in (0, -1)] == [True] * 2


def test_a_sentence_sounds_before_the_text_ends_and_a_cancel_leaves_nothing_of_it(tone_log):
    with serving("-e", "tone", "--set", "rtf=0.2") as server, session(server, stream_audio=True) as client:
        client.say("Nothing follows this stop.")
        assert texts(client.until("audio.done")) == ["Nothing follows this stop."]
        for is_done in (False, True):
            client.say(
                " A lacking and long sentence is cut off as it is being spoken. Old words. Old and hal"
            )
            if is_done:
                client.send("input.done")
            client.until("bytes")
            client.send("input.cancel")
            assert not of_type("audio.done", client.until("session.cancelled"))
            messages = client.speak("New.")
            assert messages[0]["sentence_index"] == 0 and texts(messages) == ["New."]
            assert len(audio(messages)) == messages[-2]["total_bytes"] and not of_type("notice", messages)
        client.send("input.cancel")  # the listener interrupts what has all been sent
        assert client.read() == {"type": "session.cancelled"}
        client.send("session.config", voice="shrill")
        assert client.speak("Again.")[0]["sample_rate"] == 24_000
        until(lambda: not active(server))
    assert not any("Old" in text for text in said(tone_log))


def test_a_failed_sentence_is_marked_and_notices_go_only_to_their_own_client():
    with serving("-e", "tone", stderr=subprocess.PIPE) as server:
        with session(server) as mine, session(server) as other:
            other.say("Mine is fine. ")
            messages = mine.speak("A lacking cat. A poison one. Fine.")
            assert not of_type("notice", other.speak("So is this."))
            assert [notice["kind"] for notice in of_type("notice", messages)] == ["unspoken", "failed"]
            assert [done["error"] for done in of_type("audio.done", messages)] == [False, True, False]
            notice, end = mine.speak("🙂 ...")
            assert notice["kind"] == "unspoken" and end["total_sentences"] == 0
            assert mine.speak() == [end]
            other.say("Fine. Now crash. ")
            assert other.rest()[-1]["type"] == "error" and other.socket.close_code == 1011
        server.kill()
        log = server.stderr.read()
    assert b"cat" not in log and b"poison" not in log and b"Traceback" not in log


def test_a_field_that_cannot_be_honoured_is_refused_or_told_of(hub, tone):
    Path("clip.wav").write_bytes(b"RIFF")
    for config, mention in [
        ({"voice": "nobody"}, "Unknown voice"),
        ({"voice": "ryan"}, "--allow-downloads"),
        ({"model": "Qwen/Qwen3-TTS-12Hz-0.6B-Base"}, "Unknown model"),
        ({"language": "Klingon"}, "for language."),
        ({"speed": 9}, "speed must"),
        ({"seed": "9" * 9999}, "4096"),
        ({"sample_rate": 16_000, "response_format": "ulaw"}, "8000"),
        ({"response_format": "mp3", "stream_audio": True}, "pcm"),
        ({"stream_audio": "often"}, "true or false"),
        ({"ref_audio": str(Path("clip.wav").absolute())}, "not a path or URL"),
        ({"ref_audio": f"{hub.url}/clip.wav"}, "not a path or URL"),
        ({"ref_text": "Hello."}, "Add ref_audio"),
        ({"speaker_embedding": [0.5]}, "ref_audio"),
        ({"voise": "hum"}, "Did you mean voice"),
    ]:
        with session(tone, **config) as client:
            (error,) = client.rest()
        assert mention in error["message"] and error["param"] == next(iter(config)), error
        assert client.socket.close_code == 1008
    with session(tone, word_timestamps=True) as client:
        client.say("Hello. ")
        (error,) = client.rest()
    assert error["param"] == "word_timestamps" and "--allow-downloads" in error["message"] and not hub.heads

    with session(tone, instructions="Calm.", max_new_tokens=9, split_granularity="sentence") as client:
        notices = of_type("notice", client.speak("Hello."))
    assert [notice["message"].split(":")[0] for notice in notices] == [
        "Ignoring max_new_tokens",
        "Ignoring instructions",
    ]


def test_a_wrong_message_is_answered_and_the_speech_goes_on(tone):
    with session(tone) as client:
        client.say("Half of")
        for frame in (b"\0", "{", "[" * 99_999, str([0] * 300_000), '{"type": []}', '{"type": "input.txt"}'):
            client.socket.send(frame)
        client.send("input.text", text=5)
        client.send("input.text", text="lost", flush=True)
        client.send("session.config")
        messages = client.speak(" it \ud83d.")
        assert len(of_type("error", messages)) == 9 and texts(messages) == ["Half of it ."]
        client.socket.send("the tenth")
        assert len(client.rest()) == 1 and client.socket.close_code == 1008
    with opened(tone) as client:
        client.say("Hello.")
        assert "session.config" in client.rest()[0]["message"]
    for pieces, limit in ((["a " * 25_000] * 2 + ["a"], "100,000"), (["[pause 60s]" * 3 + "Hi. "], "120 s")):
        with session(tone) as client:
            client.say(*pieces)
            assert limit in client.rest()[-1]["message"]


def test_a_clip_is_cloned_and_words_are_timed(beeps):
    soundfile.write("clip.wav", beeped("some words to be cloned from, and then some more of them"), RATE)
    clip = "data:audio/wav;base64," + base64.b64encode(Path("clip.wav").read_bytes()).decode()
    with serving("-e", "beeps") as server:
        with session(server, ref_audio=clip, model="beeps") as client:
            assert texts(client.speak("Cloned.")) == ["Cloned."]
        with session(server, ref_audio=base64.b64encode(b"No sound." * 99).decode(), model="beeps") as client:
            client.say("Hello. ")
            error = client.rest()[-1]
        assert error["param"] == "ref_audio" and "/" not in error["message"], error

        with session(server, word_timestamps=True, stream_audio=True, sample_rate=RATE) as client:
            messages = client.speak("First one. Then two words.")
        with session(server, word_timestamps=True) as client:
            whole = client.speak("First one. Then two words.")
    *chunks, last = (chunk for chunk in of_type("audio.chunk", messages) if chunk["sentence_index"] == 1)
    samples = np.frombuffer(b"".join(base64.b64decode(chunk["audio_b64"]) for chunk in chunks), "<i2") / 2**15
    assert not audio(messages) and abs(last["chunk_end_ms"] - 1000 * len(samples) / RATE) < 1
    assert last["timestamps"] == messages[-2]["timestamps"] == whole[-2]["timestamps"]
    heard = [
        next(decoded(samples[word["start_ms"] * RATE // 1000 : word["end_ms"] * RATE // 1000])).text
        for word in last["timestamps"]
    ]
    assert [word["word"] for word in last["timestamps"]] == ["Then", "two", "words."]
    assert heard == ["Then", "two", "words."]


@pytest.mark.slow
def test_whisper_hears_a_text_that_piper_is_sent_word_by_word(piper):
    text = " ".join(SENTENCES[:3])
    with serving("-e", "piper", "--seed", 1) as server, session(server, stream_audio=True) as client:
        messages = client.speak(*(f" {word}" for word in text.split()))
    samples = np.frombuffer(audio(messages), "<i2").astype("f4") / 2**15
    assert word_errors([text], hear([samples], 24_000)) <= 0.1
