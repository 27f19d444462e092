"""The frame of an oracle script: a task's name and an output path as arguments, its job as JSON on stdin."""

import json
import sys
import types

import numpy as np
import torch
from safetensors.numpy import save_file


def layout_of(module, dtype="F32"):
    return {
        name: {"dtype": dtype if tensor.is_floating_point() else "I64", "shape": list(tensor.shape)}
        for name, tensor in module.state_dict().items()
    }


def inject_draws(seed):
    """Make torch draw each token as we do: by one uniform from this seed, along the tokens from the likeliest down."""
    random = np.random.default_rng(seed)

    def multinomial(probabilities, num_samples):
        ranked, tokens = probabilities.double().sort(dim=-1, descending=True, stable=True)
        totals = ranked.cumsum(-1)
        draws = torch.from_numpy(random.random((*totals.shape[:-1], 1))) * totals[..., -1:]
        return tokens.gather(-1, torch.searchsorted(totals, draws))

    torch.multinomial = multinomial


def use_soundfile():
    """For torchaudio's reading and writing, which need a further package."""
    import soundfile
    import torchaudio

    def load(path):
        samples, rate = soundfile.read(path, dtype="float32", always_2d=True)
        return torch.from_numpy(samples.T.copy()), rate

    torchaudio.load = load
    torchaudio.save = lambda *arguments: None


def import_folder(name, folder):
    """Make a folder of modules that import each other importable as a package of this name."""
    sys.modules[name] = types.ModuleType(name)
    sys.modules[name].__path__ = [str(folder)]


def serve(*tasks):
    """A task returns arrays by name, and anything else under "json"."""
    task = next(task for task in tasks if task.__name__ == sys.argv[1])
    with torch.no_grad():
        answer = task(**json.load(sys.stdin))
    rest = json.dumps(answer.pop("json", None), separators=(",", ":"))
    save_file(
        {name: np.ascontiguousarray(value) for name, value in answer.items()}, sys.argv[2], {"json": rest}
    )
