"""Answers from `qwen-tts`. Runs in the oracle's environment."""

import json
from pathlib import Path

import numpy as np
import torch

from tests.oracle.serve import layout_of, serve
from tests.support.seeded import uniform


def import_qwen():
    import qwen_tts

    return qwen_tts


def load(folder, dtype="float32"):
    return import_qwen().Qwen3TTSModel.from_pretrained(folder, dtype=getattr(torch, dtype))


def layout(folder):
    import_qwen()
    from qwen_tts.core import Qwen3TTSTokenizerV2Config, Qwen3TTSTokenizerV2Model
    from qwen_tts.core.models import Qwen3TTSConfig, Qwen3TTSForConditionalGeneration

    config, codec = (
        json.loads(Path(folder, at, "config.json").read_text()) for at in ("", "speech_tokenizer")
    )
    model = Qwen3TTSForConditionalGeneration(Qwen3TTSConfig(**config))
    codec = Qwen3TTSTokenizerV2Model(Qwen3TTSTokenizerV2Config(**codec))
    return {"json": {"model": layout_of(model, "BF16"), "codec": layout_of(codec)}}


def speak(tts, case):
    """The codes and samples for one of tests.support.qwen3's cases."""
    options = {
        "text": case["text"],
        "language": case["lang"],
        "do_sample": False,
        "subtalker_dosample": False,
    }
    options |= case["set"]
    generate, made = tts.model.generate, []
    tts.model.generate = lambda **given: made.append(generate(**given)) or made[-1]
    if "speaker_file" in case:
        transcript = case.get("speaker_text")
        clone = {
            "ref_audio": case["speaker_file"],
            "ref_text": transcript,
            "x_vector_only_mode": not transcript,
        }
        waves, _ = tts.generate_voice_clone(**options, **clone)
    elif "voice" in case:
        waves, _ = tts.generate_custom_voice(**options, speaker=case["voice"], instruct=case.get("instruct"))
    else:
        waves, _ = tts.generate_voice_design(**options, instruct=case["instruct"])
    tts.model.generate = generate
    codes = made[0][0][0].numpy()
    return codes, waves[0][-len(codes) * 1920 :]  # their cut of the reference may be one sample early


def modules(tts, scale):
    model, codec = tts.model, tts.model.speech_tokenizer.model
    talker, predictor, window = (
        model.talker.model,
        model.talker.code_predictor.model,
        codec.decoder.pre_transformer,
    )
    samples = uniform("samples", (360_500,)) * scale  # 15 s, which passes the encoder's window, and a bit
    x = codec.encoder.encoder_transformer(codec.encoder.encoder(samples[None, None]).transpose(1, 2))[0]
    y = uniform("latents", (1, 3, codec.decoder.config.latent_dim)).transpose(1, 2) * scale
    for stage in [*(s for pair in codec.decoder.upsample for s in pair), *codec.decoder.decoder]:
        y = stage(y)

    def run(module, rows, width):
        return module(inputs_embeds=uniform("rows", (1, rows, width)) * scale).last_hidden_state[0, -9:]

    found = {
        "talker": run(talker, 9, talker.config.hidden_size),
        "predictor": run(predictor, 9, predictor.config.hidden_size),
        "codec_transformer": run(window, 90, window.config.latent_dim),
        "upsampler": y[0, 0, -1000:].clamp(-1, 1),
    }
    if model.speaker_encoder:
        found["encoder"] = codec.encoder.downsample(x.transpose(1, 2))[0].T[-4:]
        found["speaker_encoder"] = model.extract_speaker_embedding(samples[:30_000].numpy(), 24_000)
    return found


def answers(folder, cases, stride):
    tts, found = load(folder), {}
    for name, case in cases.items():
        codes, samples = speak(tts, case)
        found[f"{name}/codes"], found[name] = codes.astype(np.int16), samples[::stride]
    for scale in (1, 0.01):
        found |= {f"{name}@{scale}": value.numpy() for name, value in modules(tts, scale).items()}
    return found


if __name__ == "__main__":
    serve(layout, answers)
