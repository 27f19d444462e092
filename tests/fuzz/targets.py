"""What is fuzzed: bytes through one reader and the passes. They must be read, or refused with a message."""

import io
import zipfile
from collections import deque
from contextlib import suppress
from unittest.mock import patch

from engines.errors import RequestError
from engines.notices import Notices
from tts_cli.text import readers
from tts_cli.text.formats import FORMATS
from tts_cli.text.marks import Metadata
from tts_cli.text.passes.omissions import Omissions
from tts_cli.text.readers.programs import Program

OURS = [name for name, row in FORMATS.items() if not row.reader.startswith("calibre:")]
ARCHIVES = ("epub", "docx")  # a checksum would stop every change, so their members are fuzzed unpacked
NAMES = [*OURS, *(f"{name}-zip" for name in ARCHIVES)]
MEMBER = b"\n--member\n"


def unpacked(archive):
    with zipfile.ZipFile(archive) as files:
        return MEMBER.join(name.encode() + b"\n" + files.read(name) for name in files.namelist())


def packed(data):
    members = dict(member.partition(b"\n")[::2] for member in data.split(MEMBER))
    names = {name.decode("latin-1").replace("\0", "") or "-": content for name, content in members.items()}
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as files:
        for name, content in names.items():
            files.writestr(name, content)
    return archive.getvalue()


def read(name, data):
    """The input's length picks the options, and how it is cut. Returns whether it was read."""
    format = name.removesuffix("-zip")
    choice = len(data)
    data = packed(data) if name in ARCHIVES else data
    if not FORMATS[format].is_binary:
        data = data.decode(errors="ignore").encode()
    size = 61 if choice & 1 else 1 << 16
    blocks = (data[at : at + size] for at in range(0, len(data), size))
    omissions = Omissions(everything=bool(choice & 2))
    cast = {"HOST": "alba"} if choice & 4 else None
    with Notices().collecting(), patch.object(Program, "find", lambda self: None), suppress(RequestError):
        deque(readers.read(blocks, format, None, "input", Metadata(), omissions, cast), 0)
        return True
    return False
