"""One text of a socket, from its first piece to session.done."""

import time
from collections.abc import Generator
from contextlib import closing
from threading import Event

from engines import notices
from tts_cli.server.arriving import EagerText
from tts_cli.server.caller import Caller
from tts_cli.server.reply import open_input
from tts_cli.server.websocket.messages import SessionConfig
from tts_cli.server.websocket.sentences import Message, sentence_messages


class Speech:
    def __init__(self, caller: Caller, config: SessionConfig) -> None:
        self.caller = caller
        self.config = config
        self.text = EagerText()
        self.cancelled = Event()
        self.sentences = 0
        self.heard_at = 0.0  # when a client that plays all the audio so far would finish

    def cancel(self) -> None:
        self.cancelled.set()
        self.text.abandon()

    def messages(self) -> Generator[Message, None, None]:
        """On the thread that speaks."""
        source = open_input(self.text, self.caller.catalogue.settings, "The text")
        if source.size == 0:
            if self.text.length:
                notices.warn("unspoken", "The text has no words to speak.")
            return
        run = self.caller.start(source, self.cancelled)
        counted = 0  # samples
        with closing(sentence_messages(run, self.config)) as messages:
            for message in messages:
                seconds = (run.samples_made - counted) / run.sample_rate
                counted = run.samples_made
                self.heard_at = max(self.heard_at, time.monotonic()) + seconds
                self.sentences += isinstance(message, dict) and message["type"] == "audio.done"
                yield message
