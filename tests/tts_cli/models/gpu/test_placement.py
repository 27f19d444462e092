"""--device auto, and a GPU that goes wrong, on a stand-in card with a clock of its own."""

import json
import re
import shutil
import subprocess
import sys
import threading
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch

from engines import machine, native, registry
from engines.codecs.qwen3 import Decoder
from engines.contract import Runtime, Segment, Speaker, SpeakerTurn, collect
from engines.nn.generation.batch import Batch
from engines.nn.generation.static_batch import StaticBatch
from engines.notices import Notices
from engines.qwen3.synthesizer import Qwen3Synthesizer
from engines.storage import hub as cache
from tests.support import gpu, qwen3
from tests.support.moss_large import DIALOGUE
from tests.support.outside import ROOT
from tts_cli import api
from tts_cli.config.settings import Settings
from tts_cli.models.gpu import driver, trial, verdicts
from tts_cli.models.gpu.trial import Verdict
from tts_cli.models.gpu.verdicts import KeptVerdict
from tts_cli.models.speakers import sampling_of
from tts_cli.planning.plan import make_plan

pytestmark = pytest.mark.skipif(not native.kernels(), reason="our kernels were not built")
SLOW = pytest.mark.slow
TEXT = "The first.\n\nThe second.\n\nThe third."
NO_MEMORY = torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 20.00 MiB.")
BROKEN = RuntimeError(
    "CUDA error: an illegal memory access was encountered\nFor debugging consider passing..."
)


@pytest.fixture
def card(monkeypatch, unload, home):
    """A frame takes it `seconds`, and takes the CPU 0.06."""
    card = gpu.install(monkeypatch)
    card.seconds = 0.01
    card.clock = 0.0
    draw = Batch.draw

    def timed(self, *arguments):
        card.clock += card.seconds if getattr(self, "captures", False) else 0.06
        return draw(self, *arguments)

    monkeypatch.setattr(Batch, "draw", timed)
    monkeypatch.setattr(machine, "usable_cores", lambda: 1)
    monkeypatch.setattr(trial, "perf_counter", lambda: card.clock)
    monkeypatch.setattr(driver, "nvidia", lambda: "NVRM version: 580.95")
    monkeypatch.setattr(Qwen3Synthesizer, "trial_frames", 5)
    yield card
    shutil.rmtree(machine.folder("cache") / "trials", ignore_errors=True)
    unload()


@pytest.fixture
def model(tiny_qwen3):
    return tiny_qwen3 / "0.6B-CustomVoice"


@pytest.fixture
def say(tts, model, unload):
    """As a new process would: the result, with the audio."""

    def run(*flags):
        unload()
        done = tts(
            "synth", TEXT, "-m", model, "--set", "frames=4", "--seed", 1, "--json", *flags, "-o", "a.wav"
        )
        assert done.status == 0, done.err
        return done.rows[0] | {"audio": Path("a.wav").read_bytes(), "told": done.err}

    return run


@pytest.fixture
def trusted(card, monkeypatch):
    """As if the GPU had won its trial."""
    read = KeptVerdict.read
    monkeypatch.setattr(KeptVerdict, "read", lambda self: read(self) or Verdict(True, "it won"))


def fail(card, hook, error, after=0):
    def failing(*_):
        if card.replays >= after:
            raise error

    setattr(card, hook, failing)


def told(result):
    return " ".join(notice["message"] for notice in result["notices"])


@SLOW
def test_a_gpu_that_agrees_and_is_faster_is_used_and_is_tried_only_once(card, say):
    first = say()
    assert (first["device"], first["precision"]) == ("cuda", "bf16") and "6.0 times its speed" in told(first)
    second = say()
    assert second["device"] == "cuda" and not second["notices"] and second["audio"] == first["audio"]
    assert len(card.threads) == 1 and threading.get_ident() not in card.threads


def wrong_states(card, monkeypatch):
    card.on_replay = lambda output: output.is_floating_point() and output.neg_()


def wrong_last_codes(card, monkeypatch):
    card.on_replay = lambda output: output.is_floating_point() or output[:, 8:].zero_()


def silent_codec(card, monkeypatch):
    decode = Decoder.__call__
    monkeypatch.setattr(
        Decoder, "__call__", lambda self, *given: decode(self, *given) * (self.dequantize.xp.library is np)
    )


def slow(card, monkeypatch):
    card.seconds = 0.05


def failed_capture(card, monkeypatch):
    fail(card, "on_capture", RuntimeError("CUDA error: operation not permitted when stream is capturing"))


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        pytest.param(wrong_states, "agreed", marks=SLOW),
        pytest.param(wrong_last_codes, "agreed", marks=SLOW),
        pytest.param(silent_codec, "agreed", marks=SLOW),
        pytest.param(slow, "not clearly faster (1.2 times", marks=SLOW),
        (failed_capture, "not permitted when stream is capturing"),
    ],
)
def test_a_gpu_that_fails_its_trial_leaves_the_speech_to_the_cpu_for_good(
    card, say, monkeypatch, spoil, reason
):
    right = say("--device", "cpu")["audio"]
    spoil(card, monkeypatch)
    first = say()
    assert (
        (first["device"], first["audio"]) == ("cpu", right)
        and reason in told(first)
        and reason in first["told"]
    )
    monkeypatch.setattr(torch.cuda, "is_available", None)  # it is not even asked
    second = say()
    assert (second["device"], second["audio"], second["notices"]) == ("cpu", right, [])


@pytest.mark.parametrize("when", ["before the load", "in the trial"])
@SLOW
def test_a_lack_of_memory_leaves_the_speech_to_the_cpu_this_time(card, say, when):
    right = say("--device", "cpu")["audio"]
    if when == "before the load":
        card.free = 1e8
    else:
        fail(card, "on_replay", NO_MEMORY, after=3)
    result = say()
    assert (result["device"], result["audio"]) == ("cpu", right) and "out of memory" in told(result)
    assert not list(machine.folder("cache").glob("trials/*"))


@pytest.mark.parametrize(("lack", "reason"), [("is_available", "cannot use"), ("total", "too few")])
def test_a_card_that_can_never_serve_is_asked_once(card, say, monkeypatch, lack, reason):
    card.total = 5e8
    monkeypatch.setattr(torch.cuda, "is_available", lambda: lack != "is_available")
    assert reason in told(say()) and not say()["notices"] and not card.captures


def test_a_trial_that_kills_the_process_is_not_repeated_and_one_that_is_interrupted_is(card, tts, model):
    on_disk = []

    def interrupt():
        on_disk.extend(json.loads(path.read_text()) for path in machine.folder("cache").glob("trials/*"))
        raise KeyboardInterrupt

    card.on_capture = interrupt
    assert tts("synth", "Hi.", "-m", model, "-o", "a.wav").status == 130
    assert [each["use_gpu"] for each in on_disk] == [False] and not list(
        machine.folder("cache").glob("trials/*")
    )


def test_no_trial_is_made_for_a_small_model_in_int8_or_where_it_cannot_be_kept(card, say, tts, small_pocket):
    assert tts("synth", "Hi.", "-m", small_pocket, "--set", "frames=2", "-o", "a.wav").status == 0
    assert not say("--precision", "int8")["notices"]
    (blocked := machine.folder("cache") / "trials").touch()
    result = say()
    blocked.unlink()
    assert "TTS_HOME" in told(result) and not card.captures


@SLOW
@pytest.mark.skipif(torch.cuda.is_available(), reason="it needs a torch that cannot use the card")
def test_once_the_cpu_is_chosen_a_machine_with_a_card_imports_no_torch(card, model):
    command = ["synth", "Hi.", "-m", str(model), "--set", "frames=2", "-o", "a.wav"]
    program = (
        "import sys; from tts_cli.main import run; from tts_cli.models.gpu import driver; "
        f"driver.nvidia = lambda: 'a driver'; assert not run({command}); print('torch' in sys.modules)"
    )
    imported = [
        subprocess.check_output([sys.executable, "-c", program], text=True).split()[-1] for _ in range(2)
    ]
    assert imported == ["True", str(not native.can_convolve())]


class TestTheKeptVerdict:
    SAMPLE = ROOT / "tests/formats/trial-v1.json"

    @pytest.fixture
    def kept(self, card, model):
        kept = KeptVerdict({"weights": model / "model.safetensors"}, Runtime())
        assert kept.write(Verdict(True, "it won")) and kept.read() == (True, "it won")
        return kept

    def test_version_1_still_opens(self, kept, monkeypatch):
        shutil.copyfile(self.SAMPLE, kept.path)
        then = json.loads(self.SAMPLE.read_text())["conditions"]
        assert kept.read() is None and then.keys() == verdicts.conditions().keys()
        monkeypatch.setattr(verdicts, "conditions", lambda: then)
        assert kept.read().use_gpu

    @pytest.mark.parametrize("changed", ["torch", "tts-cli", "driver"])
    def test_it_lapses_with_a_new_version(self, kept, monkeypatch, changed):
        version = verdicts.version
        monkeypatch.setattr(verdicts, "version", lambda name: "99" if name == changed else version(name))
        if changed == "driver":
            monkeypatch.setattr(driver, "nvidia", lambda: "NVRM version: 590.1")
        assert kept.read() is None

    @pytest.mark.parametrize(
        "harm", [lambda text: text[:20], lambda text: "[]", lambda text: text.replace(": 1,", ": 2,")]
    )
    def test_a_damaged_or_newer_one_is_none(self, kept, harm):
        kept.path.write_text(harm(kept.path.read_text()))
        assert kept.read() is None


@pytest.mark.usefixtures("trusted")
class TestInMidRun:
    LOAD = 6  # replays, which make and warm the graphs

    @pytest.mark.parametrize(
        ("error", "cause"),
        [(NO_MEMORY, "ran out of memory"), pytest.param(BROKEN, "illegal memory access", marks=SLOW)],
    )
    def test_a_file_gets_the_cpus_speech_whole_and_once(self, card, say, error, cause):
        right = say("--device", "cpu")["audio"]
        fail(card, "on_replay", error, self.LOAD + 4)
        result = say()
        (notice,) = result["notices"]
        assert result["audio"] == right and notice["kind"] == "fallback" and cause in notice["message"]
        assert ("tts doctor --speed" in notice["message"]) == (error is BROKEN)
        assert card.replays > self.LOAD and "debugging" not in result["told"]
        card.on_replay = lambda output: None
        assert say()["device"] == ("cuda" if error is NO_MEMORY else "cpu")

    @SLOW
    def test_a_capture_that_fails_at_a_later_start_leaves_it_to_the_cpu(self, card, say):
        right = say("--device", "cpu")["audio"]
        fail(card, "on_capture", BROKEN)
        result = say()
        assert (result["device"], result["audio"]) == ("cpu", right) and "illegal" in told(result)

    @SLOW
    def test_a_conversation_starts_again_on_the_cpu(self, card, tiny_moss_large):
        def spoken(device):
            plan = make_plan(Settings.of({"model": str(tiny_moss_large / DIALOGUE), "device": device}))
            loaded = api._store().model(plan)
            voices = [loaded.inner.prepare(Speaker("en")) for _ in range(2)]
            turns = [SpeakerTurn(Segment("Hi.", "Hi."), voice) for voice in voices]
            sampling = replace(sampling_of(plan), live=False)
            sampling = replace(sampling, settings=sampling.settings | {"frames": 6})
            before = loaded.synthesizer.device
            fail(card, "on_replay", NO_MEMORY, card.replays + 4)
            return before, collect(loaded.synthesizer.converse(turns, sampling)).samples, loaded.inner.device

        first, handed_over, last = spoken("auto")
        assert (first, last) == ("cuda", "cpu") and np.array_equal(handed_over, spoken("cpu")[1])

    @pytest.fixture
    def loaded(self, model):
        """On the Python API's worker, as for a server's clients."""
        return api._store().model(make_plan(Settings.of({"model": str(model)})))

    @pytest.mark.parametrize("fault", ["an error", "NaN"])
    @SLOW
    def test_every_listener_hears_the_sentence_that_was_cut_off_again(self, card, model, loaded, fault):
        sampling = qwen3.sampling(None, frames=12)
        segments = [Segment(text, text) for text in ("One.", "Two.")]
        voice = loaded.inner.prepare(Speaker("en", "ryan"))
        streams = [loaded.synthesizer.stream(segment, voice, sampling) for segment in segments]
        assert all(len(next(stream)) for stream in streams) and loaded.synthesizer.device == "cuda"
        if fault == "NaN":
            card.on_replay = lambda output: output.is_floating_point() and output.fill_(torch.nan)
        else:
            fail(card, "on_replay", BROKEN)
        cpu = qwen3.load(model, "auto")
        for segment, stream in zip(segments, streams, strict=True):
            right = collect(cpu.stream(segment, cpu.prepare(Speaker("en", "ryan")), sampling)).samples
            with (heard := Notices()).collecting():
                assert np.array_equal(collect(stream).samples, right)
            assert "said again" in heard.kept[0].message
        assert (loaded.synthesizer.device, loaded.synthesizer.precision) == ("cpu", "int8")

    @SLOW
    def test_a_failure_that_passes_costs_no_hand_over(self, card, say, monkeypatch):
        """The rows of a shared step start again alone, and a row alone has the same audio."""
        right = say()["audio"]
        advance, failures = StaticBatch.advance, [NO_MEMORY]

        def once(self, x, caches):
            if len(caches) > 1 and failures:
                raise failures.pop()
            return advance(self, x, caches)

        monkeypatch.setattr(StaticBatch, "advance", once)
        result = say()
        assert not failures and (result["audio"], result["notices"]) == (right, [])

    @SLOW
    def test_no_graph_is_made_once_it_serves(self, card, loaded):
        made = card.captures
        voice = loaded.inner.prepare(Speaker("en", "ryan"))
        collect(loaded.synthesizer.stream(Segment("", "word " * 90), voice, qwen3.sampling(None, frames=3)))
        assert made == card.captures == 4  # three sizes of cache, and the draws


@pytest.mark.parametrize(
    ("hook", "error", "after", "remedy"),
    [("on_capture", BROKEN, 0, "TTS_CUDA_GRAPHS=0"), ("on_replay", NO_MEMORY, 8, "close what else")],
)
@SLOW
def test_a_gpu_that_was_named_is_never_swapped(card, tts, model, hook, error, after, remedy):
    fail(card, hook, error, after)
    done = tts("synth", TEXT, "-m", model, "--set", "frames=4", "--device", "cuda", "-o", "a.wav")
    assert done.fails(1, "--device cuda", "--device cpu", remedy) and not Path("a.wav").exists()


@SLOW
def test_kept_takes_serve_whichever_device_auto_takes(card, say, monkeypatch, trusted):
    on_gpu = say("--keep")
    monkeypatch.setattr(driver, "nvidia", lambda: None)
    on_cpu = say()
    assert (on_gpu["device"], on_cpu["device"]) == ("cuda", "cpu") and on_cpu["audio"] == on_gpu["audio"]


class TestTheDoctor:
    def speeds(self, tts, model, status=0):
        done = tts("doctor", "--speed", "--offline", "-m", model, "--json")
        assert done.status == status, done.err
        return {row["device"]: row for row in done.rows if row["check"] == "speed"}

    @SLOW
    def test_it_reports_each_device_and_replaces_the_verdict(self, card, tts, say, model):
        card.seconds = 0.06
        assert say()["device"] == "cpu"
        card.seconds = 0.008
        rows = self.speeds(tts, model)
        assert [(row["precision"], row["rtf"], row["first_audio_seconds"]) for row in rows.values()] == [
            ("int8", 0.75, 0.06),
            ("bf16", 0.1, 0.008),
        ]
        assert rows["cpu"]["agreement"] is None and rows["cuda"]["agreement"] > 0.9
        assert say()["device"] == "cuda"

    @pytest.mark.parametrize("spoil", [wrong_states, failed_capture])
    @SLOW
    def test_a_gpu_that_is_wrong_is_a_problem(self, card, tts, model, monkeypatch, spoil):
        spoil(card, monkeypatch)
        rows = self.speeds(tts, model, status=1)
        assert [row["status"] for row in rows.values()] == ["ok", "problem"]
        assert "auto takes the CPU" in rows["cuda"]["detail"] and "--device cpu" in rows["cuda"]["remedy"]

    def test_a_model_that_does_not_load_is_a_row_of_the_table(self, tts, model, tmp_path):
        folder = shutil.copytree(model, tmp_path / "copy")
        (folder / "model.safetensors").write_bytes(b"damaged")
        done = tts("doctor", "--speed", "--offline", "-m", folder)
        assert done.status == 1 and re.search(r"\nproblem +qwen3 .* cpu .*fresh copy", done.out)

    def test_a_model_without_its_voices_is_passed_over(self, tts, hub):
        for file in registry.get("kokoro").models()[0].files.values():
            (path := cache.repo_folder(file.repo) / "snapshots" / file.revision / file.path).parent.mkdir(
                parents=True, exist_ok=True
            )
            path.write_bytes(b"unread")
        assert self.speeds(tts, "kokoro-82m")["cpu"]["status"] == "warning"

    def test_any_engine_is_timed_on_the_cpu(self, tts):
        done = tts("doctor", "--speed", "--offline", "-m", "hum")
        assert done.status == 0 and re.search(
            r"RTF +FIRST AUDIO.*\nok +tone +hum +cpu +fp32 +- +\d", done.out
        )
        assert tts("doctor", "--speed", "--recognizer", "whisper-base").fails(2, "--listen")
