"""A saved voice's prompt is read once. The keys and values that it leaves are kept in the cache."""

import hashlib
import logging
from pathlib import Path

from engines import native
from engines.nn.backends.arrays import Array
from engines.nn.compute import Compute
from engines.nn.layers.kv_cache import KVCache
from engines.nn.layers.transformer import Transformer
from engines.nn.weights import mapped, prepared
from engines.storage import derived

VERSION = 1
log = logging.getLogger(__name__)


def prefilled(
    transformer: Transformer, prompt: Array, compute: Compute, weights: Path, voice: Path | None
) -> KVCache:
    """The cache after `prompt`. Nothing is kept of a clip that was not saved, nor on a GPU, which is quick."""
    xp = transformer.xp

    def read() -> KVCache:
        cache = transformer.cache()
        transformer.step(prompt, [cache])
        return cache

    if not voice or compute.device != "cpu":
        return read()
    kernels = f"{compute.format} {compute.executor} {native.choose()} {native.VERSION} {prepared.VERSION}"
    content = hashlib.sha256(xp.numpy(prompt).tobytes()).hexdigest()
    version = f"{VERSION} {kernels} {derived.stamp(weights)} {content}"
    kind = f"prompt-{derived.digest(str(weights.resolve()))}"
    try:
        kv = mapped.cached(voice, kind, version, lambda _: xp.numpy(read().fork(0).kv))
    except OSError as error:
        log.debug("The prompt of %s is not kept: %s", voice, error)
        return read()
    return KVCache(xp, xp.array(kv), len(prompt))
