"""The manual's sh and python blocks are run, but for lines that say what they need."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from engines import registry
from engines.storage import hub as cache
from tests.support import reference
from tests.support.books import write_epub
from tests.support.outside import ROOT
from tests.support.processes import PROGRAM, serving, until
from tests.support.tone import said
from tts_cli.warm import process

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
RUN_ELSEWHERE = ("home-assistant.md",)  # by tts_cli/server/wyoming/test_manual.py, which has a server for it


def blocks(page, kinds):
    return re.findall(rf"^```({kinds})\n(.*?)^```", page.read_text(), re.M | re.S)


LONG = ("listening.md", "readings.md", "server.md", "text.md", "voices.md")  # too long to run every time
EXAMPLES = [
    pytest.param(page, marks=pytest.mark.full if page.name in LONG else pytest.mark.slow)
    for page in PAGES
    if blocks(page, "sh|python") and page.name not in RUN_ELSEWHERE
]


CHAPTERS = [  # of two words, a chapter would be mostly its margins, and too quiet for ACX
    "<h1>One</h1><p>It begins on a grey morning, when the ferry leaves the harbour with nobody on board.</p>",
    "<h1>Two</h1><p>It ends on a warm evening, when the ferry comes home with all the village on deck.</p>",
]


@pytest.fixture
def desk(piper, kokoro, whisper_files, hub, monkeypatch, home):
    """The files and programs that the examples mention, a sound card that discards, and models on disk."""
    model = registry.get("kokoro").models()[0]
    files = {
        file: kokoro / file.path for file in (*model.files.values(), *(v.files[0] for v in model.voices))
    }
    for file, path in (piper | whisper_files | files).items():
        (link := cache.repo_folder(file.repo) / "snapshots" / file.revision / file.path).parent.mkdir(
            parents=True, exist_ok=True
        )
        link.symlink_to(path)
    write_epub("book.epub", CHAPTERS)
    Path("chapter.md").write_text("# Tides\n\nThe moon pulls.")
    Path("play.txt").write_text("HOST: Welcome.\nGUEST: Thank you.\n")
    Path("film.srt").write_text("1\n00:00:00,500 --> 00:00:02,000\nLook out!\n")
    Path("prompts.csv").write_text(blocks(ROOT / "docs/batches.md", "csv")[0][1])
    for name in ("llm", "xclip"):
        (home / name).write_text("#!/bin/sh\necho 'The **moon** pulls.'\n")
        (home / name).chmod(0o755)
    (home / "alsa.conf").write_text('pcm.default { type null hint.description "test" }')
    monkeypatch.setenv("ALSA_CONFIG_PATH", str(home / "alsa.conf"))
    monkeypatch.setenv("PATH", f"{home}:{Path(PROGRAM).parent}", prepend=os.pathsep)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    yield
    process.stop()


@pytest.mark.parametrize("page", EXAMPLES, ids=lambda page: page.name)
@pytest.mark.needs("aplay", "curl", "ffmpeg", "jq", "parallel")
def test_the_examples_run(page, desk, monkeypatch):
    monkeypatch.delenv("PYTHONPATH")  # a reader has no test plug-ins, whose hum the doctor would report

    def run(kind, code):
        lines = "\n".join(line for line in code.splitlines() if "# needs" not in line)
        command = [sys.executable, "-c"] if kind == "python" else ["bash", "-eo", "pipefail", "-c"]
        done = subprocess.run([*command, lines], capture_output=True, text=True, stdin=subprocess.DEVNULL)
        assert done.returncode == 0, code + done.stderr

    for kind, code in blocks(page, "sh|python"):
        if "127.0.0.1:8000" in code:
            with serving() as server:
                run(kind, code.replace("//127.0.0.1:8000", server.url.removeprefix("http:")))
            assert os.path.getsize("hello.mp3") > 3000
        else:
            run(kind, code)


def test_the_reference_is_current_and_the_links_lead_somewhere():
    assert reference.PATH.read_text() == reference.reference(), "run python -m tests.support.reference"
    for page in PAGES:
        assert all(
            (page.parent / link).exists() for link in re.findall(r"\]\((?!http|/)([^)#]+)", page.read_text())
        ), page


@pytest.mark.slow
@pytest.mark.needs("espeak-ng", "curl")
def test_the_plug_in_installs_conforms_and_works_everywhere(shell, monkeypatch):
    shutil.copytree(ROOT / "docs/tts-espeak", "source")
    subprocess.run([sys.executable, "-m", "pip", "install", "-q", "--target", "site", "./source"], check=True)
    monkeypatch.setenv("PYTHONPATH", os.path.abspath("site"), prepend=os.pathsep)
    subprocess.run([sys.executable, "-m", "pytest", "-q", "source/test_espeak.py"], check=True)
    assert (
        shell("synth", "Hello.", "-v", "robot", "--set", "pitch=30", "-o", "a.wav", "--json").rows[0][
            "engine"
        ]
        == "espeak"
    )
    assert [row["name"] for row in shell("voices", "-e", "espeak", "--json").rows] == ["robot", "roboter"]
    assert (
        shell("batch", "-", "-o", "out", "-e", "espeak", "-l", "de", "--json", stdin=b"Hallo.").rows[0][
            "voice"
        ]
        == "roboter"
    )
    with serving("-e", "espeak") as server:
        reply = subprocess.check_output(
            ["curl", "-si", "--noproxy", "*", f"{server.url}/v1/audio/speech", "-d", '{"input": "Hi."}']
        )
    assert b"x-tts-engine: espeak" in reply and len(reply) > 2000


@pytest.mark.slow
@pytest.mark.needs("speech-dispatcher", "spd-say", "aplay")
def test_speech_dispatcher_speaks_through_the_module(desk, tone_log, home):
    (modules := Path("speechd/modules")).mkdir(parents=True)
    config = (ROOT / "docs/tts-generic.conf").read_text()
    (modules / "tts-generic.conf").write_text(config.replace("en_US-ljspeech-medium", "hum"))
    (lines,) = (block for _, block in blocks(ROOT / "docs/server.md", "text") if "AddModule" in block)
    Path("speechd/speechd.conf").write_text(f'{lines}AudioOutputMethod "alsa"\nLogDir "{home}"\n')
    socket, environment = (
        home / "speechd",
        os.environ | {"HOME": str(home), "XDG_RUNTIME_DIR": str(home), "LANG": "C.UTF-8"},
    )
    command = [
        "speech-dispatcher",
        "-s",
        "-t",
        "60",
        "-C",
        os.path.abspath("speechd"),
        "-S",
        socket,
        "-P",
        home / "pid",
    ]
    with subprocess.Popen(command, env=environment) as daemon:
        try:
            until(socket.exists)
            environment["SPEECHD_ADDRESS"] = f"unix_socket:{socket}"
            subprocess.run(
                ["spd-say", "-w", "-l", "en", "-r", "-50", "It's a café: $(true) costs 2.5. Bye."],
                env=environment,
                check=True,
                timeout=60,
            )
        finally:
            daemon.terminate()
    assert said(tone_log) == ["It's a café: $(true) costs two point five.", "Bye."]
