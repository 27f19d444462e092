"""Load a plan's model, one at a time, and prepare its voice."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from engines import hub
from engines.contract import HubFile, Runtime, Source, Speaker, Synthesizer
from engines.errors import ModelError
from engines.machine import usable_cores
from tts_cli.choose import Choice
from tts_cli.plan import Plan

_loaded: dict[object, Synthesizer] = {}


def path_of(source: Source) -> Path:
    if not (path := hub.locate(source)):
        raise ModelError(f"{source.path if isinstance(source, HubFile) else source} is missing.")
    return path


@contextmanager
def _with_remedy(choice: Choice) -> Iterator[None]:
    try:
        yield
    except ModelError as error:
        name, fetched = choice.model.name, any(isinstance(source, HubFile) for source in choice.sources)
        remedy = (
            f"Run `tts models remove {name}`, then try again."
            if fetched
            else "Get a fresh copy of the model."
        )
        raise ModelError(f"{error} {remedy}") from error


def load(plan: Plan) -> Synthesizer:
    """The plan's model. The one before it is let go first."""
    choice, request = plan.choice, plan.request
    runtime = Runtime(request.device, request.precision, request.threads or usable_cores())
    with _with_remedy(choice):
        files = {role: path_of(source) for role, source in choice.model.files.items()}
        stamps = tuple((path, path.stat().st_mtime_ns) for path in files.values())
        key = (str(choice), repr(choice.model.details), runtime, stamps)
        if key not in _loaded:
            if _loaded:
                _loaded.clear()
                gc.collect()
            _loaded[key] = choice.engine.load(choice.model, files, runtime)
    return _loaded[key]


def prepare(plan: Plan) -> tuple[Synthesizer, Any]:
    """The plan's model and its voice. A clip is checked before the weights are read."""
    choice, request = plan.choice, plan.request
    file, clip = path_of(choice.voice.file) if choice.voice and choice.voice.file else None, None
    if request.speaker_file:
        file = Path(request.speaker_file).expanduser()
        if not choice.engine.reads(choice.model, file):
            from tts_cli.audio.clip import read_clip

            clip = read_clip(file)
            file = None
    synthesizer = load(plan)
    encoding = synthesizer.encode(clip.at(synthesizer.sample_rate), request.verbatim) if clip else None
    name = choice.voice.name if choice.voice else None
    speaker = Speaker(choice.language, name, file, encoding, request.speaker_text, request.instruct)
    with _with_remedy(choice):
        return synthesizer, synthesizer.prepare(speaker)
