"""Engines against their makers' code as tests/oracle runs it, alternately, on the same full-size checkpoints."""

import sys
from contextlib import nullcontext
from functools import partial

import pytest

from benchmarks import checkpoints
from benchmarks.models import TEN_SENTENCES, our_side, their_side
from benchmarks.timing import FIRST_AUDIO, FRAMES, PEAK_MEMORY, RTF, START_DELAY, alternate
from tests.support import audio8, chatterbox, cosyvoice3, lfm3, moss, moss_large, parler

SECONDS = 6


def against_makers(
    work, engine, folder, frame_rate, rounds=3, code=dict, python=None, seconds=SECONDS, **voice
):
    """`voice` is flags, by the names that both sides take. `code` finds the makers', if it is in no package."""
    frames = round(seconds * frame_rate)
    try:
        makers = their_side("oracle", python, engine=engine, folder=folder, frames=frames, **voice, **code())
    except pytest.skip.Exception as reason:
        print(f"{work} is timed alone: {reason}.", file=sys.stderr)
        makers = nullcontext()
    with our_side(model=folder, settings={"frames": 2}, **voice):
        pass  # preparing the weights happens once, and would count towards the peak
    with (
        our_side(model=folder, settings={"frames": frames}, **voice) as us,
        makers as them,
    ):
        ours, theirs = alternate(rounds, us, them)
    yield RTF.row(work, ours, theirs, "its makers'")
    yield FIRST_AUDIO.row(work, ours)
    yield PEAK_MEMORY.row(work, ours, theirs, "its makers'")


def soprano():
    return against_makers("Soprano", "soprano", checkpoints.soprano_80m(), 15.625, rounds=5)


def moss_nano():
    folder = checkpoints.moss_nano()
    return against_makers(
        "MOSS Nano", "moss", folder, 12.5, code=moss.makers_code, speaker_file=folder / "clip.wav"
    )


def moss_delay(name, layers=None, **voice):
    """Two seconds. In fp32, as its makers run it on a CPU, an 8B model needs 40 GB, so both sides get fewer layers."""
    folder = checkpoints.moss_delay(name, layers)
    work = f"{name}, {layers} of its 36 layers" if layers else name
    if "speaker_text" in voice:
        voice["speaker_file"] = folder.parent / "clip.wav"
    return against_makers(work, "moss_large", folder, 12.5, 1, moss_large.makers_code, seconds=2, **voice)


def moss_8b():
    """At full size. Its peak is that of a process that also encodes a clip, and prepares the weights if it must."""
    folder = checkpoints.moss_delay(moss_large.SPEECH)
    with our_side(model=folder, speaker_file=folder.parent / "clip.wav", settings={"frames": 50}) as us:
        result = us()
    for measure in (RTF, FIRST_AUDIO, PEAK_MEMORY):
        yield measure.row(f"{moss_large.SPEECH}, a clone, 4 s", result)


def chatterbox_model(name):
    """The built-in voice is as long as a clip can be, 10 s, which is the flow's worst case."""
    folder = checkpoints.chatterbox_model(name)
    rounds = 1 if name == "multilingual" else 3
    return against_makers(
        f"Chatterbox {name.title()}", "chatterbox", folder, 25, rounds, chatterbox.makers_code
    )


def audio8_air():
    """The clip lasts 8 s."""
    folder = checkpoints.audio8_air()
    clone = {"speaker_file": folder / "clip.wav", "speaker_text": " ".join(checkpoints.TEXTS[1:4])}
    return against_makers("Audio8", "audio8", folder, 44_100 / 2048, 2, audio8.makers_code, **clone)


def parler_model(name, rounds):
    folder = checkpoints.parler_model(name)
    return against_makers(
        f"Parler {name}", "parler", folder, 44_100 / 512, rounds, instruct=parler.DESCRIPTION
    )


def lfm3_audio():
    """Its makers' code needs a new transformers, which this environment has."""
    folder = checkpoints.lfm3_audio()
    return against_makers("LFM3-Audio", "lfm3", folder, 12.5, 1, lfm3.makers_code, sys.executable)


def lfm3_live():
    """Later sentences share the steps of the one being heard. Pauses would count as audio, so there are none."""
    options = {"model": checkpoints.lfm3_audio(), "settings": {"frames": 50}, "sentence_pause": 0}
    with our_side(**options) as us:
        ten = us(TEN_SENTENCES)
    for measure in (RTF, START_DELAY):
        yield measure.row("LFM3-Audio, ten sentences of 4 s, live", ten)


def cosyvoice():
    """The clip and the sentence last 3 s each. Small graphs stand in for the two that encode the clip."""
    folder = checkpoints.cosyvoice()
    clone = {"speaker_file": folder / "clip.wav", "speaker_text": checkpoints.TEXTS[1]}
    return against_makers(
        "CosyVoice3", "cosyvoice3", folder, 25, 1, cosyvoice3.makers_code, seconds=3, **clone
    )


def enhance():
    """On Pocket, whose small chunks are the costliest to enhance."""
    options = {"model": checkpoints.pocket_english(), "settings": {"frames": FRAMES}}
    enhanced = options | {"enhance": True, "enhancer": checkpoints.lava()}
    with our_side(**enhanced):
        pass
    with our_side(**enhanced) as more, our_side(**options) as plain:
        results = alternate(9, more, plain)
    for measure in (RTF, FIRST_AUDIO, PEAK_MEMORY):
        yield measure.row("Pocket with --enhance", *results, "without", is_alike=False)


BENCHMARKS = {
    "soprano": soprano,
    "moss": moss_nano,
    "moss-voice-generator": partial(moss_delay, moss_large.DESIGN, instruct="A calm, low voice."),
    "moss-tts": partial(moss_delay, moss_large.SPEECH, 4),
    "moss-ttsd": partial(moss_delay, moss_large.DIALOGUE, 4, speaker_text=checkpoints.TEXTS[1]),
    "moss-8b": moss_8b,
    "enhance": enhance,
    "audio8": audio8_air,
    "parler": partial(parler_model, "mini", 2),
    "parler-large": partial(parler_model, "large", 1),
    "lfm3": lfm3_audio,
    "lfm3-live": lfm3_live,
    "cosyvoice3": cosyvoice,
    **{f"chatterbox-{name}": partial(chatterbox_model, name) for name in chatterbox.FULL},
}
