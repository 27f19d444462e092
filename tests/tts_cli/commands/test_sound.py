"""`tts sound`, on a tiny seeded model."""

import json
import shutil
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest
import soundfile
import torch
from safetensors.torch import load_file

from engines import machine, native
from engines.soundeffect import PATHS, PUBLISHED, REPO, cost
from tests.support import gpu, seeded
from tts_cli.commands import sounding
from tts_cli.models.gpu import driver

SHORT = "--seconds", 0.5, "--steps", 2


@pytest.fixture
def sound(tts, tiny_soundeffect):
    return lambda *flags, model=tiny_soundeffect: tts("sound", "rain", "-m", model, *SHORT, *flags)


@pytest.fixture
def copy(tiny_soundeffect):
    return Path(shutil.copytree(tiny_soundeffect, "copy"))


@pytest.fixture
def slow_cpu(monkeypatch):
    """One that does 100 GFLOP a second."""
    monkeypatch.setattr(cost, "rates", lambda sizes, compute: (1e11, 1e11))


@pytest.fixture
def card(monkeypatch):
    monkeypatch.setattr(driver, "nvidia", lambda: "a driver")
    return gpu.install(monkeypatch)


def needs_our_kernels():
    if native.graph_executor("auto") != "native":
        pytest.skip("torch does the products on this machine")


def test_the_seed_that_is_reported_repeats_the_sound(sound):
    (first,) = sound("-o", "a.wav", "--json").rows
    assert (first["status"], first["path"], first["audio_seconds"], first["steps"]) == (
        "done",
        "a.wav",
        0.5,
        2,
    )
    assert f"--seed {first['seed']}" in sound("-o", "b.wav", "--seed", first["seed"]).err
    sound("-o", "c.wav")
    a, b, c = (Path(f"{name}.wav").read_bytes() for name in "abc")
    assert a == b != c


def test_it_writes_the_formats_of_synth_and_the_exact_length(sound):
    assert sound("-o", "a.flac", "--sample-rate", 16_000, "--seconds", 0.25).status == 0
    written = soundfile.info("a.flac")
    assert (written.format, written.samplerate, written.frames) == ("FLAC", 16_000, 4000)
    piped = sound("-o", "-", "--format", "pcm", "--json")
    assert len(piped.stdout) == 24_000 and json.loads(piped.err.splitlines()[-1])["path"] == "-"


@pytest.mark.parametrize(
    ("arguments", "mentions"),
    [
        (["rain"], ["-o FILE"]),
        ([" ", "-o", "a.wav"], ["Describe"]),
        (["rain", "-o", "a.wav", "--seconds", "31"], ["--seconds 31", "at most 30"]),
        (["rain", "-o", "a.wav", "--seconds", "nan"], ["--seconds"]),
        (["rain", "-o", "a.wav", "--steps", "0"], ["--steps", "from 1"]),
        (["rain", "-o", "a.wav", "--guidance", "1", "--negative", "music"], ["--negative"]),
        (["rain", "-o", "a.wav", "--bitrate", "64k"], ["--bitrate"]),
        (["rain", "-o", "a.epub"], ["format"]),
        (["rain", "-o", "sounds/"], ["one file"]),
        (["rain", "-o", "absent/a.wav"], ["folder"]),
        (["rain", "-o", "a.wav", "-m", "kokoro"], ["kokoro", "moss-soundeffect"]),
    ],
)
def test_a_wrong_request_is_refused_before_any_download(tts, hub, arguments, mentions):
    assert tts("sound", *arguments).fails(2, *mentions)
    assert not hub.requests


def test_a_model_that_cannot_fit_is_refused_before_its_download(tts, hub, monkeypatch):
    monkeypatch.setattr(machine, "memory", lambda: 5e9)
    assert tts("sound", "rain", "-o", "a.wav", "--precision", "fp32").fails(
        1, "5.0 GB", "Leave out --precision"
    )
    monkeypatch.setattr(machine, "memory", lambda: 2e9)
    assert tts("sound", "rain", "-o", "a.wav").fails(1, "2.0 GB", "larger machine")
    assert not hub.requests


def test_the_time_is_told_before_the_download_and_follows_the_work(tts, hub, slow_cpu):
    def told(*flags):
        done = tts("sound", "rain", "-o", "a.wav", "--offline", *flags)
        assert done.status == 1
        return done.err.splitlines()[0]

    assert "about 2 h 12 min on this CPU" in told()
    assert "about 27 min" in told("--steps", 20)
    assert "about 1 h 10 min" in told("--guidance", 1)


def test_a_dry_run_tells_the_download_and_the_time(tts, hub, slow_cpu):
    needs_our_kernels()
    (row,) = tts("sound", "rain", "--dry-run", "--json").rows
    assert (round(row["download_bytes"] / 1e8), round(row["expected_seconds"] / 60)) == (106, 132)
    assert f"10.6 GB from {REPO}" in tts("sound", "rain", "--dry-run").out
    assert not hub.requests


def test_it_is_pulled_listed_used_and_removed_as_other_models_are(tts, hub, tiny_soundeffect, monkeypatch):
    def listed():
        return [(row["kind"], row["on_disk"]) for row in tts("models", "-e", "soundeffect", "--json").rows]

    hub.add_model(PUBLISHED, tiny_soundeffect)
    assert tts("doctor", "--listen", "-m", PUBLISHED.name).fails(2, "tts models pull moss-soundeffect")
    assert listed() == [("generator", False)]
    assert tts("models", "pull", PUBLISHED.name).status == 0
    assert listed() == [("generator", True)]
    monkeypatch.setenv("TTS_MODEL", "kokoro")  # which is for speech
    assert tts("sound", "rain", *SHORT, "-o", "a.wav", "--offline").status == 0
    assert tts("synth", "Hello.", "-m", PUBLISHED.name, "-o", "a.wav").fails(2, "tts sound")
    assert tts("models", "remove", PUBLISHED.name).status == 0
    assert listed() == [("generator", False)]


@pytest.mark.slow
def test_a_hub_repo_in_its_layout_is_taken(tts, sound, hub, tiny_soundeffect):
    hub.add_repo("someone/tuned", tiny_soundeffect)
    assert sound("-o", "a.wav", "--seconds", 5, model="someone/tuned").fails(2, "at most 1")
    assert sound("-o", "a.wav", model="someone/tuned").status == 0
    assert tts("models", "remove", "someone/tuned", "--json").rows[0]["freed_bytes"] > 1e6


def test_a_description_that_would_be_cut_is_refused(sound):
    assert sound("drip " * 600, "-o", "a.wav").fails(2, "tokens", "512")


@pytest.mark.slow
@pytest.mark.parametrize("role", PATHS)
def test_a_damaged_file_is_named_and_the_old_sound_stays(sound, copy, role):
    path = copy / PATHS[role][0]
    path.write_bytes(path.read_bytes()[:40])
    Path("a.wav").write_text("old")
    assert sound("-o", "a.wav", model=copy).fails(1, path.name, "fresh copy")
    assert Path("a.wav").read_text() == "old"


@pytest.mark.slow
@pytest.mark.parametrize(
    "change", [{"num_heads": 0}, {"dim": 256}, {"num_layers": 1}, {"patch_size": [2]}, {"text_dim": 32}]
)
def test_a_config_that_does_not_fit_is_refused(sound, copy, change):
    path = copy / PATHS["config"][0]
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    assert sound("-o", "a.wav", model=copy).fails(1, "config")


def test_the_doctor_runs_a_step_and_finds_weights_that_give_no_numbers(tts, sound, copy, monkeypatch):
    def row():
        return tts("doctor", "--listen", "-m", copy, "--json", "--offline").rows[-1]

    monkeypatch.setattr("tts_cli.commands.checks.examine", lambda *arguments, **options: [])
    assert (row()["mode"], row()["status"]) == ("sound", "ok")
    tensors = load_file(copy / PATHS["weights"][0])
    seeded.save(tensors | {"proj_out.bias": tensors["proj_out.bias"] * torch.nan}, copy / PATHS["weights"][0])
    assert row()["status"] == "problem"
    assert sound("-o", "a.wav", model=copy).fails(1, "step 1", "not numbers")


def test_a_log_gets_the_time_left(sound, monkeypatch):
    clock = iter(range(0, 1000, 90))
    monkeypatch.setattr(sounding, "monotonic", lambda: next(clock))
    assert "Step 1 of 3 is done; about 3 min left." in sound("-o", "a.wav", "--steps", 3).err


def test_auto_takes_a_gpu_that_holds_the_model(sound, card):
    on_gpu = sound("-o", "a.wav", "--json", "--seed", 1)
    assert (on_gpu.rows[0]["device"], on_gpu.rows[0]["precision"], on_gpu.err) == ("cuda", "bf16", "")
    card.free = 1e6
    (on_cpu,) = sound("-o", "b.wav", "--json", "--seed", 1).rows
    assert (on_cpu["device"], on_cpu["notices"][0]["kind"]) == ("cpu", "fallback")
    assert seeded.snr(soundfile.read("a.wav")[0], soundfile.read("b.wav")[0]) > 20


def test_a_named_gpu_is_checked_before_the_download(tts, hub, card):
    card.free = 1e9
    assert tts("sound", "rain", "-o", "a.wav", "--device", "cuda").fails(1, "1.0 GB free")
    assert tts("sound", "rain", "-o", "a.wav", "--device", "cuda", "--precision", "int8").fails(2, "int8")
    assert not hub.requests


def test_a_gpu_that_fails_is_not_replaced_by_an_hour_on_the_cpu(sound, card, monkeypatch):
    def fail(*arguments, **options):
        raise torch.OutOfMemoryError("CUDA out of memory.")

    monkeypatch.setattr(torch.nn.functional, "scaled_dot_product_attention", fail)
    assert sound("-o", "a.wav").fails(1, "ran out of memory", "--device cpu")


@pytest.mark.parametrize("kernel", native.kernels()[1:])
def test_each_kernel_gives_the_same_sound(sound, monkeypatch, kernel):
    sound("-o", "best.wav", "--seed", 1)
    monkeypatch.setenv("TTS_KERNEL", kernel)
    assert sound("-o", "a.wav", "--seed", 1).status == 0
    assert seeded.snr(soundfile.read("best.wav")[0], soundfile.read("a.wav")[0]) > 25


@pytest.mark.slow
def test_it_needs_no_torch_after_its_first_run(sound, shell, tiny_soundeffect, monkeypatch):
    needs_our_kernels()
    sound("-o", "a.wav", "--seed", 1, "--threads", 1)
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    for flags in (
        ["--dry-run"],
        ["-m", tiny_soundeffect, *SHORT, "-o", "b.wav", "--seed", 1, "--threads", 2],
    ):
        done = shell("sound", "rain", *flags)
        packages = {line.split("|")[-1].strip() for line in done.err.splitlines()}
        assert done.status == 0 and "numpy" in packages and "torch" not in packages
    assert np.array_equal(soundfile.read("a.wav")[0], soundfile.read("b.wav")[0])


@pytest.mark.slow
@pytest.mark.posix("signals")
def test_an_interruption_leaves_the_old_file_and_no_other(shell, tiny_soundeffect):
    Path("a.wav").write_text("old")
    flags = "-m", tiny_soundeffect, "--seconds", 1, "--steps", 1000, "-o", "a.wav", "--json"
    with shell.start("sound", "rain", *flags, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert b"This will take" in process.stderr.readline()
        process.send_signal(signal.SIGINT)
        out, err = process.communicate(timeout=60)
    assert (process.returncode, err, json.loads(out)["status"]) == (130, b"", "interrupted")
    assert [(path.name, path.read_text()) for path in Path().iterdir()] == [("a.wav", "old")]
