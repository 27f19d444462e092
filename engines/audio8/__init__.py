"""Audio8 TTS 0.6B: it clones a clip and its transcript at 44.1 kHz, on our own code."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from engines.contract import Model, Runtime, Synthesizer
from engines.errors import RequestError
from engines.layout import Given, Held, LaidOut, picked, published, read_json
from engines.nn.family import Footprint, LayeredEngine
from engines.setting import sampling_settings

AIR = "Edge0/Audio8-TTS-Realistic-Air"
PREVIEW = "Audio8/Audio8-TTS-Preview-0.6b"
PATHS = {
    "config": ("config.json", 1692),
    "tokenizer": ("tokenizer.json", 12_217_872),
    "weights": ("model.safetensors", 1_202_342_528),
    "codec": ("codec.pth", 1_349_857_559),
}
DOUBT = (
    "Audio8's makers declare its weights Apache-2.0. One user says that most of its codec is Fish Audio's, "
    "which is for non-commercial use. The makers deny using those weights, and we could not check."
)


def _model(name: str, repo: str, revision: str, languages: str, *aliases: str) -> Model:
    return Model(
        name,
        tuple(languages.split()),
        "Apache-2.0, codec disputed",
        published(repo, revision, PATHS),
        accepts=frozenset({"speaker_file", "speaker_text"}),
        aliases=(*aliases, repo),
        terms=DOUBT,
        needs_transcript=True,
    )


MODELS = (
    _model(
        "audio8-air",
        AIR,
        "6bf7a980759d8022a66922ee975dab99229a2dd9",
        "en ar de es fi fr hi id it ja ko ms nl no pl pt ru sv th tr vi yue zh",
        "audio8",
    ),
    _model(
        "audio8-preview",
        PREVIEW,
        "f07040f3d151f1ba0253bfb92cb2f5dd38b44594",
        "en de es fr it ja ko nl pl yue zh",
        "Edge0/Audio8-TTS-Preview-0.6b",
    ),
)


def refuse_hybrid(config: Path) -> None:
    if read_json(config).get("slow_backbone"):
        raise RequestError(f"{config.parent} is Audio8's 0.1b hybrid, which tts cannot run. Use -m audio8.")


class Audio8(LayeredEngine, LaidOut[Synthesizer]):
    name = "audio8"
    summary = "Streaming clones in 23 languages, at 44.1 kHz. It needs a transcript."
    rtf = 0.9
    rank = 150
    yields = True
    marker = "codec.pth"
    max_chars = 150  # as its makers advise
    is_large = True
    footprint = Footprint(int8=(5e8, 0.45), bf16=(1e9, 2), fp32=(1e9, 2), encoding=1.9e9)
    settings = sampling_settings(top_k=50, top_p=0.95)

    def models(self) -> Sequence[Model]:
        return MODELS

    def models_in(self, name: str, held: Held, settings: Given) -> Sequence[Model]:
        files = picked(name, held, PATHS, AIR)
        if isinstance(files["config"], Path):
            refuse_hybrid(files["config"])
        return [replace(MODELS[0], name=name, licence="unconfirmed", files=files, aliases=())]

    def cloner(self, model: Model, settings: Mapping[str, object]) -> str:
        return model.name

    def load(self, model: Model, files: Mapping[str, Path], runtime: Runtime) -> Synthesizer:
        from engines.audio8.synthesizer import Audio8Synthesizer

        refuse_hybrid(files["config"])
        return Audio8Synthesizer(files, self.compute(model, runtime))
