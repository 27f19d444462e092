"""A warm process has its own working folder and descriptors, so paths are changed on the way there and back."""

import os
from collections.abc import Generator
from contextlib import closing
from dataclasses import replace

from tts_cli.config.settings import Layer, Settings
from tts_cli.pipeline.chunks import Chunk, Who
from tts_cli.pipeline.speech import Speech
from tts_cli.warm.install import absolute
from tts_cli.warm.order import Order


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


def portable(order: Order) -> Order:
    entries = None
    if any(map(_is_pipe, order.settings.get("lexicon", ()))):
        from tts_cli.text.lexicon import read_lexicons

        entries = read_lexicons(order.settings.get("lexicon"))
    file = order.file.absolute() if order.file else None
    return replace(order, settings=from_anywhere(order.settings), file=file, lexicon=entries)


def as_typed(speech: Speech, settings: Settings) -> Speech:
    """With a local model named as a cold run would name it."""
    model = settings.get("model")
    if not model:
        return speech
    names = {absolute(model): os.path.normpath(os.path.expanduser(model))}

    def renamed(who: Who) -> Who:
        return replace(who, model=names.get(who.model, who.model))

    def chunks() -> Generator[Chunk, None, None]:
        with closing(speech.uncounted):
            for chunk in speech.uncounted:
                if chunk.finishes:
                    chunk = replace(chunk, finishes=replace(chunk.finishes, who=renamed(chunk.finishes.who)))
                yield chunk

    return Speech(replace(speech.header, who=renamed(speech.header.who)), chunks())
