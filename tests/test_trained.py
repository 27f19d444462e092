"""Text, to speech from trained weights, to Whisper. Run with `scripts/test.sh -m trained`."""

import pytest

import tts_cli
from engines.chatterbox import CHECKPOINTS as CHATTERBOXES
from tests.support.hearing import SENTENCES, hear, word_errors

pytestmark = pytest.mark.trained
TRANSCRIPT = " ".join(SENTENCES[-3:])
MODES = {
    "pocket": {"engine": "pocket"},
    "pocket fp32": {"engine": "pocket", "precision": "fp32"},
    "pocket small": {"model": "english_18m_2026-10"},
    "pocket clone": {"engine": "pocket", "speaker_file": "clip.wav"},
    "qwen3 preset": {"voice": "ryan"},
    "qwen3 preset fp32": {"voice": "ryan", "precision": "fp32"},
    "qwen3 preset with a style": {"voice": "ryan", "instruct": "Speak calmly."},
    "qwen3 clone": {"speaker_file": "clip.wav"},
    "qwen3 clone with a transcript": {"speaker_file": "clip.wav", "speaker_text": TRANSCRIPT},
    "qwen3 design": {"instruct": "A calm woman with a clear, low voice."},
    **{f"supertonic {version}": {"model": f"supertonic-{version}"} for version in (1, 2, 3)},
    "soprano": {"engine": "soprano"},
    "soprano fp32": {"engine": "soprano", "precision": "fp32", "temperature": 0},
    "moss": {"engine": "moss", "speaker_file": "clip.wav"},
    "moss with a transcript": {"engine": "moss", "speaker_file": "clip.wav", "speaker_text": TRANSCRIPT},
    "moss from a denoised clip": {"engine": "moss", "speaker_file": "clip.wav", "denoise": True},
    **{name: {"model": name} for name in ("moss-tts", "moss-ttsd")},
    **{f"{name} clone": {"model": name, "speaker_file": "clip.wav"} for name in ("moss-tts", "moss-ttsd")},
    **{
        f"{name} with a transcript": {"model": name, "speaker_file": "clip.wav", "speaker_text": TRANSCRIPT}
        for name in ("moss-tts", "moss-ttsd")
    },
    "moss-voice-generator": {
        "model": "moss-voice-generator",
        "instruct": "A calm woman with a clear, low voice.",
    },
    "piper enhanced": {"engine": "piper", "enhance": True},
    **{f"chatterbox {name}": {"model": f"chatterbox-{name}"} for name in CHATTERBOXES},
    **{
        f"chatterbox {name} clone": {"model": f"chatterbox-{name}", "speaker_file": "clip.wav"}
        for name in CHATTERBOXES
    },
    **{
        f"{name} clone": {"model": name, "speaker_file": "clip.wav", "speaker_text": TRANSCRIPT}
        for name in ("audio8-air", "audio8-preview")
    },
    "audio8 with no clip": {"engine": "audio8"},
    "parler": {"engine": "parler"},
    "parler described": {"engine": "parler", "instruct": "A woman speaks slowly, with very clear audio."},
    "parler large": {"model": "parler-large"},
    "parler indic": {"model": "parler-indic", "voice": "mary"},
    "lfm3": {"engine": "lfm3"},
    "lfm3 male British": {"engine": "lfm3", "voice": "male", "lang": "en-GB"},
    "lfm3 fp32": {"engine": "lfm3", "precision": "fp32"},
    "cosyvoice3": {"engine": "cosyvoice3", "speaker_file": "clip.wav"},
    "cosyvoice3 with a transcript": {
        "engine": "cosyvoice3",
        "speaker_file": "clip.wav",
        "speaker_text": TRANSCRIPT,
    },
    "cosyvoice3 instructed": {
        "speaker_file": "clip.wav",
        "instruct": "Please say a sentence in a very soft voice.",
    },
    "supertonic faster": {"voice": "f1", "speed": 1.3},
}


@pytest.mark.parametrize("mode", MODES)
def test_whisper_hears_the_words(piper, mode):
    tts_cli.synthesize(TRANSCRIPT, engine="piper", seed=1).save("clip.wav")
    try:
        spoken = [tts_cli.synthesize(sentence, seed=1, **MODES[mode]) for sentence in SENTENCES]
    except tts_cli.DownloadError as error:
        pytest.skip(f"the hub does not serve these weights: {error}")
    assert word_errors(SENTENCES, hear([audio.samples for audio in spoken], spoken[0].sample_rate)) <= 0.05
