"""Kindle books and FB2, which Calibre turns into an EPUB for us."""

import tempfile
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

from engines.errors import RequestError
from tts_cli.text.document import Document
from tts_cli.text.formats import FORMATS, InputFormat
from tts_cli.text.marks import Metadata
from tts_cli.text.passes.omissions import Found
from tts_cli.text.readers import epub, plain, spool
from tts_cli.text.readers.programs import Program, last_words

CALIBRE = Program(
    "ebook-convert",
    "Calibre",
    debian="calibre",
    homebrew="--cask calibre",
    winget="calibre.calibre",
    folders=("/Applications/calibre.app/Contents/MacOS", r"C:\Program Files\Calibre2"),
)
LONGEST_RUN = 300  # seconds
STEM = "tts-input"  # of our copy, so that Calibre never sees the file's own name
UNKNOWN = "Unknown"  # what Calibre gives a book that has no title or author
OPTIONS = ("--no-default-epub-cover", "--flow-size=0")
FB2_OPTIONS = ("--no-inline-fb2-toc",)


def read_mobi(blocks: Iterable[bytes], document: Document) -> Iterator[Found]:
    return _read(blocks, document, FORMATS["mobi"])


def read_fb2(blocks: Iterable[bytes], document: Document) -> Iterator[Found]:
    return _read(blocks, document, FORMATS["fb2"])


def _read(blocks: Iterable[bytes], document: Document, row: InputFormat) -> Iterator[Found]:
    if not CALIBRE.find():
        raise RequestError(
            f"{document.name} is {row.title}, which needs Calibre's {CALIBRE.name}. "
            f"Install it: {CALIBRE.install_command}"
        )
    with tempfile.TemporaryDirectory(prefix="tts-") as folder:
        source = Path(folder, STEM + row.extensions[0])
        with source.open("wb") as file:
            spool.copy(blocks, file, row, document.name)
        with _converted(source, document.name, row).open("rb") as book:
            for found in epub.read(iter(partial(book.read, plain.BLOCK), b""), document):
                _forget_placeholders(document.metadata)
                yield found


def _converted(source: Path, name: str, row: InputFormat) -> Path:
    """Calibre keeps its settings and its scraps in our folder, and so runs none of the user's plug-ins."""
    book = source.with_suffix(".epub")
    variables = {
        f"CALIBRE_{kind}": str(source.parent) for kind in ("CONFIG_DIRECTORY", "CACHE_DIRECTORY", "TEMP_DIR")
    }
    variables |= {"CALIBRE_OVERRIDE_LANG": "en", "QT_QPA_PLATFORM": "offscreen"}
    options = OPTIONS + FB2_OPTIONS if row.name == "fb2" else OPTIONS
    result = CALIBRE.run([str(source), str(book), *options], name, seconds=LONGEST_RUN, variables=variables)
    if result.returncode == 0 and book.is_file():
        return book
    if b"DRM" in result.stderr:
        raise RequestError(f"{name} is locked with DRM. Use a copy without it.")
    raise RequestError(f"Calibre cannot read {name} as {row.title} ({last_words(result)}). Get a fresh copy.")


def _forget_placeholders(metadata: Metadata) -> None:
    metadata.epub = None
    if metadata.title in (STEM, UNKNOWN):
        metadata.title = None
    if metadata.author == UNKNOWN:
        metadata.author = None
