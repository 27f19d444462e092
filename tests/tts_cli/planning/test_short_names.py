"""-v takes a whole part of a voice's name."""

import json

import pytest

from engines import registry
from engines.storage import hub as cache
from tts_cli.config.request import Request
from tts_cli.planning.choose import choose

pytestmark = pytest.mark.usefixtures("hub")


@pytest.fixture
def chosen(tts):
    def voice(*flags):
        done = tts("synth", "Hi.", "--dry-run", "--json", *flags)
        assert done.status == 0, done.err
        choices = json.loads(done.err.splitlines()[0])
        return f"{choices['engine']}:{choices['voice']}"

    return voice


@pytest.mark.parametrize(
    ("flags", "voice"),
    [
        ("-v cori", "piper:en_GB-cori-high"),
        ("-v CORI-medium", "piper:en_GB-cori-medium"),
        ("-v thorsten", "piper:de_DE-thorsten-medium"),
        ("-v heart", "kokoro:af_heart"),
        ("-v vctk/3", "piper:en_GB-vctk-medium/3"),
        ("-v siwis -e kokoro", "kokoro:ff_siwis"),
        ("-v alex -l es", "kokoro:em_alex"),
        ("-v ryan", "qwen3:ryan"),
        ("-v piper:ryan", "piper:en_US-ryan-medium"),
    ],
)
def test_a_part_finds_the_one_voice_that_it_can_mean(chosen, flags, voice):
    assert chosen(*flags.split()) == voice


def test_a_quality_that_is_on_disk_comes_first(chosen):
    (model,) = registry.get("piper").find_models("en_US-lessac-low", {})
    assert chosen("-v", "lessac") == "piper:en_US-lessac-medium"
    for file in model.files.values():
        path = cache.repo_folder(file.repo) / "snapshots" / file.revision / file.path
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(
            json.dumps({"audio": {"sample_rate": 1}, "espeak": {"voice": "en"}, "phoneme_id_map": {}})
        )
    assert chosen("-v", "lessac") == "piper:en_US-lessac-low"


@pytest.mark.parametrize(
    ("flags", "mentions"),
    [
        ("-v siwis", ["may mean fr_FR-siwis-medium or ff_siwis"]),
        ("-v medium", ["en_US-ljspeech-medium, ", "more in `tts voices`"]),
        ("-v ryan -e piper", ["piper has no --voice ryan", "-e qwen3"]),
        ("-v cor", ["Unknown voice", "en_GB-cori-high"]),
        ("-v george -l en-GB --set pace=1", ["pocket"]),
    ],
)
def test_no_voice_is_guessed(tts, flags, mentions):
    assert tts("synth", "Hi.", "--dry-run", *flags.split()).fails(2, *mentions)


def test_a_default_may_be_short_and_still_yields_to_an_exact_name(chosen, monkeypatch):
    monkeypatch.setenv("TTS_ENGINE", "piper")
    assert chosen("-v", "ryan") == "qwen3:ryan"
    monkeypatch.setenv("TTS_VOICE", "cori")
    assert chosen() == "piper:en_GB-cori-high" and chosen("-v", "ryan") == "qwen3:ryan"


def test_a_saved_voice_keeps_its_name(tts, small_pocket):
    assert choose(Request(voice="cori")).voice_name == "en_GB-cori-high"
    assert (
        tts("voices", "add", "cori", "-m", small_pocket, "--speaker-file", small_pocket / "clip.wav").status
        == 0
    )
    try:
        assert choose(Request(voice="cori")).saved
    finally:
        tts("voices", "remove", "cori")
