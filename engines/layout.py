"""Families whose models are known by the paths of their files, alike in a local folder and in a hub repo."""

import json
import os
from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from fnmatch import filter as matching
from pathlib import Path
from typing import Any, TypeAlias

from engines.contract import Family, HubFile, Loaded, Model, ModelFile, size_of
from engines.errors import ModelError, RequestError
from engines.shards import INDEX, is_index

Held: TypeAlias = Mapping[str, ModelFile]  # a folder's or a repo's files, by path
Given: TypeAlias = Mapping[str, object]  # the settings that the user gave
Paths: TypeAlias = Mapping[str, tuple[str, int]]  # by role: a file's path, and its published size


class LaidOut(Family[Loaded]):
    marker: str  # a pattern for a path that each of this family's models has

    @abstractmethod
    def models_in(self, name: str, held: Held, settings: Given) -> Sequence[Model]:
        """The models in a folder or repo that has the marker. Each is named `name`."""

    def find_models(self, name: str, settings: Given) -> Sequence[Model]:
        folder = Path(name).expanduser()
        found: Sequence[Model] = []
        if any(folder.glob(self.marker)):
            paths = sorted(filter(os.path.isfile, [*folder.glob("*"), *folder.glob("*/*")]))
            held = {path.relative_to(folder).as_posix(): path for path in paths}
            found = self.find_in_repo(str(folder), held, settings)
        return found or super().find_models(name, settings)

    def find_in_repo(self, repo: str, files: Held, settings: Given) -> Sequence[Model]:
        return self.models_in(repo, files, settings) if matching(files, self.marker) else []


def published(repo: str, revision: str, paths: Paths) -> dict[str, ModelFile]:
    return {role: HubFile(repo, path, revision, size) for role, (path, size) in paths.items()}


def _in_either_form(path: str, held: Held) -> ModelFile | None:
    """Weights may have been saved whole or in shards, however they were published."""
    whole = path.removesuffix(".index.json")
    found = held.get(whole) or held.get(f"{whole}.index.json")
    if isinstance(found, HubFile) and is_index(found.path):
        shards = matching(held, f"{found.path.removesuffix(INDEX)}-*.safetensors")
        return replace(found, size=found.size + sum(size_of(held[shard]) for shard in shards))
    return found


def picked(name: str, held: Held, paths: Paths, origin: str) -> dict[str, ModelFile]:
    """A copy's files, by role. `origin` is the repo that has them all."""
    files = {}
    for role, (path, _) in paths.items():
        found = _in_either_form(path, held)
        if not found:
            raise RequestError(f"{name} lacks {path}. Copy it there from {origin}.")
        files[role] = found
    return files


def read_json(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_text("utf-8-sig")))
    except (OSError, ValueError, TypeError) as error:
        raise ModelError(f"{path} is damaged ({error}).") from error


@contextmanager
def checking_config(path: Path) -> Iterator[None]:
    """Around the building of a model from this config and those beside it."""
    try:
        yield
    except KeyError as error:
        raise ModelError(f"A config in {path.parent} lacks the key {error}.") from error
    except (ValueError, TypeError, IndexError, ArithmeticError) as error:
        raise ModelError(f"A config in {path.parent} has a wrong value: {error}.") from error
