"""`tts sound` against its makers' pipeline, at full width on 3 of its 30 layers. A whole run would take hours."""

import sys
from contextlib import nullcontext

import pytest

from benchmarks import checkpoints
from benchmarks.models import our_sound_side, their_side
from benchmarks.timing import PEAK_MEMORY, TIME, Measure, alternate
from tests.support import soundeffect

CASE = {"seconds": 10, "steps": 1, "guidance": 4, "negative": ""}
STEP = Measure("step", "a guided step", "{:.2f} s")


def against_makers():
    """The makers' code is in fp32. It casts to bf16 by default, which most CPUs only emulate."""
    options = {"folder": checkpoints.sound_effect(), "case": CASE}
    try:
        makers = their_side("their_sound", **options, **soundeffect.makers_code())
    except pytest.skip.Exception as reason:
        print(f"tts sound is timed alone: {reason}.", file=sys.stderr)
        makers = nullcontext()
    with our_sound_side(**options):
        pass  # preparing the weights happens once, and would count towards the peak
    with our_sound_side(**options) as us, makers as them:
        ours, theirs = alternate(1, us, them)
    for measure in (STEP, TIME, PEAK_MEMORY):
        yield measure.row("MOSS-SoundEffect on 3 layers, 10 s in one step", ours, theirs, "its makers'")
