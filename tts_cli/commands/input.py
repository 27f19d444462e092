"""The text of `synth` and `speak`: the arguments, the file or URL after -f, or stdin."""

import os
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, tee
from pathlib import Path

from engines import notices
from engines.errors import NoWordsError, RequestError
from tts_cli.config.reading import format_of, input_of, open_inputs, open_text
from tts_cli.config.settings import Settings
from tts_cli.pipeline.job import Seek
from tts_cli.text import formats
from tts_cli.text.decode import decode
from tts_cli.text.marks import Piece, VoiceChange
from tts_cli.text.sources import Input, Source, bytes_input, is_readable, is_regular_file

OTHER_DOCUMENTS = (".pdf", ".docx", ".rst", ".csv")
URL = re.compile(r"(?P<scheme>[a-z][a-z0-9+.-]+)://(?:[^/?#]*@)?(?P<rest>.*)", re.I | re.S)
LONGEST_NAME = 120  # characters of a URL in a message


def open_input(words: Sequence[str], files: Sequence[str], settings: Settings) -> Source:
    source = _open(words, files, settings)
    if settings.typed.keys() & {"cast", "dialogue_voice"}:
        return replace(source, rest=_reporting_unused(source, list(settings.typed.get("cast", ())), settings))
    return source


def reads_stdin(words: Sequence[str], files: Sequence[str]) -> bool:
    return "-" in files or not (files or words)


def document_name(files: Sequence[str]) -> str | None:
    """What another run would know these by, from any folder. None unless each is a file or a URL."""
    names = [file.strip() if URL.fullmatch(file.strip()) else os.path.realpath(file) for file in files]
    is_lasting = all(URL.fullmatch(name) or os.path.isfile(name) for name in names)
    return "\n".join(names) if names and is_lasting and "-" not in files else None


def seek_words(words: str, source: Source, settings: Settings) -> Seek:
    """For --from. What it reads of the source is still there afterwards."""
    if settings.get("verbatim"):
        raise RequestError("--verbatim speaks one segment, so it cannot go with --from. Leave one out.")
    from tts_cli.text.letters import find_words

    source.rest, ahead = tee(source.rest)
    return Seek(find_words(words, chain(source.head, ahead)))


def _open(words: Sequence[str], files: Sequence[str], settings: Settings) -> Source:
    if words and files:
        raise RequestError("Give the text either as TEXT or with -f, not both.")
    if len(words) == 1 and _is_document(words[0]):
        raise RequestError(f"{words[0]} is a file. To speak what it holds, use -f {words[0]}.")
    if words:
        text = " ".join(words)
        if any("\udc80" <= char <= "\udcff" for char in text):  # bytes that the locale could not decode
            text = "".join(decode([os.fsencode(text)], "TEXT", settings.get("encoding")))
        return open_text(text, settings)
    if not files and (sys.stdin is None or sys.stdin.isatty()):
        raise RequestError('There is nothing to say. Give TEXT, -f FILE, or pipe text in: tts speak "Hello."')
    if files.count("-") > 1:
        raise RequestError("-f - is given twice, and stdin can be read once. Leave one out.")
    inputs = [_input(file, settings) for file in files or ["-"]]
    try:
        return open_inputs(inputs, settings)
    except NoWordsError as error:
        page = inputs[0]
        if len(inputs) > 1 or page.format != "html" or not URL.fullmatch(page.name):
            raise
        from tts_cli.commands.web import SAVE_IT

        raise NoWordsError(
            f"{page.name} has no words to speak, perhaps until its scripts run. {SAVE_IT}"
        ) from error


def _input(file: str, settings: Settings) -> Input:
    url = URL.fullmatch(file.strip())
    if url:
        return _fetched(url, settings)
    try:  # a later file is not opened until the earlier ones have been read
        if file != "-":
            os.stat(file)
    except OSError as error:
        if file.startswith("www."):
            raise RequestError(f"There is no file {file}. For a web page, give https://{file}.") from error
        raise RequestError(f"Cannot read {file}: {error.strerror}.") from error
    return input_of(file, settings)


def _fetched(url: re.Match[str], settings: Settings) -> Input:
    name = f"{url['scheme']}://{url['rest']}"  # without a password
    if len(name) > LONGEST_NAME:
        name = name[:LONGEST_NAME] + "..."
    if url["scheme"].lower() not in ("http", "https"):
        raise RequestError(f"Cannot fetch {name}: only http and https are fetched. Give a file by its path.")
    if settings.get("offline"):
        cause = next(layer.label("offline") for layer in settings.layers if "offline" in layer.values)
        raise RequestError(f"{cause} forbids fetching {name}. Leave it out, or give a saved copy to -f.")
    from tts_cli.commands import web

    download = web.fetch(url[0], name)
    format = format_of(settings, found=download.format)
    encoding = settings.typed.get("encoding") or download.encoding or settings.get("encoding")
    return bytes_input(download.data, name, format, encoding)


def _is_document(word: str) -> bool:
    has_extension = formats.named_by(word) or Path(word).suffix.lower() in OTHER_DOCUMENTS
    return bool(has_extension) and os.path.isfile(word)


def _reporting_unused(source: Source, labels: list[str], settings: Settings) -> Iterator[Piece]:
    """The rest of the text, and at its end a warning for each of `labels` that never spoke."""
    unused = {label.casefold(): label for label in labels}
    lacks_quotations = settings.typed.get("dialogue_voice", "default") != "default"

    def note(piece: Piece) -> Piece:
        nonlocal lacks_quotations
        if isinstance(piece, VoiceChange) and piece.place.startswith(("--cast", "--dialogue-voice")):
            lacks_quotations = False
        if isinstance(piece, VoiceChange) and piece.label:
            unused.pop(piece.label.casefold(), None)
        return piece

    for piece in source.head:
        note(piece)
    yield from map(note, source.rest)
    if lacks_quotations:
        notices.warn("ignored", "--dialogue-voice was not used: the narrator has no quotation to give it.")
    also = ", and the text gives no quotation to that name" if settings.get("dialogue_voice") else ""
    for label in unused.values():
        notices.warn("ignored", f"--cast {label} was not used: no line opens with `{label}:`{also}.")


def stdin_is_slow() -> bool:
    """Whether a program is to write the text, and has not begun."""
    if sys.stdin is None or sys.stdin.isatty() or is_regular_file(0):
        return False
    with suppress(OSError):
        return not is_readable(0, 0.05)
    return True
