"""Seeded Soprano checkpoints in the published layout, and the cases that both sides run on them."""

import json
import shutil
import string
from typing import NamedTuple

import torch
from tokenizers import Regex, Tokenizer, models, pre_tokenizers

from tests.support import layouts, seeded
from tests.support.outside import published, seeded_cases


class Sizes(NamedTuple):
    layers: int
    dim: int
    hidden: int
    head_dim: int
    sounds: int  # tokens
    blocks: int
    width: int  # of the decoder
    kernel: int  # of its first layer


FULL = Sizes(17, 512, 2304, 128, 8000, 8, 768, 1)
SIZES = {  # the makers' code takes states of 512 values only
    "1.1": Sizes(2, 512, 96, 16, 60, 3, 48, 1),
    "1.0": Sizes(1, 512, 64, 16, 60, 2, 32, 3),
}
STRIDE = 127
LONGEST = 30  # states
LETTERS = " !\"$%&'*+,-./<>?_" + string.digits + string.ascii_lowercase
CASES = {
    "greedy": {"text": "The ferry leaves at noon", "temperature": 0},
    "sampled": {"text": "We painted the door red.", "temperature": 1.5, "set": {"top_p": 0.7}},
    "awkward": {
        "text": "“Café” (sooo good) — wait; no: you & me?! [STOP]… this/that FooBar",
        "temperature": 0.3,
        "set": {"repetition_penalty": 1.5},
    },
}


def cases():
    return seeded_cases(CASES, {"set": {}})


def config_of(sizes):
    return {
        "model_type": "qwen3",
        "num_hidden_layers": sizes.layers,
        "hidden_size": sizes.dim,
        "intermediate_size": sizes.hidden,
        "num_attention_heads": 4,
        "num_key_value_heads": 1,
        "head_dim": sizes.head_dim,
        "hidden_act": "silu",
        "rms_norm_eps": 1e-6,
        "rope_theta": 10_000,
        "tie_word_embeddings": False,
        "eos_token_id": 3,
        "vocab_size": sizes.sounds + 192,
    }


def model_layout(sizes):
    tables = [
        (f"{name}.weight", (sizes.sounds + 192, sizes.dim)) for name in ("model.embed_tokens", "lm_head")
    ]
    return layouts.layout([*tables, *layouts.qwen_transformer("model", config_of(sizes))], "BF16")


def decoder_layout(sizes):
    return layouts.layout(
        layouts.vocos("decoder", sizes.dim, sizes.width, sizes.blocks, (sizes.kernel, 3)), "F32"
    )


def write_tokenizer(sizes, folder, words=()):
    """A token a character, or a token a word and a token a space."""
    special = ["[UNK]", "[TEXT]", "[START]", "[STOP]"]
    names = [*special, *(f"[{i}]" for i in range(sizes.sounds)), *dict.fromkeys([*LETTERS, *words])]
    ids = {name: i for i, name in enumerate(names)}
    tokenizer = Tokenizer(models.BPE(ids, [], unk_token="[UNK]", ignore_merges=True))
    tokenizer.pre_tokenizer = pre_tokenizers.Split(Regex(r"\w+|\W"), "isolated")
    tokenizer.add_special_tokens(special)
    tokenizer.save(str(folder / "tokenizer.json"))
    about = {"tokenizer_class": "PreTrainedTokenizerFast", "pad_token": "[STOP]", "eos_token": "[STOP]"}
    (folder / "tokenizer_config.json").write_text(json.dumps(about))


def build(sizes, folder, *, ends=True, words=()):
    """Without `ends`, the end token never wins."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "config.json").write_text(json.dumps(config_of(sizes)))
    write_tokenizer(sizes, folder, words)
    tensors = seeded.fill(model_layout(sizes))
    tensors["model.embed_tokens.weight"] *= 20
    tensors["lm_head.weight"] *= 3
    tensors["lm_head.weight"][3] *= 3 if ends else 0
    seeded.save(tensors, folder / "model.safetensors")
    torch.save(seeded.vocos(decoder_layout(sizes), loudest=100), folder / "decoder.pth")
    return folder


def build_published(folder):
    """At full size, around the published config and tokenizer."""
    build(FULL, folder, ends=False)
    for name in ("config.json", "tokenizer.json", "tokenizer_config.json"):
        shutil.copyfile(published("soprano", name), folder / name)
    return folder
