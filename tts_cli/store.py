"""Download and delete models by name."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from engines import hub
from engines.contract import HubFile, Model
from engines.errors import RequestError, suggest
from tts_cli.choose import Choice, candidates
from tts_cli.plan import download
from tts_cli.request import Request


def find(name: str, typed: Mapping[str, Any]) -> Choice:
    choice = candidates(Request(engine=typed.get("engine"), model=name))[0]
    if not _files(choice.model):
        raise RequestError(f"{name} is a model of your own, not a download. tts leaves it as it is.")
    if not (wanted := typed.get("voice")):
        return replace(choice, voice=next(iter(choice.model.voices), None))
    if not (voice := choice.engine.find_voice(choice.model, wanted)):
        raise RequestError(
            f"{choice} has no --voice {wanted}.{suggest(wanted, (v.name for v in choice.model.voices))}"
        )
    return replace(choice, voice=voice)


def pull(choice: Choice, *, all_voices: bool, offline: bool, bar: bool) -> None:
    if small := hub.missing(choice.model.preflight):
        download(small, choice, offline=offline, bar=bar)
        choice = replace(choice, model=choice.engine.find_models(choice.model.name, {})[0])
    download(
        hub.missing(_files(choice.model) if all_voices else choice.sources), choice, offline=offline, bar=bar
    )


def remove(choice: Choice) -> int:
    """Delete the model's files, but not those that another model on disk needs. Return the bytes freed."""
    own = _files(choice.model)
    others = [
        m for m in choice.engine.models() if m.name != choice.model.name and not hub.missing(m.files.values())
    ]
    return sum(hub.remove(file) for file in set(own).difference(*map(_files, others)))


def _files(model: Model) -> list[HubFile]:
    sources = (*model.files.values(), *(file for voice in model.voices for file in voice.files))
    return [source for source in sources if isinstance(source, HubFile)]
