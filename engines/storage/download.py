"""Fetch files into the Hugging Face cache.

Around each transfer we give up early on a silent hub, check the disk, show one bar for all the files, and
explain what went wrong.
"""

import errno
import logging
import os
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

from huggingface_hub import (
    HfApi,
    HfFileMetadata,
    constants,
    errors,
    get_hf_file_metadata,
)
from huggingface_hub.utils import build_hf_headers, http_backoff, httpx  # type: ignore[attr-defined]
from tqdm import tqdm

from engines import notices
from engines.contract import HubFile, Setting
from engines.errors import DownloadError
from engines.shards import is_index
from engines.storage import hub
from engines.storage.hub import size_text
from engines.storage.transfer import bytes_wanted, transfer, url_of

T = TypeVar("T")
TIMEOUT = Setting("TTS_HUB_TIMEOUT", float, "Seconds to wait for the hub.", 8, (0.1, 3600))
BUSY = (429, 500, 502, 503, 504)
CHUNK = 2**18  # bytes; the bar moves, and a dropped transfer resumes, by whole chunks
USUAL_FILES = ("config.json", "model.safetensors")


def fetch(files: Sequence[HubFile], what: str, *, offline: bool = False, bar: bool = False) -> None:
    """Download `files`, announcing them as `what`."""
    _check_online(what, offline)
    indexes = [file for file in files if is_index(file.path)]
    if indexes:  # only they can say what else is needed
        _fetch(indexes, what, bar=False)
        files = hub.missing(files)
    if files:
        _fetch(files, what, bar=bar)


def _fetch(files: Sequence[HubFile], what: str, *, bar: bool) -> None:
    remotes = {}
    for file in files:
        with _calling(what, file):
            remotes[file] = _patiently(_describe, file)
    sizes = {(file.repo, remote.etag): bytes_wanted(file, remote) for file, remote in remotes.items()}
    total = sum(sizes.values())
    with _explained(what, files[0]):
        for repo in {file.repo for file in files}:
            hub.sweep(repo, keeps_resumable=True)
        _check_room(what, total)
    if total >= 1e6:
        notices.inform("download", f"Downloading {what} ({size_text(total)}).")
    is_shown = bar and total >= 1e6
    with tqdm(total=total, unit="B", unit_scale=True, leave=False, disable=not is_shown) as progress:
        for file, remote in remotes.items():
            with _calling(what, file):
                _download(file, remote, progress)


def list_repo(repo: str, *, offline: bool = False) -> None:
    """Ask the hub which files a repo holds, for `hub.contents`."""
    _check_online(repo, offline)
    file = HubFile(repo, USUAL_FILES[0], "main")
    with _calling(repo, file):
        hub.remember(repo, _patiently(_sizes, file))


def probe(file: HubFile, what: str) -> None:
    """Raise DownloadError unless the file could be fetched."""
    with _calling(what, file):
        _describe(file)


def _check_online(what: str, offline: bool) -> None:
    if offline or constants.HF_HUB_OFFLINE:
        cause = "--offline" if offline else "HF_HUB_OFFLINE"
        raise DownloadError(
            f"Cannot fetch {what}: it is not on disk, and {cause} forbids a download. Run it once online.",
            unreachable=True,
        )


def _timeout() -> float:
    return TIMEOUT.parse(os.environ.get(TIMEOUT.name) or TIMEOUT.default, TIMEOUT.name)


@contextmanager
def _calling(what: str, file: HubFile) -> Iterator[None]:
    """The library has no arguments for these settings. A program that embeds us gets its own back."""
    constants.HF_HUB_DISABLE_TELEMETRY = True  # or it tells the hub about torch and the calling program
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    ours = {
        "HF_HUB_ETAG_TIMEOUT": _timeout(),
        "HF_HUB_DOWNLOAD_TIMEOUT": _timeout(),
        "DOWNLOAD_CHUNK_SIZE": CHUNK,
    }
    theirs = {name: getattr(constants, name) for name in ours}
    vars(constants).update(ours)
    try:
        with _explained(what, file):
            yield
    finally:
        vars(constants).update(theirs)


def _patiently(ask: Callable[[HubFile], T], file: HubFile) -> T:
    """A silent hub fails at once. A busy one is waited for, as long as it asks."""
    try:
        return ask(file)
    except errors.HfHubHTTPError as error:
        if error.response.status_code not in BUSY:
            raise
        notices.inform(
            "download", f"{constants.ENDPOINT} is busy (HTTP {error.response.status_code}). Waiting for it."
        )
        refused = error.response.request
    http_backoff(
        "HEAD" if refused.method == "HEAD" else "GET",
        str(refused.url),
        headers=build_hf_headers(),
        timeout=_timeout(),
        follow_redirects=False,
        retry_on_exceptions=(),
        retry_on_status_codes=BUSY,
    )
    return ask(file)


def _describe(file: HubFile) -> HfFileMetadata:
    remote = get_hf_file_metadata(url_of(file), timeout=_timeout())
    if not (remote.commit_hash and remote.etag):
        raise errors.FileMetadataError
    return remote


def _sizes(file: HubFile) -> dict[str, int]:
    """Of every file in this one's repo, by path."""
    try:
        about = HfApi().model_info(file.repo, timeout=_timeout(), files_metadata=True)
    except ValueError as error:  # not JSON
        raise errors.FileMetadataError from error
    except errors.HfHubHTTPError as error:
        if error.response.status_code != 404 or isinstance(error, errors.RepositoryNotFoundError):
            raise
        _describe(file)  # a mirror that serves files, but no listings
        return dict.fromkeys(USUAL_FILES, 0)
    return {each.rfilename: each.size or 0 for each in about.siblings or ()}


def _check_room(what: str, needed: int) -> None:
    cache = hub.cache()
    cache.mkdir(parents=True, exist_ok=True)
    free = shutil.disk_usage(cache).free
    if free < needed:
        raise DownloadError(
            f"Cannot fetch {what}: the disk is too full. It needs {size_text(needed)}, and {cache} has "
            f"{size_text(free)} free. Make room, or set HF_HOME to a folder on another disk."
        )


def _download(file: HubFile, remote: HfFileMetadata, progress: tqdm) -> None:
    try:
        transfer(file, remote, progress)
    except httpx.TransportError as error:
        raise EOFError from error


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
        case errors.EgressLimitError():
            return f"your account has used up its downloads from {host}. Try again later."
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
            return f"the download of {file.path} was cut off each time it was tried. Run it again to go on from there."
        case OSError(errno=errno.ENOSPC | errno.EDQUOT | errno.EFBIG):
            return f"the disk with {constants.HF_HUB_CACHE} is full. Make room, and run it again."
        case OSError(errno=None):  # the library's own, such as for a file of another size than announced
            return f"{file.path} did not arrive whole ({str(error).splitlines()[0]}). Run it again."
    return f"{error}. Set HF_HOME to a folder that you can write to."
