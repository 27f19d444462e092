"""`tts sound`: check the flags, say what it will cost, fetch the model, make the sound, write it, report."""

import logging
import os
import secrets
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from time import monotonic
from typing import Any

import click

from engines import machine, native, notices
from engines.contract import Runtime
from engines.effects import Effect
from engines.errors import RequestError
from engines.storage import hub
from engines.storage.atomic import sweep
from tts_cli.commands.console import print_json, private_stdout, shows_bars
from tts_cli.commands.flags import read_settings
from tts_cli.config.settings import Settings
from tts_cli.models import sounds
from tts_cli.models.fetch import Fetcher
from tts_cli.output.formats import STDOUT, Output, check_output
from tts_cli.planning.generators import GeneratorChoice
from tts_cli.text.decode import decode
from tts_cli.text.length import duration_text

LONG = 60  # seconds of work, after which a log gets another line, and from which faster ways are named
log = logging.getLogger(__name__)


def make_sound(flags: dict[str, Any]) -> None:
    settings = read_settings(flags)
    effect = _effect(flags, settings)
    output = _output(flags["output"], settings, is_dry=flags["dry_run"])
    offline = settings.get("offline", False)
    # A model in the config or the environment is one that speaks, so only a typed one counts.
    choice = sounds.choose_generator(settings.typed.get("model"), offline=offline)
    sounds.check_length(choice, effect)
    threads = settings.get("threads") or machine.usable_cores()
    runtime = Runtime(settings.get("device", "auto"), settings.get("precision", "auto"), threads)
    if flags["dry_run"]:
        return _dry_run(choice, effect, runtime, settings.get("json", False))
    assert output
    about = {"engine": choice.engine.name, "model": choice.model.name, "seed": effect.seed}

    def report(status: str, path: str | None, result: Mapping[str, Any]) -> None:
        if settings.get("json"):
            row = {"status": status, "path": path, **about, **result, "notices": notices.current().as_json()}
            print_json(row, err=not output.path)

    try:
        result = _make(choice, effect, runtime, output, offline=offline)
    except KeyboardInterrupt:
        with suppress(OSError):
            report("interrupted", None, {})
        raise
    report("done", flags["output"], result)
    if output.path and not settings.get("json"):
        log.info(
            "Wrote %s: %.1f s from %s, with --seed %d.", output.path, effect.seconds, choice, effect.seed
        )


def _effect(flags: Mapping[str, Any], settings: Settings) -> Effect:
    description = _text(" ".join(flags["description"]), "DESCRIPTION")
    if not description.strip():
        raise RequestError('Describe the sound: tts sound "rain on a tin roof" -o rain.wav')
    negative = _text(flags["negative"] or "", "--negative")
    if negative and flags["guidance"] == 1:
        raise RequestError("--guidance 1 is no guidance, so --negative would not be read. Leave one out.")
    numbers = {name: flags[name] for name in ("seconds", "steps", "guidance") if flags[name] is not None}
    return Effect(
        description, seed=settings.get("seed", secrets.randbelow(2**32)), negative=negative, **numbers
    )


def _text(typed: str, label: str) -> str:
    if any("\udc80" <= char <= "\udcff" for char in typed):  # bytes that the locale could not decode
        return "".join(decode([os.fsencode(typed)], label, None))
    return typed


def _output(target: str | None, settings: Settings, *, is_dry: bool) -> Output | None:
    if target is None:
        if is_dry:
            return None
        raise RequestError("sound needs -o FILE, or -o - for stdout.")
    if target.endswith(("/", os.sep)) or os.path.isdir(os.path.expanduser(target)):
        raise RequestError(f"-o {target} is a folder, and a sound is one file. Give the file's name.")
    if target in STDOUT and os.isatty(1) and not is_dry:
        raise RequestError("-o - would pour audio into the terminal. Pipe it into a program, or use -o FILE.")
    return check_output(target, settings, settings.files)


def _make(
    choice: GeneratorChoice, effect: Effect, runtime: Runtime, output: Output, *, offline: bool
) -> dict[str, Any]:
    from tts_cli.output.sinks import open_sink

    with private_stdout() as stdout:
        runtime = sounds.placed(choice, runtime)
        if runtime.device == "cpu":
            _announce(choice.engine.cpu_seconds(choice.model, effect, runtime), runtime)
        Fetcher(shows_bars()).download(choice.sources, choice, offline=offline)
        with _progress(effect.steps) as progress:
            sound = sounds.generate(choice, effect, runtime, progress)
        if output.path:
            sweep(output.path.resolve().parent, [output.path.resolve().name])
        with open_sink(output, sound.sample_rate, stdout) as write:
            write(sound.samples)
    seconds = len(sound.samples) / sound.sample_rate
    return {
        "steps": effect.steps,
        "guidance": effect.guidance,
        "sample_rate": output.rate_for(sound.sample_rate),
        "audio_seconds": round(seconds, 3),
        "load_seconds": round(sound.load_seconds, 3),
        "rtf": round(sound.work_seconds / seconds, 4),
        "device": sound.device,
        "precision": sound.precision,
    }


def _announce(seconds: float, runtime: Runtime) -> None:
    threads = "1 thread" if runtime.threads == 1 else f"{runtime.threads} threads"
    message = f"This will take about {duration_text(max(1, seconds))} on this CPU, with {threads}."
    if seconds >= LONG:
        gpu = "--device mps" if sys.platform == "darwin" else "A GPU"
        message += f" {gpu} or fewer --steps would be faster; fewer --seconds would not."
    notices.inform("setup", message)


@contextmanager
def _progress(steps: int) -> Iterator[Callable[[int], None]]:
    """A bar on a terminal, and elsewhere a line now and then. The clock starts with the first step."""
    bar = None
    started = said = 0.0

    def show(done: int) -> None:
        nonlocal bar, started, said
        now = monotonic()
        if not done:
            started = said = now
            bar = stack.enter_context(_bar(steps)) if shows_bars() else None
        elif bar is not None:
            bar.update()
        elif done < steps and now - said >= LONG:
            said = now
            left = (now - started) / done * (steps - done)
            log.info("Step %d of %d is done; about %s left.", done, steps, duration_text(left))

    with ExitStack() as stack:
        yield show


def _bar(steps: int) -> Any:
    from tqdm import tqdm

    layout = "{l_bar}{bar}| step {n} of {total}, {elapsed}, {remaining} left"
    return tqdm(total=steps, bar_format=layout, leave=False, smoothing=0.1)


def _dry_run(choice: GeneratorChoice, effect: Effect, runtime: Runtime, as_json: bool) -> None:
    """It imports no torch, so it cannot ask a GPU, and it times only our own kernels."""
    device = "cuda" if sounds.tries_gpu(runtime) else runtime.device
    seconds = None
    if device in ("auto", "cpu"):
        runtime = sounds.placed(choice, runtime)
        device = runtime.device
        if runtime.precision in ("auto", "int8") and native.graph_executor("auto") == "native":
            seconds = choice.engine.cpu_seconds(choice.model, effect, runtime)
    downloads = hub.missing(choice.sources)
    size = sum(file.size for file in downloads)
    if as_json:
        expected = None if seconds is None else round(seconds, 1)
        about = {"engine": choice.engine.name, "model": choice.model.name, "device": device}
        return print_json({**about, "download_bytes": size, "expected_seconds": expected})
    click.echo(f"model: {choice}")
    click.echo(f"device: {device}")
    click.echo(
        f"download: about {hub.size_text(size)} from {downloads[0].repo}" if downloads else "download: none"
    )
    click.echo("time: unknown" if seconds is None else f"time: about {duration_text(max(1, seconds))}")
