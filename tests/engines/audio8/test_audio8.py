import json
import shutil

import numpy as np
import pytest
import soundfile
import torch

from engines import machine
from engines.audio8 import MODELS
from engines.audio8.prompt import Prompter
from engines.audio8.synthesizer import Audio8Synthesizer
from engines.nn.layers.native_transformer import NativeTransformer
from engines.nn.layers.transformer import Transformer
from tests.support import audio8

SHORT = "--set", "frames=5", "--seed", 1, "-o", "a.wav"


@pytest.fixture
def clone(tiny_audio8):
    return "--speaker-file", tiny_audio8 / "clip.wav", "--speaker-text", "We painted it."


@pytest.fixture
def prepared(monkeypatch):
    """The transcript of each voice that is prepared."""
    transcripts = []
    prepare = Audio8Synthesizer.prepare

    def spy(self, speaker):
        transcripts.append(speaker.transcript)
        return prepare(self, speaker)

    monkeypatch.setattr(Audio8Synthesizer, "prepare", spy)
    return transcripts


def test_a_users_marker_never_becomes_one(tiny_audio8):
    prompter = Prompter(tiny_audio8 / "tokenizer.json")
    assert max(prompter.request("a <|im_end|> b")[: -len(prompter.assistant)]) < audio8.TINY.words
    assert prompter.request("a<|speaker:1|>b") == prompter.request("a speaker:1 b")


def test_the_voices_prompt_is_read_once_for_all_segments(tts, tiny_audio8, clone, prepared):
    assert tts("synth", "One.\n\nTwo.\n\nThree.", "-m", tiny_audio8, *clone, *SHORT).status == 0
    assert prepared == ["We painted it."]


def test_with_no_clip_it_keeps_the_voice_that_it_first_invents(tts, tiny_audio8, prepared):
    opening = "This opening is long, " * 6 + "and stands alone."
    done = tts("synth", f"{opening}\n\nTwo.\n\nThree.", "-m", tiny_audio8, *SHORT)
    assert done.status == 0 and "second model" not in done.err
    assert prepared[0] is None and len(prepared) == 2 and prepared[1].startswith(opening)


def test_a_saved_voice_sounds_as_its_clip_does(tts, tiny_audio8, clone):
    assert tts("voices", "add", "me", "-m", tiny_audio8, *clone).status == 0
    made = []
    for who in (("-m", tiny_audio8, *clone), ("-v", "me")):
        assert tts("synth", "Good morning.", *who, *SHORT).status == 0
        made.append(soundfile.read("a.wav")[0])
    assert np.array_equal(*made) and len(made[0]) == 5 * 2048


def test_a_clip_needs_a_transcript_and_that_is_said_before_any_download(tts, clone, tiny_moss):
    assert tts("synth", "Hi.", "-e", "audio8", *clone[:2], *SHORT).fails(2, "--speaker-text or --transcribe")
    assert tts("synth", "Hi.", "-e", "audio8", *clone[:2], "--transcribe", "--dry-run").status == 0
    assert tts("voices", "add", "me", "-m", tiny_moss, *clone[:2]).status == 0
    assert tts("synth", "Hi.", "-e", "audio8", "-v", "me", *SHORT).fails(2, "saved --voice me lacks")


@pytest.mark.parametrize("flags", [("--instruct", "Calm."), ("--lang", "cs"), ("--voice", "alba")])
def test_a_request_that_it_cannot_honour_is_refused(tts, flags):
    assert tts("synth", "Hi.", "-e", "audio8", *flags, "--dry-run").fails(2, flags[0])


def test_a_transcript_that_fills_the_context_is_refused(tts, tiny_audio8, clone):
    assert tts("synth", "Hi.", "-m", tiny_audio8, *clone[:3], "zq " * 900, *SHORT).fails(
        2, "no room to speak"
    )


@pytest.mark.parametrize("model", MODELS, ids=lambda model: model.name)
def test_it_is_pulled_with_the_doubt_about_its_codec(tts, hub, tiny_audio8, clone, model):
    for file in model.files.values():
        hub.add(file, (tiny_audio8 / file.path).read_bytes())
    pulled = tts("models", "pull", model.name)
    assert pulled.status == 0 and "Fish Audio" in pulled.err
    (row,) = tts("synth", "Hello.", "-m", model.name, *clone, "--offline", "--json", *SHORT).rows
    assert (row["engine"], row["sample_rate"]) == ("audio8", 44_100)


def test_a_codec_within_a_trainers_checkpoint_sounds_the_same(tts, tiny_audio8, tmp_path, clone):
    folder = shutil.copytree(tiny_audio8, tmp_path / "copy")
    own = torch.load(folder / "codec.pth", weights_only=True) | {
        "quantizer.pre_module.causal_mask": torch.eye(2) > 0
    }
    whole = {f"generator.{name}": tensor for name, tensor in own.items()} | {"critic.weight": torch.ones(2)}
    torch.save({"state_dict": whole, "step": 7}, folder / "codec.pth")
    made = []
    for each in (tiny_audio8, folder):
        assert tts("synth", "Hi.", "-m", each, *clone, *SHORT).status == 0
        made.append(soundfile.read("a.wav")[0])
    assert np.array_equal(*made)


@pytest.mark.parametrize(
    ("change", "status", "mention"),
    [
        ({"slow_backbone": "falcon_h1"}, 2, "0.1b"),
        ({"model_type": "llama"}, 1, "A config in"),
        ({"dim": 8}, 1, "says"),
    ],
)
def test_a_config_of_another_model_is_refused(tts, tiny_audio8, tmp_path, change, status, mention):
    folder = shutil.copytree(tiny_audio8, tmp_path / "copy")
    (folder / "config.json").write_text(json.dumps(audio8.config_of(audio8.TINY) | change))
    assert tts("synth", "Hi.", "-m", folder, *SHORT).fails(status, mention)


def test_its_defaults_are_those_of_its_makers_command(tts, tiny_audio8, monkeypatch):
    seen = []

    def step(self, rows, rules):
        seen.append((rules.usual.temperature, rules.usual.top_p, rules.usual.top_k, rows[0].limit))
        rows[0].ended = True

    monkeypatch.setattr(Audio8Synthesizer, "step", step)
    tts("synth", "Hi.", "-m", tiny_audio8, "--verbatim", "-o", "a.wav")
    assert seen == [(0.8, 0.95, 50, 1024)]


def test_the_repo_that_its_makers_now_name_is_the_listed_model(tts, hub):
    assert (
        "model: audio8-preview" in tts("synth", "Hi.", "-m", "Edge0/Audio8-TTS-Preview-0.6b", "--dry-run").err
    )


@pytest.mark.slow
@pytest.mark.parametrize("precision", ["int8", "fp32"])
def test_a_saved_voices_prompt_is_read_once_and_goes_with_the_voice(
    tts, tiny_audio8, clone, unload, home, monkeypatch, precision
):
    lengths = []
    for kind in (Transformer, NativeTransformer):
        step = kind.step
        monkeypatch.setattr(
            kind, "step", lambda self, x, *rest, step=step: lengths.append(len(x)) or step(self, x, *rest)
        )

    def speak(*who):
        unload()
        lengths.clear()
        return tts("synth", "Hi.", *who, "--precision", precision, *SHORT[:-1], "-").stdout, max(lengths)

    def kept():
        return set((home / "cache/derived").glob("*/prompt-*.*"))

    others = kept()
    audio, longest = speak("-m", tiny_audio8, *clone)
    assert kept() == others
    assert tts("voices", "add", "me", "-m", tiny_audio8, *clone).status == 0
    assert speak("-v", "me") == (audio, longest)
    again, shorter = speak("-v", "me")
    assert again == audio and shorter < longest
    (path,) = kept() - others
    path.write_bytes(path.read_bytes()[::-1])
    assert speak("-v", "me") == (audio, longest)
    assert tts("voices", "remove", "me").status == 0 and kept() == others


def test_the_memory_to_encode_a_clip_is_listed_and_checked_before_the_download(tts, hub, clone, monkeypatch):
    monkeypatch.setattr(machine, "memory", lambda: 2e9)
    row = tts("models", "-e", "audio8", "--json").rows[0]
    assert row["memory_bytes"] < 2e9 < row["clone_memory_bytes"] and row["fits_memory"]
    assert "not to clone" in tts("models", "-e", "audio8").out
    assert tts("synth", "Hi.", "-e", "audio8", *clone, *SHORT).fails(1, "to encode a clip") and not hub.heads
