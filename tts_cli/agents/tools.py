"""The tools. Their docstrings are what the agent reads."""

import asyncio
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from threading import Event
from typing import Any

from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError

from engines.errors import RequestError, TtsError
from tts_cli.agents.folder import check_unused, output_in
from tts_cli.config.reading import reader_options
from tts_cli.output.sinks import open_sink
from tts_cli.pipeline.job import Job
from tts_cli.playback.speech import Speech
from tts_cli.server.catalogue import Catalogue
from tts_cli.text.sources import from_text

LONGEST_TEXT = 100_000  # characters
LONGEST_NAME = 200  # characters of a voice or a search
POLL = 0.02  # seconds
SILENCE_WAIT = 1.0  # seconds. One that takes longer to stop is loading its model, and will not sound


@contextmanager
def _answering(context: Context, *known: str) -> Iterator[None]:
    """The SDK would pass over an unknown argument, and would hide the message of an error that is not its own."""
    unknown = set((context.request_context.params or {}).get("arguments") or ()) - set(known)
    if unknown:
        raise ToolError(f"There is no argument {min(unknown)[:50]!r}. Leave it out.")
    try:
        yield
    except TtsError as error:
        raise ToolError(str(error)) from error


class Tools:
    def __init__(self, folder: Path | None) -> None:
        self.folder = folder
        self.catalogue = Future[Catalogue]()  # once the default voice is on disk
        self.catalogue.set_running_or_notify_cancel()
        self.speeches: list[Speech] = []

    async def speak(self, context: Context, text: str, voice: str = "default") -> dict[str, Any]:
        """Say something aloud to the user, and return when it has been heard.

        text may be Markdown; code blocks are left out. voice is an id from list_voices.
        status is "done", or "interrupted" if it was stopped. heard lists the sentences that were played to their end.
        """
        with _answering(context, "text", "voice"):
            catalogue = await asyncio.wrap_future(self.catalogue)
            notices = catalogue.new_notices()
            with catalogue.worker.slot():
                speech = Speech(lambda _: _job(catalogue, text, voice), catalogue.run, notices)
                self.speeches = [*(each for each in self.speeches if not each.is_done), speech]
                try:
                    await _followed(speech, context)
                finally:
                    speech.cancel()
            return _summary(speech.wait()) | {"heard": speech.heard}

    async def stop(self, context: Context) -> dict[str, Any]:
        """Stop what speak is saying, and drop what it has waiting. Other programs' speech goes on."""
        with _answering(context):
            return {"stopped": await asyncio.to_thread(self.stop_all)}

    def stop_all(self) -> int:
        speeches = [speech for speech in self.speeches if not speech.is_done]
        for speech in reversed(speeches):  # so that none starts when the one before it ends
            speech.cancel()
        for speech in speeches:
            with suppress(Exception):  # its own call reports that
                speech.wait(SILENCE_WAIT)
        return len(speeches)

    async def list_voices(self, context: Context, search: str = "") -> dict[str, Any]:
        """List the voices that can be used. search takes words such as "german" or "british female"."""
        with _answering(context, "search"):
            _check_length("search", search, LONGEST_NAME)
            catalogue = await asyncio.wrap_future(self.catalogue)
            return {"voices": await asyncio.to_thread(catalogue.voices, search)}

    async def save(self, context: Context, text: str, name: str, voice: str = "default") -> dict[str, Any]:
        """Write speech to a new audio file in the user's folder, and play nothing.

        name is a plain file name, such as greeting.mp3; its extension is the format. text and voice are as for speak.
        """
        with _answering(context, "text", "name", "voice"):
            catalogue = await asyncio.wrap_future(self.catalogue)
            cancelled = Event()
            try:
                with catalogue.worker.slot(), catalogue.new_notices().collecting():
                    return await asyncio.to_thread(self._save, catalogue, text, name, voice, cancelled)
            finally:
                cancelled.set()

    def _save(
        self, catalogue: Catalogue, text: str, name: str, voice: str, cancelled: Event
    ) -> dict[str, Any]:
        assert self.folder
        output = output_in(self.folder, name, catalogue.settings)
        path = output.path
        assert path
        run = catalogue.run(replace(_job(catalogue, text, voice), live=False, cancelled=cancelled))
        check_unused(path)
        with (
            open_sink(output, run.sample_rate, instead=lambda _: path) as write,
            closing(run.chunks()) as chunks,
        ):
            for chunk in chunks:
                write(chunk.samples)
            run.check("Reword it.")
            check_unused(path)
        return _summary(run.result() | {"status": "done"}) | {"path": str(path)}


def _check_length(name: str, value: str, limit: int) -> None:
    if len(value) > limit:
        raise RequestError(f"{name} has {len(value)} characters. The limit is {limit}.")


def _job(catalogue: Catalogue, text: str, voice: str) -> Job:
    _check_length("text", text, LONGEST_TEXT)
    _check_length("voice", voice, LONGEST_NAME)
    source = from_text(text, "markdown", "text", **reader_options(catalogue.settings))
    return catalogue.job(catalogue.plan({"voice": voice or "default"}, source), source)


async def _followed(speech: Speech, context: Context) -> None:
    """Progress keeps a client from giving up on a long speech."""
    told = 0
    while not speech.is_done:
        await asyncio.sleep(POLL)
        if len(speech.heard) > told:
            told = len(speech.heard)
            await context.report_progress(told, message=speech.heard[told - 1])


def _summary(result: dict[str, Any]) -> dict[str, Any]:
    return {name: result.get(name) for name in ("status", "voice", "audio_seconds", "notices")}
