"""Answers from the makers' MossSoundEffectPipeline. Runs in the oracle's environment."""

import importlib.util
import os
import sys
from contextlib import nullcontext
from pathlib import Path
from unittest.mock import MagicMock

import numpy as np
import torch

from tests.oracle.serve import layout_of, serve


def import_makers(code):
    """Of audiotools, which needs dozens of further packages, only the real class that saves and loads is run.

    The makers also import a codec that this model does not use, and that our older diffusers lacks.
    """
    os.environ["TORCHDYNAMO_DISABLE"] = "1"
    packages = Path(sys.prefix, "soundeffect")
    sys.path += [str(packages), str(Path(code).parent)]
    spec = importlib.util.spec_from_file_location("base", packages / "audiotools/ml/layers/base.py")
    base = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(base)
    sys.modules.update({"audiotools": MagicMock(), "audiotools.ml": base})
    import diffusers

    diffusers.AutoencoderOobleck = type("AutoencoderOobleck", (), {})


def load(folder, code):
    """In fp32: the outer pipeline would otherwise cast to bf16, even on a CPU."""
    import_makers(code)
    from moss_soundeffect_v2 import MossSoundEffectPipeline

    torch.autocast = lambda *arguments, **options: nullcontext()
    return MossSoundEffectPipeline.from_pretrained(folder, torch_dtype=torch.float32, device="cpu")


def run(pipeline, case, progress=iter):
    return pipeline(
        case["description"],
        seconds=case["seconds"],
        num_inference_steps=case["steps"],
        cfg_scale=case["guidance"],
        negative_prompt=case["negative"],
        progress_bar_cmd=progress,
    )[0, 0]


def answers(folder, cases, seed, stride, code):
    """Beside each sound: its tokens, the text's states, and each branch's first velocity."""
    pipeline = load(folder, code)
    engine = pipeline.engine
    predict = engine.model_fn
    texts, velocities = [], []

    def noise(shape, **options):
        _, dim, frames = shape
        return torch.from_numpy(np.random.default_rng(seed).standard_normal((frames, dim), np.float32).T)[
            None
        ]

    def recorded(**inputs):
        velocity = predict(**inputs)
        velocities.append(velocity[0].T)
        return velocity

    def record_text(module, inputs, states):
        tokens, mask = inputs
        texts.append((tokens[mask > 0].tolist(), states[mask > 0].clone()))

    engine.generate_noise = noise
    engine.model_fn = recorded
    engine.text_encoder.register_forward_hook(record_text)
    found, tokens = {}, {}
    for name, case in cases.items():
        texts.clear()
        velocities.clear()
        found[name] = run(pipeline, case)[::stride].numpy()
        tokens[name] = [each for each, _ in texts]
        found[f"{name} states"] = texts[0][1].flatten()[::stride].numpy()
        found[f"{name} velocities"] = torch.stack(velocities[: len(texts)]).numpy()
    return found | {"json": {"tokens": tokens}}


def resaved(folder, target, code):
    """The codec as audiotools writes it, and the tensors of the makers' classes, by their exported names."""
    pipeline = load(folder, code)
    from moss_soundeffect_v2.hf_export import convert_dit_keys

    pipeline.vae.save(target, package=False)
    dit = convert_dit_keys(layout_of(pipeline.transformer))
    return {"json": {"dit": dit, "codec": layout_of(pipeline.vae)}}


if __name__ == "__main__":
    serve(answers, resaved)
