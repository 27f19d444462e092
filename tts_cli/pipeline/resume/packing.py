"""A take as a file: a line of JSON, the samples, and a CRC-32 of both.

The samples are little-endian float32, which FLAC cannot hold. They are deflated in byte planes: every first
byte, then every second one, and so on, which puts the exponents together.
"""

from __future__ import annotations

import json
import os
import zlib
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from engines.contract import Samples
from tts_cli.pipeline.resume import Variant


@dataclass(frozen=True)
class StoredTake:
    samples: Samples
    rate: int  # 0 in version 1, which did not store it
    variant: Variant
    recognizer: str | None = None  # that verified it


def text_hash(spoken: str) -> int:
    return zlib.crc32(spoken.encode(errors="replace"))


def pack(take: StoredTake, spoken: str) -> bytes:
    header = {
        "text": text_hash(spoken),
        "samples": len(take.samples),
        "rate": take.rate,
        "variant": take.variant,
        "recognizer": take.recognizer,
    }
    planes = take.samples.astype("<f4").view(np.uint8).reshape(-1, 4).T
    deflate = zlib.compressobj(strategy=zlib.Z_RLE)  # a search for repeats takes 3 times as long, to save 1%
    data = json.dumps(header).encode() + b"\n" + deflate.compress(planes.tobytes()) + deflate.flush()
    return data + zlib.crc32(data).to_bytes(4, "little")


def read(path: Path) -> StoredTake | None:
    """None if it is missing or damaged."""
    data = _checked(path)
    if not data:
        return None
    line, _, deflated = data.partition(b"\n")
    header = json.loads(line)
    planes = np.frombuffer(zlib.decompress(deflated), np.uint8).reshape(4, -1)
    samples = np.ascontiguousarray(planes.T).view("<f4").ravel()
    return StoredTake(samples, header["rate"], Variant(*header["variant"]), header["recognizer"])


def read_version_1(path: Path, variant: Variant) -> StoredTake | None:
    """Plain samples and their CRC-32. <key>.heard has a recognizer's name, and the CRC-32 of what it verified."""
    data = _checked(path)
    if not data:
        return None
    recognizer = None
    with suppress(OSError):
        name, _, checksum = os.fsdecode(path.with_suffix(".heard").read_bytes()).rpartition(" ")
        recognizer = name if checksum == str(zlib.crc32(data)) else None
    return StoredTake(np.frombuffer(data, "<f4"), 0, variant, recognizer)


def _checked(path: Path) -> bytes | None:
    with suppress(OSError):
        data = path.read_bytes()
        if zlib.crc32(data[:-4]).to_bytes(4, "little") == data[-4:]:
            return data[:-4]
    return None


def summary(path: Path, usual_rate: int) -> tuple[object, float]:
    """What tells its text from others, and its seconds, without reading its audio."""
    with suppress(OSError, ValueError, LookupError, TypeError, ZeroDivisionError), path.open("rb") as file:
        if path.suffix == ".f32":
            return path, path.stat().st_size / 4 / usual_rate
        header = json.loads(file.readline())
        return header["text"], header["samples"] / header["rate"]
    return path, 0.0
