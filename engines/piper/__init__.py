"""Piper: small ONNX voices in many languages, run through the makers' `piper-tts` package."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from engines import hub
from engines.contract import Engine, HubFile, Model, Runtime, Setting, Synthesizer, Voice
from engines.errors import ModelError, RequestError

REPO, REVISION = "rhasspy/piper-voices", "787e2bde51f316fdd6727dbe37b765f37c766413"
PREFERRED = (
    "en_US-ljspeech-medium",
    "en_GB-cori-high",
    "de_DE-thorsten-medium",
    "es_ES-davefx-medium",
    "fr_FR-siwis-medium",
    "nl_NL-pim-medium",
    "pt_BR-faber-medium",
)
QUALITIES = ("medium", "high", "low", "x_low")


def _published(locale: str, entry: str) -> Model:
    stem, megabytes, *count = entry.split(":")
    name = f"{locale}-{stem}"
    path = f"{locale.split('_')[0]}/{locale}/{stem.replace('-', '/')}/{name}.onnx"
    config = HubFile(REPO, f"{path}.json", REVISION, 5_000)
    licence = "public domain" if "ljspeech" in name else "see its MODEL_CARD"
    language = locale.replace("_", "-")
    speakers = int(count[0]) if count else 1
    return Model(
        name,
        (language,),
        licence,
        {"graph": HubFile(REPO, path, REVISION, int(megabytes) * 10**6), "config": config},
        (Voice(name, language, licence, f"{speakers} speakers, as NAME/SPEAKER" if count else ""),),
        aliases=(REPO,),
        preflight=(config,) if count else (),
        details=speakers,
    )


@cache
def _catalogue() -> list[Model]:
    lines = Path(__file__).with_name("catalogue.txt").read_text("utf-8").splitlines()[1:]
    models = [_published(locale, entry) for locale, *entries in map(str.split, lines) for entry in entries]

    def preference(model: Model) -> tuple[int, bool, int]:
        rank = PREFERRED.index(model.name) if model.name in PREFERRED else len(PREFERRED)
        return rank, model.details > 1, QUALITIES.index(model.name.split("-")[-1])

    return sorted(models, key=preference)


def read_config(path: Path) -> dict[str, Any]:
    try:
        config = json.loads(path.read_text("utf-8"))
        config["audio"]["sample_rate"], config["espeak"]["voice"], config["phoneme_id_map"]
    except (OSError, ValueError, LookupError, TypeError) as error:
        raise ModelError(f"{path} is not a Piper voice's config ({error}).") from error
    if (kind := config.get("phoneme_type", "espeak")) not in ("espeak", "text"):
        raise RequestError(f"{path} needs the {kind} phonemizer. Only espeak and text voices can be used.")
    return config


def _local(graph: Path) -> Model:
    path = graph.with_name(f"{graph.name}.json")
    if not path.is_file():
        raise RequestError(f"A Piper voice is two files. Put {path.name} beside {graph}.")
    config = read_config(path)
    language = config.get("language", {}).get("code") or config["espeak"]["voice"]
    family, *region = language.replace("_", "-").split("-")
    language = "-".join([family, *(part.upper() for part in region[:1] if len(part) == 2)])
    files = {"graph": graph, "config": path}
    voices = (Voice(graph.stem, language),)
    return Model(str(graph), (language,), "unconfirmed", files, voices, details=config.get("num_speakers", 1))


def _speakers(model: Model) -> dict[str, int] | None:
    """Speakers' numbers by name, or None while the voice's config is not on disk."""
    path = hub.locate(model.files["config"])
    return read_config(path).get("speaker_id_map", {}) if path else None


def speaker_number(name: str, names: Mapping[str, int], count: int) -> int | None:
    """Some voices name their speakers with digits, so a name comes before a number."""
    by_name = {each.casefold(): number for each, number in names.items()}
    return by_name.get(name.casefold(), int(name) if name.isdecimal() and int(name) < count else None)


class Piper(Engine):
    name = "piper"
    summary = "Small, quick voices in some fifty languages."
    rank = 30
    is_fallback = True
    max_chars = 400
    settings = (
        Setting("noise_scale", float, "Variation in the sound; --temperature multiplies it.", bounds=(0, 2)),
        Setting("noise_w", float, "Variation in the timing; --temperature multiplies it.", bounds=(0, 2)),
        Setting("length_scale", float, "Length of each phoneme; above 1 is slower.", bounds=(0.3, 4)),
        Setting("normalize", bool, "Raise each sentence's peak to full scale.", False),
    )

    def models(self) -> Sequence[Model]:
        return _catalogue()

    def find_models(self, name: str, settings: Mapping[str, object]) -> Sequence[Model]:
        path = Path(name).expanduser()
        found = [_local(path)] if path.suffix == ".onnx" and path.is_file() else super().find_models(name, {})
        if len(found) == 1 and found[0].details > 1:  # a voice named alone lists its speakers
            model, voice = found[0], found[0].voices[0]
            speakers = [replace(voice, name=f"{voice.name}/{s}", note="") for s in _speakers(model) or {}]
            return [replace(model, voices=(voice, *speakers))]
        return found

    def find_voice(self, model: Model, name: str) -> Voice | None:
        voice = model.voices[0]
        stem, slash, speaker = name.partition("/")
        if not slash and len(model.voices) > 1 and stem.casefold() != voice.name.casefold():
            stem, slash, speaker = voice.name, "/", name  # -m VOICE -v SPEAKER
        if stem.casefold() != voice.name.casefold() or (slash and model.details == 1):
            return None
        if not slash:
            return voice
        names = _speakers(model)
        if names is not None and speaker_number(speaker, names, model.details) is None:
            raise RequestError(
                f"{voice.name} has no speaker {speaker!r}. Give a number from 0 to {model.details - 1}, "
                f"or a name from `tts voices -m {model.name}`."
            )
        return replace(voice, name=f"{voice.name}/{speaker}", note="")

    def load(self, model: Model, files: Mapping[str, Path], runtime: Runtime) -> Synthesizer:
        from engines.piper.synthesizer import PiperSynthesizer

        return PiperSynthesizer(files["graph"], read_config(files["config"]), runtime.threads)
