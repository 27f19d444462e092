"""state.json: what a folder of takes knows besides its audio."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from pathlib import Path

from engines.errors import RequestError
from engines.storage.atomic import replacing
from tts_cli.pipeline.resume import Variant, make_private

VERSION = 2
NAME = "state.json"


@dataclass
class State:
    seed: int
    tries: dict[str, Variant] = field(default_factory=dict)  # by key: the first, where that is not try 0
    chapters: str | None = None  # its --chapters, if every run that wrote here had those

    @classmethod
    def read(cls, folder: Path) -> State | None:
        path = folder / NAME
        try:
            stored = json.loads(path.read_text("utf-8"))
            if stored["version"] > VERSION:
                raise RequestError(f"{folder} is from a newer tts. Upgrade tts, or delete it.")
            tries = {
                key: Variant(int(first)) if stored["version"] == 1 else Variant(*map(int, first))
                for key, first in dict(stored["tries"]).items()
            }
            return cls(int(stored["seed"]), tries, stored.get("chapters"))
        except FileNotFoundError:
            return None
        except (OSError, ValueError, LookupError, TypeError) as error:
            raise RequestError(
                f"{path} is damaged ({error}). Delete it. The takes are still used if you give their --seed."
            ) from error

    def write(self, folder: Path) -> None:
        make_private(folder)
        with replacing(folder / NAME) as draft:
            draft.write_text(json.dumps({"version": VERSION, **vars(self)}))
