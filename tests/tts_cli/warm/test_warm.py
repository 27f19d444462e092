import os
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.support.processes import kill, until
from tests.support.tone import said
from tts_cli.warm import install, process

SAY = "synth", "-e", "tone", "First one. Second one.", "--seed", 1, "-o", "-"


@pytest.fixture(autouse=True)
def cleanup():
    yield
    process.stop()


def speakers(log):
    return [int(line.split()[0]) for line in log.read_text().splitlines()]


def test_nothing_stays_unless_asked_and_then_it_is_used_unasked(shell, tone_log):
    cold = shell(*SAY).stdout
    assert process.owner() is None
    reader, writer = os.pipe()
    os.set_inheritable(writer, True)
    assert shell(*SAY, "--keep-warm", "5m", close_fds=False).stdout == cold == shell(*SAY).stdout
    os.close(writer)
    assert os.read(reader, 1) == b"" and speakers(tone_log)[2:] == [process.owner()] * 4
    assert shell("serve", "--stop").status == 0 and process.owner() is None


@pytest.mark.slow
@pytest.mark.parametrize(
    ("flags", "stdin"),
    [
        (("First one. Second one.", "-o", "a.flac", "--subtitles", "a.vtt"), b""),
        (("-o", "-"), b"First one. " + b"\n" * 70_000 + b"Second one."),
        (("First two. Second two.", "--lexicon", "/dev/stdin", "-o", "-"), b"two = one\n"),
        (("First one. [voice:shrill] Between. [voice:default] Second one.", "-o", "-"), b""),
    ],
    ids=["a file", "text that is still arriving", "a lexicon from a pipe", "two voices"],
)
def test_the_warm_process_speaks_every_kind_of_order(shell, tone_log, flags, stdin):
    def outcome(*more):
        result = shell("synth", "-e", "tone", "--seed", 1, *flags, *more, stdin=stdin)
        assert result.status == 0, result.err
        return result.stdout, [path.read_bytes() for path in sorted(Path().iterdir())]

    cold = outcome()
    tone_log.unlink()
    assert outcome("--keep-warm", "5m") == cold
    assert said(tone_log) == ["First one.", "Second one."]
    assert speakers(tone_log) == [process.owner()] * 2


def test_a_warm_call_to_a_pipe_imports_no_engine(shell, monkeypatch):
    shell(*SAY, "--keep-warm", "5m")
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    imported = shell(*SAY).err.split()
    assert "tts_cli.warm.client" in imported
    assert not {"numpy", "engines.contract", "engines.registry"} & set(imported)


@pytest.mark.slow
def test_it_exits_when_idle(shell, home):
    (home / "config.toml").write_text('keep-warm = "2s"')
    assert shell(*SAY).status == 0 and process.owner()
    until(lambda: process.owner() is None)


@pytest.mark.slow
@pytest.mark.parametrize("output", ["-", "a.wav"])
def test_real_engines_give_the_audio_of_a_cold_run_from_relative_paths(tts, piper, tiny_qwen3, output):
    os.symlink(tiny_qwen3 / "0.6B-Base", "model")
    clone = "-m", "model", "--speaker-file", "model/clip.wav", "--set", "frames=7"

    def audio(*flags):
        result = tts("synth", "This is one. And this is two.", "--seed", 1, "-o", output, "--debug", *flags)
        assert result.status == 0 and ("--keep-warm" not in flags or "without a warm" not in result.err), (
            result.err
        )
        return result.stdout or Path(output).read_bytes()

    cold = [audio("-e", "piper"), audio(*clone)]
    assert [audio("-e", "piper", "--keep-warm", "1m"), audio(*clone, "--keep-warm", "1m")] == cold


@pytest.mark.parametrize("trouble", ["dead", "hung", "other install"])
@pytest.mark.slow
def test_trouble_means_a_normal_run(shell, tone_log, monkeypatch, trouble):
    expected, warm = shell(*SAY, "--keep-warm", "5m").stdout, process.owner()
    if trouble == "other install":
        monkeypatch.setenv("TTS_KERNEL", "c")
    else:
        os.kill(warm, signal.SIGKILL if trouble == "dead" else signal.SIGSTOP)
    result = shell(*SAY)
    assert (result.status, result.stdout) == (0, expected) and warm not in speakers(tone_log)[2:]
    assert shell("serve", "--stop").status == 0
    assert shell(*SAY, "--keep-warm", "5m").stdout == expected and speakers(tone_log)[-1] == process.owner()


@pytest.mark.slow
@pytest.mark.parametrize("flags", [(), ("--subtitles", "a.srt")], ids=["encoded there", "encoded here"])
def test_a_death_mid_sentence_repeats_and_loses_nothing(shell, flags):
    expected = shell(*SAY, "--keep-warm", "5m").stdout
    with shell.start(*SAY, *flags, "--set", "rtf=2", stdout=subprocess.PIPE) as run:
        opening = run.stdout.read(4000)
        kill(process.owner())
        assert opening + run.stdout.read() == expected and run.wait() == 0


@pytest.mark.slow
def test_text_that_came_after_the_order_is_not_lost_with_the_process(shell, tone_log):
    arguments = "synth", "-e", "tone", "--seed", 1, "-o", "-", "--set", "rtf=1"
    expected = shell(*arguments, "--keep-warm", "5m", stdin=b"First one.\n\nThe second is longer.\n\n").stdout
    tone_log.unlink()
    with shell.start(*arguments, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as run:
        audio = ThreadPoolExecutor().submit(run.stdout.read)  # a pipe on Windows holds little
        for count, text in enumerate((b"First one.\n\n", b"The second is longer.\n\n"), 1):
            run.stdin.write(text)
            until(lambda count=count: len(said(tone_log)) == count)
        kill(process.owner())
        run.stdin.close()
        assert audio.result() == expected and run.wait() == 0


def test_text_that_a_declined_order_took_is_read_again(shell):
    shell(*SAY, "--keep-warm", "5m")
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE, "bufsize": 0}
    with shell.start("synth", "-e", "tone", "--verbatim", "-o", "a.wav", **pipes) as run:
        run.stdin.write(b"First one.\n")
        time.sleep(1)  # so that the order holds only this
        assert b"at most 5000" in run.communicate(b"word " * 1100)[1] and run.returncode == 2


@pytest.mark.slow
def test_the_command_downloads_and_the_warm_process_speaks(shell, hub, piper, monkeypatch):
    for file, path in piper.items():
        hub.add(file, path.read_bytes())
    with monkeypatch.context() as patch:
        patch.setenv("HF_HUB_OFFLINE", "1")
        shell(*SAY, "--keep-warm", "5m")
    assert shell("synth", "Hi.", "-e", "piper", "-o", "a.wav").status == 0
    assert "onnxruntime" in Path(f"/proc/{process.owner()}/maps").read_text()


@pytest.mark.slow
def test_a_killed_client_cancels_its_request(shell, tone_log):
    long = "synth", "-e", "tone", "word " * 19, "--set", "rtf=10", "-o", "-", "--keep-warm", "0.5s"
    with shell.start(*long, stdout=subprocess.PIPE) as run:
        run.stdout.read(100)
        run.kill()
    until(lambda: process.owner() is None, 20)  # the sentence would take 47 s
    assert len(said(tone_log)) == 1


def test_faults_read_the_same_warm_as_cold(shell):
    def outcomes():
        results = [
            shell("synth", "-e", "tone", "-o", "-", "--seed", 1, *flags)
            for flags in (["Hi. Poison poison."], ["Hi.", "-v", "x"])
        ]
        return [
            (r.status, r.stdout, [line for line in r.err.splitlines() if "chatter" not in line])
            for r in results
        ]

    cold = outcomes()
    shell(*SAY, "--keep-warm", "5m")
    assert outcomes() == cold and [status for status, *_ in cold] == [1, 2]


def test_a_wrong_time_is_refused(tts):
    assert tts(*SAY, "--keep-warm", "soon").fails(2, "10m")


def test_a_change_in_a_subfolder_is_another_install(tmp_path):
    for name in ("tts_cli/text/__pycache__/a.pyc", "engines/nn/conv.py"):
        Path(name).parent.mkdir(parents=True)
        Path(name).touch()
    before = install.stamp(tmp_path)
    os.utime("tts_cli/text/__pycache__/a.pyc", (0, 2**32))
    assert install.stamp(tmp_path) == before
    os.utime("engines/nn/conv.py", (0, 2**32))
    assert install.stamp(tmp_path) != before
