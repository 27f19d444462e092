import base64
import http.client
import io
import json
import os
import random
import signal
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import openai
import pytest
import soundfile

import tts_cli
from tests.support.hearing import SENTENCES, hear_together, word_errors
from tests.support.http import ROUTE, active, call, start
from tests.support.processes import memory, serving, until
from tests.support.tone import said
from tts_cli.audio import wav
from tts_cli.models.worker import IN_FLIGHT


def client(server, key="none"):
    return openai.OpenAI(
        base_url=f"{server.url}/v1",
        api_key=key,
        max_retries=0,
        http_client=openai.DefaultHttpxClient(trust_env=False),
    )


def decoded(data, format):
    raw = "-f s16le -ar 24000 -ac 1" if format == "pcm" else ""
    Path("reply").write_bytes(data)
    return np.frombuffer(
        subprocess.check_output(f"ffmpeg -v error {raw} -i reply -f f32le -ar 16000 -".split()), "f4"
    )


@pytest.fixture
def tone(hub, tone_log):
    with serving("-e", "tone", stderr=subprocess.DEVNULL) as server:
        yield server


@pytest.mark.slow
@pytest.mark.needs("ffmpeg")
def test_the_openai_client_gets_speech_in_every_format_streamed_and_whole(piper):
    clips = []
    with serving("-e", "piper", "--seed", 1) as server:
        speech = client(server).audio.speech
        for format, text in zip(("mp3", "opus", "aac", "flac", "wav", "pcm"), SENTENCES, strict=False):
            order = {"model": "tts-1", "voice": "alloy", "input": text, "response_format": format}
            with speech.with_streaming_response.create(**order) as reply:
                assert (reply.headers["transfer-encoding"], reply.headers["x-tts-engine"]) == (
                    "chunked",
                    "piper",
                )
                streamed = b"".join(reply.iter_bytes())
            lines = speech.create(**order, stream_format="sse").text.split("\n\n")[:-1]
            *deltas, done = (json.loads(line.removeprefix("data: ")) for line in lines)
            assert done["type"] == "speech.audio.done"
            events = b"".join(base64.b64decode(delta["audio"]) for delta in deltas)
            clips.append(decoded(streamed, format))
            assert all(
                np.array_equal(clips[-1], decoded(data, format))
                for data in (events, speech.create(**order).content)
            )
        assert (
            speech.create(
                model="tts-1-hd", voice={"id": "en_US-ljspeech-medium"}, input="Hi."
            ).response.headers["content-type"]
            == "audio/mpeg"
        )
    assert word_errors(SENTENCES[:6], hear_together(clips, 16_000)) <= 0.05


def test_the_openai_client_raises_its_usual_errors():
    with serving("-e", "tone", "--api-key", "secret") as server:
        order = {"model": "tts-1", "voice": "alloy", "input": "Hi."}
        with pytest.raises(openai.AuthenticationError):
            client(server).audio.speech.create(**order)
        api = client(server, "secret")
        with pytest.raises(openai.BadRequestError, match="nobody"):
            api.audio.speech.create(**order | {"voice": "nobody"})
        with pytest.raises(openai.InternalServerError, match="NaN"):
            api.audio.speech.create(**order | {"input": "A poison one."})
        with pytest.raises(openai.NotFoundError):
            api.models.retrieve("x")
        assert {"default", "hum"} <= {model.id for model in api.models.list()}
        assert call(server, path="/v1/health").status == 200


def test_bad_requests_are_refused_in_openais_form_and_fetch_nothing(tone, hub, tts, small_pocket):
    for change, mention in [
        ({"input": ""}, "input"),
        ({"input": "a " * 2049}, "4096"),
        ({"input": 5}, "string"),
        ({"speed": 9}, tts("synth", "Hi", "--dry-run", "--speed", 9).err[7:-1]),
        ({"response_format": "wma"}, "mp3"),
        ({"voise": "x"}, "voice"),
        ({"speaker_file": "/tmp/a.wav"}, "Unknown field"),
        ({"model": str(small_pocket)}, "Unknown model"),
        ({"model": "Qwen/Qwen3-TTS-12Hz-0.6B-Base"}, "Unknown model"),
        ({"voice": "../../x"}, "Unknown voice"),
        ({"voice": "ryan"}, "--allow-downloads"),
        ({"voice": "en_US-libritts-high/3"}, "--allow-downloads"),
        ({"hotwords": ["a"]}, "hotwords"),
        ({"speaker_ref_b64": "!"}, "base64"),
    ]:
        reply = call(tone, {"input": "Hi."} | change)
        assert reply.status == 400 and mention in reply.json["error"]["message"], (change, reply.body)
        assert reply.json["error"].keys() == {"message", "type", "param", "code"}
    assert [call(tone, body).status for body in (b"{", b"[]", b"[" * 99_999)] == [400] * 3
    assert call(tone, b"", content_length="16000001").status == 413
    assert call(tone, b"{}", "/").status == 405 and not hub.heads


@pytest.mark.slow
def test_downloads_can_be_allowed(piper, hub):
    for file, path in piper.items():
        hub.add(file, path.read_bytes())
    with serving("-e", "tone", "--allow-downloads") as server:
        assert (
            call(server, {"input": "Hi.", "model": "piper"}).headers["x-tts-voice"] == "en_US-ljspeech-medium"
        )


def test_other_sites_are_refused_and_other_interfaces_need_a_key(tone, shell):
    assert call(tone, {"input": "Hi."}, host="site.example").status == 403
    assert call(tone, {"input": "Hi."}, origin="http://site.example").status == 403
    assert call(tone, {"input": "Hi."}, origin="null").status == 403
    assert call(tone, {"input": "Hi."}, origin=tone.url).status == 200
    assert shell("serve", "-e", "tone", "--host", "0.0.0.0").fails(2, "--api-key")
    assert shell("serve", "-e", "tone", "--port", tone.url.rpartition(":")[2]).fails(1, "--port")


def test_hotwords_language_and_seed_apply_to_one_request(tone, tone_log):
    for hotwords in ({"K3": "K three"}, [{"from": "K3", "to": "K three"}], None):
        reply = call(
            tone, {"input": "K3, 2.", "hotwords": hotwords, "lang": None if hotwords else "de", "seed": 5}
        )
    assert said(tone_log) == ["K three, two."] * 2 + ["K drei, zwei."] and reply.headers["x-tts-seed"] == "5"
    voices = call(tone, path="/v1/audio/voices").json["voices"]
    assert (
        all(call(tone, {"input": "Hi.", "voice": voice["id"]}).status == 200 for voice in voices)
        and len(voices) == 5
    )
    assert call(tone, path="/v1/audio/models").json["models"][0]["id"] == "default"


@pytest.mark.slow
@pytest.mark.needs("curl", "ffmpeg")
def test_a_clip_is_cloned_from_base64_or_a_form_but_a_playlist_is_not_followed(tiny_qwen3):
    clip, fields = (
        tiny_qwen3 / "0.6B-Base/clip.wav",
        {"input": "Hello.", "seed": 1, "response_format": "wav", "speaker_text": "Some words."},
    )
    options = {
        "model": clip.parent,
        "settings": {"frames": 5},
        "speaker_file": clip,
        "speaker_text": "Some words.",
    }
    soundfile.write("other.wav", soundfile.read(clip)[0][::-1], 24_000)
    with serving("-m", clip.parent, "--speaker-file", "other.wav", "--set", "frames=5") as server:
        encoded = call(
            server, fields | {"speaker_ref_b64": base64.b64encode(clip.read_bytes()).decode()}
        ).body
        form = [f"--form-string {name}='{value}'" for name, value in fields.items()]
        sent = subprocess.check_output(
            f"curl -s --noproxy '*' {' '.join(form)} -F speaker_ref=@{clip} {server.url}{ROUTE}", shell=True
        )
        assert encoded == sent and encoded[44:] == wav.encode(
            tts_cli.synthesize("Hello.", seed=1, **options).samples, "s16"
        )
        subprocess.run(["ffmpeg", "-v", "error", "-i", clip, "mine.aac"], check=True)
        playlist = f"#EXTM3U\n#EXT-X-TARGETDURATION:9\n#EXTINF:9,\n{os.getcwd()}/mine.aac\n#EXT-X-ENDLIST\n"
        playlist = playlist.ljust(999)  # not the size of an x-vector
        refusal = call(server, fields | {"speaker_ref_b64": base64.b64encode(playlist.encode()).decode()})
        assert refusal.status == 400 and refusal.json["error"]["message"].startswith("speaker_ref_b64 cannot")


def test_a_failure_after_the_first_sound_is_not_taken_for_success(tone):
    with pytest.raises(http.client.IncompleteRead):
        call(tone, {"input": "Fine. A poison one.", "response_format": "wav"})
    assert b'"type": "error"' in call(tone, {"input": "Fine. A poison one.", "stream_format": "sse"}).body


def test_stalled_clients_block_nobody_the_queue_is_bounded_and_leaving_stops_the_work(tone, tone_log):
    long = {"input": "Count 777777777. " * 200, "response_format": "pcm", "speed": 0.25}
    with ExitStack() as stack:
        for _ in range(IN_FLIGHT - 1):
            stack.enter_context(start(tone, long)).sock.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        until(lambda: active(tone) == IN_FLIGHT - 1)
        assert call(tone, {"input": "Hi."}).status == 200
        until(lambda: active(tone) == IN_FLIGHT - 1)
        stack.enter_context(start(tone, long))
        until(lambda: active(tone) == IN_FLIGHT)
        assert call(tone, {"input": "Hi."}).status == 429
    until(lambda: active(tone) == 0)
    assert len(said(tone_log)) < IN_FLIGHT * 50


@pytest.mark.slow
def test_many_clients_each_get_their_own_audio_in_flat_memory(tone):
    def one(number):
        order = {"input": f"This is {number}. Goodbye.", "seed": number, "response_format": "wav"}
        with start(tone, order) as link:
            reply = link.getresponse()
            if reply.status == 429 or (random.Random(number).random() < 0.2 and reply.read(100)):
                return None
            return order, reply.read()

    with ThreadPoolExecutor(16) as clients:
        replies = list(clients.map(one, range(100)))
        before = memory(tone.pid)
        replies = list(filter(None, replies + list(clients.map(one, range(100, 500)))))
    assert memory(tone.pid) < 1.1 * before and len(replies) > 250
    for order, data in replies:
        expected = tts_cli.synthesize(order["input"], engine="tone", seed=order["seed"]).samples
        assert np.allclose(soundfile.read(io.BytesIO(data))[0], expected, atol=1e-4)


@pytest.mark.parametrize(("number", "status"), [(signal.SIGTERM, 130), (9, -9)])
@pytest.mark.posix("signals")
def test_a_signal_mid_stream_leaves_nothing_that_blocks_the_next_start(shell, number, status):
    long = {"input": "Long. " * 99, "response_format": "wav"}
    with serving("-e", "tone", "--set", "rtf=1", stderr=subprocess.PIPE) as first, start(first, long) as link:
        link.getresponse().read(100)
        first.send_signal(number)
        assert b"Traceback" not in first.stderr.read() and first.wait() == status
    with serving("-e", "tone", "--port", first.url.rpartition(":")[2]) as second:
        assert call(second, {"input": "Hi."}).status == 200
        assert shell("serve", "--stop", "--json").rows == [{"stopped": True}] and second.wait() == 130
