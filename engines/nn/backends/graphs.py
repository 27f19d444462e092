"""Open an ONNX graph, or a piece of it. It is kept rewritten and optimised, so that later runs skip both steps."""

import logging
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import onnxruntime as ort

from engines.errors import ModelError
from engines.storage import derived

if TYPE_CHECKING:
    from onnx import GraphProto, ModelProto

log = logging.getLogger(__name__)


def keep(graph: "GraphProto", inputs: list[str], outputs: list[str]) -> None:
    """Keep only what makes `outputs` from `inputs`, and make those the graph's own."""
    from onnx import TensorProto, helper

    needed = set(outputs)
    for at in reversed(range(len(graph.node))):
        if needed.intersection(graph.node[at].output).difference(inputs):
            needed.update(graph.node[at].input)
        else:
            del graph.node[at]
    for at in reversed(range(len(graph.initializer))):
        if graph.initializer[at].name not in needed:
            del graph.initializer[at]
    for ends, names in ((graph.input, inputs), (graph.output, outputs)):
        if names:
            del ends[:]
            ends.extend(helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in names)


def _session(model: Path | bytes, threads: int, save_to: Path | None = None) -> ort.InferenceSession:
    options = ort.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 4
    options.add_session_config_entry("session.force_spinning_stop", "1")  # idle threads leave the cores free
    if save_to:  # the levels above this one are tied to a processor
        options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
        options.optimized_model_filepath = str(save_to)
    return ort.InferenceSession(model, options, providers=["CPUExecutionProvider"])


def open_session(
    path: Path,
    threads: int,
    rewrite: "Callable[[ModelProto], None] | None" = None,
    version: int = 0,
    kind: str = "graph",
) -> ort.InferenceSession:
    """`version` changes when the rewrite does. `kind` tells apart the graphs made from one file."""

    def rewritten() -> bytes:
        if not rewrite:
            return path.read_bytes()
        import onnx

        model = onnx.load_model_from_string(path.read_bytes())
        rewrite(model)
        return model.SerializeToString()

    def build(target: Path) -> None:
        _session(rewritten(), threads, target)

    try:
        return derived.cached(
            path, kind, f"{version} {ort.__version__}", build, lambda p: _session(p, threads)
        )
    except Exception as error:
        log.debug("Not cached: %s", error)
    try:
        return _session(rewritten(), threads)
    except Exception as error:  # onnx and onnxruntime share no base class
        raise ModelError(f"{path} is damaged or is not this engine's ONNX model.") from error
