"""A job can start at any segment, can be cancelled, and keeps its own notices."""

from itertools import zip_longest

import numpy as np
import pytest

from engines.notices import Notices
from tests.support.tone import said
from tts_cli.config.settings import Settings
from tts_cli.models.fetch import Fetcher
from tts_cli.models.store import ModelStore
from tts_cli.models.turn import Cancelled
from tts_cli.pipeline.job import Job
from tts_cli.pipeline.runner import Runner
from tts_cli.text.sources import from_text

BOOK = "# Tides\n\nThe moon pulls. The sea rises.\n\n# Winds\n\nThe sun stirs. The air moves."


def start(text, store=None, **job):
    with Notices().collecting():
        job = Job(Settings.of({"engine": "tone", "seed": 1}), from_text(text, "markdown"), **job)
    return Runner(job, store or ModelStore(), Fetcher()).start()


@pytest.mark.parametrize("live", [True, False])
@pytest.mark.parametrize("index", [1, 3, 5])
def test_a_job_starts_at_any_segment_and_makes_none_before_it(tone_log, index, live):
    whole = list(start(BOOK, live=live).chunks())
    spoken = said(tone_log)
    tone_log.unlink()
    rest = list(start(BOOK, live=live, start=index).chunks())
    assert said(tone_log) == spoken[index:]
    assert [chunk.finishes for chunk in rest if chunk.finishes] == [c.finishes for c in whole if c.finishes][
        index:
    ]
    tail = np.concatenate([chunk.samples for chunk in rest])
    assert np.array_equal(np.concatenate([chunk.samples for chunk in whole])[-len(tail) :], tail)


def test_a_cancelled_job_gives_no_further_chunk(tone_log):
    run = start(BOOK)
    chunks = run.chunks()
    next(chunk for chunk in chunks if len(chunk.samples))
    run.cancel()
    with pytest.raises(Cancelled):
        next(chunks)
    assert len(said(tone_log)) == 1


def test_a_segment_that_is_being_made_whole_is_given_up_too(monkeypatch):
    run = start("A sentence of many, many chunks.", live=False)
    chunks = []
    monkeypatch.setattr("tests.support.tone.time.sleep", lambda seconds: chunks.append(run.cancel()))
    with pytest.raises(Cancelled):
        list(run.chunks())
    assert len(chunks) == 1


def test_jobs_that_take_turns_on_one_thread_keep_their_own_notices():
    store = ModelStore()
    runs = [start(f"Fine. A lacking {name}.", store) for name in ("cat", "dog")]
    list(zip_longest(*(run.chunks() for run in runs)))
    assert [run.result()["notices"] for run in runs] == [
        [{"kind": "unspoken", "message": f"A letter is lacking in 'A lacking {name}.'."}]
        for name in ("cat", "dog")
    ]


def test_a_limit_on_models_makes_them_take_turns():
    store = ModelStore()
    list(start("[voice:hum] One. [voice:shrill] Two.", store, max_models=1).chunks())
    assert len(store.alive) == 1
    list(start("[voice:hum] One. [voice:shrill] Two.", store).chunks())
    assert len(store.kept) == 2
