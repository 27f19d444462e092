import io
import json
import os
import signal
import subprocess
import time
import wave
from pathlib import Path

import numpy as np
import pytest
import soundfile

from tests.support.processes import limit_file_size
from tts_cli.audio import wav
from tts_cli.pipeline.stages.tries import segment_seed

SAY = ("synth", "-e", "tone", "--seed", 1)
TEXT = "Twenty characters ok"  # one second from the tone engine
FIELDS = (
    "path engine model voice fallback seed sample_rate "
    "audio_seconds load_seconds first_audio_seconds rtf device precision notices status heard"
)


@pytest.mark.parametrize(
    ("name", "flags", "codec", "rate"),
    [
        ("a.wav", "", "PCM_16", 16_000),
        ("a.WAV", "--sample-format f32 --sample-rate 44100", "FLOAT", 44_100),
        ("a.wav", "--sample-format ulaw --sample-rate 8000", "ULAW", 8000),
        ("a.wav", "--sample-format alaw", "ALAW", 16_000),
        ("a.flac", "", "PCM_16", 16_000),
        ("a.ogg", "", "VORBIS", 16_000),
        ("a.opus", "", "OPUS", 16_000),
        ("a.mp3", "", "MPEG_LAYER_III", 16_000),
        ("a.mp3", "--bitrate 192k", "MPEG_LAYER_III", 32_000),
        ("sound", "--format flac", "PCM_16", 16_000),
    ],
)
def test_each_format_holds_the_same_sound(tts, name, flags, codec, rate):
    pitch = 200 + segment_seed(1, TEXT) % 100
    (result,) = tts(*SAY, TEXT, "-o", name, "--json", *flags.split()).rows
    assert list(result) == FIELDS.split() and (result["path"], result["sample_rate"]) == (name, rate)
    info, samples = soundfile.info(name), soundfile.read(name)[0]
    assert (info.subtype, info.samplerate, info.channels) == (codec, rate, 1)
    assert info.duration == pytest.approx(1.12, abs=0.06) and samples.std() == pytest.approx(0.21, abs=0.02)
    assert np.abs(np.fft.rfft(samples, rate)).argmax() == pytest.approx(pitch, abs=1)
    assert os.listdir() == [name]


@pytest.mark.slow
@pytest.mark.parametrize(("name", "kbps"), [("a.mp3", 32), ("a.mp3", 128), ("a.opus", 24)])
def test_the_bitrate_is_honoured(tts, piper, name, kbps):
    (result,) = tts(
        "synth", "-e", "piper", "The kettle is boiling. " * 4, "-o", name, "--bitrate", f"{kbps}k", "--json"
    ).rows
    assert os.path.getsize(name) * 8 / 1000 / result["audio_seconds"] == pytest.approx(kbps, rel=0.25)


def test_stdout_carries_only_audio_whatever_the_engine_prints(tts, shell):
    tts(*SAY, TEXT, "-o", "a.wav")
    expected = Path("a.wav").read_bytes()[44:]
    piped = shell(*SAY, TEXT, "-o", "-", "--json")
    assert "chatter from C" in piped.err and json.loads(piped.err.splitlines()[-1])["path"] == "-"
    with wave.open(io.BytesIO(piped.stdout)) as streamed:
        assert streamed.readframes(10**6) == expected
    assert shell(*SAY, TEXT, "-o", "-", "--format", "pcm").stdout == expected
    assert (
        soundfile.info(io.BytesIO(shell(*SAY, TEXT, "-o", "-", "--format", "flac").stdout)).frames // 100
        == 179
    )
    with open("b.wav", "wb") as redirected:
        assert shell.start(*SAY, TEXT, "-o", "-", stdout=redirected).wait() == 0
    assert Path("b.wav").read_bytes() == Path("a.wav").read_bytes()


def test_a_wav_past_4_gib_becomes_rf64():
    size = 5 * 2**30
    with open("long.wav", "wb") as file:
        file.write(wav.header(24_000, "s16", size))
        file.truncate(44 + size)
    assert soundfile.info("long.wav").frames == (size - 36) // 2


def test_text_comes_from_arguments_a_file_or_stdin_alone(shell):
    Path("a.txt").write_text("Grüße from a file.", "utf-16")
    dry = (*SAY, "--dry-run")
    assert shell(*dry, "Two", "words", stdin=b"unread").out == "Two words\n"
    assert shell(*dry, "-f", "a.txt", stdin=b"unread").out == "Grüße from a file.\n"
    assert shell(*dry, stdin="\ufeffGrüße.".encode()).out == "Grüße.\n"
    assert shell(*dry, "-f", "-", "--encoding", "cp1252", stdin=b"Gr\xfc\xdfe.").out == "Grüße.\n"
    assert shell(*dry, "", stdin=b"unread").fails(2, "no words")
    assert shell(*dry).fails(2, "stdin has no words")


@pytest.mark.parametrize(
    ("arguments", "mention"),
    [
        ("Hi", "needs -o"),
        ("Hi -o gone/a.wav", "folder does not exist"),
        ("Hi -o a.txt/a.wav", "Cannot write"),
        pytest.param("Hi -o /proc/a.wav", "Cannot write", marks=pytest.mark.posix("/proc")),
        ("Hi -o .", "not a file's name"),
        ("Hi -o a.wma", ".mp3"),
        ("Hi -o a.wav --format mp3", "contradicts"),
        ("Hi -o a.opus --sample-rate 44100", "48000"),
        ("Hi -o a.mp3 --sample-format ulaw", "--sample-format"),
        ("Hi -o a.wav --bitrate 64k", "--bitrate"),
        ("Hi -o a.mp3 --bitrate 999k", "320k"),
        ("-f a.txt -o a.txt --format wav", "also an input"),
        ("a.txt -o a.wav", "use -f"),
        ("Hi -f a.txt -o a.wav", "not both"),
        ("-f gone.txt -o a.wav", "gone.txt"),
        ("-f a.txt --encoding klingon -o a.wav", "--encoding"),
    ],
)
def test_a_wrong_input_or_output_is_refused_before_synthesis(tts, arguments, mention):
    Path("a.txt").write_text("Hello.")
    done = tts(*SAY, *arguments.split())
    assert done.fails(2, mention) and "chatter" not in done.err
    assert os.listdir() == ["a.txt"] and Path("a.txt").read_text() == "Hello."


def test_the_reported_seed_repeats_the_run_and_a_sentence_ignores_its_place(tts):
    (result,) = tts("synth", "-e", "tone", f"Something before it. {TEXT}", "-o", "a.wav", "--json").rows
    tts("synth", "-e", "tone", TEXT, "-o", "b.wav", "--seed", result["seed"])
    assert Path("a.wav").read_bytes().endswith(Path("b.wav").read_bytes()[44:])


def test_preview_and_speed_set_the_length(tts):
    assert (
        tts(*SAY, TEXT, "-o", "a.wav", "--preview", 0.33).status == 0
        and soundfile.info("a.wav").duration == 0.33
    )
    assert (
        tts(*SAY, TEXT, "-o", "a.wav", "--speed", 2).status == 0
        and round(soundfile.info("a.wav").duration, 2) == 0.62
    )


def test_verbatim_is_one_unguarded_segment_as_typed(tts):
    assert tts(*SAY, "It is  endless. Yes.", "--verbatim", "--dry-run").out == "It is  endless. Yes.\n"
    assert tts(*SAY, "It is  endless. Yes.", "--verbatim", "-o", "a.wav").status == 0
    assert soundfile.info("a.wav").duration == 1


@pytest.mark.parametrize("fault", ["endless", "poison"])
def test_an_existing_file_survives_a_failed_run(tts, fault):
    Path("a.wav").write_text("precious")
    assert tts(*SAY, f"This one is fine. This is {fault}.", "-o", "a.wav").fails(1, f"This is {fault}.")
    assert sorted(os.listdir()) == ["a.wav", "a.wav.partial"] and Path("a.wav").read_text() == "precious"


@pytest.mark.parametrize("name", ["a.wav", "a.flac", "a.mp3", "a.ogg", "a.opus"])
@pytest.mark.posix("limits")
def test_a_full_disk_leaves_no_file(shell, name):
    limit = limit_file_size(6000)
    assert shell(*SAY, f"{TEXT}. " * 20, "-o", name, preexec_fn=limit).fails(1, f"Cannot write {name}")
    assert not os.listdir()


@pytest.mark.posix("links")
def test_a_link_or_device_is_written_through(tts):
    os.symlink("real.wav", "link.wav")
    assert (
        tts(*SAY, TEXT, "-o", "link.wav").status == 0
        and Path("link.wav").is_symlink()
        and Path("real.wav").exists()
    )
    assert tts(*SAY, TEXT, "-o", os.devnull).status == 0 and Path(os.devnull).is_char_device()


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
@pytest.mark.posix("signals")
def test_a_signal_exits_130_and_leaves_nothing(shell, name):
    number = signal.Signals[name]

    def listen():
        signal.signal(number, signal.SIG_DFL)

    run = shell.start(
        *SAY, TEXT * 4, "--set", "rtf=5", "-o", "a.wav", stderr=subprocess.PIPE, preexec_fn=listen
    )
    while not os.listdir() and run.poll() is None:
        time.sleep(0.02)
    run.send_signal(number)
    assert b"Traceback" not in run.communicate()[1] and run.returncode == 130 and not os.listdir()


def test_a_closed_pipe_exits_141_quietly(shell):
    run = shell.start(*SAY, f"{TEXT}. " * 50, "-o", "-", stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    run.stdout.read(100)
    run.stdout.close()
    assert run.wait() == 141 and all(b"chatter" in line for line in run.stderr)


@pytest.mark.slow
@pytest.mark.posix("terminals")
def test_a_bar_is_drawn_only_on_a_terminal(shell):
    import termios

    command = (*SAY, f"{TEXT}. " * 4, "--set", "rtf=0.3", "-o", "a.wav")
    ours, theirs = os.openpty()
    termios.tcsetwinsize(theirs, (24, 80))
    assert shell.start(*command, stderr=theirs).wait() == 0
    assert b"% " in os.read(ours, 10**5).replace(b"|", b" ") and "%" not in shell(*command).err


def test_a_redirected_stdout_in_a_narrow_encoding_takes_any_text(shell, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    assert shell("synth", "Добрый день.", "--dry-run").out == "Добрый день.\n"
