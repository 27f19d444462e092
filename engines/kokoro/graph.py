"""The two pieces of Kokoro's graph that stay on ONNX Runtime: all that leads to the harmonic source, and its STFT.

The vocoder reads the phase of every bin, and in some bins that is decided by rounding. So these pieces must give the
whole graph's very bits. A pitch that is off by one part in ten million leaves only 28 dB, and an exact STFT 8 dB.
"""

from typing import TYPE_CHECKING

from engines.nn.backends.graphs import keep

if TYPE_CHECKING:
    from onnx import ModelProto

VERSION = 2  # of the cuts, and of the spec from packing.py
DECODER = "/decoder/decoder/"
GENERATOR = DECODER + "generator/"
TEXT = "/encoder/MatMul_1_output_0"  # [1, channels, frames], at 40 frames a second
PITCH = DECODER + "F0_conv/Conv_output_0"  # [1, 1, frames]
ENERGY = DECODER + "N_conv/Conv_output_0"  # [1, 1, frames]
SOURCE = GENERATOR + "Reshape_3_output_0"  # [1, samples], padded for the STFT
SPECTRUM = GENERATOR + "Concat_3_output_0"  # [1, magnitudes and then phases, hops]
STYLE = 128  # the values of a voice that the decoder reads; the rest decide its prosody
HOP = 5
WINDOW = 20


def front(model: "ModelProto") -> None:
    keep(model.graph, [], [TEXT, PITCH, ENERGY, SOURCE])


def stft(model: "ModelProto") -> None:
    keep(model.graph, [SOURCE], [SPECTRUM])
