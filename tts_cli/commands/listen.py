"""`tts doctor --listen`: a row for each mode of each model on disk."""

from collections.abc import Iterator
from itertools import chain
from typing import Any

from engines import machine
from engines.contract import Runtime
from engines.effects import Effect
from engines.errors import RequestError
from engines.storage import hub
from tts_cli.commands.console import model_store, shows_bars
from tts_cli.config.request import Request
from tts_cli.config.settings import Settings
from tts_cli.models import sounds
from tts_cli.models.fetch import Fetcher
from tts_cli.pipeline.audition import Audition, Trial, on_disk
from tts_cli.planning.candidates import candidates
from tts_cli.planning.choice import Choice
from tts_cli.planning.generators import GeneratorChoice

COLUMNS = ("status", "engine", "model", "mode", "lang", "word_errors", "rtf", "note")
MOST_ERRORS = 0.25  # of the words. Good speech has under half as many
ONE_STEP = Effect("Rain on a tin roof", seconds=1, steps=1, guidance=1)
REMEDY = "Fetch the model again. If it still fails, send us the output of `tts doctor --listen --json`."


def models_on_disk(settings: Settings, verb: str) -> list[Choice]:
    """Or those that -e and -m name."""
    typed = settings.typed
    found = map(on_disk, candidates(Request(typed.get("engine"), typed.get("model"))))
    choices = [choice for choice in found if choice]
    if not choices:
        name = typed.get("model") or typed.get("engine")
        what = f"{name} is not" if name else "No model is"
        raise RequestError(
            f"{what} on disk, so there is nothing to {verb}. Run `tts models pull NAME` first."
        )
    return choices


def rows(settings: Settings) -> Iterator[dict[str, Any]]:
    """A wrong request raises at once."""
    generators = _generators(settings)
    of_sounds = (_sound_row(choice, settings.get("threads")) for choice in generators)
    is_named = settings.typed.keys() & {"engine", "model"}
    if generators and (is_named or not any(map(on_disk, candidates(Request())))):
        return of_sounds
    choices = models_on_disk(settings, "hear")
    request = Request(**{name: settings.get(name) for name in ("recognizer", "threads", "offline")})
    recognizer = Fetcher(shows_bars()).recognizer(request)
    store = model_store()
    audition = Audition(store, store.listener(recognizer, request), request.threads)
    return chain((_row(trial, str(recognizer)) for trial in audition.trials(choices)), of_sounds)


def _generators(settings: Settings) -> list[GeneratorChoice]:
    """The models of sound effects that are on disk, or those that -e and -m name."""
    name, engine = settings.typed.get("model"), settings.typed.get("engine", "").lower()
    pool = filter(None, [GeneratorChoice.find(name)]) if name else GeneratorChoice.listed()
    asked = [choice for choice in pool if engine in ("", choice.engine.name)]
    present = [choice for choice in asked if not hub.missing(choice.sources)]
    if asked and not present and (name or engine):
        raise RequestError(
            f"{asked[0]} is not on disk, so there is nothing to hear. Run `tts models pull {asked[0]}` first."
        )
    return present


def _sound_row(choice: GeneratorChoice, threads: int | None) -> dict[str, Any]:
    """A sound has no words to count, and a whole one can take an hour. So one step shows only that it runs."""
    try:
        runtime = sounds.placed(choice, Runtime(threads=threads or machine.usable_cores()))
        is_silent = not sounds.generate(choice, ONE_STEP, runtime, lambda done: None).samples.any()
        fault = "it made only silence" if is_silent else None
    except Exception as error:  # whatever a model raises belongs in the report
        fault = str(error) or type(error).__name__
    return {
        "check": "listen",
        "detail": fault or "one step ran; judge it by ear, with `tts sound`",
        "status": "problem" if fault else "ok",
        "remedy": REMEDY if fault else None,
        "engine": choice.engine.name,
        "model": choice.model.name,
        "mode": "sound",
        "lang": "en",
        **dict.fromkeys(("voice", "recognizer", "words", "word_errors", "rtf")),
    }


def _row(trial: Trial, recognizer: str) -> dict[str, Any]:
    """It has the fields of every other check too."""
    was_heard = not (trial.skipped or trial.error)
    is_bad = trial.error or trial.errors > MOST_ERRORS * trial.words
    return {
        "check": "listen",
        "detail": trial.skipped or trial.error or trial.heard,
        "status": "problem" if is_bad else "ok" if was_heard else "warning",
        "remedy": REMEDY if is_bad else None,
        "engine": trial.choice.engine.name,
        "model": trial.choice.model.name,
        "mode": trial.mode,
        "voice": trial.choice.voice_name if trial.mode in ("preset", "style") else None,
        "lang": trial.choice.language,
        "recognizer": recognizer,
        "words": trial.words if was_heard else None,
        "word_errors": trial.errors if was_heard else None,
        "rtf": trial.rtf,
    }


def readable(row: dict[str, Any]) -> dict[str, Any]:
    if row["words"] is None:
        return {"note": row["detail"]}
    return {
        "word_errors": f"{row['word_errors']} of {row['words']}",
        "rtf": f"{row['rtf']:.2f}",
        "note": f"heard: {row['detail'][:80]!r}" if row["remedy"] else "",
    }
