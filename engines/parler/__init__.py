"""Parler-TTS: a voice from a description, in English or in the languages of India, on our own code."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from engines.contract import HubFile, Model, Runtime, Synthesizer, Voice
from engines.errors import ModelError
from engines.layout import Given, Held, LaidOut, picked, published, read_json
from engines.nn.family import Footprint, LayeredEngine
from engines.setting import sampling_settings

MINI_REPO = "parler-tts/parler-tts-mini-v1"
LARGE_REPO = "parler-tts/parler-tts-large-v1"
INDIC_REPO = "ai4bharat/indic-parler-tts"
LICENCE = "Apache-2.0"
T5_PIECES = "spiece.model"
MINI_PATHS = {
    "config": ("config.json", 6930),
    "tokenizer": ("tokenizer.json", 2_424_064),
    "weights": ("model.safetensors", 3_511_490_560),
}
LARGE_PATHS = MINI_PATHS | {"weights": ("model.safetensors.index.json", 9_332_000_000)}
INDIC_PATHS = {
    "config": ("config.json", 7311),
    "tokenizer": ("tokenizer.json", 10_272_460),
    "weights": ("model.safetensors", 3_751_321_772),
}
FLAN_PIECES = HubFile("google/flan-t5-large", T5_PIECES, "0613663d0d48ea86ba8cb3d7a44f0f65dc596a2a", 791_656)
EUROPEAN = ("en", "fr", "es", "pt", "pl", "de", "it", "nl")  # of parler-tts-mini-multilingual
MINI_SPEAKERS = {
    "en": "jon lea gary jenna mike laura aaron alisa anna barbara bill brenda bruce carol david eileen emily eric "
    "james jason jerry jordan joy karen lauren naomie patrick rebecca rick rose tina tom will yann"
}
INDIC_SPEAKERS = {  # those that its makers recommend come first; Riya speaks English too
    "hi": "rohit divya aman rani",
    "as": "amit sita poonam rakesh",
    "bn": "arjun aditi tapan rashmi arnav riya",
    "brx": "bikram maya kalpana",
    "doi": "karan",
    "en": "thoma mary swapna dinesh meera jatin aakash sneha kabir tisha chingkhei thoiba priya tarun gauri nisha "
    "raghav kavya ravi vikas",
    "gu": "yash neha",
    "hne": "bhanu champa",
    "kn": "suresh anu chetan vidya",
    "ml": "anjali harish anju",
    "mni": "laishram ranjit",
    "mr": "sanjay sunita nikhil radha varun isha",
    "ne": "amrita",
    "or": "manas debjani",
    "pa": "divjot gurpreet",
    "sa": "aryan",
    "ta": "jaya kavitha",
    "te": "prakash lalitha kiran",
}


def _voices(speakers: Mapping[str, str]) -> tuple[Voice, ...]:
    return tuple(Voice(name, tag, LICENCE) for tag, names in speakers.items() for name in names.split())


def _described(config: Path) -> dict[str, Any]:
    try:
        return read_json(config)
    except ModelError:  # the folder may be another engine's, which has no use for it
        return {}


MINI = Model(
    "parler-mini",
    ("en",),
    LICENCE,
    published(
        MINI_REPO,
        "0392b9451a601e528fd863bbb0598431fee810d9",
        MINI_PATHS | {"pieces": (T5_PIECES, FLAN_PIECES.size)},
    ),
    _voices(MINI_SPEAKERS),
    accepts=frozenset({"instruct"}),
    aliases=("parler", MINI_REPO),
    describes=True,
)
LARGE = replace(
    MINI,
    name="parler-large",
    files=published(
        LARGE_REPO,
        "50cb4b874c83902f930d7c2e753224c15654f11e",
        LARGE_PATHS | {"pieces": (T5_PIECES, FLAN_PIECES.size)},
    ),
    aliases=(LARGE_REPO,),
)
INDIC = replace(
    MINI,
    name="parler-indic",
    licence=f"{LICENCE}, gated",
    languages=(*INDIC_SPEAKERS, "kok", "mai", "sat", "sd", "ur"),
    files=published(INDIC_REPO, "7b527af5ee8ed1f9a28d80b19703ed9bb8ba10ca", INDIC_PATHS)
    | {"pieces": FLAN_PIECES},
    voices=_voices(INDIC_SPEAKERS),
    aliases=("parler", INDIC_REPO),
)


def _kin(names: str) -> Model:
    """Indic, version 1.1 and the European models have one shape and one tokenizer, so only their names tell.

    A fine-tune whose name says nothing may have any of their languages.
    """
    names = names.casefold()
    if "indic" in names:
        return replace(INDIC, voices=INDIC.voices + MINI.voices)
    if "multilingual" in names:
        return replace(MINI, languages=EUROPEAN)
    if "v1.1" in names:
        return MINI
    return replace(
        MINI, languages=tuple(dict.fromkeys(EUROPEAN + INDIC.languages)), voices=MINI.voices + INDIC.voices
    )


class Parler(LayeredEngine, LaidOut[Synthesizer]):
    name = "parler"
    summary = "Described voices in English and 22 languages of India, at 44.1 kHz."
    rtf = 2.1
    rank = 160
    yields = True
    marker = "model.safetensors*"
    max_chars = 220  # it is often cut off near 20 s
    join_chars = 220  # the voice drifts from one segment to the next
    is_large = True
    footprint = Footprint(int8=(2e8, 0.28), bf16=(5e8, 1), fp32=(5e8, 1))
    settings = sampling_settings(top_k=50, top_p=1.0)

    def models(self) -> Sequence[Model]:
        return [MINI, INDIC, LARGE]

    def models_in(self, name: str, held: Held, settings: Given) -> Sequence[Model]:
        """No path tells it from other models, so a folder is known by its config, and a repo by its name."""
        source = held.get("config.json")
        origin = ""
        if isinstance(source, Path):
            config = _described(source)
            if config.get("model_type") != "parler_tts":
                return []
            has_own_words = config.get("vocab_size") != config.get("text_encoder", {}).get("vocab_size")
            origin = str(config.get("_name_or_path"))
        elif "parler" in name.casefold():
            has_own_words = T5_PIECES not in held
        else:
            return []
        files = picked(name, held, MINI_PATHS, MINI_REPO) | {"pieces": held.get(T5_PIECES, FLAN_PIECES)}
        like = _kin(f"{Path(name).name} {origin}") if has_own_words else MINI
        return [replace(like, name=name, licence="unconfirmed", files=files, aliases=())]

    def load(self, model: Model, files: Mapping[str, Path], runtime: Runtime) -> Synthesizer:
        from engines.parler.synthesizer import ParlerSynthesizer

        return ParlerSynthesizer(files, self.compute(model, runtime))
