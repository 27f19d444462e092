"""What real clients send, and how they misbehave."""

import io
import os
import socket
import subprocess
import threading
from contextlib import ExitStack
from pathlib import Path

import pytest
import soundfile

from tests.support.http import active, call, start
from tests.support.processes import serving, until
from tts_cli.server.sockets import CONNECTIONS

SITE = "http://localhost:3000"


@pytest.fixture
def server(hub, tone_log):
    with Path("log").open("w") as log, serving("-e", "tone", "--seed", 1, stderr=log) as process:
        yield process


def test_instructions_that_the_voice_cannot_take_are_named_in_a_header_and_once_in_the_log(server):
    plain = call(server, {"input": "Hi."})
    for extra in ({}, {"voice": "alloy", "model": "gpt-4o-mini-tts"}, {"voice": "hum"}, {"language": "en"}):
        reply = call(server, {"input": "Hi.", "instructions": "Softly."} | extra)
        assert (reply.status, reply.headers["x-tts-ignored"], reply.body) == (200, "instructions", plain.body)
    assert (
        "x-tts-ignored" not in plain.headers and Path("log").read_text().count("Ignoring instructions") == 1
    )
    assert call(server, {"input": "Hi.", "instructions": "Softly.", "voice": "nobody"}).status == 400


def test_instructions_reach_a_voice_that_takes_them(tiny_qwen3):
    with serving("-m", tiny_qwen3 / "1.7B-CustomVoice", "--set", "frames=3", "--seed", 1) as server:
        plain, none, styled = (
            call(server, {"input": "Hi.", "instructions": how}) for how in ("", "None", "Slow")
        )
    assert plain.body == none.body != styled.body and "x-tts-ignored" not in styled.headers


def test_stream_and_language_are_accepted(server):
    def audio(**fields):
        reply = call(server, {"input": "2."} | fields)
        return reply.body if reply.status == 200 else reply.status

    assert audio(language="de", stream=True) == audio(lang="de") != audio()
    assert audio(language="Auto", stream=False) == audio()
    assert audio(language="de", lang="en") == audio(stream="perhaps") == 400


def test_an_input_with_no_words_is_a_short_silence(server):
    for text, format in (("🙂", "wav"), ("---", "mp3"), (" ", "flac"), ("\ud83d", "opus")):
        reply = call(server, {"input": text, "response_format": format})
        samples, rate = soundfile.read(io.BytesIO(reply.body))
        assert reply.status == 200 and 0.1 < len(samples) / rate < 0.5 and abs(samples).max() < 1e-3
    assert b"speech.audio.done" in call(server, {"input": "---", "stream_format": "sse"}).body
    assert call(server, {"input": "---", "voice": "nobody"}).status == 400


def test_half_a_surrogate_pair_is_the_clients_fault_except_in_the_text(server):
    for fields in (
        {"\ud83d": 1},
        {"hotwords": {"Hi": "\ud83d"}},
        {"hotwords": {"\udc00": "x"}},
        {"voice": "\ud83d"},
    ):
        assert call(server, {"input": "Hi."} | fields).status == 400, ascii(fields)
    assert call(server, {"input": "Hi \ud83d."}).status == 200


def test_an_allowed_site_gets_cors_headers_and_no_other_does(hub, shell):
    asking = {"access_control_request_method": "POST", "access_control_request_headers": "authorization"}
    with serving("-e", "tone", "--allow-origin", f"{SITE}/", "--api-key", "k") as server:
        preflight = call(server, method="OPTIONS", origin=SITE, **asking)
        speech = call(server, {"input": "Hi."}, origin=SITE, authorization="Bearer k")
        keyless = call(server, {"input": "Hi."}, origin=SITE)
        assert [reply.status for reply in (preflight, speech, keyless)] == [200, 200, 401]
        assert {reply.headers["access-control-allow-origin"] for reply in (preflight, speech, keyless)} == {
            SITE
        }
        assert "x-tts-voice" in speech.headers["access-control-expose-headers"]
        other = call(server, {"input": "Hi."}, origin="http://localhost:3001", authorization="Bearer k")
        assert other.status == 403 and "access-control-allow-origin" not in other.headers
    assert shell("serve", "-e", "tone", "--allow-origin", "localhost:3000").fails(
        2, "--allow-origin", "http://"
    )


@pytest.mark.posix("shell")
def test_an_encoder_that_is_stuck_holds_up_nobody_else(hub, home, monkeypatch):
    (home / "ffmpeg").write_text(
        "#!/bin/sh\ntouch begun\nuntil [ -e go ]; do sleep 0.05; done\ncat >/dev/null\n"
    )
    (home / "ffmpeg").chmod(0o755)
    monkeypatch.setenv("PATH", str(home), prepend=os.pathsep)
    with (
        serving("-e", "tone") as server,
        start(server, {"input": "A. [pause:60] B.", "response_format": "aac"}),
    ):
        try:
            until(Path("begun").exists)
            assert call(server, {"input": "Hi."}).status == 200
        finally:
            Path("go").touch()


@pytest.mark.needs("ffmpeg")
def test_aac_is_sent_as_it_is_made_and_stops_when_its_client_leaves(server, tone_log):
    with start(server, {"input": "Rest. [pause:60] " * 90, "response_format": "aac"}) as link:
        Path("start.aac").write_bytes(link.getresponse().read(2000))
    until(lambda: active(server) == 0)
    assert len(tone_log.read_text().splitlines()) < 45
    subprocess.run(["ffprobe", "-v", "error", "-f", "aac", "start.aac"], check=True)


@pytest.mark.slow
def test_connections_that_send_no_request_are_closed_but_a_long_reply_is_not(hub):
    with serving("-e", "tone", "--set", "rtf=1") as server, ExitStack() as stack:
        address, replies = ("127.0.0.1", int(server.url.rpartition(":")[2])), []
        long = threading.Thread(
            target=lambda: replies.append(call(server, {"input": "Slowly on we go. " * 16}))
        )
        long.start()
        until(lambda: active(server))
        links = [stack.enter_context(socket.create_connection(address, 60))]
        links[0].sendall(b"GET /health HTTP/1.1\r\nHost: localhost\r\n\r\n")
        while not links[0].recv(4096).endswith(b"}"):
            pass
        links[0].sendall(b"GET /hea")
        links += [stack.enter_context(socket.create_connection(address, 60)) for _ in range(CONNECTIONS)]
        assert call(server, path="/health").status == 503
        assert {link.recv(1) for link in links} == {b""}
        assert call(server, path="/health").status == 200
        long.join()
        assert replies[0].status == 200
