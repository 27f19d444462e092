"""Read the weights of Kokoro's decoder from its graph, by the published names, and pack them for our kernels.

They are returned as plain lists and dicts, which layers.py, decoder.py and generator.py read.
"""

from pathlib import Path
from typing import Any

import numpy as np
import onnx

from engines.kokoro.graph import DECODER, GENERATOR, HOP, SOURCE, SPECTRUM, WINDOW
from engines.nn.weights.matching import Conv, Matcher, expect, packed

Spec = dict[str, Any]
STAGES = 2
BLOCKS = 3  # that are summed in a stage


def _output(node: str) -> str:
    return node + "_output_0"


def _norm(graph: Matcher, scope: str) -> Spec:
    _, weight, bias = graph.inputs(_output(scope + "fc/Gemm"), "Gemm", transB=1)
    return {"weight": graph.constant(weight), "bias": graph.constant(bias)}


def _downsampling(conv: Conv) -> Spec:
    """As one product with each window."""
    flat = conv._replace(taps=conv.taps.reshape(1, -1, len(conv.bias)))
    return {
        "convolution": packed(flat, is_float=True),
        "stride": conv.stride,
        "padding": conv.offset,
    }


def _decoder_block(graph: Matcher, scope: str) -> Spec:
    def layer(number: int, activation: str) -> Spec:
        _, slope = graph.leaky(_output(f"{scope}{activation}/LeakyRelu"))
        conv = graph.conv(_output(f"{scope}conv{number}/Conv"))
        return {"norm": _norm(graph, f"{scope}norm{number}/"), "convolution": packed(conv, slope)}

    spec: Spec = {
        "first": layer(1, "actv"),
        "second": layer(2, "actv_1"),
        "shortcut": packed(graph.conv(_output(scope + "conv1x1/Conv"))),
        "pool": None,
    }
    if graph.op(pool := _output(scope + "pool/ConvTranspose")):
        attributes = {"kernel_shape": [3], "strides": [2], "pads": [1, 1], "output_padding": [1]}
        _, weight, bias = graph.inputs(pool, "ConvTranspose", **attributes)
        convolution = spec["first"]["convolution"]
        taps = graph.constant(weight).squeeze(1).T
        spec["pool"] = {"slope": convolution["before"], "taps": taps, "bias": graph.constant(bias)}
        convolution["before"] = None
    return spec


def _decoder(graph: Matcher) -> Spec:
    scopes = ["encode/", *(f"decode.{number}/" for number in range(4))]
    return {
        "text": packed(graph.conv(_output(DECODER + "asr_res/asr_res.0/Conv"))),
        "blocks": [_decoder_block(graph, DECODER + scope) for scope in scopes],
    }


def _snake_layer(graph: Matcher, scope: str, name: str) -> Spec:
    conv = graph.conv(_output(f"{scope}convs{name}/Conv"))
    _, ripple = graph.inputs(conv.source, "Add")
    gain, square = graph.inputs(ripple, "Mul")
    (angle,) = graph.inputs(graph.inputs(square, "Pow")[0], "Sin")
    frequency, _ = graph.inputs(angle, "Mul")
    return {
        "norm": _norm(graph, f"{scope}adain{name}/"),
        "convolution": packed(conv),
        "snake": [graph.constant(each).ravel() for each in (frequency, gain)],
    }


def _snake_block(graph: Matcher, name: str) -> list[Spec]:
    return [
        _snake_layer(graph, f"{GENERATOR}{name}/", f"{half}.{step}") for step in range(3) for half in (1, 2)
    ]


def _after_leaky(graph: Matcher, conv: Conv) -> Spec:
    """It divides for a mean of blocks, as a leaky ReLU keeps a factor."""
    source, slope = graph.leaky(conv.source)
    is_mean = graph.op(source) == "Div" and graph.number(graph.inputs(source, "Div")[1]) == BLOCKS
    return packed(conv._replace(taps=conv.taps / np.float32(BLOCKS if is_mean else 1)), slope)


def _stage(graph: Matcher, number: int) -> Spec:
    up = graph.upsampling(_output(f"{GENERATOR}ups.{number}/ConvTranspose"))
    source = graph.downsampling(_output(f"{GENERATOR}noise_convs.{number}/Conv"))
    expect(source.source == SPECTRUM, "the source's spectrum")
    return {
        "up": _after_leaky(graph, up),
        "stride": up.stride,
        "offset": up.offset,
        "source": _downsampling(source),
        "source_block": _snake_block(graph, f"noise_res.{number}"),
        "blocks": [_snake_block(graph, f"resblocks.{BLOCKS * number + each}") for each in range(BLOCKS)],
    }


def _inverse_stft(graph: Matcher) -> Spec:
    """As a convolution that makes a hop of samples at a time."""
    scope = GENERATOR + "istft/stft/"
    _, basis = graph.inputs(_output(scope + "ConvTranspose"), "ConvTranspose", strides=[HOP], pads=[0, 0])
    gain = graph.number(graph.inputs(_output(scope + "Mul_4"), "Mul")[1])
    taps = gain * graph.constant(basis).reshape(-1, WINDOW // HOP, HOP).transpose(1, 0, 2)[::-1]
    envelope = graph.constant(graph.inputs(_output(scope + "Slice_1"), "Slice")[0])
    return {
        "convolution": packed(Conv("", taps, np.zeros(HOP, np.float32)), is_float=True),
        "envelope": np.where(envelope > np.finfo(np.float32).tiny, envelope, 1),
    }


def pack(path: Path) -> Spec:
    """Raises ValueError if the graph is not laid out as the published one."""
    graph = Matcher(onnx.load_model_from_string(path.read_bytes()).graph)
    source, hop, _, window = graph.inputs(_output(GENERATOR + "STFT"), "STFT")
    expect((source, graph.number(hop), graph.number(window)) == (SOURCE, HOP, WINDOW), "the published STFT")
    generator = {
        "stages": [_stage(graph, number) for number in range(STAGES)],
        "post": _after_leaky(graph, graph.conv(_output(GENERATOR + "conv_post/Conv"))),
        "inverse_stft": _inverse_stft(graph),
    }
    return {"decoder": _decoder(graph), "generator": generator}
