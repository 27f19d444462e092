"""A voice by a whole part of its name, as cori is of en_GB-cori-high, and heart of af_heart."""

from contextlib import suppress
from dataclasses import replace

from engines import languages
from engines.errors import RequestError
from engines.storage import hub
from tts_cli.config.request import Request
from tts_cli.planning.candidates import candidates, listed
from tts_cli.planning.choice import Choice
from tts_cli.voices import saved


def _is_part(part: str, name: str) -> bool:
    """Underscores divide only a name that has no hyphens, so thorsten is no part of de_DE-thorsten_emotional-medium."""
    mark = "-" if "-" in name else "_"
    return f"{mark}{part}{mark}".casefold() in f"{mark}{name}{mark}".casefold()


def meanings(name: str, pool: list[Choice]) -> list[Choice]:
    """One for each speaker that the name may mean: a quality that is on disk, or else the preferred one."""
    part = name.partition("/")[0]
    matches = [
        (choice, voice) for choice in pool for voice in choice.model.voices if _is_part(part, voice.name)
    ]
    by_speaker: dict[tuple[str, str], list[Choice]] = {}
    for choice, voice in matches:
        speaker = choice.engine.name, voice.quality_of or voice.name
        by_speaker.setdefault(speaker, []).append(replace(choice, voice=voice))
    return [min(each, key=lambda choice: bool(hub.missing(choice.sources))) for each in by_speaker.values()]


def _is_whole(name: str, pool: list[Choice]) -> bool:
    return any(choice.engine.find_voice(choice.model, name) for choice in pool)


def _speaks(choice: Choice, lang: str) -> bool:
    tag = languages.parse(lang)
    return tag in choice.languages if "-" in tag else choice.speaks(tag)


def full_name(request: Request) -> str | None:
    """The request's voice as ENGINE:NAME, if it is no voice's whole name and can mean only one. Otherwise as it is.

    Another engine's whole name wins even against --engine, which a batch's row may override. Not so in ENGINE:PART.
    """
    engine, _, name = (request.voice or "").rpartition(":")
    with suppress(RequestError):  # it is raised again when the request is judged
        if name and not saved.find(name):
            pool = candidates(replace(request, engine=engine or request.engine))
            if _is_whole(name, pool) or (not engine and _is_whole(name, listed())):
                return request.voice
            found = meanings(name, pool)
            if len(found) > 1 and request.lang:
                found = [choice for choice in found if _speaks(choice, request.lang)]
            found = [choice for choice in found if not choice.needs_extra(choice.languages[0])] or found
            if len(found) == 1:
                _, slash, speaker = name.partition("/")
                return f"{found[0].engine.name}:{found[0].voice_name}{slash}{speaker}"
    return request.voice
