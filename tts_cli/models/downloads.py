"""Download and delete models by name."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from engines import machine, notices
from engines.contract import HubFile, Model
from engines.errors import RequestError, suggest
from engines.storage import hub
from tts_cli.config.request import Request
from tts_cli.models.fetch import Fetcher
from tts_cli.planning import enhancers, generators, recognizers
from tts_cli.planning.auxiliary import Auxiliary
from tts_cli.planning.candidates import candidates
from tts_cli.planning.choice import Choice


def find(name: str, typed: Mapping[str, Any]) -> Choice | Auxiliary[object]:
    return _auxiliary(name, typed) or _synthesizer(name, typed)


def _check_is_download(name: str, model: Model) -> None:
    if not _files(model):
        raise RequestError(f"{name} is a model of your own, not a download. tts leaves it as it is.")


def _auxiliary(name: str, typed: Mapping[str, Any]) -> Auxiliary[object] | None:
    choice = recognizers.find(name) or enhancers.find(name) or generators.find(name)
    if not choice or typed.get("engine", choice.engine.name).lower() != choice.engine.name:
        return None
    _check_is_download(name, choice.model)
    if "voice" in typed:
        raise RequestError(f"{choice} does not speak, and has no voices. Leave out --voice.")
    return choice


def _synthesizer(name: str, typed: Mapping[str, Any]) -> Choice:
    pool = candidates(Request(engine=typed.get("engine"), model=name))
    choice = pool[0]
    _check_is_download(name, choice.model)
    wanted = typed.get("voice")
    if not wanted:
        return replace(choice, voice=next(iter(choice.model.voices), None))
    for each in pool:
        voice = each.engine.find_voice(each.model, wanted)
        if voice:
            return replace(each, voice=voice)
    known = (voice.name for each in pool for voice in each.model.voices)
    raise RequestError(f"{choice} has no --voice {wanted}.{suggest(wanted, known)}")


def pull(
    name: str, typed: Mapping[str, Any], *, all_voices: bool, offline: bool, fetcher: Fetcher
) -> Choice | Auxiliary[object]:
    choice = find(name, typed)
    if isinstance(choice, Choice):
        choice = fetcher.described(choice, lambda: _synthesizer(name, typed), offline=offline)
    _warn_if_too_large(choice)
    wanted = _files(choice.model) if all_voices else [*choice.sources, *choice.model.language_files.values()]
    fetcher.download(wanted, choice, offline=offline)
    return choice


def _warn_if_too_large(choice: Choice | Auxiliary[object]) -> None:
    """It is not refused, as a shared cache is often filled by another machine than the one that speaks."""
    needed = choice.engine.memory(choice.model, "auto")
    if needed > machine.memory():
        there = hub.size_text(machine.memory())
        notices.warn(
            "setup", f"{choice} needs about {hub.size_text(needed)} of memory, and this machine has {there}."
        )


def remove(choice: Choice | Auxiliary[object]) -> int:
    """Delete the model's files, but not those that another model on disk needs. Return the bytes freed."""
    name = choice.model.name
    own = {*_files(choice.model), *(hub.contents(name).values() if hub.is_repo(name) else ())}
    others = [m for m in choice.engine.models() if m.name != name and not hub.missing(m.files.values())]
    return hub.remove(own.difference(*map(_files, others)))


def _files(model: Model) -> list[HubFile]:
    voices = (file for voice in model.voices for file in voice.files)
    sources = (*model.files.values(), *model.language_files.values(), *voices)
    return [source for source in sources if isinstance(source, HubFile)]
