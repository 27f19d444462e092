"""Read and check a clip of a voice to clone."""

import math
import unicodedata
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import numpy as np

from engines.errors import RequestError
from tts_cli.audio.loudness import CEILING, measure
from tts_cli.audio.pauses import levels, noise_floor
from tts_cli.voices.recordings import Clip, read, survey
from tts_cli.voices.stretches import CLIPPED, clipped_share, signal_to_noise, stretches
from tts_cli.voices.window import Window

SHORTEST, LONGEST = 1.0, 30.0  # seconds
SEARCHED = 600  # seconds of a longer recording
OFFERED = 4  # stretches
WHOLE = Window(0, math.inf)
SLOWEST, FASTEST = 4, 25  # letters a second; ordinary speech is about 12
SILENCE = 10 ** (-60 / 20)
QUIET, USUAL = -30, -23  # LUFS
NOISY = 18  # dB of speech above the noise


def read_clip(path: Path, transcript: str | None = None, window: Window = WHOLE) -> Clip:
    """If there is more than a model takes, it is the best stretch."""
    clip = read(path, window.start, min(window.seconds, LONGEST + 1))
    if clip.seconds > LONGEST:
        if transcript:
            raise RequestError(
                f"{path} is over {LONGEST:g} s, so only a part of it is cloned, and --speaker-text must be that "
                "part's. Name the part with --clip START-END, or use --transcribe in place of --speaker-text."
            )
        best = _best(path.absolute(), path.stat().st_mtime_ns, path.stat().st_size, window)
        clip = replace(read(path, best[0].start, best[0].seconds), stretches=best)
    elif clip.seconds < min(SHORTEST, window.seconds - 0.1) and window.start:
        raise RequestError(
            f"--clip starts at {window.start:g} s, and {path} ends too soon for that. Start earlier."
        )
    if clip.seconds < SHORTEST:
        name = path if window == WHOLE else f"That --clip of {path}"
        raise RequestError(
            f"{name} is too short to clone: {clip.seconds:.1f} s. Give at least {SHORTEST:g} s; 5 to 15 is best."
        )
    _check_numbers(path, clip)
    if np.ptp(clip.samples) < 2 * SILENCE:
        raise RequestError(f"{path} is silent. Check the microphone, and record it again.")
    return clip


@lru_cache(16)
def _best(path: Path, modified: int, size: int, window: Window) -> tuple[Window, ...]:
    """A few stretches that do not overlap."""
    recording = survey(path, window.start, min(window.seconds, SEARCHED))
    _check_numbers(path, recording)
    found: list[Window] = []
    for each in stretches(recording):
        if len(found) < OFFERED and all(
            each.end <= other.start or other.end <= each.start for other in found
        ):
            found.append(each)
    return tuple(found)


def _check_numbers(path: Path, clip: Clip) -> None:
    if not np.isfinite(clip.samples).all():
        raise RequestError(f"{path} is damaged: some samples are not numbers. Export it again.")


def gain_for(clip: Clip) -> float:
    """In dB. A clone is as loud as its clip, and models have heard few that are very quiet."""
    loudness = measure([clip.samples], clip.rate)
    if not -math.inf < loudness < QUIET:
        return 0.0
    headroom = 20 * math.log10(CEILING / np.abs(clip.samples).max())
    return max(0.0, min(USUAL - loudness, headroom))


def flaws(path: Path, clip: Clip, transcript: str | None, *, is_denoised: bool = False) -> Iterator[str]:
    """What would spoil the clone, as far as the sound alone shows."""
    if clipped_share(clip.samples) > CLIPPED:
        yield f"{path} is clipped, and the clone may crackle. Record it again at a lower level."
    frames = levels(clip.samples, clip.rate)
    ratio = signal_to_noise(frames, noise_floor(frames))
    if ratio < NOISY and not is_denoised:
        yield (
            f"{path} is noisy: the speech is only {max(0, ratio):.0f} dB above the rest, and the clone may copy "
            "that. Add --denoise, or record it somewhere quieter."
        )
    if transcript:
        yield from _pace(path, clip, transcript)


def _pace(path: Path, clip: Clip, transcript: str) -> Iterator[str]:
    """A transcript that covers only part of its clip, or more than it, gives noise."""
    letters = sum(
        3 if unicodedata.east_asian_width(c) == "W" or c.isdigit() else 1 for c in transcript if c.isalnum()
    )
    loud = np.flatnonzero(np.abs(clip.samples) > 0.05 * np.abs(clip.samples).max())
    seconds = (loud[-1] - loud[0] + 1) / clip.rate
    if not SLOWEST <= letters / seconds <= FASTEST:
        yield (
            f"--speaker-text seems too {'short' if letters / seconds < SLOWEST else 'long'} for the "
            f"{seconds:.1f} s of sound in {path}. It must be exactly what the clip says."
        )
