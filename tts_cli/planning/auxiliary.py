"""Models that serve speech and do not make it: recognizers and enhancers."""

from dataclasses import dataclass
from typing import Generic

from engines.contract import Family, Loaded, Model, ModelFile


@dataclass(frozen=True)
class Auxiliary(Generic[Loaded]):
    engine: Family[Loaded]
    model: Model

    def __str__(self) -> str:
        return self.model.name

    @property
    def sources(self) -> list[ModelFile]:
        return list(self.model.files.values())
