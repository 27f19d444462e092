"""Which of a request's fields one voice honours. Each is found by planning a request that has it."""

from typing import Any

from engines.errors import RequestError
from engines.storage import hub
from tts_cli.planning.choice import Choice
from tts_cli.planning.plan import Plan
from tts_cli.server.catalogue import Catalogue
from tts_cli.text.sources import Source


def describe(catalogue: Catalogue, voice: str) -> dict[str, Any]:
    """`voice` is as in a request for speech, and is refused as it would be there."""
    plan = catalogue.plan({"voice": voice}, Source([]))
    choice, request = plan.choice, plan.request

    def is_kept(name: str, **options: str) -> bool:
        try:
            other = catalogue.plan({"voice": name, **options}, Source([]))
        except RequestError:
            return False
        return _speaker(other) == _speaker(plan)

    named = f"{choice.engine.name}:{choice.voice_name}"
    if choice.voice and is_kept(named):  # unlike "default", it stays the same voice in any language
        voice = named
    languages = [tag for tag in _possible_languages(choice) if is_kept(voice, lang=tag)]
    honoured = {
        "speed": True,
        "lang": len(languages) > 1,
        "instructions": is_kept(voice, instruct="Calm."),
        "seed": choice.engine.is_random and request.temperature != 0,
    }
    missing = hub.missing([*choice.sources, *choice.model.preflight])
    return {
        "id": voice,
        "name": choice.voice_name or "custom",
        "engine": choice.engine.name,
        "fields": [name for name, is_honoured in honoured.items() if is_honoured],
        "languages": languages,
        "speed": request.speed,
        "seed": None if request.seed is None else str(request.seed),  # JavaScript would round a long one
        "on_disk": not missing,
        "download_bytes": sum(file.size for file in missing),
    }


def _possible_languages(choice: Choice) -> list[str]:
    """Those of each of its engine's models that has the voice, or could make it."""
    is_preset = choice.voice and not choice.saved
    tags = set(choice.languages)
    for model in choice.engine.models():
        if not is_preset or any(voice.name == choice.voice_name for voice in model.voices):
            tags.update(model.languages)
    return sorted(tags - {"auto"})


def _speaker(plan: Plan) -> tuple[object, ...]:
    """With no voice named, a field may be met by choosing another voice, which is not to honour it."""
    return plan.choice.engine, plan.choice.voice_name, plan.request.speaker_file, plan.choice.designs
