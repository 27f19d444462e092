import logging
import shutil
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from engines import languages, notices
from engines.errors import RequestError
from engines.storage import atomic
from tts_cli.commands.completion_hooks import completer
from tts_cli.commands.console import model_store, print_json, print_rows, private_stdout, shows_bars
from tts_cli.commands.flags import only_once, options, read_settings
from tts_cli.commands.input import open_input
from tts_cli.config.reading import with_chapters
from tts_cli.config.settings import Settings
from tts_cli.models.fetch import Fetcher
from tts_cli.pipeline.job import Job
from tts_cli.pipeline.runner import Runner
from tts_cli.planning.plan import Plan
from tts_cli.text import lexicon
from tts_cli.text.decode import decode
from tts_cli.text.guesses import Guess, guesses, template
from tts_cli.text.sources import Source, blocks, from_text

SCREENFUL = 20  # words, which leaves room on 24 lines
COLUMNS = ("word", "count", "phonemes", "context")
CHOOSING = ("voice", "lang", "engine", "model", "lexicon")
Found = tuple[Guess, Plan]  # with the voice that would say it
log = logging.getLogger(__name__)


@click.command()
@click.argument("files", nargs=-1, required=True, metavar="FILE...", shell_complete=completer("files"))
@only_once("-o", "--output", metavar="FILE", help="Write a lexicon to fill in, or add to one.")
@click.option("--play", is_flag=True, help="Say each word as it is listed.")
@options("all", *CHOOSING, "audio_device", "input_format", "encoding", "everything", "chapters")
def words(files: tuple[str, ...], output: str | None, play: bool, **flags: Any) -> None:
    """List the words that a voice would have to guess.

    \b
      tts words book.epub
      tts words book.epub -v af_heart --play
      tts words book.epub -o lexicon.txt

    The commonest come first, with the phonemes that Piper or Kokoro would use. Words that your lexicon or
    the document itself pronounces are left out. In languages other than English, it lists the names.
    """
    settings = with_chapters(read_settings(flags), flags["chapters"]).with_typed(verbatim=False, verify=False)
    if play and output:
        raise RequestError("--play cannot go with -o. Listen first, or write the lexicon first.")
    if flags["audio_device"] and not play:
        raise RequestError("--audio-device is for --play. Add that, or leave it out.")
    if output == "-":
        raise RequestError("-o takes the name of a lexicon file. Leave it out to print the words.")
    target = Path(output).expanduser().resolve() if output else None
    existing = _existing(target, output) if target and output else ""
    entries = lexicon.parse(existing, f"-o {output}")
    found = _found(open_input((), files, settings), settings, entries)
    as_json = settings.get("json", False)
    is_whole = flags["all"] or as_json or output or not sys.stdout.isatty()
    shown = found if is_whole else found[:SCREENFUL]
    if target:
        _write(target, existing, [guess for guess, _ in found])
    if play:
        _play(shown, settings)
    elif as_json or not target:
        _print([guess for guess, _ in shown], as_json)
    if len(shown) < len(found):
        log.info("%s more. --all lists them, and -o FILE writes a lexicon.", f"{len(found) - len(shown):,}")
    elif not found:
        log.info("No word was found that the voice would have to guess.")


def _existing(target: Path, name: str) -> str:
    if target.exists() and not target.is_file():
        raise RequestError(f"-o {name} is not a file. Name a lexicon, such as lexicon.txt.")
    try:
        atomic.check_writable(target)
    except OSError as error:
        raise RequestError(f"Cannot write {name}: {error.strerror}.") from error
    return "".join(decode(blocks(str(target)), f"-o {name}")) if target.exists() else ""


def _found(source: Source, settings: Settings, entries: dict[str, str]) -> list[Found]:
    cast = Runner(Job(settings, source), model_store(), Fetcher(is_dry=True)).cast
    found: list[Found] = []
    for role, pieces in cast.by_role(source.pieces).items():
        plan = role.plan
        Fetcher().download(plan.choice.model.preflight, plan.choice, offline=plan.request.offline)
        phonemizer = role.phonemizer()
        _say_limits(str(role), role.language, has_phonemes=bool(phonemizer))
        guess = phonemizer.guess if phonemizer else None
        own = guesses(pieces, role.language, {**plan.lexicon, **entries}, role.say, guess)
        found += [(each, plan) for each in own]
    return _merged(found)


def _merged(found: Sequence[Found]) -> list[Found]:
    """The commonest first. A word that several voices say goes with the one that says it most."""
    merged: dict[str, Found] = {}
    for guess, plan in sorted(found, key=lambda pair: -pair[0].count):
        first, speaker = merged.get(guess.word.lower(), (replace(guess, count=0), plan))
        merged[guess.word.lower()] = replace(first, count=first.count + guess.count), speaker
    return sorted(merged.values(), key=lambda pair: -pair[0].count)


def _say_limits(voice: str, language: str, *, has_phonemes: bool) -> None:
    if not has_phonemes:
        message = f"{voice} has no phonemes to show. --play says each word, and a respelling corrects it."
        notices.inform("voice", message)
    if language != "en":
        name = languages.name_of(language) if language else "this language"
        message = (
            f"There is no dictionary of {name} here, so only the words that always have a capital are listed."
        )
        notices.inform("input", message)


def _print(found: Sequence[Guess], as_json: bool) -> None:
    rows = [_row(guess, as_json) for guess in found]
    if rows and not as_json and sys.stdout.isatty():
        used = sum(max(len(name), *(len(str(row[name])) for row in rows)) + 2 for name in COLUMNS[:-1])
        room = max(20, shutil.get_terminal_size().columns - used)
        rows = [row | {"context": _shortened(row["context"], row["word"], room)} for row in rows]
    print_rows(rows, COLUMNS, as_json)


def _row(guess: Guess, as_json: bool) -> dict[str, Any]:
    row = {name: getattr(guess, name) for name in COLUMNS}
    return row | {"phonemes": f"/{guess.phonemes}/"} if guess.phonemes and not as_json else row


def _shortened(context: str, word: str, room: int) -> str:
    """It loses whole words, from the side that has more."""
    parts = context.split()
    at = next((at for at, part in enumerate(parts) if word.lower() in part.lower().replace("’", "'")), 0)
    while len(parts) > 1 and len(" ".join(parts)) > room:
        is_front = at > len(parts) - 1 - at
        parts.pop(0 if is_front else -1)
        at -= is_front
    return " ".join(parts)[:room]


def _write(target: Path, existing: str, found: Sequence[Guess]) -> None:
    text, count = template.extended(existing, found)
    if text != existing:
        with atomic.replacing(target) as draft:
            draft.write_bytes(text.encode())
    log.info("Added %s to %s.", "1 word" if count == 1 else f"{count:,} words", target.name)


def _play(found: Sequence[Found], settings: Settings) -> None:
    from tts_cli.commands.voice_try import play
    from tts_cli.playback.queue import queued

    with queued(interrupt=False) as ticket:
        ticket.wait()
        for guess, plan in found:
            with private_stdout():
                job = Job(settings, from_text(f"{guess.word}."), plan)
                run = Runner(job, model_store(), Fetcher(shows_bars())).start()
            if settings.get("json"):
                print_json(_row(guess, as_json=True))
            else:
                click.echo("  ".join(str(cell) for cell in _row(guess, as_json=False).values() if cell))
            with private_stdout():
                play(run, settings)
