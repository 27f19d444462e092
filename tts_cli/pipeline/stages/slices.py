"""A segment that is made in slices, and when its first may be heard so that no gap follows."""

from collections.abc import Sequence
from dataclasses import dataclass

from engines.contract import Segment

BREATH = 0.3  # seconds that a clause may be late, as a reader might be


@dataclass(frozen=True)
class Slice:
    """Its times are estimates, from the text and the engine's description."""

    seconds: float  # that it lasts for the listener
    work: float  # seconds, on two cores
    speed: float = 1.0  # by which its audio is still to be stretched
    clause: Segment | None = None  # if the text was cut


def head_start(slices: Sequence[Slice], slowness: float = 1.0) -> float:
    """The seconds that must pass between starting the work and playing, for each slice to come in time."""
    made = played = needed = 0.0
    for each in slices:
        made += each.work * slowness
        needed = max(needed, made - played)
        played += each.seconds
    return needed
