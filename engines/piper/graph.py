"""Rewrite a Piper graph so that its noise comes from an input, and a seed can repeat a sentence."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from onnx import GraphProto

NOISE, VERSION = "noise", 1


def take_noise_as_input(graph: "GraphProto") -> None:
    """Replace each random draw by values from one flat input, which wraps around if it is too short."""
    from onnx import TensorProto, helper

    nodes, draws = [], 0
    for node in graph.node:
        if node.op_type != "RandomNormalLike":
            nodes.append(node)
            continue
        draws += 1
        at = f"{NOISE}/{draws}/"
        for name, value in (("start", 0), ("step", 1), ("offset", draws * 10_007)):
            graph.initializer.append(helper.make_tensor(at + name, TensorProto.INT64, [], [value]))
        for op, inputs, output in (
            ("Shape", [node.input[0]], at + "shape"),
            ("Size", [node.input[0]], at + "count"),
            ("Size", [NOISE], at + "supply"),
            ("Range", [at + "start", at + "count", at + "step"], at + "range"),
            ("Add", [at + "range", at + "offset"], at + "shifted"),
            ("Mod", [at + "shifted", at + "supply"], at + "index"),
            ("Gather", [NOISE, at + "index"], at + "flat"),
            ("Reshape", [at + "flat", at + "shape"], node.output[0]),
        ):
            nodes.append(helper.make_node(op, inputs, [output]))
    graph.ClearField("node")
    graph.node.extend(nodes)
    graph.input.append(helper.make_tensor_value_info(NOISE, TensorProto.FLOAT, ["supply"]))
