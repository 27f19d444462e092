"""The rate and volume of SSML's prosody element. A keyword is absolute; a number changes what is in force."""

import math
import re

RATES = {"x-slow": 0.5, "slow": 0.75, "medium": 1.0, "default": 1.0, "fast": 1.25, "x-fast": 1.6}
VOLUMES = {  # dB
    "silent": -math.inf,
    "x-soft": -12.0,
    "soft": -6.0,
    "medium": 0.0,
    "default": 0.0,
    "loud": 3.0,
    "x-loud": 6.0,
}
BOUNDS = {"rate": (0.25, 4.0), "volume": (-40.0, 12.0)}  # the volume in dB
AMOUNT = re.compile(r"(?P<number>(?P<sign>[-+])?(?:\d{1,6}(?:\.\d{0,20})?|\.\d{1,20})) ?(?P<unit>%|db)?")


def rate(given: str, outer: float) -> float | None:
    """None if it is not understood. 80%, -20% and 0.8 are the same."""
    if given in RATES:
        return RATES[given]
    amount = AMOUNT.fullmatch(given)
    if not amount or amount["unit"] == "db":
        return None
    factor = float(amount["number"])
    if amount["unit"]:
        factor /= 100
    if amount["sign"]:
        factor += 1
    return outer * factor


def decibels(given: str, outer: float) -> float | None:
    """None if it is not understood. A bare number is on SSML 1.0's scale of amplitude, where 100 is usual."""
    if given in VOLUMES:
        return VOLUMES[given]
    amount = AMOUNT.fullmatch(given)
    if not amount:
        return None
    if amount["unit"] == "db":
        return outer + float(amount["number"])
    factor = float(amount["number"]) / 100
    if amount["sign"]:
        factor += 1
    return outer + 20 * math.log10(factor) if factor > 0 else -math.inf


def within(value: float, bounds: tuple[float, float]) -> float:
    """Silence stays silence."""
    if value == -math.inf:
        return value
    low, high = bounds
    return min(max(value, low), high)
