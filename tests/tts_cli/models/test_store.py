import pytest

from engines import machine
from tests.support.tone import Tone
from tts_cli.config.settings import Settings
from tts_cli.models.store import ModelStore
from tts_cli.planning.plan import make_plan


@pytest.fixture
def loads(monkeypatch):
    names, load = [], Tone.load
    monkeypatch.setattr(
        Tone, "load", lambda self, model, *rest: names.append(model.name) or load(self, model, *rest)
    )
    return names


def plan(voice, threads=1):
    """Each count of threads is another load."""
    return make_plan(Settings.of({"voice": voice, "threads": threads}))


def test_the_least_recently_used_goes_unless_a_run_still_holds_it(loads):
    store = ModelStore(2)
    held = store.model(plan("hum"))
    for threads in (2, 3, 2, 4, 2):
        store.model(plan("hum", threads))
    assert len(loads) == 4 and held not in store.kept.values()
    assert store.model(plan("hum")) is held
    store.model(plan("hum", 3))
    assert len(loads) == 5


def test_every_model_of_one_run_stays_whatever_the_capacity(loads):
    store = ModelStore()
    store.model(plan("shrill"), beside=[store.model(plan("hum"))])
    store.model(plan("hum"))
    assert loads == ["hum", "whistle"]


def test_a_model_goes_when_the_next_would_not_fit_beside_it(loads, monkeypatch):
    monkeypatch.setattr(machine, "memory", lambda: 2e8)
    store = ModelStore(5)
    for voice in ("hum", "shrill", "hum"):
        store.model(plan(voice))
    assert loads == ["hum", "whistle", "hum"]


def test_two_stores_share_nothing(loads):
    assert ModelStore().model(plan("hum")) is not ModelStore().model(plan("hum"))
