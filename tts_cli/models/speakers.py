"""From a plan's voice, whether listed, saved or a clip, to what its model needs to speak in it."""

from __future__ import annotations

import hashlib
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from engines import notices
from engines.contract import Encoding, Sampling, Speaker, Synthesizer
from engines.errors import RequestError
from engines.storage import derived
from tts_cli.models.files import fingerprint, path_of, stamp, voice_files, voice_traits, with_remedy
from tts_cli.planning.plan import Plan
from tts_cli.voices import saved
from tts_cli.voices.window import parse_window

if TYPE_CHECKING:
    from tts_cli.voices.recordings import Clip


def clip_of(plan: Plan) -> Clip | None:
    """The request's clip, checked. Call this before anything is downloaded."""
    if not plan.request.speaker_file:
        return None
    path = Path(plan.request.speaker_file).expanduser()
    if plan.choice.engine.reads(plan.choice.model, path):
        return None
    from tts_cli.voices.clip import WHOLE, read_clip

    window = parse_window(plan.request.clip) if plan.request.clip else WHOLE
    clip = read_clip(path, plan.request.speaker_text, window)
    _check_length(plan, clip)
    return clip


def _check_length(plan: Plan, clip: Clip) -> None:
    shortest = plan.choice.model.shortest_clip
    if clip.seconds <= shortest:
        raise RequestError(
            f"{plan.choice} needs a clip of over {shortest:g} s, and this one lasts {clip.seconds:.1f} s. "
            "Give a longer one, or choose another model."
        )


def sampling_of(plan: Plan) -> Sampling:
    defaults = {setting.name: setting.default for setting in plan.choice.engine.settings}
    return Sampling(plan.request.temperature, defaults | plan.engine_settings, plan.request.verbatim)


def speaker_key(plan: Plan, clip: Clip | None) -> str:
    """The same for two plans only if one prepared voice serves both."""
    if clip:
        return repr([hashlib.sha256(clip.samples.tobytes()).digest(), voice_traits(plan)])
    with with_remedy(plan.choice):
        return repr([[stamp(path) for path in voice_files(plan)], voice_traits(plan)])


def encode(synthesizer: Synthesizer, plan: Plan, clip: Clip, transcript: str | None) -> Encoding:
    _check_length(plan, clip)
    with with_remedy(plan.choice):
        return synthesizer.encode(clip.at(synthesizer.sample_rate), transcript, plan.request.verbatim)


def speaker_for(synthesizer: Synthesizer, plan: Plan, clip: Clip | None) -> Speaker:
    choice, request = plan.choice, plan.request
    speaker = Speaker(choice.model_language, transcript=request.speaker_text, instruct=request.instruct)
    if choice.language_file:
        speaker = replace(speaker, language_file=path_of(choice.language_file))
    if clip:
        return replace(speaker, encoding=encode(synthesizer, plan, clip, request.speaker_text))
    if request.speaker_file:
        return replace(speaker, files=tuple(voice_files(plan)))
    if choice.saved and choice.saved.is_described:
        return replace(speaker, instruct=_followed_by(choice.saved.instruct or "", request.instruct))
    if choice.saved and choice.saved.has_clip:
        transcript = choice.saved.transcript if "speaker_text" in choice.model.accepts else None
        encoding = _saved_encoding(synthesizer, plan, choice.saved, transcript)
        return replace(speaker, transcript=transcript, encoding=encoding, saved=choice.saved.path)
    if choice.saved:
        return replace(speaker, files=(choice.saved.voice_file(),))
    if choice.voice:
        return replace(speaker, voice=choice.voice.name, files=tuple(voice_files(plan)))
    return speaker


def _followed_by(description: str, more: str | None) -> str:
    if not more:
        return description
    stop = "." if description[-1].isalnum() else ""
    return f"{description}{stop} {more}"


def _saved_encoding(
    synthesizer: Synthesizer, plan: Plan, voice: saved.SavedVoice, transcript: str | None
) -> Encoding:
    """The stored encoding serves the weights that made it. Other weights encode the clip, once."""
    from safetensors import numpy as safetensors

    from tts_cli.voices.recordings import decode

    _, parts = saved.read_whole(voice.path)
    weights = fingerprint(plan.choice)
    if weights == voice.weights and saved.ENCODING in parts:
        return safetensors.load(parts[saved.ENCODING])

    def build(path: Path) -> None:
        notices.inform("setup", f"Encoding {voice.name} for {plan.choice}, once.")
        standard = replace(plan, request=replace(plan.request, verbatim=False))
        encoding = encode(synthesizer, standard, decode(parts[saved.CLIP]), transcript)
        path.write_bytes(safetensors.save(dict(encoding)))

    return derived.cached(voice.path, weights, "1", build, lambda path: safetensors.load(path.read_bytes()))
