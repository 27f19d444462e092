"""Open an ONNX graph, or a piece of it. It is kept rewritten and optimised, so that later runs skip both steps."""

import ctypes
import io
import logging
from collections.abc import Callable
from contextlib import redirect_stdout, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import onnxruntime as ort

from engines.errors import ModelError, TtsError
from engines.storage import derived

if TYPE_CHECKING:
    from onnx import GraphProto, ModelProto

CUDA = "CUDAExecutionProvider"
# Each text has a new shape, for which the usual search would time every algorithm again. TF32 keeps only ten bits.
CUDA_OPTIONS = {"cudnn_conv_algo_search": "HEURISTIC", "use_tf32": "0"}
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


def _options(threads: int) -> ort.SessionOptions:
    options = ort.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 4
    options.add_session_config_entry("session.force_spinning_stop", "1")  # idle threads leave the cores free
    return options


def _cuda_failure(cause: object) -> TtsError:
    first_line = str(cause).strip().partition("\n")[0][:200]
    return TtsError(
        f"--device cuda: ONNX Runtime failed on the GPU ({first_line}). Check that onnxruntime-gpu has the CUDA and "
        "cuDNN that it needs, or use --device cpu."
    )


class CudaSession(ort.InferenceSession):  # type: ignore[misc]
    """Left to itself, ONNX Runtime takes the CPU when CUDA does not start or fails, and says so only on stdout."""

    def __init__(self, model: bytes, threads: int) -> None:
        try:
            with redirect_stdout(io.StringIO()) as said:
                if hasattr(ort, "preload_dlls"):  # since 1.21; it finds the libraries that pip installed
                    ort.preload_dlls()
                providers = [
                    (CUDA, CUDA_OPTIONS),
                    "CPUExecutionProvider",
                ]  # the CPU, for nodes that CUDA lacks
                super().__init__(model, _options(threads), providers, enable_fallback=0)
        except Exception as error:
            raise _cuda_failure(error) from error
        self.disable_fallback()  # older versions ignore the argument
        log.debug("ONNX Runtime said: %s", said.getvalue())
        if CUDA not in self.get_providers():
            raise _cuda_failure("CUDA did not start")

    def run(self, *arguments: Any, **options: Any) -> Any:
        try:
            return super().run(*arguments, **options)
        except Exception as error:
            raise _cuda_failure(error) from error


def _session(model: Path | bytes, threads: int, save_to: Path | None = None) -> ort.InferenceSession:
    options = _options(threads)
    if save_to:  # the levels above this one are tied to a processor
        options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
        options.optimized_model_filepath = str(save_to)
    return ort.InferenceSession(model, options, providers=["CPUExecutionProvider"])


def run_once(path: Path, threads: int, *inputs: Any) -> Any:
    """The first output for these inputs, in the graph's order. Nothing is kept, in memory or in the cache."""
    options = _options(threads)
    options.add_session_config_entry("session.disable_prepacking", "1")  # which would copy the weights
    try:
        session = ort.InferenceSession(path, options, providers=["CPUExecutionProvider"])
        names = [each.name for each in session.get_inputs()]
        output = session.run(None, dict(zip(names, inputs, strict=True)))[0].copy()
    except Exception as error:  # onnxruntime's share no base class
        raise ModelError(f"{path} is damaged or is not this engine's ONNX model.") from error
    del session
    with suppress(AttributeError, OSError, TypeError):  # glibc would keep all that it had
        ctypes.CDLL(None).malloc_trim(0)
    return output


def open_session(
    path: Path,
    threads: int,
    rewrite: "Callable[[ModelProto], None] | None" = None,
    version: int = 0,
    kind: str = "graph",
    *,
    device: str = "cpu",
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
        if device == "cuda":  # what is kept has been optimised for the CPU
            return CudaSession(rewritten(), threads)
        return derived.cached(
            path, kind, f"{version} {ort.__version__}", build, lambda p: _session(p, threads)
        )
    except TtsError:
        raise
    except Exception as error:
        log.debug("Not cached: %s", error)
    try:
        return _session(rewritten(), threads)
    except Exception as error:  # onnx and onnxruntime share no base class
        raise ModelError(f"{path} is damaged or is not this engine's ONNX model.") from error
