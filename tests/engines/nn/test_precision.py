"""What speed costs: each fast path, teacher-forced against fp32."""

import math
from pathlib import Path

import numpy as np
import pytest
import torch

from benchmarks import checkpoints
from engines import native
from engines.contract import Segment, Speaker
from engines.nn.layers.linear import of_matrix
from engines.nn.weights.checkpoint import Weights
from engines.pocket.packs import PACKS
from tests.support import pocket, qwen3
from tests.support.seeded import TORCH, activations, snr

SEGMENT = Segment("", "The ferry leaves when the tide turns.")
SIZES = ["small", pytest.param("full", marks=pytest.mark.full)]


@pytest.fixture(params=[*native.kernels()[:2], "torch"])
def kernel(request, monkeypatch):
    monkeypatch.setenv("TTS_KERNEL", request.param)
    with torch.inference_mode():
        yield request.param


def qwen3_outputs(model, frames):
    """The logits of both language models while they are fed `frames`, and the sound of those."""
    talker, predictor, logits = model.talker, model.talker.predictor, []
    row = model.start(SEGMENT, model.prepare(Speaker("en", "ryan")), qwen3.sampling())
    for frame in frames:
        logits.append(talker.head(row.hidden[None])[0])
        tables = [talker.table, *predictor.tables]
        x = model.xp.stack([row.hidden, *(model.xp.floats(t[c]) for t, c in zip(tables, frame, strict=True))])
        x = predictor.transformer.prefill(
            predictor.narrow(x) if predictor.narrow else x, predictor.transformer.cache()
        )
        logits += [head(each[None])[0] for head, each in zip(predictor.heads, x[1:], strict=False)]
        row.hidden = talker.transformer.step(talker.embed_frames(frame[None]) + row.text[-1], [row.cache])[0]
    return logits, model.decoder(frames, model.decoder.state())


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("name", ["0.6B", "1.7B"])
def test_qwen3_keeps_its_logits_and_its_sound(tiny_qwen3, kernel, size, name):
    folder = checkpoints.qwen3_preset(name) if size == "full" else tiny_qwen3 / f"{name}-CustomVoice"
    frames = np.random.default_rng(0).integers(0, 128, (10, 16))
    (exact, sound), (logits, samples) = (
        qwen3_outputs(qwen3.load(folder, p), frames) for p in ("fp32", "int8")
    )
    cosine = min(
        torch.cosine_similarity(a, torch.as_tensor(b), 0).item() for a, b in zip(exact, logits, strict=True)
    )
    print(kernel, name, f"least cosine {cosine:.5f}, codec {snr(sound, samples):.1f} dB")
    assert 0.999 <= cosine < 1 and snr(sound, samples) >= 35


def pocket_outputs(model, folder):
    latents = activations(model.xp, "latents", (30, 32))
    backbone, cache = model.backbone, pocket.alba(model, folder).fork(0)
    hidden = [backbone.start(model.prompter.tokenize(SEGMENT.spoken), cache)]
    hidden = model.xp.concat(hidden + [backbone.advance(latent[None], [cache]) for latent in latents])
    made = backbone.flow(hidden, activations(model.xp, "noise", (len(hidden), 32)), backbone.flow.schedule(1))
    return made, backbone.end(hidden), model.decoder(latents, model.decoder.state())


@pytest.mark.parametrize("size", SIZES)
def test_pocket_keeps_its_latents_its_end_logit_and_its_sound(kernel, size, tmp_path):
    pack = PACKS["english" if size == "full" else "english_2m_2026-10"]
    folder = checkpoints.pocket_english() if size == "full" else pocket.build_small(tmp_path, ends=False)
    exact, fast = (pocket_outputs(pocket.load(pack, folder, p), folder) for p in ("fp32", "int8"))
    made, end, sound = (
        snr(exact[0], fast[0]),
        (exact[1] - torch.as_tensor(fast[1])).abs().max(),
        snr(exact[2], fast[2]),
    )
    print(kernel, f"latents {made:.1f} dB, end logit {end:.3f}, codec {sound:.1f} dB")
    assert 30 <= made < 80 and end <= 0.1 and sound >= 35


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
