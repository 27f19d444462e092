import logging
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import click

from engines.errors import RequestError
from engines.storage.atomic import check_writable, replacing
from tts_cli.commands.completion_hooks import completer
from tts_cli.commands.flags import only_once, options, read_settings
from tts_cli.commands.input import open_input
from tts_cli.config.options import FORMATS
from tts_cli.config.reading import with_chapters
from tts_cli.text import formats, play

log = logging.getLogger(__name__)


@click.command()
@click.argument("files", nargs=-1, required=True, metavar="FILE...", shell_complete=completer("files"))
@only_once("-o", "--output", metavar="FILE", help="A new text file; by default, stdout.")
@options("cast", "lang", "input_format", "encoding", "everything", "chapters")
def script(files: tuple[str, ...], **flags: Any) -> None:
    """Write a text as a play, to correct and then speak.

    \b
      tts script book.epub -o script.txt
      tts synth -f script.txt --dialogue-voice john --cast Ahab=bm_george -o book.m4b

    Each line opens with who speaks it: NARRATOR, a name that the text gives, or else DIALOGUE.
    With --cast, a character has the name that the cast gives them. No model is loaded.
    """
    settings = with_chapters(read_settings(flags).with_typed(verbatim=False), flags["chapters"])
    if "json" in settings.typed:
        raise RequestError("A script is text. For JSON, give it to `tts synth --dry-run --json -f`.")
    path = _new_file(flags["output"]) if flags["output"] not in (None, "-") else None
    source = open_input((), files, settings.with_typed(dialogue_voice="default", labels_all=True))
    lines = play.lines(source.pieces, source.metadata)
    if path:
        _write(lines, path)
        log.info("Wrote %s.", path)
    else:
        for line in lines:
            click.echo(line.encode(errors="replace"))


def _new_file(name: str) -> Path:
    """A file that is there may hold hours of corrections."""
    path = Path(name)
    if not name or os.path.isdir(name) or name.endswith(("/", os.sep)):
        raise RequestError(f"-o takes a file's name, such as {path / 'script.txt'}.")
    if path.suffix[1:].lower() in FORMATS or formats.named_by(name) not in (None, "text", "markdown"):
        raise RequestError(f"A script is plain text. Name it {path.with_suffix('.txt')}.")
    if os.path.lexists(path):
        raise RequestError(f"{path} exists, and may hold your corrections. Delete it, or give -o a new name.")
    try:
        check_writable(path)
    except OSError as error:
        raise RequestError(f"Cannot write {path}: {error.strerror}.") from error
    return path


def _write(lines: Iterable[str], path: Path) -> None:
    with (
        replacing(path, lambda _: _new_file(str(path))) as draft,
        draft.open("w", encoding="utf-8", errors="replace") as file,
    ):
        file.writelines(f"{line}\n" for line in lines)
