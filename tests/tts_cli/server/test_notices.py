"""A client is told what a person at the terminal would be, and nobody else is."""

import json
import subprocess
from concurrent.futures import ThreadPoolExecutor

from tests.support.http import active, call, start
from tests.support.processes import serving, until
from tests.support.tone import said


def last_event(reply):
    return json.loads(reply.body.decode().split("data: ")[-1])


def test_two_clients_at_once_each_get_only_their_own_notices():
    def ask(name):
        reply = call(server, {"input": f"This comes first. A lacking {name}.", "stream_format": "sse"})
        return last_event(reply)["notices"]

    with (
        serving("-e", "tone", "--set", "rtf=0.2", stderr=subprocess.PIPE) as server,
        ThreadPoolExecutor() as threads,
    ):
        found = list(threads.map(ask, ("cat", "dog", "cat")))
        server.kill()
        assert b"lacking" not in server.stderr.read()
    assert found == [
        [{"kind": "unspoken", "message": f"A letter is lacking in 'A lacking {name}.'."}]
        for name in ("cat", "dog", "cat")
    ]


def test_the_header_has_those_known_at_the_start_and_the_last_event_has_all():
    def kinds(notices):
        return [notice["kind"] for notice in notices]

    with serving("-e", "tone") as server:
        assert call(server, {"input": "Fine."}).headers["x-tts-notices"] == "[]"
        body = {
            "input": "A lacking ö\x7f. Fine. A poison one.",
            "instructions": "Calm.",
            "stream_format": "sse",
        }
        reply = call(server, body)
    assert kinds(json.loads(reply.headers["x-tts-notices"])) == ["ignored", "unspoken"]
    assert kinds(last_event(reply)["notices"]) == ["ignored", "unspoken", "failed"]


def test_a_client_that_leaves_cancels_a_segment_that_is_being_made(tone_log):
    with serving("-e", "tone", "--set", "rtf=10") as server:
        with start(
            server, {"input": "A mute " + "one " * 20}
        ):  # its guard holds back 40 s of work, three times
            until(lambda: said(tone_log))
        until(lambda: not active(server), 20)
    assert len(said(tone_log)) == 1
