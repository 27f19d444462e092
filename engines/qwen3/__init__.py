"""Qwen3-TTS 12 Hz: preset voices, cloning and voice design, on our own code."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from types import MappingProxyType
from typing import Any

from engines import languages
from engines.contract import HubFile, Model, ModelFile, Runtime, Setting, Synthesizer, Voice
from engines.errors import ModelError, RequestError
from engines.layout import Given, Held, LaidOut, Paths, published, read_json
from engines.nn.family import Footprint, LayeredEngine
from engines.setting import sampling_settings
from engines.storage import hub

LICENCE = "Apache-2.0"
LANGUAGES = ("en", "zh", "ja", "ko", "de", "fr", "ru", "pt", "es", "it", "auto")
SPEAKERS = (  # with the genders that the makers' README gives
    *(Voice(name, "en", LICENCE, gender="male") for name in ("ryan", "aiden")),
    *(Voice(name, "zh", LICENCE, gender="female") for name in ("vivian", "serena")),
    Voice("uncle_fu", "zh", LICENCE, gender="male"),
    Voice("dylan", "zh", LICENCE, "Beijing dialect", gender="male"),
    Voice("eric", "zh", LICENCE, "Sichuan dialect", gender="male"),
    Voice("ono_anna", "ja", LICENCE, gender="female"),
    Voice("sohee", "ko", LICENCE, gender="female"),
)
REPOS = "Qwen/Qwen3-TTS-12Hz-"  # and then a checkpoint's name
CHECKPOINTS = {  # revision and megabytes, smallest first
    "0.6B-CustomVoice": ("85e237c12c027371202489a0ec509ded67b5e4b5", 1812),
    "0.6B-Base": ("5d83992436eae1d760afd27aff78a71d676296fc", 1829),
    "1.7B-CustomVoice": ("0c0e3051f131929182e2c023b9537f8b1c68adfe", 3833),
    "1.7B-Base": ("fd4b254389122332181a7c3db7f27e918eec64e3", 3857),
    "1.7B-VoiceDesign": ("5ecdb67327fd37bb2e042aab12ff7391903235d3", 3833),
}
OWN = {"config": "config.json", "weights": "model.safetensors"}
COMMON = {  # the same bytes in all five repos, so they are fetched from the first
    "generation": ("generation_config.json", 245),
    "vocab": ("vocab.json", 2_776_833),
    "merges": ("merges.txt", 1_671_839),
    "codec_config": ("speech_tokenizer/config.json", 2336),
    "codec": ("speech_tokenizer/model.safetensors", 682_293_092),
}
MODES = {"custom_voice": "preset", "base": "clone", "voice_design": "design"}
AUDIO_MAGIC = (b"RIFF", b"RF64", b"fLaC", b"OggS", b"ID3", b"FORM")


@dataclass(frozen=True)
class Variant:
    mode: str  # one of MODES' values
    width: int  # of the talker, and so of an x-vector


def _model(name: str, variant: Variant, files: Mapping[str, ModelFile], *, small: bool, **rest: Any) -> Model:
    accepts, requires = {
        "preset": (() if small else ("instruct",), None),  # the makers' code drops it on 0.6B
        "clone": (("speaker_file", "speaker_text"), "speaker_file"),
        "design": (("instruct",), "instruct"),
    }[variant.mode]
    defaults: dict[str, Any] = {"languages": LANGUAGES, "licence": LICENCE}
    return Model(
        name, files=files, accepts=frozenset(accepts), requires=requires, details=variant, **defaults | rest
    )


def _published(checkpoint: str, paths: Paths) -> dict[str, ModelFile]:
    return published(f"{REPOS}{checkpoint}", CHECKPOINTS[checkpoint][0], paths)


@cache
def _catalogue() -> list[Model]:
    models = []
    for checkpoint, (_, megabytes) in CHECKPOINTS.items():
        size, suffix = checkpoint.lower().split("-")
        mode = {"customvoice": "preset", "base": "clone", "voicedesign": "design"}[suffix]
        own = {"config": (OWN["config"], 5000), "weights": (OWN["weights"], megabytes * 10**6)}
        files = _published(checkpoint, own) | _published("0.6B-CustomVoice", COMMON)
        variant = Variant(mode, 1024 if size == "0.6b" else 2048)
        voices = SPEAKERS if mode == "preset" else ()
        aliases = size, f"{size}-{mode}", REPOS + checkpoint
        models.append(
            _model(checkpoint.lower(), variant, files, small=size == "0.6b", voices=voices, aliases=aliases)
        )
    return models


def _from_config(name: str, path: Path, files: Mapping[str, ModelFile]) -> list[Model]:
    """A fine-tune or a local copy. Its config says what it can do."""
    config = read_json(path)
    if config.get("model_type") != "qwen3_tts":
        return []
    if config.get("tokenizer_type", "qwen3_tts_tokenizer_12hz") != "qwen3_tts_tokenizer_12hz":
        raise RequestError(
            f"{name} uses {config['tokenizer_type']}. Only the 12 Hz Qwen3-TTS models can be run."
        )
    try:
        talker = config["talker_config"]
        variant = Variant(MODES[config["tts_model_type"]], talker["hidden_size"])
        named = talker.get("spk_id") if variant.mode == "preset" else None
        speakers = {speaker.lower() for speaker in named or ()}
        tags = [languages.code_of(each) for each in talker["codec_language_id"] if "dialect" not in each]
    except (LookupError, TypeError) as error:
        raise ModelError(f"{path} is not a whole Qwen3-TTS config: it lacks {error}.") from error
    voices = [voice for voice in SPEAKERS if voice.name in speakers]
    voices += map(Voice, sorted(speakers - {voice.name for voice in voices}))
    small = config.get("tts_model_size") == "0b6"
    rest = {"languages": (*tags, "auto"), "licence": "unconfirmed", "voices": tuple(voices)}
    return [_model(name, variant, files, small=small, **rest)]


class Qwen3(LayeredEngine, LaidOut[Synthesizer]):
    name = "qwen3"
    summary = "Expressive preset, cloned and designed voices in 10 languages."
    rtf = 0.9
    reads_digits = ("zh", "ja", "ko", "ru")  # where a number's form depends most on its sentence
    recommended = MappingProxyType({"a clone": "0.6b-base"})
    rank = 20
    marker = OWN["config"]
    min_chars = 10
    max_chars = 300
    join_chars = 100  # it is at its worst on very short input
    is_large = True
    footprint = Footprint(int8=(4e8, 0.45), bf16=(9e8, 1), fp32=(9e8, 2), encoding=6.5e8)
    settings = (
        *sampling_settings(top_k=None, top_p=None, repetition_penalty=None),  # of a frame's first code
        Setting("do_sample", bool, "False always takes the likeliest first code."),
        Setting("subtalker_temperature", float, "For the other 15 codes, over --temperature.", bounds=(0, 5)),
        Setting("subtalker_top_k", int, "top_k for the other 15 codes.", bounds=(0, 4096)),
        Setting("subtalker_top_p", float, "top_p for the other 15 codes.", bounds=(0.01, 1)),
        Setting("subtalker_dosample", bool, "do_sample for the other 15 codes."),
        Setting("max_new_tokens", int, "Cap on a segment's frames, counting the end.", bounds=(2, 32_768)),
        Setting("non_streaming_mode", bool, "Read all the text first, not a token a frame; off for clones."),
        Setting("clone_model", str, "The model that carries a designed voice through a long text."),
    )

    def models(self) -> Sequence[Model]:
        return _catalogue()

    def models_in(self, name: str, held: Held, settings: Given) -> Sequence[Model]:
        """Fine-tunes often leave the unchanged files out. A folder then takes the published ones."""
        config = held[OWN["config"]]
        paths = OWN | {role: path for role, (path, _) in COMMON.items()}
        if isinstance(config, Path):
            absent = {**_catalogue()[0].files, "weights": config.with_name(OWN["weights"])}
        elif OWN["weights"] in held:
            absent = {role: HubFile(name, path, "main") for role, path in paths.items()}
        else:
            return []
        files = {role: held.get(path, absent[role]) for role, path in paths.items()}
        path = hub.locate(config)
        if path:
            return _from_config(name, path, files)
        anything = frozenset({"speaker_file", "speaker_text", "instruct"})
        return [
            Model(
                name,
                LANGUAGES,
                "unconfirmed",
                files,
                accepts=anything,
                preflight=tuple(hub.missing([config])),
            )
        ]

    def find_voice(self, model: Model, name: str) -> Voice | None:
        return Voice(name, "en", LICENCE) if model.preflight else super().find_voice(model, name)

    def check(self, model: Model, settings: Mapping[str, object]) -> None:
        if "clone_model" in settings and model.details and model.details.mode != "design":
            raise RequestError(
                "--set clone_model is for a voice designed with --instruct alone. Leave it out."
            )

    def cloner(self, model: Model, settings: Mapping[str, object]) -> str | None:
        if not model.details or model.details.mode != "design":
            return None
        folder = Path(model.name)
        sibling = folder.with_name(folder.name.replace("VoiceDesign", "Base"))
        beside = sibling != folder and (sibling / OWN["config"]).is_file()
        return str(settings.get("clone_model") or (sibling if beside else "1.7b-base"))

    def reads(self, model: Model, speaker_file: Path) -> bool:
        """A bare x-vector has no header, so it is known by its size. No clip of a second is so small."""
        if model.details and model.details.mode != "clone":
            return False
        widths = [model.details.width] if model.details else [1024, 2048]
        if speaker_file.stat().st_size not in [4 * width for width in widths]:
            return False
        if speaker_file.suffix.lower() in (".mp3", ".m4a"):
            return False
        return not speaker_file.read_bytes().startswith(AUDIO_MAGIC)

    def load(self, model: Model, files: Mapping[str, Path], runtime: Runtime) -> Synthesizer:
        from engines.qwen3.synthesizer import Qwen3Synthesizer

        return Qwen3Synthesizer(files, self.compute(model, runtime))
