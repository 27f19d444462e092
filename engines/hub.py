"""What is on disk in the Hugging Face cache. Nothing here touches the network."""

import os
from collections.abc import Iterable
from pathlib import Path

from engines import derived
from engines.contract import HubFile, Source


def cache() -> Path:
    from huggingface_hub import constants

    return Path(constants.HF_HUB_CACHE)


def repo_folder(repo: str) -> Path:
    return cache() / f"models--{repo.replace('/', '--')}"


def is_commit(revision: str) -> bool:
    return len(revision) == 40 and set(revision) <= set("0123456789abcdef")


def locate(source: Source) -> Path | None:
    """Where the file is, if it is on disk."""
    if isinstance(source, HubFile):
        repo, commit = repo_folder(source.repo), source.revision
        if not is_commit(commit) and (ref := repo / "refs" / commit).is_file():
            commit = ref.read_text().strip()
        source = repo / "snapshots" / commit / source.path
    return source if os.path.isfile(source) else None


def missing(sources: Iterable[Source]) -> list[HubFile]:
    return [s for s in dict.fromkeys(sources) if isinstance(s, HubFile) and not locate(s)]


def remove(file: HubFile) -> int:
    """Delete a file, and its content unless another revision shares it. Return the bytes freed."""
    if not (link := locate(file)):
        return 0
    blob, size = link.resolve(), link.stat().st_size
    link.unlink()
    if any(other.resolve() == blob for other in (repo_folder(file.repo) / "snapshots").rglob("*")):
        return 0
    derived.forget(blob)
    if blob.parent == (repo_folder(file.repo) / "blobs").resolve():
        blob.unlink(missing_ok=True)
    return size


def size_text(size: float) -> str:
    if size >= 1e9:
        return f"{size / 1e9:.1f} GB"
    return f"{size / 1e6:.0f} MB" if size >= 1e6 else f"{max(1, size / 1e3):.0f} kB"
