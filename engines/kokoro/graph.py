"""Cut Kokoro's graph around its vocoder's residual blocks, which take three quarters of its time.

The vocoder has two stages. Each upsamples, adds a harmonic source that has passed through one block, and sums
three more blocks. What is left of the graph is three pieces, whose ends at a block are [1, time, channels].
"""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from engines.native.convolution import pack_int16
from engines.nn.backends.graphs import keep

if TYPE_CHECKING:
    from onnx import ModelProto

VERSION = 1
NODES = "/decoder/decoder/generator/"
WEIGHTS = "decoder.decoder.generator."
STYLE = "/decoder/Slice_output_0"
PIECES = (  # the inputs and outputs of each, where they are not the whole graph's
    ((), ("ups.0/ConvTranspose", "noise_convs.0/Conv", "noise_convs.1/Conv")),
    (("Add_4",), ("reflection_pad/Pad",)),
    (("Add_7",), ()),
)
STAGES = (  # the source's block, then the three that are summed
    ("noise_res.0", "resblocks.0", "resblocks.1", "resblocks.2"),
    ("noise_res.1", "resblocks.3", "resblocks.4", "resblocks.5"),
)
LAYERS = [f"{half}.{step}" for step in range(3) for half in (1, 2)]  # of a block, in order


def cut(model: "ModelProto", piece: int) -> None:
    from onnx import helper

    graph = model.graph
    swap = [0, 2, 1]
    inputs, outputs = ([f"{NODES}{node}_output_0" for node in ends] for ends in PIECES[piece])
    kept = list(outputs) or [graph.output[0].name]
    if not inputs:
        kept.append(STYLE)
    keep(graph, inputs, kept)
    for end in graph.input[: len(inputs)]:
        graph.node.insert(0, helper.make_node("Transpose", [end.name + ".T"], [end.name], perm=swap))
        end.name += ".T"
    for end in graph.output[: len(outputs)]:
        graph.node.append(helper.make_node("Transpose", [end.name], [end.name + ".T"], perm=swap))
        end.name += ".T"


def read_stages(path: Path) -> list[list[list[dict[str, Any]]]]:
    """What each layer of each block needs, with its convolution packed for our kernels."""
    import onnx

    graph = onnx.load_model_from_string(path.read_bytes()).graph
    nodes = {each.name: each for each in graph.node}
    tensors = {each.name: each for each in graph.initializer}

    def read_layer(block: str, layer: str) -> dict[str, Any]:
        conv = nodes[f"{NODES}{block}/convs{layer}/Conv"]
        norm = f"{WEIGHTS}{block}.adain{layer}.fc."
        names = *conv.input[1:], f"{WEIGHTS}{block}.alpha{layer}", norm + "weight", norm + "bias"
        taps, bias, alpha, *styling = (onnx.numpy_helper.to_array(tensors[name]) for name in names)
        (dilation,) = onnx.helper.get_node_attr_value(conv, "dilations")
        weights, scales = pack_int16(taps.T.astype(np.float32, casting="no"))
        convolution = {"shape": taps.T.shape, "weights": weights, "scales": scales, "bias": bias}
        return {"convolution": convolution, "dilation": dilation, "alpha": alpha.ravel(), "styling": styling}

    return [[[read_layer(block, layer) for layer in LAYERS] for block in stage] for stage in STAGES]
