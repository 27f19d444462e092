"""Seeded MOSS-TTS-Nano checkpoints in the published layout, and the cases that both sides run on them."""

import io
import json
import shutil
from typing import NamedTuple

import soundfile
import torch
from sentencepiece import SentencePieceTrainer

from engines.moss import CODEC
from tests.support import layouts, seeded
from tests.support.outside import makers, published, seeded_cases


class Sizes(NamedTuple):
    layers: int
    dim: int
    heads: int
    words: int
    books: int
    codes: int
    narrow: int  # the codec's transformers
    depths: tuple  # of its stages, from the samples inwards
    seconds: tuple  # of their windows


FULL = Sizes(12, 768, 12, 16_384, 16, 1024, 256, (4, 2, 2, 4), (4.0, 6.0, 8.0, 10.0))
TINY = Sizes(2, 48, 3, 400, 4, 64, 32, (1, 1, 1, 2), (0.25, 0.5, 0.6, 0.8))
STRIDE = 127
LONGEST = 24  # frames
MARKERS = "im_start im_end audio_start audio_end vision_pad video_pad".split()
CORPUS = "user assistant None - Reference(s): Instruction Tokens Quality Sound Event Ambient Language Text"
CORPUS += " The quick brown fox jumps over the lazy dog today. The ferry leaves at noon. We painted it."
CASES = {
    "clip": {"text": "The ferry leaves at noon.", "temperature": 0},
    "transcript": {"text": "The ferry leaves.", "speaker_text": "We painted it.", "temperature": 0},
    "sampled": {"text": "请打开 email。"},
    "sampled otherwise": {"text": "Hi.", "temperature": 1.3, "set": {"top_k": 9, "top_p": 0.6}},
}


def cases(folder):
    return seeded_cases(CASES, {"speaker_file": folder / "clip.wav", "set": {}})


def makers_code():
    """Copies of what their two hub repos hold."""
    at = "moss-tts-nano.axera", "models"
    return {"model_code": makers(*at, "llm/repo"), "codec_code": makers(*at, "codec/hf_code")}


def config_of(sizes):
    gpt = {"n_layer": sizes.layers, "n_embd": sizes.dim, "n_head": sizes.heads, "n_inner": 4 * sizes.dim}
    gpt |= {"vocab_size": sizes.words, "layer_norm_epsilon": 1e-5, "rope_base": 10_000.0}
    gpt |= {"position_embedding_type": "rope", "activation_function": "gelu_new", "n_positions": 32_768}
    names = "im_start im_end audio_start audio_end audio_user_slot audio_assistant_slot".split()
    return {
        "model_type": "moss_tts_nano",
        "gpt2_config": gpt,
        "local_transformer_layers": 1,
        "n_vq": sizes.books,
        "audio_codebook_sizes": [sizes.codes] * sizes.books,
        "audio_vocab_size": sizes.codes,
        "audio_pad_token_id": sizes.codes,
        "pad_token_id": 3,
        **{f"{name}_token_id": token for token, name in enumerate(names, 4)},
    }


def codec_config_of(sizes):
    wide = 3 * sizes.narrow

    def patch(size):
        return {"module_type": "PatchedPretransform", "patch_size": size}

    def stage(i, inputs, outputs):
        return {
            "module_type": "Transformer",
            "input_dimension": inputs,
            "output_dimension": outputs,
            "d_model": sizes.narrow,
            "dim_feedforward": 4 * sizes.narrow,
            "num_heads": 4,
            "num_layers": sizes.depths[i],
            "context_duration": sizes.seconds[i],
            "max_period": 10_000,
            "layer_scale": 0.01,
            **{"causal": True, "conv_layout": True, "gating": "none", "norm": "layer_norm"},
            "positional_embedding": "rope",
        }

    encoder, decoder = [patch(240)], [patch(240)]
    for i, factor in enumerate((2, 2, 2, 4)):
        outer, inner = wide if i else 240, wide // factor
        encoder += [stage(i, outer, inner), patch(factor)]
        decoder += [stage(i, inner, outer), patch(factor)]
    quantizer = {"input_dim": wide, "output_dim": wide, "rvq_dim": 2 * sizes.narrow, "codebook_dim": 8}
    quantizer |= {"num_quantizers": sizes.books, "codebook_size": sizes.codes, "quantizer_type": "rlfq"}
    return {
        "sampling_rate": 48_000,
        "downsample_rate": 3840,
        "number_channels": 2,
        "encoder_kwargs": encoder,
        "decoder_kwargs": decoder[::-1],
        "quantizer_kwargs": quantizer,
    }


def _model_tensors(sizes):
    for at, count in (("transformer", sizes.layers), ("local_transformer", 1)):
        yield from layouts.gpt2(at, count, sizes.dim, ("mlp.fc_in", "mlp.fc_out"))
    for name in ("transformer.wte", "text_lm_head"):
        yield f"{name}.weight", (sizes.words, sizes.dim)
    for name in ("audio_embeddings", "audio_lm_heads"):
        yield from ((f"{name}.{i}.weight", (sizes.codes, sizes.dim)) for i in range(sizes.books))


def _codec_tensors(sizes):
    config, dim = codec_config_of(sizes), sizes.narrow
    for side in ("encoder", "decoder"):
        for i, module in list(enumerate(config[f"{side}_kwargs"]))[1::2]:
            yield f"{side}.{i}.input_proj.weight", (dim, module["input_dimension"])
            yield f"{side}.{i}.output_proj.weight", (module["output_dimension"], dim)
            for at in (f"{side}.{i}.transformer.layers.{j}" for j in range(module["num_layers"])):
                for number in (1, 2):
                    yield from layouts.layer(f"{at}.norm{number}", dim)
                    yield f"{at}.layer_scale_{number}.scale", (dim,)
                yield f"{at}.self_attn.in_proj.weight", (3 * dim, dim)
                yield f"{at}.self_attn.out_proj.weight", (dim, dim)
                yield f"{at}.ffn.0.weight", (4 * dim, dim)
                yield f"{at}.ffn.2.weight", (dim, 4 * dim)
    yield from layouts.parametrized("quantizer.input_proj", 2 * dim, 3 * dim, 1)
    yield from layouts.parametrized("quantizer.output_proj", 3 * dim, 2 * dim, 1)
    for i in range(sizes.books):
        yield from layouts.codebook(f"quantizer.quantizers.{i}", sizes.codes, 2 * dim, layouts.parametrized)


def model_layout(sizes):
    return layouts.layout(_model_tensors(sizes), "BF16")


def codec_layout(sizes):
    return layouts.layout(_codec_tensors(sizes), "F32")


def write_tokenizer(folder):
    markers = [*(f"<|{name}|>" for name in MARKERS), "<user_inst>", "</user_inst>"]
    model = io.BytesIO()
    SentencePieceTrainer.train(
        sentence_iterator=iter([CORPUS]),
        model_writer=model,
        **{"model_type": "bpe", "vocab_size": 400, "byte_fallback": True, "pad_id": 3, "minloglevel": 2},
        user_defined_symbols=markers,
    )
    (folder / "tokenizer.model").write_bytes(model.getvalue())


def build(sizes, folder, *, ends=True, seconds=2.03):
    """Without `ends`, going on always wins."""
    (folder / CODEC).mkdir(parents=True, exist_ok=True)
    (folder / "config.json").write_text(json.dumps(config_of(sizes)))
    (folder / CODEC / "config.json").write_text(json.dumps(codec_config_of(sizes)))
    write_tokenizer(folder)
    tensors = seeded.fill(model_layout(sizes))
    words = tensors["text_lm_head.weight"] = tensors["transformer.wte.weight"]
    for i in range(sizes.books):
        tensors[f"audio_embeddings.{i}.weight"] *= 3 / sizes.dim**0.5
        tensors[f"audio_lm_heads.{i}.weight"] = tensors[f"audio_embeddings.{i}.weight"]
    words[[7, 9]] *= 0.2
    words[[7, 9], 0] = torch.tensor([-1.0, 1.0], dtype=words.dtype) / 4  # this channel favours going on
    tensors["local_transformer.ln_f.bias"][0] = 5 if ends else 60
    torch.save(tensors, folder / "pytorch_model.bin")
    codec = seeded.fill(codec_layout(sizes))
    codec["encoder.1.input_proj.weight"] *= 10
    codec["decoder.7.output_proj.weight"] *= 0.05
    seeded.save(codec, folder / CODEC / "model-00001-of-00001.safetensors")
    soundfile.write(folder / "clip.wav", seeded.voiced(seconds, rate=48_000), 48_000)
    return folder


def build_published(folder):
    """At full size, around the published configs and tokenizer."""
    build(FULL, folder, ends=False)
    for name in ("config.json", "tokenizer.model"):
        shutil.copyfile(published("moss/nano", name), folder / name)
    shutil.copyfile(published("moss/nano-codec/config.json"), folder / CODEC / "config.json")
    return folder
