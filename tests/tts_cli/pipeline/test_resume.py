"""--keep: a rebuild makes only what changed, and nothing loses the takes."""

import json
import os
import shutil
import signal
import subprocess
from itertools import count
from pathlib import Path

import numpy as np
import pytest

import tts_cli
from tests.support.killing import was_killed
from tests.support.outside import ROOT
from tests.support.processes import until
from tests.support.tone import ToneSynthesizer, said
from tts_cli.pipeline.resume import Variant, packing
from tts_cli.warm import process

TEXT = "# One\n\nThe sea was calm. Niamh slept.\n\n# Two\n\nA gull cried, and flew off. It rained.\n"
BOOK = "synth", "-f", "book.md", "-e", "tone"
LONG = " ".join(f"This is line {a}{b} of the book." for a in "abcde" for b in "abcdefghijklm")  # two minutes


@pytest.fixture(autouse=True)
def book(home):
    Path("book.md").write_text(TEXT)


@pytest.fixture
def build(tts, tone_log):
    """Gives the result, with what the engine `said`."""

    def run(*flags, output="a.wav"):
        tone_log.unlink(missing_ok=True)
        done = tts(*BOOK, "-o", output, "--json", *flags)
        assert done.status == 0, done.err
        return done.rows[0] | {"said": said(tone_log), "err": done.err}

    return run


def edit(old, new):
    Path("book.md").write_text(Path("book.md").read_text().replace(old, new))


def takes(folder="a.wav.takes"):
    return {path.name: path.read_bytes() for path in Path(folder).glob("*.take")}


def audio(output="a.wav"):
    paths = sorted(Path(output).glob("0*")) if output.endswith("/") else [Path(output)]
    return [path.read_bytes() for path in paths]


def test_an_edit_a_reading_and_a_cast_each_make_their_own_segment_and_equal_a_fresh_build(build):
    exact = "--sample-format", "f32"
    first = build("--keep")
    assert (first["made"], first["reused"], first["takes"]) == (6, 0, "a.wav.takes")
    edit("calm", "rough")
    edited = build()
    assert edited["said"] == ["The sea was rough."] and "Made 1 of 6 segments (1 s)" in edited["err"]
    assert (edited["made"], edited["reused"], edited["dropped"], len(takes())) == (1, 5, 1, 6)
    Path("names.txt").write_text("Niamh = Neev\n")
    assert build("--lexicon", "names.txt")["said"] == ["Neev slept."]
    edit("It rained.", "[voice:javert] It rained.")
    assert build("--lexicon", "names.txt", *exact)["said"] == ["It rained."]
    fresh = build("--lexicon", "names.txt", *exact, "--seed", first["seed"], output="b.wav")
    assert audio() == audio("b.wav") and "made" not in fresh and not Path("b.wav.takes").exists()


@pytest.mark.parametrize("seed", range(5))
def test_a_take_comes_back_bit_for_bit_and_any_damage_shows(seed):
    random = np.random.default_rng(seed)
    samples = np.frombuffer(random.bytes(4 * random.integers(1, 3000)), "<f4")  # with NaNs and denormals
    data = packing.pack(packing.StoredTake(samples, 8000, Variant(2, 1), "ear"), "Hi.")
    Path("a").write_bytes(data)
    take = packing.read(Path("a"))
    assert (take.samples.tobytes(), take.variant, take.recognizer) == (samples.tobytes(), (2, 1), "ear")
    for at in (0, 4, *random.integers(len(data), size=20)):
        for damaged in (data[:at], data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :]):
            Path("a").write_bytes(damaged)
            assert packing.read(Path("a")) is None and packing.summary(Path("a"), 8000)


def test_damaged_takes_are_made_again_and_a_redone_one_as_it_was(build):
    build("--keep", "--seed", 1)
    build("--redo", "gull", "--redo", "slept")
    before, stored = audio(), takes()
    for at, name in enumerate(stored):
        os.truncate(f"a.wav.takes/{name}", 100 * at)
    assert build()["made"] == 6 and audio() == before and takes() == stored


def test_a_new_voice_or_seed_is_a_new_version_and_the_old_takes_go(build):
    Path("book.md").write_text(LONG)
    build("--keep", "--seed", 1)
    assert build("-v", "javert")["dropped"] == 65 == build("-v", "javert", "--seed", 2)["dropped"]
    again = build("-v", "javert")
    assert (again["seed"], again["said"], len(takes())) == (2, [], 65)


def test_a_part_a_preview_or_a_slip_drops_nothing(build, tts):
    Path("book.md").write_text(f"# One\n\n{LONG}\n\n# Two\n\nThe end.")
    seed = build("--keep", output="out/")["seed"]
    before = takes("out.takes")
    assert build("--chapters", 2, output="out/")["said"] == []
    assert build("--chapters", 2, "--seed", 5, output="out/")["made"] == 2
    for _ in range(2):
        assert "Keeping out.takes" in tts("synth", "A test.", "-e", "tone", "--seed", 6, "-o", "out/").err
    shutil.rmtree("out")
    build("--preview", 1, output="out/")
    whole = build(output="out/")
    assert (whole["seed"], whole["said"]) == (seed, []) and takes("out.takes") == before


def test_a_run_that_fails_or_is_stopped_drops_nothing(build, tts, monkeypatch):
    def stop(*arguments):
        raise KeyboardInterrupt

    seed = build("--keep")["seed"]
    before = audio(), takes()
    edit("calm", "mute")
    assert tts(*BOOK, "-o", "a.wav", "--seed", 5).fails(
        1, Path("a.wav.takes/incomplete-a.wav"), "Run it again to"
    )
    with monkeypatch.context() as patch:
        patch.setattr(ToneSynthesizer, "stream", stop)
        assert tts(*BOOK, "-o", "a.wav").status == 130 and audio() == before[0]
    edit("mute", "calm")
    again = build()
    assert (again["seed"], again["said"]) == (seed, []) and (audio(), takes()) == before
    assert not list(Path("a.wav.takes").glob("incomplete*"))


def test_keep_is_refused_where_it_cannot_work_and_a_refused_run_leaves_nothing(tts):
    assert tts(*BOOK, "--keep", "-o", "-").fails(2, "--keep", "-o FILE")
    assert tts(*BOOK, "--keep", "-o", "a.wav", "--preview", 1).fails(2, "--keep", "--preview")
    assert tts(*BOOK, "--keep", "-o", "a.wav", "-v", "nobody").fails(2, "nobody")
    assert tts(*BOOK, "--keep", "-o", "a.wav", "--dry-run").status == 0 and os.listdir() == ["book.md"]
    Path("a.wav.takes").touch()
    assert tts(*BOOK, "--keep", "-o", "a.wav").fails(2, "Cannot keep the takes in a.wav.takes")


def test_a_second_run_to_kept_takes_is_refused_while_the_first_lasts(tts):
    second = []

    def meanwhile(progress):
        if not second:
            second.append(tts("synth", "Other words.", "-e", "tone", "-o", "a.wav"))

    first = tts_cli.synthesize_to_file(Path("book.md"), "a.wav", engine="tone", keep=True, progress=meanwhile)
    assert second[0].fails(2, "Another run is making a.wav") and first["made"] == len(takes()) == 6


def test_only_a_long_run_without_keep_mentions_it_and_once(build, tts):
    assert "--keep" not in build()["err"]
    Path("book.md").write_text("Wait. [pause:60] " * 6)
    long = build()
    assert long["err"].count("--keep") == 1 and [each["kind"] for each in long["notices"]] == ["resume"]
    assert "--keep" not in build("--keep")["err"]
    Path("book.md").write_text(f"A crash. {LONG} {LONG} {LONG}")
    assert "--keep" in tts(*BOOK, "-o", "b.wav").err  # at its start, where its length is known


def test_keep_takes_over_what_version_1_left(tts, tone_log):
    shutil.copytree(ROOT / "tests/formats/checkpoint-v1", "a.wav.partial")
    for _ in range(2):
        assert tts("synth", "-e", "tone", "Hi. Bye.", "-o", "a.wav", "--keep", "--json").rows[0]["seed"] == 7
    assert said(tone_log) == ["Bye."] and len(takes()) == 2
    assert not Path("a.wav.partial").exists() and not list(Path("a.wav.takes").glob("*.f32"))


def test_version_2_opens_whole(tts, tone_log):
    shutil.copytree(ROOT / "tests/formats/takes-v2", ".", dirs_exist_ok=True)
    before = audio()
    say = "synth", "-e", "tone", "Hi. Bye.", "-o", "a.wav", "--sample-rate", 8000
    assert "'Bye.' at 0:00.6" in tts(*say, "--redo", 0.6, "--dry-run").err
    assert tts(*say, "--json").rows[0]["seed"] == 7 and not said(tone_log)
    heard = [np.frombuffer(each[0][44:], "<i2") for each in (before, audio())]
    np.testing.assert_allclose(*heard, atol=2)
    for path in Path("a.wav.takes").glob("*.take"):
        path.unlink()
    assert tts(*say).status == 0  # the state knows which try was chosen
    np.testing.assert_allclose(heard[0], np.frombuffer(audio()[0][44:], "<i2"), atol=20)


def test_a_state_that_is_newer_or_damaged_is_refused_with_a_remedy_that_works(build, tts):
    build("--keep", "--seed", 3)
    state = Path("a.wav.takes/state.json")
    state.write_text(json.dumps({"version": 3}))
    assert tts(*BOOK, "-o", "a.wav").fails(2, "newer tts")
    state.write_text("{")
    assert tts(*BOOK, "-o", "a.wav").fails(2, "damaged", "--seed")
    state.unlink()
    assert build("--seed", 3)["said"] == [] == build()["said"]


@pytest.fixture
def warmth(request, shell):
    if request.param == "warm":
        assert shell("synth", "Hi.", "-e", "tone", "-o", "-", "--keep-warm", "5m").status == 0
    yield request.param
    process.stop()


@pytest.mark.parametrize(
    ("output", "warmth", "step"),
    [
        ("a.wav", "cold", 4),
        pytest.param("out/", "cold", 3, marks=pytest.mark.slow),
        pytest.param("a.m4b", "warm", 3, marks=[pytest.mark.slow, pytest.mark.needs("ffmpeg")]),
        *(
            pytest.param(output, warmth, 1, marks=[pytest.mark.full, pytest.mark.needs("ffmpeg")])
            for output in ("a.wav", "a.m4b", "out/")
            for warmth in ("cold", "warm")
        ),
    ],
    indirect=["warmth"],
)
def test_a_kill_at_any_point_loses_neither_the_takes_nor_the_recording(
    build, tts, tone_log, home, output, warmth, step
):
    def restore():
        for path in Path().iterdir():
            shutil.rmtree(path) if path.is_dir() else path.unlink()
        shutil.copytree(home / "before", ".", dirs_exist_ok=True)

    build("--keep", "--seed", 1, output=output)
    old = audio(output)
    edit("calm", "as calm as it had been on any day of that long summer")
    shutil.copytree(".", home / "before")
    changed = set(build("--redo", "gull", output=output)["said"])
    new = audio(output)
    assert len(changed) == 2 and all(a != b for a, b in zip(old, new, strict=True))
    assert (tone_log.read_text().split()[0] == str(process.owner())) == (warmth == "warm")
    seen = set()
    for changes in count(0, step):
        restore()
        if not was_killed(changes, *BOOK, "-o", output, "--redo", "gull"):
            break
        is_new = tuple([a, b].index(left) for left, a, b in zip(audio(output), old, new, strict=True))
        seen.add(is_new)
        first_file = ("--chapters", 1) if output == "out/" else ()
        meant = tts(*BOOK, "-o", output, *first_file, "--redo", "0:02.8", "--dry-run").err
        assert ("as calm as" if is_new[0] else "Niamh slept") in meant
        again = build(*(() if is_new[-1] else ("--redo", "gull")), output=output)
        assert set(again["said"]) <= changed and audio(output) == new
        assert len(takes(again["takes"])) == 6 and not [*Path().rglob("*.next"), *Path().glob("*/.*.tmp")]
    assert changes > 10 and len(seen) == len(old) + 1


@pytest.mark.slow
def test_a_kill_at_any_point_of_taking_over_an_unfinished_run_loses_no_take(build, tts, home):
    edit("rained", "was mute")
    assert tts(*BOOK, "-o", "a.wav").status == 1
    edit("was mute", "rained")
    shutil.move("a.wav.partial", home / "before")
    for changes in count():
        shutil.rmtree("a.wav.takes", ignore_errors=True)
        shutil.copytree(home / "before", "a.wav.partial")
        if not was_killed(changes, *BOOK, "-o", "a.wav", "--keep"):
            break
        assert build("--resume", "--keep")["said"] in ([], ["It rained."])
        shutil.rmtree("a.wav.partial", ignore_errors=True)
    assert changes > 10


@pytest.mark.slow
def test_a_warm_process_that_a_kept_run_starts_does_not_hold_its_lock(shell, tone_log):
    try:
        assert shell(*BOOK, "-o", "a.wav", "--keep", "--seed", 1, "--keep-warm", "5m").status == 0
        done = shell(*BOOK, "-o", "a.wav", "--redo", "gull", "--json")
        assert (done.rows[0]["made"], done.rows[0]["reused"]) == (1, 5)
        assert tone_log.read_text().splitlines()[-1].split()[0] == str(process.owner())
    finally:
        process.stop()


@pytest.mark.slow
@pytest.mark.parametrize("warmth", ["warm"], indirect=True)
def test_a_run_whose_warm_process_is_killed_still_knows_all_its_takes(build, shell, warmth):
    Path("book.md").write_text(LONG)
    flags = "--set", "rtf=0.01", "--seed", 1
    with shell.start(*BOOK, *flags, "-o", "a.wav", "--keep", stderr=subprocess.DEVNULL) as run:
        until(lambda: len(takes()) > 10)
        os.kill(process.owner(), signal.SIGKILL)
        assert run.wait() == 0
    build(*flags, output="b.wav")
    assert audio() == audio("b.wav") and len(takes()) == 65
    assert build(*flags, "--redo", 0, "--redo", "line em")["made"] == 2
