"""The engines of docs/engines.md against their makers' code, alternately, on the same full-size checkpoints."""

from benchmarks import checkpoints
from benchmarks.models import our_side, their_side
from benchmarks.timing import FIRST_AUDIO, PEAK_MEMORY, RTF, alternate

SECONDS = 6


def against_makers(work, engine, folder, frame_rate, rounds=3, **voice):
    """`voice` is flags, by the names that both sides take."""
    frames = round(SECONDS * frame_rate)
    with our_side(model=folder, settings={"frames": 2}, **voice):
        pass  # preparing the weights happens once, and would count towards the peak
    with (
        our_side(model=folder, settings={"frames": frames}, **voice) as us,
        their_side("oracle", engine=engine, folder=folder, frames=frames, **voice) as them,
    ):
        ours, theirs = alternate(rounds, us, them)
    yield RTF.row(work, ours, theirs, "its makers'")
    yield FIRST_AUDIO.row(work, ours)
    yield PEAK_MEMORY.row(work, ours, theirs, "its makers'")


def soprano():
    return against_makers("Soprano", "soprano", checkpoints.soprano_80m(), 15.625, rounds=5)


BENCHMARKS = {"soprano": soprano}
