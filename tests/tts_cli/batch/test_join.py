import json
import os
import subprocess
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
import soundfile

from engines.errors import TtsError
from tests.support.programs import require_posix
from tests.support.tone import RATE, said
from tts_cli.audio.loudness import measure
from tts_cli.audio.trim import LEAD, TAIL
from tts_cli.batch.join import MadeRow, join
from tts_cli.batch.read_back import BLOCK, read_back
from tts_cli.batch.rows import Row
from tts_cli.batch.tasks import Task
from tts_cli.output.formats import Output
from tts_cli.output.sinks import open_sink

BATCH = "batch", "a.csv", "-o", "out", "-e", "tone", "--seed", 1
GAP = round((0.8 - LEAD - TAIL) * RATE)
FFMPEG = pytest.mark.needs("ffmpeg")


@pytest.fixture(autouse=True)
def sheet():
    Path("a.csv").write_text("id,text\nb,The first row.\na,Second.\nc,And then a third.\n")


def read(path):
    return soundfile.read(path, dtype="float32")[0]


def probe(path):
    command = "ffprobe -v error -of json -show_chapters -show_streams".split()
    return json.loads(subprocess.check_output([*command, path]))


def hum(seconds, height, rate=RATE):
    return (height * np.sin(2 * np.pi * 440 * np.arange(round(seconds * rate)) / rate)).astype(np.float32)


def part(name, voice, samples, rate=RATE, **cells):
    soundfile.write(name, samples, rate, "FLOAT")
    result = {"engine": "e", "model": "m", "voice": voice, "sample_rate": rate}
    job = Task(Row("a.csv", 1, cells), name, name)
    return MadeRow(job, Path(name), Output(None, "wav"), result | {"audio_seconds": len(samples) / rate})


def joined(parts):
    """Without pauses, a second at a time."""
    rate = join(parts, Output(Path("all.wav"), "wav", sample_format="f32"), 0)["sample_rate"]
    return read("all.wav").reshape(-1, rate), rate


def test_the_rows_are_joined_in_input_order_also_those_already_made(tts, tone_log):
    assert tts(*BATCH).status == 0
    Path("a.csv").write_text(Path("a.csv").read_text().replace("Second", "Changed"))
    result = tts(*BATCH, "--join", "all.wav", "--json")
    assert sorted(row["status"] for row in result.rows) == ["ok", "skipped", "skipped"]
    assert len(said(tone_log)) == 4
    gap = np.zeros(GAP)
    expected = np.concatenate([read("out/b.wav"), gap, read("out/a.wav"), gap, read("out/c.wav")])
    assert np.array_equal(read("all.wav"), expected)
    report = json.loads(result.err.splitlines()[-1])
    assert report == {"path": "all.wav", "sample_rate": RATE, "audio_seconds": round(len(expected) / RATE, 3)}


def test_rows_grouped_by_voice_go_back_to_their_places(tts):
    Path("a.csv").write_text("voice,text\nhum,One.\njavert,A longer second.\nhum,The third.\n")
    assert tts(*BATCH, "--join", "out/all.wav", "--paragraph-pause", 0).status == 0
    rows = np.concatenate([read(f"out/000{number}.wav") for number in (1, 2, 3)])
    assert np.corrcoef(read("out/all.wav"), rows)[0, 1] > 0.99


@pytest.mark.parametrize("flags", [(), ("--speed", 2), ("--paragraph-pause", 1.5, "--speed", 2)])
def test_the_pause_is_the_one_between_paragraphs(tts, flags):
    assert tts(*BATCH, "--join", "all.wav", *flags).status == 0
    tts("synth", "The first row.\n\nSecond.\n\nAnd then a third.", *BATCH[4:], "-o", "whole.wav", *flags)
    assert np.array_equal(read("all.wav"), read("whole.wav"))


@pytest.mark.parametrize(
    ("format", "sample_format"),
    [
        *((format, each) for format in ("wav", "pcm") for each in ("s16", "f32", "ulaw", "alaw")),
        *((format, format) for format in ("ulaw", "alaw")),
        *((format, "s16") for format in ("aiff", "flac", "ogg", "opus", "mp3")),
        *(pytest.param(format, "s16", marks=FFMPEG) for format in ("aac", "m4a", "m4b")),
    ],
)
def test_each_format_is_read_back_to_the_sample(format, sample_format):
    samples = hum(4.5, 0.3)
    samples *= np.hanning(len(samples))
    output = Output(Path(f"row.{format}"), format, sample_format=sample_format)
    with open_sink(output, RATE) as write:
        write(samples)
    back = np.concatenate(list(read_back(output.path, output, RATE, 4.5)))
    assert len(back) == len(samples) > BLOCK
    assert np.abs(back - samples).max() < 0.04


@pytest.mark.parametrize("format", ["wav", pytest.param("m4a", marks=FFMPEG)])
def test_a_row_that_cannot_be_read_leaves_the_old_recording(format):
    good = part("1.wav", "a", hum(1, 0.1))
    Path("bad").write_bytes(b"not audio")
    Path("all.wav").write_bytes(b"old")
    with pytest.raises(TtsError, match="Cannot read bad"):
        joined([MadeRow(good.task, Path("bad"), Output(None, format), good.result)])
    assert Path("all.wav").read_bytes() == b"old"
    assert not list(Path().glob(".*.tmp"))


def test_voices_meet_at_one_rate_and_loudness_and_keep_their_own_contrasts():
    seconds, rate = joined(
        [
            part("1.wav", "soft", hum(1, 0.04)),
            part("2.wav", "loud", hum(1, 0.4, 24_000), 24_000),
            part("3.wav", "soft", hum(1, 0.02)),
        ]
    )
    assert rate == 24_000
    assert measure(seconds[[0, 2]], rate) == pytest.approx(measure(seconds[[1]], rate), abs=0.5)
    assert seconds[0].std() / seconds[2].std() == pytest.approx(2, abs=0.05)


def test_a_voice_with_high_peaks_is_not_made_to_clip():
    peaky = hum(1, 0.1)
    peaky[8000] = 0.8
    clones = [
        part("1.wav", None, peaky, speaker_file="x"),
        part("2.wav", None, hum(1, 0.6), speaker_file="y"),
    ]
    seconds, rate = joined([*clones, part("3.wav", "silent", hum(1, 0))])
    assert np.abs(seconds).max() < 0.9
    assert measure(seconds[[0]], rate) == pytest.approx(measure(seconds[[1]], rate), abs=0.5)


def test_memory_does_not_grow_with_the_recording():
    parts = [part(f"{voice}.wav", voice, hum(120, 0.1)) for voice in "ab"]
    tracemalloc.start()
    join(parts, Output(Path("all.wav"), "wav"), None)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < os.path.getsize("a.wav")


def test_the_rate_and_loudness_apply_to_the_joined_file(tts):
    assert tts(*BATCH, "--join", "all.flac", "--sample-rate", 8000, "--loudness", -30).status == 0
    assert soundfile.info("all.flac").samplerate == 8000
    assert measure([read("all.flac")], 8000) == pytest.approx(-30, abs=0.15)


@pytest.mark.parametrize(("rows", "whole"), [("wav", "mp3"), ("mp3", "wav")])
def test_a_flag_goes_to_the_format_that_it_suits(tts, rows, whole):
    flags = "--format", rows, "--join", f"all.{whole}", "--bitrate", "96k", "--sample-format", "f32"
    assert tts(*BATCH, *flags).status == 0
    files = {rows: f"out/b.{rows}", whole: f"all.{whole}"}
    assert soundfile.info(files["wav"]).subtype == "FLOAT"
    assert os.path.getsize(files["mp3"]) * 8 / soundfile.info(files["mp3"]).duration > 90_000


@FFMPEG
def test_documents_become_chapters_and_a_sheet_s_rows_do_not(tts):
    Path("one.md").write_text("The moon pulls.")
    Path("two.md").write_text("The sun stirs.")
    assert tts("batch", "one.md", "two.md", *BATCH[1:], "--join", "book.m4b").status == 0
    chapters = probe("book.m4b")["chapters"]
    assert [chapter["tags"]["title"] for chapter in chapters] == ["one", "two", "a"]
    assert float(chapters[1]["start_time"]) == pytest.approx(
        (len(read("out/one.wav")) + GAP) / RATE, abs=0.01
    )
    assert tts(*BATCH, "--join", "rows.m4a").status == 0
    assert not probe("rows.m4a")["chapters"]


@pytest.mark.parametrize("row", ["d,A crash.", "d,..."])
def test_a_failed_row_leaves_the_old_recording(tts, row):
    Path("a.csv").write_text(f"id,text\na,Fine.\n{row}\n")
    Path("all.wav").write_bytes(b"old")
    assert tts(*BATCH, "--join", "all.wav").fails(1, "1 of 2 rows", "all.wav was not written")
    assert Path("all.wav").read_bytes() == b"old"
    assert Path("out/a.wav").exists()


@pytest.mark.parametrize(
    ("flags", "mention"),
    [
        (["all.xyz"], ".mp3"),
        (["-"], ".mp3"),
        ([""], ".mp3"),
        (["folder.wav"], "is a folder"),
        (["gone/all.wav"], "does not exist"),
        (["out/A.wav"], "line 3"),
        (["./out/../out/a.wav"], "line 3"),
        (["link.wav"], "also an input"),
        (["words.wav", "--lexicon", "words.wav"], "also an input"),
        (["all.wav", "--shard", "1/2"], "--shard"),
        (["all.flac", "--bitrate", "64k"], "--bitrate"),
        (["all.opus", "--sample-rate", 44_100], "--sample-rate"),
    ],
)
@pytest.mark.parametrize("dry_run", [[], ["--dry-run"]])
def test_a_wrong_file_is_refused_before_anything_is_made(tts, flags, mention, dry_run):
    Path("folder.wav").mkdir()
    if "link.wav" in flags:
        require_posix("links")
        Path("link.wav").symlink_to("a.csv")
    Path("words.wav").write_text("a = b")
    before = sorted(os.listdir())
    assert tts(*BATCH, *dry_run, "--join", *flags).fails(2, mention)
    assert sorted(os.listdir()) == before


def test_a_dry_run_writes_nothing(tts):
    assert tts(*BATCH, "--join", "out/all.wav", "--dry-run", "--shard", "1/1").status == 0
    assert os.listdir() == ["a.csv"]


def test_the_folder_is_not_also_the_recording(tts):
    assert tts("batch", "a.csv", "-o", "new.wav", "--join", "new.wav").fails(2, "after -o")
