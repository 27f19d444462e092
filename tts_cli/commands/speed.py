"""`tts doctor --speed`: a row for each model on disk, on each device."""

import gc
from collections.abc import Iterator
from typing import Any

from engines.storage.hub import size_text
from tts_cli.commands.checks import torch_gpus
from tts_cli.commands.listen import models_on_disk
from tts_cli.config.settings import Settings
from tts_cli.models.gpu import driver
from tts_cli.models.gpu.protocols import Layered
from tts_cli.models.gpu.survey import Result, survey
from tts_cli.models.gpu.trial import LEAST_AGREEMENT
from tts_cli.planning.choice import Choice

COLUMNS = (
    "status",
    "engine",
    "model",
    "device",
    "precision",
    "agreement",
    "rtf",
    "first_audio",
    "load",
    "memory",
    "note",
)
REMEDY = "If only a GPU has the problem, use --device cpu. Send us the output of `tts doctor --speed --json`."


def rows(settings: Settings) -> Iterator[dict[str, Any]]:
    """A wrong request raises at once."""
    choices = models_on_disk(settings, "time")
    return (row for choice in choices for row in _rows(choice, settings.get("threads")))


def _rows(choice: Choice, threads: int | None) -> Iterator[dict[str, Any]]:
    engine = choice.engine
    lacks_voice = not choice.voice and (choice.model.voices or choice.model.requires)
    if lacks_voice and not isinstance(engine, Layered):  # which has a stand-in
        skipped = _row(choice, Result("cpu", note="it has no voice on disk"))
        yield skipped | {
            "status": "warning",
            "remedy": "To time a model that has no voice on disk, speak with it once.",
        }
        return
    present = torch_gpus() if isinstance(engine, Layered) else ["cuda"] if driver.nvidia() else []
    gpus = [device for device in present if device in engine.devices]
    gc.collect()  # the last model, so that this one's memory shows
    for result in survey(choice, gpus, threads):
        yield _row(choice, result)


def _row(choice: Choice, result: Result) -> dict[str, Any]:
    """It has the fields of every other check too."""
    timing = result.timing
    is_bad = not timing or (result.agreement is not None and result.agreement < LEAST_AGREEMENT)
    return {
        "check": "speed",
        "detail": result.note,
        "status": "problem" if is_bad else "ok",
        "remedy": REMEDY if is_bad else None,
        "engine": choice.engine.name,
        "model": choice.model.name,
        "device": result.device,
        "precision": result.precision,
        "agreement": result.agreement,
        "rtf": timing and round(timing.rtf, 4),
        "first_audio_seconds": timing and round(timing.first_audio, 3),
        "load_seconds": result.load_seconds and round(result.load_seconds, 2),
        "memory_bytes": result.memory,
    }


def readable(row: dict[str, Any]) -> dict[str, Any]:
    if row["rtf"] is None:
        return dict.fromkeys(("first_audio", "load", "memory")) | {"note": row["detail"]}
    return {
        "agreement": None if row["agreement"] is None else f"{row['agreement']:.0%}",
        "rtf": f"{row['rtf']:.2f}",
        "first_audio": f"{row['first_audio_seconds'] * 1000:.0f} ms",
        "load": f"{row['load_seconds']:.1f} s",
        "memory": size_text(row["memory_bytes"]) if row["memory_bytes"] else None,
        "note": row["detail"],
    }
