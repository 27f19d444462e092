"""Seeded LFM3-Audio checkpoints in the published layout, and the cases that both sides run on them."""

import json
from typing import NamedTuple

from tokenizers import AddedToken, Regex, Tokenizer, models, pre_tokenizers, processors

from engines.nn.tokenizers.qwen2 import SPLIT
from tests.support import layouts, seeded
from tests.support.outside import makers, seeded_cases
from tests.support.qwen3_configs import full_merges


class Stack(NamedTuple):
    kinds: str  # a letter for each layer
    dim: int
    hidden: int
    heads: int
    kv_heads: int
    head_dim: int


class Sizes(NamedTuple):
    backbone: Stack
    depth: Stack
    codec: Stack
    words: int
    window: int
    levels: tuple
    quantizer: int


KINDS = {"c": "conv", "f": "full_attention", "s": "sliding_attention"}
FULL = Sizes(
    Stack("cc" + "fcsc" * 5 + "fc", 2048, 7680, 16, 4, 128),
    Stack("fff", 1024, 2816, 32, 8, 32),
    Stack("ccscscsc", 512, 2304, 8, 2, 64),
    *(128_000, 256, (8, 7, 6, 6), 256),
)
TINY = Sizes(
    Stack("cfcs", 64, 96, 4, 2, 32),
    Stack("ff", 32, 48, 4, 2, 16),
    Stack("ccsc", 32, 48, 2, 1, 16),
    *(600, 11, (4, 3, 2, 5), 32),
)
BOOKS = 12
UNUSED = "encoder.", "mlp.", "frontend.", "to_quantizer.", "quantizer.project_in."  # for hearing
STRIDE = 67
LONGEST = 14  # frames
CORPUS = ["system\nuser\nassistant\nPerform TTS in American English using a female voice."]
MARKERS = ["<|startoftext|>", "<|im_start|>", "<|im_end|>", "<|audio_start|>", "<|audio_out|>"]
CASES = {
    "greedy": {"text": "The ferry leaves at noon.", "temperature": 0},
    "usual": {"text": "We painted  it <b>red</b>.", "voice": "male", "lang": "en-GB"},
    "narrow": {"text": "Grüß Gott.", "lang": "de", "temperature": 0.6, "set": {"top_k": 5}},
    "penalised": {"text": "请打开 email。", "lang": "zh", "set": {"repetition_penalty": 2.5}},
}
TASKS = {  # what the makers would write for each
    "greedy": "Perform TTS in American English using a female voice.",
    "usual": "Perform TTS in British English using a male voice.",
    "narrow": "Perform TTS in German using a female voice.",
    "penalised": "Perform TTS in Chinese using a female voice.",
}
GENERATION = {
    "audio_temperature": 1.0,
    "audio_top_k": 128,
    "audio_repetition_penalty": 1.1,
    "audio_repetition_window": 4096,
}


def cases():
    return seeded_cases(CASES, {"set": {}})


def makers_code():
    return {"code": makers("onnx-export", "tests/test_lfm3_audio/reference")}


def job(folder, stride):
    return {"folder": folder, "cases": cases(), "stride": stride, **makers_code()}


def _codes(sizes):
    first, second, third, fourth = sizes.levels
    return first * second * third * fourth + 1


def _stack_config(stack, **rest):
    return {
        **{"hidden_size": stack.dim, "intermediate_size": stack.hidden, "head_dim": stack.head_dim},
        **{"num_attention_heads": stack.heads, "num_key_value_heads": stack.kv_heads},
        **{"num_hidden_layers": len(stack.kinds), "layer_types": [KINDS[kind] for kind in stack.kinds]},
        **{"norm_eps": 1e-5, "conv_L_cache": 7, **rest},
    }


def config_of(sizes):
    full = {"rope_type": "default", "rope_theta": 1e6}
    ropes = {
        "full_attention": full | {"partial_rotary_factor": 0.5},
        "sliding_attention": full | {"rope_theta": 10_000},
    }
    backbone = {"vocab_size": sizes.words, "sliding_window": sizes.window, "rope_parameters": ropes}
    depth = {"vocab_size": 1, "rope_parameters": {"full_attention": full | {"partial_rotary_factor": 1.0}}}
    return {
        **{"model_type": "lfm3_audio", "codebooks": BOOKS, "audio_vocab_size": _codes(sizes)},
        "maskgit_steps": 3,
        "lfm": _stack_config(sizes.backbone, use_sandwich_norm=True, **backbone),
        "depthformer": _stack_config(sizes.depth, use_sandwich_norm=False, **depth),
    }


def codec_config_of(sizes):
    return {
        **{"stft_n_fft": 1280, "stft_hop_length": 320, "stft_frame_stack": 6, "sampling_rate": 24_000},
        **{"quantizer_dim": sizes.quantizer, "fsq_levels": list(sizes.levels), "n_q": BOOKS},
        "decoder_window": 30,
    }


def _stack(at, stack, norms=("operator", "ffn", "post_operator", "post_ffn")):
    dim, hidden, queries = stack.dim, stack.hidden, stack.heads * stack.head_dim
    keys = stack.kv_heads * stack.head_dim
    conv = {"in_proj": (3 * dim, dim), "conv": (dim, 1, 7), "out_proj": (dim, dim)}
    attention = {"q_proj": (queries, dim), "k_proj": (keys, dim), "v_proj": (keys, dim)}
    attention |= {"o_proj": (dim, queries), "gate_proj": (stack.heads, dim)}
    attention |= dict.fromkeys(("q_norm", "k_norm"), (stack.head_dim,))
    feed_forward = {"w1": (hidden, dim), "w3": (hidden, dim), "w2": (dim, hidden)}
    for i, kind in enumerate(stack.kinds):
        operator = ("conv", conv) if kind == "c" else ("self_attn", attention)
        for part, shapes in (operator, ("feed_forward", feed_forward)):
            yield from ((f"{at}.layers.{i}.{part}.{name}.weight", shape) for name, shape in shapes.items())
        yield from ((f"{at}.layers.{i}.{name}_norm.weight", (dim,)) for name in norms)
    yield f"{at}.embedding_norm.weight", (dim,)


def _model_tensors(sizes):
    dim, narrow, codes = sizes.backbone.dim, sizes.depth.dim, _codes(sizes)
    yield from _stack("lfm.model", sizes.backbone)
    yield from _stack("depthformer.model", sizes.depth, ("operator", "ffn"))
    yield "lfm.model.embed_tokens.weight", (sizes.words, dim)
    yield "codebook_embedding.weight", (BOOKS * codes, dim)
    yield from layouts.layer("depth_linear", BOOKS * narrow, dim)
    yield "mask_embedding", (narrow,)
    for at in (f"depth_embeddings.{book}" for book in range(BOOKS)):
        yield from ((f"{at}.{name}.weight", (codes, narrow)) for name in ("embedding", "to_logits"))
        yield f"{at}.embedding_norm.weight", (narrow,)


def _codec_tensors(sizes):
    yield from layouts.layer("quantizer.project_out", sizes.quantizer, BOOKS * len(sizes.levels))
    yield from layouts.layer("from_quantizer", sizes.codec.dim, sizes.quantizer)
    yield from _stack("decoder.lfm", sizes.codec)
    yield from layouts.layer("decoder.lin", 1282, sizes.codec.dim)


def model_layout(sizes):
    """But for what is `UNUSED`."""
    return layouts.layout(_model_tensors(sizes), "BF16")


def codec_layout(sizes):
    window = layouts.layout([("decoder.istft.window", (1280,))], "F32")
    return layouts.layout(_codec_tensors(sizes), "BF16") | window


def write_tokenizer(folder, sizes, texts):
    """We have no copy of the real one. As in LFM2's, it adds a first token, and has added words that are no markers."""
    merges = full_merges([*CORPUS, *texts])[: sizes.words - 300]
    tokens = sorted(pre_tokenizers.ByteLevel.alphabet()) + [merge.replace(" ", "") for merge in merges]
    vocab = {text: token for token, text in enumerate(tokens)}
    tokenizer = Tokenizer(models.BPE(vocab, [tuple(merge.split(" ")) for merge in merges]))
    steps = [pre_tokenizers.Split(Regex(SPLIT), "isolated"), pre_tokenizers.ByteLevel(False, use_regex=False)]
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence(steps)
    tokenizer.add_special_tokens(MARKERS)
    tokenizer.add_tokens([AddedToken(word, special=False) for word in ("<think>", "email")])
    first = MARKERS[0], tokenizer.token_to_id(MARKERS[0])
    tokenizer.post_processor = processors.TemplateProcessing(f"{MARKERS[0]} $A", special_tokens=[first])
    tokenizer.save(str(folder / "tokenizer.json"))


def build(sizes, folder, *, ends=True, texts=(), unused=({}, {})):
    """Without `ends`, the end is never likely. Each word of `texts` is one token. `unused` is more of each layout."""
    codec = seeded.fill(codec_layout(sizes) | unused[1])
    codec["decoder.lin.bias"][:641] -= 1
    seeded.save(codec, folder / "audio_tokenizer/model.safetensors")
    (folder / "audio_tokenizer/config.json").write_text(json.dumps(codec_config_of(sizes)))
    (folder / "config.json").write_text(json.dumps(config_of(sizes)))
    (folder / "generation_config.json").write_text(json.dumps(GENERATION))
    write_tokenizer(folder, sizes, texts)
    tensors = seeded.fill(model_layout(sizes) | unused[0])
    tensors["lfm.model.embed_tokens.weight"] *= sizes.backbone.dim**0.5
    tensors["mask_embedding"] *= 0.3
    for at in (f"depth_embeddings.{book}" for book in range(BOOKS)):
        table = tensors[f"{at}.embedding.weight"]
        table *= 4 / sizes.depth.dim**0.5
        table[-1] *= 0.9 if ends else 0
        tensors[f"{at}.to_logits.weight"] = table.clone()
    seeded.save(tensors, folder / "model.safetensors")
    return folder
