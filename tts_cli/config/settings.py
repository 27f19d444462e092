"""Where values come from: flags, then TTS_* variables, then config.toml."""

from __future__ import annotations

import os
import shlex
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from engines.errors import RequestError, suggest
from engines.machine import folder
from tts_cli.config.options import OPTIONS, flag

CONFIG_VERSION = 1
FLAGS, ENVIRONMENT = "flags", "environment"
TABLES = {  # the options that hold pairs, with the form of a pair and where to find its names
    "settings": ("NAME=VALUE", "`tts engines NAME` lists the names."),
    "cast": ("LABEL=VOICE", "`tts voices` lists the voices."),
}
NAMES = (*OPTIONS, *TABLES)


@dataclass(frozen=True)
class Layer:
    source: str  # FLAGS, ENVIRONMENT or the config's path
    values: Mapping[str, Any]

    def label(self, name: str) -> str:
        """How the user wrote this option."""
        if self.source == FLAGS:
            return flag(name)
        return _variable(name) if self.source == ENVIRONMENT else f"{flag(name)[2:]} in {self.source}"


@dataclass(frozen=True)
class Settings:
    layers: tuple[Layer, ...]  # the highest first

    @classmethod
    def of(cls, flags: Mapping[str, Any]) -> Settings:
        """These values alone."""
        return cls((_parse(FLAGS, flags),))

    @classmethod
    def load(cls, flags: Mapping[str, Any], *, config: bool = True) -> Settings:
        variables = {name: os.environ.get(_variable(name)) or None for name in NAMES}
        layers = [_parse(FLAGS, flags), _parse(ENVIRONMENT, variables)]
        if config and config_path().exists():
            layers.append(_read_config(config_path()))
        return cls(tuple(layers))

    @property
    def typed(self) -> Mapping[str, Any]:
        return self.layers[0].values

    def get(self, name: str, default: Any = None) -> Any:
        return next((layer.values[name] for layer in self.layers if name in layer.values), default)

    def with_typed(self, **values: Any) -> Settings:
        top, *lower = self.layers
        return Settings((Layer(top.source, {**top.values, **values}), *lower))

    @property
    def files(self) -> list[str]:
        """What the options may name on disk, which no output may replace."""
        return [*filter(None, map(self.get, ("model", "speaker_file"))), *self.get("lexicon", ())]

    @property
    def cast(self) -> dict[str, str]:
        """The voice for each speaker's label, from all the layers."""
        pairs = {}
        for layer in reversed(self.layers):
            for label, voice in layer.values.get("cast", {}).items():
                pairs[label.casefold()] = label, voice
        return dict(pairs.values())


def config_path() -> Path:
    return folder("config") / "config.toml"


def _variable(name: str) -> str:
    return "TTS_" + flag(name)[2:].replace("-", "_").upper()


def _parse(source: str, given: Mapping[str, Any]) -> Layer:
    values: dict[str, Any] = {}
    layer = Layer(source, values)
    for name, value in given.items():
        if value is None or value == ():
            continue
        label = layer.label(name)
        if name == "settings":
            values[name] = {key.replace("-", "_"): each for key, each in _pairs(name, value, label)}
        elif name == "cast":
            values[name] = _cast(_pairs(name, value, label), label)
        elif name == "lexicon":
            values[name] = [_value(name, each, label) for each in _listed(value)]
        else:
            values[name] = _value(name, value, label)
    return layer


def _listed(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value]


def _value(name: str, given: Any, label: str) -> Any:
    if isinstance(given, list | dict) or not str(given).strip():
        raise RequestError(f"{label} needs one value. Give it one, or leave it out.")
    return OPTIONS[name].parse(given, label)


def _pairs(name: str, given: str | Mapping[str, Any] | Iterable[str], label: str) -> list[tuple[str, Any]]:
    form, advice = TABLES[name]
    if isinstance(given, Mapping):
        parts = [(key, "=", value) for key, value in given.items()]
    else:
        try:
            words = shlex.split(given) if isinstance(given, str) else given
            parts = [word.partition("=") for word in words]
        except (ValueError, TypeError, AttributeError) as error:
            raise RequestError(f"{label} takes {form}, not {given!r}.") from error
    for key, equals, _ in parts:
        if not (key and equals):
            raise RequestError(f"{label} takes {form}, not {key!r}. {advice}")
    return [(key.strip(), value) for key, _, value in parts]


def _cast(pairs: list[tuple[str, Any]], label: str) -> dict[str, str]:
    cast: dict[str, str] = {}
    voices: dict[str, str] = {}  # labels match in any letter case
    for speaker, voice in pairs:
        speaker = speaker.removesuffix(":").strip()
        if not speaker or not isinstance(voice, str) or not voice.strip():
            raise RequestError(
                f"{label} takes LABEL=VOICE, not {speaker}={voice}. `tts voices` lists the voices."
            )
        if voices.setdefault(speaker.casefold(), voice.strip()) != voice.strip():
            raise RequestError(f"{label} gives {speaker} two voices. Keep one.")
        cast[speaker] = voice.strip()
    return cast


def _read_config(path: Path) -> Layer:
    import tomllib

    try:
        table = tomllib.loads(path.read_text("utf-8-sig"))
    except (OSError, ValueError) as error:
        raise RequestError(f"Cannot read {path}: {error}. Mend it, or pass --no-config.") from error
    version = str(table.pop("version", CONFIG_VERSION))
    if version.isdecimal() and int(version) > CONFIG_VERSION:
        raise RequestError(f"{path} has version {version}, and this tts reads {CONFIG_VERSION}. Upgrade tts.")
    if version not in (f"{CONFIG_VERSION}", f"{CONFIG_VERSION}.0"):
        raise RequestError(
            f"version in {path} is that of the file's format, not {version!r}. Write version = {CONFIG_VERSION}."
        )
    names = {flag(name)[2:]: name for name in NAMES}
    values = {}
    for key, value in table.items():
        name = names.get(key.replace("_", "-"))
        if not name:
            raise RequestError(
                f"Unknown key {key!r} in {path}.{suggest(key, names)} Mend it, or pass --no-config."
            )
        if name == "lexicon":
            value = [_beside(path, each) for each in _listed(value)]
        elif name in ("speaker_file", "model", "recognizer", "enhancer"):
            value = _beside(path, value)
        values[name] = value
    return _parse(str(path), values)


def _beside(config: Path, value: Any) -> Any:
    """A file's name is relative to the config."""
    if not (isinstance(value, str) and value):
        return value
    path = config.parent / Path(value).expanduser()
    return str(path) if path.exists() else value
