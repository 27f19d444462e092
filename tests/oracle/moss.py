"""Answers from the code in MOSS-TTS-Nano's two hub repos. Runs in the oracle's environment."""

import json
from pathlib import Path

import torch
from safetensors.torch import load_file

from tests.oracle.serve import import_folder, inject_draws, serve, use_soundfile
from tests.support.seeded import uniform


def load(folder, model_code, codec_code):
    """A function that speaks, with the defaults of their command, and the two models."""
    use_soundfile()
    import_folder("nano", model_code)
    import_folder("codec", codec_code)
    from codec.modeling_moss_audio_tokenizer import MossAudioTokenizerConfig, MossAudioTokenizerModel
    from nano.modeling_moss_tts_nano import MossTTSNanoConfig, MossTTSNanoForCausalLM
    from nano.tokenization_moss_tts_nano import MossTTSNanoSentencePieceTokenizer

    folder = Path(folder)
    config = json.loads((folder / "config.json").read_text())
    config |= {"attn_implementation": "sdpa", "local_transformer_attn_implementation": "sdpa"}
    model = MossTTSNanoForCausalLM(MossTTSNanoConfig(**config)).eval()
    model.load_state_dict(torch.load(folder / "pytorch_model.bin", weights_only=True, mmap=True))
    at = folder / "MOSS-Audio-Tokenizer-Nano"
    codec = MossAudioTokenizerModel(
        MossAudioTokenizerConfig(**json.loads((at / "config.json").read_text()))
    ).eval()
    codec.load_state_dict(load_file(at / "model-00001-of-00001.safetensors"))
    tokenizer = MossTTSNanoSentencePieceTokenizer(str(folder / "tokenizer.model"))

    def speak(case, longest):
        temperature = case.get("temperature")
        return model.inference(
            case["text"],
            folder / "unused.wav",
            mode="continuation" if "speaker_text" in case else "voice_clone",
            prompt_text=case.get("speaker_text"),
            prompt_audio_path=case["speaker_file"],
            text_tokenizer=tokenizer,
            audio_tokenizer=codec,
            max_new_frames=longest,
            do_sample=temperature != 0,
            text_temperature=temperature or 1.0,
            audio_temperature=temperature or 0.8,
            audio_top_k=case["set"].get("top_k", 25),
            audio_top_p=case["set"].get("top_p", 0.95),
            audio_repetition_penalty=1.2,
        )

    return speak, model, codec


def timed(folder, frames, speaker_file, **code):
    """The clip is encoded once, as it is on our side."""
    speak, model, _ = load(folder, **code)
    encode, kept = model._call_audio_encode, {}
    model._call_audio_encode = lambda **given: kept.get(0) or kept.setdefault(0, encode(**given))
    case = {"speaker_file": speaker_file, "set": {}}
    return lambda text: speak(case | {"text": text}, frames)["waveform"].shape[1] / 48_000


def answers(folder, cases, stride, longest, **code):
    speak, model, codec = load(folder, **code)
    found = {}
    for name, case in cases.items():
        inject_draws(case["seed"])
        result = speak(case, longest)
        found[name] = result["waveform"].mean(0)[::stride].numpy()
        found["clip/codes"] = result["reference_audio_token_ids"].to(torch.int16).numpy()
    for scale in (1, 0.01):
        rows = uniform("rows", (1, 9, model.config.gpt2_config.n_embd)) * scale
        found[f"large@{scale}"] = model.transformer(inputs_embeds=rows).last_hidden_state[0, -1:].numpy()
        samples = (uniform("samples", (50_000,)) * scale).repeat(2, 1)
        found[f"encoder@{scale}"] = codec.batch_encode([samples]).encoder_hidden_states[0].T[11:13].numpy()
    return found


def long_decode(folder, codes, **code):
    _, _, codec = load(folder, **code)
    return {"samples": codec.batch_decode([torch.tensor(codes).T]).audio[0].mean(0).numpy()}


if __name__ == "__main__":
    serve(answers, long_decode)
