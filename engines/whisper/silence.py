"""The silence that fills Whisper's window after a short clip, encoded once and not for every clip.

A window that simply ends early is as cheap, but the model then loops, or passes over a clause that is said twice.
"""

from pathlib import Path

import numpy as np

from engines import native
from engines.contract import Samples
from engines.nn.compute import Compute
from engines.nn.weights import mapped
from engines.whisper.features import DECADES
from engines.whisper.network import STRIDE, Network

VERSION = 1
LOUDEST = 1.3  # the largest feature of speech at a usual level
LEVEL = LOUDEST - DECADES / 4  # that of silence beside it


def levelled(features: Samples) -> Samples:
    """As if the clip were just so loud that its own padding matches ours."""
    return features + (LOUDEST - features.max())


def _encode(network: Network) -> Samples:
    config = network.config
    features = np.full((2 * config.encoder.positions, config.mels), LEVEL, np.float32)
    encoded, own = network.encoder(features, None)
    layers = own + network.decoder.project(encoded, None, 0).kv
    return np.stack([network.xp.numpy(kv)[:, :, STRIDE // 2 :: STRIDE] for kv in layers])


def encoded_silence(network: Network, weights: Path, compute: Compute) -> Samples:
    """Keys and values for the encoder's layers and then the decoder's: [layers, 2, heads, runs, head_dim]."""
    version = f"{VERSION} {native.VERSION} {native.start(compute.threads)} {compute.executor}"
    try:
        return mapped.cached(weights, f"silence-{compute.format}", version, lambda _: _encode(network))
    except OSError:
        return _encode(network)
