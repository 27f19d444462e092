"""Models that serve speech and do not make it: recognizers and enhancers."""

from dataclasses import dataclass
from typing import Generic

from engines.contract import Family, Loaded, Model, Source


@dataclass(frozen=True)
class Auxiliary(Generic[Loaded]):
    engine: Family[Loaded]
    model: Model

    def __str__(self) -> str:
        return self.model.name

    @property
    def sources(self) -> list[Source]:
        return list(self.model.files.values())
