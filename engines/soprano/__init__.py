"""Soprano: one English voice from an 80M-parameter Qwen3 and a Vocos, on our own code."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from engines.contract import Model, Runtime, Synthesizer
from engines.layout import Given, Held, LaidOut, picked, published
from engines.nn.family import Footprint, LayeredEngine
from engines.setting import sampling_settings

REPO = "ekwek/Soprano-1.1-80M"
REVISION = "27b5a5f5f541a1db3a51d6fd1b0fc7147b92cd01"
PATHS = {
    "config": ("config.json", 1117),
    "tokenizer": ("tokenizer.json", 1_630_675),
    "weights": ("model.safetensors", 159_400_000),
    "decoder": ("decoder.pth", 121_400_000),
}
PUBLISHED = Model(
    "soprano-1.1", ("en",), "Apache-2.0", published(REPO, REVISION, PATHS), aliases=("soprano", REPO)
)


class Soprano(LayeredEngine, LaidOut[Synthesizer]):
    name = "soprano"
    summary = "One streaming English voice, at 32 kHz."
    rtf = 0.08
    rank = 120
    yields = True
    marker = "decoder.pth"
    min_chars = 30
    footprint = Footprint(int8=(1e8, 0.55), bf16=(3e8, 1.6), fp32=(3e8, 1.6))
    weighed = ("weights", "decoder")
    settings = sampling_settings(top_k=50, top_p=0.95, repetition_penalty=1.2)

    def models(self) -> Sequence[Model]:
        return [PUBLISHED]

    def models_in(self, name: str, held: Held, settings: Given) -> Sequence[Model]:
        return [Model(name, ("en",), "unconfirmed", picked(name, held, PATHS, REPO))]

    def load(self, model: Model, files: Mapping[str, Path], runtime: Runtime) -> Synthesizer:
        from engines.soprano.synthesizer import SopranoSynthesizer

        return SopranoSynthesizer(files, self.compute(model, runtime))
