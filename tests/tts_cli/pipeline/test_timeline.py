"""Pauses, cues, subtitles, chapters and loudness, read back from the audio."""

import json
import os
import re
import subprocess
from itertools import product
from pathlib import Path

import numpy as np
import pytest
import soundfile

from tests.support.books import write_epub
from tests.support.hearing import SENTENCES, hear, word_errors
from tts_cli.audio import wav


def sounds(path, gap=0.03, floor=0.002):
    """When each stretch of sound starts and ends, in seconds."""
    samples, rate = soundfile.read(path)
    loud = np.flatnonzero(np.abs(samples) > floor)
    return (
        np.array([run[[0, -1]] for run in np.split(loud, np.flatnonzero(np.diff(loud) > gap * rate) + 1)])
        / rate
    )


def cues(path):
    found = re.findall(
        r"(\d+):(\d+):([\d,.]+) --> (\d+):(\d+):([\d,.]+)\n(.*?)(?:\n\n|\n?\Z)", Path(path).read_text(), re.S
    )
    times = np.array([[float(x.replace(",", ".")) for x in cue[:6]] for cue in found]).reshape(-1, 2, 3)
    return times @ [3600, 60, 1], [" ".join(cue[6].split()) for cue in found]


@pytest.mark.parametrize(
    ("text", "flags", "gaps"),
    [
        ("One. Two.\n\nThree.", "", [0.4, 0.8]),
        ("One. Two.\n\nThree.", "--sentence-pause 1 --paragraph-pause 2", [1, 2]),
        ('One [pause:2] two <break time="500ms"/> three.', "", [2, 0.5]),
        ("One. Two.", "--speed 2", [0.2]),
        ("One.\n\n* * *\n\nTwo.\n\nThree.", "", [1.6, 0.8]),
        ("One.\n\n* * *\n\nTwo.\n\n***\n\n[pause:1]Three.", "--paragraph-pause 1.5", [3, 1]),
        (
            '"Stop!" she said. "Why?" Ann asked. "No." He left.',
            "--dialogue-voice tone:javert",
            [0.2, 0.4, 0.2, 0.4, 0.4],
        ),
        ('"Stop!" He ran. He said, "Go."', "--dialogue-voice tone:javert", [0.4, 0.4, 0.2]),
    ],
)
def test_gaps_are_as_asked_and_the_joins_do_not_click(tts, text, flags, gaps):
    assert tts("synth", "-e", "tone", text, *flags.split(), "-o", "a.wav").status == 0
    spans = sounds("a.wav")
    assert spans[1:, 0] - spans[:-1, 1] == pytest.approx(gaps, abs=0.02)
    assert np.abs(np.diff(soundfile.read("a.wav")[0])).max() < 0.05  # the tone's own slope is up to 0.036


def tail(path):
    return soundfile.info(path).duration - sounds(path)[-1, 1]


def test_the_last_chapter_ends_as_the_others_do(tts):
    Path("a.md").write_text("# One\n\nIt began.\n\n# Two\n\nIt ended.")
    for output, *flags in (["all/"], ["a.wav"], ["first/", "--chapters", "1"]):
        assert tts("synth", "-e", "tone", "-f", "a.md", "--format", "wav", "-o", output, *flags).status == 0
    assert [tail(path) for path in Path().rglob("*.wav")] == pytest.approx([1.56] * 4, abs=0.01)


def test_a_remark_and_live_speech_have_no_tail(tts):
    tts("synth", "-e", "tone", "--input-format", "markdown", "# Note\n\nDinner.", "-o", "a.wav")
    live = tts("synth", "-e", "tone", "Chapter 1\n\nIt began.\n\nChapter 2\n\nIt ended.", "-o", "-")
    Path("b.wav").write_bytes(live.stdout)
    assert tail("a.wav") < 0.1 and tail("b.wav") < 0.1


def test_cues_start_on_time_are_squeezed_and_an_overrun_is_reported(tts):
    times = [
        ("01,000", "03,000", "A short one."),
        ("04,000", "04,800", "This lasts a second."),
        ("06,000", "06,500", "This one is far too long to fit."),
    ]
    Path("a.srt").write_text("".join(f"1\n00:00:{a} --> 00:00:{b}\n{text}\n\n" for a, b, text in times))
    result = tts("synth", "-e", "tone", "-f", "a.srt", "-o", "a.wav")
    spans = sounds("a.wav")
    assert spans[:, 0] == pytest.approx([1, 4, 6], abs=0.02) and spans[1, 1] <= 4.82
    assert result.status == 0 and result.err.count("does not fit") == 1 and "00:00:06" in result.err


def test_subtitles_show_the_written_text_as_text(tts):
    tts("synth", "-e", "tone", "It is $5. Then 1 < 2 --> yes.", "-o", "a.wav", "--subtitles", "a.vtt")
    times, texts = cues("a.vtt")
    assert texts == ["It is $5.", "Then 1 &lt; 2 --&gt; yes."] and times == pytest.approx(
        sounds("a.wav"), abs=0.05
    )


def long_text(count):
    people = "The farmer|My sister|Our teacher|The captain|A stranger|The doctor|His mother|"
    people += "The student|Her father|The driver"
    deeds = "opened the wooden box|carried a heavy basket|painted the garden fence|"
    deeds += "washed the dirty windows|found a silver ring"
    times = "early in the morning|just before dinner|on a cold winter night|during the summer holiday"
    return [
        " ".join(parts[::-1]) + "."
        for parts in product(*(each.split("|") for each in (times, deeds, people)))
    ][:count]


@pytest.mark.parametrize(
    "text",
    [
        pytest.param(SENTENCES[:8], marks=pytest.mark.slow),
        pytest.param(long_text(180), marks=pytest.mark.full),
    ],
    ids=["short", "ten minutes"],
)
def test_whisper_hears_each_sentence_once_where_its_subtitle_is(tts, piper, text):
    assert (
        tts(
            "synth", "-e", "piper", "\n\n".join(text), "--seed", 1, "-o", "a.wav", "--subtitles", "a.srt"
        ).status
        == 0
    )
    (samples, rate), spans, (times, texts) = (
        soundfile.read("a.wav"),
        sounds("a.wav", 0.7, 0.004),
        cues("a.srt"),
    )
    assert texts == text and len(spans) == len(text) and (len(text) < 100 or len(samples) > 600 * rate)
    heard = hear([samples[max(0, round((a - 0.1) * rate)) : round((b + 0.1) * rate)] for a, b in spans], rate)
    errors = [word_errors([one], [other]) for one, other in zip(text, heard, strict=True)]
    print(
        f"{len(samples) / rate:.0f} s, word errors {np.mean(errors):.3f},",
        f"subtitles within {np.abs(times - spans).max():.3f} s",
    )
    assert max(errors) < 0.35 and np.mean(errors) < 0.05 and np.abs(times - spans).max() <= 0.1


@pytest.mark.parametrize("target", [-16, -30])
@pytest.mark.needs("ffmpeg")
def test_loudness_is_what_ffmpeg_measures(tts, piper, target):
    tts("synth", "-e", "piper", " ".join(SENTENCES[:3]), "--seed", 1, "--loudness", target, "-o", "a.wav")
    report = subprocess.run(
        "ffmpeg -i a.wav -af ebur128 -f null -".split(), capture_output=True, text=True
    ).stderr
    assert float(re.findall(r"I:\s+(\S+) LUFS", report)[-1]) == pytest.approx(target, abs=0.5)
    assert np.abs(soundfile.read("a.wav")[0]).max() < 0.95


@pytest.mark.needs("ffmpeg", "ffprobe")
def test_a_book_becomes_chapter_marks_or_a_file_a_chapter(tts):
    write_epub("a.epub", ["<h1>Start; a=b</h1><p>It begins here.</p>", "<h1>../End</h1><p>It ends here.</p>"])
    assert tts("synth", "-e", "tone", "-f", "a.epub", "-o", "a.m4b").status == 0
    probe = json.loads(
        subprocess.check_output("ffprobe -v 0 -of json -show_chapters -show_format a.m4b".split())
    )
    assert [chapter["tags"]["title"] for chapter in probe["chapters"]] == ["Start; a=b", "../End"]
    assert probe["format"]["tags"]["title"] == "A Book"
    assert tts("synth", "-e", "tone", "-f", "a.epub", "-o", "book/").status == 0
    assert sorted(os.listdir("book")) == ["001-Start-a-b.wav", "002-End.wav"]
    assert float(probe["chapters"][1]["start_time"]) == pytest.approx(
        soundfile.info("book/001-Start-a-b.wav").duration, abs=0.01
    )


def test_a_wav_past_4_gib_keeps_its_length():
    with open("a.wav", "wb") as file:
        file.write(wav.header(24_000, "s16", 5 * 2**30))
        file.truncate(44 + 5 * 2**30)  # sparse
    assert soundfile.info("a.wav").frames == (5 * 2**30 - 36) // 2


def test_chapters_left_by_a_longer_book_are_named(tts):
    command = "synth", "-e", "tone", "--input-format", "markdown", "-o", "book/"
    assert "also holds" not in tts(*command, "# One\n\nIt begins.\n\n# Two\n\nIt ends.").err
    Path("book/notes.wav").touch()
    assert tts(*command, "# One\n\nIt is all here.").err.endswith("delete them: 002-Two.wav\n")
