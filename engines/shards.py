"""A checkpoint in several files is known by its index, which names the shards that lie beside it."""

import json
import re
from contextlib import suppress
from pathlib import Path

from engines.errors import ModelError

INDEX = ".safetensors.index.json"


def is_index(path: str | Path) -> bool:
    return str(path).endswith(INDEX)


def read_index(index: Path) -> list[str]:
    """The names of its shards."""
    try:
        names = sorted(set(json.loads(index.read_bytes())["weight_map"].values()))
        if not all(re.fullmatch(r"\w[\w.-]*\.safetensors", name) for name in names):
            raise ValueError("it names a shard that is not a safetensors file beside it")
    except (OSError, ValueError, TypeError, LookupError, AttributeError, RecursionError) as error:
        raise ModelError(f"{index} is damaged ({error}).") from error
    return names


def shards_of(path: Path) -> list[Path]:
    """None for any other file, or for a damaged index, which is reported when it is loaded."""
    if is_index(path):
        with suppress(ModelError):
            return [path.with_name(name) for name in read_index(path)]
    return []
