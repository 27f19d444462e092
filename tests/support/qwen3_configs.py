"""A Qwen3-TTS folder without its weights, tiny or at the published sizes. Token ids are our own."""

import itertools
import json
import string
from dataclasses import dataclass

from tokenizers import Regex, Tokenizer, models, pre_tokenizers, trainers
from tokenizers.pre_tokenizers import ByteLevel

from engines.nn.tokenizers.qwen2 import SPLIT

KINDS = {"CustomVoice": "custom_voice", "Base": "base", "VoiceDesign": "voice_design"}
CONTROLS = ("pad_id", "bos_id", "eos_token_id", "think_id", "nothink_id", "think_bos_id", "think_eos_id")
LANGUAGES = ("english", "chinese", "french", "german", "sichuan_dialect", "beijing_dialect")
DIALECTS = {"ryan": False, "eric": "sichuan_dialect", "dylan": "beijing_dialect"}
PUBLISHED_TOKENS = 151_643


def _stack(layers, dim, hidden, heads, kv_heads, head_dim):
    return {
        "num_hidden_layers": layers,
        "hidden_size": dim,
        "intermediate_size": hidden,
        "num_attention_heads": heads,
        "num_key_value_heads": kv_heads,
        "head_dim": head_dim,
    }


@dataclass(frozen=True)
class Sizes:
    """What differs between the tiny checkpoints and the published ones, under the configs' own keys."""

    talkers: dict
    text: dict
    mrope_section: list
    predictor: dict
    codes: int
    speaker_channels: list
    decoder: dict
    encoder: dict
    sampling: dict


TINY = Sizes(
    talkers={"0.6B": _stack(2, 32, 64, 4, 2, 16), "1.7B": _stack(2, 48, 64, 4, 2, 16)},
    text={"text_hidden_size": 24, "text_vocab_size": 400},
    mrope_section=[4, 2, 2],
    predictor=_stack(2, 32, 64, 4, 2, 16),
    codes=128,
    speaker_channels=[32, 32, 32, 32, 96],
    decoder=_stack(2, 32, 64, 4, 4, 16) | {"latent_dim": 48, "codebook_dim": 32, "decoder_dim": 96},
    encoder=_stack(2, 32, 64, 4, 4, 16) | {"num_filters": 4, "num_quantizers": 17, "codebook_dim": 16},
    sampling={"temperature": 0.8, "top_k": 40, "repetition_penalty": 1.2},
)
FULL = Sizes(
    talkers={"0.6B": _stack(28, 1024, 3072, 16, 8, 128), "1.7B": _stack(28, 2048, 6144, 16, 8, 128)},
    text={"text_hidden_size": 2048, "text_vocab_size": 151_936},
    mrope_section=[24, 20, 20],
    predictor=_stack(5, 1024, 3072, 16, 8, 128),
    codes=2048,
    speaker_channels=[512, 512, 512, 512, 1536],
    decoder=_stack(8, 512, 1024, 16, 16, 64) | {"latent_dim": 1024, "codebook_dim": 512, "decoder_dim": 1536},
    encoder=_stack(8, 512, 2048, 8, 8, 64) | {"num_filters": 64, "num_quantizers": 32, "codebook_dim": 256},
    sampling={"temperature": 0.9, "top_k": 50, "repetition_penalty": 1.05},
)


def model_config(name, sizes):
    size, variant = name.split("-")
    dialects = DIALECTS if variant == "CustomVoice" else {}
    shared = {"rope_theta": 10**6, "rms_norm_eps": 1e-6, "hidden_act": "silu", "num_code_groups": 16}
    talker = {
        **sizes.talkers[size],
        **sizes.text,
        **shared,
        "vocab_size": sizes.codes + 1024,
        "rope_scaling": {"interleaved": True, "mrope_section": sizes.mrope_section, "rope_type": "default"},
        "code_predictor_config": sizes.predictor | shared | {"vocab_size": sizes.codes},
        **{f"codec_{control}": code for code, control in enumerate(CONTROLS, sizes.codes + 22)},
        "codec_language_id": {language: code for code, language in enumerate(LANGUAGES, sizes.codes + 72)},
        "spk_id": {speaker: code for code, speaker in enumerate(dialects, sizes.codes + 172)},
        "spk_is_dialect": dialects,
    }
    marks = enumerate(("pad", "bos", "eos"), talker["text_vocab_size"] - 10)
    return {
        "model_type": "qwen3_tts",
        "tokenizer_type": "qwen3_tts_tokenizer_12hz",
        "tts_model_type": KINDS[variant],
        "tts_model_size": "0b6" if size == "0.6B" else "1b7",
        "talker_config": talker,
        **{f"tts_{mark}_token_id": token for token, mark in marks},
        "speaker_encoder_config": {"enc_dim": talker["hidden_size"], "enc_channels": sizes.speaker_channels},
    }


def codec_config(sizes):
    shared = {"rope_theta": 10**4, "codebook_size": sizes.codes}
    decoder = {
        "hidden_act": "silu",
        "rms_norm_eps": 1e-5,
        "sliding_window": 72,
        "num_quantizers": 16,
        "upsample_rates": [8, 5, 4, 3],
        "upsampling_ratios": [2, 2],
    }
    encoder = {
        "hidden_act": "gelu",
        "norm_eps": 1e-5,
        "sliding_window": 250,
        "upsampling_ratios": [8, 6, 5, 4],
        "upsample_groups": sizes.encoder["hidden_size"],
        "kernel_size": 7,
        "last_kernel_size": 3,
        "residual_kernel_size": 3,
        "vector_quantization_hidden_dimension": sizes.encoder["codebook_dim"],
    }
    return {
        "model_type": "qwen3_tts_tokenizer_12hz",
        "encoder_valid_num_quantizers": 16,
        "output_sample_rate": 24_000,
        "decoder_config": sizes.decoder | shared | decoder,
        "encoder_config": sizes.encoder | shared | encoder,
    }


def tiny_merges():
    merges = [f"Ġ {letter}" for letter in string.ascii_lowercase] + ["u s", "us e", "use r"]
    return merges + [f"{'assistant'[:n]} {'assistant'[n]}" for n in range(1, 9)]


def full_merges(texts):
    """A token for each word of `texts`, then filler up to the published count, which takes as long to load."""
    tokenizer = Tokenizer(models.BPE())
    steps = [pre_tokenizers.Split(Regex(SPLIT), "isolated"), ByteLevel(False, use_regex=False)]
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence(steps)
    tokenizer.train_from_iterator([*texts, "user", "assistant"], trainers.BpeTrainer(show_progress=False))
    merges = [" ".join(pair) for pair in json.loads(tokenizer.to_str())["model"]["merges"]]
    unused = [chr(code) for code in range(0xC0, 0x100)]
    pairs = (f"{a} {b}" for a, b in itertools.product(unused, repeat=2))
    triples = (f"{a}{b} {c}" for a, b, c in itertools.product(unused, repeat=3))
    return [*merges, *pairs, *triples][: PUBLISHED_TOKENS - 256]


def write(name, sizes, merges, folder):
    tokens = sorted(ByteLevel.alphabet()) + [merge.replace(" ", "") for merge in merges]
    special = enumerate(("<|endoftext|>", "<|im_start|>", "<|im_end|>"), len(tokens))
    added = {token: {"content": text, "special": True} for token, text in special}
    turns = {"im_start_token_id": len(tokens) + 1, "im_end_token_id": len(tokens) + 2}
    files = {
        "config.json": model_config(name, sizes) | turns,
        "generation_config.json": sizes.sampling | {"do_sample": True},
        "vocab.json": {text: token for token, text in enumerate(tokens)},
        "tokenizer_config.json": {"tokenizer_class": "Qwen2Tokenizer", "added_tokens_decoder": added},
        "preprocessor_config.json": {"processor_class": "Qwen3TTSProcessor"},
        "speech_tokenizer/config.json": codec_config(sizes),
        "speech_tokenizer/preprocessor_config.json": {
            "feature_extractor_type": "EncodecFeatureExtractor",
            "sampling_rate": 24_000,
        },
    }
    (folder / "speech_tokenizer").mkdir(parents=True, exist_ok=True)
    for path, content in files.items():
        (folder / path).write_text(json.dumps(content))
    (folder / "merges.txt").write_text("\n".join(merges) + "\n", "utf-8", newline="\n")
    return folder
