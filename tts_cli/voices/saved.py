"""Saved voices. Each is one zip file, which is also what `tts voices export` writes:

voice.json            the version, and the fields of `SavedVoice` after `path`
clip.wav              the source clip, so that any cloning model can use the voice
encoding.safetensors  what the recorded model made of the clip
voice-file            in place of those two, for a voice that came in an engine's own format

A voice that is only a description, as Parler's are, has voice.json alone. That came with version 2, and
the other kinds are still written as version 1, so that an older tts can take them.
"""

import json
import re
import unicodedata
import zipfile
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import cast

from engines import notices
from engines.errors import RequestError, TtsError, suggest
from engines.machine import folder
from engines.storage import derived
from engines.storage.atomic import replacing, sweep

VERSION = 2
SUFFIX = ".ttsvoice"
RECORD, CLIP, ENCODING, VOICE_FILE = "voice.json", "clip.wav", "encoding.safetensors", "voice-file"
LARGEST_PART = 256 * 2**20


@dataclass(frozen=True)
class SavedVoice:
    path: Path
    engine: str
    model: str
    language: str
    weights: str  # a fingerprint of the weights that made the encoding
    transcript: str | None = None
    instruct: str | None = None
    is_described: bool = False  # it is `instruct` alone, which its model is given each time

    @property
    def name(self) -> str:
        return self.path.stem

    @property
    def has_clip(self) -> bool:
        with zipfile.ZipFile(self.path) as archive:
            return CLIP in archive.namelist()

    def voice_file(self) -> Path:
        """For a voice with no clip: its file, unpacked."""

        def unpack(target: Path) -> None:
            target.write_bytes(read_whole(self.path)[1][VOICE_FILE])

        return derived.cached(self.path, "file", "1", unpack, lambda path: path.resolve(strict=True))


def _home() -> Path:
    return folder("data") / "voices"


def _fold(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def path_for(name: str) -> Path:
    """Where a voice of this name is, in any letter case, or would be."""
    name = unicodedata.normalize("NFC", name)
    if not re.fullmatch(r"\w([\w -]{0,48}\w)?", name) or re.fullmatch(
        r"(?i)con|prn|aux|nul|(com|lpt)\d", name
    ):
        raise RequestError(f"{name!r} cannot name a voice. Use up to 50 letters, digits, spaces, - and _.")
    return _stored(name) or _home() / (name + SUFFIX)


def _stored(name: str) -> Path | None:
    return next((path for path in _home().glob(f"*{SUFFIX}") if _fold(path.stem) == _fold(name)), None)


def find(name: str) -> SavedVoice | None:
    path = _stored(name)
    return read(path) if path else None


def names() -> list[str]:
    return sorted(path.stem for path in _home().glob(f"*{SUFFIX}"))


def require(name: str) -> Path:
    path = _stored(name)
    if not path:
        raise RequestError(f"There is no saved voice {name!r}.{suggest(name, names())} See `tts voices`.")
    return path


def everything() -> Iterator[SavedVoice]:
    for name in names():
        try:
            yield read(_home() / (name + SUFFIX))
        except TtsError as error:
            notices.warn("setup", str(error))


def _read_parts(path: Path, *wanted: str) -> dict[str, bytes]:
    try:
        with zipfile.ZipFile(path) as archive:
            parts = [part for part in archive.infolist() if part.filename in wanted]
            if any(part.file_size > LARGEST_PART for part in parts):
                raise ValueError("a part is too large")
            return {part.filename: archive.read(part) for part in parts}
    except Exception as error:  # zipfile passes on whatever its decompressors raise
        raise _damaged(path, error) from error


def _damaged(path: Path, error: object) -> TtsError:
    return TtsError(f"The voice {path} is damaged ({error}). Add it again with `tts voices add --force`.")


def read(path: Path) -> SavedVoice:
    try:
        record = json.loads(_read_parts(path, RECORD)[RECORD])
        if record["version"] > VERSION:
            raise TtsError(
                f"The voice {path} has version {record['version']}, from a newer tts. Upgrade tts."
            )
        values = {field.name: record.get(field.name, field.default) for field in fields(SavedVoice)[1:]}
        for field in fields(SavedVoice)[1:]:
            if not isinstance(values[field.name], cast(type, field.type)):
                raise ValueError(f"no {field.name}")
        if values["is_described"] and not values["instruct"]:
            raise ValueError("no instruct")
        return SavedVoice(path, **values)
    except (ValueError, LookupError, TypeError) as error:
        raise _damaged(path, error) from error


def read_whole(path: Path) -> tuple[SavedVoice, dict[str, bytes]]:
    """The voice and its parts, with every checksum tested."""
    voice, parts = read(path), _read_parts(path, CLIP, ENCODING, VOICE_FILE)
    if not voice.is_described and not {CLIP, VOICE_FILE} & parts.keys():
        raise _damaged(path, "it holds no clip")
    return voice, parts


def check_free(path: Path, force: bool) -> None:
    if path.exists() and not force:
        raise RequestError(
            f"{path.stem} already exists, at {path}. Choose another name, or replace it with --force."
        )


def write(voice: SavedVoice, parts: Mapping[str, bytes], *, force: bool) -> None:
    from filelock import FileLock

    record = {"version": VERSION, **asdict(voice)}
    del record["path"]
    if not voice.is_described:
        record["version"] = 1
        del record["is_described"]
    try:
        voice.path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(voice.path.with_name(".lock")):
            sweep(voice.path.parent)
            check_free(path_for(voice.name), force)
            with replacing(voice.path) as draft, zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED) as archive:
                archive.writestr(RECORD, json.dumps(record, indent=1))
                for name, content in parts.items():
                    archive.writestr(name, content)
    except OSError as error:
        raise TtsError(f"Cannot save {voice.path}: {error.strerror}. Make room, or set TTS_HOME.") from error
