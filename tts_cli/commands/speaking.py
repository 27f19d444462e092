"""What `synth` and `speak` share: check the flags, make a job, send its speech where it goes, report."""

import logging
import os
import stat
from collections.abc import Iterator
from contextlib import ExitStack, closing
from functools import partial
from typing import Any, BinaryIO

import click

from engines.errors import RequestError
from tts_cli.audio import wav
from tts_cli.commands.console import model_store, private_stdout, shows_bars
from tts_cli.commands.flags import AUDIO, TAGS, check_auxiliaries, read_settings
from tts_cli.commands.input import document_name, open_input, reads_stdin, sought, stdin_is_slow
from tts_cli.commands.reporting import Report, reporting
from tts_cli.config.options import flag
from tts_cli.config.reading import with_chapters
from tts_cli.config.settings import Settings
from tts_cli.output.destination import Destination, check_destination
from tts_cli.output.formats import HEADERLESS, Output
from tts_cli.output.tracks import Tracks
from tts_cli.pipeline.chunks import Chunk
from tts_cli.pipeline.job import Job
from tts_cli.pipeline.run import Run
from tts_cli.warm.client import Client

SHORT_TEXT = 1000  # characters, which are not worth measuring
log = logging.getLogger(__name__)


def say(flags: dict[str, Any], *, aloud: bool) -> None:
    with reporting(flags) as report:
        settings = with_chapters(read_settings(flags), flags["chapters"])
        report.as_json = settings.get("json", False)
        store = partial(model_store, click.get_current_context())  # as the player's thread has no context
        client = Client(settings.get("keep_warm"), store, bar=shows_bars())
        is_piped = reads_stdin(flags["text"], flags["file"])
        if aloud and flags["resume"]:
            _check_resume(flags, settings)
        to = check_destination(flags, settings, (0 if is_piped else None, *flags["file"]), aloud=aloud)
        if not flags["dry_run"]:
            _check_output(flags, to.output, aloud=aloud)
        check_auxiliaries(settings, is_timed=to.is_timed)
        if is_piped and not flags["dry_run"] and stdin_is_slow():
            with private_stdout():
                client.preload(settings)
        source = open_input(flags["text"], flags["file"], settings)
        job = to.job(settings, source, resume=flags["resume"] and not (aloud or flags["dry_run"]))
        if flags["from"] is not None:
            job = sought(job, flags["from"])
        if flags["dry_run"]:
            from tts_cli.commands.dry_run import dry_run

            return dry_run(job)
        with to.reserved(), private_stdout() as stdout:
            if aloud:
                result = _speak(job, client, to, report, stdout, flags)
            else:
                result = _synthesize(job, client, to, report, stdout)
        report.end("done", result)
    if not (report.as_json or flags["events"]) and to.output and to.output.path and shows_bars():
        voices = result.get("voices")
        who = f"{len(voices)} voices" if voices else f"{result['engine']} {result['model']}"
        log.info("Wrote %s: %.1f s from %s.", to.output.path, result["audio_seconds"], who)


def _check_output(flags: dict[str, Any], output: Output | None, *, aloud: bool) -> None:
    if not output and not aloud:
        raise RequestError("synth needs -o FILE, or -o - for stdout. To listen instead, use `tts speak`.")
    for name in () if output else (*AUDIO, *TAGS, *Tracks._fields):
        if flags[name] is not None:
            raise RequestError(f"{flag(name)} applies to a saved copy. Add -o FILE.")
    if output and not output.path and os.isatty(1):
        raise RequestError(
            "-o - would pour audio into the terminal. Pipe it into a program, or use `tts speak`."
        )


def _check_resume(flags: dict[str, Any], settings: Settings) -> None:
    if flags["from"] is not None or flags["dry_run"] or settings.get("verbatim"):
        raise RequestError("--resume cannot go with --from, --dry-run or --verbatim. Leave one out.")
    is_missing = any(
        file != "-" and not os.path.exists(file) for file in flags["file"]
    )  # which is told later
    if not (document_name(flags["file"]) or is_missing):
        raise RequestError(
            "--resume needs -f FILE or -f URL: no place is kept in TEXT or a pipe. Try --from."
        )


def _speak(
    job: Job, client: Client, to: Destination, report: Report, stdout: BinaryIO, flags: dict[str, Any]
) -> dict[str, Any]:
    from tts_cli.commands.listening import listening

    with listening(job, client, flags) as (run, chunks):
        return _deliver(run, _followed(run, chunks, to, report), to, stdout)


def _synthesize(
    job: Job, client: Client, to: Destination, report: Report, stdout: BinaryIO
) -> dict[str, Any]:
    with ExitStack() as stack:
        stack.callback(job.cancelled.set)
        run = client.start(job, _plain_pipe(to, stdout))
        chunks = _followed(run, run.chunks(), to, report)
        if shows_bars():
            from tts_cli.commands.progress import with_bar

            size = None if job.seek else job.source.size
            chunks = stack.enter_context(closing(with_bar(chunks, run.sample_rate, size)))
        return _deliver(run, chunks, to, stdout)


def _followed(run: Run, chunks: Iterator[Chunk], to: Destination, report: Report) -> Iterator[Chunk]:
    if _may_be_long(run.job):
        from tts_cli.commands.progress import announce_length

        announce_length(run.job.source, run.job.settings)
    rate = to.output.rate_for(run.sample_rate) if to.output else run.sample_rate
    return report.events.follow(run, chunks, rate)


def _may_be_long(job: Job) -> bool:
    is_short = job.source.size is not None and job.source.size < SHORT_TEXT
    return not (is_short or job.seek or job.source.is_arriving or job.settings.get("preview"))


def _plain_pipe(to: Destination, stdout: BinaryIO) -> Output | None:
    """The output, if its bytes can be written as they come and need no mending afterwards."""
    output = to.output
    if not output or output.path or any(to.tracks) or output.format not in ("wav", *HEADERLESS):
        return None
    return None if stat.S_ISREG(os.fstat(stdout.fileno()).st_mode) else output


def _deliver(run: Run, chunks: Iterator[Chunk], to: Destination, stdout: BinaryIO) -> dict[str, Any]:
    if not to.output:
        for _ in chunks:
            pass
    elif run.header.sample_format:
        _pass_on(chunks, to.output, run.sample_rate, stdout)
    else:
        from tts_cli.output.recording import record

        return record(run, chunks, to, stdout)
    run.check()
    return run.result()


def _pass_on(chunks: Iterator[Chunk], output: Output, rate: int, stdout: BinaryIO) -> None:
    """Chunks that are already encoded."""
    header = wav.header(rate, output.sample_format) if output.format == "wav" else b""
    for chunk in chunks:
        if len(chunk.samples):
            stdout.write(header + chunk.samples.tobytes())
            stdout.flush()
            header = b""
