import json
import shutil
import unicodedata
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import soundfile

import tts_cli
from engines.contract import Segment
from engines.piper import Piper, phonemes
from engines.storage import derived
from tests.support.choir import write_choir
from tests.support.hearing import SENTENCES, hear, hear_together, word_errors
from tests.support.seeded import snr
from tts_cli.warm import process


def say(text, **options):
    return tts_cli.synthesize(text, **{"engine": "piper", "seed": 1} | options).samples


@pytest.fixture
def files(piper):
    return sorted(piper.values())


@pytest.fixture
def choir(files):
    return write_choir(like=files[1])


@pytest.mark.slow
def test_whisper_hears_twenty_plain_sentences(tts, piper):
    clips = []
    for sentence in SENTENCES:
        assert tts("synth", sentence, "-e", "piper", "--seed", 1, "-o", "a.wav").status == 0
        samples, rate = soundfile.read("a.wav", dtype="float32")
        clips.append(samples)
    heard = hear_together(clips, rate)
    print(errors := word_errors(SENTENCES, heard))
    assert errors <= 0.05
    assert word_errors(SENTENCES[::-1], heard) > 0.5


def test_a_seed_repeats_and_another_differs(piper):
    first, other, again = say("Good morning."), say("Good morning.", seed=2), say("Good morning.")
    assert np.array_equal(first, again) and not np.array_equal(first, other)


def test_without_noise_it_is_the_makers_audio(files):
    from piper import PiperVoice, SynthesisConfig

    quiet = SynthesisConfig(noise_scale=0, noise_w_scale=0, normalize_audio=False)
    (theirs,) = PiperVoice.load(files[0]).synthesize(SENTENCES[0], quiet)
    assert snr(theirs.audio_float_array, say(SENTENCES[0], temperature=0, verbatim=True)) > 50
    exact = say(SENTENCES[0], temperature=0, verbatim=True, precision="fp32")
    assert snr(theirs.audio_float_array, exact) > 90


@pytest.mark.slow
def test_double_brackets_are_text_not_phonemes(piper):
    (heard,) = hear([say("Please type [[ the window ]] again.")], 22_050)
    assert "the window" in heard.lower()


@pytest.mark.parametrize(
    ("voice", "number"), [(None, 0), ("choir/bo", 1), ("Bo", 1), ("choir/1", 2), ("choir/2", 2)]
)
def test_a_speaker_is_chosen_by_name_before_number(choir, voice, number):
    assert say("Hi.", model=choir, voice=voice, verbatim=True)[4000] == pytest.approx(number / 10)


def test_speakers_are_listed_and_an_unknown_one_is_refused(tts, choir):
    assert [row["name"] for row in tts("voices", "-m", choir, "--json").rows][1:] == [
        "choir/Ann",
        "choir/Bo",
        "choir/1",
    ]
    assert tts("synth", "Hi.", "-m", choir, "-v", "choir/3", "-o", "a.wav").fails(2, "no speaker", "0 to 2")


def test_a_catalogue_speaker_is_checked_before_the_weights_are_fetched(tts, choir, hub, tmp_path):
    (model,) = Piper().find_models("en_GB-vctk-medium", {})
    hub.add(model.files["config"], (tmp_path / "choir.onnx.json").read_bytes())
    assert tts("synth", "Hi.", "-v", "en_GB-vctk-medium/nobody", "-o", "a.wav").fails(2, "no speaker")
    assert [path.rpartition(".")[2] for path, _ in hub.gets] == ["json"]


def test_a_damaged_graph_or_config_is_named(tts, files, tmp_path):
    (tmp_path / "v.onnx").write_bytes(files[0].read_bytes()[:100_000])
    command = ("synth", "Hi.", "-m", "v.onnx", "-o", "a.wav")
    assert tts(*command).fails(2, "v.onnx.json")
    shutil.copyfile(files[1], "v.onnx.json")
    assert tts(*command).fails(1, "v.onnx is damaged")
    (tmp_path / "v.onnx.json").write_text(
        json.dumps(json.loads(files[1].read_text()) | {"phoneme_type": "pinyin"})
    )
    assert tts(*command).fails(2, "pinyin")
    (tmp_path / "v.onnx.json").write_text("{")
    assert tts(*command).fails(1, "v.onnx.json")
    assert not (tmp_path / "a.wav").exists()


@pytest.mark.slow
def test_it_speaks_when_its_cache_is_damaged_or_cannot_be_written(shell, choir, tmp_path, monkeypatch):
    command = ("synth", "Hi.", "-m", choir, "-v", "bo", "-o", "a.wav")
    assert shell(*command).status == 0
    (cached,) = derived._home(tmp_path / choir).glob("graph.*")
    cached.write_bytes(b"junk")
    assert shell(*command).status == 0 and cached.stat().st_size > 1000
    monkeypatch.setenv("TTS_HOME", str(tmp_path / choir / "not a folder"))
    assert shell(*command).status == 0


@pytest.mark.parametrize("precision", ["auto", "fp32"])
def test_live_speech_comes_in_chunks_that_add_up_to_the_whole(piper, precision):
    options = {"engine": "piper", "seed": 1, "verbatim": True, "precision": precision}
    chunks = [chunk.samples for chunk in tts_cli.stream(SENTENCES[2], **options)]
    assert (
        len(chunks) > 2
        and snr(tts_cli.synthesize(SENTENCES[2], **options).samples, np.concatenate(chunks)) > 90
    )


def configure(path, **changes):
    Path(path).write_text(json.dumps(json.loads(Path(path).read_text()) | changes))


@pytest.mark.slow
def test_zeroed_bytes_in_a_cached_graph_are_found_and_rebuilt(shell, choir, tmp_path):
    command = ("synth", "Hi.", "-m", choir, "-v", "bo", "--verbatim", "-o", "-")
    first = shell(*command).stdout
    (cached,) = derived._home(tmp_path / choir).glob("graph.*")
    whole = cached.read_bytes()
    cached.write_bytes(whole[:9000] + bytes(4000) + whole[13_000:])
    assert shell(*command).stdout == first and cached.read_bytes() == whole


@pytest.mark.parametrize("kind", ["PhonemeType.ESPEAK", "lithuanian", None])
def test_irregular_published_configs_are_read(choir, kind):
    configure(f"{choir}.json", phoneme_type=kind, inference=None)
    assert len(say("Hi.", model=choir, voice="bo", verbatim=True)) == 8000


@pytest.mark.parametrize(
    "change", [{"audio": {"sample_rate": -1}}, {"inference": {"length_scale": 1e9}}, {"num_speakers": "many"}]
)
def test_a_config_with_an_impossible_number_is_named(tts, choir, change):
    configure(f"{choir}.json", **change)
    assert tts("synth", "Hi.", "-m", choir, "-o", "a.wav").fails(1, "choir")


def test_a_voice_that_cannot_be_used_is_refused_before_its_weights(tts, choir, hub):
    configure(f"{choir}.json", phoneme_type="pinyin")
    (model,) = Piper().find_models("es_MX-ald-medium", {})
    hub.add(model.files["config"], Path(f"{choir}.json").read_bytes())
    assert tts("synth", "Hola.", "-v", model.name, "-o", "a.wav").fails(2, "pinyin") and len(hub.gets) == 1


@pytest.mark.parametrize("accents", ["\u0306\u0308", "йї"])
def test_a_voice_that_reads_lower_case_letters_keeps_capitals(accents):
    known = dict.fromkeys(f"{accents}киівмят' ", (1,))
    voice = SimpleNamespace(config=SimpleNamespace(phoneme_id_map=known, phoneme_type="text"))
    (symbols,) = phonemes.sentences(voice, Segment("", "Мій КИЇВ м’ятий!"))
    assert unicodedata.normalize("NFC", "".join(symbols)) == "мій київ м'ятий"


@pytest.mark.slow
@pytest.mark.parametrize(
    "flags", [("-o", "a.wav"), ("-o", "a.wav", "--keep-warm", "9s"), ("-o", "-", "--keep-warm", "9s")]
)
def test_a_sound_that_the_voice_lacks_is_reported_once_cold_or_warm(shell, choir, flags):
    known = json.loads(Path(f"{choir}.json").read_text())["phoneme_id_map"]
    configure(f"{choir}.json", phoneme_id_map={key: ids for key, ids in known.items() if key not in "θ."})
    try:
        done = shell("synth", "Thin ice. Thick ice.", "-m", choir, "-v", "bo", *flags)
    finally:
        process.stop()
    (line,) = done.err.splitlines()
    assert done.status == 0 and "no sound for 'θ'" in line and "Thin ice." in line


def test_a_doubtful_voice_says_so_and_each_has_its_card(tts, hub):
    assert "Lower Sorbian" in tts("synth", "Zdravo.", "-l", "sr", "--dry-run").err
    assert "Lower Sorbian" in tts("voices", "-l", "sr").out
    card = "https://huggingface.co/rhasspy/piper-voices/blob/main/en/en_GB/cori/high/MODEL_CARD"
    assert card in tts("voices", "-m", "en_GB-cori-high").out
    assert all(row["card"].endswith("/MODEL_CARD") for row in tts("voices", "-e", "piper", "--json").rows)
