"""What a command and a warm process say to each other. It is private, and both must be the same install."""

import json
import os
import struct
import sys
from pathlib import Path
from typing import Any

# A reply is a run of frames: the lengths of a JSON object and of some bytes, then each. An empty one is a pulse.
HEAD = struct.Struct("<II")
PULSE = HEAD.pack(0, 0)
VARIABLES = "TTS_KERNEL HF_HOME HF_HUB_CACHE HUGGINGFACE_HUB_CACHE XDG_CACHE_HOME XDG_DATA_HOME".split()
Frame = tuple[dict[str, Any], bytes]


def pack(about: dict[str, Any], payload: bytes = b"") -> bytes:
    text = json.dumps(about).encode()
    return HEAD.pack(len(text), len(payload)) + text + payload


def variables() -> dict[str, str]:
    """Those that say where files are or how models run, with paths made absolute."""
    given = {name: value for name in VARIABLES if (value := os.environ.get(name))}
    return {k: v if k == "TTS_KERNEL" else os.path.abspath(os.path.expanduser(v)) for k, v in given.items()}


def install() -> list[object]:
    """An upgrade rewrites these folders. Asking for the version would cost every call 20 ms."""
    root = Path(__file__).parents[2]
    newest = max(
        entry.stat().st_mtime_ns
        for name in ("tts_cli", "engines")
        for entry in os.scandir(root / name)
        if entry.is_file()
    )
    return [sys.prefix, str(root), newest, variables()]
