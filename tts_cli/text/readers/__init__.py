"""Each reader turns one format into pieces of plain text, with marks among them."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import chain

from engines.errors import RequestError
from tts_cli.text import formats
from tts_cli.text.decode import decode
from tts_cli.text.document import Document
from tts_cli.text.formats import FORMATS, VERBATIM, InputFormat
from tts_cli.text.marks import Metadata, Piece
from tts_cli.text.passes import (
    apparatus,
    chapters,
    directives,
    glosses,
    gutenberg,
    language_runs,
    scenes,
    superscripts,
    turns,
)
from tts_cli.text.passes.labels import Dialogue, Labels
from tts_cli.text.passes.omissions import Found, Omissions
from tts_cli.text.passes.places import Places
from tts_cli.text.readers import plain, script
from tts_cli.text.readers.ssml import root


def read(
    blocks: Iterator[bytes],
    format: str | None,
    encoding: str | None,
    name: str,
    metadata: Metadata,
    omissions: Omissions | None = None,
    cast: Mapping[str, str] | None = None,
    dialogue: Dialogue | None = None,
) -> Iterator[Piece]:
    """`omissions` decides whether asides are spoken, and counts those that are not.

    `cast` gives the voice for each speaker's label, and `dialogue` that of the quotations.
    """
    first = next(blocks, b"")
    blocks = chain([first], blocks)
    format = format or formats.opened_by(first)
    document = _document(name, metadata, cast)
    if format in FORMATS and FORMATS[format].is_binary:
        row = FORMATS[format]
        return _finished(row.load_reader()(blocks, document), row, document, omissions, dialogue)
    pieces = decode(blocks, name, encoding)
    start = next(pieces, "")
    if not format:
        format = formats.opened_by(start) or "text"
        document = replace(document, is_guessed=True)
    return _read_text(chain([start], pieces), format, document, omissions, dialogue)


def read_text(
    pieces: Iterable[str],
    format: str,
    name: str,
    metadata: Metadata,
    omissions: Omissions | None = None,
    cast: Mapping[str, str] | None = None,
    dialogue: Dialogue | None = None,
) -> Iterator[Piece]:
    return _read_text(pieces, format, _document(name, metadata, cast), omissions, dialogue)


def _document(name: str, metadata: Metadata, voices: Mapping[str, str] | None) -> Document:
    cast = Labels(voices or {}, name)
    return Document(name, metadata, cast, Places(name, cast))


def _read_text(
    pieces: Iterable[str],
    format: str,
    document: Document,
    omissions: Omissions | None,
    dialogue: Dialogue | None,
) -> Iterator[Piece]:
    if format == VERBATIM:
        return iter(pieces)
    row = FORMATS[format]
    if row.is_binary:
        raise RequestError(f"{row.title} is a kind of file, not of text. Give the file with -f.")
    text = plain.unix_lines(pieces, document.places.watcher(document.name))
    is_script, text = script.peek(text)
    if is_script:
        return _selected(script.read(text, document, dialogue), document, omissions or Omissions())
    return _finished(_found(text, row, document), row, document, omissions, dialogue)


def _found(text: Iterator[str], row: InputFormat, document: Document) -> Iterator[Found]:
    if row.yields_to_ssml:
        is_ssml, text = root.peek(text)
        if is_ssml:
            row = FORMATS["ssml"]
            document = replace(document, is_guessed=True)
    yield from row.load_reader()(text, document)


def _finished(
    found: Iterator[Found],
    row: InputFormat,
    document: Document,
    omissions: Omissions | None,
    dialogue: Dialogue | None,
) -> Iterator[Piece]:
    """The steps that every format shares."""
    omissions = omissions or Omissions()
    found = gutenberg.marked(found, document.metadata)
    found = apparatus.marked(found, is_whole=row.limit is not None)
    pieces = omissions.apply(chapters.numbered(found))
    pieces = omissions.apply(glosses.marked(superscripts.with_note_marks(pieces)))
    pieces = scenes.marked(directives.with_marks(pieces, document.places))
    pieces = turns.with_turns(pieces, document, is_prose=dialogue is not None)
    if dialogue:
        from tts_cli.text.passes.dialogue.voices import with_voices

        pieces = with_voices(pieces, document, dialogue)
    return _selected(pieces, document, omissions)


def _selected(pieces: Iterator[Piece], document: Document, omissions: Omissions) -> Iterator[Piece]:
    if omissions.selection and not omissions.is_one_of_several:
        pieces = chapters.selected(pieces, omissions.selection, document.name)
    pieces = language_runs.joined(pieces)
    return plain.checked(pieces, document.name)
