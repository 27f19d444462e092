import gc
import json
import os
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pytest
import soundfile
import soxr
from huggingface_hub import constants

from engines import native, registry
from tests.support import sound
from tests.support.hub import Hub
from tests.support.outside import ROOT
from tests.support.plugins import install, refresh
from tests.support.processes import PROGRAM
from tests.support.programs import IS_WINE, require, require_posix
from tts_cli import api
from tts_cli.main import run


@dataclass
class Result:
    status: int
    stdout: bytes
    err: str

    @property
    def out(self):
        return self.stdout.decode().replace(os.linesep, "\n")

    @property
    def rows(self):
        return [json.loads(line) for line in self.out.splitlines()]

    def fails(self, status, *mentions):
        """A short message that mentions these, and nothing on stdout."""
        message = self.err.splitlines()[-1] if self.err else ""
        assert (self.status, self.stdout) == (status, b""), self.err
        assert "Traceback" not in self.err and "--debug" not in message and len(message) < 450
        assert all(str(mention) in message for mention in mentions), message
        return True


def pytest_xdist_setupnodes():
    """Idle OpenMP threads spin, which starves torch in the other worker."""
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")


def pytest_configure(config):
    # A shell's background job ignores Ctrl-C, and so would each program that a test starts.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    config.addinivalue_line("markers", "posix(what): skipped on Windows, which lacks this")
    config.addinivalue_line("markers", "wine_lacks(what): skipped under Wine, though Windows has this")


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """The imports leave millions of lasting objects, and going over them again would take a sixth of the time."""
    gc.set_threshold(50_000)
    collected = yield
    gc.freeze()
    return collected


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    if mark := item.get_closest_marker("posix"):
        require_posix(*mark.args)
    if IS_WINE and (mark := item.get_closest_marker("wine_lacks")):
        pytest.skip(f"Wine lacks {mark.args[0]}")
    require(*(name for mark in item.iter_markers("needs") for name in mark.args))


@pytest.fixture(scope="session")
def plugins(tmp_path_factory):
    """A folder in which the test engine is installed as a plug-in would be."""
    folder = tmp_path_factory.mktemp("plugins")
    install(folder, "tone", ["tone = tests.support.tone:Tone"])
    (folder / "cache").mkdir()
    sys.path.append(str(folder))
    refresh()
    return folder


@pytest.fixture(autouse=True)
def home(tmp_path_factory, tmp_path, monkeypatch, plugins):
    """Each test has its own user folder and works in an empty directory. Only the cache is shared."""
    for name in [name for name in os.environ if name.startswith("TTS_") and not name.startswith("TTS_TEST")]:
        monkeypatch.delenv(name)
    monkeypatch.delenv("PYTHONUTF8", raising=False)  # on Windows the tests need it, and the program must not
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("TTS_HOME", str(folder))
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join([str(plugins), str(ROOT)]))
    monkeypatch.chdir(tmp_path)
    with lent(plugins / "cache", folder / "cache"):
        yield folder
    if "TTS_KERNEL" in os.environ:  # the choice is the process's, and models outlive a test
        monkeypatch.delenv("TTS_KERNEL")
        native.start(2)


@contextmanager
def lent(folder, place):
    """Wine makes no links, and Windows may allow none. There it is moved, unless a file in it is open."""
    if sys.platform != "win32":
        place.symlink_to(folder)
        yield
        return
    with suppress(OSError):
        folder.rename(place)
    yield
    with suppress(OSError):
        place.rename(folder)


@pytest.fixture
def tts(capfdbinary):
    """Run a command in this process. It shares its loaded models with the Python API."""

    def command(*arguments):
        capfdbinary.readouterr()
        status = run([str(argument) for argument in arguments], api._store())
        out, err = capfdbinary.readouterr()
        return Result(status, out, err.decode())

    return command


@pytest.fixture
def unload():
    """No model is loaded when the test begins, nor after this is called."""
    api._store.cache_clear()
    return api._store.cache_clear


@pytest.fixture
def shell():
    """Run the installed program."""

    def command(*arguments, stdin=b"", **options):
        done = subprocess.run(
            [PROGRAM, *map(str, arguments)], input=stdin, capture_output=True, timeout=300, **options
        )
        return Result(done.returncode, done.stdout, done.stderr.decode().replace(os.linesep, "\n"))

    command.start = lambda *arguments, **options: subprocess.Popen([PROGRAM, *map(str, arguments)], **options)
    return command


@pytest.fixture
def tone_log(home, monkeypatch):
    monkeypatch.setenv("TONE_LOG", str(home / "tone.log"))
    return home / "tone.log"


@pytest.fixture
def beeps(home, monkeypatch, unload):
    """Installs the engines that slip, and the recognizer of beeps, which is then the default."""
    folder = home / "plugins"
    folder.mkdir()
    engines = "beeps = tests.support.beeps:Beeps", "slipping = tests.support.slipping:Slipping"
    install(folder, "beeps", engines, ["ear = tests.support.beeps:Ear"])
    monkeypatch.setenv("BEEPS_LOG", str(home / "beeps.log"))
    monkeypatch.setenv("PYTHONPATH", str(folder), prepend=os.pathsep)
    sys.path.append(str(folder))
    refresh()
    yield
    sys.path.remove(str(folder))
    refresh()


@pytest.fixture
def whisper(whisper_files, monkeypatch):
    monkeypatch.setenv("TTS_RECOGNIZER", "whisper-base")


@pytest.fixture
def spoken(tts):
    """The segments that --dry-run shows."""

    def segments(*arguments):
        result = tts("synth", "--dry-run", *arguments)
        assert result.status == 0, result.err
        return result.out.splitlines()

    return segments


@pytest.fixture
def hub(tmp_path_factory, monkeypatch, home):
    """An empty model cache, and a hub of our own in place of the real one."""
    server = Hub()
    server.cache = tmp_path_factory.mktemp("hub")
    template = server.url + "/{repo_id}/resolve/{revision}/{filename}"
    for name, value in {
        "HF_HUB_CACHE": str(server.cache),
        "ENDPOINT": server.url,
        "HUGGINGFACE_CO_URL_TEMPLATE": template,
    }.items():
        monkeypatch.setattr(constants, name, value)
    monkeypatch.setenv("HF_HUB_CACHE", str(server.cache))
    monkeypatch.setenv("HF_ENDPOINT", server.url)
    yield server
    shutil.rmtree(home / "cache/repos", ignore_errors=True)
    server.shutdown()
    server.server_close()


def fetched(family):
    """Its first model, with the trained weights: {source: path}."""
    from engines.storage import download, hub

    files = family.models()[0].files.values()
    missing = hub.missing(files)
    if missing:
        download.fetch(missing, family.name)
    return {file: hub.locate(file) for file in files}


@pytest.fixture(scope="session")
def piper():
    return fetched(registry.get("piper"))


@pytest.fixture(scope="session")
def speech(piper, tmp_path_factory):
    """A recording of real speech, of about seven seconds, at the rate that is asked for."""
    import tts_cli
    from tests.support.hearing import SENTENCES

    made = tts_cli.synthesize(" ".join(SENTENCES[:3]), engine="piper", seed=1)
    folder = tmp_path_factory.mktemp("speech")

    def at(rate):
        path = folder / f"{rate}.wav"
        soundfile.write(path, soxr.resample(made.samples, made.sample_rate, rate), rate)
        return path

    return at


@pytest.fixture(scope="session")
def whisper_files():
    return fetched(registry.RECOGNIZERS.get("whisper"))


@pytest.fixture(scope="session")
def kokoro():
    from tests.support.kokoro import folder

    return Path(os.environ.get("TTS_TEST_KOKORO") or folder())


@pytest.fixture(scope="session")
def small_pocket(tmp_path_factory):
    """A seeded folder of the smallest published pack."""
    from tests.support import pocket

    return pocket.build_small(tmp_path_factory.mktemp("pocket"))


@pytest.fixture(scope="session")
def tiny_qwen3(tmp_path_factory):
    """A folder that holds tiny seeded versions of the five checkpoints, under their published names."""
    from tests.support import qwen3

    folder = tmp_path_factory.mktemp("qwen3")
    for name in qwen3.TINY:
        qwen3.build_tiny(name, folder / name)
    return folder


@pytest.fixture(scope="session")
def tiny_supertonic(tmp_path_factory):
    """Stand-in graphs, as version 3."""
    from tests.support import supertonic

    return supertonic.build(3, tmp_path_factory.mktemp("supertonic") / "supertonic-3")


@pytest.fixture(scope="session")
def tiny_soprano(tmp_path_factory):
    from tests.support import soprano

    return soprano.build(soprano.SIZES["1.1"], tmp_path_factory.mktemp("soprano"))


@pytest.fixture(scope="session")
def tiny_moss(tmp_path_factory):
    from tests.support import moss

    return moss.build(moss.TINY, tmp_path_factory.mktemp("moss"))


@pytest.fixture(scope="session")
def tiny_moss_large(tmp_path_factory):
    """A folder that holds the three models and their codec, under their published names, and two clips."""
    from tests.support import moss_large

    return moss_large.build_tiny(tmp_path_factory.mktemp("large"))


@pytest.fixture(scope="session")
def tiny_audio8(tmp_path_factory):
    from tests.support import audio8

    return audio8.build(audio8.TINY, tmp_path_factory.mktemp("audio8"))


@pytest.fixture(scope="session")
def tiny_lfm3(tmp_path_factory):
    from tests.support import lfm3

    return lfm3.build(lfm3.TINY, tmp_path_factory.mktemp("tiny"))


@pytest.fixture(scope="session")
def tiny_cosyvoice3(tmp_path_factory):
    from tests.support import cosyvoice3

    return cosyvoice3.build(cosyvoice3.TINY, tmp_path_factory.mktemp("cosyvoice3"))


@pytest.fixture(scope="session")
def tiny_parler(tmp_path_factory):
    """A folder for each layout."""
    from tests.support import parler

    folder = tmp_path_factory.mktemp("parler")
    for name, sizes in parler.TINY.items():
        parler.build(sizes, folder / name)
    return folder


@pytest.fixture(scope="session")
def tiny_lavasr(tmp_path_factory):
    from tests.support import lavasr

    return lavasr.build(lavasr.TINY, tmp_path_factory.mktemp("lavasr"))


@pytest.fixture(scope="session")
def tiny_soundeffect(tmp_path_factory):
    from tests.support import soundeffect

    return soundeffect.build(soundeffect.TINY, tmp_path_factory.mktemp("soundeffect"))


@pytest.fixture(scope="session")
def tiny_chatterbox(tmp_path_factory):
    """Gives the folder of "nano" or "multilingual"."""
    from tests.support import chatterbox

    return cache(lambda name: chatterbox.build(name, chatterbox.TINY, tmp_path_factory.mktemp("chatterbox")))


@pytest.fixture
def exactly(tts):
    """The samples for one of the cases that are also given to a model's makers. Its keys are flags."""

    def speak(folder, case, *more):
        named = {name: value for name, value in case.items() if name not in ("text", "set", "seed")}
        flags = [f"--{name.replace('_', '-')}={value}" for name, value in named.items()]
        flags += [f"--set={name}={value}" for name, value in case.get("set", {}).items()]
        exact = "--verbatim", "--precision", "fp32", "--seed", 1, "--sample-format", "f32"
        done = tts("synth", case["text"], "-m", folder, *flags, *exact, *more, "-o", "a.wav")
        assert done.status == 0, done.err
        return soundfile.read("a.wav", dtype="float32")[0]

    return speak


@pytest.fixture
def widths(monkeypatch):
    """How many rows each step of Qwen3 has had."""
    from engines.qwen3.talker import Talker

    if not native.kernels():
        pytest.skip("only our kernels share a step")
    counts = []
    step = Talker.step

    def counted(self, rows, rules):
        counts.append(len(rows))
        step(self, rows, rules)

    monkeypatch.setattr(Talker, "step", counted)
    return counts


@pytest.fixture(scope="session")
def sound_variables():
    with sound.sound_server() as variables:
        yield variables


@pytest.fixture
def recording(sound_variables, monkeypatch, tmp_path):
    """A function that returns all that the sound server has played so far."""
    for name, value in sound_variables.items():
        monkeypatch.setenv(name, value)
    with sound.recorded(sound_variables, tmp_path / "recording") as samples:
        yield samples
