"""Families whose models are known by the paths of their files, alike in a local folder and in a hub repo."""

import json
from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from fnmatch import filter as matching
from pathlib import Path
from typing import Any, TypeAlias

from engines.contract import Family, HubFile, Loaded, Model, ModelFile
from engines.errors import ModelError, RequestError

Held: TypeAlias = Mapping[str, ModelFile]  # a folder's or a repo's files, by path
Paths: TypeAlias = Mapping[str, tuple[str, int]]  # by role: a file's path, and its published size


class LaidOut(Family[Loaded]):
    marker: str  # a pattern for a path that only this family's models have

    @abstractmethod
    def models_in(self, name: str, held: Held) -> Sequence[Model]:
        """The models in a folder or repo that has the marker. Each is named `name`."""

    def find_models(self, name: str, settings: Mapping[str, object]) -> Sequence[Model]:
        folder = Path(name).expanduser()
        if not any(folder.glob(self.marker)):
            return super().find_models(name, settings)
        paths = sorted([*folder.glob("*"), *folder.glob("*/*")])
        return self.models_in(str(folder), {path.relative_to(folder).as_posix(): path for path in paths})

    def find_in_repo(
        self, repo: str, files: Mapping[str, HubFile], settings: Mapping[str, object]
    ) -> Sequence[Model]:
        return self.models_in(repo, files) if matching(files, self.marker) else []


def published(repo: str, revision: str, paths: Paths) -> dict[str, ModelFile]:
    return {role: HubFile(repo, path, revision, size) for role, (path, size) in paths.items()}


def picked(name: str, held: Held, paths: Paths, origin: str) -> dict[str, ModelFile]:
    """A copy's files, by role. `origin` is the repo that has them all."""
    for path, _ in paths.values():
        if path not in held:
            raise RequestError(f"{name} lacks {path}. Copy it there from {origin}.")
    return {role: held[path] for role, (path, _) in paths.items()}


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
