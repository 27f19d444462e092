"""The models that a request's engine and model allow, in order of preference."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from engines import registry
from engines.contract import Engine, HubFile, Model
from engines.errors import RequestError, suggest
from engines.storage import hub
from tts_cli.config.request import Request
from tts_cli.planning import enhancers, generators, precedence, recognizers
from tts_cli.planning.choice import Choice
from tts_cli.planning.unlisted import Unlisted


def candidates(request: Request, engines: Sequence[Engine] = ()) -> list[Choice]:
    """`engines` replaces the installed ones."""
    engines = [registry.get(request.engine)] if request.engine else engines or registry.installed()
    if request.model:
        return _named(request.model, request.settings, engines)
    if not request.voice and not has_own_format(request):
        engines = precedence.for_flags(request, engines)
    return [Choice(engine, model) for engine in engines for model in engine.models()]


def listed() -> list[Choice]:
    return [Choice(engine, model) for engine in registry.installed() for model in engine.models()]


def has_own_format(request: Request) -> bool:
    """Whether the speaker file is not a clip, but a voice in some model's own format."""
    if not request.speaker_file:
        return False
    path = Path(request.speaker_file).expanduser()
    return any(choice.engine.reads(choice.model, path) for choice in listed())


def _named(name: str, settings: Mapping[str, object], engines: Sequence[Engine]) -> list[Choice]:
    found = [Choice(engine, model) for engine in engines for model in engine.find_models(name, settings)]
    if found:  # a description still to be fetched is a guess, and yields to a known model
        return [choice for choice in found if not choice.model.preflight] or found
    if recognizers.find(name):
        raise RequestError(f"{name} listens, and cannot speak. Give it to --recognizer, with --verify.")
    if enhancers.find(name):
        raise RequestError(f"{name} enhances audio, and cannot speak. Give it to --enhancer, with --enhance.")
    if generators.find(name):
        raise RequestError(f"{name} makes sound effects, and cannot speak. Give it to `tts sound`.")
    is_repo = hub.is_repo(name) and not os.path.exists(name)
    held: Mapping[str, HubFile] = hub.contents(name) if is_repo else {}

    def in_repo(engine: Engine) -> Sequence[Model]:
        return engine.find_in_repo(name, held, settings) if held else []

    found = [Choice(engine, model) for engine in engines for model in in_repo(engine)]
    if found:
        return found
    for other in registry.installed():
        if other not in engines and (other.find_models(name, settings) or in_repo(other)):
            raise RequestError(f"--model {name} is for {other.name}, not --engine {engines[0].name}.")
    if is_repo:
        unlisted = Unlisted(name, engines)
        return [Choice(unlisted, model) for model in unlisted.models()]
    if Path(name).expanduser().exists():
        raise RequestError(
            f"--model {name} is not a model in its publisher's layout. Give the folder that holds "
            "the weights, or an ONNX file itself."
        )
    others = registry.RECOGNIZERS, registry.ENHANCERS, registry.GENERATORS
    families = (*engines, *(family for kind in others for family in kind.installed()))
    known = (each for family in families for m in family.models() for each in (m.name, *m.aliases))
    raise RequestError(f"Unknown model {name!r}.{suggest(name, known)} See `tts models`.")
