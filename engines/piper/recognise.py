"""Find VITS's flow and HiFi-GAN vocoder at the end of a Piper graph, and pack their weights for our kernels.

Each is returned as plain lists and dicts, which flow.py and vocoder.py read. The flow and the vocoder's first
layer stay in float32, as the rest magnifies their errors: in int16, some sentences would keep less than 50 dB.
"""

import logging
from typing import Any

import numpy as np
from onnx import GraphProto, TensorProto

from engines.nn.weights.matching import END, Conv, Matcher, expect, packed

Spec = dict[str, Any]
log = logging.getLogger(__name__)


def _packed(conv: Conv, before: float | str | None = None, *, is_int16: bool = False) -> Spec:
    return {
        "convolution": packed(conv, before, is_float=not is_int16),
        "ahead": conv.ahead,
        "stride": conv.stride,
        "offset": conv.offset,
    }


def _conditioned(graph: Matcher, name: str) -> tuple[Conv, str | None]:
    """A convolution, and the name of what the speaker adds to each of its times."""
    if graph.op(name) != "Add":
        return graph.conv(name), None
    name, condition = graph.inputs(name, "Add")
    if graph.is_zeros(condition):
        return graph.conv(name), None
    expect(graph.origins(condition) == {"sid"}, f"the speaker alone at {condition}")
    return graph.conv(name), condition


def _is_residual(graph: Matcher, name: str) -> bool:
    return graph.op(name) == "Add" and graph.op(graph.inputs(name, "Add")[0]) == "Conv"


def _block(graph: Matcher, name: str) -> tuple[list[list[Spec]], str]:
    """Its steps, each of which adds some layers' result to their input, and its source."""
    steps: list[list[Spec]] = []
    while _is_residual(graph, name):
        inner, name = graph.inputs(name, "Add")
        layers: list[Spec] = []
        while inner != name:
            conv = graph.conv(inner)
            inner, slope = graph.leaky(conv.source)
            layers.insert(0, _packed(conv, slope, is_int16=True))
        steps.insert(0, layers)
    expect(steps, f"a residual block at {name}")
    return steps, name


def _stage(graph: Matcher, name: str) -> tuple[list[list[list[Spec]]], str]:
    """The blocks whose mean this is, and the source that they share."""
    name, count = graph.inputs(name, "Div")
    ends: list[str] = []
    while not _is_residual(graph, name):
        name, end = graph.inputs(name, "Add")
        ends.insert(0, end)
    blocks, sources = zip(*(_block(graph, end) for end in (name, *ends)), strict=True)
    expect(len(set(sources)) == 1 and graph.number(count) == len(blocks), f"a mean of blocks at {name}")
    return list(blocks), sources[0]


def _vocoder(graph: Matcher, name: str) -> tuple[Spec, str]:
    """With the name of its latents. The layer after a mean divides for it, as a leaky ReLU keeps a factor."""
    while graph.op(name) == "Unsqueeze":
        name = graph.inputs(name, "Unsqueeze")[0]
    conv = graph.conv(*graph.inputs(name, "Tanh"))
    expect(len(conv.bias) == 1, "one channel of sound")
    name, slope = graph.leaky(conv.source)
    stages: list[Spec] = []
    while graph.op(name) == "Div":
        blocks, name = _stage(graph, name)
        after = _packed(conv._replace(taps=conv.taps / np.float32(len(blocks))), slope, is_int16=True)
        stages.insert(0, {"blocks": blocks, "after": after})
        conv = graph.upsampling(name)
        name, slope = graph.leaky(conv.source)
    expect(stages, "a stage of the vocoder")
    first, condition = _conditioned(graph, name)
    up = _packed(conv, slope, is_int16=True)
    spec = {"first": _packed(first), "condition": condition, "up": up, "stages": stages}
    return spec, first.source


def _check_mask(graph: Matcher, name: str) -> None:
    """It marks the frames before each sentence's end, up to the longest. So for one sentence it is all ones."""
    (name,) = graph.inputs(name, "Cast", to=TensorProto.FLOAT)
    places, lengths = graph.inputs(graph.inputs(name, "Unsqueeze")[0], "Less")
    start, longest, step = graph.inputs(graph.inputs(places, "Unsqueeze")[0], "Range")
    while graph.op(longest) == "Cast":
        (longest,) = graph.inputs(longest, "Cast")
    is_longest = graph.inputs(longest, "ReduceMax")[0] == graph.inputs(lengths, "Unsqueeze")[0]
    expect(is_longest and graph.number(start) == 0 and graph.number(step) == 1, "a mask of lengths")


def _unmasked(graph: Matcher, name: str, mask: str) -> str:
    source, factor = graph.inputs(name, "Mul")
    expect(factor == mask, f"the mask at {name}")
    return source


def _gate_source(graph: Matcher, name: str, width: int) -> str:
    tanh, sigmoid = graph.inputs(name, "Mul")
    source, *first = graph.channels(*graph.inputs(tanh, "Tanh"))
    second = graph.channels(*graph.inputs(sigmoid, "Sigmoid"))
    expect(first == [0, width] and second == (source, width, END), f"a gate at {name}")
    return source


def _wavenet(graph: Matcher, name: str, mask: str, width: int) -> tuple[list[Spec], str]:
    """Its layers and its source. Each but the last gives a residual, then a term of the sum that is its result."""
    name, last = graph.inputs(_unmasked(graph, name, mask), "Add")
    ends = [last]
    while not graph.is_zeros(name):
        name, term = graph.inputs(name, "Add")
        end, *cut = graph.channels(term)
        expect(cut == [width, END], f"a skip connection at {term}")
        ends.insert(0, end)
    layers = []
    states: list[str] = []
    for number, end in enumerate(ends):
        mix = graph.conv(end)
        conv, condition = _conditioned(graph, _gate_source(graph, mix.source, width))
        if states:
            state, residual = graph.inputs(_unmasked(graph, conv.source, mask), "Add")
            follows = state == states[-1] and graph.channels(residual) == (ends[number - 1], 0, width)
            expect(follows, f"a residual connection at {conv.source}")
        states.append(conv.source)
        layers.append({"wide": _packed(conv), "condition": condition, "mix": _packed(mix, "gate")})
    return layers, states[0]


def _coupling(graph: Matcher, name: str, mask: str) -> tuple[Spec, str]:
    """It flips the channels, then takes from their second half a function of the first."""
    kept, changed = graph.inputs(name, "Concat", axis=1)
    difference, scale = graph.inputs(_unmasked(graph, changed, mask), "Mul")
    (exponent,) = graph.inputs(scale, "Exp")
    expect(graph.is_zeros(*graph.inputs(exponent, "Neg")), f"a scale of one at {scale}")
    second, mean = graph.inputs(difference, "Sub")
    flipped = graph.inputs(kept, "Split", axis=1)[0]
    expect(list(graph.makers[kept].output) == [kept, second], f"two halves at {kept}")
    source, *flip = graph.slice(flipped)
    expect(flip in ([-1, -END, 1, -1], [-1, -END - 1, 1, -1]), f"a flip at {flipped}")
    post = graph.conv(_unmasked(graph, mean, mask))
    layers, hidden = _wavenet(graph, post.source, mask, post.taps.shape[1])
    pre = graph.conv(_unmasked(graph, hidden, mask))
    expect(pre.source == kept and pre.taps.shape[1] == len(post.bias), f"equal halves at {kept}")
    return {"pre": _packed(pre), "layers": layers, "post": _packed(post)}, source


def _flow(graph: Matcher, latents: str) -> tuple[list[Spec], str]:
    """Its couplings and its source."""
    name, mask = graph.inputs(latents, "Mul")
    _check_mask(graph, mask)
    couplings: list[Spec] = []
    while graph.op(name) == "Concat":
        coupling, name = _coupling(graph, name, mask)
        couplings.insert(0, coupling)
    return couplings, name


def recognise(proto: GraphProto) -> Spec:
    """Raises ValueError for another vocoder. Another flow stays in the graph.

    "seam" names what the rest of the graph must supply: the latents, then each condition.
    """
    graph = Matcher(proto)
    vocoder, latents = _vocoder(graph, proto.output[0].name)
    try:
        flow, latents = _flow(graph, latents)
    except ValueError as error:
        log.debug("The flow stays in the graph: %s", error)
        flow = []
    conditioned = [*(layer for coupling in flow for layer in coupling["layers"]), vocoder]
    conditions = dict.fromkeys(each["condition"] for each in conditioned if each["condition"])
    return {"seam": [latents, *conditions], "flow": flow, "vocoder": vocoder}
