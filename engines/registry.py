"""Engines by name, from the entry-point group that built-ins and plug-ins share."""

import logging
from functools import cache
from importlib.metadata import EntryPoint, entry_points

from engines.contract import Engine
from engines.errors import RequestError, TtsError, suggest

GROUP = "tts_cli.engines"
log = logging.getLogger(__name__)


@cache
def _entry_points() -> dict[str, EntryPoint]:
    return {point.name.lower(): point for point in entry_points(group=GROUP)}


@cache
def _load(name: str) -> Engine:
    point = _entry_points()[name]
    try:
        engine = point.load()()
        if not isinstance(engine, Engine):
            raise TypeError("it is not an Engine")
    except Exception as error:
        raise TtsError(
            f"The engine {name} ({point.value}) failed to load: {error}. Reinstall or remove its package."
        ) from error
    return engine


def names() -> list[str]:
    return sorted(_entry_points())


def get(name: str) -> Engine:
    """One engine, without importing the others."""
    known = names()
    if name.lower() not in known:
        raise RequestError(f"Unknown engine {name!r}.{suggest(name, known)} Installed: {', '.join(known)}.")
    return _load(name.lower())


@cache
def installed() -> tuple[Engine, ...]:
    """Every engine that loads, by rank."""
    found = []
    for name in _entry_points():
        try:
            found.append(_load(name))
        except TtsError as error:
            log.warning("%s", error)
    return tuple(sorted(found, key=lambda engine: (engine.rank, engine.name)))
