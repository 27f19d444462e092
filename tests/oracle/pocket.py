"""Answers from `pocket-tts`. Runs in the oracle's environment."""

import tempfile
from pathlib import Path
from unittest.mock import patch

import numpy as np
import torch
import yaml
from pocket_tts import TTSModel
from pocket_tts.models.text_chunking import prepare_text_prompt
from pocket_tts.modules.stateful_module import init_states
from pocket_tts.utils.config import CONFIGS_DIR, load_config

from tests.oracle.serve import layout_of, serve
from tests.support.seeded import uniform


def config_for(pack, folder, changes=(), weights=True):
    config = yaml.safe_load((CONFIGS_DIR / f"{pack}.yaml").read_text())
    config["weights_path"] = f"{folder}/model.safetensors" if weights else None
    table = config["flow_lm"]["lookup_table"]
    table["tokenizer_path"] = str(next(Path(folder).glob("tokenizer.*")))
    table["tokenizer"] = "tokenizers" if table["tokenizer_path"].endswith("json") else "sentencepiece"
    for path, value in dict(changes).items():
        *parents, key = path.split(".")
        node = config
        for parent in parents:
            node = node[parent]
        node[key] = value
    return config


def load(pack, folder, changes=(), weights=True, **options):
    with tempfile.NamedTemporaryFile("w", suffix=".yaml") as file:
        yaml.safe_dump(config_for(pack, folder, changes, weights), file)
        file.flush()
        return TTSModel.load_model(config=file.name, **options)


def configs(texts):
    """Every pack's config, and what it makes of each text."""
    found = {}
    for path in CONFIGS_DIR.glob("*.yaml"):
        c = load_config(path)
        rules = c.pad_with_spaces_for_short_inputs, c.remove_semicolons, True, True, c.replace_characters
        found[path.stem] = c.model_dump() | {"prompts": [prepare_text_prompt(t, *rules)[0] for t in texts]}
    return {"json": found}


def config(pack, folder):
    return {"json": config_for(pack, folder)}


def layout(pack, folder, changes):
    return {"json": layout_of(load(pack, folder, changes, weights=False))}


def speak(model, case):
    model.temp, model.sampler_decode_steps = case["temperature"], case.get("steps", 1)
    voice = model.get_state_for_audio_prompt(Path(case["voice"]))
    random, draws = np.random.default_rng(case["seed"]), []

    def same_noise(noise, mean, std):
        draws.append(std)  # the first draw is for reading the text, and is thrown away
        noise[:] = torch.from_numpy(random.standard_normal(32, np.float32)) * std if draws[1:] else 0

    with patch("torch.nn.init.normal_", same_noise):
        return model.generate_audio(voice, case["text"]).numpy()


def modules(model, scale):
    lm, mimi = model.flow_lm, model.mimi
    hidden, noise = uniform("hidden", (3, lm.out_eos.in_features)) * scale, uniform("noise", (3, 32)) * scale
    times = [torch.zeros(3, 1), torch.ones(3, 1)][: lm.flow_net.num_time_conds]
    rows, latents = uniform("rows", (9, lm.dim)) * scale, uniform("latents", (20, 32)) * scale
    steps = uniform("steps", (300, mimi.decoder.dimension)) * scale
    return {
        "flow": lm.flow_net(hidden, *times, noise),
        "backbone": lm.transformer(rows[None], None)[0],
        "mimi_transformer": mimi.decoder_transformer.transformer(steps[None], None)[0, -9:],
        "decoder": mimi.decode_from_latent(latents[None], init_states(mimi, 1, 320))[0, 0, -2000:],
        "encoder": mimi.encode_to_latent(uniform("samples", (1, 1, 40_000)) * scale)[0, -4:],
    }


def answers(pack, folder, changes, cases, stride):
    model, found = load(pack, folder, changes), {"json": {}}
    for name, case in cases.items():
        samples = speak(model, case)
        found[name], found["json"][name] = samples[::stride], len(samples)
    for scale in (1, 0.01):
        found |= {f"{name}@{scale}": value.numpy() for name, value in modules(model, scale).items()}
    return found


if __name__ == "__main__":
    serve(config, configs, layout, answers)
