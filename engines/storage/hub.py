"""What is on disk in the Hugging Face cache. Nothing here touches the network."""

import json
import os
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path, PurePosixPath

from engines.contract import HubFile, ModelFile
from engines.errors import TtsError
from engines.machine import folder
from engines.shards import is_index, shards_of
from engines.storage import derived
from engines.storage.atomic import replacing

PARTIAL = ".tts.incomplete"  # ends the name of a blob that a later run can go on with


def _cache() -> str:
    from huggingface_hub import constants

    return os.path.expanduser(constants.HF_HUB_CACHE)


def cache() -> Path:
    return Path(_cache())


def _repo_folder(repo: str) -> str:
    """As text, since a listing looks for a thousand files, and making each a Path takes longer than looking."""
    return os.path.join(_cache(), f"models--{repo.replace('/', '--')}")


def repo_folder(repo: str) -> Path:
    return Path(_repo_folder(repo))


def is_commit(revision: str) -> bool:
    return len(revision) == 40 and set(revision) <= set("0123456789abcdef")


def is_repo(name: str) -> bool:
    return bool(re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", name, re.ASCII)) and not re.search(r"--|\.\.", name)


def _snapshot(repo: str, revision: str) -> str:
    home = _repo_folder(repo)
    ref = os.path.join(home, "refs", revision)
    if not is_commit(revision) and os.path.isfile(ref):
        revision = Path(ref).read_text().strip()
    return os.path.join(home, "snapshots", revision)


def locate(source: ModelFile) -> Path | None:
    """Where the file is, if it is on disk."""
    if isinstance(source, HubFile):
        path = os.path.join(_snapshot(source.repo, source.revision), source.path)
        return Path(path) if os.path.isfile(path) else None
    return source if os.path.isfile(source) else None


def _with_shards(sources: Iterable[ModelFile]) -> Iterator[HubFile]:
    """The hub's files among them. An index that is on disk shares its size among its shards."""
    for source in sources:
        if isinstance(source, HubFile):
            yield source
            index = locate(source) if is_index(source.path) else None
            shards = shards_of(index) if index else []
            for shard in shards:
                path = PurePosixPath(source.path).with_name(shard.name)
                yield replace(source, path=str(path), size=source.size // len(shards))


def missing(sources: Iterable[ModelFile]) -> list[HubFile]:
    return [file for file in dict.fromkeys(_with_shards(sources)) if not locate(file)]


def _listing(repo: str) -> Path:
    return folder("cache") / "repos" / f"{repo_folder(repo).name}.json"


def remember(repo: str, sizes: Mapping[str, int]) -> None:
    _listing(repo).parent.mkdir(parents=True, exist_ok=True)
    with replacing(_listing(repo)) as draft:
        draft.write_text(json.dumps(sizes))


def contents(repo: str) -> dict[str, HubFile]:
    """By path, the files of a repo's main branch that the hub has listed or that are on disk."""
    sizes: dict[str, int] = {}
    with suppress(OSError, ValueError):
        sizes = json.loads(_listing(repo).read_bytes())
    snapshot = Path(_snapshot(repo, "main"))
    for path in snapshot.rglob("*"):
        if path.is_file():
            sizes[path.relative_to(snapshot).as_posix()] = path.stat().st_size
    return {path: HubFile(repo, path, "main", size) for path, size in sorted(sizes.items())}


def lock_of(partial: Path) -> Path:
    """The hub's client holds it while it fetches that blob, and so do we."""
    return cache() / ".locks" / partial.parents[1].name / f"{partial.name.partition('.')[0]}.lock"


def sweep(repo: str, *, keeps_resumable: bool = False) -> int:
    """Delete what unfinished downloads left. Return the bytes freed."""
    from filelock import FileLock

    freed = 0
    for partial in repo_folder(repo).glob("blobs/*.incomplete"):
        if keeps_resumable and partial.name.endswith(PARTIAL):
            continue
        with suppress(OSError), FileLock(lock_of(partial), timeout=0):  # a download that is running holds it
            size = partial.stat().st_size
            partial.unlink()
            freed += size
    return freed


def remove(files: Collection[HubFile]) -> int:
    """Delete files, and their content unless another revision or repo shares it. Return the bytes freed."""
    from huggingface_hub import scan_cache_dir

    freed = sum(map(sweep, {file.repo for file in files}))
    links = {
        link.parent.resolve() / link.name: link.resolve() for link in map(locate, _with_shards(files)) if link
    }
    if not links:
        return freed
    scan = scan_cache_dir(cache())
    stored = (file for repo in scan.repos for revision in repo.revisions for file in revision.files)
    doomed = [file for file in stored if file.file_path in links]
    if len(doomed) < len(links):
        cause = "; ".join(map(str, scan.warnings))
        raise TtsError(f"The model cache is damaged ({cause}). Delete that repo's folder in {cache()}.")
    deletion = scan.delete_files(*doomed)
    deletion.execute()
    for content in links.values():
        if not content.exists():
            derived.forget(content)
    return freed + deletion.expected_freed_size


def size_text(size: float) -> str:
    if size >= 1e9:
        return f"{size / 1e9:.1f} GB"
    return f"{size / 1e6:.0f} MB" if size >= 1e6 else f"{max(1, size / 1e3):.0f} kB"
