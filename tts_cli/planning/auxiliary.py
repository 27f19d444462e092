"""Models that do not speak: recognizers, enhancers and generators of sound effects."""

from dataclasses import dataclass
from typing import Any, ClassVar, Generic, Self

from engines.contract import Family, Loaded, Model, ModelFile
from engines.errors import RequestError, suggest
from engines.registry import Registry


@dataclass(frozen=True)
class Auxiliary(Generic[Loaded]):
    engine: Family[Loaded]
    model: Model
    registry: ClassVar[Registry[Any]]
    remedy: ClassVar[str]  # for an unknown name, with a place for the known ones

    @classmethod
    def listed(cls) -> list[Self]:
        return [cls(each, model) for each in cls.registry.installed() for model in each.models()]

    @classmethod
    def find(cls, name: str) -> Self | None:
        found = (
            cls(each, model) for each in cls.registry.installed() for model in each.find_models(name, {})
        )
        return next(found, None)

    @classmethod
    def choose(cls, name: str | None) -> Self:
        """The one that its flag names, or else the first."""
        choice = cls.find(name) if name else next(iter(cls.listed()), None)
        if choice:
            return choice
        noun = cls.registry.noun
        if not name:
            raise RequestError(f"No {noun} is installed. Reinstall tts.")
        known = [each.model.name for each in cls.listed()]
        raise RequestError(
            f"Unknown --{noun} {name!r}.{suggest(name, known)} {cls.remedy.format(', '.join(known))}"
        )

    def __str__(self) -> str:
        return self.model.name

    @property
    def sources(self) -> list[ModelFile]:
        return list(self.model.files.values())
