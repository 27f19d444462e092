"""Each option either changes the hash by which stored audio is known, or is listed as having no effect on it."""

from pathlib import Path

import pytest
import soundfile

from engines import native
from tests.support.programs import require_posix
from tests.support.seeded import voiced
from tts_cli.batch import recipes
from tts_cli.batch.names import Template
from tts_cli.batch.rows import Row
from tts_cli.batch.tasks import Validator
from tts_cli.config.settings import NAMES, Settings
from tts_cli.models.fetch import Fetcher
from tts_cli.models.store import ModelStore
from tts_cli.output.formats import encoding_for
from tts_cli.pipeline.job import Job
from tts_cli.pipeline.runner import Runner
from tts_cli.text.sources import from_text

CLONE = {"model": "0.6B-Base", "speaker_file": "a.wav"}
BEEPS = {"engine": "beeps", "speaker_file": "a.wav"}
# For each option: what is given on both sides, and its value on one. These decide how a segment sounds.
OF_A_TAKE = {
    "engine": ({"engine": "tone"}, "beeps"),
    "model": ({"model": "0.6B-CustomVoice"}, "1.7B-CustomVoice"),
    "voice": ({"model": "hum"}, "javert"),
    "speaker_file": (CLONE, "b.wav"),
    "speaker_text": (CLONE, "Hello there."),
    "transcribe": (BEEPS, True),
    "clip": (CLONE, "0-2"),
    "denoise": (CLONE | {"enhancer": "lavasr-copy"}, True),
    "lang": ({"model": "hum"}, "de"),
    "instruct": ({"model": "1.7B-CustomVoice"}, "Calm."),
    "temperature": ({"model": "hum"}, 0.5),
    "precision": ({"model": "0.6B-CustomVoice", "precision": "bf16"}, "fp32"),
    "settings": ({"model": "hum"}, {"rtf": 0.5}),
    "verbatim": ({"model": "hum"}, True),
}
# These decide what the segments are, or what is done with them.
OF_A_ROW = {
    "everything": ({}, True),
    "lexicon": ({}, "words"),
    "sentence_pause": ({}, 1),
    "paragraph_pause": ({}, 1),
    "encoding": ({}, "cp1252"),
    "cast": ({"cast": {"A": "hum"}}, {"A": "shrill"}),
    "dialogue_voice": ({}, "shrill"),
    "speed": ({}, 2),
    "volume": ({}, 0.5),
    "seed": ({}, 1),
    "enhance": ({"enhancer": "lavasr-copy"}, True),
    "enhancer": ({"enhance": True, "enhancer": "lavasr-copy"}, "lavasr-other"),
    "format": ({}, "flac"),
    "sample_rate": ({}, 8000),
    "sample_format": ({}, "f32"),
    "bitrate": ({"format": "mp3"}, "64k"),
    "loudness": ({}, -20),
}
WITHOUT_EFFECT = {
    "device": "only by the precision that it leads to",
    "threads": "the audio is the same with any number",
    "verify": "the record says who verified a row",
    "recognizer": "the same; a transcript that it writes is hashed",
    "input_format": "a row's own format is hashed",
    "preview": "nothing of a preview is stored",
    **dict.fromkeys(("preset", "caption_words"), "only synth and speak have them"),
    **dict.fromkeys(("keep_warm", "audio_device", "offline", "json", "quiet"), "not about the audio"),
    **dict.fromkeys(("host", "port", "api_key", "wyoming", "wyoming_host"), "the server's"),
    **dict.fromkeys(("allow_downloads", "max_models"), "the server's"),
}


@pytest.fixture
def hashes(beeps, tiny_qwen3, tiny_lavasr):
    from tests.support.beeps import RATE
    from tests.support.beeps import beeps as beeps_of

    require_posix("links")
    for folder in tiny_qwen3.iterdir():
        Path(folder.name).symlink_to(folder)
    for name in ("lavasr-copy", "lavasr-other"):
        Path(name).symlink_to(tiny_lavasr)
    soundfile.write("a.wav", beeps_of("These are the words of a clip that lasts for over two seconds."), RATE)
    soundfile.write("b.wav", voiced(3), 24_000)
    Path("words").write_text("a = b")
    Path("a.md").write_text("A: Hello.")

    def of(options):
        """Of a segment, and of a row."""
        settings = Settings.of(options)
        output = encoding_for(settings.get("format", "wav"), settings, to_file=True)
        row = Row("a.md", None, {"id": "a"}, document="markdown")
        (job,) = Validator(settings, Path("out"), output.format, Template("{id}"), force=False).tasks(
            [row], (1, 1)
        )
        source = from_text("A: Hello.", cast=settings.cast)
        runner = Runner(Job(settings, source, job.plan), ModelStore(), Fetcher())
        return runner.cast.primary.identity, recipes.of_row(
            job, recipes.of_voice(runner, output), settings, source
        )

    return of


def test_every_option_is_in_one_table():
    assert sorted([*OF_A_TAKE, *OF_A_ROW, *WITHOUT_EFFECT]) == sorted(NAMES)


@pytest.mark.parametrize("name", [*OF_A_TAKE, *OF_A_ROW])
def test_an_option_that_changes_the_audio_changes_the_hash(hashes, name):
    given, value = OF_A_TAKE.get(name) or OF_A_ROW[name]
    given = given if name in OF_A_TAKE else given | {"engine": "tone"}
    (take, row), (other_take, other_row) = hashes(given), hashes(given | {name: value})
    assert not set(row) & set(other_row) and (take, row) == hashes(given)
    assert name == "cast" or bool(set(take) & set(other_take)) == (name in OF_A_ROW)


def test_a_change_to_a_voices_file_changes_the_hash(hashes):
    before, _ = hashes(CLONE)
    Path("b.wav").replace("a.wav")
    assert not set(before) & set(hashes(CLONE)[0])


def test_the_precision_in_effect_is_hashed(tts, tiny_qwen3, monkeypatch, unload):
    if not native.kernels():
        pytest.skip("without our kernels, auto may not be int8")
    Path("a.txt").write_text("Hi.")

    def status(*flags):
        model = "-m", tiny_qwen3 / "0.6B-CustomVoice", "--set", "frames=2"
        (row,) = tts("batch", "a.txt", "-o", "out", *model, "--json", *flags).rows
        return row["status"], row["precision"]

    assert [status(), status("--precision", "int8")] == [("ok", "int8"), ("skipped", "int8")]
    monkeypatch.setenv("TTS_KERNEL", "torch")
    monkeypatch.setattr("engines.nn.backends.devices._has_fast_int8", lambda: False)
    unload()
    assert [status(), status("--precision", "fp32")] == [("ok", "fp32"), ("skipped", "fp32")]


def test_a_record_from_when_the_language_was_left_open_still_matches(tiny_qwen3):
    from dataclasses import replace

    from tts_cli.models.files import identity
    from tts_cli.planning.plan import make_plan

    text = "Nous avons acheté trois billets pour le concert de samedi soir."
    plan = make_plan(Settings.of({"model": tiny_qwen3 / "0.6B-CustomVoice"}), text)
    left_open = replace(plan, choice=replace(plan.choice, language_basis="assumed"))
    assert identity(plan).as_typed == identity(left_open).as_typed
    assert identity(plan).current != identity(left_open).current
