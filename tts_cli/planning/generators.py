"""Choose the model that `tts sound` uses."""

import os
from dataclasses import dataclass
from typing import Self

from engines.effects import EffectGenerator, GeneratorFamily
from engines.errors import RequestError, suggest
from engines.registry import GENERATORS
from engines.storage import hub
from tts_cli.planning.auxiliary import Auxiliary


@dataclass(frozen=True)
class GeneratorChoice(Auxiliary[EffectGenerator]):
    engine: GeneratorFamily
    registry = GENERATORS

    @classmethod
    def find(cls, name: str) -> Self | None:
        """A hub repo that nobody lists is found once the hub has said what it holds."""
        held = hub.contents(name) if is_repo(name) else {}
        in_repo = (
            cls(each, model) for each in GENERATORS.installed() for model in each.find_in_repo(name, held, {})
        )
        return super().find(name) or next(in_repo, None)

    @classmethod
    def choose(cls, name: str | None) -> Self:
        known = [each.model.name for each in cls.listed()]
        if not (name and known):
            return super().choose(None)
        choice = cls.find(name)
        if choice:
            return choice
        raise RequestError(
            f"--model {name} is not a model of sound effects.{suggest(name, known)} "
            f"Give {', '.join(known)}, or a folder or a hub repo laid out as its repo."
        )


def is_repo(name: str) -> bool:
    return hub.is_repo(name) and not os.path.exists(name)


find = GeneratorChoice.find
