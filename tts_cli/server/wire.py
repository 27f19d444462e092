"""What a command and a warm process say to each other. It is private, and both must be the same install."""

import os
import struct
import sys
from dataclasses import asdict, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

from tts_cli import loader
from tts_cli.plan import Plan

# The reply is a run of frames: a kind, a length, and that many bytes.
HEAD = struct.Struct("<cI")
READY, AUDIO, ENDED, CAPPED, WORKING = b"R", b"A", b"E", b"C", b"W"


def frame(kind: bytes, payload: bytes = b"") -> bytes:
    return HEAD.pack(kind, len(payload)) + payload


def install() -> list[str]:
    return [version("tts-cli"), sys.prefix, __file__, os.environ.get("TTS_KERNEL", "")]


def resolved(plan: Plan) -> list[Any]:
    """What the plan came to. A process that makes something else of it, from another cache, must decline."""
    choice = plan.choice
    files = [str(loader.path_of(source).resolve()) for source in choice.sources]
    return [
        files,
        choice.voice and choice.voice.name,
        choice.language,
        choice.saved and str(choice.saved.path.resolve()),
    ]


def describe(plan: Plan) -> dict[str, Any]:
    """The plan, in terms that do not depend on this process's folder."""
    request = plan.request
    is_local = any(isinstance(file, Path) for file in plan.choice.model.files.values())
    request = replace(
        request,
        model=_absolute(request.model) if is_local else request.model,
        speaker_file=_absolute(request.speaker_file),
    )
    return {
        "install": install(),
        "request": asdict(request),
        "engine": plan.choice.engine.name,
        "script": plan.script,
        "declared": plan.declared,
        "resolved": resolved(plan),
    }


def _absolute(path: str | None) -> str | None:
    return path and str(Path(path).expanduser().absolute())
