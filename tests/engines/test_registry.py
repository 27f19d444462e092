import pytest

from engines import registry
from engines.contract import Family
from engines.errors import RequestError, TtsError


class Meter(Family[float]):
    """A kind of model that does not speak."""

    def models(self):
        return []

    def load(self, model, files, runtime):
        return 1.0


class Peak(Meter):
    name = "peak"


class Loudness(Meter):
    name = "loudness"
    rank = 1


@pytest.fixture
def meters(tmp_path, monkeypatch):
    info = tmp_path / "meters-1.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: meters\nVersion: 1\n")
    points = [f"Peak = {__name__}:Peak", f"loudness = {__name__}:Loudness", "tone = tests.support.tone:Tone"]
    (info / "entry_points.txt").write_text("\n".join(["[tests.meters]", *points]))
    monkeypatch.syspath_prepend(tmp_path)
    return registry.Registry("tests.meters", Meter)


def test_another_kind_of_model_has_its_own_names_and_ranks(meters):
    assert meters.names() == ["loudness", "peak", "tone"]
    assert meters.installed() == (meters.get("loudness"), meters.get("PEAK"))
    assert "peak" not in registry.names()


def test_an_unknown_name_is_refused_by_its_kind(meters):
    with pytest.raises(RequestError, match=r"Unknown meter 'peek'\. Did you mean peak\?"):
        meters.get("peek")


def test_a_family_of_another_kind_is_refused(meters):
    with pytest.raises(TtsError, match=r"The meter tone .* not a subclass of Meter"):
        meters.get("tone")


def test_an_engine_that_was_never_run_with_its_trained_weights_says_so():
    ours = {
        each.name: each.verified for each in registry.installed() if each.__module__.startswith("engines.")
    }
    assert {ours.pop("piper"), ours.pop("kokoro")} == {"real speech"}
    assert set(ours.values()) == {"never run with its trained weights"}
