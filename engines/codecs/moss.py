"""MOSS's audio tokenizer: causal, windowed transformers, with the rate changed between them by reshaping alone.

The large one is mono. Nano's hears stereo as one stream of alternating samples, so we give it mono twice, and average
what it makes.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from engines.codecs.factorised import Projection, codebooks, dequantize, quantize
from engines.contract import Samples
from engines.nn.backends.arrays import Array, split
from engines.nn.layers import architectures
from engines.nn.layers.conv import pointwise
from engines.nn.layers.kv_cache import KVCache
from engines.nn.layers.native_transformer import transformer
from engines.nn.layers.shape import Shape
from engines.nn.layers.transformer import Transformer
from engines.nn.weights.checkpoint import Weights
from engines.nn.weights.tensors import mappings_of, release

LARGE = replace(
    architectures.KYUTAI,
    qkv=("self_attn.in_projs.0",),
    out="self_attn.out_projs.0",
    activation="gelu",
    layer_scales=("layer_scale_1.scale", "layer_scale_2.scale"),
)
NANO = replace(LARGE, qkv=("self_attn.in_proj",), out="self_attn.out_proj", up=("ffn.0",), down="ffn.2")
BLOCK = 25  # frames at a time, of a clip, to bound memory


class Stage:
    """A transformer's description, and the projections around it. The large codec has none where widths match."""

    def __init__(self, weights: Weights, config: dict[str, Any], rate: float, seconds: float) -> None:
        """`rate` is its positions a second, and it sees so many `seconds`."""
        dim = config["d_model"]
        sizes = config["num_layers"], dim, config["dim_feedforward"], config["num_heads"]
        self.shape = Shape.multi_head(*sizes, window=round(rate * seconds), theta=config["max_period"])
        self.architecture = NANO if "transformer.layers.0.ffn.0.weight" in weights else LARGE
        self.narrow = _projection(weights / "input_proj", config["input_dimension"], dim)
        self.widen = _projection(weights / "output_proj", dim, config["output_dimension"])


def _projection(weights: Weights, inputs: int, outputs: int) -> Callable[[Array], Array]:
    if inputs == outputs and "weight" not in weights:
        return lambda x: x
    project = pointwise(weights, inputs, outputs)
    return lambda x: project(x, {})


def _seconds(module: dict[str, Any], config: dict[str, Any]) -> float:
    return float(module.get("context_duration") or config["causal_transformer_context_duration"])


def _joined(x: Array, count: int) -> Array:
    """So many positions as one."""
    dim = x.shape[1]
    return x.reshape(-1, count, dim).swapaxes(1, 2).reshape(-1, dim * count)


def _parted(x: Array, count: int) -> Array:
    dim = x.shape[1] // count
    return x.reshape(-1, dim, count).swapaxes(1, 2).reshape(-1, dim)


class Decoder:
    def __init__(self, weights: Weights, config: dict[str, Any]) -> None:
        sizes = config["quantizer_kwargs"]
        self.xp = weights.backend
        self.channels = config.get("number_channels", 1)
        self.frame = config["downsample_rate"]  # in samples
        self.books = codebooks(weights / "quantizer.quantizers", sizes["rvq_dim"])
        self.project = Projection(weights / "quantizer.output_proj", sizes["rvq_dim"], sizes["output_dim"])
        self.steps: list[tuple[Stage, Transformer] | int] = []  # a number is the parts of each position
        rate = config["sampling_rate"] / self.frame
        for i, module in enumerate(config["decoder_kwargs"]):
            at = weights / "decoder" / i
            if module["module_type"] == "Transformer":
                stage = Stage(at, module, rate, _seconds(module, config))
                self.steps.append((stage, transformer(at / "transformer", stage.shape, stage.architecture)))
            else:
                self.steps.append(module["patch_size"])
                rate *= module["patch_size"]
        weights.skip("encoder.", "quantizer.input_proj.")

    def state(self, reference: np.ndarray | None = None) -> list[KVCache]:
        """A fresh state, or the one after these frames."""
        state = [step[1].cache() for step in self.steps if not isinstance(step, int)]
        for frames in () if reference is None else split(reference, BLOCK):
            self(frames, state)
        return state

    def __call__(self, frames: np.ndarray, state: list[KVCache]) -> Samples:
        """[frames, codes] to their samples. The codes may be those of the first codebooks only."""
        x = self.xp.array(self.project(dequantize(self.books[: frames.shape[1]], frames)))
        caches = iter(state)
        for step in self.steps:
            if isinstance(step, int):
                x = _parted(x, step)
            else:
                stage, layers = step
                x = stage.widen(layers.prefill(stage.narrow(x), next(caches)))
        return self.xp.numpy(x).reshape(-1, self.channels).mean(1)


class Encoder:
    """It holds one layer at a time, as the large one's weights are 3.5 GB."""

    def __init__(self, weights: Weights, config: dict[str, Any]) -> None:
        sizes = config["quantizer_kwargs"]
        self.xp = weights.backend
        self.weights = weights
        self.config = config
        self.project = Projection(weights / "quantizer.input_proj", sizes["input_dim"], sizes["rvq_dim"])
        self.books = codebooks(weights / "quantizer.quantizers", sizes["rvq_dim"])

    def latents(self, clip: Samples) -> np.ndarray:
        """One for each whole frame."""
        config = self.config
        channels = config.get("number_channels", 1)
        frames = len(clip) // config["downsample_rate"]
        x = self.xp.array(clip[: frames * config["downsample_rate"]].repeat(channels))[:, None]
        rate = config["sampling_rate"] * channels
        for i, module in enumerate(config["encoder_kwargs"]):
            at = self.weights / "encoder" / i
            if module["module_type"] == "Transformer":
                stage = Stage(at, module, rate, _seconds(module, config))
                x = self._through(stage, at / "transformer", split(x, BLOCK * len(x) // frames))
            else:
                x = _joined(x, module["patch_size"])
                rate /= module["patch_size"]
        return self.xp.numpy(x)

    def _through(self, stage: Stage, weights: Weights, blocks: list[Array]) -> Array:
        blocks = [stage.narrow(block) for block in blocks]
        for i in range(stage.shape.layers):
            own = _as_first(weights, i)
            layer = transformer(own, replace(stage.shape, layers=1), stage.architecture)
            cache = layer.cache()
            blocks = [layer.prefill(block, cache) for block in blocks]
            release(mappings_of(own.tensors.values()))
        return self.xp.concat([stage.widen(block) for block in blocks])

    def __call__(self, clip: Samples) -> np.ndarray:
        """[samples] to [frames, codes]."""
        return quantize(self.books, self.project(self.latents(clip)))


def _as_first(weights: Weights, layer: int) -> Weights:
    """A view of a transformer that has only this one of its layers."""
    own, first = ((weights / "layers" / i).prefix for i in (layer, 0))
    kept = (name for name in weights.tensors if name.startswith(own))
    return replace(weights, tensors={name.replace(own, first): weights.tensors[name] for name in kept})
