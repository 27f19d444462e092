"""Choose the engine, model, voice and language for a request, or refuse it and say what would work."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from engines import extras, languages, registry
from engines.contract import Engine, Voice
from engines.errors import MissingExtraError, RequestError, suggest
from tts_cli.config.options import flag
from tts_cli.config.request import Request
from tts_cli.planning import precedence
from tts_cli.planning.advice import Refusal, advice
from tts_cli.planning.candidates import candidates
from tts_cli.planning.choice import NO_CLUES, Choice, Clues
from tts_cli.planning.filters import narrow
from tts_cli.planning.short_names import full_name
from tts_cli.voices import saved
from tts_cli.voices.saved import SavedVoice
from tts_cli.voices.window import parse_window


def choose(request: Request, clues: Clues = NO_CLUES, engines: Sequence[Engine] = ()) -> Choice:
    """`engines` replaces the installed ones."""
    return choose_exactly(replace(request, voice=full_name(request)), clues, engines)


def choose_exactly(request: Request, clues: Clues = NO_CLUES, engines: Sequence[Engine] = ()) -> Choice:
    """Without taking its voice for a part of a longer name."""
    request = _split_voice(request)

    def attempt(changed: Request) -> Choice | None:
        with suppress(RequestError):
            return _choose(changed, clues, ())
        return None

    try:
        return _choose(request, clues, engines)
    except Refusal as refusal:
        raise RequestError(refusal.complaint + advice(refusal, request, attempt)) from None


def _choose(request: Request, clues: Clues, engines: Sequence[Engine]) -> Choice:
    _check_combination(request)
    pool = candidates(request, engines)
    mine = _saved_voice(request, pool)
    if mine:
        pool = _recorded_first(request, mine, pool)
    elif request.voice:
        pool = precedence.for_voice(request.voice, pool)
    pool = narrow(request, mine, pool)
    if mine:
        pool = [replace(choice, voice=Voice(mine.name, mine.language), saved=mine) for choice in pool]
    elif request.voice:
        pool = _with_voice(request.voice, pool)
    elif request.instruct:  # with no voice to restyle, it describes a new one
        pool.sort(key=lambda choice: not choice.designs)
    choice = _with_language(request, pool, clues)
    _check_script(request, choice, clues.script)
    _check_engine(request, choice)
    _check_extra(choice)
    if mine or request.speaker_file:
        return replace(choice, is_cloning=True)
    is_described = request.instruct and choice.model.describes
    if choice.model.voices and not request.voice and not is_described:
        return replace(choice, voice=_default_voice(choice))
    return choice


def parse_settings(request: Request, engine: Engine) -> dict[str, Any]:
    """The settings that the request gives, typed and checked."""
    known = {setting.name: setting for setting in engine.settings}
    return {name: known[name].parse(value, f"--set {name}") for name, value in request.settings.items()}


def _split_voice(request: Request) -> Request:
    if not request.voice or ":" not in request.voice:
        return request
    engine, _, voice = request.voice.partition(":")
    if request.engine and request.engine.lower() != engine.lower():
        raise RequestError(f"--voice {request.voice} and --engine {request.engine} name different engines.")
    if not voice:
        raise RequestError(f"--voice {request.voice} lacks a name after the colon. See `tts voices`.")
    return replace(request, engine=engine, voice=voice)


def _check_combination(request: Request) -> None:
    if request.voice and request.speaker_file:
        raise RequestError("--voice and --speaker-file each say who speaks. Give one of them.")
    if request.speaker_text and not request.speaker_file:
        raise RequestError("--speaker-text is the transcript of a clip. Add --speaker-file.")
    for name in ("transcribe", "clip", "denoise"):
        if getattr(request, name) and not request.speaker_file:
            raise RequestError(f"{flag(name)} is for a recording to clone. Add --speaker-file.")
    if request.transcribe and request.speaker_text:
        raise RequestError("--transcribe writes --speaker-text. Give one of them.")
    if request.clip:
        parse_window(request.clip)
    if request.speaker_file and not Path(request.speaker_file).expanduser().is_file():
        raise RequestError(f"--speaker-file {request.speaker_file}: there is no such file.")
    if request.speaker_file and not os.access(Path(request.speaker_file).expanduser(), os.R_OK):
        raise RequestError(
            f"--speaker-file {request.speaker_file}: you may not read it. Check its permissions."
        )


def _saved_voice(request: Request, pool: list[Choice]) -> SavedVoice | None:
    """The saved voice of that name, unless a model or engine that was named has its own."""
    if not request.voice:
        return None
    named = pool if request.model or request.engine else []
    if any(voice.name == request.voice.lower() for choice in named for voice in choice.model.voices):
        return None
    return saved.find(request.voice)


def _recorded_first(request: Request, voice: SavedVoice, pool: list[Choice]) -> list[Choice]:
    """Unless a model was named: the one that made the voice, then its engine's others, then the rest."""
    if request.model:
        return pool
    engines = {choice.engine for choice in pool if choice.engine.name == voice.engine}
    recorded = [Choice(e, model) for e in engines for model in e.find_models(voice.model, request.settings)]
    return recorded + sorted(pool, key=lambda choice: choice.engine not in engines)


def _with_voice(name: str, pool: list[Choice]) -> list[Choice]:
    owners = sorted({choice.engine.name for choice in pool})
    if len(owners) > 1:
        names = " or ".join(f"{owner}:{name}" for owner in owners)
        raise RequestError(f"More than one engine has the voice {name}. Use --voice {names}.")
    return [replace(choice, voice=choice.engine.find_voice(choice.model, name)) for choice in pool]


def _default_voice(choice: Choice) -> Voice:
    family = languages.family(choice.language)
    natives = [voice for voice in choice.model.voices if languages.family(voice.language or "") == family]
    exact = [voice for voice in natives if voice.language == choice.language]
    return (exact or natives or choice.model.voices)[0]


def _wanted_languages(request: Request, first: Choice, clues: Clues) -> list[str]:
    """In order of preference."""
    if request.lang:
        return [languages.parse(request.lang)]
    own = first.voice.language if first.voice else None
    stated = clues.declared or clues.detected
    hints = (stated, own) if "auto" in first.languages else (own, stated)
    fitting = [tag for tag in hints if tag and languages.written_in(tag, clues.script)]
    return fitting + languages.guesses(clues.script)


def _with_language(request: Request, pool: list[Choice], clues: Clues) -> Choice:
    choice = replace(pool[0], language=pool[0].languages[0])
    for tag in _wanted_languages(request, pool[0], clues):
        speakers = precedence.for_language(tag, [each for each in pool if each.speaks(tag)])
        if speakers:
            exact = [c for c in speakers if c.engine is speakers[0].engine and tag in c.model.languages]
            choice = replace((exact or speakers)[0], language=tag)
            break
    is_given = bool(request.lang) or choice.language == clues.declared
    is_plain = clues.script not in (None, "Latin", "Han") and languages.written_in(
        choice.language, clues.script
    )
    is_found = choice.language == clues.detected or is_plain
    return replace(choice, language_basis="given" if is_given else "found" if is_found else "assumed")


def _check_script(request: Request, choice: Choice, script: str | None) -> None:
    """Unless the language was typed, it must itself be written so: a model of Korean does not read Chinese."""
    is_open = request.lang or "auto" in choice.languages
    if languages.can_read(choice.readable if is_open else [choice.language], script):
        return
    lang = languages.guesses(script)[0]
    raise Refusal(
        f"The text is mostly in the {script} script, which {choice} cannot speak.",
        [choice],
        lambda other: other.speaks(lang) and languages.can_read(other.languages, script),
        {"lang": lang},
        lang,
        otherwise=" No --lang of an installed engine uses it.",
    )


def _check_extra(choice: Choice) -> None:
    extra = languages.family(choice.language)
    if choice.needs_extra(extra) and not extras.is_installed(extra):
        raise MissingExtraError(
            f"{choice.engine.name} needs the extra {extra} to speak {languages.name_of(extra)}. "
            f"Run `{extras.install_command(extra)}`."
        )


def _check_setting_names(request: Request, choice: Choice) -> None:
    known = [setting.name for setting in choice.engine.settings]
    name = next((name for name in request.settings if name not in known), None)
    if name is None:
        return
    owners = [e for e in registry.installed() if any(setting.name == name for setting in e.settings)]
    hint = f" `tts engines {owners[0].name}` has it." if owners else suggest(name, known)
    raise Refusal(
        f"{choice.engine.name} has no setting {name!r} for --set.",
        [choice],
        lambda other: other.engine in owners,
        {"settings": {name: request.settings[name]}},
        otherwise=f"{hint} See `tts engines {choice.engine.name}`.",
    )


def _check_engine(request: Request, choice: Choice) -> None:
    engine = choice.engine
    _check_setting_names(request, choice)
    engine.check(choice.model, parse_settings(request, engine))
    for name, offered in (("device", engine.devices), ("precision", engine.precisions)):
        value = getattr(request, name)
        if value not in ("auto", *offered):
            refusal = f"{engine.name} has no {flag(name)} {value}. It has {', '.join(offered)}."
            raise RequestError(f"{refusal} {engine.device_advice.get(value, '')}".strip())
