"""A warm process has its own working folder and descriptors, so paths are changed on the way there and back."""

import os
from collections.abc import Generator
from contextlib import closing
from dataclasses import replace

from tts_cli.config.settings import Layer, Settings
from tts_cli.pipeline.chunks import Chunk, Who
from tts_cli.pipeline.job import Job
from tts_cli.pipeline.run import Run
from tts_cli.warm.install import absolute


def from_anywhere(settings: Settings) -> Settings:
    """A lexicon that is a pipe is left out, as only this process can read it."""
    return Settings(tuple(map(_resolved, settings.layers)))


def _resolved(layer: Layer) -> Layer:
    values = dict(layer.values)
    for name in values.keys() & {"model", "recognizer", "enhancer"}:
        if os.path.exists(absolute(values[name])):
            values[name] = absolute(values[name])
    if "speaker_file" in values:
        values["speaker_file"] = _file(values["speaker_file"])
    lexicons = values.pop("lexicon", ())
    if lexicons and not any(map(_is_pipe, lexicons)):
        values["lexicon"] = list(map(_file, lexicons))
    return replace(layer, values=values)


def _file(name: str) -> str:
    path = absolute(name)
    return os.path.realpath(path) if path.startswith(("/dev/", "/proc/")) else path


def _is_pipe(path: str) -> bool:
    return os.path.exists(path) and not os.path.isfile(path)


def portable(job: Job) -> Job:
    return replace(job, settings=from_anywhere(job.settings), file=job.file.absolute() if job.file else None)


def piped_lexicon(job: Job) -> dict[str, str] | None:
    """The entries, if any come from a pipe."""
    paths = job.settings.get("lexicon", ())
    if not any(map(_is_pipe, paths)):
        return None
    from tts_cli.text.lexicon import read_lexicons

    return read_lexicons(paths)


def as_typed(run: Run) -> Run:
    """With a local model named as a cold run would name it."""
    model = run.job.settings.get("model")
    if not model:
        return run
    names = {absolute(model): os.path.normpath(os.path.expanduser(model))}

    def renamed(who: Who) -> Who:
        return replace(who, model=names.get(who.model, who.model))

    def chunks() -> Generator[Chunk, None, None]:
        with closing(run.uncounted):
            for chunk in run.uncounted:
                if chunk.finishes:
                    chunk = replace(chunk, finishes=replace(chunk.finishes, who=renamed(chunk.finishes.who)))
                yield chunk

    return Run(run.job, replace(run.header, who=renamed(run.header.who)), chunks())
