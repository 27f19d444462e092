"""`tts doctor --listen`: a row for each mode of each model on disk."""

from collections.abc import Iterator
from typing import Any

from engines.errors import RequestError
from tts_cli.commands.console import model_store, shows_bars
from tts_cli.config.request import Request
from tts_cli.config.settings import Settings
from tts_cli.models.fetch import Fetcher
from tts_cli.pipeline.audition import Audition, Trial, on_disk
from tts_cli.planning.candidates import candidates
from tts_cli.planning.choice import Choice

COLUMNS = ("status", "engine", "model", "mode", "lang", "word_errors", "rtf", "note")
MOST_ERRORS = 0.25  # of the words. Good speech has under half as many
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
    choices = models_on_disk(settings, "hear")
    request = Request(**{name: settings.get(name) for name in ("recognizer", "threads", "offline")})
    recognizer = Fetcher(shows_bars()).recognizer(request)
    store = model_store()
    audition = Audition(store, store.listener(recognizer, request), request.threads)
    return (_row(trial, str(recognizer)) for trial in audition.trials(choices))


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
