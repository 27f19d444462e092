"""Fetch files into the Hugging Face cache.

huggingface_hub supplies the address, token, proxies and metadata. The transfer is ours, because
`hf_hub_download` discards a partial file, and retries a silent server for minutes.
"""

import errno
import hashlib
import logging
import os
import re
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout
from huggingface_hub import constants, errors, get_hf_file_metadata, get_session, hf_hub_url
from huggingface_hub.utils import build_hf_headers, hf_raise_for_status, httpx  # type: ignore[attr-defined]
from tqdm import tqdm

from engines.atomic import replacing
from engines.contract import HubFile, Setting
from engines.errors import DownloadError
from engines.hub import is_commit, repo_folder, size_text

log = logging.getLogger(__name__)
TIMEOUT = Setting("TTS_HUB_TIMEOUT", float, "Seconds to wait for the hub.", 8, (0.1, 3600))
FRUITLESS_ATTEMPTS = 2


@dataclass(frozen=True)
class Remote:
    file: HubFile
    commit: str
    digest: str  # SHA-256 of a large file, git's SHA-1 of a small one
    size: int

    @property
    def blob(self) -> Path:
        return repo_folder(self.file.repo) / "blobs" / self.digest

    @property
    def partial(self) -> Path:
        return self.blob.with_name(f"{self.digest}.incomplete")

    def twin(self) -> Path | None:
        """The same content, already fetched for this repo or another."""
        return next(Path(constants.HF_HUB_CACHE).glob(f"models--*/blobs/{self.digest}"), None)

    def received(self) -> int:
        try:
            return self.partial.stat().st_size
        except FileNotFoundError:
            return 0


def fetch(files: Sequence[HubFile], what: str, *, offline: bool = False, bar: bool = False) -> None:
    """Download `files`, announcing them as `what`."""
    if offline or constants.HF_HUB_OFFLINE:
        cause = "--offline" if offline else "HF_HUB_OFFLINE"
        raise DownloadError(
            f"Cannot fetch {what}: it is not on disk, and {cause} forbids a download. Run it once online.",
            unreachable=True,
        )
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    remotes = []
    for file in files:
        with _explained(what, file):
            remotes.append(_describe(file))
    total = sum(remote.size - remote.received() for remote in remotes if not remote.twin())
    with _explained(what, files[0]):
        _check_room(what, total)
    if total >= 1e6:
        resumed = any(remote.received() for remote in remotes)
        log.info("%s %s (%s).", "Resuming" if resumed else "Downloading", what, size_text(total))
    with tqdm(
        total=total, unit="B", unit_scale=True, leave=False, disable=not bar or total < 1e6
    ) as progress:
        for remote in remotes:
            with _explained(what, remote.file), _lock(remote):
                _store(remote, progress.update)


def probe(file: HubFile, what: str) -> None:
    """Raise DownloadError unless the file could be fetched."""
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    with _explained(what, file):
        _describe(file)


def _timeout() -> float:
    return TIMEOUT.parse(os.environ.get(TIMEOUT.name) or TIMEOUT.default, TIMEOUT.name)


def _describe(file: HubFile) -> Remote:
    found = get_hf_file_metadata(hf_hub_url(file.repo, file.path, revision=file.revision), timeout=_timeout())
    commit, digest = found.commit_hash or "", found.etag or ""
    if not (is_commit(commit) and re.fullmatch(r"[0-9a-f]{40}|[0-9a-f]{64}", digest)) or found.size is None:
        raise errors.FileMetadataError
    return Remote(file, file.revision if is_commit(file.revision) else commit, digest, found.size)


def _check_room(what: str, needed: int) -> None:
    cache = Path(constants.HF_HUB_CACHE)
    cache.mkdir(parents=True, exist_ok=True)
    if (free := shutil.disk_usage(cache).free) < needed:
        raise DownloadError(
            f"Cannot fetch {what}: the disk is too full. It needs {size_text(needed)}, and {cache} has "
            f"{size_text(free)} free. Make room, or set HF_HOME to a folder on another disk."
        )


@contextmanager
def _lock(remote: Remote) -> Iterator[None]:
    """The lock that huggingface_hub takes for the same content."""
    repo = repo_folder(remote.file.repo)
    path = repo.parent / ".locks" / repo.name / f"{remote.digest}.lock"
    path.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(path)
    try:
        lock.acquire(timeout=1)
    except Timeout:
        log.info("Waiting for another program that is downloading %s.", remote.file.path)
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


def _store(remote: Remote, advance: Callable[[int], object]) -> None:
    remote.blob.parent.mkdir(parents=True, exist_ok=True)
    if not remote.blob.exists() and (twin := remote.twin()):
        with suppress(OSError):  # no hard links on this file system: download it again
            os.link(twin.resolve(), remote.blob)
    if not remote.blob.exists():
        _transfer(remote, advance)
        _verify(remote)
        remote.partial.replace(remote.blob)
    repo = repo_folder(remote.file.repo)
    link = repo / "snapshots" / remote.commit / remote.file.path
    link.parent.mkdir(parents=True, exist_ok=True)
    if not link.exists():
        link.unlink(missing_ok=True)
        try:
            link.symlink_to(os.path.relpath(remote.blob, link.parent))
        except OSError:  # Windows without developer mode
            remote.blob.replace(link)
    if remote.file.revision != remote.commit:
        ref = repo / "refs" / remote.file.revision
        ref.parent.mkdir(parents=True, exist_ok=True)
        with replacing(ref) as draft:
            draft.write_text(remote.commit)


def _transfer(remote: Remote, advance: Callable[[int], object]) -> None:
    """Extend the partial file to its full size, reconnecting for as long as that makes progress."""
    remote.partial.touch()
    best, fruitless = remote.received(), 0
    while remote.received() < remote.size:
        with suppress(httpx.TransportError):
            _request(remote, advance)
        fruitless = 0 if remote.received() > best else fruitless + 1
        best = max(best, remote.received())
        if fruitless == FRUITLESS_ATTEMPTS:
            raise EOFError(f"{size_text(remote.received())} of {size_text(remote.size)}")


def _request(remote: Remote, advance: Callable[[int], object]) -> None:
    url = hf_hub_url(remote.file.repo, remote.file.path, revision=remote.commit)
    headers = {**build_hf_headers(), "Accept-Encoding": "identity"}
    if start := remote.received():
        headers["Range"] = f"bytes={start}-"
    with get_session().stream("GET", url, headers=headers, timeout=_timeout()) as response:
        if response.is_error:
            response.read()
            hf_raise_for_status(response)
        if "text/html" in response.headers.get("Content-Type", ""):
            raise errors.FileMetadataError
        with remote.partial.open("ab" if response.status_code == 206 else "wb") as out:
            for data in response.iter_bytes():
                out.write(data)
                advance(len(data))


def _verify(remote: Remote) -> None:
    digest = hashlib.sha256() if len(remote.digest) == 64 else hashlib.sha1(b"blob %d\0" % remote.size)
    with remote.partial.open("rb") as content:
        hashlib.file_digest(content, lambda: digest)
    if digest.hexdigest() != remote.digest:
        remote.partial.unlink()
        raise DownloadError(f"{remote.file.path} arrived damaged (its checksum is wrong). Run it again.")


@contextmanager
def _explained(what: str, file: HubFile) -> Iterator[None]:
    try:
        yield
    except (OSError, EOFError, httpx.HTTPError) as error:
        unreachable = isinstance(error, (httpx.TransportError, errors.FileMetadataError))
        raise DownloadError(
            f"Cannot fetch {what}: {_reason(error, file)}", unreachable=unreachable
        ) from error


def _reason(error: Exception, file: HubFile) -> str:
    host = constants.ENDPOINT
    match error:
        case errors.GatedRepoError():
            return (
                f"{file.repo} is gated. Accept its terms at {host}/{file.repo}, "
                "then run `hf auth login` or set HF_TOKEN."
            )
        case errors.RepositoryNotFoundError():
            return f"{host} has no repo {file.repo}. Check the name; a private repo needs HF_TOKEN."
        case errors.HfHubHTTPError() if error.response.status_code != 511:
            status = error.response.status_code
            if status == 404:
                return f"{file.repo} has no file {file.path} on {host} (HTTP 404). Check the model's name."
            if status == 429 or status >= 500:
                return f"{host} is busy or down (HTTP {status}). Try again later."
            return f"{host} refused {file.repo} (HTTP {status}). Check your proxy, HF_ENDPOINT and HF_TOKEN."
        case errors.FileMetadataError() | errors.HfHubHTTPError() | httpx.TooManyRedirects():
            return (
                f"{host} answered with a web page, not the file. "
                "If this network has a sign-in page, open a browser and sign in."
            )
        case httpx.TimeoutException():
            return (
                f"{host} did not answer in {_timeout():g} s. "
                f"Check the connection, or raise {TIMEOUT.name} if it is slow."
            )
        case httpx.HTTPError():
            return f"{host} cannot be reached ({error}). Check the connection, your proxy and HF_ENDPOINT."
        case EOFError():
            return f"the download of {file.path} was cut off at {error}. Run it again to resume."
        case OSError(errno=errno.ENOSPC | errno.EDQUOT | errno.EFBIG):
            return f"the disk with {constants.HF_HUB_CACHE} is full. Make room, and run it again to resume."
    return f"{error}. Set HF_HOME to a folder that you can write to."
