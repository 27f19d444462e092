"""What `synth` and `speak` share: check, plan, run the pipeline, report."""

import logging
import os
from collections.abc import Generator, Iterator
from contextlib import ExitStack, closing
from typing import TYPE_CHECKING, Any

import click

from engines.errors import RequestError
from engines.hub import size_text
from tts_cli.audio.formats import Output, check_output
from tts_cli.commands.console import print_json, private_stdout, shows_bars
from tts_cli.commands.flags import read_settings
from tts_cli.plan import Plan, make_plan
from tts_cli.request import flag
from tts_cli.settings import Settings
from tts_cli.text.segments import split
from tts_cli.text.sources import Source, from_command_line

if TYPE_CHECKING:
    from tts_cli.pipeline import Chunk

log = logging.getLogger(__name__)


def say(flags: dict[str, Any], *, aloud: bool) -> None:
    settings = read_settings(flags)
    output = _output(flags, settings)
    source = from_command_line(flags["text"], flags["file"], settings.get("encoding"))
    plan = make_plan(settings, source.sample)
    if flags["dry_run"]:
        _dry_run(plan, source, settings.get("json", False))
        return

    from tts_cli.audio.sinks import open_sink
    from tts_cli.pipeline import Speech

    with private_stdout() as stdout, ExitStack() as stack:
        if aloud:
            from tts_cli.audio.devices import open_device
            from tts_cli.audio.playback import Player

            device = open_device(settings.get("audio_device"))
        speech = Speech(plan, source, bar=shows_bars())
        write = stack.enter_context(open_sink(output, speech.sample_rate, stdout)) if output else None
        chunks = speech.chunks()
        if aloud:
            chunks = stack.enter_context(closing(Player(device, speech.sample_rate).play(chunks)))
        if shows_bars():
            chunks = stack.enter_context(closing(_with_bar(chunks, source.size)))
        for chunk in chunks:
            if write:
                write(chunk.samples)

    result = {"path": flags["output"], **speech.result()}
    if output:
        result["sample_rate"] = output.rate_for(speech.sample_rate)
    if settings.get("json"):
        print_json(result, err=bool(output and not output.path))
    elif output and output.path and shows_bars():
        log.info("Wrote %s: %.1f s from %s.", output.path, result["audio_seconds"], speech.plan.choice)


def _output(flags: dict[str, Any], settings: Settings) -> Output | None:
    if flags["output"] is None:
        for name in ("format", "sample_rate", "sample_format", "bitrate"):
            if name in settings.typed and not flags["dry_run"]:
                raise RequestError(f"{flag(name)} applies to a saved copy. Add -o FILE.")
        return None
    reads_stdin = flags["file"] == "-" or not (flags["file"] or flags["text"])
    inputs = 0 if reads_stdin else flags["file"], settings.get("speaker_file"), settings.get("model")
    output = check_output(flags["output"], settings, inputs)
    if not output.path and os.isatty(1) and not flags["dry_run"]:
        raise RequestError(
            "-o - would pour audio into the terminal. Pipe it into a program, or use `tts speak`."
        )
    return output


def _with_bar(chunks: "Iterator[Chunk]", characters: int | None) -> "Generator[Chunk]":
    from tqdm import tqdm

    layout = "{l_bar}{bar}| {elapsed}, {remaining} left" if characters else "{n} characters, {elapsed}"
    with tqdm(total=characters, bar_format=layout, leave=False, delay=0.5) as bar:
        for chunk in chunks:
            yield chunk
            if chunk.finishes:
                step = len(chunk.finishes.written) + 1
                bar.update(min(step, characters - bar.n) if characters else step)


def _dry_run(plan: Plan, source: Source, as_json: bool) -> None:
    choice, origins = plan.choice, plan.origins

    def origin(*names: str, otherwise: str) -> str:
        return next((f"from {origins[name]}" for name in names if name in origins), otherwise)

    default = f"fall-back, as {plan.replaced} is not on disk" if plan.replaced else "default"
    deciders = ("model", "voice", "speaker_file", "instruct", "lang")
    voice = choice.voice.name if choice.voice else plan.request.speaker_file or plan.request.instruct
    choices = {
        "engine": (
            choice.engine.name,
            default if plan.replaced else origin("engine", *deciders, otherwise=default),
        ),
        "model": (choice.model.name, origin(*deciders, otherwise="default")),
        "voice": (voice, origin("voice", *(() if choice.voice else deciders[2:4]), otherwise="default")),
        "language": (choice.language, origin("lang", "voice", "model", otherwise="from the text's script")),
    }
    size = sum(file.size for file in plan.downloads)
    if as_json:
        chosen = {name: value for name, (value, _) in choices.items()}
        reasons = {name: why for name, (_, why) in choices.items()}
        print_json(
            {**chosen, "fallback": bool(plan.replaced), "origins": reasons, "download_bytes": size}, err=True
        )
    else:
        for name, (value, why) in choices.items():
            click.echo(f"{name}: {value} ({why})", err=True)
        repos = ", ".join(dict.fromkeys(file.repo for file in plan.downloads))
        click.echo(f"download: about {size_text(size)} from {repos}" if repos else "download: none", err=True)
    for number, segment in enumerate(segment for segment in split(source, plan) if segment.spoken):
        if number == 1 and (cloner := choice.engine.cloner(choice.model, plan.request.settings)):
            log.info(
                "From here a second model, %s, keeps the designed voice. It may need a download.", cloner
            )
        if as_json:
            print_json({"written": segment.written, "spoken": segment.spoken})
        else:
            click.echo(" ".join(segment.spoken.splitlines()))
