import shutil
from pathlib import Path

import numpy as np
import pytest
import soundfile
import torch

from engines import extras, machine, native
from engines.contract import Sampling, Segment, Speaker, collect
from engines.cosyvoice3 import PUBLISHED, REPO, TAGS, CosyVoice3, synthesizer
from engines.cosyvoice3.model import LanguageModel
from engines.cosyvoice3.text import clean, clean_transcript
from engines.cosyvoice3.tokenizer import ADDED, END_OF_PROMPT, Tokenizer
from tests.support.seeded import load, snr
from tts_cli.config.request import Request
from tts_cli.config.settings import Layer, Settings
from tts_cli.planning.choose import choose
from tts_cli.planning.plan import make_plan

SHORT = "--set", "frames=3", "--set", "steps=1", "--seed", 1, "-o", "a.wav"
MARKERS = "a<|endofprompt|>b <|im_end|> <|endofsystem|><|endoftext|>"


@pytest.fixture(scope="module")
def on_kernels(tiny_cosyvoice3):
    if native.start(1) == "torch":
        pytest.skip("our kernels are not built")
    return load(CosyVoice3(), tiny_cosyvoice3, "int8")


@pytest.fixture
def clip(tiny_cosyvoice3):
    return str(tiny_cosyvoice3 / "clip.wav")


@pytest.fixture
def tokenize(tiny_cosyvoice3):
    return Tokenizer(*(tiny_cosyvoice3 / "CosyVoice-BlankEN" / name for name in ("vocab.json", "merges.txt")))


def sampling(verbatim=False, **settings):
    return Sampling(None, {each.name: each.default for each in CosyVoice3.settings} | settings, verbatim)


@pytest.mark.parametrize("field", ["instruct", "transcript"])
def test_no_text_of_a_users_becomes_a_marker(on_kernels, monkeypatch, field):
    read = []
    embed = LanguageModel.embed_text
    monkeypatch.setattr(LanguageModel, "embed_text", lambda *given: read.extend(given[1]) or embed(*given))
    voice = on_kernels.prepare(Speaker("en", encoding=on_kernels.stand_in().encoding, **{field: MARKERS}))
    for verbatim in (False, True):
        on_kernels.start(Segment("", MARKERS), voice, sampling(verbatim))
    assert [token for token in read if token >= 151_643] == [END_OF_PROMPT] and len(read) > 3 * 40


def test_a_phoneme_is_a_token_only_with_a_tone_or_verbatim(tokenize):
    assert tokenize("[j][ǐ]") == [ADDED["[j]"], ADDED["[ǐ]"]] and tokenize("[ài]") == [ADDED["[ài]"]]
    assert tokenize("See [B] or x[i][j].") == tokenize.plain("See [B] or x[i][j].")
    assert tokenize("[B]", verbatim=True) == [ADDED["[B]"]]


def test_its_tags_and_pinyin_reach_it_as_they_are_written(spoken, tiny_cosyvoice3, clip):
    clone = "-m", tiny_cosyvoice3, "--speaker-file", clip
    assert set(TAGS) <= set(" ".join(spoken(f"Well {' so '.join(TAGS)} yes.", *clone)).split())
    assert spoken("对报道[j][ǐ]予好评。", "-l", "zh", *clone) == ["对报道[j][ǐ]予好评。"]


def test_sentences_are_joined_up_to_80_tokens(spoken, tiny_cosyvoice3, clip, tokenize):
    segments = spoken("The ferry leaves at noon. " * 9, "-m", tiny_cosyvoice3, "--speaker-file", clip)
    assert 60 < max(map(len, map(tokenize, segments))) <= 80 and len(segments) == 3


def test_a_clause_that_was_cut_ends_on_a_stop():
    assert clean("When the tide turns,", "en") == "When the tide turns."


@pytest.mark.slow
@pytest.mark.skipif(not extras.is_installed("ja"), reason="it needs the extra ja")
def test_japanese_is_respelt_as_in_its_makers_example():
    written = "歴史的世界においては、過去は単に過ぎ去ったものではない、プラトンのいう如く非有が有である。"
    theirs = "レキシ テキ セカイ ニ オイ テ ワ、カコ ワ タンニ スギサッ タ モノ デ ワ ナイ、"
    theirs += "プラトン ノ イウ ゴトク ヒ ユー ガ ユー デ アル。"
    assert clean(written, "ja") == theirs
    assert clean("今日は[breath]雨ですか？", "ja") == "キョー ワ[breath]アメ デス カ?"
    assert (
        clean_transcript("今日は雨。") == "キョー ワ アメ。"
        and clean_transcript("今天下雨。") == "今天下雨。"
    )


def test_segments_share_steps_and_sound_as_they_do_alone(on_kernels, monkeypatch):
    widths = []
    step = LanguageModel.step
    monkeypatch.setattr(LanguageModel, "step", lambda *given: widths.append(len(given[1])) or step(*given))
    voice, given = on_kernels.prepare(on_kernels.stand_in()), sampling(frames=9, steps=1)
    segments = [Segment(text, text, seed=len(text)) for text in ("One.", "The ferry leaves.", "Go")]
    together = list(on_kernels.synthesize(segments, voice, given))
    assert widths == [3] * 9
    for segment, shared in zip(segments, together, strict=True):
        alone = collect(on_kernels.stream(segment, voice, given)).samples
        assert np.array_equal(alone, shared.samples) and len(alone) == 9 * 960


def test_the_usual_steps_need_none_of_the_modulations_weights(on_kernels, monkeypatch):
    modulation = on_kernels.flow.estimator.modulation
    assert snr(modulation(10)[::2], modulation(5)) > 100
    monkeypatch.setattr(modulation, "heads", None)
    assert len(modulation(10)) == 10


@pytest.mark.slow
def test_an_instruction_takes_the_place_of_a_saved_voices_transcript(tts, hub, tiny_cosyvoice3, clip):
    def audio(*flags):
        assert tts("synth", "Hello.", *flags, *SHORT).status == 0
        return soundfile.read("a.wav")[0].tolist()

    clone, said, calm = (
        ("-m", tiny_cosyvoice3, "--speaker-file", clip),
        "We painted it.",
        ("--instruct", "Calm."),
    )
    assert tts("voices", "add", "me", *clone, "--speaker-text", said).status == 0
    assert audio("-v", "me", *calm) == audio(*clone, *calm) != audio("-v", "me")
    assert audio("-v", "me") == audio(*clone, "--speaker-text", said)


def test_it_is_chosen_only_for_a_clone_with_an_instruction(clip):
    assert choose(Request(speaker_file=clip, instruct="Calm.")).engine.name == "cosyvoice3"
    for flags in (
        {},
        {"instruct": "Calm."},
        {"speaker_file": clip},
        {"speaker_file": clip, "speaker_text": "Hi."},
    ):
        assert "cosyvoice3" not in {
            choose(Request(lang=tag, **flags)).engine.name for tag in PUBLISHED.languages
        }


def test_a_default_instruction_chooses_it_only_beside_its_own_clip(clip):
    def engine(typed, config):
        return make_plan(
            Settings((*Settings.of(typed).layers, Layer("config.toml", config)))
        ).choice.engine.name

    assert engine({"speaker_file": clip}, {"instruct": "An old sailor."}) == "qwen3"
    assert engine({}, {"speaker_file": clip, "instruct": "Calm."}) == "cosyvoice3"


def test_a_sheets_clone_is_not_given_to_it_by_the_commands_instruction(tts, clip):
    def engines(*flags):
        done = tts(
            "batch", "rows.csv", "-o", "out", "--instruct", "An old sailor.", "--dry-run", "--json", *flags
        )
        return [row["engine"] for row in done.rows if "engine" in row]

    Path("rows.csv").write_text(f"text,speaker_file,instruct\nHi.,{clip},\nHo.,{clip},Calm.\n")
    assert engines() == ["qwen3", "cosyvoice3"] and engines("-e", "cosyvoice3") == ["cosyvoice3"] * 2


@pytest.mark.parametrize(
    ("flags", "mention"),
    [
        (("--instruct", "Calm.", "--speaker-text", "Hi."), "not both"),
        (("--instruct", "Calm.", "--transcribe"), "--transcribe"),
        (("-e", "cosyvoice3", "--lang", "pt"), "--lang"),
    ],
)
def test_a_request_that_it_cannot_honour_is_refused(tts, clip, flags, mention):
    assert tts("synth", "Hi.", "--speaker-file", clip, *flags, "--dry-run").fails(2, mention)


def test_a_machine_that_cannot_hold_it_is_refused_before_any_download(tts, hub, clip, monkeypatch):
    monkeypatch.setattr(machine, "memory", lambda: 8e8)
    refused = tts("synth", "Hi.", "-e", "cosyvoice3", "--speaker-file", clip, *SHORT)
    assert refused.fails(1, "of memory") and not hub.heads


@pytest.mark.slow
def test_a_clip_and_an_instruction_fetch_it(tts, hub, tiny_cosyvoice3, clip):
    for file in PUBLISHED.files.values():
        hub.add(file, (tiny_cosyvoice3 / file.path).read_bytes())
    (row,) = tts("synth", "Hello.", "--speaker-file", clip, "--instruct", "Calm.", "--json", *SHORT).rows
    assert (row["engine"], row["sample_rate"]) == ("cosyvoice3", 24_000)
    assert tts("synth", "Hello.", "--speaker-file", clip, "-m", REPO, "--offline", *SHORT).status == 0


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", ["speech_tokenizer_v3.onnx", "campplus.onnx", "CosyVoice-BlankEN/config.json"]
)
def test_a_damaged_file_is_named(tts, tiny_cosyvoice3, clip, tmp_path, name):
    folder = shutil.copytree(tiny_cosyvoice3, tmp_path / "copy")
    (folder / name).write_bytes((folder / name).read_bytes()[:40])
    assert tts("synth", "Hi.", "-m", folder, "--speaker-file", clip, *SHORT).fails(
        1, name.split("/")[-1], "damaged"
    )


@pytest.mark.slow
def test_a_vocoder_that_was_saved_by_its_trainer_sounds_the_same(on_kernels, tiny_cosyvoice3, tmp_path):
    folder = shutil.copytree(tiny_cosyvoice3, tmp_path / "copy")
    tensors = torch.load(folder / "hift.pt", weights_only=True)
    torch.save({f"generator.{name}": tensor for name, tensor in tensors.items()}, folder / "hift.pt")
    mel = on_kernels.xp.zeros(4, 80)
    sounds = [
        each.vocoder(mel, np.random.default_rng(0))
        for each in (on_kernels, load(CosyVoice3(), folder, "int8"))
    ]
    assert np.array_equal(*sounds)


@pytest.mark.slow
def test_the_doctor_listens_to_each_of_its_modes(tts, hub, beeps, tiny_cosyvoice3, monkeypatch):
    monkeypatch.setattr(synthesizer, "MOST", 1)
    for file in PUBLISHED.files.values():
        hub.add(file, (tiny_cosyvoice3 / file.path).read_bytes())
    assert tts("models", "pull", "cosyvoice3").status == 0
    rows = tts("doctor", "--listen", "--offline", "--json").rows
    heard = {row["mode"]: row["status"] for row in rows if row.get("engine") == "cosyvoice3"}
    assert heard == dict.fromkeys(
        ["clone", "clone with text", "clone with style"], "problem"
    )  # as it is seeded
    assert any(row.get("mode") == "clone with style" and row["words"] for row in rows)
