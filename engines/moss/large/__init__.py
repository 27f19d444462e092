"""MOSS-TTS, MOSS-TTSD and MOSS-VoiceGenerator: three sets of weights for one network and one codec, on our own code."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from engines.contract import Model, ModelFile, Runtime, Setting, Synthesizer
from engines.errors import ModelError, RequestError
from engines.layout import Given, Held, LaidOut, Paths, picked, published, read_json
from engines.moss import PUBLISHED as NANO
from engines.moss import Moss, codec_near
from engines.nn.family import Footprint, LayeredEngine
from engines.setting import sampling_settings

MAKERS = "OpenMOSS-Team"
INDEX = "model.safetensors.index.json"
CODEC = "MOSS-Audio-Tokenizer"
CODEC_PATHS = {"codec_config": ("config.json", 6601), "codec": (INDEX, 7_098_609_841)}
CODEC_FILES = published(f"{MAKERS}/{CODEC}", "3cd226ba2947efa357ef453bcad111b6eafba782", CODEC_PATHS)
FIRST_LANGUAGES = tuple("en zh ar cs da de el es fa fr he hu it ja ko pl pt ru sv tr".split())
CLONES = frozenset({"speaker_file", "speaker_text"})
UNSUPPORTED = "local", "realtime", "soundeffect"  # in the names of its relatives, which have the same files


@dataclass(frozen=True)
class Variant:
    """What a model is for, and how its makers draw from it."""

    task: Literal["speech", "dialogue", "design"]
    temperature: float
    top_p: float
    top_k: int
    repetition_penalty: float
    ending_temperature: float = 1.5  # of the choice between going on and ending
    ending_top_p: float = 1.0


def _paths(weights: str, size: int) -> Paths:
    return {
        "config": ("config.json", 2203),
        "tokenizer": ("tokenizer.json", 11_422_691),
        "weights": (weights, size),
    }


def _model(name: str, repo: str, revision: str, paths: Paths, **rest: Any) -> Model:
    files = published(f"{MAKERS}/{repo}", revision, paths) | CODEC_FILES
    return Model(name, licence="Apache-2.0", files=files, aliases=(f"{MAKERS}/{repo}",), **rest)


SPEECH = _model(
    "moss-tts",
    "MOSS-TTS-v1.5",
    "cdd3b911b1585e3f2dbc7775ef10f9926f58850a",
    _paths(INDEX, 16_980_000_000),
    languages=(*FIRST_LANGUAGES, *"fi hi mk ms nl ro sw th tl vi yue auto".split()),
    accepts=CLONES,
    details=Variant("speech", 1.7, 0.8, 25, 1.0),
)
DIALOGUE = _model(
    "moss-ttsd",
    "MOSS-TTSD-v1.0",
    "c7cd852d87aff71cab5bd2b9b05509cedc0ef1ba",
    _paths(INDEX, 16_711_038_416),
    languages=FIRST_LANGUAGES,
    accepts=CLONES,
    max_speakers=5,
    details=Variant("dialogue", 1.1, 0.9, 50, 1.1, ending_temperature=1.1, ending_top_p=0.9),
)
DESIGN = _model(
    "moss-voice-generator",
    "MOSS-VoiceGenerator",
    "97521ec2b6f3ec5026ac1f5751f8fc302d82c2d4",
    _paths("model.safetensors", 4_228_278_872),
    languages=("en", "zh"),
    accepts=frozenset({"instruct"}),
    requires="instruct",
    details=Variant("design", 1.5, 0.6, 50, 1.1),
)


def _config(held: Held) -> dict[str, Any] | None:
    """A folder is known by its config. A repo's is not here yet, so it is known by the makers' code in it."""
    source = held["config.json"]
    if not isinstance(source, Path):
        return {} if "processing_moss_tts.py" in held else None
    with suppress(ModelError):  # the folder may be another engine's
        config = read_json(source)
        if config.get("model_type") == "moss_tts_delay":
            return config
    return None


def _kin(name: str, config: dict[str, Any]) -> Model:
    """No file says which of the three prompts a model wants. Its name may, and otherwise its sizes do."""
    words = "".join(filter(str.isalnum, Path(name).name.casefold()))
    if "moss" in words and any(word in words for word in UNSUPPORTED):
        raise RequestError(f"{name} is a MOSS model that tts cannot run. Use -m {SPEECH.name}.")
    if "ttsd" in words.replace("ttsdelay", ""):
        return DIALOGUE
    if "voicegenerator" in words:
        return DESIGN
    sizes = config.get("language_config")
    if config.get("n_vq") == 16 and isinstance(sizes, dict):
        return DESIGN if sizes.get("hidden_size") == 2048 else DIALOGUE
    return SPEECH


class MossLarge(LayeredEngine, LaidOut[Synthesizer]):
    name = "moss-large"
    summary = "Clones in 31 languages, conversations and described voices. Best on a GPU."
    rtf = 6.0
    rank = 190
    yields = True
    marker = "config.json"
    max_chars = Moss.max_chars  # as Nano carries on a designed voice
    join_chars = 200  # each segment costs a further step for each codebook
    is_large = True
    footprint = Footprint(int8=(1.4e9, 0.47), bf16=(4.5e9, 0.87), fp32=(4.5e9, 1.75), encoding=4.5e8)
    settings = (
        *sampling_settings(top_k=None, top_p=None, repetition_penalty=None),
        Setting("clone_model", str, "The model that carries a designed voice through a long text."),
    )

    def models(self) -> Sequence[Model]:
        return [SPEECH, DIALOGUE, DESIGN]

    def models_in(self, name: str, held: Held, settings: Given) -> Sequence[Model]:
        config = _config(held)
        if config is None:
            return []
        like = _kin(name, config)
        files: dict[str, ModelFile] = picked(name, held, _paths(INDEX, 0), like.aliases[0])
        files |= CODEC_FILES | codec_near(files["weights"], CODEC, CODEC_PATHS)
        return [replace(like, name=name, licence="unconfirmed", files=files, aliases=())]

    def check(self, model: Model, settings: Mapping[str, object]) -> None:
        if "clone_model" in settings and model.details.task != "design":
            raise RequestError(f"--set clone_model is for a voice from {DESIGN.name}. Leave it out.")

    def cloner(self, model: Model, settings: Mapping[str, object]) -> str:
        """The voice generator cannot clone. A local one takes any copy of MOSS-TTS beside it."""
        if model.details.task != "design":
            return model.name
        sibling = Path(model.name).absolute().with_name(Path(SPEECH.aliases[0]).name)
        is_beside = isinstance(model.files["config"], Path) and (sibling / "config.json").is_file()
        return str(settings.get("clone_model") or (sibling if is_beside else NANO.name))

    def load(self, model: Model, files: Mapping[str, Path], runtime: Runtime) -> Synthesizer:
        from engines.moss.large.dialogue import DialogueSynthesizer
        from engines.moss.large.synthesizer import DelaySynthesizer

        kind = DialogueSynthesizer if model.details.task == "dialogue" else DelaySynthesizer
        return kind(files, self.compute(model, runtime), model.details)
