"""Click options, made from the one table of options."""

import logging
from collections.abc import Callable
from typing import Any, TypeVar

import click

from engines.errors import RequestError
from tts_cli.commands.completion_hooks import completer
from tts_cli.commands.console import start_logging
from tts_cli.config.options import OPTIONS, flag
from tts_cli.config.settings import NAMES, Settings

F = TypeVar("F", bound=Callable[..., Any])
SHORT = {"engine": "-e", "model": "-m", "voice": "-v", "lang": "-l", "quiet": "-q"}
METAVARS = {
    **dict.fromkeys(
        ("engine", "model", "voice", "recognizer", "enhancer", "encoding", "audio_device"), "NAME"
    ),
    **dict.fromkeys(("speaker_file", "lexicon"), "FILE"),
    **dict.fromkeys(("preview", "sentence_pause", "paragraph_pause"), "SECONDS"),
    "dialogue_voice": "NAME",
    "loudness": "LUFS",
    "keep_warm": "TIME",
    "clip": "START-END",
    "lang": "LANG",
    "host": "ADDRESS",
    "api_key": "KEY",
    "wyoming": "PORT",
    "wyoming_host": "ADDRESS",
    "sample_rate": "HZ",
    "bitrate": "RATE",
}
COMPLETERS = {
    **{name: "choices" for name, option in OPTIONS.items() if option.choices},
    "engine": "engines",
    "model": "models",
    "voice": "voices",
    "dialogue_voice": "voices",
    "lang": "languages",
    "recognizer": "recognizers",
    "enhancer": "enhancers",
}


def only_once(*names: str, **attributes: Any) -> Callable[[F], F]:
    """An option of which a second would leave the first undone. With the rest, the last one stands."""

    def check(context: click.Context, option: click.Parameter, values: tuple[str, ...]) -> str | None:
        if len(values) > 1 and not context.resilient_parsing:
            raise RequestError(f"{names[0]} is given twice, as {values[0]} and {values[1]}. Give one.")
        return values[0] if values else None

    return click.option(*names, multiple=True, callback=check, **attributes)


OTHERS: dict[str, Callable[[Any], Any]] = {
    "text": click.argument("text", nargs=-1),
    "file": click.option(
        "-f",
        "--file",
        multiple=True,
        metavar="FILE",
        help="Read the text from a file or a URL, or - for stdin. Several add up.",
    ),
    "settings": click.option(
        "--set",
        "settings",
        multiple=True,
        metavar="NAME=VALUE",
        shell_complete=completer("settings"),
        help="A setting from `tts engines NAME`.",
    ),
    "cast": click.option(
        "--cast",
        multiple=True,
        metavar="LABEL=VOICE",
        shell_complete=completer("cast"),
        help="Speak the lines that open `LABEL:`, or that character's quotations, in this voice.",
    ),
    "subtitles": only_once("--subtitles", metavar="FILE", help="Also write subtitles: .srt, .vtt or .ass."),
    "timings": only_once("--timings", metavar="FILE", help="Also write each word's times, as JSON Lines."),
    "chapters": click.option(
        "--chapters",
        multiple=True,
        metavar="LIST",
        help="Only these, such as 3-5,9 or 12-. `tts chapters` numbers them.",
    ),
    "from": only_once("--from", metavar="TEXT", help="Start at the first sentence that holds these words."),
    "title": click.option("--title", metavar="TEXT", help="The recording's title, over the document's own."),
    "author": click.option("--author", metavar="TEXT", help="Its author."),
    "cover": click.option("--cover", metavar="FILE", help="Its cover: a JPEG or PNG."),
    "dry_run": click.option("--dry-run", is_flag=True, help="Show the choices and segments; load nothing."),
    "events": click.option(
        "--events", is_flag=True, help="Print each segment and notice as JSON, as it comes."
    ),
    "on_disk": click.option("--on-disk", is_flag=True, help="List only what needs no download."),
    "all": click.option("--all", is_flag=True, help="List every one. A terminal otherwise gets a screenful."),
    "no_config": click.option("--no-config", is_flag=True, help="Ignore config.toml."),
    "debug": click.option("--debug", is_flag=True, help="Show details and tracebacks."),
}
COMMON = ("json", "quiet", "offline", "no_config", "debug")
MODEL = ("seed", "temperature", "settings", "device", "precision", "threads")
CLONING = ("speaker_file", "speaker_text", "transcribe", "clip", "denoise")
VOICE = ("voice", "lang", *CLONING, "instruct", "engine", "model")
LISTENING = ("verify", "recognizer")
ENHANCING = ("enhance", "enhancer")
READING = ("dialogue_voice", "cast", "speed", "volume", "lexicon", "sentence_pause", "paragraph_pause")
AUDIO = ("format", "sample_rate", "sample_format", "bitrate", "loudness")
TAGS = ("title", "author", "cover")
SPEECH = (
    *("text", "file", "input_format", "encoding", "everything", "chapters", "from"),
    *(*VOICE, *READING, *MODEL, *AUDIO, *TAGS),
    *(
        "subtitles",
        "timings",
        *LISTENING,
        *ENHANCING,
        "preview",
        "verbatim",
        "dry_run",
        "keep_warm",
        "events",
    ),
)


def _option(name: str) -> Callable[[F], F]:
    if name in OTHERS:
        return OTHERS[name]
    option = OPTIONS[name]
    names = [flag(name), name]
    if name in SHORT:
        names.insert(0, SHORT[name])
    if option.kind is bool:
        return click.option(*names, is_flag=True, default=None, help=option.help)
    metavar = (
        "|".join(option.choices) or METAVARS.get(name) or {int: "N", float: "X"}.get(option.kind, "TEXT")
    )
    complete = completer(COMPLETERS[name]) if name in COMPLETERS else None
    return click.option(
        *names, multiple=name == "lexicon", metavar=metavar, shell_complete=complete, help=option.help
    )


def options(*names: str) -> Callable[[F], F]:
    """Add these options, and the ones that every command has."""

    def decorate(command: F) -> F:
        for name in reversed((*names, *COMMON)):
            command = _option(name)(command)
        return command

    return decorate


def with_group_flags(flags: dict[str, Any]) -> dict[str, Any]:
    """`tts models --json pull` is `tts models pull --json`."""
    parent = click.get_current_context().parent
    return flags | {name: value for name, value in (parent.params if parent else {}).items() if value}


def read_settings(flags: dict[str, Any]) -> Settings:
    """Layer the flags over the environment and the config, and set how much is logged."""
    flags = with_group_flags(flags)
    if flags["debug"]:
        start_logging(logging.DEBUG)
    given = {name: value for name, value in flags.items() if name in NAMES}
    settings = Settings.load(given, config=not flags["no_config"])
    if settings.get("quiet") and not flags["debug"]:
        start_logging(logging.WARNING)
    return settings


def check_auxiliaries(settings: Settings, *, is_timed: bool = False) -> None:
    """A recognizer or an enhancer that was typed must have something to do."""
    if "enhancer" in settings.typed and not (settings.get("enhance") or settings.get("denoise")):
        raise RequestError("--enhancer is for --enhance and --denoise. Add one, or leave it out.")
    is_used = is_timed or any(map(settings.get, ("verify", "transcribe", "speaker_text")))
    if "recognizer" in settings.typed and not is_used:
        raise RequestError(
            "--recognizer is for --verify, --timings and --transcribe. Add one, or leave it out."
        )
