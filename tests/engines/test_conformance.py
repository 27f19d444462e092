import pytest

from tests.support.tone import ToneSynthesizer
from tts_cli.testing import Conformance


class TestPiper(Conformance):
    @pytest.fixture(autouse=True)
    def _model(self, piper):
        self.options = {"engine": "piper"}


@pytest.mark.slow
class TestKokoro(Conformance):
    texts = ("Good morning.", "Sit down.", "Thank you.")

    @pytest.fixture(autouse=True)
    def _model(self, kokoro):
        self.options = {"model": kokoro, "settings": {"pace": 1.5}}


class TestPocket(Conformance):
    @pytest.fixture(autouse=True)
    def _model(self, small_pocket):
        self.options = {"model": small_pocket, "settings": {"frames": 9}}


class TestQwen3(Conformance):
    @pytest.fixture(autouse=True)
    def _model(self, tiny_qwen3):
        self.options = {"model": tiny_qwen3 / "0.6B-CustomVoice", "settings": {"frames": 9}}


class TestSoprano(Conformance):
    @pytest.fixture(autouse=True)
    def _model(self, tiny_soprano):
        self.options = {"model": tiny_soprano, "settings": {"frames": 9}}


class TestMoss(Conformance):
    @pytest.fixture(autouse=True)
    def _model(self, tiny_moss):
        self.options = {"model": tiny_moss, "speaker_file": tiny_moss / "clip.wav", "settings": {"frames": 9}}


@pytest.mark.slow
class TestMossLarge(Conformance):
    @pytest.fixture(autouse=True, params=["MOSS-TTS-v1.5", "MOSS-TTSD-v1.0"])
    def _model(self, tiny_moss_large, request):
        clone = {"speaker_file": tiny_moss_large / "clip.wav", "speaker_text": "We painted it."}
        self.options = {"model": tiny_moss_large / request.param, "settings": {"frames": 9}, **clone}


@pytest.mark.slow
class TestAudio8(Conformance):
    @pytest.fixture(autouse=True)
    def _model(self, tiny_audio8):
        clone = {"speaker_file": tiny_audio8 / "clip.wav", "speaker_text": "We painted it."}
        self.options = {"model": tiny_audio8, "settings": {"frames": 9}, **clone}


@pytest.mark.slow
class TestLfm3(Conformance):
    @pytest.fixture(autouse=True)
    def _model(self, tiny_lfm3):
        self.options = {"model": tiny_lfm3, "settings": {"frames": 9}}


@pytest.mark.slow
class TestCosyVoice3(Conformance):
    @pytest.fixture(autouse=True)
    def _model(self, tiny_cosyvoice3):
        clone = {"speaker_file": tiny_cosyvoice3 / "clip.wav", "speaker_text": "We painted it."}
        self.options = {"model": tiny_cosyvoice3, "settings": {"frames": 9, "steps": 2}, **clone}


@pytest.mark.slow
class TestParler(Conformance):
    @pytest.fixture(autouse=True)
    def _model(self, tiny_parler):
        self.options = {"model": tiny_parler / "mini", "settings": {"frames": 40}}


@pytest.mark.slow
class TestChatterbox(Conformance):
    @pytest.fixture(autouse=True, params=["nano", "multilingual"])
    def _model(self, request, tiny_chatterbox):
        self.options = {"model": tiny_chatterbox(request.param), "settings": {"frames": 9, "steps": 2}}


class TestSupertonic(Conformance):
    @pytest.fixture(autouse=True)
    def _model(self, tiny_supertonic):
        self.options = {"model": tiny_supertonic}


def test_the_suite_catches_an_engine_that_ignores_its_seed(monkeypatch):
    import numpy as np

    def noisy(self, segment, voice, sampling):
        yield np.random.default_rng().random(100, np.float32)

    monkeypatch.setattr(ToneSynthesizer, "stream", noisy)
    suite = Conformance()
    suite.options = {"engine": "tone"}
    with pytest.raises(AssertionError):
        suite.test_a_seed_repeats_its_audio_after_other_work()
    with pytest.raises(AssertionError, match="must return True"):
        suite.test_a_stream_is_mono_float32_and_says_whether_it_ended()
