"""Answers from CosyVoice's repository, through its `AutoModel`. Runs in the oracle's environment."""

import json
import re
import shutil
import sys
import tempfile
from functools import partial
from pathlib import Path
from unittest.mock import MagicMock

import numpy as np
import torch

from tests.oracle.serve import import_folder, serve, use_soundfile
from tests.support.seeded import uniform

SYSTEM, MARKER = "You are a helpful assistant.", "<|endofprompt|>"
YAML = "examples/libritts/cosyvoice3/conf/cosyvoice3.yaml"  # the published one, but for how it is trained
WORDS = 151_643


def import_makers(code):
    """With its own older transformers, and without what only training and downloading need."""
    sys.path[:0] = [str(Path(sys.prefix, "cosyvoice3")), *code]
    for name in ("modelscope", "matcha.utils.pylogger", "matcha.models.components.decoder"):
        sys.modules[name] = MagicMock()
    import_folder("matcha.utils", Path(code[1], "matcha/utils"))
    use_soundfile()
    import matcha
    import torchaudio
    import transformers

    matcha.utils = sys.modules["matcha.utils"]
    read = torchaudio.load
    torchaudio.load = lambda path, backend: read(path)
    kind = transformers.Qwen2ForCausalLM  # whose weights in that folder llm.pt overwrites

    def blank(folder):
        with transformers.modeling_utils.no_init_weights():
            model = kind(transformers.Qwen2Config.from_pretrained(folder))
        model.tie_weights()
        return model

    kind.from_pretrained = blank


def _yaml(path, sizes):
    """Without the parts for training, and at these sizes."""
    text = path.read_text().partition("# dataset processor pipeline")[0]
    text = re.sub(r"(?m)^\w+: !\w+:cosyvoice\.(dataset|hifigan\.hifigan).*\n( .*\n)*", "", text)
    if sizes:
        values = {"llm_input_size": sizes["dim"], "llm_output_size": sizes["dim"], "depth": sizes["blocks"]}
        values |= {"dim": sizes["flow"], "channels": sizes["flow"], "heads": sizes["flow"] // 64}
        values |= dict.fromkeys(("base_channels", "cond_channels"), sizes["vocoder"])
        for name, value in values.items():
            text = re.sub(rf"\b{name}: \d+", f"{name}: {value}", text)
    return text


def _write_tokenizer(source, target):
    """The added tokens follow the vocabulary, so a small one is filled up."""
    shutil.copytree(source, target, copy_function=shutil.copyfile)
    vocab = json.loads((source / "vocab.json").read_bytes())
    vocab |= {f"<unused {token}>": token for token in range(len(vocab), WORDS)}
    (target / "vocab.json").write_text(json.dumps(vocab))
    special = enumerate(("<|endoftext|>", "<|im_start|>", "<|im_end|>"), WORDS)
    added = {token: {"content": text, "special": True} for token, text in special}
    config = {"tokenizer_class": "Qwen2Tokenizer", "added_tokens_decoder": added}
    (target / "tokenizer_config.json").write_text(json.dumps(config))


def load(folder, code, sizes=None, yaml=None):
    import_makers(code)
    from cosyvoice.cli.cosyvoice import AutoModel

    with tempfile.TemporaryDirectory() as scratch:
        for path in Path(folder).glob("*.*"):
            Path(scratch, path.name).symlink_to(path)
        _write_tokenizer(Path(folder, "CosyVoice-BlankEN"), Path(scratch, "CosyVoice-BlankEN"))
        Path(scratch, "cosyvoice3.yaml").write_text(_yaml(Path(yaml or Path(code[0], YAML)), sizes))
        return AutoModel(model_dir=scratch)


def speak(tts, text, speaker_file, speaker_text=None, instruct=None, **options):
    """Each mode is called as in its example.py."""
    if instruct:
        parts = tts.inference_instruct2(text, f"{SYSTEM} {instruct}{MARKER}", speaker_file, **options)
    elif speaker_text:
        parts = tts.inference_zero_shot(text, f"{SYSTEM}{MARKER}{speaker_text}", speaker_file, **options)
    else:
        parts = tts.inference_cross_lingual(f"{SYSTEM}{MARKER}{text}", speaker_file, **options)
    return torch.cat([part["tts_speech"][0] for part in parts])


def timed(folder, frames, code, **voice):
    """The clip is encoded once, as ours is, and the end never wins in the benchmark's checkpoint."""
    tts = load(folder, code)
    generate = tts.model.llm.inference_wrapper
    tts.model.llm.inference_wrapper = lambda rows, sampling, _, cap, uuid: generate(
        rows, sampling, 0, frames, uuid
    )
    tts.model.llm.stop_token_ids = []
    tts.add_zero_shot_spk(f"{SYSTEM}{MARKER}{voice['speaker_text']}", voice["speaker_file"], "saved")
    return lambda text: len(speak(tts, text, **voice, zero_shot_spk_id="saved")) / tts.sample_rate


def inject_draws(tts, ras, case, drawn):
    """Two uniforms for each token, as we take them, and our hiss. The flow's noise is their own."""
    random = np.random.default_rng(case["seed"])
    uniforms = []

    def multinomial(weights, count, replacement):
        ranked, tokens = weights.double().sort(descending=True, stable=True)
        totals = ranked.cumsum(0)
        return tokens[torch.searchsorted(totals, uniforms.pop(0) * totals[-1:])]

    def sample(*given):
        uniforms[:] = [0, 0] if case.get("temperature") == 0 else random.random(2).tolist()
        token = ras(*given)
        drawn.append((token, not uniforms))
        return token

    def hiss(module, given):
        noise = np.random.default_rng([case["seed"], 1]).random((9, given[0].shape[1]), np.float32)
        module.sine_waves = torch.from_numpy(noise.T[None])

    torch.Tensor.multinomial = multinomial
    tts.model.llm.sampling = sample
    return tts.model.hift.m_source.l_sin_gen.register_forward_pre_hook(hiss)


def modules(model, scale):
    rows = uniform("rows", (1, 40, model.llm.llm_input_size)) * scale
    state, known, mu, speaker = (uniform("inputs", (40, 320)).T[None] * scale).split(80, 1)
    time = 1 - torch.cos(torch.tensor([0.3 * torch.pi / 2]))
    velocity = model.flow.decoder.estimator(state, torch.ones(1, 1, 40), mu, time, speaker[..., 0], known)
    return {
        "llm": model.llm.llm(rows, torch.tensor([40]))[0][0, -2:],
        "estimator": velocity[0].T[-2:],
        "pitch": model.hift.f0_predictor(state.double())[0].float(),
    }


def overheard(frontend, clip):
    """What each graph is given."""
    heard = {}
    for name in ("speech_tokenizer", "campplus"):
        session = getattr(frontend, f"{name}_session")

        def run(outputs, inputs, name=name, run=session.run):
            heard[name] = torch.from_numpy(next(iter(inputs.values())))
            return run(outputs, inputs)

        session.run = run
    voice = frontend.frontend_zero_shot("", "", clip, 24_000, "")
    return heard | {"mel": voice["prompt_speech_feat"]}


def kept(model, tokens):
    """Those that reach the flow, if the language model draws these."""
    model.llm.inference = lambda **given: tokens
    model.tts_speech_token_dict["job"] = []
    model.llm_job(*[torch.zeros(1, 0)] * 4, "job")
    return model.tts_speech_token_dict["job"]


def answers(folder, cases, texts, pauses, stride, most, code, sizes, yaml=None):
    tts = load(folder, code, sizes, yaml)
    llm = tts.model.llm
    ras, infer = llm.sampling, llm.inference
    facts = {"most": infer.__wrapped__.__defaults__[1], "silent": tts.model.silent_tokens, "drawn": {}}
    facts["added"] = tts.frontend.tokenizer.tokenizer.get_added_vocab()
    facts["cleaned"] = ["".join(tts.frontend.text_normalize(text)) for text in texts]
    llm.inference = partial(infer, max_token_text_ratio=most)
    found = {}
    for name, case in cases.items():
        voice = {key: case[key] for key in ("speaker_file", "speaker_text", "instruct") if key in case}
        with inject_draws(tts, ras, case, facts["drawn"].setdefault(name, [])):
            found[name] = speak(tts, case["text"], **voice, text_frontend=False)[::stride]
    heard = overheard(tts.frontend, case["speaker_file"])
    found |= {name: value.flatten()[::stride] for name, value in heard.items()}
    for scale in (1, 0.01):
        found |= {f"{name}@{scale}": value for name, value in modules(tts.model, scale).items()}
    facts["kept"] = kept(tts.model, pauses)
    return {name: value.numpy() for name, value in found.items()} | {"json": facts}


if __name__ == "__main__":
    serve(answers)
