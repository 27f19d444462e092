"""Seeded checkpoints of MOSS-TTS, MOSS-TTSD and MOSS-VoiceGenerator, and the cases that both sides run on them."""

import json
import math
import re
from typing import NamedTuple

import soundfile
import torch
from tokenizers import Regex, Tokenizer, models, normalizers, pre_tokenizers

from engines.moss.large import CODEC, INDEX
from engines.moss.large.prompt import MARKERS
from engines.nn.tokenizers.qwen2 import SPLIT
from tests.support import layouts, seeded
from tests.support.outside import makers, seeded_cases
from tests.support.qwen3_configs import full_merges

SPEECH, DIALOGUE, DESIGN = "MOSS-TTS-v1.5", "MOSS-TTSD-v1.0", "MOSS-VoiceGenerator"


class Sizes(NamedTuple):
    layers: int
    dim: int
    hidden: int
    heads: int
    kv_heads: int
    head_dim: int
    books: int
    shards: int


class CodecSizes(NamedTuple):
    narrow: int  # its three outer transformers
    wide: int
    head_dim: int
    depths: tuple  # of its stages, from the samples inwards
    books: int


FULL = {
    SPEECH: Sizes(36, 4096, 12_288, 32, 8, 128, 32, 4),
    DIALOGUE: Sizes(36, 4096, 12_288, 32, 8, 128, 16, 4),
    DESIGN: Sizes(28, 2048, 6144, 16, 8, 128, 16, 1),
}
TINY = {
    SPEECH: Sizes(2, 48, 96, 4, 2, 16, 6, 2),
    DIALOGUE: Sizes(2, 48, 96, 4, 2, 16, 4, 2),
    DESIGN: Sizes(2, 32, 64, 2, 1, 16, 4, 1),
}
FULL_CODEC = CodecSizes(768, 1280, 64, (12, 12, 12, 32), 32)
TINY_CODEC = CodecSizes(48, 64, 16, (1, 1, 1, 2), 6)
WORDS, CODES = 155_648, 1024  # at any size, as the makers' code has tokens and a code written into it
STRIDE = 97
LONGEST = 20  # frames
CORPUS = (
    "<user_inst>\n- Reference(s):\nNone\n[S1]:\n- Instruction:\n- Tokens:\n- Quality:\n- Sound Event:\n- Ambient Sound:"
    "\n- Language:\nEnglish\n- Scene:\n- Text:\nThe ferry leaves at noon.\n</user_inst> We painted it.Go on.[S2]"
)
SAID = "We painted it."
CASES = {  # each is the flags of one command
    SPEECH: {
        "plain": {"text": "The ferry leaves at noon.", "lang": "auto"},
        "language": {"text": "Wait... what?? [pause 1.5s] 请打开email。", "lang": "fa"},
        "clip": {"text": "The ferry leaves.", "speaker_file": "clip.wav", "lang": "en", "temperature": 0},
        "transcript": {"text": "Go on.", "speaker_file": "clip.wav", "speaker_text": SAID, "lang": "de"},
        "drawn otherwise": {
            "text": "Hi.",
            "speaker_file": "quiet.wav",
            "lang": "en",
            "temperature": 1.2,
            "set": {"top_k": 9, "top_p": 0.7, "repetition_penalty": 1.6},
        },
    },
    DIALOGUE: {
        "plain": {"text": "The ferry leaves at noon."},
        "clip": {"text": "The ferry leaves.", "speaker_file": "clip.wav"},
        "transcript": {"text": "Go on.", "speaker_file": "clip.wav", "speaker_text": SAID},
    },
    DESIGN: {
        "described": {"text": "The ferry leaves at noon.", "instruct": "A calm, low voice."},
        "greedy": {"text": "请打开。", "instruct": "温柔的女声", "temperature": 0},
    },
}
TURNS = (0, "The ferry leaves."), (1, "At noon?"), (0, "Go on.")
CONVERSATIONS = {  # each speaker's clip and transcript
    "no clips": [(None, None), (None, None)],
    "two clips": [("clip.wav", None), ("quiet.wav", None)],
    "two transcripts": [("clip.wav", SAID), ("quiet.wav", "Good day.")],
    "one speaker has none": [(None, None), ("quiet.wav", "Good day.")],
}


def cases(name, folder):
    """`folder` holds the models, the codec and the clips."""
    found = seeded_cases(CASES[name], {"set": {}})
    for case in found.values():
        if "speaker_file" in case:
            case["speaker_file"] = folder / case["speaker_file"]
    return found


def makers_code():
    """TTSD's network and prompt are only in its hub repo, of which TTS-Audio-Suite has a copy."""
    return {
        "code": {
            "speech": makers("MOSS-TTS", "moss_tts_delay"),
            "codec": makers("MOSS-Audio-Tokenizer"),
            "dialogue": makers("TTS-Audio-Suite", "engines/moss_tts/impl/ttsd"),
            "command": makers("MOSS-TTSD"),
        }
    }


def job(name, folder, stride, longest=LONGEST):
    talks = {
        key: {"speakers": each, "turns": TURNS} for key, each in CONVERSATIONS.items() if name == DIALOGUE
    }
    sizes = {"stride": stride, "longest": longest}
    return {"folder": folder / name, "cases": cases(name, folder), "talks": talks, **sizes, **makers_code()}


def config_of(sizes):
    language = {
        "model_type": "qwen3",
        "num_hidden_layers": sizes.layers,
        "hidden_size": sizes.dim,
        "intermediate_size": sizes.hidden,
        "num_attention_heads": sizes.heads,
        "num_key_value_heads": sizes.kv_heads,
        "head_dim": sizes.head_dim,
        "hidden_act": "silu",
        "vocab_size": WORDS,
        "rms_norm_eps": 1e-6,
        "rope_theta": 1_000_000,
        "rope_scaling": None,
    }
    return {
        "model_type": "moss_tts_delay",
        "language_config": language,
        "n_vq": sizes.books,
        "audio_vocab_size": CODES,
    }


def codec_config_of(sizes):
    def patch(size):
        return {"module_type": "PatchedPretransform", "patch_size": size}

    def stage(i, inputs, outputs):
        dim = sizes.wide if i == 3 else sizes.narrow
        return {
            "module_type": "Transformer",
            "input_dimension": inputs,
            "output_dimension": outputs,
            "d_model": dim,
            "dim_feedforward": 4 * dim,
            "num_heads": dim // sizes.head_dim,
            "num_layers": sizes.depths[i],
            "max_period": 10_000,
            "layer_scale": 0.01,
            **{"causal": True, "conv_layout": True, "gating": "none", "norm": "layer_norm"},
            "positional_embedding": "rope",
        }

    narrow, wide = sizes.narrow, sizes.wide
    widths = (240, narrow // 2), (narrow, narrow // 2), (narrow, wide // 2), (wide, narrow)
    encoder, decoder = [], []
    for i, (outer, inner) in enumerate(widths):
        encoder += [patch(2 if i else 240), stage(i, outer, inner)]
        decoder += [patch(2 if i else 240), stage(i, inner, outer)]
    quantizer = {"input_dim": narrow, "output_dim": narrow, "rvq_dim": 2 * narrow // 3, "codebook_dim": 8}
    quantizer |= {"num_quantizers": sizes.books, "codebook_size": CODES, "quantizer_type": "rlfq"}
    return {
        "model_type": "moss-audio-tokenizer",
        "sampling_rate": 24_000,
        "downsample_rate": 1920,
        "causal_transformer_context_duration": 10,
        "encoder_kwargs": encoder,
        "decoder_kwargs": decoder[::-1],
        "quantizer_kwargs": quantizer,
    }


def _model_tensors(sizes):
    yield "language_model.embed_tokens.weight", (WORDS, sizes.dim)
    yield from layouts.qwen_transformer("language_model", config_of(sizes)["language_config"])
    yield "lm_heads.0.weight", (WORDS, sizes.dim)
    for i in range(sizes.books):
        yield f"emb_ext.{i}.weight", (CODES + 1, sizes.dim)
        yield f"lm_heads.{i + 1}.weight", (CODES + 1, sizes.dim)


def _stage_tensors(at, module):
    dim = module["d_model"]
    if module["input_dimension"] != dim:
        yield f"{at}.input_proj.weight", (dim, module["input_dimension"])
    if module["output_dimension"] != dim:
        yield f"{at}.output_proj.weight", (module["output_dimension"], dim)
    for layer in (f"{at}.transformer.layers.{i}" for i in range(module["num_layers"])):
        for number in (1, 2):
            yield from layouts.layer(f"{layer}.norm{number}", dim)
            yield f"{layer}.layer_scale_{number}.scale", (dim,)
        yield f"{layer}.self_attn.in_projs.0.weight", (3 * dim, dim)
        yield f"{layer}.self_attn.out_projs.0.weight", (dim, dim)
        yield f"{layer}.linear1.weight", (4 * dim, dim)
        yield f"{layer}.linear2.weight", (dim, 4 * dim)


def _codec_tensors(sizes):
    config = codec_config_of(sizes)
    for side in ("encoder", "decoder"):
        for i, module in enumerate(config[f"{side}_kwargs"]):
            if module["module_type"] == "Transformer":
                yield from _stage_tensors(f"{side}.{i}", module)
    dim = config["quantizer_kwargs"]["rvq_dim"]
    yield from layouts.parametrized("quantizer.input_proj", dim, sizes.narrow, 1)
    yield from layouts.parametrized("quantizer.output_proj", sizes.narrow, dim, 1)
    for i in range(sizes.books):
        yield from layouts.codebook(f"quantizer.quantizers.{i}", CODES, dim, layouts.parametrized)


def model_layout(sizes):
    return layouts.layout(_model_tensors(sizes), "BF16")


def codec_layout(sizes):
    return layouts.layout(_codec_tensors(sizes), "F32")


def _write(layout, folder, shards, rows_of):
    """A tensor at a time, over holes. `rows_of` gives a tensor's stretches that are not zero, by their first rows."""
    names = list(layout)
    files = {}
    for i in range(shards):
        file = f"model-{i + 1:05}-of-{shards:05}.safetensors" if shards > 1 else "model.safetensors"
        own = {
            name: layout[name] for name in names[i * len(names) // shards : (i + 1) * len(names) // shards]
        }
        files |= dict.fromkeys(own, file)
        with seeded.hollow(own, folder / file).open("r+b") as out:
            start = 8 + int.from_bytes(out.read(8), "little")
            for name, spec in own.items():
                dtype = {"BF16": torch.bfloat16, "F32": torch.float32}[spec["dtype"]]
                for first, rows in rows_of(name, spec["shape"]).items():
                    out.seek(start + first * math.prod(spec["shape"][1:]) * dtype.itemsize)
                    out.write(rows.to(dtype).view(torch.uint8).numpy().data)
                start += math.prod(spec["shape"]) * dtype.itemsize
    if shards > 1:
        (folder / INDEX).write_text(json.dumps({"metadata": {}, "weight_map": files}))


def write_tokenizer(folder, texts=()):
    """Each word of `texts` is one token. The markers have their published numbers, with none between."""
    merges = [merge for merge in full_merges([CORPUS, *texts])[:700] if not re.fullmatch("[À-ÿ ]+", merge)]
    tokens = sorted(pre_tokenizers.ByteLevel.alphabet()) + [merge.replace(" ", "") for merge in merges]
    markers = {"<|endoftext|>": 151_643} | {f"<|{name}|>": token for name, token in MARKERS.items()}
    vocab = {text: token for token, text in enumerate(tokens)} | markers
    tokenizer = Tokenizer(models.BPE(vocab, [tuple(merge.split(" ")) for merge in merges]))
    tokenizer.normalizer = normalizers.NFC()
    steps = [pre_tokenizers.Split(Regex(SPLIT), "isolated"), pre_tokenizers.ByteLevel(False, use_regex=False)]
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence(steps)
    tokenizer.add_special_tokens(list(markers))
    (folder / "tokenizer.json").write_text(tokenizer.to_str(), "utf-8")
    return vocab["Ċ"]


def build(sizes, folder, *, ends=True, texts=(), filled=math.inf):
    """Without `ends`, going on always wins. Layers after the first few `filled` are zeros, which take no disk.

    Three channels are set aside, so that the makers' code opens and closes the answer as a trained model does:
    a newline is followed by audio_start, audio_end by im_end, and going on mostly by going on.
    """
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "config.json").write_text(json.dumps(config_of(sizes)))
    newline = write_tokenizer(folder, texts)
    first = 151_643
    start, end, turn_end, go_on = (
        MARKERS[name] - first for name in ("audio_start", "audio_end", "im_end", "audio_assistant_gen_slot")
    )
    loud = sizes.dim**0.5

    def rows_of(name, shape):
        layer = re.search(r"layers\.(\d+)\.", name)
        if layer and int(layer[1]) >= filled:
            return {}
        if shape[0] != WORDS:
            rows = seeded.tensor(name, shape)
            if re.search("o_proj|down_proj", name):
                rows[:3] = 0
            elif name.startswith("emb_ext"):
                rows *= (sizes.dim / sizes.books) ** 0.5
                rows[:, :3] = 0
            elif name.startswith("lm_heads"):
                rows *= 3
            elif name == "language_model.norm.weight":
                rows[:3] = 1
            return {0: rows}
        words, markers = (seeded.uniform(f"{name}{count}", (count, sizes.dim)) for count in (1000, 20))
        words[:, :3] = markers[:, :3] = 0
        if "embed" in name:
            words[newline, 0] = markers[end, 1] = loud
            markers[[start, go_on], 2] = loud / 2
        else:
            words /= loud
            markers /= loud
            markers[start, 0] = markers[turn_end, 1] = 100 / loud
            markers[go_on, 2] = (12 if ends else 200) / loud
        return {0: words, first: markers}

    _write(model_layout(sizes), folder, sizes.shards, rows_of)
    return folder


def build_codec(sizes, folder, seconds=1.03):
    """In `folder`, where the models that are built beside it find it, with two clips."""

    def rows_of(name, shape):
        gain = {"encoder.1.input_proj.weight": 10, "decoder.6.output_proj.weight": 0.03}.get(name, 1)
        return {0: seeded.tensor(name, shape) * gain}

    _write(codec_layout(sizes), folder / CODEC, 2, rows_of)
    (folder / CODEC / "config.json").write_text(json.dumps(codec_config_of(sizes)))
    soundfile.write(folder / "quiet.wav", seeded.voiced(1.13, pitch=200) / 4, 24_000)
    soundfile.write(folder / "clip.wav", seeded.voiced(seconds) * 0.7, 24_000)
    return folder


def build_tiny(folder, names=TINY):
    """A folder that holds the models and the codec, under their published names."""
    for name in names:
        build(TINY[name], folder / name)
    return build_codec(TINY_CODEC, folder)


def codec_job(folder, stride):
    """140 frames, and its windows hold 125."""
    codes = (seeded.uniform("codes", (140, 4), 0, CODES)).long().tolist()
    return {"folder": folder, "codes": codes, "samples": 140 * 1920, "stride": stride}


TEXTS = (  # for the rules that tidy them
    "Wait... what?!?! [sic] a_b , and so on!!",
    "“Well…” he said -- twice,, or thrice??",
    "A well-known fact: it works; mostly — haha,",
    "Wait...what is in .env or a--b -> c?",
    "他说 「你好」……用Python 3 次。哈哈哈，好，",
    "〖重磅〗《新品发布》——现在开始！我喜欢《哈姆雷特》",
    "『特别提醒』「不要外传」今天update到v2.3.1了",
    "It is\u200b ( quite ) “ odd ” ; 真的？？！！",
)
