"""Clients take turns by how soon they need audio, and those of one model share its steps."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from engines import notices
from engines.contract import Segment, collect
from engines.errors import ModelError
from tests.support.processes import until
from tts_cli.config.settings import Settings
from tts_cli.models.store import ModelStore
from tts_cli.models.turn import Cancelled, Turn
from tts_cli.models.worker import Worker
from tts_cli.pipeline.stages.cast import Role
from tts_cli.planning.plan import make_plan


@pytest.fixture
def worker():
    return Worker()


@pytest.fixture
def client(worker, tiny_qwen3, widths):
    store = ModelStore(1, worker)

    def stream(voice, text, **options):
        model = tiny_qwen3 / "0.6B-CustomVoice"
        plan = make_plan(Settings.of({"model": model, "voice": voice, "settings": {"frames": 30}, **options}))
        loaded = store.model(plan)
        synthesizer, prepared = loaded.synthesizer, loaded.voice(plan, None)
        return synthesizer.stream(Segment(text, text, seed=len(text)), prepared, Role(plan).sampling)

    return stream


def test_clients_join_and_leave_at_any_frame_and_get_their_own_audio(client, worker, widths):
    orders = ("ryan", "One."), ("eric", "The second one."), ("dylan", "A third.")
    alone = [collect(client(*order)).samples for order in orders]
    widths.clear()
    streams = [client(*order) for order in orders]
    made = [[], [], []]
    for at in (0, 0, 1, 0, 2, 2, 2, 2, 2, 1):
        made[at].append(next(streams[at]))
    streams[1].close()
    for at in (2, 0):
        assert np.array_equal(np.concatenate([*made[at], collect(streams[at]).samples]), alone[at])
    assert set(widths) == {1, 2, 3} and len(widths) < 50 and not worker.speaking


def test_a_client_with_other_sampling_is_stepped_apart(client, widths):
    alone = collect(client("ryan", "One.", temperature=0)).samples
    greedy = client("ryan", "One.", temperature=0)
    opening = next(greedy)
    collect(client("ryan", "Two."))
    assert np.array_equal(np.concatenate([opening, collect(greedy).samples]), alone) and set(widths) == {1}


@pytest.fixture
def poisoned(monkeypatch):
    """A step with a row of 12 frames in it fails, halfway, once that row has five."""
    from engines.qwen3.talker import Talker

    embed = Talker._embed_last

    def failing(self, rows):
        if any(row.limit == 12 and len(row.frames) == 5 for row in rows):
            for row in rows:
                row.frames.append(row.frames[-1])
            raise ModelError("NaN")
        return embed(self, rows)

    monkeypatch.setattr(Talker, "_embed_last", failing)


@pytest.mark.parametrize("steps_first", ["the sound one", "the faulty one"])
def test_a_step_that_fails_fails_only_the_client_at_fault(client, widths, poisoned, steps_first):
    alone = collect(client("ryan", "One.")).samples
    sound, faulty = client("ryan", "One."), client("eric", "Two.", settings={"frames": 12})
    opening = [next(sound), next(sound)]
    next(faulty)
    rest = collect(sound) if steps_first == "the sound one" else None
    with pytest.raises(ModelError):
        collect(faulty)
    rest = rest or collect(sound)
    assert 2 in widths and rest.ended and np.array_equal(np.concatenate([*opening, rest.samples]), alone)


def test_a_row_that_fails_among_others_is_the_only_one_that_a_batch_loses(
    tts, tiny_qwen3, widths, monkeypatch
):
    from engines.qwen3.synthesizer import Qwen3Synthesizer

    start = Qwen3Synthesizer.start

    def failing(self, segment, voice, sampling):
        if "third" in segment.spoken:
            raise ModelError("NaN")
        return start(self, segment, voice, sampling)

    monkeypatch.setattr(Qwen3Synthesizer, "start", failing)
    Path("a.txt").write_text("The first.\nThe second.\nThe third.\nThe fourth.")
    done = tts(
        "batch", "a.txt", "-o", "out", "-m", tiny_qwen3 / "0.6B-CustomVoice", "--set", "frames=3", "--json"
    )
    assert [row["status"] for row in done.rows] == ["ok", "ok", "error", "ok"]


def served(worker, turns):
    """The order in which calls that all wait at once are run. `turns` gives each one's turn, and its calls."""
    order, release = [], threading.Event()

    def ask(name, turn, calls):
        with turn.taken():
            for _ in range(calls):
                worker.call(order.append, name)
        turn.is_opening = False

    with ThreadPoolExecutor(len(turns) + 1) as threads:
        threads.submit(worker.call, lambda: order.append("busy") or release.wait())
        until(lambda: order)
        for count, (name, given) in enumerate(turns.items(), 1):
            threads.submit(ask, name, *given)
            until(lambda count=count: len(worker.waiting) == count)
        release.set()
    return order[1:]


def test_the_listener_who_runs_out_first_is_served_first(worker):
    turns = {"far ahead": (Turn(due=90), 1), "behind": (Turn(due=10), 1), "ahead": (Turn(due=50), 1)}
    assert served(worker, turns) == ["behind", "ahead", "far ahead"]


def test_no_other_call_comes_between_those_of_a_first_sound(worker, monkeypatch):
    monkeypatch.setattr("tts_cli.models.worker.GRACE", 60)
    turns = {"long": (Turn(due=50), 1), "new": (Turn(due=10, is_opening=True), 3)}
    assert served(worker, turns) == ["new", "new", "new", "long"]


def test_a_cancelled_client_stops_between_two_frames_and_spoils_nobody(client, widths, monkeypatch):
    from engines.qwen3.talker import Talker

    alone = collect(client("ryan", "One.")).samples
    staying, turn = client("ryan", "One."), Turn()
    opening = next(staying)
    step = Talker.step
    with turn.taken():
        leaving = client("eric", "Two.")
        next(leaving)
        next(leaving)
        widths.clear()
        monkeypatch.setattr(Talker, "step", lambda *given: turn.cancelled.set() or step(*given))
        with pytest.raises(Cancelled):
            collect(leaving)
    assert len(widths) == 1
    assert np.array_equal(np.concatenate([opening, collect(staying).samples]), alone)


@pytest.mark.parametrize(("in_hand", "rows"), [(0, 2), (600, 1)])
def test_a_first_segment_shares_its_steps_only_with_those_who_cannot_wait(client, widths, in_hand, rows):
    with Turn(due=time.monotonic() + in_hand).taken():
        earlier = client("ryan", "One.")
        next(earlier)
    widths.clear()
    with Turn(is_opening=True).taken():
        next(client("eric", "Two."))
    assert set(widths) == {rows}


@pytest.fixture
def telling(monkeypatch):
    """Reading a prompt gives a notice that quotes it."""
    from engines.qwen3.synthesizer import Qwen3Synthesizer

    start = Qwen3Synthesizer.start

    def told(self, segment, voice, sampling):
        notices.warn("unspoken", segment.spoken)
        return start(self, segment, voice, sampling)

    monkeypatch.setattr(Qwen3Synthesizer, "start", told)


def test_a_prompt_that_is_read_in_anothers_step_gives_its_notice_to_its_own_job(
    tts, tiny_qwen3, widths, telling
):
    Path("a.txt").write_text("The first.\nThe second.\nThe third.")
    done = tts(
        "batch", "a.txt", "-o", "out", "-m", tiny_qwen3 / "0.6B-CustomVoice", "--set", "frames=3", "--json"
    )
    told = [[notice["message"] for notice in row["notices"]] for row in done.rows]
    assert 3 in widths and told == [["The first."], ["The second."], ["The third."]]
