"""Audio8's codec: a causal DAC with windowed transformers around its quantiser. Ten codes are 2,048 samples."""

from dataclasses import replace

import numpy as np

from engines.codecs import dac
from engines.codecs.convnext import downsampler, upsampler
from engines.codecs.factorised import Codebook, codebooks, dequantize, quantize
from engines.codecs.state import DecoderState
from engines.contract import Samples
from engines.nn import styles
from engines.nn.backend import Array, split
from engines.nn.conv import Conv, History, Snake, conv
from engines.nn.layers import Norm
from engines.nn.native_transformer import transformer
from engines.nn.transformer import Cache, Shape
from engines.nn.weights import Weights

SAMPLE_RATE = 44_100
FRAME = 2048  # samples
RATIOS = (2, 2)  # from a frame to the DAC's latents
HEAD = 64
BLOCK = 16  # frames at a time, of a clip, to bound memory
STYLE = replace(styles.ARK, layer_scales=("attention_layer_scale.gamma", "ffn_layer_scale.gamma"))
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
    weights.used.update(name for name in weights.tensors if name.endswith(("freqs_cis", "causal_mask")))
    return weights


class Windowed:
    """A transformer of the sizes that its tensors have."""

    def __init__(self, weights: Weights, window: int) -> None:
        dim, queries = weights.shape("layers.0.attention.wo.weight")
        keys = (weights.shape("layers.0.attention.wqkv.weight")[0] - queries) // 2
        hidden = weights.shape("layers.0.feed_forward.w1.weight")[0]
        shape = Shape((weights / "layers").count(), dim, hidden, queries // HEAD, keys // HEAD, HEAD, window)
        self.dim = dim
        self.transformer = transformer(weights, shape, STYLE)
        self.norm = Norm(weights / "norm", dim, shape.eps, rms=True)

    def __call__(self, x: Array, cache: Cache) -> Array:
        return self.norm(self.transformer.prefill(x, cache))


def _books(weights: Weights, dim: int) -> list[Codebook]:
    first = codebooks(weights / "quantizer.semantic_quantizer.quantizers", dim)
    return first + codebooks(weights / "quantizer.quantizer.quantizers", dim)


class Decoder:
    def __init__(self, weights: Weights) -> None:
        self.xp = weights.backend
        self.post = Windowed(weights / "quantizer.post_module", 128)
        self.books = _books(weights, self.post.dim)
        self.largest = np.array([len(book.entries) - 1 for book in self.books])
        self.stages = upsampler(weights / "quantizer.upsample", self.post.dim, RATIOS)
        self.dac = dac.Decoder(weights / "decoder", NAMES, self.post.dim, dac.STRIDES, is_causal=True)
        weights.skip("encoder.", "quantizer.downsample.", "quantizer.pre_module.")

    def state(self) -> DecoderState:
        return DecoderState(self.post.transformer.cache())

    def __call__(self, frames: np.ndarray, state: DecoderState) -> Samples:
        """[frames, codes] to samples. The model can draw a code that is past the end of its book."""
        latents = dequantize(self.books, np.minimum(frames, self.largest))
        x = self.post(self.xp.array(latents), state.cache)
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
        self.inner = Windowed(at / "4.block.5", 512)
        self.pre = Windowed(weights / "quantizer.pre_module", 128)
        last = conv(at / "6.conv", width, self.pre.dim, 3, before=Snake(at / 5, width))
        self.stages = [last, *downsampler(weights / "quantizer.downsample", self.pre.dim, RATIOS)]
        self.books = _books(weights, self.pre.dim)

    def latents(self, clip: Samples) -> np.ndarray:
        """One for each frame. The last is filled out with silence."""
        samples = self.xp.array(np.pad(clip, (0, -len(clip) % FRAME)))[:, None]
        history: History = {}
        blocks = []
        for x in split(samples, BLOCK * FRAME):
            for layer in self.strided:
                x = layer(x, history)
            blocks.append(x)
        x = self.inner(self.xp.concat(blocks), self.inner.transformer.cache())
        for stage in self.stages:
            x = stage(x, history)
        return self.xp.numpy(self.pre(x, self.pre.transformer.cache()))

    def __call__(self, clip: Samples) -> np.ndarray:
        """[samples] to [frames, codes]."""
        return quantize(self.books, self.latents(clip))
