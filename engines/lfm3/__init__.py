"""LFM3-Audio 2B: a female and a male voice that stream in 18 languages, on our own code."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from engines.contract import GENDERS, Model, Runtime, Synthesizer, Voice
from engines.errors import ModelError, RequestError
from engines.layout import Given, Held, LaidOut, picked, published, read_json
from engines.nn.family import Footprint, LayeredEngine
from engines.setting import sampling_settings

REPO = "LiquidAI/LFM3-Audio-2B"
REVISION = (
    "9d49701c372d6011d900f6abb40c6b296fb706dd"  # in the trainer's layout, which a later one may not keep
)
PATHS = {
    "config": ("config.json", 6243),
    "tokenizer": ("tokenizer.json", 17_908_634),
    "weights": ("model.safetensors", 4_004_729_320),
    "codec_config": ("audio_tokenizer/config.json", 801),
    "codec": ("audio_tokenizer/model.safetensors", 147_143_540),
}
LICENCE = "LFM Open License 1.0"
TERMS = (
    f"LFM3-Audio is under the {LICENCE}, which allows no commercial use by a business with an annual revenue of "
    f"10 million US dollars or more. Read it at https://huggingface.co/{REPO}/blob/main/LICENSE."
)
PUBLISHED = Model(
    "lfm3-audio",
    tuple("en-US en-GB ar da de el es fi fr he it ja ko nl pl pt sv tr zh".split()),
    LICENCE,
    published(REPO, REVISION, PATHS),
    tuple(Voice(gender, None, LICENCE, gender=gender) for gender in GENDERS),
    aliases=("lfm3", REPO),
    terms=TERMS,
)


def refuse_other_layout(config: Path) -> None:
    if "text_config" in read_json(config):
        raise RequestError(
            f"{config.parent} is in the layout of the transformers library, which tts cannot read. "
            f"Use -m lfm3, or a copy of {REPO} at {REVISION[:7]}."
        )


def _is_lfm3(name: str, held: Held) -> bool:
    """Other models have these paths too, so a folder is known by its config, and a repo by its name."""
    config = held.get("config.json")
    if isinstance(config, Path):
        with suppress(ModelError):
            return read_json(config).get("model_type") == "lfm3_audio"
    return "lfm3" in name.casefold()


class Lfm3(LayeredEngine, LaidOut[Synthesizer]):
    name = "lfm3"
    summary = "A female and a male voice that stream in 18 languages."
    rtf = 1.0
    rank = 170
    yields = True
    marker = PATHS["codec"][0]
    is_large = True
    footprint = Footprint(int8=(3e8, 0.45), bf16=(8e8, 0.9), fp32=(8e8, 2.4))
    settings = sampling_settings(top_k=128, top_p=1.0, repetition_penalty=1.1)

    def models(self) -> Sequence[Model]:
        return [PUBLISHED]

    def models_in(self, name: str, held: Held, settings: Given) -> Sequence[Model]:
        if not _is_lfm3(name, held):
            return []
        if "lfm3-omni" in Path(name).name.casefold():
            raise RequestError(f"{name} is LFM3-Omni, which needs another prompt. Use -m lfm3.")
        files = picked(name, held, PATHS, REPO)
        if isinstance(files["config"], Path):
            refuse_other_layout(files["config"])
        return [replace(PUBLISHED, name=name, files=files, aliases=())]

    def load(self, model: Model, files: Mapping[str, Path], runtime: Runtime) -> Synthesizer:
        from engines.lfm3.synthesizer import Lfm3Synthesizer

        refuse_other_layout(files["config"])
        return Lfm3Synthesizer(files, self.compute(model, runtime))
