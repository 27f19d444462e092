"""A stand-in for an NVIDIA card. Its tensors are the CPU's, and its graphs repeat recorded operations as CUDA's do."""

from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from threading import get_ident
from types import SimpleNamespace

import torch
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from engines.nn.backends import torch_backend

READS = {"cpu", "item", "tolist", "nonzero", "__bool__", "__int__", "__float__", "__index__", "__array__"}


class Reads(TorchFunctionMode):
    """Counts the calls that would make the host wait for a GPU's values."""

    count = 0

    def __torch_function__(self, function, types, arguments=(), options=None):
        name = getattr(function, "__name__", "")
        indices = tree_leaves(arguments[1]) if name in ("__getitem__", "__setitem__") else []
        self.count += name in READS or any(getattr(each, "dtype", None) == torch.bool for each in indices)
        return function(*arguments, **(options or {}))


def _tensors(tree):
    return [leaf for leaf in tree_leaves(tree) if isinstance(leaf, torch.Tensor)]


class _Recorder(TorchDispatchMode):
    def __init__(self, operations):
        super().__init__()
        self.operations = operations

    def __torch_dispatch__(self, function, types, arguments=(), options=None):
        if function is torch.ops.aten.lift_fresh.default:
            raise RuntimeError("a copy from the host is not permitted when stream is capturing")
        result = function(*arguments, **(options or {}))
        given = {each.untyped_storage().data_ptr() for each in _tensors((arguments, options))}
        made = [each for each in _tensors(result) if each.untyped_storage().data_ptr() not in given]
        if made or function._schema.is_mutable:  # a view launches nothing
            self.operations.append((function, arguments, options or {}, made))
        return result


@dataclass
class Card:
    total: float = 24e9  # bytes
    free: float = 24e9
    captures: int = 0
    replays: int = 0
    threads: set = field(default_factory=set)  # that have used it

    def on_capture(self):
        """For a test to replace."""

    def on_replay(self, output):
        """For a test to replace."""

    def new_graph(self):
        operations = []

        def replay():
            """The same operations, on the same memory, with the same Python numbers."""
            self.replays += 1
            self.threads.add(get_ident())
            for function, arguments, options, made in operations:
                result = function(*arguments, **options)
                for old, new in zip(made, _tensors(result), strict=False):
                    old.copy_(new)
            self.on_replay(next(made[0] for *_, made in reversed(operations) if made))

        return SimpleNamespace(operations=operations, replay=replay)

    @contextmanager
    def capture(self, graph, stream, capture_error_mode):
        assert capture_error_mode == "thread_local"
        self.captures += 1
        self.threads.add(get_ident())
        self.on_capture()
        with Reads() as reads, _Recorder(graph.operations):
            yield
        if reads.count:
            raise RuntimeError("a read by the host is not permitted when stream is capturing")
        for *_, made in graph.operations:  # a capture computes nothing
            for tensor in made:
                tensor.zero_()


def install(monkeypatch):
    card = Card()
    stream = SimpleNamespace(wait_stream=lambda other: None)
    for name, value in {
        "is_available": lambda: True,
        "is_bf16_supported": lambda including_emulation: True,
        "mem_get_info": lambda: (card.free, card.total),
        "memory_reserved": lambda: 0,
        "Stream": lambda device: stream,
        "current_stream": lambda device: stream,
        "stream": nullcontext,
        "CUDAGraph": card.new_graph,
        "graph": card.capture,
    }.items():
        monkeypatch.setattr(torch.cuda, name, value)
    real = torch_backend.TorchBackend
    monkeypatch.setattr(torch_backend, "TorchBackend", lambda device: real("cpu"))
    return card
