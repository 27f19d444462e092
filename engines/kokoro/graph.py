"""The two pieces of Kokoro's graph that stay on ONNX Runtime: all that leads to the harmonic source, and its STFT.

The vocoder reads the phase of every bin, and in some bins that is decided by rounding. So these pieces must give the
whole graph's very bits. A pitch that is off by one part in ten million leaves only 28 dB, and an exact STFT 8 dB.
"""

from typing import TYPE_CHECKING

from engines.nn.backends.graphs import keep

if TYPE_CHECKING:
    from onnx import GraphProto, ModelProto

VERSION = 2  # of the cuts, and of the spec from packing.py
ALBERT = "/encoder/bert/encoder/"
ALBERT_LAYERS = 12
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


def _loop_albert(graph: "GraphProto") -> None:
    """Its layers share their weights, which ONNX Runtime would pack for each in turn. A loop has them packed once."""
    from onnx import GraphProto, TensorProto, helper

    norm = (
        ALBERT + "albert_layer_groups.0/albert_layers.0/full_layer_layer_norm{}/LayerNormalization_output_0"
    )
    first, last = norm.format(""), norm.format(f"_{ALBERT_LAYERS - 1}")
    embedded, mask = ALBERT + "embedding_hidden_mapping_in/Add_output_0", "/encoder/bert/Where_2_output_0"
    body = GraphProto()
    body.CopyFrom(graph)
    keep(body, [embedded, mask], [first])

    # With the same shapes, the layer's nodes are fused, and so round, as they do in the whole graph.
    shapes = {each.name: each for each in graph.value_info}
    step = helper.make_tensor_value_info("step", TensorProto.INT64, [])
    goes_on = helper.make_tensor_value_info("goes_on", TensorProto.BOOL, [])
    body = helper.make_graph(
        body.node,
        "layer",
        [step, goes_on, shapes[embedded], shapes[mask]],
        [goes_on, shapes[first], shapes[mask]],
        body.initializer,
        value_info=[shapes[name] for node in body.node for name in node.output if name != first],
    )
    graph.initializer.append(helper.make_tensor("layers", TensorProto.INT64, [], [ALBERT_LAYERS]))
    (end,) = (node for node in graph.node if last in node.output)
    end.CopyFrom(helper.make_node("Loop", ["layers", "", embedded, mask], [last, "last_mask"], body=body))


def front(model: "ModelProto") -> None:
    _loop_albert(model.graph)
    keep(model.graph, [], [TEXT, PITCH, ENERGY, SOURCE])


def stft(model: "ModelProto") -> None:
    keep(model.graph, [SOURCE], [SPECTRUM])
