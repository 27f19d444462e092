import shutil

import pytest

from engines.errors import RequestError
from tests.support.outside import ROOT
from tts_cli.config.settings import Settings
from tts_cli.planning.plan import make_plan


@pytest.fixture
def plan(home, hub, monkeypatch):
    def make(config=None, environment=(), **flags):
        if config:
            (home / "config.toml").write_text(config)
        for name, value in dict(environment).items():
            monkeypatch.setenv(name, value)
        return make_plan(Settings.load(flags), "Hello")

    return make


def test_a_version_1_config_opens_whole(home, plan):
    shutil.copyfile(ROOT / "tests/formats/config-v1.toml", home / "config.toml")
    request, settings = plan().request, Settings.load({})
    assert (request.voice, request.speed, request.settings) == ("estelle", 1.25, {"steps": 2})
    assert (settings.get("sample_rate"), settings.get("quiet")) == (16_000, True)
    assert plan(engine="piper").request.settings == {"noise_w": 0.5}


def test_a_flag_beats_a_variable_which_beats_the_config(plan):
    request = plan("speed = 2\nseed = 2\nthreads = 2", {"TTS_SPEED": "3", "TTS_SEED": "3"}, speed=4).request
    assert (request.speed, request.seed, request.threads) == (4, 3, 2)


@pytest.mark.parametrize(
    ("config", "flags", "chosen"),
    [
        ('voice = "marius"', {"lang": "de"}, "german marius"),
        ('voice = "marius"', {"engine": "piper"}, "en_US-ljspeech-medium en_US-ljspeech-medium"),
        ('voice = "en_US-john-medium"', {"lang": "de"}, "german juergen"),
        ('engine = "piper"\nlang = "fr"', {"voice": "alba"}, "french alba"),
        ('lang = "fr"', {"model": "german"}, "german juergen"),
        ('precision = "int8"', {"engine": "tone"}, "hum hum"),
    ],
)
def test_a_default_gives_way_only_where_it_conflicts(plan, config, flags, chosen):
    choice = plan(config, **flags).choice
    assert f"{choice.model.name} {choice.voice.name}" == chosen


@pytest.mark.parametrize(
    ("config", "mention"),
    [
        ('engine = "piper"\nvoice = "alba"', "config.toml: piper has no --voice alba"),
        ('voice = "alab"', "Did you mean alba"),
        ('vioce = "alba"', "Did you mean voice"),
        ("speed = 40", "speed in .*config.toml must be"),
        ("speed = ", "Cannot read"),
        ("version = 2", "Upgrade tts"),
        ('version = "one"', "Write version = 1"),
        ("version = 0", "Write version = 1"),
        ("[set]\nnonsense = 1", "No engine has the setting nonsense"),
    ],
)
def test_a_config_that_is_wrong_in_itself_is_an_error(tts, plan, config, mention):
    with pytest.raises(RequestError, match=mention):
        plan(config)
    assert tts("synth", "Hi.", "--dry-run", "--no-config").status == 0


def test_an_option_that_is_not_the_plans_is_also_taken_from_the_highest_layer(tts, home, monkeypatch):
    (home / "config.toml").write_text("sample-rate = 8000")
    monkeypatch.setenv("TTS_SAMPLE_RATE", "12000")
    say = "synth", "Hi.", "-e", "tone", "-o", "a.wav", "--json"
    assert tts(*say).rows[0]["sample_rate"] == 12_000
    assert tts(*say, "--sample-rate", 24_000).rows[0]["sample_rate"] == 24_000


def test_the_version_may_be_in_quotes(home):
    (home / "config.toml").write_text('version = "1"\nspeed = 2')
    assert Settings.load({}).get("speed") == 2
