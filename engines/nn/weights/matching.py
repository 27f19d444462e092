"""Walk back through an ONNX graph, refusing whatever is not exactly as expected. Names play no part."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from onnx import GraphProto, NodeProto, helper, numpy_helper

from engines.contract import Samples
from engines.native.convolution import pack_float32, pack_int16

END = 2**63 - 1  # of a slice that is open


def expect(condition: object, what: str) -> None:
    if not condition:
        raise ValueError(f"expected {what}")


def _attributes(node: NodeProto) -> dict[str, Any]:
    return {each.name: helper.get_attribute_value(each) for each in node.attribute}


class Conv(NamedTuple):
    """Row r of its results has the times from r * stride - offset, and its newest tap is on input r + ahead."""

    source: str
    taps: Samples  # [taps, inputs, stride * outputs], oldest first
    bias: Samples  # [stride * outputs]
    dilation: int = 1
    ahead: int = 0
    stride: int = 1
    offset: int = 0


def packed(conv: Conv, before: float | str | None = None, *, is_float: bool = False) -> dict[str, Any]:
    """The arguments of a `Convolution` on our kernels."""
    weights, scales = pack_float32(conv.taps) if is_float else pack_int16(conv.taps, is_fine=True)
    return {
        "shape": conv.taps.shape,
        "weights": weights,
        "scales": scales,
        "bias": conv.bias,
        "before": before,
        "dilation": conv.dilation,
    }


class Matcher:
    """Each method takes the name of a tensor, and tells what it is made from."""

    def __init__(self, graph: GraphProto) -> None:
        self.makers = {name: node for node in graph.node for name in node.output}
        self.tensors = {each.name: each for each in graph.initializer}

    def op(self, name: str) -> str | None:
        node = self.makers.get(name)
        return node.op_type if node and node.domain in ("", "ai.onnx") else None

    def inputs(self, name: str, op: str, **attributes: object) -> Sequence[str]:
        expect(self.op(name) == op, f"{op} at {name}")
        node = self.makers[name]
        found = _attributes(node)
        expect(all(found.get(key) == value for key, value in attributes.items()), f"{attributes} at {name}")
        return list(node.input)

    def constant(self, name: str) -> np.ndarray:
        if self.op(name) == "Identity":  # the exporter stores equal tensors once
            return self.constant(self.makers[name].input[0])
        tensor = self.tensors.get(name)
        if self.op(name) == "Constant":
            tensor = _attributes(self.makers[name]).get("value")
        if tensor is None:
            raise ValueError(f"expected a constant at {name}")
        return numpy_helper.to_array(tensor)

    def number(self, name: str) -> Any:
        value = self.constant(name)
        expect(value.size == 1, f"one number at {name}")
        return value.item()

    def is_zeros(self, name: str) -> bool:
        if self.op(name) != "ConstantOfShape":
            return False
        value = _attributes(self.makers[name]).get("value")
        return value is None or not numpy_helper.to_array(value).any()

    def origins(self, name: str) -> set[str]:
        """The graph's inputs and the random draws that it depends on."""
        seen: set[str] = set()
        found = set()
        waiting = [name]
        while waiting:
            each = waiting.pop()
            if not each or each in seen or each in self.tensors:
                continue
            seen.add(each)
            if each not in self.makers or self.makers[each].op_type.startswith("Random"):
                found.add(each)
            else:
                waiting.extend(self.makers[each].input)
        return found

    def leaky(self, name: str) -> tuple[str, float]:
        """The source and the slope of a leaky ReLU."""
        (source,) = self.inputs(name, "LeakyRelu")
        slope = _attributes(self.makers[name]).get("alpha", 0.01)
        expect(0 <= slope <= 1, f"a slope from 0 to 1 at {name}")
        return source, slope

    def slice(self, name: str) -> tuple[str, int, int, int, int]:
        """The source, start, end, axis and step."""
        source, *bounds = self.inputs(name, "Slice")
        expect(len(bounds) in (3, 4), f"a slice with an axis at {name}")
        start, end, axis, step = [*map(self.number, bounds), 1][:4]
        return source, start, end, axis, step

    def channels(self, name: str) -> tuple[str, int, int]:
        """The source, start and end of a slice of channels. Slices that take a whole axis are passed over."""
        cuts = []
        while self.op(name) == "Slice":
            name, *cut = self.slice(name)
            if cut[:2] != [0, END] or cut[3] != 1:
                cuts.append(cut)
        expect(len(cuts) == 1 and cuts[0][2:] == [1, 1], f"one slice of the channels of {name}")
        return name, cuts[0][0], cuts[0][1]

    def _convolution(self, name: str, op: str) -> tuple[str, Samples, Samples | None, int, int, int]:
        """The source, weight, bias, dilation, stride and the padding at each end."""
        source, *names = self.inputs(name, op)
        weight, *bias = (self.constant(each) for each in names if each)
        is_sound = all(each.dtype == np.float32 and np.isfinite(each).all() for each in (weight, *bias))
        expect(is_sound and weight.ndim == 3 and weight.size, f"finite float32 weights at {name}")
        found = _attributes(self.makers[name])
        (dilation,) = found.pop("dilations", [1])
        (stride,) = found.pop("strides", [1])
        left, right = found.pop("pads", [0, 0])
        plain = {"group": 1, "kernel_shape": [weight.shape[2]], "auto_pad": b"NOTSET", "output_padding": [0]}
        expect(left == right and plain | found == plain, f"a plain convolution at {name}")
        return source, weight, bias[0] if bias else None, dilation, stride, left

    def conv(self, name: str) -> Conv:
        """A convolution that keeps the length."""
        source, weight, bias, dilation, stride, padding = self._convolution(name, "Conv")
        outputs, _, count = weight.shape
        expect(stride == 1 and 2 * padding == (count - 1) * dilation, f"a centred convolution at {name}")
        bias = np.zeros(outputs, np.float32) if bias is None else bias
        return Conv(source, weight.T, bias, dilation, padding)

    def downsampling(self, name: str) -> Conv:
        """A convolution that makes a row for each `stride` of times. Its first window starts at -offset."""
        source, weight, bias, dilation, stride, padding = self._convolution(name, "Conv")
        expect(dilation == 1, f"no dilation at {name}")
        bias = np.zeros(len(weight), np.float32) if bias is None else bias
        return Conv(source, weight.T, bias, stride=stride, offset=padding)

    def upsampling(self, name: str) -> Conv:
        """A transposed convolution of two strides, as a plain one that makes a stride of times at once."""
        source, weight, bias, dilation, stride, padding = self._convolution(name, "ConvTranspose")
        inputs, outputs, count = weight.shape
        expect(dilation == 1 and count == 2 * stride == 4 * padding, f"taps two strides long at {name}")
        taps = weight.reshape(inputs, outputs, 2, stride).transpose(2, 0, 3, 1)[::-1].reshape(2, inputs, -1)
        bias = np.zeros(outputs, np.float32) if bias is None else bias
        return Conv(source, taps, np.tile(bias, stride), stride=stride, offset=padding)
