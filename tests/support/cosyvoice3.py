"""Seeded CosyVoice3 checkpoints in the published layout, and the cases that both sides run on them."""

import json
import re
from typing import NamedTuple

import numpy as np
import soundfile
import torch
from tokenizers.pre_tokenizers import ByteLevel

from engines.cosyvoice3 import PATHS
from tests.support import seeded
from tests.support.chatterbox_layouts import hift
from tests.support.layouts import layer, layout, qwen_transformer
from tests.support.outside import makers, seeded_cases
from tests.support.qwen3_configs import full_merges, tiny_merges


class Sizes(NamedTuple):
    layers: int = 24
    dim: int = 896
    hidden: int = 4864
    heads: int = 14
    blocks: int = 22
    flow: int = 1024
    vocoder: int = 512


FULL = Sizes()
TINY = Sizes(2, 32, 64, 4, 2, 128, 32)
STRIDE = 29
MOST = 2  # tokens of speech for each of text, on both sides
TRANSCRIPT = "We painted it."
CASES = {
    "plain": {"text": "Hi [breath]<strong>you</strong>"},
    "with a transcript": {"text": "好[j][ǐ] [B]", "speaker_text": TRANSCRIPT, "lang": "zh"},
    "instructed": {"text": "Ça va?", "instruct": "请非常开心地说一句话。", "lang": "fr"},
    "greedy": {"text": "So late.", "speaker_text": TRANSCRIPT, "temperature": 0},
}
TEXTS = [  # for the clean-up
    "Hello there",
    '  "Wait... what?!" she said; "no."',
    "...and then: nothing",
    "Привет, мир!",
    "你好 世界，面积是 十 m²（约）——很大",
    "他说：“好。”我用 Apple iPhone - `Pro`【新】.",
    "真的吗？！对、",
    "第一，\n第二，",
]
PAUSES = [7, *[1, 2, 28, 2323] * 2, *[9] * 7, *[55] * 5, 3, *[494] * 6]
# Stand-ins for the two graphs, whose results depend on all that they are given.
GRAPHS = {
    "speech_tokenizer": """(float[1,128,T] mel, int32[1] count) => (int32[1,N] tokens) {
        pooled = Conv<strides=[4], pads=[2,1]>(mel, weights)
        zero = Constant<value_ints=[0]>()
        one = Constant<value_ints=[1]>()
        size = Constant<value=int32[1] {6561}>()
        level = Squeeze(pooled, one)
        whole = Cast<to=6>(level)
        shifted = Add(whole, count)
        tokens = Mod(shifted, size)
    }""",
    "speaker_encoder": """(float[1,T,80] bank) => (float[1,192] speaker) {
        wide = MatMul(bank, weights)
        bent = Sin(wide)
        speaker = ReduceMean<axes=[1], keepdims=0>(bent)
    }""",
}
GRAPH_WEIGHTS = {"speech_tokenizer": ((1, 128, 4), 2), "speaker_encoder": ((80, 192), 0.2)}


def cases(folder):
    return seeded_cases(CASES, {"speaker_file": folder / "clip.wav"})


def makers_code():
    return {"code": [makers("CosyVoice"), makers("Matcha-TTS")]}


def job(folder, sizes, stride):
    given = {"folder": folder, "cases": cases(folder), "texts": TEXTS, "stride": stride, "most": MOST}
    return given | {"sizes": sizes._asdict(), "pauses": PAUSES} | makers_code()


def config_of(sizes):
    return {
        "model_type": "qwen2",
        "hidden_act": "silu",
        "hidden_size": sizes.dim,
        "intermediate_size": sizes.hidden,
        "num_attention_heads": sizes.heads,
        "num_hidden_layers": sizes.layers,
        "num_key_value_heads": 2,
        "rms_norm_eps": 1e-06,
        "rope_theta": 1000000.0,
        "tie_word_embeddings": True,
        "vocab_size": 151936,
    }


def _llm(sizes):
    config = config_of(sizes) | {"head_dim": sizes.dim // sizes.heads}
    for name, shape in qwen_transformer("llm.model.model", config):
        if not re.search(r"[qk]_norm", name):
            yield name, shape
        if re.search(r"[qkv]_proj", name):
            yield name.replace("weight", "bias"), shape[:1]
    for name in ("lm_head", "model.embed_tokens"):
        yield f"llm.model.{name}.weight", (config["vocab_size"], sizes.dim)
    yield from ((f"{name}.weight", (6761, sizes.dim)) for name in ("llm_decoder", "speech_embedding"))


def _flow(sizes):
    at, dim = "decoder.estimator", sizes.flow
    yield "input_embedding.weight", (6561, 80)
    yield from layer("spk_embed_affine_layer", 80, 192)
    yield from layer("pre_lookahead_layer.conv1", dim, 80, 4)
    yield from layer("pre_lookahead_layer.conv2", 80, dim, 3)
    yield from layer(f"{at}.time_embed.time_mlp.0", dim, 256)
    yield from layer(f"{at}.time_embed.time_mlp.2", dim, dim)
    yield from layer(f"{at}.input_embed.proj", dim, 320)
    for i in (1, 2):
        yield from layer(f"{at}.input_embed.conv_pos_embed.conv{i}.0", dim, dim // 16, 31)
    yield f"{at}.rotary_embed.inv_freq", (32,)
    for block in (f"{at}.transformer_blocks.{i}" for i in range(sizes.blocks)):
        yield from layer(f"{block}.attn_norm.linear", 6 * dim, dim)
        for name in ("q", "k", "v", "out.0"):
            yield from layer(f"{block}.attn.to_{name}", dim, dim)
        yield from layer(f"{block}.ff.ff.0.0", 2 * dim, dim)
        yield from layer(f"{block}.ff.ff.2", dim, 2 * dim)
    yield from layer(f"{at}.norm_out.linear", 2 * dim, dim)
    yield from layer(f"{at}.proj_out", 80, dim)


def layouts_of(sizes):
    vocoder = ((name[1:], shape) for name, shape in hift("", sizes.vocoder, is_causal=True))
    parts = {"llm": _llm(sizes), "flow": _flow(sizes), "hift": vocoder}
    return {role: layout(part, "F32") for role, part in parts.items()}


def _tune_llm(tensors, ends):
    tensors["llm.model.model.embed_tokens.weight"] *= tensors["llm_decoder.weight"].shape[1] ** 0.5 / 2
    tensors["llm.model.lm_head.weight"] = tensors["llm.model.model.embed_tokens.weight"]
    head = tensors["llm_decoder.weight"]
    head *= 4
    head[6561:] *= ends
    head[[1, 2, 28, 29, 55, 248]] *= 2  # silences, which also repeat


def _tune_flow(tensors):
    tensors["decoder.estimator.rotary_embed.inv_freq"] = 1 / 10_000 ** (torch.arange(0, 64, 2) / 64)
    tensors["spk_embed_affine_layer.weight"] *= 10
    tensors["decoder.estimator.input_embed.proj.weight"][:, 80:160] *= 0.3  # a clip's mel is large
    for name, tensor in tensors.items():
        if "norm" in name and name.endswith("linear.weight"):
            tensor *= 2


def _tune_hift(tensors):
    for name, tensor in tensors.items():
        if re.search(r"convs2.*original0", name):
            tensor *= 0.4
    tensors["f0_predictor.classifier.weight"] *= 100  # both above and below the pitch that is voiced
    tensors["m_source.l_linear.weight"] *= 5
    tensors["conv_post.parametrizations.weight.original0"] *= 0.3
    tensors["conv_post.bias"][:9] -= 2


def _write_graph(role, path):
    import onnx  # which scripts/gpu.sh does without

    graph = onnx.parser.parse_model(f'<ir_version: 8, opset_import: ["": 17]> {role} {GRAPHS[role]}')
    shape, edge = GRAPH_WEIGHTS[role]
    weights = np.asarray(seeded.uniform(role, shape, -edge, edge))
    graph.graph.initializer.append(onnx.numpy_helper.from_array(weights, "weights"))
    onnx.save(graph, path)


def build(sizes, folder, *, ends=True, encodes=True, seconds=1.1, texts=()):
    """Without `ends`, no end token wins. Without `encodes`, the graphs are empty. Each word of `texts` is one token."""
    paths = {role: folder / path for role, (path, _) in PATHS.items()}
    paths["config"].parent.mkdir(parents=True, exist_ok=True)
    merges = full_merges(texts) if texts else tiny_merges()
    tokens = sorted(ByteLevel.alphabet()) + [merge.replace(" ", "") for merge in merges]
    paths["vocab"].write_text(json.dumps({text: token for token, text in enumerate(tokens)}))
    paths["merges"].write_text("\n".join(merges) + "\n", "utf-8")
    paths["config"].write_text(json.dumps(config_of(sizes)))
    tunings = {"llm": lambda tensors: _tune_llm(tensors, ends), "flow": _tune_flow, "hift": _tune_hift}
    for role, part in layouts_of(sizes).items():
        tensors = seeded.fill(part)
        tunings[role](tensors)
        torch.save(tensors, paths[role])
    for role in GRAPHS:
        paths[role].touch()
        if encodes:
            _write_graph(role, paths[role])
    soundfile.write(folder / "clip.wav", seeded.voiced(seconds, silence=0.07), 24_000)
    return folder
