"""The sizes of Pocket's Mimi, which has one latent for each 80 ms of 24 kHz sound."""

from dataclasses import replace

from engines.codecs import mimi
from engines.codecs.seanet import SeanetShape
from engines.nn.layers.shape import Shape
from engines.nn.weights.checkpoint import Weights
from engines.pocket.flow import LATENT
from engines.pocket.packs import CodecShape, Pack

RATE = 24_000
FRAME = 1920  # samples
ENCODER_PARTS = ("encoder", "downsample")


def _shape(side: CodecShape, latent: int) -> mimi.MimiShape:
    return mimi.MimiShape(
        SeanetShape(side.dim, side.filters, (6, 5, 4), side.kernel),
        Shape.multi_head(side.layers, side.dim, side.hidden, side.heads, window=side.window),
        stride=16,
        latent=latent,
    )


def decoder(weights: Weights, pack: Pack) -> mimi.Decoder:
    # Its few layers add little noise, and at 16 positions a frame they are bound by arithmetic.
    return mimi.Decoder(replace(weights, terms=1), _shape(pack.decoder, LATENT), mimi.KYUTAI)


def encoder(weights: Weights, pack: Pack) -> mimi.Encoder:
    shape = _shape(CodecShape(), pack.encoded_dim)  # full size in every pack
    return mimi.Encoder(weights, shape, mimi.KYUTAI, block=12 * FRAME, pads=True)
