"""What speed costs: each fast path, teacher-forced against fp32."""

import math
from pathlib import Path

import numpy as np
import pytest
import torch

from benchmarks import checkpoints
from engines import native
from engines.nn.layers.linear import of_matrix
from engines.nn.weights.checkpoint import Weights
from tests.support import forced, pocket
from tests.support.seeded import TORCH
from tests.support.tolerances import check_pocket, check_qwen3

SIZES = ["small", pytest.param("full", marks=pytest.mark.full)]


@pytest.fixture(params=[*native.kernels()[:2], "torch"])
def kernel(request, monkeypatch):
    monkeypatch.setenv("TTS_KERNEL", request.param)
    with torch.inference_mode():
        yield request.param


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("name", ["0.6B", "1.7B"])
def test_qwen3_keeps_its_logits_and_its_sound(tiny_qwen3, kernel, size, name):
    folder = checkpoints.qwen3_preset(name) if size == "full" else tiny_qwen3 / f"{name}-CustomVoice"
    check_qwen3(forced.qwen3(folder, "fp32"), forced.qwen3(folder, "int8"))


@pytest.mark.parametrize("size", SIZES)
def test_pocket_keeps_its_latents_its_end_logit_and_its_sound(kernel, size, tmp_path):
    folder = checkpoints.pocket_english() if size == "full" else pocket.build_small(tmp_path, ends=False)
    check_pocket(forced.pocket(folder, "fp32"), forced.pocket(folder, "int8"))


@pytest.mark.full
@pytest.mark.parametrize("name", ["openai-community/gpt2", "HuggingFaceTB/SmolLM2-135M-Instruct"])
def test_a_trained_language_model_keeps_its_perplexity(kernel, name):
    """Random weights have no outliers. These have, and so have their activations."""
    from pydoc_data.topics import topics

    import transformers

    try:
        model = transformers.AutoModelForCausalLM.from_pretrained(
            name, dtype=torch.float32, use_safetensors=True
        )
    except OSError as error:
        pytest.skip(f"the hub does not serve {name}: {error}")
    text = " ".join(" ".join(topics[topic] for topic in ("objects", "execmodel", "types")).split())
    tokens = (
        transformers.AutoTokenizer.from_pretrained(name)(text, return_tensors="pt")
        .input_ids[0, :4096]
        .view(-1, 512)
    )

    def perplexity():
        return math.exp(np.mean([model(row[None], labels=row[None]).loss.item() for row in tokens]))

    exact = perplexity()
    weights = Weights(Path(name), {}, TORCH, "int8", "torch" if native.start(2) == "torch" else "native")
    for layer in model.base_model.modules():
        if (kind := type(layer).__name__) in ("Linear", "Conv1D"):
            matrix = layer.weight.T if kind == "Conv1D" else layer.weight
            product = of_matrix(weights, matrix.shape, matrix.contiguous, layer.bias)
            layer.forward = lambda x, product=product: product(x[0])[None]
    print(kernel, name, f"perplexity {exact:.3f}, then {(fast := perplexity()):.3f}")
    assert 0 < abs(fast / exact - 1) <= 0.01
