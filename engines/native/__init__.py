"""The C kernels, if `pip install` could build them. They take plain pointers, and ctypes releases the GIL."""

import ctypes
import os
import sys
from ctypes import POINTER, c_char_p, c_double, c_float, c_int, c_void_p
from functools import cache
from itertools import count, takewhile
from pathlib import Path
from typing import Any, Literal

from engines import machine
from engines.errors import RequestError

Executor = Literal["native", "torch", "onnxruntime"]  # what does a model's heavy work; the first is ours
GROUP = 32
PANEL = 16
STRIP = 32
VERSION = 3  # of the packed layout
LIBRARY = Path(__file__).with_name("_kernels.dll" if sys.platform == "win32" else "_kernels.so")


def _fields(kind: Any, *names: str) -> list[tuple[str, Any]]:
    return [(name, kind) for name in names]


class Matrix(ctypes.Structure):
    _fields_ = (
        *_fields(c_void_p, "values", "scales", "bias"),
        *_fields(c_int, "rows", "columns", "terms"),
    )


class Norm(ctypes.Structure):
    _fields_ = (("weight", c_void_p), ("bias", c_void_p))


class Layer(ctypes.Structure):
    _fields_ = (
        *_fields(Norm, "attention_norm", "mlp_norm", "q_norm", "k_norm"),
        *_fields(Matrix, "qkv", "out", "up", "down"),
        ("cross_norm", Norm),
        *_fields(Matrix, "cross_query", "cross_out"),
        *_fields(Norm, "post_attention_norm", "post_mlp_norm"),
        ("taps", c_void_p),
        ("is_local", c_int),
    )


class Transformer(ctypes.Structure):
    _fields_ = (
        ("layers", POINTER(Layer)),
        ("frequencies", c_void_p),
        *_fields(c_int, "layer_count", "dim", "hidden", "heads", "kv_heads", "head_dim"),
        *_fields(c_int, "window", "adjacent_pairs", "activation"),
        ("eps", c_float),
        ("bf16_rope", c_int),
        ("local_frequencies", c_void_p),
        *_fields(c_int, "local_window", "taps", "is_gated", "is_bidirectional"),
    )


class KVCache(ctypes.Structure):
    _fields_ = (
        ("kv", c_void_p),
        *_fields(c_int, "capacity", "length", "start"),
        ("cross_kv", c_void_p),
        *_fields(c_int, "cross_heads", "cross_length"),
        ("rings", c_void_p),
    )


class Predictor(ctypes.Structure):
    _fields_ = (
        ("transformer", POINTER(Transformer)),
        *_fields(POINTER(Matrix), "narrow", "heads"),
        ("tables", POINTER(c_void_p)),
        ("norm", c_void_p),
        ("steps", c_int),
    )


class Sampler(ctypes.Structure):
    _fields_ = (("temperature", c_double), ("top_k", c_int), ("top_p", c_double))


class Convolution(ctypes.Structure):
    _fields_ = (
        *_fields(c_void_p, "weights", "scales", "bias", "frequency", "gain", "spread", "gather"),
        *_fields(c_int, "taps", "inputs", "outputs", "dilation", "before", "points", "lookahead"),
        *_fields(c_void_p, "slope", "shift"),
        ("leak", c_float),
        ("is_float", c_int),
    )


class Attention(ctypes.Structure):
    _fields_ = (
        *_fields(c_void_p, "queries", "keys", "values", "bias"),
        *_fields(c_int, "query_pitch", "pitch", "bias_pitch", "count", "length", "heads", "dim"),
        ("scale", c_float),
    )


@cache
def library() -> ctypes.CDLL:
    """Raises OSError if it was not built, or does not load."""
    if not LIBRARY.exists():
        raise OSError("they were not built")
    loaded = ctypes.CDLL(str(LIBRARY))
    loaded.tts_kernel_name.restype = c_char_p
    loaded.tts_pack.argtypes = c_void_p, c_int, c_int, c_void_p, c_void_p
    loaded.tts_linear.argtypes = POINTER(Matrix), c_void_p, c_int, c_void_p
    loaded.tts_forward.argtypes = POINTER(Transformer), c_void_p, POINTER(KVCache), c_int, c_int
    loaded.tts_convolve.argtypes = POINTER(Convolution), c_void_p, c_int, c_void_p, c_void_p, c_void_p
    loaded.tts_attention.argtypes = POINTER(Attention), c_void_p
    loaded.tts_normalise.argtypes = POINTER(Norm), c_float, c_void_p, c_int, c_int, c_void_p
    loaded.tts_normalise.restype = None
    loaded.tts_moments.argtypes = c_void_p, c_int, c_int, c_void_p, c_void_p
    loaded.tts_predict.argtypes = POINTER(Predictor), c_void_p, c_int, POINTER(Sampler), c_void_p, c_void_p
    return loaded


def check(status: int) -> None:
    if status:
        raise MemoryError


def can_convolve() -> bool:
    """Whether the kernel in use comes with convolutions."""
    return bool(library().tts_can_convolve())


def kernels() -> list[str]:
    """Those that this processor can run, best first."""
    try:
        return [name.decode() for name in takewhile(bool, map(library().tts_kernel_name, count()))]
    except OSError:
        return []


def choose() -> str:
    """Take the best kernel, or the one that TTS_KERNEL names, and return its name. "torch" means none."""
    offered = [*kernels(), "torch"]
    name = os.environ.get("TTS_KERNEL") or offered[0]
    if name not in offered:
        raise RequestError(f"TTS_KERNEL={name} cannot run here. Use one of {', '.join(offered)}.")
    if name != "torch":
        library().tts_use_kernel(offered.index(name))
    return name


def start(threads: int) -> str:
    """The same, with its threads."""
    name = choose()
    if name != "torch":
        with machine.on_fast_cores(threads):
            library().tts_set_threads(threads)
    return name


def graph_executor(precision: str) -> Executor:
    """For an ONNX graph, whose convolutions our kernels can take over."""
    return "native" if precision == "auto" and choose() != "torch" and can_convolve() else "onnxruntime"
