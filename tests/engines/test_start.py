"""What a command imports on its way to the first sound."""

import pytest

from engines import native
from tests.support import qwen3

SHORT = ("--set", "frames=3")


@pytest.fixture
def second_run(tts, shell, monkeypatch):
    """The packages that a new process imports, once an earlier run has filled the cache."""
    if native.start(1) == "torch" or not native.can_convolve():
        pytest.skip("torch does the convolutions on this machine")

    def imported(*flags):
        command = "synth", "Good morning.", "-o", "a.wav", *flags
        assert tts(*command).status == 0
        monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
        done = shell(*command)
        assert done.status == 0, done.err
        packages = {line.split("|")[-1].strip().partition(".")[0] for line in done.err.splitlines()}
        assert "numpy" in packages
        return packages

    return imported


def test_pocket_speaks_without_torch(second_run, small_pocket):
    assert "torch" not in second_run("-m", small_pocket, *SHORT, "--set", "noise_clamp=1")


def test_fp32_does_import_torch(second_run, small_pocket):
    assert "torch" in second_run("-m", small_pocket, *SHORT, "--precision", "fp32")


def test_a_qwen3_preset_speaks_without_torch(second_run, tiny_qwen3):
    assert "torch" not in second_run("-m", tiny_qwen3 / "1.7B-CustomVoice", "--instruct", "Slow.", *SHORT)


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["pocket", "qwen3", "qwen3 with a transcript", "moss with a transcript"])
def test_a_saved_voice_speaks_without_torch(tts, second_run, small_pocket, tiny_qwen3, tiny_moss, kind):
    folder = {"pocket": small_pocket, "qwen3": tiny_qwen3 / "0.6B-Base", "moss": tiny_moss}[kind.split()[0]]
    transcript = ("--speaker-text", qwen3.TRANSCRIPT) if "transcript" in kind else ()
    added = tts("voices", "add", "me", "-m", folder, "--speaker-file", folder / "clip.wav", *transcript)
    assert added.status == 0, added.err
    assert "torch" not in second_run("-v", "me", "-m", folder, *SHORT)


def test_parler_speaks_without_torch(second_run, tiny_parler):
    assert "torch" not in second_run("-m", tiny_parler / "mini", *SHORT)


def test_lfm3_speaks_without_torch(second_run, tiny_lfm3):
    assert "torch" not in second_run("-m", tiny_lfm3, *SHORT)


@pytest.mark.slow
def test_the_voice_generator_speaks_without_torch(second_run, tiny_moss_large):
    design = "-m", tiny_moss_large / "MOSS-VoiceGenerator", "--instruct", "Calm."
    assert "torch" not in second_run(*design, *SHORT)


@pytest.mark.slow
def test_audio8_speaks_in_a_saved_voice_without_torch(tts, second_run, tiny_audio8):
    clone = "--speaker-file", tiny_audio8 / "clip.wav", "--speaker-text", "We painted it."
    assert tts("voices", "add", "me", "-m", tiny_audio8, *clone).status == 0
    assert "torch" not in second_run("-v", "me", *SHORT)


@pytest.mark.slow
def test_cosyvoice3_speaks_in_a_saved_voice_without_torch_or_its_graphs(
    tts, hub, second_run, tiny_cosyvoice3
):
    clone = "--speaker-file", tiny_cosyvoice3 / "clip.wav", "--speaker-text", "We painted it."
    assert tts("voices", "add", "me", "-m", tiny_cosyvoice3, *clone).status == 0
    assert not {"torch", "onnxruntime"} & second_run("-v", "me", "--instruct", "Slowly.", *SHORT)


def test_soprano_speaks_without_torch(second_run, tiny_soprano):
    assert "torch" not in second_run("-m", tiny_soprano, *SHORT)


@pytest.mark.slow
def test_chatterbox_speaks_without_torch(second_run, tiny_chatterbox):
    assert "torch" not in second_run("-m", tiny_chatterbox("multilingual"), *SHORT)


def test_enhancing_needs_no_torch(second_run, tiny_lavasr):
    assert "torch" not in second_run("-v", "hum", "--enhance", "--enhancer", tiny_lavasr)


def test_piper_speaks_without_torch(second_run, piper):
    assert "torch" not in second_run("-e", "piper")


@pytest.mark.slow
def test_kokoro_speaks_without_torch(second_run, kokoro):
    assert "torch" not in second_run("-m", kokoro)
