"""Nothing leaves the machine, and nothing is written but where the user said."""

import os
import re
import subprocess
from contextlib import suppress
from http.client import IncompleteRead
from pathlib import Path

import pytest
import soundfile

from engines.storage import hub as cache
from tests.support.hearing import SENTENCES, hear, word_errors
from tests.support.http import call
from tests.support.processes import PROGRAM, serving
from tests.support.programs import require_posix
from tests.support.site import Site
from tts_cli import synthesize
from tts_cli.config.runtime_dir import meeting_place
from tts_cli.warm import process

CHAPTER = f"# The *garden*\n\n{SENTENCES[3]}\n[{SENTENCES[14]}](plants.md)\n\n- {SENTENCES[7]}\n"
CHANGES = "mkdir,mkdirat,rename,renameat,renameat2,symlink,symlinkat,link,linkat,creat"


@pytest.fixture
def stranger(tmp_path):
    """The variables of a user with an empty home folder, who has opted out of nothing."""
    require_posix("HOME")
    (tmp_path / "user").mkdir()
    folders = {"HOME": tmp_path / "user", "TTS_HOME": tmp_path / "tts", "HF_HUB_CACHE": cache.cache()}
    return folders | {"PATH": os.environ["PATH"], "PYTHONDONTWRITEBYTECODE": "1"}


@pytest.mark.slow
def test_a_chapter_is_spoken_offline_and_the_home_folder_stays_empty(piper, stranger, shell):
    Path("chapter.md").write_text(CHAPTER)
    done = shell("synth", "-f", "chapter.md", "-o", "chapter.mp3", "--offline", "--seed", 1, env=stranger)
    assert done.status == 0 and not os.listdir("user"), done.err
    samples, rate = soundfile.read("chapter.mp3", dtype="float32")
    said = ["The garden", SENTENCES[3], SENTENCES[14], SENTENCES[7]]
    assert word_errors(said, hear([samples], rate)) <= 0.1


@pytest.mark.slow
@pytest.mark.needs("strace")
@pytest.mark.parametrize("engine", ["piper", "kokoro", "small_pocket"])
def test_no_socket_is_opened_and_nothing_else_is_written(request, stranger, tmp_path, engine):
    model = request.getfixturevalue(engine)
    flags = ["-e", "piper"] if engine == "piper" else ["-m", model]
    flags += ["--set", "frames=3"] if engine == "small_pocket" else []
    trace = ["strace", "-f", "--seccomp-bpf", "-o", "calls", "-e", f"trace=socket,open,openat,{CHANGES}"]
    command = [PROGRAM, "synth", "Hello there.", "-o", "a.mp3", "--offline", *flags]
    subprocess.run([*trace, *command], env=stranger, check=True)
    calls = Path("calls").read_text().splitlines()
    assert [call for call in calls if "AF_INET" in call] == []
    writes = [
        call
        for call in calls
        if re.search(rf"O_CREAT|O_WRONLY|O_RDWR| ({CHANGES.replace(',', '|')})\(", call)
    ]
    paths = {Path(path).absolute() for call in writes for path in re.findall(r'"([^"]*)"', call)}
    assert tmp_path / "a.mp3" in paths
    outside = [
        path
        for path in paths
        if not path.is_relative_to(tmp_path / "tts") and tmp_path not in (path, path.parent)
    ]
    assert [path for path in outside if path != Path("/dev/null")] == []


def test_the_hub_is_told_nothing_but_the_files_that_are_wanted(hub, stranger, shell):
    shell("models", "pull", "english", env=stranger | {"HF_ENDPOINT": hub.url, "HF_HUB_CACHE": hub.cache})
    assert hub.requests and all("/resolve/" in path and "torch" not in agent for path, agent in hub.requests)


@pytest.fixture
def site():
    with Site() as site:
        yield site


def test_a_fetch_tells_the_site_only_the_program_and_takes_nothing_that_the_page_names(site, spoken):
    other = site.add("/other", "Other words.")
    page = (
        f'<html><head><meta http-equiv="refresh" content="0; url={other}"><link rel="stylesheet" href="{other}">'
        f'<link rel="canonical" href="{other}"><script src="{other}"></script></head>'
        f'<body><img src="{other}"><iframe src="{other}"></iframe><p>Only this.</p></body></html>'
    )
    assert spoken("-f", site.add("/page", page)) == ["Only this."]
    [(path, headers)] = site.requests
    assert path == "/page" and re.fullmatch(r"tts-cli/\S+", headers["User-Agent"])
    assert set(headers) == {"Host", "Accept", "Accept-Encoding", "Connection", "User-Agent"}


def test_a_url_in_a_text_a_tag_a_cell_or_a_call_is_not_fetched(site, tts):
    url = site.add("/page", "Other words.")
    assert tts("synth", url, "-e", "tone", "-o", "a.wav").status == 0
    assert tts("synth", f"[voice:{url}] Hello.", "-e", "tone", "-o", "b.wav").status == 2
    Path("rows.csv").write_text(f"id,text\none,{url}\n")
    assert tts("batch", "rows.csv", "-e", "tone", "-o", "rows/").status == 0
    assert tts("batch", url, "-e", "tone", "-o", "others/").status == 2
    assert len(synthesize(url, engine="tone").samples)
    assert site.requests == []


def test_the_server_speaks_a_url_and_does_not_fetch_it(site):
    url = site.add("/page", "Other words.")
    with serving("-e", "tone") as server:
        assert call(server, {"input": url, "response_format": "wav"}).status == 200
    assert site.requests == []


SECRETS = (
    "Zanzibar is mute.",
    "A Zanzibar crash.",
    "We saw Zanzibar and Занзибар.",
    "Hi. [voice:Zanzibar] Oh.",
)


@pytest.mark.parametrize("flags", [(), ("--debug",)])
def test_a_servers_log_quotes_no_clients_text_unless_asked(hub, shell, home, flags):
    with (home / "log").open("w") as log, serving("-e", "tone", *flags, stderr=log) as server:
        for text in SECRETS:
            with suppress(IncompleteRead):
                call(server, {"input": f"A first sentence. {text}", "response_format": "wav"})
        assert "Zanzibar" in shell("synth", SECRETS[0], "-e", "tone", "-o", "a.wav").err
    logged = (home / "log").read_text()
    assert "A reply was cut off" in logged and ("anzibar" in logged or "анзибар" in logged) == bool(flags)


def test_nor_does_a_warm_processs(hub, shell):
    try:
        for text in (SECRETS[0], SECRETS[2]):
            assert "anzibar" in shell("synth", text, "-e", "tone", "-o", "a.wav", "--keep-warm", "1m").err
    finally:
        process.stop()
    logged = (meeting_place() / "log").read_text()
    assert "chatter" in logged and "anzibar" not in logged and "анзибар" not in logged
