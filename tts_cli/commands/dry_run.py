"""--dry-run: what was chosen and why on stderr, and the segments on stdout."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from logging.handlers import BufferingHandler

import click

from engines.storage import hub
from engines.storage.hub import size_text
from tts_cli.commands.console import print_json
from tts_cli.config.request import Request
from tts_cli.config.settings import Settings
from tts_cli.models.fetch import warn_of_doubts
from tts_cli.models.pool import Pool
from tts_cli.pipeline.cast import Cast
from tts_cli.pipeline.chapters import Chapters
from tts_cli.pipeline.script import Line, script
from tts_cli.planning.auxiliary import Auxiliary
from tts_cli.planning.enhancers import choose_enhancer
from tts_cli.planning.plan import Plan, make_plan
from tts_cli.planning.recognizers import choose_recognizer
from tts_cli.text.marks import Chapter
from tts_cli.text.sources import Source

DECIDERS = ("model", "voice", "speaker_file", "instruct", "lang")
log = logging.getLogger(__name__)


class _DryPool(Pool):
    may_load = False

    def fetch(self, plan: Plan) -> Plan:
        warn_of_doubts(plan)
        return plan

    def fetch_auxiliary(self, choice: Auxiliary[object], request: Request, option: str) -> None:
        pass


@contextmanager
def _notices_last() -> Iterator[None]:
    """Scripts read the choices from the first line of stderr."""
    logger = logging.getLogger("tts_cli")
    shown = logger.handlers
    held = BufferingHandler(sys.maxsize)
    logger.handlers = [held]
    try:
        yield
    finally:
        logger.handlers = shown
        for record in held.buffer:
            logger.handle(record)


def dry_run(settings: Settings, source: Source, *, is_timed: bool) -> None:
    plan = make_plan(settings, source.sample, source.metadata.language)
    as_json = settings.get("json", False)
    with _notices_last():
        cast = Cast(plan, source, _DryPool(), is_timed=is_timed)
        _show_choices(cast, as_json)
    chapters = Chapters()
    designed = 0  # lines
    for item in script(cast, source, plan.request, seed=0):
        if isinstance(item, Chapter):
            chapters.add(item)
        if not isinstance(item, Line):
            continue
        chapters.add(item.caption)
        choice = item.part.role.plan.choice
        cloner = choice.engine.cloner(choice.model, plan.request.settings)
        needs_another = choice.designs and cloner != choice.model.name
        designed += needs_another
        if needs_another and designed == 2:
            log.info(
                "From here a second model, %s, keeps the designed voice. It may need a download.", cloner
            )
        if as_json:
            row = {"written": item.segment.written, "spoken": item.segment.spoken}
            print_json(
                row | {"voice": choice.voice_name, "lang": choice.language, "chapter": chapters.number}
            )
        else:
            click.echo(" ".join(item.segment.spoken.splitlines()))


def _show_choices(cast: Cast, as_json: bool) -> None:
    choices = _choices(cast.main)
    downloads = list(dict.fromkeys(file for role in cast.roles for file in role.plan.downloads))
    if cast.recognizer or cast.main.request.transcribe:
        downloads += hub.missing(choose_recognizer(cast.main.request.recognizer).sources)
    if cast.enhancer or cast.main.request.denoise:
        downloads += hub.missing(choose_enhancer(cast.main.request.enhancer).sources)
    size = sum(file.size for file in downloads)
    has_others = [role.plan for role in cast.roles] != [cast.main]
    if as_json:
        about: dict[str, object] = {
            **{name: value for name, (value, _) in choices.items()},
            "fallback": bool(cast.main.replaced),
            "origins": {name: why for name, (_, why) in choices.items()},
            "download_bytes": size,
        }
        if has_others:
            about["voices"] = [asdict(role.who) for role in cast.roles]
        print_json(about, err=True)
        return
    for name, (value, why) in choices.items():
        click.echo(f"{name}: {value} ({why})", err=True)
    if has_others:
        speaking = ", ".join(f"{role} in {role.who.lang}" for role in cast.roles)
        click.echo(f"speaking: {speaking} (from the text)", err=True)
    repos = ", ".join(dict.fromkeys(file.repo for file in downloads))
    amount = f"about {size_text(size)}" if size else "an unknown amount"
    click.echo(f"download: {amount} from {repos}" if repos else "download: none", err=True)


def _choices(plan: Plan) -> dict[str, tuple[str | None, str]]:
    """Each thing that was chosen, and why."""

    def origin(*names: str, otherwise: str = "default") -> str:
        return next((f"from {plan.origins[name]}" for name in names if name in plan.origins), otherwise)

    choice = plan.choice
    engine_origin = origin("engine", *DECIDERS)
    if plan.replaced:
        engine_origin = f"fall-back, as {plan.replaced} is not on disk"
    if choice.voice:
        voice = choice.voice_name, origin("voice")
    else:
        voice = (
            plan.request.speaker_file or plan.request.instruct,
            origin("voice", "speaker_file", "instruct"),
        )
    guessed = "from the text's script"
    is_in_text = choice.language in (plan.clues.declared, plan.clues.detected)
    if is_in_text:
        guessed = "from the document" if plan.clues.declared else "detected in the text"
    if is_in_text and "auto" in choice.languages:  # the voice speaks any
        language_origin = origin("lang", otherwise=guessed)
    else:
        language_origin = origin("lang", "voice", "model", otherwise=guessed)
    return {
        "engine": (choice.engine.name, engine_origin),
        "model": (choice.model.name, origin(*DECIDERS)),
        "voice": voice,
        "language": (choice.language, language_origin),
    }
