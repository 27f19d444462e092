import random
from dataclasses import replace
from pathlib import Path

import pytest
import soundfile

from tests.support.tone import said
from tts_cli.config.settings import Settings
from tts_cli.models.fetch import Fetcher
from tts_cli.models.store import ModelStore
from tts_cli.pipeline.job import Job, Seek
from tts_cli.pipeline.runner import Runner
from tts_cli.text.sources import from_text
from tts_cli.warm import process as warm_process

LONG = "This one runs on and on, with one clause after another, until it has to be cut, and only then names the whale."
TEXT = f"Call me early. Some years ago it rained.\n\n{LONG} The end."
BITS = [
    "One. ",
    "It is 5%. ",
    "Dr. No\n",
    "\n",
    "\n \n",
    "\n\n# Title\n\n",
    "[voice:shrill]",
    "[voice:hum]",
    "% ",
    LONG,
]


@pytest.mark.parametrize("seed", range(12))
def test_a_run_from_any_segment_gives_the_captions_that_a_whole_run_gives(seed):
    chance = random.Random(seed)
    text = "Start. " + "".join(chance.choices(BITS, k=40))
    cuts = sorted(chance.sample(range(len(text)), 30))
    pieces = [text[start:end] for start, end in zip([0, *cuts], [*cuts, None], strict=True)]

    def segments(seek):
        source = from_text(iter(pieces) if seed % 2 else text, "markdown" if seed % 3 else "text")
        job = Job(Settings.of({"engine": "tone"}), source)
        return list(Runner(job, ModelStore(), Fetcher()).segments(replace(job, seek=seek)))

    whole = segments(None)
    assert len({caption.paragraph for caption in whole}) > 2
    for caption in chance.sample(whole, 4):
        assert segments(Seek(index=caption.index, paragraph=caption.paragraph)) == whole[caption.index :]


@pytest.mark.parametrize("flags", [(), ("--keep-warm", "1m")])
def test_from_starts_at_the_sentence_and_makes_nothing_before_it(shell, tone_log, flags):
    try:
        done = shell("synth", "-e", "tone", TEXT, "--from", "THE WHALE", "-o", "a.wav", "--events", *flags)
    finally:
        warm_process.stop()
    segments = [row for row in done.rows if row["event"] == "segment"]
    assert " ".join(said(tone_log)) == f"{LONG} The end."
    assert [row["index"] for row in segments] == [2, 3, 4] and segments[0]["start"] == 0


def test_from_works_on_a_pipe_and_in_a_dry_run(shell):
    done = shell("synth", "-e", "tone", "--from", "rained", "--dry-run", stdin=TEXT.encode())
    assert done.out.startswith("Some years ago it rained.\n")


def test_from_does_not_wait_for_a_late_subtitle(tts):
    Path("a.srt").write_text(
        "1\n00:00:01,000 --> 00:00:02,000\nOne.\n\n2\n00:10:00,000 --> 00:10:02,000\nTwo.\n"
    )
    assert tts("synth", "-e", "tone", "-f", "a.srt", "--from", "two", "-o", "a.wav").status == 0
    assert soundfile.info("a.wav").duration == pytest.approx(2, abs=0.1)


def test_a_designed_voice_is_the_same_after_a_seek(tts, tiny_qwen3):
    text = "\n\n".join(f"{LONG[:-1]} and {LONG[:-1]} called {name}." for name in ("Ada", "Bob", "Cy"))
    flags = "-m", tiny_qwen3 / "1.7B-VoiceDesign", "--instruct", "Old.", "--seed", 1, "--set", "frames=14"
    assert tts("synth", text + "\n\nThat is all.", *flags, "-o", "whole.wav").status == 0
    assert tts("synth", text + "\n\nThat is all.", *flags, "--from", "is all", "-o", "end.wav").status == 0
    whole, end = (soundfile.read(name)[0] for name in ("whole.wav", "end.wav"))
    assert end.any() and len(end) < len(whole) / 3 and (whole[-len(end) :] == end).all()


def test_what_cannot_be_honoured_is_refused(tts):
    assert tts("synth", "-e", "tone", TEXT, "--from", "kraken", "-o", "a.wav").fails(2, "--from", "kraken")
    assert tts("speak", "-e", "tone", TEXT, "--from", "end", "--verbatim").fails(2, "--from", "--verbatim")
    assert tts("speak", "-e", "tone", TEXT, "--resume").fails(2, "--resume", "-f FILE")
    assert tts("speak", "-e", "tone", "-f", "absent.txt", "--resume").fails(2, "Cannot read absent.txt")
    assert tts("speak", "-e", "tone", "-f", "a.txt", "--resume", "--from", "end").fails(
        2, "--resume", "--from"
    )


def test_from_spoils_neither_a_long_recording_nor_the_kept_takes(tts):
    text = " ".join(f"This is sentence {number} of a long book." for number in range(40))
    flags = "synth", "-e", "tone", text, "-o", "book.wav", "--json"
    assert tts(*flags, "--keep").status == 0
    assert tts(*flags, "--from", "sentence 3").fails(2, "--from", "book.wav")
    Path("book.wav").unlink()
    assert tts(*flags, "--from", "sentence 3").rows[0]["dropped"] == 0
    assert tts(*flags).rows[0]["made"] == 0
