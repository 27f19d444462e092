"""What `speak` adds to `synth`: its player, its terminal, and the place that it keeps.

Those are imported only once the job has started, as a warm process can work meanwhile.
"""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import click

from engines import notices
from tts_cli.commands.console import shows_bars
from tts_cli.commands.input import document_name, reads_stdin
from tts_cli.pipeline.chunks import Chunk
from tts_cli.pipeline.job import Job, Seek
from tts_cli.pipeline.run import Run
from tts_cli.playback.queue import queued
from tts_cli.text.replay import Replay
from tts_cli.warm.client import Client

if TYPE_CHECKING:
    from tts_cli.playback.aloud import Aloud
    from tts_cli.playback.keeper import Keeper


@contextmanager
def listening(job: Job, client: Client, flags: Mapping[str, Any]) -> Iterator[tuple[Run, Iterator[Chunk]]]:
    """The run, and its chunks as they are heard."""
    with ExitStack() as stack:
        stack.callback(job.cancelled.set)
        ticket = stack.enter_context(queued(interrupt=flags["interrupt"]))
        text = Replay(job.source)
        job, keeper = _from_its_place(job, text, flags)
        run = client.start(replace(job, source=text.source(job.cancelled)), None)
        from tts_cli.playback.aloud import Aloud

        ticket.wait()
        can_move = not (flags["output"] or job.settings.get("preview"))  # a copy must have each sentence once
        aloud = Aloud(run, ticket, text, partial(client.start, pipe=None) if can_move else None)
        stack.enter_context(aloud.steerable())
        stack.enter_context(_on_terminal(aloud, text, flags))
        if keeper:
            stack.enter_context(keeper.following(aloud.player))
        yield run, stack.enter_context(closing(aloud.player.play()))


def _from_its_place(job: Job, text: Replay, flags: Mapping[str, Any]) -> tuple[Job, Keeper | None]:
    name = document_name(flags["file"])
    if not name or job.settings.get("verbatim"):
        return job, None
    from tts_cli.playback.bookmarks import Bookmarks
    from tts_cli.playback.keeper import Keeper

    if flags["resume"]:
        list(text.source().rest)  # a very long text has not all been read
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


@contextmanager
def _on_terminal(aloud: Aloud, text: Replay, flags: Mapping[str, Any]) -> Iterator[None]:
    """Stdin that is neither a terminal nor the text belongs to a script, such as a `while read` loop."""
    from tts_cli.playback.keys import open_keyboard
    from tts_cli.playback.terminal import Terminal

    is_ours = sys.stdin and (os.isatty(0) or reads_stdin(flags["text"], flags["file"]))
    keyboard = open_keyboard() if is_ours else None
    if not keyboard:
        yield
        return
    show = partial(click.echo, err=True) if shows_bars() and not flags["events"] else None
    is_document = bool(document_name(flags["file"]))
    with Terminal(keyboard, aloud.controls, text, show, aloud.away, is_document=is_document).attached():
        yield
