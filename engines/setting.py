"""A typed, checked value: an engine's setting, or one of the command's options."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeAlias

from engines.errors import ModelError, RequestError

Value: TypeAlias = bool | int | float | str


@dataclass(frozen=True)
class Setting:
    """A value that `--set NAME=VALUE` reaches. A default of None leaves it to the model."""

    name: str
    kind: type[Value]
    help: str
    default: Value | None = None
    bounds: tuple[float, float] | None = None
    choices: tuple[str, ...] = ()

    @property
    def allowed(self) -> str:
        if self.bounds:
            number = "a whole number" if self.kind is int else "a number"
            return f"{number} from {self.bounds[0]} to {self.bounds[1]}"
        if self.choices:
            return "one of " + ", ".join(self.choices)
        return {bool: "true or false", int: "a whole number", float: "a number"}.get(self.kind, "text")

    def parse(self, given: object, label: str) -> Any:
        """Convert and check a value; `label` is how the user wrote its name."""
        text = str(given)
        truth = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
        try:
            value: Any = truth[text.lower()] if self.kind is bool else self.kind(text)
            value = text.lower() if self.choices else value
            in_bounds = not self.bounds or self.bounds[0] <= value <= self.bounds[1]
            if in_bounds and (not self.choices or value in self.choices):
                return value
        except (KeyError, ValueError):
            pass
        raise RequestError(f"{label} must be {self.allowed}, not {text!r}.")

    def stated(self, config: Mapping[str, object], path: Path) -> Any:
        """Its value in a model's own file, checked as a user's would be; None if the file has none."""
        value = config.get(self.name)
        if isinstance(value, float) and value.is_integer():
            value = int(value)
        try:
            return None if value is None else self.parse(value, f"{self.name} in {path}")
        except RequestError as error:
            raise ModelError(str(error)) from error


def sampling_settings(**defaults: Value | None) -> tuple[Setting, ...]:
    """The named ones of those that the models which draw tokens share, and `frames`."""
    known = (
        Setting("top_k", int, "Draw a token from this many; 0 is all.", bounds=(0, 4096)),
        Setting("top_p", float, "Draw it from this much of the probability.", bounds=(0.01, 1)),
        Setting("min_p", float, "Draw none less likely than this share of the likeliest.", bounds=(0, 1)),
        Setting("repetition_penalty", float, "Above 1, a token is less likely to recur.", bounds=(0.5, 3)),
    )
    frames = Setting("frames", int, "Make each segment exactly this long, for benchmarks.", bounds=(1, 8000))
    return (*(replace(each, default=defaults[each.name]) for each in known if each.name in defaults), frames)
