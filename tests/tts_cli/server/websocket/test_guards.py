"""Who may open a socket, and what one that misbehaves can cost."""

import os
import signal
import socket
import struct
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from urllib.parse import quote, urlsplit

import pytest
from websockets.exceptions import InvalidStatus
from websockets.frames import Frame, Opcode
from websockets.sync.client import connect

from tests.support.browser import chromium
from tests.support.http import active, call
from tests.support.processes import serving, until
from tests.support.programs import require_posix
from tests.support.websocket import PATH, address, opened, session, texts

KEY = "s3cret/+= key"
CONFIG = '{"type": "session.config", "stream_audio": true, "speed": 0.25}'
LONG = '{"type": "input.text", "text": "%s"}' % ("Count 777777777. " * 200)
IN_A_PAGE = """
    const [url, key, finish] = arguments;
    const socket = new WebSocket(url, ["bearer", encodeURIComponent(key)]);
    const messages = [{ type: "session.config" }, { type: "input.text", text: "Hi." }, { type: "input.done" }];
    socket.onopen = () => messages.forEach(message => socket.send(JSON.stringify(message)));
    socket.onmessage = ({ data }) => data.includes?.("session.done") && finish(JSON.parse(data));
    socket.onerror = () => finish("refused");
"""


def with_limits(**limits):
    """A `tts` whose limits are soon reached. Each is named as module__NAME, within the server's folder."""
    require_posix("scripts")
    lines = [f"#!{sys.executable}", "from importlib import import_module", "from tts_cli.main import main"]
    for place, value in limits.items():
        *modules, name = place.split("__")
        lines.append(f"import_module('tts_cli.server.{'.'.join(modules)}').{name} = {value}")
    path = Path("limited").absolute()
    path.write_text("\n".join([*lines, "main()"]))
    path.chmod(0o755)
    return str(path)


def link_to(server):
    return socket.create_connection(("127.0.0.1", urlsplit(server.url).port), 60)


def status(server, url=None, **options):
    """Of the handshake. Whatever the `url`, it is with our server."""
    try:
        with link_to(server) as link, connect(url or address(server), sock=link, **options):
            return 101
    except InvalidStatus as refusal:
        assert b'"error"' in refusal.response.body
        return refusal.response.status_code


def bare(server, *frames):
    """A socket that sends these, as messages or as bytes on the wire, and reads nothing past the handshake."""
    link = link_to(server)
    link.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
    headers = "Host: localhost\r\nConnection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13"
    link.sendall(f"GET {PATH} HTTP/1.1\r\n{headers}\r\nSec-WebSocket-Key: {'A' * 22}==\r\n\r\n".encode())
    assert b" 101 " in link.recv(4096)
    with suppress(ConnectionError):
        for each in frames:
            link.sendall(each if isinstance(each, bytes) else wire(Opcode.TEXT, each.encode()))
    return link


def wire(opcode, data):
    return Frame(opcode, data).serialize(mask=True)


def held(server):
    """Threads, open files and slots."""
    require_posix("/proc")
    return *(len(os.listdir(f"/proc/{server.pid}/{kind}")) for kind in ("task", "fd")), active(server)


def at_rest(server):
    """What it holds once it has spoken, and so has all that it keeps."""
    with session(server, stream_audio=True, speed=0.25) as client:
        client.speak("Hello.")
    until(lambda: not active(server))  # which starts a thread that stays
    counts = []
    for _ in range(9):  # the last connection takes a moment to close
        time.sleep(0.02)
        counts.append(held(server))
    return min(counts)


def is_back_to(before, server):
    return all(now <= then for now, then in zip(held(server), before, strict=True))


def test_a_socket_needs_the_key_and_another_sites_page_is_refused():
    flags = "--api-key", KEY, "--allow-origin", "http://localhost:3000", "--debug"
    header = {"additional_headers": {"Authorization": f"Bearer {KEY}"}}
    with serving("-e", "tone", *flags, stderr=subprocess.PIPE) as server:
        assert status(server) == status(server, subprotocols=["bearer", "wrong"]) == 401
        assert status(server, subprotocols=["bearer"]) == 401
        assert status(server, address(server, f"{PATH}?api_key={quote(KEY)}")) == 401
        assert status(server, **header) == status(server, origin=server.url, **header) == 101
        assert status(server, origin="http://localhost:3000", **header) == 101
        for origin in ("http://site.example", "http://127.0.0.1:1", "null"):
            assert status(server, origin=origin, **header) == 403
        assert status(server, f"ws://site.example{PATH}", origin="http://site.example", **header) == 403
        assert status(server, address(server, "/health")) == 404
        with opened(server, subprotocols=["bearer", quote(KEY, "")]) as client:
            client.send("session.config")
            assert texts(client.speak("Hello.")) == ["Hello."] and client.socket.subprotocol == "bearer"
        server.kill()
        assert b"s3cret" not in server.stderr.read()


def test_sixteen_that_stall_drop_or_send_rubbish_leak_nothing_and_hold_up_nobody():
    half = '{"type": "input.text", "text": "Fine. And half of"}'
    stalling = [[], [CONFIG], [CONFIG, half], [CONFIG, LONG], [CONFIG, LONG, '{"type": "input.done"}']]
    stalling += [[CONFIG, LONG, wire(Opcode.TEXT, b"x" * 999)[:50]]]
    rubbish = [
        [CONFIG, LONG, bytes(range(256)) * 9],
        [CONFIG, LONG, wire(Opcode.TEXT, b"\xff\xfe")],
        [CONFIG, half, b"\x81\xff" + struct.pack("!Q", 17_000_000) + b"mask"],
        [CONFIG, half, *["?"] * 99],
        [CONFIG, *[half, '{"type": "input.cancel"}'] * 20],
        [wire(Opcode.BINARY, b"\0")],
    ]
    with serving("-e", "tone", stderr=subprocess.PIPE) as server:
        before = at_rest(server)
        with ExitStack() as stack:
            for frames in stalling + rubbish:
                stack.enter_context(bare(server, *frames))
            dropping = [stack.enter_context(bare(server, CONFIG, text)) for text in (half, LONG) * 2]
            until(lambda: active(server) >= 8)
            assert not is_back_to(before, server)
            with session(server) as client:
                assert texts(client.speak("I am heard.")) == ["I am heard."]
            assert call(server, {"input": "So am I."}).status == 200
            for link in dropping[:2]:  # with a reset
                link.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        until(lambda: is_back_to(before, server))
        server.kill()
        assert b"failed" not in server.stderr.read()


def test_those_that_stay_are_let_go_but_not_by_the_timer_for_headers():
    program = with_limits(
        connection__HEADER_SECONDS=0.5,
        connection__STALL=1,
        websocket__session__CONFIG_SECONDS=1,
        websocket__session__TEXT_SECONDS=1,
    )
    with serving("-e", "tone", "--set", "rtf=0.01", program=program) as server, ExitStack() as stack:
        before = at_rest(server)
        silent, idle = stack.enter_context(opened(server)), stack.enter_context(session(server))
        idle.say("Half of")
        stack.enter_context(bare(server, CONFIG, LONG, '{"type": "input.done"}'))
        assert "No session.config came" in silent.rest()[0]["message"]
        assert "No message came" in idle.rest()[0]["message"]
        until(lambda: active(server) == 0)
        until(lambda: is_back_to(before, server))


@pytest.mark.slow
def test_sockets_leave_room_for_http_and_unread_pongs_do_not_pile_up():
    program = with_limits(websocket__route__SOCKETS=2)
    with (
        serving("-e", "tone", program=program) as server,
        bare(server, CONFIG),
        bare(server, CONFIG) as pinging,
    ):
        assert status(server) == 503 and call(server, {"input": "Hi."}).status == 200
        with pytest.raises(ConnectionError):
            for _ in range(999):
                pinging.sendall(wire(Opcode.PING, b"x" * 125) * 999)
        until(lambda: status(server) == 101)


@pytest.mark.slow
def test_a_signal_ends_a_server_whose_sockets_wait_for_text():
    with serving("-e", "tone", stderr=subprocess.PIPE) as server, session(server) as client:
        client.say("Fine. And half of")
        client.until("audio.done")
        server.send_signal(signal.SIGTERM)
        assert server.wait(60) == 130 and b"Traceback" not in server.stderr.read()


@pytest.mark.slow
@pytest.mark.needs("chromedriver")
def test_a_browser_sends_the_key_as_a_subprotocol_and_only_from_the_servers_own_page():
    with serving("-e", "tone", "--api-key", KEY) as server, chromium() as browser:

        def last_message(page, key):
            browser.get(f"{page}/health")
            return browser.execute_async_script(IN_A_PAGE, address(server), key)

        assert last_message(server.url, KEY) == {"type": "session.done", "total_sentences": 1}
        assert last_message(server.url, "wrong") == "refused"
        assert last_message(server.url.replace("127.0.0.1", "localhost"), KEY) == "refused"  # another origin
