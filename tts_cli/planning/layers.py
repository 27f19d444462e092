"""Merge the layers of settings into one valid request: all that was typed, and what agrees with it below."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from itertools import compress, product
from typing import Any, TypeAlias

from engines import registry
from engines.errors import RequestError
from tts_cli.config.request import OF_A_CLIP, Request
from tts_cli.config.settings import Layer, Settings
from tts_cli.planning.choice import Choice, Clues
from tts_cli.planning.choose import choose_exactly
from tts_cli.planning.short_names import full_name

YIELDING = ("engine", "model", "voice", "speaker_file", "instruct", "lang")  # the last yields first
ENGINE_BOUND = ("device", "precision", "settings")
VOICE_BOUND = (*YIELDING, *ENGINE_BOUND, *OF_A_CLIP)
Default: TypeAlias = tuple[str, Layer]  # an option's name, and the lower layer that gives it
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Merged:
    request: Request
    choice: Choice
    origins: dict[str, str]  # for each option that was given, how the user wrote it


def merge(settings: Settings, clues: Clues) -> Merged:
    """A voice is taken for a part of a name only if the settings fail without that, so an exact name always wins."""
    try:
        return _merge(settings, clues)
    except RequestError:
        in_full = Settings(tuple(map(_with_full_name, settings.layers)))
        if in_full == settings:
            raise
        return _merge(in_full, clues)


def _with_full_name(layer: Layer) -> Layer:
    values = {name: value for name, value in layer.values.items() if name in VOICE_BOUND}
    voice = full_name(Request(**values))
    return replace(layer, values={**layer.values, "voice": voice}) if voice else layer


def _merge(settings: Settings, clues: Clues) -> Merged:
    defaults = list(_defaults(settings))
    merged, kept = _with_most(settings, defaults, clues)
    for layer in settings.layers[1:]:
        has_yielded = any(at is layer and (name, at) not in kept for name, at in defaults)
        if has_yielded:
            _check_alone(layer)
        merged = _with_engine_options(merged, layer)
    return merged


def _with_most(settings: Settings, defaults: list[Default], clues: Clues) -> tuple[Merged, list[Default]]:
    """Drop defaults until the request can be honoured. Also returns those that were kept."""
    fixed = list(_fixed(settings))
    for selectors in product((True, False), repeat=len(defaults)):
        kept = list(compress(defaults, selectors))
        values = {name: layer.values[name] for name, layer in (*_with_transcript(kept, settings), *fixed)}
        request = Request(**values)
        try:
            choice = choose_exactly(request, clues)
        except RequestError as error:
            refusal = error
            continue
        layers = dict(kept)
        is_apart = "instruct" in layers and layers["instruct"] is not layers.get(
            "voice", layers.get("speaker_file")
        )
        if not (is_apart and moves_a_clone(request, choice, clues)):
            origins = {name: layer.label(name) for name, layer in (*fixed, *kept)}
            return Merged(request, choice, origins), kept
    raise refusal


def moves_a_clone(request: Request, choice: Choice, clues: Clues) -> bool:
    """Whether the instruction alone gives a clone to this engine. It may, only if the two were given together."""
    if not (request.instruct and choice.is_cloning):
        return False
    return choose_exactly(replace(request, instruct=None), clues).engine is not choice.engine


def _fixed(settings: Settings) -> Iterator[tuple[str, Layer]]:
    """The options that never yield, the lowest layer first."""
    names = {each.name for each in fields(Request)}
    for layer in reversed(settings.layers):
        for name in names & layer.values.keys():
            if layer is settings.layers[0] or name not in VOICE_BOUND:
                yield name, layer


def _defaults(settings: Settings) -> Iterator[Default]:
    """Each yielding option that was not typed, from the highest layer that has it."""
    taken = set(settings.typed)
    for layer in settings.layers[1:]:
        if "instruct" in taken:  # it describes a new voice
            taken |= {"voice", "speaker_file"}
        yield from ((name, layer) for name in YIELDING if name in layer.values and name not in taken)
        taken |= layer.values.keys()


def _with_transcript(kept: list[Default], settings: Settings) -> Iterator[Default]:
    """A transcript belongs to the clip in its own layer, unless another part or transcript was typed."""
    for name, layer in kept:
        yield name, layer
        if name == "speaker_file":
            replaced = {"speaker_text"} if settings.typed.keys() & {"clip", "transcribe"} else set()
            if "speaker_text" in settings.typed:
                replaced.add("transcribe")
            yield from ((each, layer) for each in OF_A_CLIP if each in layer.values.keys() - replaced)


def _check_alone(layer: Layer) -> None:
    """A layer may yield to a higher one, but may not be wrong in itself."""
    names = [*YIELDING, *OF_A_CLIP]
    if "model" in layer.values:
        names.append("settings")
    try:
        choose_exactly(Request(**{name: value for name, value in layer.values.items() if name in names}))
    except RequestError as error:
        given = ", ".join(layer.label(name) for name in YIELDING if name in layer.values)
        raise RequestError(f"From {given}: {error}") from error


def _with_engine_options(merged: Merged, layer: Layer) -> Merged:
    """Add the layer's device, precision and settings, where the chosen model has them."""
    engine = merged.choice.engine
    origins = dict(merged.origins)
    changes: dict[str, Any] = {"settings": _suitable_settings(merged.choice, layer) | merged.request.settings}
    for name, offered in (("device", engine.devices), ("precision", engine.precisions)):
        if name not in origins and layer.values.get(name) in ("auto", *offered):
            changes[name] = layer.values[name]
            origins[name] = layer.label(name)
    return Merged(replace(merged.request, **changes), merged.choice, origins)


def _suitable_settings(choice: Choice, layer: Layer) -> dict[str, Any]:
    own = {setting.name: setting for setting in choice.engine.settings}
    suitable = {}
    for name, given in layer.values.get("settings", {}).items():
        label = f"{name} ({layer.label('settings')})"
        if name in own:
            value = own[name].parse(given, label)
            try:
                choice.engine.check(choice.model, {name: value})
                suitable[name] = value
            except RequestError as error:
                log.debug("Leaving out %s: %s", label, error)
        elif not any(s.name == name for other in registry.installed() for s in other.settings):
            raise RequestError(f"No engine has the setting {label}. See `tts engines {choice.engine.name}`.")
    return suitable
