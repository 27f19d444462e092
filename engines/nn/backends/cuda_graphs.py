"""CUDA graphs. A frame is thousands of tiny kernels, which a graph launches at once.

A graph repeats what its function did to the tensors, and none of its Python. So the function may not read a tensor's
values, nor make a tensor from the host's, and whatever changes between two calls must be one of its inputs.
"""

import gc
from collections.abc import Callable, Sequence

import torch
from torch import Tensor


class Graph:
    """`function`, for inputs of these shapes and types. To make it, the function is run on them twice."""

    def __init__(self, function: Callable[..., Tensor], inputs: Sequence[Tensor]) -> None:
        self.function = function  # and so the tensors that it uses, whose addresses are in the graph
        self.inputs = [each.clone() for each in inputs]
        self.graph = torch.cuda.CUDAGraph()
        device = inputs[0].device
        stream = torch.cuda.Stream(device)
        stream.wait_stream(torch.cuda.current_stream(device))
        was_collecting = gc.isenabled()
        gc.disable()  # to free another graph would end the capture
        try:
            with torch.cuda.stream(
                stream
            ):  # which also makes its device current, and undoes both on a failure
                function(*self.inputs)  # libraries set themselves up on a first call, which a capture forbids
                with torch.cuda.graph(self.graph, stream=stream, capture_error_mode="thread_local"):
                    self.output = function(*self.inputs)
        finally:
            if was_collecting:
                gc.enable()
        torch.cuda.current_stream(device).wait_stream(stream)

    def __call__(self, *inputs: Tensor) -> Tensor:
        for held, given in zip(self.inputs, inputs, strict=True):
            held.copy_(given)
        self.graph.replay()
        return self.output.clone()
