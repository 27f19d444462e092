"""What `speak` adds to `synth`: its turn, its player, its terminal, and the place that it keeps."""

import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import replace
from functools import partial
from typing import Any

import click

from engines import notices
from tts_cli.commands.console import shows_bars
from tts_cli.commands.input import document_name, reads_stdin
from tts_cli.pipeline.chunks import Chunk
from tts_cli.pipeline.job import Job, Seek
from tts_cli.pipeline.run import Run
from tts_cli.playback import queue
from tts_cli.playback.aloud import Aloud
from tts_cli.playback.bookmarks import Bookmarks
from tts_cli.playback.keeper import Keeper
from tts_cli.playback.keys import Keyboard
from tts_cli.playback.terminal import Terminal
from tts_cli.text.replay import Replay
from tts_cli.warm.client import Client


@contextmanager
def listening(
    job: Job, client: Client, ticket: queue.Ticket, flags: Mapping[str, Any]
) -> Iterator[tuple[Run, Iterator[Chunk]]]:
    """The run, and its chunks as they are heard."""
    text = Replay(job.source)
    job, keeper = _from_its_place(job, text, flags)
    run = client.start(replace(job, source=text.source(job.cancelled)), None)
    ticket.wait()
    can_move = not (flags["output"] or job.settings.get("preview"))  # a copy must have each sentence once
    aloud = Aloud(run, ticket, text, partial(client.start, pipe=None) if can_move else None)
    with ExitStack() as stack:
        stack.enter_context(aloud.steerable())
        keyboard = _keyboard(flags)
        if keyboard:
            show = partial(click.echo, err=True) if shows_bars() and not flags["events"] else None
            terminal = Terminal(keyboard, aloud.controls, text, show, is_document=bool(keeper))
            stack.enter_context(terminal.attached(aloud.away))
        if keeper:
            stack.enter_context(keeper.following(aloud.player))
        yield run, stack.enter_context(closing(aloud.player.play()))


def _from_its_place(job: Job, text: Replay, flags: Mapping[str, Any]) -> tuple[Job, Keeper | None]:
    name = document_name(flags["file"])
    if not name or job.settings.get("verbatim"):
        return job, None
    if flags["resume"]:
        for _ in text.source().rest:  # of a very long text
            pass
    bookmarks = Bookmarks(name)
    place = None if job.seek else bookmarks.find(text.letters())
    if flags["resume"] and place is None:
        notices.inform("resume", "No place is kept in this document, so it starts from the beginning.")
    elif flags["resume"] and place:
        job = replace(job, seek=Seek(place))
    elif place:
        percent = 100 * place // len(text.letters())
        notices.inform("resume", f"A place is kept at {percent}% of this document. --resume goes on from it.")
    if job.settings.get("preview"):
        return job, None
    is_all = not job.settings.get("chapters")
    return job, Keeper(bookmarks, text, spares=None if job.seek else place, is_all=is_all)


def _keyboard(flags: Mapping[str, Any]) -> Keyboard | None:
    """Stdin that is neither a terminal nor the text belongs to a script, such as a `while read` loop."""
    if sys.stdin and (os.isatty(0) or reads_stdin(flags["text"], flags["file"])):
        with suppress(OSError):
            return Keyboard()
    return None
