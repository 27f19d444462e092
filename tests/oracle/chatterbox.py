"""Answers from Chatterbox's repository, and from `resemble-perth`. Runs in the oracle's environment."""

import sys
import types
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import soundfile
import torch

from tests.oracle.serve import import_folder, inject_draws, serve
from tests.support.seeded import uniform

THEIR_NAMES = {"guidance": "cfg_weight", "speaker_file": "audio_prompt_path", "lang": "language_id"}


def import_perth():
    """It finds its weights with a module that current setuptools lacks."""
    home = Path(find_spec("perth").origin).parent / "perth_net"
    sys.modules["pkg_resources"] = types.SimpleNamespace(resource_filename=lambda _, name: str(home / name))
    import perth

    return perth


def shrink(tiny):
    """Their sizes are constants, so the classes are given others."""
    from chatterbox import tts_turbo
    from chatterbox.models.s3gen import s3gen
    from chatterbox.models.t3 import llama_configs
    from chatterbox.models.t3.modules import cond_enc
    from s3tokenizer.model_v2 import S3TokenizerV2

    def override(module, name, **sizes):
        kind = getattr(module, name)
        setattr(module, name, lambda **given: kind(**given | sizes))

    dim, layers = tiny["dim"], tiny["layers"]
    gpt = {
        "n_embd": dim,
        "hidden_size": dim,
        "n_head": dim // 64,
        "n_layer": layers,
        "vocab_size": tiny["words"],
    }
    llama = {"hidden_size": dim, "intermediate_size": 4 * dim, "num_hidden_layers": layers}
    llama_configs.GPT2_SMALL_CONFIG |= gpt
    llama_configs.LLAMA_520M_CONFIG_DICT |= llama | {
        "num_attention_heads": dim // 64,
        "num_key_value_heads": dim // 64,
    }
    override(tts_turbo, "T3Config", text_tokens_dict_size=tiny["words"])
    override(cond_enc, "Perceiver", pre_attention_query_size=dim, embedding_dim=dim)
    flow = {
        "n_blocks": tiny["stage_layers"],
        "num_mid_blocks": tiny["stages"],
        "num_heads": tiny["flow"] // 32,
    }
    override(s3gen, "ConditionalDecoder", channels=[tiny["flow"]], **flow)
    override(s3gen, "HiFTGenerator", base_channels=tiny["vocoder"])
    override(s3gen, "ConvRNNF0Predictor", cond_channels=tiny["vocoder"])
    (config,) = S3TokenizerV2.__init__.__defaults__
    config.n_audio_state, config.n_audio_layer = tiny["tokenizer"]
    config.n_audio_head = config.n_audio_state // 64
    conformer = s3gen.UpsampleConformerEncoder

    def shallow(**given):
        encoder = conformer(**given | {"num_blocks": 1, "linear_units": tiny["conformer_hidden"]})
        del encoder.up_encoders[1:]
        return encoder

    s3gen.UpsampleConformerEncoder = shallow


def load(folder, longest, code, tiny=None):
    import_perth()
    import_folder("chatterbox", code)
    from chatterbox import mtl_tts, tts_turbo
    from chatterbox.models.tokenizers import tokenizer

    tokenizer.ChineseCangjieConverter = lambda folder: None  # it would download its table
    if tiny:
        shrink(tiny)
    if Path(folder, "s3gen.pt").exists():
        tts = mtl_tts.ChatterboxMultilingualTTS.from_local(folder, "cpu")
        infer = tts.t3.inference
        tts.t3.inference = lambda **given: infer(**given | {"max_new_tokens": longest})
    else:
        tts = tts_turbo.ChatterboxTurboTTS.from_local(
            folder, "cpu", Path(folder, "t3_nano_v1.safetensors").exists()
        )
        tts.t3.inference_turbo = partial(tts.t3.inference_turbo, max_gen_len=longest - 1)
        level = tts.norm_loudness
        tts.norm_loudness = lambda *given: level(*given).astype(
            np.float32
        )  # as under the numpy 1 that they pin
    return tts


def inject_noise(tts, seed):
    """What we draw, in our order: the flow's start, the harmonics' phases, and their hiss."""
    random = np.random.default_rng([seed, 1])

    def normal(like):
        _, channels, length = like.shape
        if channels == 80:
            return torch.from_numpy(random.standard_normal((length, 80), np.float32).T[None].copy())
        return torch.from_numpy(random.standard_normal(like.shape, np.float32))

    def phases(self, sample_shape):
        return torch.from_numpy(random.uniform(-np.pi, np.pi, sample_shape)).float()

    solver = tts.s3gen.flow.decoder
    solver.forward = lambda **given: type(solver).forward(solver, **given | {"noised_mels": None})
    torch.randn_like = normal
    torch.distributions.Uniform.sample = phases


def timed(folder, frames, code):
    tts = load(folder, frames, code)
    language = {"language_id": "en"} if hasattr(tts, "get_supported_languages") else {}
    return lambda text: tts.generate(text, **language).shape[1] / tts.sr


def modules(tts, scale):
    flow, vocoder = tts.s3gen.flow, tts.s3gen.mel2wav
    rows = uniform("rows", (1, 40, tts.t3.dim)) * scale
    tokens = uniform("tokens", (1, 9, 512)) * scale
    state, mu, speaker, known = (uniform("inputs", (20, 320)).T[None] * scale).split(80, 1)
    times = {"t": torch.tensor([0.25]), "r": torch.tensor([0.75])}
    velocity = flow.decoder.estimator(
        state, torch.ones(1, 1, 20), mu, spks=speaker[..., 0], cond=known, **times
    )
    return {
        "t3": tts.t3.tfmr(inputs_embeds=rows).last_hidden_state[0, -2:],
        "conformer": flow.encoder(tokens, torch.tensor([9]))[0][0, -2:],
        "estimator": velocity[0].T[-4:],
        "pitch": vocoder.f0_predictor(state)[0],
    }


def answers(folder, cases, stride, longest, code, tiny=None):
    tts = load(folder, longest, code, tiny)
    built_in = tts.conds
    found = {}
    for name, case in cases.items():
        inject_draws(case["seed"])
        inject_noise(tts, case["seed"])
        tts.conds = built_in
        given = {key: value for key, value in (case | case["set"]).items() if key not in ("set", "seed")}
        found[name] = tts.generate(**{THEIR_NAMES.get(key, key): value for key, value in given.items()})[
            0, ::stride
        ]
        if "speaker_file" in case:
            t3, flow = tts.conds.t3, tts.conds.gen
            found |= {"speaker": t3.speaker_emb[0], "tokens": t3.cond_prompt_speech_tokens[0].short()}
            found |= {"flow_speaker": flow["embedding"][0], "flow_tokens": flow["prompt_token"][0].short()}
            found["mel"] = flow["prompt_feat"][0, ::stride]
    for scale in (1, 0.01):
        found |= {f"{name}@{scale}": value for name, value in modules(tts, scale).items()}
    return {name: value.numpy() for name, value in found.items()}


def han(code, folder, texts):
    """The text that reaches the tokenizer. pkuseg would download its model, so jieba cuts the words."""
    import jieba

    import_folder("chatterbox", code)
    from chatterbox.models.tokenizers import tokenizer

    tokenizer.hf_hub_download = lambda filename, **_: Path(folder, filename)
    theirs = tokenizer.MTLTokenizer(str(next(Path(folder).glob("grapheme*.json"))))
    theirs.cangjie_converter.segmenter = types.SimpleNamespace(
        cut=lambda text: [word for word in jieba.cut(text) if word.strip()]
    )
    theirs.tokenizer = types.SimpleNamespace(encode=lambda text: types.SimpleNamespace(ids=text))
    return {"json": {text: theirs.encode(text, tag) for tag, each in texts.items() for text in each}}


def detect(paths):
    """How sure the makers' detector is that each recording has the mark, from 0 to 1."""
    detector = import_perth().PerthImplicitWatermarker()
    return {"json": [float(detector.get_watermark(*soundfile.read(path), round=False)) for path in paths]}


if __name__ == "__main__":
    serve(answers, detect, han)
