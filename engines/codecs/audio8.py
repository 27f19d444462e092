"""Audio8's codec: a causal DAC with windowed transformers around its quantiser. Ten codes are 2,048 samples."""

from dataclasses import replace

import numpy as np

from engines.codecs import dac
from engines.codecs.convnext import resampler
from engines.codecs.factorised import Codebook, codebooks, dequantize, quantize
from engines.codecs.state import DecoderState
from engines.contract import Samples
from engines.nn.backends.arrays import split
from engines.nn.layers import architectures
from engines.nn.layers.conv import Conv, History, Snake, conv, transposed
from engines.nn.layers.native_transformer import transformer
from engines.nn.layers.shape import Shape
from engines.nn.layers.transformer import Transformer
from engines.nn.weights.checkpoint import Weights

SAMPLE_RATE = 44_100
FRAME = 2048  # samples
RATIOS = (2, 2)  # from a frame to the DAC's latents
HEAD = 64
BLOCK = 16  # frames at a time, of a clip, to bound memory
ARCHITECTURE = replace(
    architectures.ARK, layer_scales=("attention_layer_scale.gamma", "ffn_layer_scale.gamma")
)
NAMES = replace(
    dac.DESCRIPT,
    first="model.0.conv",
    up=("0", "1.conv"),
    unit=("0", "1.conv", "2", "3.conv"),
    last=("model.5", "model.6.conv"),
)


def unwrapped(weights: Weights) -> Weights:
    """The codec's own tensors, which a file may hold within a trainer's."""
    for wrapper in ("state_dict", "generator"):
        if (weights / wrapper).has_tensors:
            weights = weights / wrapper
    for name in weights.tensors:
        if not name.startswith(weights.prefix) or name.endswith(("freqs_cis", "causal_mask")):
            weights.used.add(name)
    return weights


def _windowed(weights: Weights, window: int) -> Transformer:
    """Of the sizes that its tensors have."""
    dim, queries = weights.shape("layers.0.attention.wo.weight")
    keys = (weights.shape("layers.0.attention.wqkv.weight")[0] - queries) // 2
    hidden = weights.shape("layers.0.feed_forward.w1.weight")[0]
    shape = Shape((weights / "layers").count(), dim, hidden, queries // HEAD, keys // HEAD, HEAD, window)
    return transformer(weights, shape, ARCHITECTURE)


def _books(weights: Weights, dim: int) -> list[Codebook]:
    first = codebooks(weights / "quantizer.semantic_quantizer.quantizers", dim)
    return first + codebooks(weights / "quantizer.quantizer.quantizers", dim)


class Decoder:
    def __init__(self, weights: Weights) -> None:
        self.xp = weights.backend
        self.post = _windowed(weights / "quantizer.post_module", 128)
        dim = self.post.shape.dim
        self.books = _books(weights, dim)
        self.largest = np.array([len(book.entries) - 1 for book in self.books])
        self.stages = resampler(weights / "quantizer.upsample", dim, RATIOS, transposed)
        self.dac = dac.Decoder(weights / "decoder", NAMES, dim, dac.STRIDES, is_causal=True)
        weights.skip("encoder.", "quantizer.downsample.", "quantizer.pre_module.")

    def state(self) -> DecoderState:
        return DecoderState(self.post.cache())

    def __call__(self, frames: np.ndarray, state: DecoderState) -> Samples:
        """[frames, codes] to samples. The model can draw a code that is past the end of its book."""
        latents = dequantize(self.books, np.minimum(frames, self.largest))
        x = self.post.prefill(self.xp.array(latents), state.cache)
        for stage in self.stages:
            x = stage(x, state.history)
        return np.tanh(self.xp.numpy(self.dac(x, state.history)))


class Encoder:
    def __init__(self, weights: Weights) -> None:
        self.xp = weights.backend
        at = weights / "encoder.block"
        width = (at / "0.conv").kernel_shape()[0]
        self.strided: list[Conv | dac.Residual] = [conv(at / "0.conv", 1, width, 7)]
        for i, stride in enumerate(dac.STRIDES[::-1], 1):
            block = at / i / "block"
            for j, dilation in enumerate(dac.DILATIONS):
                self.strided.append(dac.Residual(block / j / "block", NAMES, width, dilation, is_causal=True))
            snake = Snake(block / 3, width)
            self.strided.append(
                conv(block / "4.conv", width, 2 * width, 2 * stride, stride=stride, before=snake)
            )
            width *= 2
        self.inner = _windowed(at / "4.block.5", 512)
        self.pre = _windowed(weights / "quantizer.pre_module", 128)
        dim = self.pre.shape.dim
        last = conv(at / "6.conv", width, dim, 3, before=Snake(at / 5, width))
        self.stages = [last, *resampler(weights / "quantizer.downsample", dim, RATIOS, conv)]
        self.books = _books(weights, dim)

    def latents(self, clip: Samples) -> np.ndarray:
        """One for each frame. The last is filled out with silence."""
        samples = self.xp.array(np.pad(clip, (0, -len(clip) % FRAME)))[:, None]
        history: History = {}
        blocks = []
        for x in split(samples, BLOCK * FRAME):
            for layer in self.strided:
                x = layer(x, history)
            blocks.append(x)
        x = self.inner.prefill(self.xp.concat(blocks), self.inner.cache())
        for stage in self.stages:
            x = stage(x, history)
        return self.xp.numpy(self.pre.prefill(x, self.pre.cache()))

    def __call__(self, clip: Samples) -> np.ndarray:
        """[samples] to [frames, codes]."""
        return quantize(self.books, self.latents(clip))
