"""Have a model speak a few sentences in each of its modes, and listen to them."""

import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import soundfile

from engines import languages
from engines.storage import hub
from tts_cli.config.settings import Settings
from tts_cli.models.fetch import Fetcher
from tts_cli.models.listener import Listener
from tts_cli.models.store import ModelStore
from tts_cli.pipeline.job import Job
from tts_cli.pipeline.new_voice import AUDITIONS
from tts_cli.pipeline.runner import Runner
from tts_cli.planning.choice import Choice
from tts_cli.text.sources import from_text
from tts_cli.text.word_errors import error_count
from tts_cli.voices.recordings import Clip

TEXTS = AUDITIONS | {
    "en": "The kettle is boiling in the kitchen. Please close the window before you leave, and remember to water "
    "the plants. Our train goes on the 14th, and the tickets cost $35 each."
}
STYLE = "Speak calmly and clearly."
DESCRIPTION = "A calm, clear adult voice that reads aloud."


@dataclass(frozen=True)
class Trial:
    choice: Choice  # with a language
    mode: str
    skipped: str | None = None  # why it cannot be tried
    error: str | None = None
    heard: str = ""
    errors: int = 0
    words: int = 0
    rtf: float | None = None


def on_disk(choice: Choice) -> Choice | None:
    """With a voice that is on disk too, if it has any, and a language in which we have sentences."""
    if hub.missing([*choice.model.files.values(), *choice.model.preflight]):
        return None
    voices = [voice for voice in choice.model.voices if not hub.missing(voice.files)]
    natives = [voice for voice in voices if languages.family(voice.language or "") == "en"]
    choice = Choice(choice.engine, choice.model, next(iter(natives or voices), None))
    language = next((tag for tag in ("en", *TEXTS) if choice.speaks(tag)), choice.languages[0])
    return Choice(choice.engine, choice.model, choice.voice, languages.family(language))


def modes(choice: Choice) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each with its flags. Those that clone still lack their clip."""
    model = choice.model
    if not model.requires:
        yield "preset", {"voice": choice.voice_name}
        if "instruct" in model.accepts and not choice.designs:
            yield "style", {"voice": choice.voice_name, "instruct": STYLE}
    if "instruct" in model.accepts and (model.requires == "instruct" or model.describes or choice.designs):
        yield "design", {"instruct": DESCRIPTION}
    if "speaker_file" in model.accepts and model.requires != "speaker_text" and not model.needs_transcript:
        yield "clone", {"speaker_file": None}
    if "speaker_text" in model.accepts:
        yield "clone with text", {"speaker_file": None, "speaker_text": None}
    if model.accepts >= {"speaker_file", "instruct"}:
        yield "clone with style", {"speaker_file": None, "instruct": STYLE}


class Audition:
    def __init__(self, store: ModelStore, listener: Listener, threads: int | None) -> None:
        self.store = store
        self.listener = listener
        self.flags = {"seed": 1, "threads": threads, "offline": True}
        self.best: tuple[float, Clip, str] | None = None  # speech so far, with its error rate and text

    def trials(self, choices: list[Choice]) -> Iterator[Trial]:
        """Cloning comes last, as it takes the best speech of the others for its clip."""
        planned = [(choice, mode, flags) for choice in choices for mode, flags in modes(choice)]
        with tempfile.TemporaryDirectory() as folder:
            for choice, mode, flags in sorted(planned, key=lambda each: "speaker_file" in each[2]):
                skipped = self._obstacle(choice, flags)
                if skipped:
                    yield Trial(choice, mode, skipped)
                    continue
                try:
                    yield self._try(choice, mode, self._with_clip(flags, Path(folder, "clip.wav")))
                except Exception as error:  # whatever an engine raises belongs in the report
                    yield Trial(choice, mode, error=str(error) or type(error).__name__)

    def _obstacle(self, choice: Choice, flags: dict[str, Any]) -> str | None:
        name = languages.name_of(choice.language)
        if choice.language not in TEXTS:
            return f"tts has no test sentences in {name}"
        if not self.listener.choice.hears(choice.language):
            return f"{self.listener.choice} is too weak in {name}"
        if "voice" in flags and choice.model.voices and not choice.voice:
            return "none of its voices is on disk"
        if "speaker_file" in flags and not self.best:
            return "no model on disk made a clip to clone"
        return None

    def _with_clip(self, flags: dict[str, Any], path: Path) -> dict[str, Any]:
        if "speaker_file" not in flags or not self.best:
            return flags
        _, clip, text = self.best
        soundfile.write(path, clip.samples, clip.rate)
        known = {"speaker_file": str(path), "speaker_text": text}
        return {name: known.get(name, value) for name, value in flags.items()}

    def _try(self, choice: Choice, mode: str, flags: dict[str, Any]) -> Trial:
        text = TEXTS[choice.language]
        named = {"engine": choice.engine.name, "model": choice.model.name, "lang": choice.language}
        job = Job(Settings.of(self.flags | named | flags), from_text(text), live=False)
        runner = Runner(job, self.store, Fetcher())
        run = runner.start()
        clip = Clip(np.concatenate([chunk.samples for chunk in run.chunks()]), run.sample_rate)
        run.check()
        say = runner.cast.primary.say
        heard = self.listener.transcribe(clip.samples, clip.rate, choice.language, thorough=True).text
        errors, words = error_count(say(text), say(heard))
        if (
            "speaker_file" not in flags
            and clip.seconds < 30
            and (not self.best or errors / words < self.best[0])
        ):
            self.best = errors / words, clip, text
        return Trial(choice, mode, heard=heard, errors=errors, words=words, rtf=run.result()["rtf"])
