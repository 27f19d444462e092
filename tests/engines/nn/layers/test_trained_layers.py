"""Our layers on the trained weights of the models that an engine's parts descend from."""

from pathlib import Path

import numpy as np
import pytest
import torch
from huggingface_hub import hf_hub_download

from engines import native
from engines.nn.backends.numpy_backend import NUMPY
from engines.nn.layers import t5
from engines.nn.layers.architectures import GPT2
from engines.nn.layers.native_transformer import transformer
from engines.nn.layers.shape import Shape
from engines.nn.weights.checkpoint import Weights
from tests.support.hearing import SENTENCES
from tests.support.seeded import snr

pytestmark = pytest.mark.slow
TEXT = " ".join(SENTENCES[:12])


def trained(repo, precision):
    if precision == "int8" and native.start(2) == "torch":
        pytest.skip("our kernels were not built")
    return Weights.open(Path(hf_hub_download(repo, "model.safetensors")), NUMPY).at(precision)


@pytest.mark.parametrize(("precision", "least"), [("fp32", 90), ("int8", 25)])
@torch.inference_mode()
def test_our_gpt2_is_transformers(precision, least):
    import transformers

    repo = "openai-community/gpt2"
    tokens = transformers.AutoTokenizer.from_pretrained(repo)(TEXT).input_ids
    expected = (
        transformers.AutoModel.from_pretrained(repo)(torch.tensor([tokens])).last_hidden_state[0].numpy()
    )
    weights = trained(repo, precision)
    table = weights.take("wte.weight", 50_257, 768)
    model = transformer(weights, Shape(12, 768, 3072, 12, 12, 64), GPT2)
    x = table[tokens] + weights.take("wpe.weight", 1024, 768)[: len(tokens)]
    cache = model.cache()
    states = np.concatenate(
        [model.prefill(x[:-9], cache), *(model.step(row[None], [cache]) for row in x[-9:])]
    )
    agreeing = np.mean((states @ table.T).argmax(1) == (expected @ table.T).argmax(1))
    print(precision, f"{snr(expected, states):.1f} dB, and {agreeing:.1%} of next words")
    assert snr(expected, states) > least and agreeing > 0.9


@pytest.mark.parametrize(("precision", "least"), [("fp32", 90), ("int8", 25)])
@torch.inference_mode()
def test_our_t5_is_transformers(precision, least):
    import transformers

    repo = "google/flan-t5-small"
    tokens = transformers.AutoTokenizer.from_pretrained(repo)(" ".join(SENTENCES[:18])).input_ids
    expected = transformers.T5EncoderModel.from_pretrained(repo)(torch.tensor([tokens])).last_hidden_state[0]
    encoder = t5.Encoder(trained(repo, precision))
    ratio = snr(expected, encoder(tokens))
    print(precision, f"{ratio:.1f} dB over {len(tokens)} tokens")
    assert ratio > least and len(tokens) > t5.FARTHEST
    assert snr(expected, encoder(tokens[::-1])[::-1]) < 10
