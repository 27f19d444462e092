"""Seeded Qwen3-TTS checkpoints in the published layout, and the cases that both sides run on them."""

import json
import shutil
import string

import soundfile
from tokenizers.pre_tokenizers import ByteLevel

from engines.contract import Runtime, Sampling
from engines.qwen3 import Qwen3
from tests.support import seeded
from tests.support.outside import GOLDEN, published, read_answer

STRIDE = 61
TINY = {  # the tiny 1.7B models have a talker wider than their predictor, like the real ones
    "0.6B-CustomVoice": ("custom_voice", 32),
    "1.7B-CustomVoice": ("custom_voice", 48),
    "0.6B-Base": ("base", 32),
    "1.7B-Base": ("base", 48),
    "1.7B-VoiceDesign": ("voice_design", 48),
}
TEXT, TRANSCRIPT = "The ferry leaves at noon.", "We painted it."
CLONE = {"speaker_file": "clip.wav"}
CASES = {
    "0.6B-CustomVoice": {
        "preset": {"voice": "Ryan"},
        "dialect": {"voice": "eric", "lang": "Chinese", "text": "请打开 email 文件。"},
        "dialect by auto": {"voice": "dylan", "lang": "auto"},
        "no dialect in English": {"voice": "eric"},
        "a token a frame": {"voice": "ryan", "lang": "auto", "set": {"non_streaming_mode": False}},
    },
    "1.7B-CustomVoice": {"instruct": {"voice": "ryan", "instruct": "Whisper it.", "lang": "French"}},
    "0.6B-Base": {
        "clip": CLONE,
        "text shorter than the reference": CLONE | {"speaker_text": TRANSCRIPT, "text": "Hi."},
        "text longer than the reference": CLONE | {"speaker_text": TRANSCRIPT, "text": " ".join([TEXT] * 5)},
        "transcript longer than the reference": CLONE | {"speaker_text": " ".join([TRANSCRIPT] * 8)},
        "text first": CLONE | {"speaker_text": "We painted it red.", "set": {"non_streaming_mode": True}},
    },
    "1.7B-Base": {"transcript": CLONE | {"speaker_text": TRANSCRIPT}},
    "1.7B-VoiceDesign": {"design": {"instruct": "An old sailor, hoarse and slow."}},
}


def cases(name, folder, tokens=120):
    found = {}
    for label, case in CASES[name].items():
        found[label] = {"text": TEXT, "lang": "English"} | case
        found[label]["set"] = {"max_new_tokens": tokens} | case.get("set", {})
        if "speaker_file" in case:
            found[label]["speaker_file"] = folder / case["speaker_file"]
    return found


def sampling(temperature=0, **settings):
    return Sampling(temperature, {s.name: s.default for s in Qwen3.settings} | settings, True)


def load(folder, precision="fp32", device="cpu"):
    (model,) = Qwen3().find_models(str(folder), {})
    return Qwen3().load(model, model.files, Runtime(device, precision, 2))


def _stack(width, layers, **rest):
    heads = {"num_attention_heads": 4, "num_key_value_heads": 2, "head_dim": 16, "rope_theta": 10**6}
    sizes = {"hidden_size": width, "intermediate_size": 64, "num_hidden_layers": layers}
    return heads | sizes | {"rms_norm_eps": 1e-6, "hidden_act": "silu"} | rest


def write_tiny_configs(name, folder):
    kind, width = TINY[name]
    controls = ("pad_id", "bos_id", "eos_token_id", "think_id", "nothink_id", "think_bos_id", "think_eos_id")
    languages = ("english", "chinese", "french", "german", "sichuan_dialect", "beijing_dialect")
    speakers = (
        {"ryan": False, "eric": "sichuan_dialect", "dylan": "beijing_dialect"}
        if kind == "custom_voice"
        else {}
    )
    talker = _stack(
        width, 2, vocab_size=128 + 1024, num_code_groups=16, text_hidden_size=24, text_vocab_size=400
    ) | {
        "rope_scaling": {"interleaved": True, "mrope_section": [4, 2, 2], "rope_type": "default"},
        "code_predictor_config": _stack(32, 2, vocab_size=128, num_code_groups=16),
        "codec_language_id": {language: 200 + i for i, language in enumerate(languages)},
        "spk_id": {speaker: 300 + i for i, speaker in enumerate(speakers)},
        "spk_is_dialect": speakers,
        **{f"codec_{control}": 150 + i for i, control in enumerate(controls)},
    }
    merges = [f"Ġ {letter}" for letter in string.ascii_lowercase] + ["u s", "us e", "use r"]
    merges += [f"{'assistant'[:n]} {'assistant'[n]}" for n in range(1, 9)]
    vocab = {
        token: i
        for i, token in enumerate(sorted(ByteLevel.alphabet()) + [m.replace(" ", "") for m in merges])
    }
    added = {
        len(vocab) + i: {"content": f"<|{t}|>", "special": True}
        for i, t in enumerate(("endoftext", "im_start", "im_end"))
    }
    decoder = _stack(32, 2, num_key_value_heads=4, rope_theta=10**4, rms_norm_eps=1e-5, sliding_window=72)
    encoder = _stack(32, 2, num_key_value_heads=4, rope_theta=10**4, hidden_act="gelu", sliding_window=250)
    del encoder["rms_norm_eps"]
    files = {
        "config.json": {
            **{
                "model_type": "qwen3_tts",
                "tokenizer_type": "qwen3_tts_tokenizer_12hz",
                "tts_model_type": kind,
            },
            **{"tts_model_size": "0b6" if "0.6" in name else "1b7", "talker_config": talker},
            **{"im_start_token_id": len(vocab) + 1, "im_end_token_id": len(vocab) + 2},
            **{"tts_pad_token_id": 390, "tts_bos_token_id": 391, "tts_eos_token_id": 392},
            "speaker_encoder_config": {"enc_dim": width, "enc_channels": [32, 32, 32, 32, 96]},
        },
        "generation_config.json": {
            "temperature": 0.8,
            "top_k": 40,
            "repetition_penalty": 1.2,
            "do_sample": True,
        },
        "vocab.json": vocab,
        "tokenizer_config.json": {"tokenizer_class": "Qwen2Tokenizer", "added_tokens_decoder": added},
        "preprocessor_config.json": {"processor_class": "Qwen3TTSProcessor"},
        "speech_tokenizer/preprocessor_config.json": {
            "feature_extractor_type": "EncodecFeatureExtractor",
            "sampling_rate": 24_000,
        },
        "speech_tokenizer/config.json": {
            **{
                "model_type": "qwen3_tts_tokenizer_12hz",
                "encoder_valid_num_quantizers": 16,
                "output_sample_rate": 24_000,
            },
            "decoder_config": decoder
            | {
                "latent_dim": 48,
                "codebook_dim": 32,
                "codebook_size": 128,
                "decoder_dim": 96,
                "num_quantizers": 16,
            }
            | {"upsample_rates": [8, 5, 4, 3], "upsampling_ratios": [2, 2]},
            "encoder_config": encoder
            | {"num_filters": 4, "upsampling_ratios": [8, 6, 5, 4], "upsample_groups": 32, "norm_eps": 1e-5}
            | {"kernel_size": 7, "last_kernel_size": 3, "residual_kernel_size": 3, "num_quantizers": 17}
            | {"codebook_size": 128, "codebook_dim": 16, "vector_quantization_hidden_dimension": 16},
        },
    }
    (folder / "speech_tokenizer").mkdir(parents=True)
    for path, content in files.items():
        (folder / path).write_text(json.dumps(content))
    (folder / "merges.txt").write_text("\n".join(merges) + "\n", "utf-8")
    return folder


def build(model_layout, codec_layout, folder, *, ends):
    """Write the weights. Without `ends`, the end code never wins."""
    tensors = seeded.fill(model_layout)
    end = json.loads((folder / "config.json").read_text())["talker_config"]["codec_eos_token_id"]
    tensors["talker.codec_head.weight"][end] *= 0.9 if ends else 0
    seeded.save(tensors, folder / "model.safetensors")
    tensors = seeded.fill(codec_layout)
    for name in [name for name in tensors if name.endswith("_sum")]:  # some codes were never used in training
        tensors[name][::9] *= 1e-5
        tensors[name.rpartition(".")[0] + ".cluster_usage"][::9] = 0
    for name in [name for name in tensors if name.endswith("conv2.conv.weight") or "output_proj" in name]:
        tensors[name] *= 0.4  # 12 residual units and 16 codebooks would add up to clipping
    for name in [name for name in tensors if name.endswith("embed_sum")]:
        tensors[name] *= 0.1  # as small as what they quantise, so that the nearest one varies
    seeded.save(tensors, folder / "speech_tokenizer/model.safetensors")
    soundfile.write(folder / "clip.wav", seeded.voiced(2.03), 24_000)
    return folder


def build_tiny(name, folder):
    layout = read_answer(GOLDEN / f"qwen3-{name}-layout.safetensors")["json"]
    return build(layout["model"], layout["codec"], write_tiny_configs(name, folder), ends=True)


def copy_published(name, folder):
    """Lay out a published repo without its weights, and return the two tensor lists."""
    shutil.copytree(published("qwen3/common"), folder, copy_function=shutil.copyfile, dirs_exist_ok=True)
    for each in (folder, folder / "speech_tokenizer"):
        each.chmod(0o755)
    shutil.copyfile(published(f"qwen3/{name}/config.json"), folder / "config.json")
    return [
        json.loads(published(f"qwen3/{at}/tensors.json").read_text())
        for at in (name, "common/speech_tokenizer")
    ]


def build_full(name, folder):
    return build(*copy_published(name, folder), folder, ends=False)
