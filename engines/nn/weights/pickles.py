"""Checkpoints that were published only as torch pickles. Each is read once, with no code run, into safetensors."""

from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from engines.errors import ModelError, TtsError
from engines.nn.weights.tensors import read_tensors
from engines.storage import derived

VERSION = "1"
PICKLES = (".bin", ".pt", ".pth", ".tar")


def _flattened(stored: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in stored.items():
        if isinstance(value, Mapping):
            yield from _flattened(value, f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}", value


def _convert(path: Path, target: Path) -> None:
    import torch
    from safetensors import SafetensorError
    from safetensors.torch import save_file

    try:
        entries = list(_flattened(torch.load(path, map_location="cpu", weights_only=True)))
    except Exception as error:  # unpickling can raise anything
        raise ModelError(
            f"{path} is damaged, or holds more than tensors, and so is not safe to read."
        ) from error
    tensors = {}
    storages = set()
    for name, value in entries:
        if isinstance(value, torch.Tensor):
            storage = value.untyped_storage().data_ptr()
            tensors[name] = (
                value.detach().clone().contiguous() if storage in storages else value.detach().contiguous()
            )
            storages.add(storage)
    try:
        save_file(tensors, target)
    except SafetensorError as error:
        raise OSError(str(error)) from error


def read_pickle(path: Path) -> dict[str, np.ndarray]:
    """Its tensors. The names of nested ones are joined by dots."""
    try:
        return derived.cached(
            path, "tensors", VERSION, partial(_convert, path), read_tensors, checks_itself=True
        )
    except OSError as error:
        raise TtsError(
            f"Cannot keep {path.name} in the cache ({error}). Make room, or set TTS_HOME."
        ) from error
