import logging
from typing import Any

import click

from tts_cli.commands.completion_hooks import completer
from tts_cli.commands.console import print_rows
from tts_cli.commands.flags import options, read_settings
from tts_cli.commands.input import open_input
from tts_cli.config import contents
from tts_cli.text.length import duration_text

log = logging.getLogger(__name__)


@click.command()
@click.argument("files", nargs=-1, required=True, metavar="FILE...", shell_complete=completer("files"))
@options(*contents.OPTIONS)
def chapters(files: tuple[str, ...], **flags: Any) -> None:
    """List a document's chapters and their numbers.

    \b
      tts chapters book.epub

    --chapters takes the numbers. Several files are numbered on, as `-f A -f B` speaks them.
    The lengths are estimates. No model is loaded.
    """
    settings = contents.for_listing(read_settings(flags))
    rows = contents.rows(open_input((), files, settings), settings)
    if settings.get("json"):
        return print_rows(rows, (), as_json=True)
    readable = [row | {"length": duration_text(row["seconds"])} for row in rows]
    print_rows(readable, ("number", "length", "words", "included", "title"), as_json=False)
    total = sum(row["seconds"] for row in rows if row["included"])
    log.info("What is included takes about %s to say.", duration_text(total))
