"""`tts voices WORD...`, and the filters that it shares with `tts voices try`."""

import logging
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

from engines.errors import RequestError, suggest
from tts_cli.commands import overview
from tts_cli.commands.completion_hooks import Group, completer
from tts_cli.commands.console import print_rows
from tts_cli.commands.flags import options, read_settings, with_group_flags
from tts_cli.models import listings
from tts_cli.models.listings import Row
from tts_cli.models.search import GENDER, search, vocabulary

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

FILTERS = ("engine", "model", "lang", "on_disk")
log = logging.getLogger(__name__)
gender_option = click.option(
    "--gender", metavar="|".join(GENDER.choices), shell_complete=completer("genders"), help=GENDER.help
)


class SearchingGroup(Group):
    """A word that names no command begins a search, and so does `list`."""

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in self.commands:
            args = ["search", *(args[1:] if args[0] == "list" else args)]
        return super().resolve_command(ctx, args)

    def shell_complete(self, ctx: click.Context, incomplete: str) -> "list[CompletionItem]":
        commands = super().shell_complete(ctx, incomplete)
        return commands or completer("search_words")(ctx, search_voices.params[0], incomplete)


@click.command("search")
@click.argument("words", nargs=-1, metavar="[WORD]...", shell_complete=completer("search_words"))
@gender_option
@options(*FILTERS, "all", "settings")
def search_voices(words: tuple[str, ...], **flags: Any) -> None:
    """List the voices that have every WORD. `search` may be left out.

    A WORD is a language, an accent, a gender, an engine, or part of a name or note.
    """
    print_voices(words, flags)


def print_voices(words: Sequence[str], flags: dict[str, Any]) -> None:
    settings = read_settings(flags)
    rows = matching(list(listings.voices(settings.typed)), words, flags)
    if not words and overview.is_wanted(with_group_flags(flags), settings):
        return overview.print_voices(rows)
    columns = ["name", "engine", "language", "licence", "on_disk", "gender", "note"]
    is_narrowed = words or settings.typed.keys() & {"engine", "model", "lang"}
    if is_narrowed and any(row["card"] for row in rows):
        columns.append("card")  # too wide for the whole list
    print_rows(rows, columns, settings.get("json"))


def matching(rows: list[Row], words: Sequence[str], flags: dict[str, Any]) -> list[Row]:
    """Words that find nothing are refused, as they may be a command that was mistyped."""
    flags = with_group_flags(flags)
    gender = flags["gender"]
    found = search(rows, words)
    if words and not found:
        raise RequestError(_why_none(rows, words))
    if flags["on_disk"]:
        found = [row for row in found if row["on_disk"]]
    kept = search(found, gender=gender)
    unstated = sum(not row["gender"] for row in found)
    if gender and unstated:
        log.info("--gender leaves out %s with no published gender.", count_voices(unstated))
    return kept


def count_voices(number: int) -> str:
    return "1 voice" if number == 1 else f"{number} voices"


def _why_none(rows: list[Row], words: Sequence[str]) -> str:
    unknown = next((word for word in words if not search(rows, [word])), None)
    if unknown is None:
        return f"No voice has all of {' '.join(words)[:80]!r}. Leave a word out."
    if search(listings.voices({}), [unknown]):
        return f"The voices that match {unknown[:80]!r} are ruled out by the flags. Leave one out."
    parent = click.get_current_context().parent
    commands = parent.command.commands if parent and isinstance(parent.command, click.Group) else {}
    names = [word for word in vocabulary(rows) if len(word) > 2]  # any word is near to some language's code
    advice = suggest(unknown[:80], [*commands, *names])
    return f"No voice matches {unknown[:80]!r}.{advice} `tts voices` lists them all."
