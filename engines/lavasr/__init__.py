"""LavaSR: a Vocos that extends speech to 48 kHz, and a small denoiser, on our own code."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from engines.contract import Model, Runtime
from engines.enhancement import Enhancer, EnhancerFamily
from engines.layout import Given, Held, LaidOut, picked, published

REPO = "YatharthS/LavaSR"
REVISION = "b98dc8be472da45ab7b6346ad7997e1dfeb5911d"
PATHS = {
    "extender": ("enhancer_v2/pytorch_model.bin", 56_316_591),
    "denoiser": ("denoiser/denoiser.bin", 803_000),
}
PUBLISHED = Model("lavasr", (), "Apache-2.0", published(REPO, REVISION, PATHS), aliases=(REPO,))


class LavaSr(EnhancerFamily, LaidOut[Enhancer]):
    name = "lavasr"
    summary = "Extends any voice to 48 kHz, and cleans a clip to clone."
    marker = PATHS["extender"][0]
    precisions = ("int8", "fp32")

    def models(self) -> Sequence[Model]:
        return [PUBLISHED]

    def models_in(self, name: str, held: Held, settings: Given) -> Sequence[Model]:
        return [Model(name, (), "unconfirmed", picked(name, held, PATHS, REPO))]

    def load(self, model: Model, files: Mapping[str, Path], runtime: Runtime) -> Enhancer:
        from engines.lavasr.enhancer import LavaEnhancer
        from engines.nn.compute import choose_compute

        return LavaEnhancer(files, choose_compute(runtime, lambda precision: self.memory(model, precision)))
