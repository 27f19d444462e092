"""Later lines share the steps of the one that is being heard."""

import numpy as np
import pytest

import tts_cli
from engines.nn.generation.pending import PendingRow
from tests.support.hearing import SENTENCES
from tts_cli.pipeline.chunks import Caption, Chunk
from tts_cli.pipeline.stages.buffer import PlaybackBuffer

TEXT = "\n\n".join(SENTENCES[:20])
END = Chunk(np.zeros(0), finishes=Caption("", "", None))


def live(text, **options):
    return np.concatenate([chunk.samples for chunk in tts_cli.stream(text, seed=1, **options)])


@pytest.fixture
def qwen3(tiny_qwen3, widths):
    return {"model": tiny_qwen3 / "0.6B-CustomVoice", "settings": {"frames": 6}}


@pytest.mark.parametrize("engine", ["qwen3", "pocket"])
def test_the_audio_does_not_depend_on_timing(monkeypatch, tiny_qwen3, small_pocket, engine):
    model = small_pocket if engine == "pocket" else tiny_qwen3 / "0.6B-CustomVoice"
    options = {"model": model, "settings": {"frames": 6}}
    monkeypatch.setattr(PlaybackBuffer, "rows", lambda self, width: 1)
    alone = live(TEXT, **options)
    random = np.random.default_rng(0)
    monkeypatch.setattr(PlaybackBuffer, "rows", lambda self, width: random.integers(1, width + 1))
    assert np.array_equal(live(TEXT, **options), alone)


def test_the_first_line_is_alone_and_the_next_share_steps_in_any_voice(monkeypatch, widths, qwen3):
    monkeypatch.setattr(PlaybackBuffer, "rows", lambda self, width: width)
    live(TEXT.replace("A small", "[voice:eric] A small"), **qwen3)
    assert widths[:7] == [1] * 6 + [8] and max(widths) == 8


def test_text_that_is_arriving_is_not_waited_for(monkeypatch, widths, qwen3):
    monkeypatch.setattr(PlaybackBuffer, "rows", lambda self, width: width)
    live(iter([TEXT]), **qwen3)
    assert set(widths) == {1}


def test_reading_ahead_is_bounded(monkeypatch, qwen3):
    begun = []
    begin = PendingRow.__init__
    monkeypatch.setattr(PendingRow, "__init__", lambda self, *more: begun.append(begin(self, *more)))
    chunks = tts_cli.stream(TEXT * 20, **qwen3)
    for _ in range(6):
        next(chunks)
    assert len(begun) == 18


class Clock:
    now = 0.0

    def __call__(self):
        return self.now


def rows_after(segments, *, work, listening=0.0, later=0.0):
    """Each segment is four chunks of a second. A chunk takes `work` to make, and `listening` to hand over."""
    clock = Clock()
    lead = PlaybackBuffer(clock)

    def chunks():
        for chunk in ([Chunk(np.zeros(10))] * 4 + [END]) * segments:
            clock.now += work * bool(len(chunk.samples))
            yield chunk

    for chunk in lead.watch(chunks(), 10):
        clock.now += listening * bool(len(chunk.samples))
    clock.now += later
    return lead.rows(8)


def test_rows_are_added_as_the_lead_grows():
    assert PlaybackBuffer().rows(8) == 1
    assert [rows_after(count, work=0.9) for count in (1, 2, 5)] == [5, 7, 8]


def test_a_model_that_falls_behind_goes_wider_unless_its_reader_is_the_slow_one():
    assert [rows_after(count, work=1.3, later=1) for count in (1, 3, 5)] == [2, 4, 8]
    assert [rows_after(count, work=1.8, later=1) for count in (1, 3)] == [4, 8]
    assert rows_after(2, work=0.8, listening=0.5, later=1) == 1


def test_the_wait_that_a_new_width_causes_is_no_reason_for_a_wider_one():
    assert [rows_after(count, work=1.3, later=1) for count in (1, 2)] == [2, 2]


def test_two_rows_are_tried_first_wherever_they_could_be_enough():
    assert rows_after(1, work=1.6, later=1) == 2
