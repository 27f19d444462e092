"""The takes of a run to a file: in OUT.partial/ until it succeeds, or for good in OUT.takes/ with --keep.

state.json       the version, the seed, and the try that each failed or redone segment starts from (state.py)
<key>.take       a segment as the engine made it (packing.py). Version 1 had <key>.f32 and <key>.heard
recording*       where each take is in the recording, if they are kept (output/placements.py)
incomplete-*     a recording that lacks a segment
lock             held by the one run that may write kept takes

A warm call imports this file, so it is light.
"""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from engines import notices
from engines.storage.atomic import affixed

TAKES = (".take", ".f32")


class Variant(NamedTuple):
    """Which try at a segment a take is."""

    attempt: int = 0  # decides its seed
    cut: int = 0  # which way of cutting it in two, from 1; or 0 if it is spoken whole


class TakeId(NamedTuple):
    key: str
    attempt: int
    cut: int


class Placement(NamedTuple):
    """A segment in a finished recording."""

    start: float  # seconds
    written: str
    spoken: str
    key: str
    attempt: int
    cut: int


def folder_for(output: Path, keep: bool | None = None) -> Path:
    """By default, the one that a run to this output would use."""
    keep = is_kept(output) if keep is None else keep
    output = output.resolve() if output.name in ("", "..") else output
    return output.with_name(affixed(output.name, suffix=".takes" if keep else ".partial"))


def is_kept(output: Path) -> bool:
    return folder_for(output, keep=True).is_dir()


def takes_in(folder: Path) -> list[Path]:
    return [path for path in folder.glob("*") if path.suffix in TAKES]


def note_if_empty(output: Path) -> None:
    """For a run with --resume."""
    if not takes_in(folder_for(output)):
        notices.warn(
            "resume", f"Nothing is stored in {folder_for(output)}, so --resume starts from the beginning."
        )


def make_private(folder: Path) -> None:
    """What it holds may be of a recording that others cannot read."""
    folder.mkdir(0o700, exist_ok=True)
    with suppress(OSError):  # a disk without permissions
        folder.chmod(0o700)
