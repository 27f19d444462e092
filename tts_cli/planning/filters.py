"""Each flag is a filter that narrows the candidates. One that leaves none is refused, with what would work."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from engines import languages
from engines.errors import RequestError, either, suggest
from tts_cli.config.options import flag
from tts_cli.config.request import OF_A_CLIP, Request
from tts_cli.planning.advice import Refusal
from tts_cli.planning.candidates import has_own_format, listed
from tts_cli.planning.choice import Choice
from tts_cli.planning.short_names import meanings
from tts_cli.voices import saved
from tts_cli.voices.saved import SavedVoice

MOST_NAMED = 8


@dataclass(frozen=True)
class Filter:
    passes: Callable[[Choice], object]
    complaint: str  # what a candidate that fails is said to do
    option: str | None = None  # the one that it is for, if a model that honours that alone is worth naming


def narrow(request: Request, mine: SavedVoice | None, pool: list[Choice]) -> list[Choice]:
    """The candidates that can honour the request. `mine` is the saved voice that it names."""
    filters = list(_filters(request, mine))
    for each in filters:
        passing = [choice for choice in pool if each.passes(choice)]
        if not passing:
            raise _refusal(request, pool, each, filters)
        pool = passing
    passing = [choice for choice in pool if _has_a_voice(request, choice)]
    if not passing:
        needed = flag(pool[0].model.requires or "")
        complaint = f"{pool[0]} has no voice of its own. Add {needed}."
        raise Refusal(complaint, pool, lambda c: all(each.passes(c) for each in filters), otherwise="")
    return passing


def _has_a_voice(request: Request, choice: Choice) -> bool:
    """A voice that has passed the filters stands in for a clip."""
    needed = choice.model.requires
    return not needed or bool(getattr(request, needed) or (needed == "speaker_file" and request.voice))


def _accepts(name: str) -> Filter:
    return Filter(lambda c: name in c.model.accepts, f"does not take {flag(name)}", name)


def _without_transcript(complaint: str) -> Filter:
    return Filter(lambda c: not c.model.needs_transcript, complaint)


def _filters(request: Request, mine: SavedVoice | None) -> Iterator[Filter]:
    voice = request.voice
    if mine and mine.is_described:
        yield Filter(
            lambda c: c.model.describes and not c.designs,
            f"cannot speak the saved --voice {mine.name}, which is a description for {mine.engine}",
            "voice",
        )
    elif mine and mine.has_clip:
        yield replace(
            _accepts("speaker_file"), complaint=f"cannot clone the saved --voice {mine.name}", option="voice"
        )
    elif mine:
        file = mine.voice_file()
        yield Filter(
            lambda c: c.engine.reads(c.model, file), f"cannot read the saved --voice {mine.name}", "voice"
        )
    elif voice:
        yield Filter(lambda c: c.engine.find_voice(c.model, voice), f"has no --voice {voice}", "voice")
    if has_own_format(request):
        path = Path(request.speaker_file or "").expanduser()
        for name in OF_A_CLIP:
            if getattr(request, name):
                raise RequestError(f"{flag(name)} needs a clip, and {path} is a voice file. Leave it out.")
        yield Filter(
            lambda c: c.engine.reads(c.model, path),
            f"cannot read the voice in --speaker-file {path}",
            "speaker_file",
        )
    elif request.speaker_file:
        yield _accepts("speaker_file")
    if request.speaker_text:
        yield _accepts("speaker_text")
    if request.transcribe:
        yield replace(
            _accepts("speaker_text"),
            complaint="takes no transcript, so --transcribe has no use",
            option="transcribe",
        )
    if request.instruct:
        yield _accepts("instruct")
    if request.instruct and (request.speaker_text or request.transcribe):
        given = flag("speaker_text" if request.speaker_text else "transcribe")
        yield Filter(
            lambda c: not c.model.instruct_excludes_transcript,
            f"takes --instruct or {given}, but not both. Leave out one of them",
        )
    if request.lang:
        yield _speaks(request, request.lang, None if mine else voice)
    if mine and not mine.transcript:
        yield _without_transcript(f"needs a transcript, which the saved --voice {mine.name} lacks")
    elif request.speaker_file and not (request.speaker_text or request.transcribe):
        yield _without_transcript("needs to know what the clip says. Add --speaker-text or --transcribe")


def _speaks(request: Request, lang: str, voice: str | None) -> Filter:
    tag = languages.parse(lang)
    needs_region = "-" in tag and bool(request.voice or request.model)

    def passes(choice: Choice) -> bool:
        if voice:
            choice = replace(choice, voice=choice.engine.find_voice(choice.model, voice))
        if needs_region:
            return tag in choice.languages or languages.family(tag) in choice.languages
        return choice.speaks(tag)

    return Filter(passes, f"does not speak --lang {lang}", "lang")


def _unknown_voice(name: str, model: str | None, pool: list[Choice]) -> RequestError:
    listing = f"`tts voices -m {model}`" if model else "`tts voices`"
    meant = [str(choice.voice_name) for choice in meanings(name, pool)]
    if len(meant) > 1:
        more = [f"{len(meant) - MOST_NAMED} more in {listing}"] if len(meant) > MOST_NAMED else []
        return RequestError(f"--voice {name} may mean {either(meant[:MOST_NAMED] + more)}. Give one in full.")
    known = [voice.name for choice in pool for voice in choice.model.voices] + saved.names()
    return RequestError(f"Unknown voice {name!r}.{suggest(name, known)} See {listing}.")


def _refusal(request: Request, pool: list[Choice], failed: Filter, filters: list[Filter]) -> RequestError:
    is_first = failed is filters[0]
    if request.voice and is_first and not any(map(failed.passes, listed())):
        return _unknown_voice(request.voice, request.model, pool)
    owners = list(dict.fromkeys(choice.engine.name for choice in pool))
    if request.voice and not is_first:
        who = f"--voice {request.voice} ({owners[0]})"
    elif len(pool) == 1 or request.model:
        who = str(pool[0])
    else:
        who = "tts" if is_first and len(owners) > 1 else owners[0]
    names = (
        [failed.option, *(["speaker_file"] if failed.option in OF_A_CLIP else [])] if failed.option else []
    )
    option = {name: getattr(request, name) for name in names}
    return Refusal(f"{who} {failed.complaint}.", pool, failed.passes, option)
