"""MOSS-TTSD, which speaks a whole conversation in one call. A single segment is a conversation of one turn."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path

import numpy as np

from engines.contract import Encoding, Samples, Sampling, Segment, Speaker, SpeakerTurn, Stream
from engines.moss.large import DIALOGUE, Variant, text
from engines.moss.large.model import Row
from engines.moss.large.synthesizer import DelaySynthesizer, Prefix
from engines.nn.compute import Compute
from engines.nn.generation.pending import Step
from engines.nn.generation.stepped import RowInputs

CASTS_KEPT = 6  # each of five speakers alone, and all together


@dataclass(frozen=True, eq=False)
class Member:
    """A prepared voice. The work waits until it is known who else speaks, as they share one prompt."""

    encoding: Encoding | None
    transcript: str
    saved: Path | None


def script(turns: Sequence[tuple[int, str]], *, verbatim: bool) -> str:
    """From each turn's speaker, counted from 1, and words. A tag stands only where the speaker changes."""
    lines = []
    for number, own in groupby(turns, key=lambda turn: turn[0]):
        line = ""
        for _, said in own:
            said = said.strip() if verbatim else text.for_dialogue(said)
            line = text.followed(line, said, verbatim=verbatim)
        lines.append(f"[S{number}]{text.harmless(line)}")
    return "".join(lines)


def _turns(segment: Segment, voice: Member | tuple[SpeakerTurn, ...]) -> tuple[SpeakerTurn, ...]:
    return (SpeakerTurn(segment, voice),) if isinstance(voice, Member) else voice


def _cast(turns: Sequence[SpeakerTurn]) -> tuple[Member, ...]:
    return tuple(dict.fromkeys(turn.voice for turn in turns))


class DialogueSynthesizer(DelaySynthesizer):
    def __init__(self, files: Mapping[str, Path], compute: Compute, variant: Variant) -> None:
        super().__init__(files, compute, variant)
        self.prefixes: dict[tuple[Member, ...], Prefix] = {}  # the least recently used first

    def encode(self, clip: Samples, transcript: str | None, verbatim: bool) -> Encoding:
        """The samples are kept, as several speakers' clips are encoded again as one."""
        return {"codes": self.codes(clip), "samples": clip}

    def prepare(self, speaker: Speaker) -> Member:
        transcript = re.sub(r"^\s*\[S\d\]", "", speaker.transcript or "")  # as its makers write them
        return Member(speaker.encoding, transcript if speaker.encoding else "", speaker.saved)

    def converse(self, turns: Sequence[SpeakerTurn], sampling: Sampling) -> Stream:
        if not 1 <= len(_cast(turns)) <= DIALOGUE.max_speakers:
            raise ValueError(f"A conversation has 1 to {DIALOGUE.max_speakers} speakers")
        whole = replace(turns[0].segment, spoken=" ".join(turn.segment.spoken for turn in turns))
        return self.stream(whole, tuple(turns), sampling)

    def start(self, segment: Segment, voice: Member | tuple[SpeakerTurn, ...], sampling: Sampling) -> Row:
        turns = _turns(segment, voice)
        cast = _cast(turns)
        lines = [(number, each.transcript) for number, each in enumerate(cast, 1) if each.transcript]
        lines += [(cast.index(turn.voice) + 1, turn.segment.spoken) for turn in turns]
        return self.row(self._prefix(cast), script(lines, verbatim=sampling.verbatim), segment, sampling)

    def decode(self, inputs: RowInputs, row: Row, step: Step[Row]) -> Stream:
        return self.audio(self._prefix(_cast(_turns(inputs.segment, inputs.voice))), row, step)

    def _prefix(self, cast: tuple[Member, ...]) -> Prefix:
        prefix = self.prefixes.pop(cast, None)
        if not prefix:
            clips = [each.encoding["codes"] if each.encoding else None for each in cast]
            prefix = self.prefix(clips, {}, self._joined(cast), cast[0].saved if len(cast) == 1 else None)
        self.prefixes[cast] = prefix
        if len(self.prefixes) > CASTS_KEPT:
            del self.prefixes[next(iter(self.prefixes))]
        return prefix

    def _joined(self, cast: tuple[Member, ...]) -> np.ndarray | None:
        """The frames of the clips that have transcripts, one after another."""
        clips = [each.encoding for each in cast if each.encoding and each.transcript]
        if len(clips) < 2:
            return clips[0]["codes"] if clips else None
        return self.codes(np.concatenate([clip["samples"] for clip in clips]))
