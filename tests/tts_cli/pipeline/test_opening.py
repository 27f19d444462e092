"""With a model that makes a segment whole, live speech opens with one that is made in slices."""

import numpy as np
import pytest

import tts_cli
from engines import registry
from engines.contract import Slicing
from tests.support.tone import RATE, Tone, ToneSynthesizer, said
from tts_cli.config.settings import Settings
from tts_cli.models.fetch import Fetcher
from tts_cli.models.store import ModelStore
from tts_cli.pipeline.job import Job, Seek
from tts_cli.pipeline.runner import Runner
from tts_cli.pipeline.stages.holding import with_head_start
from tts_cli.pipeline.stages.slices import Slice
from tts_cli.text.sources import from_text

HEAD, REST = "When the rain had finally stopped,", "we packed our bags and began the long walk to the road."
LONG = f"{HEAD} {REST}"
OTHER = "The orchestra played very quietly because the people in the back rows had fallen asleep."


@pytest.fixture(autouse=True)
def by_clause(monkeypatch):
    monkeypatch.setattr(Tone, "slicing", lambda self, model: Slicing(rtf=0.4, overhead=0.1))


@pytest.fixture
def cuts(monkeypatch):
    """Those of each segment that the engine is given, as one that takes them."""
    given = []
    stream = ToneSynthesizer.stream

    def noted(self, segment, voice, sampling):
        given.append(segment.cuts)
        return stream(self, segment, voice, sampling)

    monkeypatch.setattr(Tone, "slicing", lambda self, model: Slicing(0.12, 0.03, 0.03, takes_cuts=True))
    monkeypatch.setattr(ToneSynthesizer, "stream", noted)
    return given


def chunks_of(text, flags=None, format=None, **job):
    settings = Settings.of({"engine": "tone", "seed": 1} | (flags or {}))
    return Runner(Job(settings, from_text(text, format), **job), ModelStore(), Fetcher()).start().chunks()


def samples_of(chunks):
    return np.concatenate([chunk.samples for chunk in chunks])


def test_the_first_clause_sounds_before_the_rest_is_made_and_later_sentences_are_whole(tone_log):
    chunks = chunks_of(f"{LONG} {OTHER}")
    next(chunk for chunk in chunks if len(chunk.samples))
    assert said(tone_log) == [HEAD]
    list(chunks)
    assert said(tone_log) == [HEAD, REST, OTHER]


def test_events_and_progress_still_go_by_sentence(tts, tone_log):
    done = tts("synth", f"{LONG} {OTHER}", "-e", "tone", "-o", "-", "--events")
    events = [line for line in done.err.splitlines() if line.startswith("{")]
    assert len(said(tone_log)) == 3
    assert [LONG in event for event in events] == [False, True, False, False]
    assert '"index": 1' in events[2] and '"heard": 2' in events[3]


@pytest.mark.parametrize(("text", "pause"), [(LONG, 0.2), (OTHER, 0.12)])
def test_the_pause_at_the_cut_is_a_breath_and_not_a_sentence_s(text, pause):
    sounds = np.flatnonzero(np.abs(samples_of(chunks_of(text))) > 0.01)
    assert np.diff(sounds).max() / RATE == pytest.approx(pause, abs=0.01)


def test_a_clause_with_no_comma_is_given_one(tone_log):
    list(chunks_of(OTHER))
    assert said(tone_log)[0] == "The orchestra played very quietly,"


def test_a_long_sentence_after_a_very_short_one_is_sliced_too(tone_log):
    list(chunks_of(f"Hi. {LONG}"))
    assert said(tone_log) == ["Hi.", HEAD, REST]


def test_a_jump_opens_in_slices(tone_log):
    list(chunks_of(f"{OTHER} {OTHER} {LONG}", seek=Seek(index=2)))
    assert said(tone_log) == [HEAD, REST]


def test_a_run_that_takes_over_from_another_gives_the_same_samples():
    whole = samples_of(chunks_of(f"{OTHER} {LONG}"))
    rest = samples_of(chunks_of(f"{OTHER} {LONG}", start=1))
    assert np.array_equal(whole[-len(rest) :], rest)


@pytest.mark.parametrize(
    "flags", [("-o", "a.wav"), ("-o", "a.wav", "--preview", 60), ("-o", "-", "--verbatim")]
)
def test_a_file_a_preview_and_verbatim_text_stay_whole(tts, tone_log, flags):
    assert tts("synth", LONG, "-e", "tone", *flags).status == 0
    assert said(tone_log) == [LONG]


def test_speech_that_must_be_whole_before_it_sounds_is_not_cut(tone_log, beeps, monkeypatch):
    monkeypatch.setattr("tts_cli.pipeline.stages.alignment._words", lambda *arguments: [])
    list(chunks_of(f"1\n00:00:00,000 --> 00:00:09,000\n{LONG}\n", format="srt"))
    list(chunks_of(LONG, is_timed=True))
    list(chunks_of(f'<speak>{LONG} <voice name="javert">Yes.</voice></speak>', format="ssml"))
    assert said(tone_log) == [LONG, LONG, LONG, "Yes."]


def test_there_is_no_cut_where_the_rest_could_not_be_made_in_time(tone_log):
    early = (
        "When it had all stopped, we packed our bags and began the very long walk back to the old coast road."
    )
    list(chunks_of(early))
    list(chunks_of(LONG, {"speed": 3}))
    assert said(tone_log) == [early, LONG]


def test_a_clause_that_fails_fails_its_sentence():
    stream = tts_cli.stream(LONG.replace("long", "mute"), engine="tone")
    assert len(next(stream).samples) > RATE
    with pytest.raises(tts_cli.TtsError, match=f"made only silence for '{HEAD}"):
        list(stream)


def test_an_engine_that_takes_cuts_is_given_the_whole_sentence_and_growing_slices(cuts, tone_log):
    list(chunks_of(f"{LONG} {OTHER}"))
    list(chunks_of("Dinner is ready."))
    list(chunks_of(LONG, live=False))
    assert said(tone_log)[0] == LONG
    assert cuts[1:] == [(), (), ()]
    first, second = cuts[0]
    assert first < 0.15 and second > 3 * first


@pytest.mark.parametrize(("slowness", "seconds"), [(1, [1, 3, 5]), (4, [4, 5]), (20, [9])])
def test_a_slower_machine_starts_later_and_leaves_no_gap(slowness, seconds):
    slices = [Slice(1, 0.3), Slice(3, 0.4), Slice(5, 0.6)]
    now = [0.0]

    def made():
        for each in slices:
            now[0] += each.work * slowness
            yield np.ones(each.seconds * RATE, np.float32)

    arrivals = [
        (now[0], len(samples) / RATE) for samples in with_head_start(made(), slices, RATE, lambda: now[0])
    ]
    times, lengths = np.array(arrivals).T
    assert list(lengths) == seconds
    assert (times[1:] <= times[0] + np.cumsum(lengths)[:-1]).all()


def test_of_chatterbox_s_models_only_nano_is_sliced():
    engine = registry.get("chatterbox")
    assert [model.name for model in engine.models() if engine.slicing(model)] == ["chatterbox-nano"]
