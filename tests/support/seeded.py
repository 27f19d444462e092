"""Checkpoints in which every tensor is random, with gains near 1 so that a comparison can fail."""

import json
import math
import re
import zlib
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import save_file

from engines.contract import Runtime
from engines.nn.backends.numpy_backend import NUMPY
from engines.nn.backends.torch_backend import TorchBackend
from engines.nn.weights.checkpoint import Weights

TORCH = TorchBackend()
BACKENDS = {"numpy": NUMPY, "torch": TORCH}
RANGES = (  # the first pattern that matches a name gives its range
    (r"\.bias$", -0.1, 0.1),
    (r"running_var$", 0.5, 1.5),
    (r"running_mean$|bias_[ih]h|affine_|slope_weight$", -0.3, 0.3),
    (r"_ln\.weight$", 0.5, 1.5),
    (r"weight_g$|original0$", 0.7, 1.3),
    (r"\.scale$|\.gamma$", 0.2, 0.6),
    (r"mlp\.3\.alpha$|emb_std$|norm\d?\.weight$|in_ln\.weight$|cluster_usage$", 0.5, 1.5),
    (r"activations\d\.\d\.alpha$", 0.5, 1.5),
    (r"\.alpha$", -1.0, 0.0),
    (r"\.beta$", 0.5, 1.5),
    (r"freqs$|initialized$", 0.0, 1.0),
    (r"embed(dings?)?(\.\d+)?\.weight$|codebook\.weight$|_sum$|bos_|emb_mean$", -1.0, 1.0),
)
TRANSPOSED = r"convtr\.weight$|decoder\.\d\.block\.1\.conv\.weight$|upsample\.\d\.0\.conv\.weight$"


def uniform(name, shape, low=-1.0, high=1.0):
    values = np.random.default_rng(zlib.crc32(name.encode())).random(shape, np.float32)
    return torch.from_numpy(values).mul_(high - low).add_(low)


def tensor(name, shape):
    for pattern, low, high in RANGES:
        if re.search(pattern, name) and "cond_embed.weight" not in name:
            return uniform(name, shape, low, high)
    if not shape:  # a count that training kept
        return torch.tensor(0)
    if name.endswith("window"):
        return torch.hann_window(shape[0]) * uniform(name, shape, 0.8, 1.2)
    if name.endswith("weight") and len(shape) == 1:  # a norm's
        return uniform(name, shape, 0.5, 1.5)
    fan_in = math.prod(shape[1:])
    if re.search(TRANSPOSED, name):
        fan_in = 2 * (shape[0] if shape[1] > 1 else 1)
    gain = 0.05 if shape[0] == 1 and len(shape) == 3 else 1.0  # the last convolution: stay clear of clipping
    edge = gain * math.sqrt(3 / fan_in)
    return uniform(name, shape, -edge, edge)


def fill(layout):
    """Tensors for a {name: {dtype, shape}} list."""
    dtypes = {"BF16": torch.bfloat16, "F32": torch.float32, "I64": torch.int64}
    return {name: tensor(name, spec["shape"]).to(dtypes[spec["dtype"]]) for name, spec in layout.items()}


def vocos(layout, loudest):
    """Most bins are quiet, and a few pass the limit on their magnitude."""
    tensors = fill(layout)
    tensors["head.out.bias"][:1025] -= 1
    tensors["head.out.bias"][40:1025:300] = math.log(loudest)
    return tensors


def dac(layout):
    """Its Snakes have one plain alpha. Its residual units are held back, and its output stays clear of the tanh."""
    tensors = fill(layout)
    for name, tensor in tensors.items():
        if name.endswith(".alpha"):
            tensor.add_(1.5)
        elif re.search(r"block\.\d\.block\.3\.(weight_g|.*original0)|res_unit\d\.conv2\.weight", name):
            tensor.mul_(0.3)
        elif re.search(r"decoder\.model\.6\.(weight_g|.*original0)", name):
            tensor.mul_(0.1)
    return tensors


def weights(tensors, xp=TORCH):
    """As if torch's tensors had been read from a file."""
    return Weights(Path("seeded"), {name: TORCH.numpy(tensor) for name, tensor in tensors.items()}, xp)


def load(family, folder, precision="fp32"):
    model = family.find_models(str(folder), {})[0]
    return family.load(model, model.files, Runtime("cpu", precision, 2))


def activations(xp, name, shape):
    return xp.array(uniform(name, shape).numpy())


def save(tensors, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    save_file(tensors, draft := path.with_suffix(".draft"), {"format": "pt"})
    draft.replace(path)  # the old file may be mapped


def save_in_shards(tensors, folder, count):
    """As `transformers` does. Returns the index."""
    names = [f"model-{number + 1:05}-of-{count:05}.safetensors" for number in range(count)]
    places = {name: names[at * count // len(tensors)] for at, name in enumerate(tensors)}
    for shard in names:
        save({name: tensor for name, tensor in tensors.items() if places[name] == shard}, folder / shard)
    index = folder / "model.safetensors.index.json"
    index.write_text(json.dumps({"weight_map": places}))
    return index


def hollow(layout, path):
    """A file with the layout's header over a hole, which takes no disk."""
    header, end = {}, 0
    for name, spec in layout.items():
        size = math.prod(spec["shape"]) * {"BF16": 2, "F32": 4}[spec["dtype"]]
        header[name] = {
            "dtype": spec["dtype"],
            "shape": spec["shape"],
            "data_offsets": [end, end := end + size],
        }
    text = json.dumps(header).encode()
    text += b" " * (-len(text) % 8)
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        file.write(len(text).to_bytes(8, "little") + text)
        file.truncate(8 + len(text) + end)
    return path


def voiced(seconds, pitch=120.0, rate=24_000, silence=0.0):
    """A buzz that swells and glides like a voice, then silence."""
    time = np.arange(round(seconds * rate)) / rate
    phase = 2 * np.pi * pitch * (time + 0.02 * np.sin(5 * time))
    buzz = sum(np.sin(k * phase) / k for k in range(1, 30)) * (0.6 + 0.4 * np.sin(9 * time))
    hiss = uniform("hiss", len(time)).numpy()
    return np.concatenate([0.2 * buzz + 0.01 * hiss, np.zeros(round(silence * rate))]).astype(np.float32)


def agreement(expected, actual):
    """In dB, over the length that they share, for results that are meant to differ."""
    length = min(len(expected), len(actual))
    return snr(expected[:length], actual[:length])


def snr(expected, actual):
    """In dB."""
    expected, actual = (np.asarray(x, np.float64) for x in (expected, actual))
    assert expected.shape == actual.shape
    return 10 * np.log10(np.sum(expected**2) / (np.sum((expected - actual) ** 2) + 1e-30))
