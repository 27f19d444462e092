"""A client of the WebSocket of a server that `serving` started. It knows only the protocol."""

import json
from contextlib import contextmanager, suppress

from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

PATH = "/v1/audio/speech/stream"


def address(server, path=PATH):
    return server.url.replace("http", "ws", 1) + path


class Client:
    def __init__(self, socket):
        self.socket = socket

    def send(self, kind, **fields):
        self.socket.send(json.dumps({"type": kind, **fields}))

    def say(self, *pieces):
        for piece in pieces:
            self.send("input.text", text=piece)

    def read(self):
        """Audio is {"type": "bytes", "data": ...}."""
        frame = self.socket.recv(timeout=60)
        return {"type": "bytes", "data": frame} if isinstance(frame, bytes) else json.loads(frame)

    def until(self, kind):
        """The messages up to the first of this type, and that one."""
        messages = [self.read()]
        while messages[-1]["type"] != kind:
            messages.append(self.read())
        return messages

    def rest(self):
        """The messages until the server closes the socket."""
        messages = []
        with suppress(ConnectionClosed):
            while True:
                messages.append(self.read())
        return messages

    def speak(self, *pieces):
        self.say(*pieces)
        self.send("input.done")
        return self.until("session.done")


@contextmanager
def opened(server, **options):
    with connect(address(server), proxy=None, close_timeout=0.1, open_timeout=60, **options) as socket:
        yield Client(socket)


@contextmanager
def session(server, **config):
    with opened(server) as client:
        client.send("session.config", **config)
        yield client


def of_type(kind, messages):
    return [message for message in messages if message["type"] == kind]


def audio(messages):
    return b"".join(message["data"] for message in of_type("bytes", messages))


def texts(messages):
    return [message["sentence_text"] for message in of_type("audio.start", messages)]
