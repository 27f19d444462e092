"""A model with the voice and language that it is to speak, and what a text says about its language."""

from dataclasses import dataclass
from typing import Literal

from engines import languages
from engines.contract import Engine, Model, ModelFile, Voice
from tts_cli.voices.saved import SavedVoice


@dataclass(frozen=True)
class Choice:
    engine: Engine
    model: Model
    voice: Voice | None = None
    language: str = ""
    saved: SavedVoice | None = None
    # Given by the user or the document, found for sure from the words or the script, or neither.
    language_basis: Literal["given", "found", "assumed"] = "given"
    is_cloning: bool = False

    def __str__(self) -> str:
        return f"{self.engine.name} {self.model.name}"

    @property
    def model_language(self) -> str:
        """What the model is told. One that can find the language itself does that better than we assume it."""
        return "auto" if self.language_basis == "assumed" and "auto" in self.languages else self.language

    @property
    def voice_name(self) -> str | None:
        """None for a voice that is cloned or designed on the spot."""
        return self.voice.name if self.voice else None

    @property
    def sources(self) -> list[ModelFile]:
        own = [self.language_file] if self.language_file else []
        return [*self.model.files.values(), *(self.voice.files if self.voice else ()), *own]

    @property
    def language_file(self) -> ModelFile | None:
        return self.model.language_files.get(languages.family(self.language))

    @property
    def designs(self) -> bool:
        """Whether the model invents a new voice at each call."""
        return not self.is_cloning and self.engine.cloner(self.model, {}) is not None

    @property
    def languages(self) -> tuple[str, ...]:
        if self.voice and self.voice.is_monolingual and self.voice.language:
            return (self.voice.language,)
        return self.model.languages

    @property
    def readable(self) -> tuple[str, ...]:
        """The languages whose letters it can take while it speaks its own. An extra serves only that one."""
        own = languages.family(self.language)
        return tuple(tag for tag in self.languages if tag == own or not self.needs_extra(tag))

    def needs_extra(self, tag: str) -> bool:
        return languages.family(tag) in self.engine.extras

    def speaks(self, tag: str) -> bool:
        return languages.family(tag) in map(languages.family, self.languages)


@dataclass(frozen=True)
class Clues:
    """What the text says about its own language."""

    script: str | None = None
    declared: str | None = None  # by the document's metadata
    detected: str | None = None  # from its words


NO_CLUES = Clues()
