"""Consecutive lines of several speakers, made in one call by a model that can, and then cut apart.

Each piece is its line's first try. So a line is still checked, stored, timed and redone on its own.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import count, groupby
from typing import Any

import numpy as np

from engines import notices
from engines.contract import Samples, Segment, SpeakerTurn, Stream, Synthesizer, Utterance, collect
from tts_cli.audio.pauses import quietest
from tts_cli.models.listener import Listener
from tts_cli.models.store import model_key
from tts_cli.pipeline.stages.guards import Fault, checks_for, is_guarded
from tts_cli.pipeline.stages.retry import retried
from tts_cli.pipeline.stages.script import Conversation, Item, Line
from tts_cli.pipeline.stages.tries import TRIES, quoted, replay, seeded
from tts_cli.text.marks import Break, Chapter, Cue
from tts_cli.text.words import plain_words, written_words

SLACK = 0.25  # seconds around the gap that the recognizer finds, as it may misplace the edge of a word
MOST_HELD = 1000  # items, with the marks


def with_conversations(items: Iterable[Item]) -> Iterator[Item]:
    """The same items. The text alone decides which lines go together, so a resumed run finds the same."""
    held: list[Item] = []
    lines: list[Line] = []
    for item in items:
        if not _goes_on(lines, item) or len(held) > MOST_HELD:
            yield from _together(held, lines)
            held = []
            lines = []
        held.append(item)
        if isinstance(item, Line):
            lines.append(item)
    yield from _together(held, lines)


def _goes_on(lines: Sequence[Line], item: Item) -> bool:
    if not lines or item is Break.SCENE or isinstance(item, Chapter | Cue):
        return False
    if not isinstance(item, Line):
        return True
    first = lines[0].part.role
    role = item.part.role
    choice = first.plan.choice
    everything = [*lines, item]
    return (
        choice.model.max_speakers > 1
        and model_key(role.plan) == model_key(first.plan)
        and (role.language, role.sampling) == (first.language, first.sampling)
        and len({line.part.role for line in everything}) <= choice.model.max_speakers
        and sum(len(line.segment.spoken) for line in everything) <= choice.engine.max_conversation_chars
    )


def _together(held: Sequence[Item], lines: Sequence[Line]) -> Iterator[Item]:
    conversation = Conversation(tuple(lines)) if len({line.part.role for line in lines}) > 1 else None
    for item in held:
        yield replace(item, conversation=conversation) if isinstance(item, Line) else item


def _joined(segments: Sequence[Segment]) -> Segment:
    return Segment(
        " ".join(segment.written for segment in segments),
        " ".join(segment.spoken for segment in segments),
        segments[-1].pause,
        segments[0].seed,
        segments[0].speed,
    )


def converse(
    lines: Sequence[Line], voices: Sequence[Any], synthesizer: Synthesizer, listener: Listener
) -> list[Samples]:
    """Each line's audio, in its voice among `voices`. It is empty if no try passes."""
    rate = synthesizer.sample_rate
    sampling = replace(lines[0].part.role.sampling, live=False)
    whole = _joined([line.segment for line in lines])
    attempts = count()
    pieces: list[Samples] = []

    def make() -> Stream:
        return synthesizer.converse(_turns(lines, voices, seeded(whole, next(attempts)).seed), sampling)

    def cut(stream: Stream) -> Stream:
        utterance = collect(stream)
        pieces[:] = np.split(utterance.samples, _cuts(lines, utterance.samples, rate, listener))
        for line, piece in zip(lines, pieces, strict=True):  # or its words may lie in its neighbour's piece
            checked = replay(Utterance(piece, ended=True))
            for check in checks_for(line.segment, rate, sampling):
                checked = check(checked)
            collect(checked)
        return (yield from replay(utterance))

    tries = TRIES if is_guarded(sampling) and sampling.temperature != 0 else 1
    try:
        list(retried(make, [*checks_for(whole, rate, sampling), cut], tries, live=False))
    except Fault as fault:
        what = f"{lines[0].part.role.plan.choice} {fault}"
        where = f"the conversation that opens with {quoted(lines[0].segment.written)}"
        notices.warn("fallback", f"{what} in {where}, so its lines are spoken one at a time.")
        return []
    return pieces


def _turns(lines: Sequence[Line], voices: Sequence[Any], seed: int) -> list[SpeakerTurn]:
    turns = []
    for _, run in groupby(zip(lines, voices, strict=True), key=lambda pair: pair[0].part.role):
        own, (voice, *_) = zip(*run, strict=True)
        turns.append(SpeakerTurn(replace(_joined([line.segment for line in own]), seed=seed), voice))
    return turns


def _cuts(lines: Sequence[Line], samples: Samples, rate: int, listener: Listener) -> list[int]:
    """The quietest place between each line's last word and the next one's first."""
    words = [list(filter(plain_words, written_words(line.segment.spoken))) or ["-"] for line in lines]
    everything = [word for own in words for word in own]
    timed = listener.align(samples, rate, everything, lines[0].part.role.language or "en")
    cuts = [0]
    first = 0
    for own in words[:-1]:
        first += len(own)
        earliest = max(cuts[-1], round((timed[first - 1].end - SLACK) * rate))
        latest = round((timed[first].start + SLACK) * rate)
        cuts.append(earliest + quietest(samples[earliest:latest], rate))
    return cuts[1:]
