"""Bring one file into the Hugging Face cache, going on from where an earlier run stopped.

The hub's client throws away what an interrupted download had, and Xet cannot go on at all. So a file comes by
plain HTTP into a partial file of ours, unless it is small enough to be risked on Xet, which is quicker.
"""

import hashlib
import logging
from pathlib import Path
from typing import Any

from huggingface_hub import HfFileMetadata, errors, file_download, hf_hub_download, hf_hub_url
from huggingface_hub.utils import WeakFileLock, build_hf_headers  # type: ignore[attr-defined]
from tqdm import tqdm

from engines import notices
from engines.contract import HubFile
from engines.errors import DownloadError
from engines.storage import hub

LARGEST_BY_XET = 256 * 10**6  # bytes
log = logging.getLogger(__name__)


def url_of(file: HubFile) -> str:
    return hf_hub_url(file.repo, file.path, revision=file.revision)


def _blob(file: HubFile, remote: HfFileMetadata) -> Path:
    """The name comes from the network, and so is kept within the folder."""
    return hub.repo_folder(file.repo) / "blobs" / Path(str(remote.etag)).name


def _partial(blob: Path) -> Path:
    return blob.with_name(blob.name + hub.PARTIAL)


def bytes_wanted(file: HubFile, remote: HfFileMetadata) -> int:
    blob = _blob(file, remote)
    held = _partial(blob).stat().st_size if _partial(blob).exists() else 0
    return 0 if blob.exists() else max(0, (remote.size or 0) - held)


def transfer(file: HubFile, remote: HfFileMetadata, progress: tqdm) -> None:
    blob = _blob(file, remote)
    suits_xet = remote.xet_file_data and (remote.size or 0) <= LARGEST_BY_XET and not _partial(blob).exists()
    if suits_xet and file_download.is_xet_available():  # type: ignore[attr-defined]
        done = progress.n
        try:
            _check(file, remote, _by_client(file, progress))
            return
        except Exception as error:  # Xet raises several kinds, and its servers are often blocked
            notices.inform(
                "download", f"The transfer of {file.path} by Xet failed, so it comes by plain HTTP."
            )
            log.debug("%s", error)
            progress.update(done - progress.n)
    is_new = _by_http(file, remote, blob, progress)
    path = _by_client(file, progress)  # which finds the blob, and links it into the snapshot
    if is_new and not path.is_symlink():
        blob.unlink(missing_ok=True)  # where there are no links, it was copied


def _by_client(file: HubFile, progress: tqdm) -> Path:
    try:
        return Path(
            hf_hub_download(file.repo, file.path, revision=file.revision, tqdm_class=share_of(progress))
        )
    except errors.LocalEntryNotFoundError as error:
        raise error.__cause__ or error from None


def _by_http(file: HubFile, remote: HfFileMetadata, blob: Path, progress: tqdm) -> bool:
    """Whether this made the blob. Of several processes, one does and the others wait."""
    partial = _partial(blob)
    lock = hub.lock_of(partial)
    for folder in (blob.parent, lock.parent):
        folder.mkdir(parents=True, exist_ok=True)
    with WeakFileLock(lock):
        if blob.exists() or hub.locate(file):
            return False
        with partial.open("ab") as content:
            if content.tell() > (remote.size or 0):
                content.seek(content.truncate(0))
            file_download.http_get(
                url_of(file),
                content,
                resume_size=content.tell(),
                headers=build_hf_headers(),
                expected_size=remote.size,
                tqdm_class=share_of(progress),
            )
        _check(file, remote, partial)
        partial.replace(blob)
    return True


def _check(file: HubFile, remote: HfFileMetadata, path: Path) -> None:
    """The hub's ETag is the SHA-256 of a large file, and git's SHA-1 of a small one. A mirror's may be neither."""
    etag = remote.etag or ""
    if len(etag) not in (40, 64):
        return
    digest = hashlib.sha256() if len(etag) == 64 else hashlib.sha1(b"blob %d\0" % path.stat().st_size)
    with path.open("rb") as content:
        if hashlib.file_digest(content, lambda: digest).hexdigest() == etag:
            return
    if path == hub.locate(file):
        hub.remove([file])
    else:
        path.unlink()
    raise DownloadError(f"{file.path} arrived damaged (its checksum is wrong). Run it again.")


def share_of(progress: tqdm) -> Any:
    class Share(tqdm):  # type: ignore[misc]
        """Stands in for the library's bars for one file, and moves ours."""

        def __init__(self, **options: Any) -> None:
            super().__init__(total=options.get("total"), disable=True)

        def update(self, count: int = 1) -> None:
            progress.update(count)

        def update_transfer(self, count: int) -> None:
            """The same bytes as they cross the network, for which Xet would open a second bar."""

        def set_transfer_postfix_str(self, text: str, refresh: bool) -> None:
            """And their speed."""

    return Share
