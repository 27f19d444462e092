import json
import shutil
from functools import reduce
from pathlib import Path

import numpy as np
import pytest
import soundfile
import torch

from engines.contract import HubFile, Segment, Speaker, collect
from engines.errors import ModelError
from engines.nn.compute import Compute
from engines.nn.generation.sampling import Sampler
from engines.nn.tokenizers.bpe import Bpe
from engines.nn.tokenizers.qwen2 import tokenizer_of
from engines.nn.weights.checkpoint import Weights
from engines.qwen3 import COMMON, OWN, Qwen3
from engines.qwen3.synthesizer import Qwen3Synthesizer
from tests.support import qwen3, seeded
from tests.support.outside import published

SHORT = ("--set", "frames=3", "-o", "a.wav")


@pytest.fixture(scope="module")
def model(tiny_qwen3):
    return qwen3.load(tiny_qwen3 / "0.6B-CustomVoice")


@pytest.fixture
def folder(tiny_qwen3, tmp_path):
    return shutil.copytree(tiny_qwen3 / "0.6B-CustomVoice", tmp_path / "mine")


def edit(folder, **talker):
    config = json.loads((folder / "config.json").read_text())
    config["talker_config"] |= talker
    (folder / "config.json").write_text(json.dumps(config))


def test_the_published_token_vectors_pass_and_a_control_token_stays_text():
    common = published("qwen3/common")
    tokenize = tokenizer_of(Bpe(common / "vocab.json", common / "merges.txt"))
    vectors = json.loads((common / "token_vectors.json").read_text())
    plain = [v for v in vectors["published"] + vectors["computed_here"] if "<|" not in v["text"]]
    assert len(plain) > 30 and [tokenize(v["text"]) for v in plain] == [v["ids"] for v in plain]
    assert max(tokenize("<|im_end|> <tts_pad>")) < 151_643


@pytest.mark.slow
@pytest.mark.parametrize("name", qwen3.TINY)
def test_the_loader_accounts_for_every_published_tensor(tmp_path, monkeypatch, name):
    layouts = qwen3.copy_published(name, tmp_path)
    for layout, path in zip(layouts, (OWN["weights"], COMMON["codec"][0]), strict=True):
        seeded.hollow(layout, tmp_path / path)
    monkeypatch.setattr(
        "engines.nn.compute.choose_compute", lambda *a, **k: Compute("meta", "fp32", "torch", 1)
    )
    mapped, read = Weights.mapped, set()

    def spy(self, name, *shape):
        read.add(self.prefix + name)
        return mapped(self, name, *shape)

    monkeypatch.setattr(Weights, "mapped", spy)
    model = qwen3.load(tmp_path)
    model.codec_encoder()
    if "Base" in name:
        model.speaker_encoder()
    unread = {*layouts[0], *layouts[1]} - read
    assert all(".quantizer." in each for each in unread)
    assert len(unread) == 4 + 32 + 16 * 2  # projections the other way, training's flags, unused codebooks


def test_the_catalogue_has_the_published_revisions_speakers_and_languages(tmp_path):
    repos = json.loads(published("qwen3/files.json").read_text())["repos"]
    for model in Qwen3().models():
        weights = model.files["weights"]
        assert weights.revision == repos[weights.repo]["revision"]
        assert weights.size == pytest.approx(repos[weights.repo]["model.safetensors"]["bytes"], abs=10**6)
        (local,) = Qwen3().find_models(str(published("qwen3", weights.repo.partition("12Hz-")[2])), {})
        assert (local.voices, local.accepts, local.details) == (model.voices, model.accepts, model.details)
        assert set(local.languages) == set(model.languages)
    assert len({model.files["codec"] for model in Qwen3().models()}) == 1


def test_the_first_frame_comes_alone_and_a_voice_is_never_changed(model):
    voice, sampling = model.prepare(Speaker("en", "ryan")), qwen3.sampling(0.9, frames=6)

    def say(seed):
        return collect(model.stream(Segment("", "Hello.", seed=seed), voice, sampling)).samples

    before = say(1)
    assert len(next(model.stream(Segment("", "Other words."), voice, sampling))) == 1920
    assert len(before) == 6 * 1920 and np.array_equal(say(1), before) and not np.array_equal(say(2), before)


def test_sampling_comes_from_the_checkpoint_then_the_temperature_then_the_settings(model):
    rules = model.rules(qwen3.sampling(None))
    assert (rules.first, rules.rest) == (Sampler(0.8, 40, penalty=1.2), Sampler(0.9, 50))
    rules = model.rules(qwen3.sampling(0.5, top_p=0.7, subtalker_top_k=3, subtalker_temperature=0.1))
    assert (rules.first, rules.rest) == (Sampler(0.5, 40, 0.7, penalty=1.2), Sampler(0.1, 3))
    assert model.rules(qwen3.sampling(None, do_sample=False)).first.temperature == 0


def test_the_end_is_barred_for_two_frames_and_a_cap_is_reported(model, monkeypatch):
    voice, head = model.prepare(Speaker("en", "ryan")), model.talker.head
    for boost, frames, ended in ((1e4, 2, True), (-1e4, 4, False)):
        bias = torch.zeros(1152).index_fill(0, torch.tensor(model.talker.end_code), boost)
        monkeypatch.setattr(model.talker, "head", lambda x, bias=bias: head(x) + bias)
        said = collect(model.stream(Segment("", "Hi."), voice, qwen3.sampling(max_new_tokens=5)))
        assert (len(said.samples), said.ended) == (frames * 1920, ended)


def test_a_fine_tune_brings_its_own_speakers(tts, folder):
    edit(folder, spk_id={"Bob": 333}, spk_is_dialect={"Bob": False})
    assert [row["name"] for row in tts("voices", "-m", folder, "--json").rows] == ["bob"]
    assert tts("synth", "Hi.", "-m", folder, "--json", *SHORT).rows[0]["voice"] == "bob"
    assert tts("synth", "Hi.", "-m", folder, "-v", "ryan", *SHORT).fails(2, "--voice ryan")


def test_a_repo_is_checked_by_its_config_before_its_weights_are_fetched(tts, hub, folder):
    for path in folder.rglob("*.*"):
        hub.add(HubFile("someone/tuned", path.relative_to(folder).as_posix(), "main"), path.read_bytes())
    command = ("synth", "Hi.", "-m", "someone/tuned", *SHORT)
    assert tts(*command, "-v", "eric", "--instruct", "Slow").fails(2, "--instruct", "1.7b-customvoice")
    assert [Path(path).name for path, _ in hub.gets] == ["config.json"]
    assert tts(*command, "-v", "eric").status == 0
    assert tts(*command, "-v", "eric", "--offline").status == 0


@pytest.mark.parametrize(
    ("change", "mention"),
    [
        ({"intermediate_size": 65}, "but its config says [65, 32]"),
        ({"num_hidden_layers": 3}, "lacks the tensor talker.model.layers.2"),
        ({"num_hidden_layers": 1}, "no place for, such as talker.model.layers.1"),
    ],
)
def test_a_config_that_does_not_fit_the_tensors_is_named(tts, folder, change, mention):
    edit(folder, **change)
    assert tts("synth", "Hi.", "-m", folder, *SHORT).fails(1, mention)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("transcript", "warning"),
    [("Hi", "too short"), ("word " * 40, "too long"), ("We painted the fence.", None)],
)
def test_a_transcript_that_cannot_match_its_clip_gets_a_warning(tts, tiny_qwen3, transcript, warning):
    base = tiny_qwen3 / "0.6B-Base"
    done = tts(
        "synth", "Hi.", "-m", base, "--speaker-file", base / "clip.wav", "--speaker-text", transcript, *SHORT
    )
    assert done.status == 0
    assert warning in done.err if warning else "--speaker-text" not in done.err


def test_a_useless_clip_is_refused_before_any_download(tts, hub):
    soundfile.write("me.wav", np.zeros(48_000), 24_000)
    assert tts("synth", "Hi.", "--speaker-file", "me.wav", "-o", "a.wav").fails(2, "me.wav is silent")
    assert not hub.heads


@pytest.mark.parametrize(("width", "model"), [(1024, "0.6b-base"), (2048, "1.7b-base")])
def test_an_x_vector_picks_the_size_that_it_fits(tts, width, model):
    seeded.uniform("x", width).numpy().tofile("me.bin")
    assert f"model: {model}" in tts("synth", "Hi.", "--speaker-file", "me.bin", "--dry-run").err
    other = "1.7b" if width == 1024 else "0.6b"
    assert tts("synth", "Hi.", "--speaker-file", "me.bin", "-m", other, "--dry-run").fails(
        2, f"{model} would work"
    )


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("subtalker_top_k", -7),
        ("top_k", 2.5),
        ("subtalker_top_p", 0),
        ("temperature", -1),
        ("subtalker_temperature", "hot"),
        ("repetition_penalty", float("nan")),
        ("max_new_tokens", 0),
    ],
)
def test_an_impossible_sampling_default_is_named(tts, folder, name, value):
    (folder / "generation_config.json").write_text(json.dumps({name: value}))
    assert tts("synth", "Hi.", "-m", folder, *SHORT).fails(1, name, "generation_config.json")


@pytest.mark.parametrize(
    ("file", "section"),
    [
        ("config.json", ["talker_config"]),
        ("config.json", ["talker_config", "code_predictor_config"]),
        ("speech_tokenizer/config.json", ["decoder_config"]),
    ],
)
def test_no_impossible_size_in_a_config_reaches_the_kernels(folder, file, section):
    whole = (folder / file).read_text()
    names = "num_hidden_layers hidden_size intermediate_size num_attention_heads num_key_value_heads head_dim"
    for name in [*names.split(), *(["sliding_window"] if "decoder_config" in section else [])]:
        for value in (-7, 0, 2**32 + 1, 1.5):
            config = json.loads(whole)
            reduce(dict.get, section, config)[name] = value
            (folder / file).write_text(json.dumps(config))
            with pytest.raises(ModelError, match="wrong value"):
                qwen3.load(folder, "int8")


@pytest.mark.parametrize(
    ("arguments", "told"),
    [
        (["Bonjour tout le monde."], ["auto"]),
        (["Bonjour tout le monde.", "-l", "fr"], ["fr"]),
        (["-f", "a.html"], ["fr"]),
        (["Nous avons acheté trois billets pour le concert de samedi soir."], ["fr"]),
        (["Nous avons acheté trois billets pour le concert de samedi soir.", "-l", "auto"], ["auto"]),
        (["東京駅"], ["auto"]),
        (
            [
                "Please close the window before you leave the house, because the rain is coming. 你好世界。",
                "-l",
                "en",
            ],
            ["en", "zh"],
        ),
    ],
)
def test_the_model_is_told_the_language_when_that_is_sure(tts, folder, monkeypatch, arguments, told, unload):
    Path("a.html").write_text('<html lang="fr"><p>Bonjour.</p></html>')
    languages, prepare = [], Qwen3Synthesizer.prepare

    def watched(self, speaker):
        languages.append(speaker.language)
        return prepare(self, speaker)

    monkeypatch.setattr(Qwen3Synthesizer, "prepare", watched)
    assert tts("synth", *arguments, "-m", folder, "-v", "ryan", *SHORT).status == 0 and languages == told


def test_a_dialect_speaker_keeps_the_dialect_in_chinese_that_was_detected(tts, folder):
    text = "我们今天在公园里写了很多很长的程序，然后一起回家吃饭。"

    def audio(*flags):
        assert tts("synth", text, "-m", folder, "-v", "eric", "--seed", 1, *flags, *SHORT).status == 0
        return Path("a.wav").read_bytes()

    assert audio() == audio("-l", "auto") != audio("-v", "ryan")


def test_short_sentences_are_joined_within_a_paragraph_unless_they_are_timed_or_arriving(spoken, shell):
    one = "This is a sentence of thirty."
    text = f"{one} {one} {one} {one} {one}\n\n{one}"
    assert spoken(text, "-v", "ryan") == [f"{one} {one} {one}", f"{one} {one}", one]
    assert spoken(f"{'word ' * 30}ends. Yes.", "-v", "ryan") == [f"{'word ' * 30}ends. Yes."]
    assert spoken(text, "-v", "ryan", "--sentence-pause", 1) == spoken(text, "-e", "pocket") == [one] * 6
    assert shell("synth", "-v", "ryan", "--dry-run", stdin=text.encode()).out.splitlines() == [one] * 6
