"""What a trial found, kept for as long as it holds. It is in the cache, and safe to delete."""

import hashlib
import json
import os
from collections.abc import Mapping
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

from engines import machine, native
from engines.contract import Runtime
from engines.storage.atomic import replacing
from tts_cli.models.files import stamp
from tts_cli.models.gpu import driver
from tts_cli.models.gpu.trial import Verdict

VERSION = 1


def conditions() -> dict[str, object]:
    """A change in any of these calls for a new trial."""
    return {
        "tts": f"{version('tts-cli')} {Path(__file__).stat().st_mtime_ns}",  # an install may keep the version
        "torch": version("torch"),
        "driver": driver.nvidia(),
        "kernel": native.choose(),
        "graphs": os.environ.get("TTS_CUDA_GRAPHS") != "0",
    }


class KeptVerdict:
    """For these files, at this precision, against so many threads."""

    def __init__(self, files: Mapping[str, Path], runtime: Runtime) -> None:
        subject = [sorted(map(stamp, files.values())), runtime.precision, runtime.threads]
        digest = hashlib.sha256(json.dumps(subject, default=str).encode()).hexdigest()[:16]
        self.path = machine.folder("cache") / "trials" / f"{digest}.json"

    def read(self) -> Verdict | None:
        with suppress(OSError, ValueError, LookupError, TypeError):
            stored = json.loads(self.path.read_bytes())
            if stored["version"] == VERSION and stored["conditions"] == conditions():
                return Verdict(stored["use_gpu"] is True, str(stored["reason"]))
        return None

    def write(self, verdict: Verdict) -> bool:
        """Whether it could."""
        stored = {"version": VERSION, "conditions": conditions(), **verdict._asdict()}
        with suppress(OSError):
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with replacing(self.path) as draft:
                draft.write_text(json.dumps(stored))
            return True
        return False

    def forget(self) -> None:
        with suppress(OSError):
            self.path.unlink()
