"""ONNX Runtime's CPU provider, passing for its CUDA one."""

import onnxruntime as ort

from engines.nn.backends.graphs import CUDA


def install(monkeypatch):
    """A list that gets the options of each session that asks for CUDA."""
    asked = []
    create = ort.InferenceSession._create_inference_session

    def created(self, providers, *rest):
        on_cuda = [each[1] for each in providers if each[0] == CUDA]
        asked.extend(on_cuda)
        create(self, providers[len(on_cuda) :], *rest)
        self._providers = [CUDA] * len(on_cuda) + self._providers

    monkeypatch.setattr(ort.InferenceSession, "_create_inference_session", created)
    return asked
