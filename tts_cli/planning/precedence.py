"""Which engine wins: the first, by `rank`, that can serve the request.

A flag or a voice's name may first give the request to one engine. Another then steps in only if it `yields`,
and only for what that one cannot do, so never with a voice of the same name.
"""

from collections.abc import Sequence

from engines import languages, registry
from engines.contract import Engine
from tts_cli.config.request import Request
from tts_cli.planning.choice import Choice

# Pocket ranks before Qwen3, but its clones are gated.
FIRST_FOR_FLAG = {"speaker_file": "qwen3", "instruct": "qwen3"}
FALLBACK = "piper"  # speaks when the winner cannot be fetched


def is_meant(request: Request, engine: Engine) -> bool:
    return any(getattr(request, flag) and engine.name == name for flag, name in FIRST_FOR_FLAG.items())


def for_flags(request: Request, engines: Sequence[Engine]) -> Sequence[Engine]:
    meant = [engine for engine in engines if is_meant(request, engine)]
    return meant + [engine for engine in engines if engine.yields] if meant else engines


def for_voice(name: str, pool: list[Choice]) -> list[Choice]:
    firm = [choice for choice in pool if not choice.engine.yields]
    return firm if any(choice.engine.find_voice(choice.model, name) for choice in firm) else pool


def for_language(tag: str, speakers: list[Choice]) -> list[Choice]:
    """One that needs an extra for it comes last, unless the voice was saved in that language."""

    def is_last(choice: Choice) -> bool:
        own = choice.saved.language if choice.saved else None
        return choice.needs_extra(tag) and languages.family(own or "") != languages.family(tag)

    return sorted(speakers, key=is_last)


def for_fallback() -> list[Engine]:
    return [engine for engine in registry.installed() if engine.name == FALLBACK]
