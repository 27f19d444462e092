"""Seeded MOSS-SoundEffect checkpoints in the published layout, and the cases that both sides run on them."""

import json
import math
from typing import NamedTuple

import torch
from tokenizers import Regex, Tokenizer, models, normalizers, pre_tokenizers, trainers

from tests.support import layouts, seeded
from tests.support.outside import makers

STRIDE = 7
# As in Qwen3's published tokenizer.json.
SPLIT = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}"
    r"| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)
RAIN = "Rain on a tin roof"
MESSY = "  A “cafÃ©” door &amp;amp; its ﬁne bell,\n\tringing <b>twice</b> &amp;lt;3。雨，很大！ "
CASES = {
    "plain": {"description": RAIN, "seconds": 1.0, "steps": 8, "guidance": 4.0, "negative": ""},
    "messy": {
        "description": MESSY,
        "seconds": 0.5,
        "steps": 3,
        "guidance": 2.5,
        "negative": " music，  talk",
    },
    "unguided": {"description": RAIN, "seconds": 0.2, "steps": 2, "guidance": 1.0, "negative": ""},
    "unpadded": {"description": RAIN, "seconds": 0.2, "steps": 1, "guidance": 2.0, "negative": "1" * 512},
}
SEED = 1


class Sizes(NamedTuple):
    layers: int
    dim: int
    hidden: int
    heads: int
    latent: int
    text: tuple[int, int, int, int, int]  # layers, dim, hidden, heads and key heads
    words: int
    codec: tuple[int, int]  # the encoder's first width, and the decoder's
    strides: tuple[int, ...]
    rate: int
    seconds: int


TINY = Sizes(2, 128, 160, 2, 8, (2, 64, 96, 2, 1), 400, (2, 32), (8, 5, 3, 2, 2), 24_000, 1)
FULL = Sizes(
    30, 1536, 8960, 12, 128, (28, 2048, 6144, 16, 8), 151_936, (128, 2048), (8, 5, 4, 3, 2), 48_000, 30
)
# Full width on a few layers. The codec's encoder, which nothing runs, is narrow.
SHALLOW = FULL._replace(layers=3, text=(2, *FULL.text[1:]), words=1000, codec=(2, 2048))


def makers_code():
    return {"code": makers("MOSS-TTS", "moss_soundeffect_v2")}


def text_config(sizes):
    layers, dim, hidden, heads, kv_heads = sizes.text
    return {
        "architectures": ["Qwen3ForCausalLM"],
        "model_type": "qwen3",
        "vocab_size": sizes.words,
        "num_hidden_layers": layers,
        "hidden_size": dim,
        "intermediate_size": hidden,
        "num_attention_heads": heads,
        "num_key_value_heads": kv_heads,
        "head_dim": dim // heads,
        "hidden_act": "silu",
        "rms_norm_eps": 1e-6,
        "rope_theta": 1_000_000,
        "tie_word_embeddings": True,
    }


def text_layout(sizes):
    table = "model.embed_tokens.weight", (sizes.words, sizes.text[1])
    return layouts.layout([table, *layouts.qwen_transformer("model", text_config(sizes))], "BF16")


def dit_config(sizes):
    return {
        "dim": sizes.dim,
        "ffn_dim": sizes.hidden,
        "num_heads": sizes.heads,
        "num_layers": sizes.layers,
        "in_dim": sizes.latent,
        "out_dim": sizes.latent,
        "text_dim": sizes.text[1],
        "freq_dim": 256,
        "eps": 1e-6,
        "patch_size": [1],
        "has_image_input": False,
        "vae_type": "dac",
    }


def _dit_tensors(sizes):
    dim = sizes.dim
    yield from layouts.layer("patch_embedding", dim, sizes.latent, 1)
    for name, inputs in (("text_embedder", sizes.text[1]), ("time_embedder", 256)):
        yield from layouts.layer(f"condition_embedder.{name}.linear_1", dim, inputs)
        yield from layouts.layer(f"condition_embedder.{name}.linear_2", dim, dim)
    yield from layouts.layer("condition_embedder.time_proj", 6 * dim, dim)
    for at in (f"blocks.{i}" for i in range(sizes.layers)):
        for attention in ("attn1", "attn2"):
            for name in ("to_q", "to_k", "to_v", "to_out.0"):
                yield from layouts.layer(f"{at}.{attention}.{name}", dim, dim)
            yield f"{at}.{attention}.norm_q.weight", (dim,)
            yield f"{at}.{attention}.norm_k.weight", (dim,)
        yield from layouts.layer(f"{at}.norm2", dim)
        yield from layouts.layer(f"{at}.ffn.net.0.proj", sizes.hidden, dim)
        yield from layouts.layer(f"{at}.ffn.net.2", dim, sizes.hidden)
        yield f"{at}.scale_shift_table", (1, 6, dim)
    yield "scale_shift_table", (1, 2, dim)
    yield from layouts.layer("proj_out", sizes.latent, dim)


def dit_layout(sizes):
    return layouts.layout(_dit_tensors(sizes), "F32")


def _units(at, first, width):
    for unit in range(first, first + 3):
        for i, kernel in ((0, 7), (2, 1)):
            yield f"{at}.{unit}.block.{i}.alpha", (1, width, 1)
            yield from layouts.normed(f"{at}.{unit}.block.{i + 1}", width, width, kernel)


def _codec_tensors(sizes):
    last = len(sizes.strides) + 1
    width = sizes.codec[0]
    yield from layouts.normed("encoder.block.0", width, 1, 7)
    for i, stride in enumerate(sizes.strides[::-1], 1):
        yield from _units(f"encoder.block.{i}.block", 0, width)
        yield f"encoder.block.{i}.block.3.alpha", (1, width, 1)
        yield from layouts.normed(f"encoder.block.{i}.block.4", 2 * width, width, 2 * stride)
        width *= 2
    yield f"encoder.block.{last}.alpha", (1, width, 1)
    yield from layouts.normed(f"encoder.block.{last + 1}", sizes.latent, width, 3)
    yield from layouts.layer("quant_conv", 2 * sizes.latent, sizes.latent, 1)
    yield from layouts.layer("post_quant_conv", sizes.latent, sizes.latent, 1)
    width = sizes.codec[1]
    yield from layouts.normed("decoder.model.0", width, sizes.latent, 7)
    for i, stride in enumerate(sizes.strides, 1):
        at = f"decoder.model.{i}.block"
        yield f"{at}.0.alpha", (1, width, 1)
        yield from layouts.normed(f"{at}.1", width, width // 2, 2 * stride, outputs=width // 2)
        width //= 2
        yield from _units(at, 2, width)
    yield f"decoder.model.{last}.alpha", (1, width, 1)
    yield from layouts.normed(f"decoder.model.{last + 1}", 1, width, 7)


def codec_layout(sizes):
    return layouts.layout(_codec_tensors(sizes), "F32")


def write_codec(sizes, path):
    """As audiotools saves it, which the oracle checks."""
    tensors = seeded.fill(codec_layout(sizes))
    for name, tensor in tensors.items():
        if name.endswith(".alpha"):
            tensor.add_(1.5)
        elif name.endswith(".block.3.weight_g"):
            tensor.mul_(0.3)
    tensors["decoder.model.1.block.0.alpha"][0, 0] = 8e-6  # as a trained one is
    tensors[f"decoder.model.{len(sizes.strides) + 2}.weight_g"] *= 0.3
    arguments = {
        "encoder_dim": sizes.codec[0],
        "encoder_rates": list(sizes.strides[::-1]),
        "latent_dim": sizes.latent,
        "decoder_dim": sizes.codec[1],
        "decoder_rates": list(sizes.strides),
        "sample_rate": sizes.rate,
        "continuous": True,
    }
    path.parent.mkdir(parents=True, exist_ok=True)
    torch.save({"state_dict": tensors, "metadata": {"kwargs": arguments}}, path)


def write_tokenizer(folder):
    tokenizer = Tokenizer(models.BPE())
    tokenizer.normalizer = normalizers.NFC()
    steps = [pre_tokenizers.Split(Regex(SPLIT), "isolated"), pre_tokenizers.ByteLevel(False, use_regex=False)]
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence(steps)
    trainer = trainers.BpeTrainer(show_progress=False, initial_alphabet=pre_tokenizers.ByteLevel.alphabet())
    tokenizer.train_from_iterator([f"{RAIN} duration: a door and its bell"], trainer)
    tokenizer.add_special_tokens(["<|endoftext|>"])
    folder.mkdir(parents=True, exist_ok=True)
    tokenizer.save(str(folder / "tokenizer.json"))
    write_json(
        folder / "tokenizer_config.json", {"tokenizer_class": "Qwen2Tokenizer", "pad_token": "<|endoftext|>"}
    )


def write_json(path, contents):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(contents))


def write_text_encoder(sizes, folder):
    """In two shards, of which the second has only the head."""
    tensors = seeded.fill(text_layout(sizes))
    tensors["model.embed_tokens.weight"] *= math.sqrt(sizes.text[1])
    head = {"lm_head.weight": tensors["model.embed_tokens.weight"]}
    places = {}
    for i, shard in enumerate((tensors, head), 1):
        seeded.save(shard, path := folder / f"model-0000{i}-of-00002.safetensors")
        places |= dict.fromkeys(shard, path.name)
    write_json(folder / "model.safetensors.index.json", {"metadata": {}, "weight_map": places})
    write_json(folder / "config.json", text_config(sizes))


def write_dit(sizes, folder):
    """Its cross-attention is sharp, or 500 rows of padding would drown the words."""
    tensors = seeded.fill(dit_layout(sizes))
    for name, tensor in tensors.items():
        if name.endswith("scale_shift_table"):
            tensor.copy_(seeded.uniform(name, tensor.shape, -0.7, 0.7))
        elif name.endswith("attn2.norm_q.weight"):
            tensor.mul_(2.5)
    seeded.save(tensors, folder / "diffusion_pytorch_model.safetensors")
    write_json(folder / "config.json", dit_config(sizes))


def build(sizes, folder):
    write_tokenizer(folder / "tokenizer")
    write_text_encoder(sizes, folder / "text_encoder")
    write_dit(sizes, folder / "transformer")
    write_codec(sizes, folder / "vae/vae_128d_48k.pth")
    write_json(folder / "scheduler/scheduler_config.json", {"shift": 3.0})  # which the makers' call overrides
    index = {"sample_rate": sizes.rate, "max_inference_seconds": sizes.seconds}
    write_json(folder / "model_index.json", {"_class_name": "MossSoundEffectPipeline", **index})
    return folder


def job(folder, cases=CASES, stride=STRIDE):
    return {"folder": folder, "cases": cases, "seed": SEED, "stride": stride, **makers_code()}
