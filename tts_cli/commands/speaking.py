"""What `synth` and `speak` share: check, have the text spoken, put it where it goes, report."""

import logging
import os
import stat
from collections.abc import Generator, Iterator
from contextlib import ExitStack, closing
from dataclasses import replace
from typing import Any, BinaryIO

from engines.errors import RequestError
from tts_cli.audio import wav
from tts_cli.commands.console import print_json, private_stdout, shows_bars
from tts_cli.commands.flags import AUDIO, TAGS, check_auxiliaries, read_settings
from tts_cli.commands.input import open_input, stdin_is_slow
from tts_cli.config.options import flag
from tts_cli.config.reading import with_chapters
from tts_cli.config.settings import Settings
from tts_cli.output.finished import check_preview
from tts_cli.output.formats import HEADERLESS, Output, check_output
from tts_cli.output.overrides import check_overrides
from tts_cli.output.tracks import Tracks, check_tracks, needs_words
from tts_cli.pipeline.chunks import Chunk
from tts_cli.pipeline.speech import Speech
from tts_cli.text.sources import Source
from tts_cli.warm.client import Client
from tts_cli.warm.order import Order

SHORT_TEXT = 1000  # characters, which are not worth measuring
log = logging.getLogger(__name__)


def say(flags: dict[str, Any], *, aloud: bool) -> None:
    settings = with_chapters(read_settings(flags), flags["chapters"])
    client = Client(settings.get("keep_warm"), bar=shows_bars())
    reads_stdin = "-" in flags["file"] or not (flags["file"] or flags["text"])
    inputs = (0 if reads_stdin else None, *flags["file"], flags["cover"], *settings.files)
    output = _output(flags, settings, inputs)
    tracks = check_tracks(flags["subtitles"], flags["timings"], output, inputs) if output else Tracks()
    overrides = check_overrides({name: flags[name] for name in TAGS}, output) if output else {}
    is_timed = needs_words(flags["subtitles"], flags["timings"])
    check_auxiliaries(settings, is_timed=is_timed)
    file = None if aloud or settings.get("preview") or not output else output.file
    resume = flags.get("resume", False)
    if resume and not file and not flags["dry_run"]:
        raise RequestError("--resume continues a whole run to a file. Use -o FILE, without --preview.")
    if output and settings.get("preview"):
        check_preview(output, settings.get("preview"))
    if reads_stdin and not flags["dry_run"] and stdin_is_slow():
        with private_stdout():
            client.preload(settings)
    source = open_input(flags["text"], flags["file"], settings)
    source.metadata = replace(source.metadata, **overrides)
    if flags["dry_run"]:
        from tts_cli.commands.dry_run import dry_run

        return dry_run(settings, source, is_timed=is_timed)
    with private_stdout() as stdout, ExitStack() as stack:
        wait_for_turn = None
        if aloud:
            from tts_cli.playback import queue

            wait_for_turn = stack.enter_context(queue.queued(interrupt=flags["interrupt"]))
        pipe = None if aloud or any(tracks) else _plain_pipe(output, stdout)
        order = Order(settings, source, file, resume, pipe, is_timed=is_timed)
        if resume and file:
            from tts_cli.pipeline.resume import note_if_empty

            note_if_empty(file)
        speech = client.begin(order)
        if _may_be_long(source, settings):
            from tts_cli.commands.progress import announce_length

            announce_length(source, settings)
        chunks = speech.chunks()
        if wait_for_turn:
            wait_for_turn()
            chunks = stack.enter_context(closing(_played(chunks, speech.sample_rate, settings)))
        if shows_bars():
            from tts_cli.commands.progress import with_bar

            chunks = stack.enter_context(closing(with_bar(chunks, speech.sample_rate, source.size)))
        result = _deliver(order, speech, chunks, output, tracks, stdout)
    _report(settings, flags["output"], output, result)


def _may_be_long(source: Source, settings: Settings) -> bool:
    is_short = source.size is not None and source.size < SHORT_TEXT
    return not (is_short or source.is_arriving or settings.get("preview"))


def _plain_pipe(output: Output | None, stdout: BinaryIO) -> Output | None:
    """The output, if its bytes can be written as they come and need no mending afterwards."""
    if not output or output.path or output.format not in ("wav", *HEADERLESS):
        return None
    return None if stat.S_ISREG(os.fstat(stdout.fileno()).st_mode) else output


def _played(chunks: Iterator[Chunk], rate: int, settings: Settings) -> Generator[Chunk, None, None]:
    from tts_cli.playback.devices import open_device
    from tts_cli.playback.player import Player

    return Player(open_device(settings.get("audio_device")), rate).play(chunks)


def _deliver(
    order: Order,
    speech: Speech,
    chunks: Iterator[Chunk],
    output: Output | None,
    tracks: Tracks,
    stdout: BinaryIO,
) -> dict[str, Any]:
    if not output:
        for _ in chunks:
            pass
    elif speech.header.sample_format:
        _pass_on(chunks, output, speech.sample_rate, stdout)
    else:
        from tts_cli.output.recording import record
        from tts_cli.output.writer import Writer

        writer = Writer(speech, output, order.source.metadata, stdout)
        return record(writer, chunks, tracks, order.file, order.settings)
    speech.check()
    return speech.result()


def _pass_on(chunks: Iterator[Chunk], output: Output, rate: int, stdout: BinaryIO) -> None:
    """Chunks that are already encoded."""
    header = wav.header(rate, output.sample_format) if output.format == "wav" else b""
    for chunk in chunks:
        if len(chunk.samples):
            stdout.write(header + chunk.samples.tobytes())
            stdout.flush()
            header = b""


def _report(settings: Settings, target: str | None, output: Output | None, result: dict[str, Any]) -> None:
    if settings.get("json"):
        print_json({"path": target, **result}, err=bool(output and not output.path))
    elif output and output.path and shows_bars():
        voices = result.get("voices")
        who = f"{len(voices)} voices" if voices else f"{result['engine']} {result['model']}"
        log.info("Wrote %s: %.1f s from %s.", output.path, result["audio_seconds"], who)


def _output(flags: dict[str, Any], settings: Settings, inputs: tuple[str | int | None, ...]) -> Output | None:
    if flags["output"] is None:
        for name in (*AUDIO, *TAGS, *Tracks._fields):
            if flags[name] is not None and not flags["dry_run"]:
                raise RequestError(f"{flag(name)} applies to a saved copy. Add -o FILE.")
        return None
    output = check_output(flags["output"], settings, inputs)
    if not output.path and os.isatty(1) and not flags["dry_run"]:
        raise RequestError(
            "-o - would pour audio into the terminal. Pipe it into a program, or use `tts speak`."
        )
    return output
