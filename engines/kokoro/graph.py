"""Rewrite Kokoro's graph so that it makes fewer passes over its largest tensors."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from onnx import GraphProto

VERSION = 1


def simplify(graph: "GraphProto") -> None:
    pass
