"""Seeded Chatterbox checkpoints in the published layout, and the cases that both sides run on them."""

import json
import re
import shutil
import string
from typing import NamedTuple

import soundfile
import torch
from tokenizers import Tokenizer, models, pre_tokenizers

from engines.chatterbox import CHECKPOINTS, TAGS
from engines.nn.signal.spectra import mel_filters
from tests.support import chatterbox_layouts as parts
from tests.support import seeded
from tests.support.layouts import layout
from tests.support.outside import makers, published, seeded_cases


class Sizes(NamedTuple):
    layers: int
    dim: int
    words: int = 50_276
    conformer_layers: tuple = (6, 4)
    conformer_hidden: int = 2048
    flow: int = 256
    stages: int = 12
    stage_layers: int = 4
    vocoder: int = 512
    tokenizer: tuple = (1280, 6)  # its width and its layers


FULL = {"nano": Sizes(12, 768), "turbo": Sizes(24, 1024), "multilingual": Sizes(30, 1024)}
TINY = Sizes(2, 128, 400, (1, 1), 64, 64, 1, 1, 32, (128, 1))
STRIDE = 29
LONGEST = 16  # tokens
WORDS = "The quick brown fox jumps over the lazy dog today"
GRAPHEMES = "grapheme_mtl_merged_expanded_v1"
ENGLISH_CASES = {
    "built in": {"text": "the ferry: “late” [laugh] again… [clear throat]"},
    "clone": {"text": "We painted it.", "speaker_file": True},
    "settings": {
        "text": "Hi!",
        "temperature": 1.4,
        "set": {"top_k": 8, "top_p": 0.8, "repetition_penalty": 2.5},
    },
}
MULTILINGUAL_CASES = {
    "built in": {"text": "Déjà - oui; non...", "lang": "fr"},
    "clone": {"text": "안녕 Hi", "lang": "ko", "speaker_file": True},
    "settings": {
        "text": "Hi!",
        "lang": "en",
        "temperature": 1.4,
        "set": {"exaggeration": 1.5, "guidance": 0.2},
    },
    "unguided": {"text": "Ja.", "lang": "de", "set": {"guidance": 0, "min_p": 0.2, "top_p": 0.8}},
}
# Made-up keys. Some characters share theirs, one has two rows, and a mark has one.
CANGJIE = "我 hqi,们 ols,的 hapi,银 ab,行 ab,很 ab 7,好 vnd,你 onf,好 onf,大 k,。 zxad"
HAN_TEXTS = {
    "zh": ["我们的银行很好。", "你好，我们的 iPhone 很大！", "好？ OK."],
    "ja": [
        "東京の大学で勉強しています。",
        "コーヒーを飲みながら、花を見る。",
        "部屋は広い！",
        "その iPhone は高いですか？",
    ],
}


def cases(name, folder):
    found = seeded_cases(MULTILINGUAL_CASES if name == "multilingual" else ENGLISH_CASES, {"set": {}})
    found["clone"]["speaker_file"] = folder / "clip.wav"
    return found


def makers_code():
    return {"code": makers("chatterbox", "src", "chatterbox")}


def job(name, folder, stride):
    return {
        "folder": folder,
        "cases": cases(name, folder),
        "stride": stride,
        "longest": LONGEST,
        **makers_code(),
    }


def layouts_of(name, sizes):
    """Of T3, S3Gen and the voice encoder."""
    is_english = name != "multilingual"
    t3 = parts.english_t3(sizes) if is_english else parts.multilingual_t3(sizes)
    return [layout(each, "F32") for each in (t3, parts.s3gen(sizes, is_english), parts.voice_encoder())]


def _write_english_tokenizer(folder):
    """Bytes, and a token for each of the benchmark's words."""
    tokens = dict.fromkeys(sorted(pre_tokenizers.ByteLevel.alphabet()))
    merges = {}
    for word in re.findall(r"Ġ?\w+", WORDS.replace(" ", "Ġ"), re.ASCII):
        for end in range(1, len(word)):
            merges[f"{word[:end]} {word[end]}"] = tokens[word[: end + 1]] = None
    vocab = {token: i for i, token in enumerate([*tokens, "<|endoftext|>"])}
    (folder / "vocab.json").write_text(json.dumps(vocab))
    (folder / "merges.txt").write_text("\n".join(["#version: 0.2", *merges, ""]), "utf-8")
    (folder / "added_tokens.json").write_text(
        json.dumps({f"[{tag}]": i for i, tag in enumerate(TAGS, len(vocab))})
    )
    (folder / "tokenizer_config.json").write_text('{"tokenizer_class": "GPT2Tokenizer"}')


def write_multilingual_text(folder):
    """Its tokenizer, and a table in the form of the published one, which the tests cannot fetch."""
    (folder / "Cangjie5_TC.json").write_text(
        json.dumps(["\t".join(row.split()) for row in CANGJIE.split(",")])
    )
    marks = ["[STOP]", "[UNK]", "[SPACE]", "[START]", "[en]", "[fr]", "[de]", "[ko]", "[ipa]"]
    letters = [*string.ascii_lowercase, *".,!?-'()\u0300\u0301", *map(chr, range(0x1100, 0x11C3))]
    letters += [*map(chr, range(0x3041, 0x30FD)), "、", "。"]
    codes = ["[ja]", "[zh]", *(f"[cj_{key}]" for key in string.ascii_lowercase + "12.")]
    tokenizer = Tokenizer(
        models.BPE({each: i for i, each in enumerate(marks + letters)}, [], unk_token="[UNK]")
    )
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.add_special_tokens(marks + codes)
    tokenizer.save(str(folder / f"{GRAPHEMES}.json"))


def _t3_tensors(layout, ends):
    tensors = seeded.fill(layout)
    for name, tensor in tensors.items():
        if re.search(r"h\.\d+\..*c_.*\.weight", name):  # stored transposed
            tensor *= (tensor.shape[1] / tensor.shape[0]) ** 0.5
        elif re.search(r"emb\.weight|wpe|pre_attention_query", name):
            tensor *= tensor.shape[-1] ** 0.5
    head = tensors["speech_head.weight"]
    head *= 4
    head[6561] = head[6563:] = 0  # the makers' code cannot take these tokens
    head[6562] *= (1.93 if "speech_head.bias" in tensors else 3) if ends else 0
    return tensors


def _s3gen_tensors(layout):
    tensors = seeded.fill(layout)
    tensors["tokenizer.window"] = torch.hann_window(400)
    tensors["tokenizer._mel_filters"] = torch.from_numpy(mel_filters(16_000, 400, 128, 8000).copy())
    for name, tensor in tensors.items():
        if "pos_bias" in name:
            tensor *= 4
        elif re.search(r"convs2.*original0", name):
            tensor *= 0.4
    tensors["mel2wav.f0_predictor.classifier.weight"] *= 100  # both above and below the pitch that is voiced
    tensors["mel2wav.m_source.l_linear.weight"] *= 5
    tensors["mel2wav.conv_post.parametrizations.weight.original0"] *= 0.5
    tensors["mel2wav.conv_post.bias"][:9] -= 2
    return tensors


def _built_in_voice(seconds, heard):
    def tokens(name, count):
        return seeded.uniform(name, (1, count), 0, 6560).long()

    count = round(25 * seconds)
    t3 = {"speaker_emb": seeded.uniform("speaker", (1, 256)), "emotion_adv": torch.full((1, 1, 1), 0.5)}
    t3 |= {"cond_prompt_speech_tokens": tokens("t3", min(round(1.5 * count), 25 * heard)), "clap_emb": None}
    flow = {
        "prompt_token": tokens("flow", count),
        "prompt_token_len": torch.tensor([count]),
        "prompt_feat_len": None,
    }
    flow |= {
        "prompt_feat": seeded.uniform("mel", (1, 2 * count, 80)),
        "embedding": seeded.uniform("x", (1, 192)),
    }
    return {"t3": t3, "gen": flow}


def build(name, sizes, folder, *, ends=True, voice_seconds=0.5):
    """Without `ends`, the end token never wins."""
    folder.mkdir(parents=True, exist_ok=True)
    t3, s3gen, encoder = layouts_of(name, sizes)
    seeded.save(_t3_tensors(t3, ends), folder / CHECKPOINTS[name][1])
    encoder = seeded.fill(encoder)
    encoder["lstm.weight_ih_l0"] *= 10  # its input is power, and small
    if name == "multilingual":
        write_multilingual_text(folder)
        torch.save(_s3gen_tensors(s3gen), folder / "s3gen.pt")
        torch.save(encoder, folder / "ve.pt")
    else:
        _write_english_tokenizer(folder)
        seeded.save(_s3gen_tensors(s3gen), folder / "s3gen_meanflow.safetensors")
        seeded.save(encoder, folder / "ve.safetensors")
    torch.save(_built_in_voice(voice_seconds, 6 if name == "multilingual" else 15), folder / "conds.pt")
    soundfile.write(folder / "clip.wav", seeded.voiced(4.9, silence=0.37), 24_000)
    return folder


def build_published(name, folder):
    """At full size, around the published tokenizer."""
    build(name, FULL[name], folder, ends=False)
    if name == "multilingual":
        shutil.copyfile(
            published(f"chatterbox/multilingual/{GRAPHEMES}.near.json"), folder / f"{GRAPHEMES}.json"
        )
    else:
        for path in published("chatterbox/turbo").iterdir():
            shutil.copyfile(path, folder / path.name)
    return folder
