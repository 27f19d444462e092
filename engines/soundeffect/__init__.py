"""MOSS-SoundEffect v2: Qwen3 reads a description, a DiT turns noise into latents, and a DAC decodes them."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from engines.contract import Model, Runtime, size_of
from engines.effects import Effect, EffectGenerator, GeneratorFamily
from engines.layout import Given, Held, LaidOut, picked, published
from engines.soundeffect.sizes import expected_sizes

if TYPE_CHECKING:
    from engines.nn.compute import Compute

REPO = "OpenMOSS-Team/MOSS-SoundEffect-v2.0"
REVISION = "e35df4d82fbe87fcd5d14e5d100e349c0c3c076d"
PATHS = {
    "index": ("model_index.json", 504),
    "config": ("transformer/config.json", 311),
    "weights": ("transformer/diffusion_pytorch_model.safetensors", 5_664_274_560),
    "text_config": ("text_encoder/config.json", 726),
    # The second shard holds only the head that predicts words.
    "text_encoder": ("text_encoder/model-00001-of-00002.safetensors", 3_441_185_608),
    "tokenizer": ("tokenizer/tokenizer.json", 11_422_654),
    "codec": ("vae/vae_128d_48k.pth", 1_486_465_965),
}
WHOLE_ENCODERS = ("text_encoder/model.safetensors", "text_encoder/model.safetensors.index.json")
LANGUAGES = ("en", "zh")
PUBLISHED = Model(
    "moss-soundeffect",
    LANGUAGES,
    "Apache-2.0",
    published(REPO, REVISION, PATHS),
    aliases=("moss-soundeffect-v2", REPO),
)
# In each format: so many bytes of memory, and so many more for each value of the DiT, and of the text encoder.
FOOTPRINTS = {"int8": (8e8, 2, 1.1), "bf16": (1.3e9, 2, 2), "fp32": (1.3e9, 4, 4)}
TEXT_VALUES = 0.41  # in the text encoder's layers, for each byte of its file


class SoundEffect(GeneratorFamily, LaidOut[EffectGenerator]):
    name = "soundeffect"
    summary = "Makes up to 30 s of sound from a description."
    marker = PATHS["codec"][0]
    devices = ("cpu", "cuda", "mps")
    precisions = ("int8", "bf16", "fp32")

    def models(self) -> Sequence[Model]:
        return [PUBLISHED]

    def models_in(self, name: str, held: Held, settings: Given) -> Sequence[Model]:
        encoder = next((path for path in WHOLE_ENCODERS if path in held), PATHS["text_encoder"][0])
        paths = PATHS | {"text_encoder": (encoder, 0)}
        return [Model(name, LANGUAGES, "unconfirmed", picked(name, held, paths, REPO))]

    def memory(self, model: Model, precision: str) -> float:
        """The text encoder is let go before the DiT is loaded."""
        fixed, dit, text = FOOTPRINTS.get(precision, FOOTPRINTS["int8"])
        text_values = TEXT_VALUES * size_of(model.files["text_encoder"])
        return fixed + max(dit * expected_sizes(model).values, text * text_values)

    def longest(self, model: Model) -> float:
        return expected_sizes(model).seconds

    def cpu_seconds(self, model: Model, effect: Effect, runtime: Runtime) -> float:
        from engines.soundeffect.cost import expected_seconds

        return expected_seconds(expected_sizes(model), effect, self._compute(model, runtime))

    def check_gpu(self, model: Model, runtime: Runtime) -> None:
        self._compute(model, runtime)

    def load(self, model: Model, files: Mapping[str, Path], runtime: Runtime) -> EffectGenerator:
        from engines.soundeffect.generator import FlowGenerator

        return FlowGenerator(files, self._compute(model, runtime))

    def _compute(self, model: Model, runtime: Runtime) -> "Compute":
        from engines.nn.compute import choose_compute

        return choose_compute(runtime, partial(self.memory, model))
