"""What `synth` and `speak` share: check, plan, run the pipeline, report."""

import logging
import os
from collections import deque
from collections.abc import Generator, Iterator
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from engines.errors import RequestError, TtsError
from tts_cli.audio.formats import Output, check_output, check_path, is_file
from tts_cli.commands.console import print_json, private_stdout, shows_bars
from tts_cli.commands.dry_run import dry_run
from tts_cli.commands.flags import AUDIO, read_settings
from tts_cli.plan import make_plan
from tts_cli.request import flag
from tts_cli.server.warm import Warmth
from tts_cli.settings import Settings
from tts_cli.text.sources import from_command_line, stdin_is_slow

if TYPE_CHECKING:
    from tts_cli.pipeline import Speech
    from tts_cli.recorder import Recorder
    from tts_cli.timeline import Chunk

log = logging.getLogger(__name__)


def say(flags: dict[str, Any], *, aloud: bool) -> None:
    settings = read_settings(flags)
    warmth = Warmth(settings.get("keep_warm"))
    reads_stdin = flags["file"] == "-" or not (flags["file"] or flags["text"])
    inputs = 0 if reads_stdin else flags["file"], *map(settings.get, ("speaker_file", "model", "lexicon"))
    output, subtitles = _outputs(flags, settings, inputs)
    to_file = output.path if output and output.path and (output.by_chapter or is_file(output.path)) else None
    live = aloud or not to_file or bool(settings.get("preview"))
    if flags.get("resume") and live and not flags["dry_run"]:
        raise RequestError("--resume continues a whole run to a file. Use -o FILE, without --preview.")
    if reads_stdin and not flags["dry_run"] and stdin_is_slow():
        _load_while_waiting(settings, warmth)
    source = from_command_line(flags["text"], flags["file"], settings)
    plan = make_plan(settings, source.sample, source.metadata.language)
    if flags["dry_run"]:
        dry_run(plan, source, settings.get("json", False))
        return

    from tts_cli.checkpoint import Checkpoint
    from tts_cli.pipeline import begin
    from tts_cli.recorder import Recorder

    checkpoint = Checkpoint(to_file, resume=flags["resume"]) if to_file and not live else None
    with private_stdout() as stdout, ExitStack() as stack:
        if aloud:
            from tts_cli import turns
            from tts_cli.audio.devices import open_device
            from tts_cli.audio.playback import Player

            wait_for_turn = stack.enter_context(turns.queued(interrupt=flags["interrupt"]))
        speech = begin(
            plan, source, live=live, bar=shows_bars(), checkpoint=checkpoint, prepare=warmth.prepare
        )
        chunks = speech.chunks()
        if aloud:
            wait_for_turn()
            player = Player(open_device(settings.get("audio_device")), speech.sample_rate)
            chunks = stack.enter_context(closing(player.play(chunks)))
        if shows_bars():
            chunks = stack.enter_context(closing(_with_bar(chunks, source.size)))
        if recorder := Recorder(speech, output, source.metadata, stdout) if output else None:
            recorder.record(chunks, subtitles)
        else:
            deque(chunks, maxlen=0)
    if recorder and recorder.incomplete:
        remedy = "Run it again with --resume to retry only that." if checkpoint else "Try another --seed."
        speech.check(f"The rest is in {recorder.incomplete[0]}. {remedy}")
    speech.check()
    if checkpoint:
        checkpoint.discard()
    _report(flags["output"], speech, recorder, settings.get("json"))


def _outputs(
    flags: dict[str, Any], settings: Settings, inputs: tuple[str | int | None, ...]
) -> tuple[Output | None, Path | None]:
    if flags["output"] is None:
        for name in (*AUDIO, "subtitles"):
            if flags[name] is not None and not flags["dry_run"]:
                raise RequestError(f"{flag(name)} applies to a saved copy. Add -o FILE.")
        return None, None
    output = check_output(flags["output"], settings, inputs)
    if not output.path and os.isatty(1) and not flags["dry_run"]:
        raise RequestError(
            "-o - would pour audio into the terminal. Pipe it into a program, or use `tts speak`."
        )
    if flags["subtitles"] is None:
        return output, None
    subtitles = check_path("--subtitles", flags["subtitles"], inputs)
    if subtitles.suffix.lower() not in (".srt", ".vtt") or subtitles == output.path or not is_file(subtitles):
        raise RequestError(f"--subtitles {subtitles} must be a file of its own that ends in .srt or .vtt.")
    if output.by_chapter:
        raise RequestError("--subtitles are timed against one recording. Give -o a file, not a folder.")
    return output, subtitles


def _load_while_waiting(settings: Settings, warmth: Warmth) -> None:
    """The text may yet call for another model, and any fault shows again in its proper place."""
    from tts_cli import loader

    with suppress(TtsError), private_stdout():
        if not (plan := make_plan(settings)).downloads and not plan.choice.model.preflight:
            warmth.prepare(plan, loader.clip_of(plan))


def _with_bar(chunks: "Iterator[Chunk]", characters: int | None) -> "Generator[Chunk]":
    from tqdm import tqdm

    layout = "{l_bar}{bar}| {elapsed}, {remaining} left" if characters else "{n} characters, {elapsed}"
    with tqdm(total=characters, bar_format=layout, leave=False, delay=0.5, smoothing=0.02) as bar:
        for chunk in chunks:
            yield chunk
            if chunk.finishes:
                step = len(chunk.finishes.written) + 1
                bar.update(min(step, characters - bar.n) if characters else step)


def _report(path: str | None, speech: "Speech", recorder: "Recorder | None", as_json: bool) -> None:
    result, output = {"path": path, **speech.result()}, recorder and recorder.output
    if recorder and output:
        result["sample_rate"] = output.rate_for(speech.sample_rate)
        if output.by_chapter:
            result["files"] = list(map(str, recorder.files))
    if as_json:
        print_json(result, err=bool(output and not output.path))
    elif output and output.path and shows_bars():
        log.info("Wrote %s: %.1f s from %s.", output.path, result["audio_seconds"], speech.plan.choice)
