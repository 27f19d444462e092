"""Cut a Piper graph in two: the front, from phonemes to latent frames, and the vocoder, from those to sound.

The vocoder can then run on a few frames at a time. The front takes its noise as an input, so a seed repeats.
"""

from typing import TYPE_CHECKING

from engines.nn.backends.graphs import keep

if TYPE_CHECKING:
    from onnx import GraphProto, ModelProto

NOISE = "noise"
VERSION = 4  # of the cuts, and of the spec from recognise.py


def _seam(graph: "GraphProto") -> list[str]:
    """The latents, which the convolution before the first upsampling reads, then any speaker embedding.

    In a graph of another shape it is the output, and the vocoder does nothing.
    """
    makers = {name: node for node in graph.node for name in node.output}
    upsampling = next((node for node in graph.node if node.op_type == "ConvTranspose"), None)
    step = makers.get(upsampling.input[0]) if upsampling else None
    step = makers.get(step.input[0]) if step and step.op_type == "LeakyRelu" else None
    firsts = [makers.get(name) for name in step.input] if step and step.op_type == "Add" else [step]
    seam = [node.input[0] for node in firsts if node and node.op_type == "Conv"]
    return seam if len(seam) == len(firsts) else [graph.output[0].name]


def front(model: "ModelProto") -> None:
    keep(model.graph, [], _seam(model.graph))
    _take_noise_as_input(model.graph)


def prior(model: "ModelProto", seam: list[str]) -> None:
    """A shorter front, which ends where our kernels take over."""
    keep(model.graph, [], seam)
    _take_noise_as_input(model.graph)


def vocoder(model: "ModelProto") -> None:
    keep(model.graph, _seam(model.graph), [model.graph.output[0].name])


def _take_noise_as_input(graph: "GraphProto") -> None:
    """Replace each random draw by values from one flat input, which wraps around if it is too short."""
    from onnx import TensorProto, helper

    nodes = []
    draws = 0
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
