"""Bad events, and the limits on a connection."""

import asyncio
import json
import socket
from contextlib import AsyncExitStack
from types import SimpleNamespace

import pytest
from wyoming.info import SelectProgram
from wyoming.ping import Ping
from wyoming.tts import Synthesize, SynthesizeChunk, SynthesizeStart, SynthesizeStop

from tests.support.home_assistant import (
    connect,
    exchange,
    failure,
    raw,
    read_until,
    recording,
    replies,
    synthesize,
)
from tests.support.processes import until
from tts_cli.config.settings import Settings
from tts_cli.models.store import ModelStore
from tts_cli.models.worker import Worker
from tts_cli.server.catalogue import Catalogue
from tts_cli.server.wyoming import service, session


def line(kind, **data):
    return json.dumps({"type": kind, "data": data}).encode() + b"\n"


START = line("synthesize-start")
BAD = {
    "first line must be a JSON object": b"[1]\n",
    "not HTTP": b"POST / HTTP/1.1\r\n\r\n" + line("synthesize", text="From a web page."),
    "in UTF-8": '{"type": "é"}\n'.encode("cp1252"),
    "needs a type": b"{}\n",
    "data must be a JSON object": b'{"type": "synthesize", "data_length": 2}\n[]',
    "number of bytes": b'{"type": "synthesize", "data_length": -1}\n',
    "ended before": b'{"type": "synthesize", "data_length": 50}\n{}',
    "100,000 bytes": b'{"type": "synthesize", "payload_length": 1000000000000}\n',
    "less text": line("synthesize", text="word " * 1_000_000),
    "needs a text": line("synthesize", text=5),
    "The text has 4097": line("synthesize", text="a" * 4097),
    "streamed text has 5000": START + line("synthesize-chunk", text="word " * 500) * 2,
    "voice must be an object": line("synthesize", text="Hi.", voice="hum"),
    "surrogate": line("synthesize", text="Hi.", voice={"name": "\ud83d"}),
    "text, ssml": line("synthesize", text="Hi.", text_format="pdf"),
    "synthesize-start first": line("synthesize-chunk", text="Hi."),
    "already open": START * 2,
    "only speaks": line("transcribe"),
}


def test_a_bad_event_gets_an_error_and_another_clients_stream_goes_on(server):
    with raw(server) as other:
        other.sendall(START + line("synthesize-chunk", text="Before. And "))
        for mention, encoded in BAD.items():
            with raw(server) as link:
                link.sendall(encoded)
                link.shutdown(socket.SHUT_WR)
                error = failure(replies(link))
            assert error.startswith("invalid-request: ") and mention in error
        other.sendall(line("synthesize-chunk", text="after.") + line("synthesize-stop"))
        other.shutdown(socket.SHUT_WR)
        assert recording(replies(other)) == recording(synthesize(server, "Before. And after."))
    assert "web page" not in server.said.read_text()


def test_a_ping_is_answered_at_any_time_and_an_unknown_event_is_dropped(server):
    requests = [SelectProgram("tts"), Ping("a"), SynthesizeStart(), Ping("b"), SynthesizeStop()]
    events = asyncio.run(exchange(server, requests, "synthesize-stopped"))
    assert [event.data for event in events[:2]] == [{"text": "a"}, {"text": "b"}]
    assert recording(events[2:])


@pytest.fixture
def here():
    """Runs `talk(server)` against a service in this process, whose limits a test can lower."""

    async def run(talk):
        catalogue = Catalogue(Settings.of({"engine": "tone"}), ModelStore(2, Worker()), bar=False)
        wyoming = service.Wyoming(socket.create_server(("127.0.0.1", 0)), catalogue)
        await wyoming.start()
        async with wyoming.server:
            result = await talk(SimpleNamespace(about={"wyoming": wyoming.uri}, service=wyoming))
            await settled(wyoming)
        return result

    return lambda talk: asyncio.run(run(talk))


async def settled(wyoming):
    await asyncio.to_thread(until, lambda: not wyoming.sessions and not wyoming.catalogue.worker.active)


def test_a_silent_client_is_let_go(here, monkeypatch):
    monkeypatch.setattr(session, "TEXT_SECONDS", 0.05)
    events = here(lambda server: exchange(server, [SynthesizeStart(), SynthesizeChunk("Half")], None))
    assert "synthesize-stop" in failure(events)
    monkeypatch.setattr(session, "IDLE_SECONDS", 0.05)
    assert here(lambda server: exchange(server, [], None)) == []


def test_a_client_that_reads_nothing_loses_its_place(here, monkeypatch):
    async def talk(server):
        async with connect(server) as client:
            await client.write_event(Synthesize("Rest. [pause:60] " * 200).event())
            await read_until(client, "audio-start")
            assert server.service.catalogue.worker.active == 1
            await settled(server.service)

    monkeypatch.setattr(session, "STALL", 0.1)
    here(talk)


@pytest.mark.parametrize(
    ("limit", "mention"),
    [("tts_cli.models.worker.IN_FLIGHT", "2 requests"), (f"{service.__name__}.CONNECTIONS", "2 connections")],
)
def test_a_client_too_many_is_told_to_come_back(here, monkeypatch, limit, mention):
    async def talk(server):
        async with AsyncExitStack() as stack:
            for _ in range(2):
                client = await stack.enter_async_context(connect(server))
                for request in (SynthesizeStart(), Ping()):
                    await client.write_event(request.event())
                await read_until(client, "pong")
            refused = await exchange(server, [Synthesize("Hi.")], "audio-stop")
        await settled(server.service)
        return refused, await exchange(server, [Synthesize("Hi.")], "audio-stop")

    monkeypatch.setattr(limit, 2)
    refused, later = here(talk)
    assert failure(refused).startswith("busy: ") and mention in failure(refused)
    assert recording(later)
