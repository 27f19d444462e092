"""Voices: the backbone's state after a prompt, from a file or from a clip."""

from pathlib import Path

import numpy as np

from engines.contract import Samples
from engines.errors import ModelError, RequestError
from engines.nn.backends.dtypes import widen
from engines.nn.layers.kv_cache import KVCache
from engines.nn.layers.transformer import Transformer
from engines.nn.weights.tensors import read_tensors
from engines.pocket.codec import FRAME, RATE

FOREIGN = {"audio_prompt": "in a retired Pocket format", "speaker_wavs": "for another Kyutai model"}
BLOCK = RATE // 50


def read_state(path: Path, transformer: Transformer) -> KVCache:
    tensors = read_tensors(path)
    shape = transformer.shape
    for key, what in FOREIGN.items():
        if key in tensors:
            raise RequestError(f"{path} holds {key}: it is a voice {what}. Use the original clip instead.")
    misfit = f"{path} is not a voice for this pack. A voice file fits only the weights that made it."
    if sum(name.endswith("/cache") for name in tensors) != shape.layers:
        raise RequestError(misfit)
    layers = []
    try:
        for i in range(shape.layers):
            at = f"transformer.layers.{i}.self_attn/"
            filled = tensors.get(at + "current_end")
            end = int(tensors[at + "offset"].item()) if filled is None else len(filled)
            start = int(tensors[at + "pad"].item()) if at + "pad" in tensors else 0
            layers.append(widen(tensors[at + "cache"][:, 0, start:end]).swapaxes(1, 2))
        kv = np.array(layers, order="C")
    except (LookupError, ValueError, TypeError, OverflowError) as error:
        raise RequestError(misfit) from error
    if kv.shape != (shape.layers, 2, shape.kv_heads, end - start, shape.head_dim):
        raise RequestError(misfit)
    if not np.isfinite(kv).all():
        raise ModelError(f"{path} is damaged: it holds NaN.")
    return KVCache(transformer.xp, transformer.xp.array(kv), end - start, start)


def end_on_pause(clip: Samples) -> Samples:
    """Fade out the last sound and add one frame of silence. A prompt that stops on speech is continued."""
    blocks = clip[: len(clip) // BLOCK * BLOCK].reshape(-1, BLOCK)
    power = np.square(blocks).mean(1)
    last = np.flatnonzero(power >= power.max() * 10**-3.5)[-1]
    fade = np.linspace(1, 0, BLOCK, dtype=np.float32)
    return np.concatenate([clip[: last * BLOCK], blocks[last] * fade, np.zeros(FRAME, np.float32)])
