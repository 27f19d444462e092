"""Open a Piper graph so that its noise comes from an input, and a seed can repeat a sentence."""

import logging
from pathlib import Path

import onnxruntime as ort

from engines import derived
from engines.errors import ModelError

NOISE = "noise"
log = logging.getLogger(__name__)


def with_noise_input(path: Path) -> bytes:
    """Replace each random draw by values from one flat input, which wraps around if it is too short."""
    import onnx
    from onnx import TensorProto, helper

    model = onnx.load_model_from_string(path.read_bytes())
    graph, nodes, draws = model.graph, [], 0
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
    return model.SerializeToString()


def _session(model: Path | bytes, threads: int, save_to: Path | None = None) -> ort.InferenceSession:
    options = ort.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 4
    if save_to:  # the levels above this one are tied to a processor
        options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
        options.optimized_model_filepath = str(save_to)
    return ort.InferenceSession(model, options, providers=["CPUExecutionProvider"])


def open_session(path: Path, threads: int) -> ort.InferenceSession:
    """The rewritten graph is kept, already optimised, so that later runs skip both steps."""

    def build(target: Path) -> None:
        _session(with_noise_input(path), threads, target)

    try:
        return derived.cached(path, "graph", f"1 {ort.__version__}", build, lambda p: _session(p, threads))
    except Exception as error:
        log.debug("Not cached: %s", error)
    try:
        return _session(with_noise_input(path), threads)
    except Exception as error:  # onnx and onnxruntime share no base class
        raise ModelError(f"{path} is damaged or is not an ONNX model.") from error
