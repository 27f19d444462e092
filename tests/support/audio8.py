"""Seeded Audio8 checkpoints in the published layout, and the cases that both sides run on them."""

import json
import re
from typing import NamedTuple

import soundfile
import torch
from tokenizers import Regex, Tokenizer, models, normalizers, pre_tokenizers

from engines.nn.tokenizers.qwen2 import SPLIT
from tests.support import layouts, seeded
from tests.support.outside import makers, published, seeded_cases
from tests.support.qwen3_configs import full_merges


class Sizes(NamedTuple):
    layers: tuple  # slow and fast
    dim: int
    hidden: int
    heads: tuple  # of queries and of keys
    words: int  # before the special tokens
    codes: tuple  # in the first book and in the rest
    latent: int
    width: int  # of the decoder, at its widest
    depth: int  # of the transformers around the quantiser
    latent_heads: int
    post_hidden: int


FULL = Sizes((24, 4), 896, 4864, (14, 2), 151_643, (4096, 1024), 1024, 1536, 8, 16, 1216)
TINY = Sizes((2, 1), 128, 96, (2, 1), 600, (96, 64), 64, 32, 2, 2, 48)
STRIDE = 67
LONGEST = 24  # frames
CORPUS = [
    "convert the provided text to speech reference to the following:\n\nText:\n",
    "system Speech speaker",
]
CLONE = {"speaker_text": "We  painted it."}
NUCLEUS = {"top_p": 0.9}
CASES = {
    "greedy": CLONE | {"text": "The ferry leaves at noon.", "temperature": 0, "set": NUCLEUS},
    "sampled": CLONE | {"text": "请打开 email。", "temperature": 0.7, "set": NUCLEUS},
    "narrow": CLONE | {"text": "Hi.", "temperature": 0.3, "set": {"top_k": 9, "top_p": 0.6}},
    "no clip": {"text": "The ferry leaves.", "temperature": 1.2, "set": NUCLEUS},
}


def cases(folder):
    clip = {"speaker_file": folder / "clip.wav"}
    named = {name: case | clip if "speaker_text" in case else case for name, case in CASES.items()}
    return seeded_cases(named, {"set": {}})


def makers_code():
    return {"code": makers("Audio8_TTS", "model/audio8_tts_0_6B_preview")}


def config_of(sizes):
    stack = {"dim": sizes.dim, "intermediate_size": sizes.hidden, "head_dim": 64}
    stack |= {"n_head": sizes.heads[0], "n_local_heads": sizes.heads[1]}
    first = sizes.words + 35
    return {
        "model_type": "arktts",
        **stack,
        **{f"fast_{key}": value for key, value in stack.items()},
        **{"n_layer": sizes.layers[0], "n_fast_layer": sizes.layers[1]},
        **{"attention_qkv_bias": True, "fast_attention_qkv_bias": False, "norm_fastlayer_input": True},
        **{"codebook_size": sizes.codes[0], "num_codebooks": 10, "max_seq_len": 2048},
        **{"norm_eps": 1e-6, "rope_base": 1_000_000},
        **{"ras_temperature": 1.0, "ras_top_p": 0.9, "ras_window_size": 10},
        **{"pad_token_id": sizes.words, "eos_token_id": sizes.words + 2},
        **{"semantic_begin_id": first, "semantic_end_id": first + sizes.codes[0] - 1},
        "vocab_size": first + sizes.codes[0] + 2,
    }


def _layers(at, count, dim, hidden, heads, extra=()):
    for layer in (f"{at}.{i}" for i in range(count)):
        fused = 64 * (heads[0] + 2 * heads[1])
        yield f"{layer}.attention.wqkv.weight", (fused, dim)
        yield f"{layer}.attention.wo.weight", (dim, 64 * heads[0])
        for name, shape in (("w1", (hidden, dim)), ("w3", (hidden, dim)), ("w2", (dim, hidden))):
            yield f"{layer}.feed_forward.{name}.weight", shape
        for name in ("attention_norm.weight", "ffn_norm.weight", *extra):
            yield f"{layer}.{name}", (fused if name.endswith("bias") else dim,)


def _model_tensors(sizes):
    stack = sizes.dim, sizes.hidden, sizes.heads
    yield from _layers("layers", sizes.layers[0], *stack, ["attention.wqkv.bias"])
    yield from _layers("fast_layers", sizes.layers[1], *stack)
    yield from ((f"{name}.weight", (sizes.dim,)) for name in ("norm", "fast_norm"))
    rows = {"embeddings": config_of(sizes)["vocab_size"], "codebook_embeddings": 10 * sizes.codes[0]}
    rows |= dict.fromkeys(("fast_embeddings", "fast_output"), sizes.codes[0])
    yield from ((f"{name}.weight", (count, sizes.dim)) for name, count in rows.items())


def _windowed(at, count, dim, hidden, heads):
    scales = "attention_layer_scale.gamma", "ffn_layer_scale.gamma"
    yield from _layers(f"{at}.layers", count, dim, hidden, heads, scales)
    yield f"{at}.norm.weight", (dim,)


def _causal(name, *shape, outputs=None):
    return layouts.parametrized(f"{name}.conv", *shape, outputs=outputs)


def _codec_tensors(sizes):
    dim, heads = sizes.latent, sizes.latent_heads
    yield from layouts.dac_encoder("encoder", dim, _causal)
    yield from _windowed("encoder.block.4.block.5", 4, dim, 3 * dim, (dim // 64, dim // 64))
    yield from layouts.dac_decoder("decoder", dim, sizes.width, _causal)
    yield from _windowed("quantizer.pre_module", sizes.depth, dim, 3 * dim, (heads, heads))
    yield from _windowed("quantizer.post_module", sizes.depth, dim, sizes.post_hidden, (heads, heads // 2))
    for at in (f"quantizer.{side}sample.{i}" for side in ("down", "up") for i in range(2)):
        yield from layouts.layer(f"{at}.0.conv", dim, dim, 2)
        yield from layouts.convnext(f"{at}.1", dim)
    for name, count, size in zip(("semantic_quantizer", "quantizer"), (1, 9), sizes.codes, strict=True):
        for i in range(count):
            yield from layouts.codebook(f"quantizer.{name}.quantizers.{i}", size, dim, layouts.normed)


def model_layout(sizes):
    return layouts.layout(_model_tensors(sizes), "BF16")


def codec_layout(sizes):
    return layouts.layout(_codec_tensors(sizes), "F32")


def write_tokenizer(folder, vocab, merges):
    tokenizer = Tokenizer(models.BPE(vocab, [tuple(merge.split(" ")) for merge in merges]))
    tokenizer.normalizer = normalizers.NFC()
    steps = [pre_tokenizers.Split(Regex(SPLIT), "isolated"), pre_tokenizers.ByteLevel(False, use_regex=False)]
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence(steps)
    marks = ["endoftext", "im_start", "im_end", *(f"unused{i}" for i in range(27)), "voice"]
    tokenizer.add_special_tokens([f"<|{mark}|>" for mark in marks])
    tokenizer.save(str(folder / "tokenizer.json"))


def build(sizes, folder, *, ends=True, seconds=2.03, texts=()):
    """Without `ends`, the end is never likely. Each word of `texts` is one token."""
    folder.mkdir(parents=True, exist_ok=True)
    config = config_of(sizes)
    (folder / "config.json").write_text(json.dumps(config))
    merges = full_merges([*CORPUS, *texts])[: sizes.words - 256]
    tokens = sorted(pre_tokenizers.ByteLevel.alphabet()) + [merge.replace(" ", "") for merge in merges]
    write_tokenizer(folder, {text: token for token, text in enumerate(tokens)}, merges)
    tensors = seeded.fill(model_layout(sizes))
    tensors["embeddings.weight"] *= 4 / sizes.dim**0.5
    tensors["embeddings.weight"][config["eos_token_id"]] *= 1.2 if ends else 0
    tensors["codebook_embeddings.weight"] *= 0.3
    tensors["fast_output.weight"] *= 3
    seeded.save(tensors, folder / "model.safetensors")
    codec = seeded.dac(codec_layout(sizes))
    for name, tensor in codec.items():
        if re.search(r"encoder\.block\.0\..*original0", name):
            tensor *= 4
    torch.save(codec, folder / "codec.pth")
    soundfile.write(folder / "clip.wav", seeded.voiced(seconds, rate=44_100), 44_100)
    return folder


def build_published(folder):
    """At full size, around the published config and Qwen2's published vocabulary."""
    build(FULL, folder, ends=False)
    (folder / "config.json").write_bytes(published("audio8/realistic-air/config.json").read_bytes())
    merges = published("qwen3/common/merges.txt").read_text("utf-8").splitlines()
    vocab = json.loads(published("qwen3/common/vocab.json").read_bytes())
    write_tokenizer(folder, vocab, [merge for merge in merges if not merge.startswith("#version")])
    return folder
