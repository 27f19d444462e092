"""Piper: small ONNX voices in many languages, run through the makers' `piper-tts` package."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from types import MappingProxyType
from typing import Any
from urllib.parse import quote

from engines.contract import HubFile, Model, ModelFile, Phonemizer, Runtime, Setting, Synthesizer, Voice
from engines.errors import ModelError, RequestError
from engines.nn.family import GraphEngine
from engines.storage import hub

REPO = "rhasspy/piper-voices"
REVISION = "787e2bde51f316fdd6727dbe37b765f37c766413"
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
ESPEAK_BASED = ("lithuanian",)  # espeak's phonemes, with stresses from a dictionary that piper-tts 1.8 lacks
SCALES = [Setting(name, float, "", bounds=(0, 10)) for name in ("noise_scale", "noise_w", "length_scale")]
SPEAKER_COUNT = Setting("num_speakers", int, "", bounds=(0, 10**6))
CAVEATS = {
    "lt_LT-reginute1-medium": "speaks without its stress dictionary, so many stresses are wrong",
    "sr_RS-serbski_institut-medium": "is reported to be recorded in Lower Sorbian, not Serbian",
}
GENDERS = {  # of a speaker, at any quality
    # Its MODEL_CARD says so.
    "en_GB-cori": "female",
    "en_US-john": "male",
    "en_US-kristin": "female",
    "en_US-ljspeech": "female",
    # Its name says so, in as many words.
    "cy_GB-gwryw_gogleddol": "male",  # Welsh for "northern male"
    "en_GB-northern_english_male": "male",
    "en_GB-southern_english_female": "female",
    "en_US-hfc_female": "female",
    "en_US-hfc_male": "male",
    "ur_PK-aegis_female": "female",
}


def _published(locale: str, entry: str) -> Model:
    stem, megabytes, *count = entry.split(":")
    name = f"{locale}-{stem}"
    path = f"{locale.split('_')[0]}/{locale}/{stem.replace('-', '/')}/{name}.onnx"
    config = HubFile(REPO, f"{path}.json", REVISION, 5_000)
    card = f"https://huggingface.co/{REPO}/blob/main/{quote(path.rpartition('/')[0])}/MODEL_CARD"
    licence = "public domain" if "ljspeech" in name else "see its MODEL_CARD"
    note = f"{count[0]} speakers, as NAME/SPEAKER" if count else ""
    language = locale.replace("_", "-")
    speakers = int(count[0]) if count else 1
    speaker = name.rpartition("-")[0]
    voice = Voice(name, language, licence, note, card=card, caveat=CAVEATS.get(name))
    return Model(
        name,
        (language,),
        licence,
        {"graph": HubFile(REPO, path, REVISION, int(megabytes) * 10**6), "config": config},
        (replace(voice, gender=GENDERS.get(speaker), quality_of=speaker),),
        aliases=(REPO,),
        preflight=(config,),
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
    """With its `phoneme_type` in the form that the makers' package reads."""
    try:
        config = json.loads(path.read_text("utf-8-sig"))
        config["audio"]["sample_rate"], config["espeak"]["voice"], config["phoneme_id_map"]
    except (OSError, ValueError, LookupError, TypeError) as error:
        raise ModelError(f"{path} is not a Piper voice's config ({error}).") from error
    kind = str(config.get("phoneme_type") or "espeak").lower().removeprefix("phonemetype.")
    kind = "espeak" if kind in ESPEAK_BASED else kind
    if kind not in ("espeak", "text"):
        raise RequestError(f"{path} needs the {kind} phonemizer. Only espeak and text voices can be used.")
    defaults = {"num_speakers": 1, "num_symbols": 256, "speaker_id_map": {}, "inference": {}}
    config = defaults | {name: value for name, value in config.items() if value is not None}
    if not isinstance(config["inference"], dict):
        raise ModelError(f"{path} is not a Piper voice's config (inference is not an object).")
    numbers = {scale.name: scale.stated(config["inference"], path) for scale in SCALES}
    inference = {name: value for name, value in numbers.items() if value is not None}
    speakers = SPEAKER_COUNT.stated(config, path)
    return config | {"phoneme_type": kind, "inference": inference, "num_speakers": speakers}


def _own(name: str, stem: str, files: dict[str, ModelFile], config: Mapping[str, Any]) -> Model:
    """A voice that is not in the catalogue."""
    language = config.get("language")
    code = language.get("code") if isinstance(language, dict) else None
    family, *region = (code or config["espeak"]["voice"]).replace("_", "-").split("-")
    tag = "-".join([family, *(part.upper() for part in region[:1] if len(part) == 2)])
    return Model(name, (tag,), "unconfirmed", files, (Voice(stem, tag),), details=config["num_speakers"])


def _local(graph: Path) -> Model:
    path = graph.with_name(f"{graph.name}.json")
    if not path.is_file():
        raise RequestError(f"A Piper voice is two files. Put {path.name} beside {graph}.")
    return _own(str(graph), graph.stem, {"graph": graph, "config": path}, read_config(path))


def _in_repo(graph: HubFile, config: HubFile) -> Model:
    stem = Path(graph.path).stem
    files: dict[str, ModelFile] = {"graph": graph, "config": config}
    path = hub.locate(config)
    if path:
        return _own(graph.repo, stem, files, read_config(path))
    # Until its config is here, its name may tell its language, and it may have several speakers.
    tags = tuple(dict.fromkeys(model.languages[0] for model in _catalogue()))
    named = tuple(tag for tag in tags if stem.startswith(tag.replace("-", "_")))
    return Model(
        graph.repo, named or tags, "unconfirmed", files, (Voice(stem),), preflight=(config,), details=2
    )


def _speakers(model: Model) -> dict[str, int] | None:
    """Speakers' numbers by name, or None while the voice's config is not on disk."""
    path = hub.locate(model.files["config"])
    return read_config(path)["speaker_id_map"] if path else None


def _with_speakers(found: Sequence[Model]) -> Sequence[Model]:
    """A voice that is named alone lists its speakers."""
    if len(found) != 1 or found[0].details == 1:
        return found
    model = found[0]
    voice = found[0].voices[0]
    speakers = [replace(voice, name=f"{voice.name}/{name}", note="") for name in _speakers(model) or {}]
    return [replace(model, voices=(voice, *speakers))]


def speaker_number(name: str, names: Mapping[str, int], count: int) -> int | None:
    """Some voices name their speakers with digits, so a name comes before a number."""
    by_name = {each.casefold(): number for each, number in names.items()}
    if name.casefold() in by_name:
        return by_name[name.casefold()]
    return int(name) if name.isdecimal() and int(name) < count else None


class Piper(GraphEngine):
    name = "piper"
    summary = "Small, quick voices in over 50 languages."
    rtf = 0.04
    recommended = MappingProxyType({"a quick reply": "en_US-ljspeech-medium"})
    rank = 30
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
        is_local = path.suffix == ".onnx" and path.is_file()
        return _with_speakers([_local(path)] if is_local else super().find_models(name, settings))

    def find_in_repo(
        self, repo: str, files: Mapping[str, HubFile], settings: Mapping[str, object]
    ) -> Sequence[Model]:
        graphs = [path for path in files if path.endswith(".onnx") and f"{path}.json" in files]
        return _with_speakers([_in_repo(files[path], files[f"{path}.json"]) for path in graphs])

    def find_voice(self, model: Model, name: str) -> Voice | None:
        voice = model.voices[0]
        stem, slash, speaker = name.partition("/")
        if not slash and len(model.voices) > 1 and stem.casefold() != voice.name.casefold():
            return self.find_voice(model, f"{voice.name}/{name}")  # -m VOICE -v SPEAKER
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

    def check(self, model: Model, settings: Mapping[str, object]) -> None:
        """The config comes first, so that a voice that cannot be used is refused before its weights."""
        path = hub.locate(model.files["config"])
        if path:
            read_config(path)

    def phonemizer(self, model: Model, language: str) -> Phonemizer | None:
        from engines.piper.phonemizer import PiperPhonemizer

        path = hub.locate(model.files["config"])
        config = read_config(path) if path else None
        return None if config and config["phoneme_type"] == "text" else PiperPhonemizer(config)

    def load(self, model: Model, files: Mapping[str, Path], runtime: Runtime) -> Synthesizer:
        from engines.piper.synthesizer import PiperSynthesizer

        return PiperSynthesizer(files["graph"], read_config(files["config"]), runtime)
