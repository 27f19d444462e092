import numpy as np
import onnx
import pytest
import soundfile

import tts_cli
from engines import native, registry
from engines.contract import Runtime, Speaker
from engines.kokoro import phonemes
from engines.kokoro.synthesizer import KokoroSynthesizer, _read_styles
from tests.support.hearing import SENTENCES, hear, hear_together, word_errors
from tts_cli.config.settings import Settings
from tts_cli.models.store import ModelStore
from tts_cli.planning.plan import make_plan


@pytest.mark.full
def test_whisper_hears_twenty_sentences(kokoro):
    clips = [tts_cli.synthesize(text, model=kokoro).samples for text in SENTENCES]
    print(errors := word_errors(SENTENCES, hear_together(clips, 24_000)))
    assert errors <= 0.03


@pytest.mark.full
def test_one_segment_past_the_token_limit_is_spoken_whole(kokoro):
    text = " ".join(SENTENCES[:14])
    assert len(phonemes.respell(text, "en-US")) > phonemes.LIMIT
    runs = [
        part.samples for part in tts_cli.stream(text, model=kokoro, verbatim=True, settings={"pace": 1.2})
    ]
    assert len(runs) == 2 and word_errors([text], hear(runs, 24_000)) <= 0.03


@pytest.mark.slow
def test_our_blocks_sound_as_the_whole_graph_does(tts, kokoro):
    if native.start(2) == "torch" or not native.can_convolve():
        pytest.skip("this processor has no native convolution")
    say = "synth", "Good morning.", "-m", kokoro, "--verbatim", "--json", "-o"
    runs = tts(*say, "ours.wav"), tts(*say, "whole.wav", "--precision", "fp32")
    assert [run.rows[0]["precision"] for run in runs] == ["int16", "fp32"]
    ours, whole = (soundfile.read(name)[0] for name in ("ours.wav", "whole.wav"))
    assert 10 * np.log10(np.square(whole).sum() / np.square(ours - whole).sum()) > 50


def test_another_export_of_the_graph_runs_whole(kokoro, tmp_path):
    text = """<ir_version: 8, opset_import: ["": 17]>
    other (int64[1, n] input_ids, float[1, 256] style, float[1] speed) => (float[1, 256] y) { y = Mul(style, speed) }"""
    onnx.save(onnx.parser.parse_model(text), tmp_path / "other.onnx")
    model = KokoroSynthesizer(tmp_path / "other.onnx", kokoro / "tokenizer.json", Runtime())
    inputs = {"input_ids": [[0]], "style": np.ones((1, 256), "f"), "speed": np.full(1, 2, "f")}
    assert model.precision == "fp32" and model.run(inputs).sum() == 512


@pytest.mark.parametrize("lang", ["en-GB", "es", "fr", "hi", "it", "pt", "ja", "zh"])
def test_each_language_gets_its_own_voice_and_sounds(kokoro, lang):
    assert make_plan(Settings.of({"model": kokoro, "lang": lang})).choice.voice.language.startswith(lang)
    assert 0.3 < tts_cli.synthesize("42.", model=kokoro, lang=lang).seconds < 3


@pytest.mark.parametrize(("lang", "text"), [("ja", "彁だ"), ("zh", "兙好")])
def test_a_character_with_no_reading_is_named(tts, kokoro, lang, text):
    result = tts("synth", text, "-m", kokoro, "-l", lang, "-o", "a.wav")
    assert result.status == 0 and f"Kokoro cannot take '{text[0]}'" in result.err


def test_a_blend_is_a_weighted_mean(kokoro):
    plan = make_plan(Settings.of({"model": kokoro, "voice": "AF_heart(3) + af_bella"}))
    model = ModelStore().model(plan)
    voice = model.voice(plan, None)
    heart, bella = (_read_styles(kokoro / f"voices/af_{name}.bin") for name in ("heart", "bella"))
    assert np.allclose(voice.rows, 0.75 * heart + 0.25 * bella, atol=1e-6)
    with pytest.raises(tts_cli.ModelError, match="not a Kokoro voice"):
        model.synthesizer.prepare(Speaker("en", "af_heart", (kokoro / "tokenizer.json",)))


@pytest.mark.slow
def test_a_blend_downloads_only_its_voices(tts, hub, kokoro):
    model = registry.get("kokoro").models()[0]
    for file in (*model.files.values(), *(voice.files[0] for voice in model.voices)):
        hub.add(file, (kokoro / file.path).read_bytes())
    assert tts("synth", "Hi.", "-v", "af_sky+bm_lewis", "-o", "a.wav").status == 0
    assert {
        row["name"] for row in tts("voices", "--on-disk", "--json").rows if row["engine"] == "kokoro"
    } == {"af_sky", "bm_lewis"}


def test_every_voice_is_listed_under_its_language(tts, kokoro):
    assert (
        len(tts("voices", "-e", "kokoro", "--json").rows)
        == len(tts("voices", "-m", kokoro, "--json").rows)
        == 54
    )
    assert [row["name"] for row in tts("voices", "-e", "kokoro", "-l", "fr", "--json").rows] == ["ff_siwis"]
    assert {row["name"][0] for row in tts("voices", "-e", "kokoro", "-l", "en-GB", "--json").rows} == {"b"}


@pytest.mark.parametrize(
    ("arguments", "mention"),
    [
        ("Hi -v af_heart -l fr", "--lang fr"),
        ("Hi -v af_heart+af_bela", "af_bella"),
        ("Hi -v af_heart(0)+af_bella", "above 0"),
        ("こんにちは -v zf_xiaoxiao", "--lang ja"),
        ("こんにちは -e kokoro -l en", "--lang ja"),
        ("नमस्ते -v af_heart", "--lang"),
        ("Hi -e kokoro --instruct Softly", "--instruct"),
    ],
)
def test_what_it_cannot_do_is_refused(tts, arguments, mention):
    assert tts("synth", "--dry-run", *arguments.split()).fails(2, mention)
