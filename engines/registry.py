"""Families of models by name, from an entry-point group that built-ins and plug-ins share."""

from importlib.metadata import EntryPoint, entry_points
from typing import Generic, TypeVar

from engines import notices
from engines.contract import Engine, Family
from engines.effects import GeneratorFamily
from engines.enhancement import EnhancerFamily
from engines.errors import RequestError, TtsError, suggest
from engines.recognition import RecognizerFamily

Member = TypeVar("Member", bound=Family[object])


class Registry(Generic[Member]):
    """The families of one kind. Messages call each by its kind's name, such as "engine"."""

    def __init__(self, group: str, kind: type[Member]) -> None:
        self.group = group
        self.kind = kind
        self.noun = kind.__name__.removesuffix("Family").lower()
        self._points: dict[str, EntryPoint] | None = None
        self._installed: tuple[Member, ...] | None = None
        self._loaded: dict[str, Member] = {}

    def refresh(self) -> None:
        """Look for installed packages again when next asked."""
        self._points = None
        self._installed = None

    def names(self) -> list[str]:
        return sorted(self._entry_points())

    def get(self, name: str) -> Member:
        """One family, without importing the others."""
        known = self.names()
        if name.lower() not in known:
            listed = ", ".join(known) or "none"
            raise RequestError(f"Unknown {self.noun} {name!r}.{suggest(name, known)} Installed: {listed}.")
        return self._load(name.lower())

    def installed(self) -> tuple[Member, ...]:
        """Every family that loads, by rank."""
        if self._installed is None:
            found = []
            for name in self._entry_points():
                try:
                    found.append(self._load(name))
                except TtsError as error:
                    notices.warn("setup", str(error))
            self._installed = tuple(sorted(found, key=lambda family: (family.rank, family.name)))
        return self._installed

    def _entry_points(self) -> dict[str, EntryPoint]:
        if self._points is None:
            self._points = {point.name.lower(): point for point in entry_points(group=self.group)}
        return self._points

    def _load(self, name: str) -> Member:
        if name in self._loaded:
            return self._loaded[name]
        point = self._entry_points()[name]
        try:
            family = point.load()()
            if not isinstance(family, self.kind):
                raise TypeError(f"it is not a subclass of {self.kind.__name__}")
        except Exception as error:
            raise TtsError(
                f"The {self.noun} {name} ({point.value}) failed to load: {error}. "
                "Reinstall or remove its package."
            ) from error
        return self._loaded.setdefault(name, family)  # threads that race get the same one


GROUP = "tts_cli.engines"
ENGINES = Registry(GROUP, Engine)  # type: ignore[type-abstract]
RECOGNIZERS = Registry("tts_cli.recognizers", RecognizerFamily)  # type: ignore[type-abstract]
ENHANCERS = Registry("tts_cli.enhancers", EnhancerFamily)  # type: ignore[type-abstract]
GENERATORS = Registry("tts_cli.generators", GeneratorFamily)  # type: ignore[type-abstract]
names = ENGINES.names
get = ENGINES.get
installed = ENGINES.installed
