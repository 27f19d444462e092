"""Finished work is not lost to a slip of the hand, nor shown to others on its way."""

import os
import shutil
import stat
from pathlib import Path

import pytest
import soundfile

import tts_cli
from tests.support.outside import ROOT
from tests.support.tone import ToneSynthesizer, said

CHAPTERS = [
    " ".join(f"This is line {line} of the chapter {name}." for line in "abcdefghijklmn") for name in "wxyz"
]
BOOK = "synth", "-f", "book.md", "-e", "tone"


@pytest.fixture(autouse=True)
def book(home):
    Path("book.md").write_text("".join(f"# Part\n\n{text}\n\n" for text in CHAPTERS))


@pytest.mark.parametrize(
    "name", ["a.wav", "a.mp3", "a.opus", "a.pcm", pytest.param("a.m4b", marks=pytest.mark.needs("ffmpeg"))]
)
def test_a_preview_does_not_replace_a_long_recording(tts, name):
    assert tts(*BOOK, "-o", name).status == 0
    finished = Path(name).read_bytes()
    assert tts(*BOOK, "-o", name, "--preview", 3).fails(2, "--preview would replace", name, "another name")
    with pytest.raises(tts_cli.RequestError, match="would replace"):
        tts_cli.synthesize_to_file("Hi.", name, engine="tone", preview=3)
    assert Path(name).read_bytes() == finished


def test_a_preview_replaces_another_but_not_a_folders_chapters(tts):
    assert [tts(*BOOK, "-o", "a.wav", "--preview", seconds).status for seconds in (50, 3)] == [0, 0]
    assert soundfile.info("a.wav").duration == 3
    assert tts(*BOOK, "-o", "out/", "--preview", 3).status == tts(*BOOK, "-o", "out/").status == 0
    assert tts(*BOOK, "-o", "out/", "--preview", 3).fails(2, "finished chapter")


@pytest.fixture
def interrupted(tts, tone_log, monkeypatch):
    """Runs a command until it comes to the last chapter's last line."""
    stream = ToneSynthesizer.stream

    def stopping(self, segment, voice, sampling):
        if "line n of the chapter z" in segment.spoken:
            raise KeyboardInterrupt
        return stream(self, segment, voice, sampling)

    def run(*flags):
        with monkeypatch.context() as patch:
            patch.setattr(ToneSynthesizer, "stream", stopping)
            assert tts(*BOOK, "-o", "a.wav", *flags).status == 130
        tone_log.unlink()

    return run


@pytest.mark.parametrize(
    "slip",
    [
        (*BOOK, "--chapters", 2, "--resume"),
        (*BOOK, "--chapters", "1-3", "--resume"),
        (*BOOK, "--chapters", 2, "--seed", 5),
        ("synth", "A test.", "-e", "tone"),
    ],
)
def test_a_shorter_run_keeps_the_unfinished_books_takes(tts, tone_log, interrupted, slip):
    interrupted()
    done = tts(*slip, "-o", "a.wav")
    assert done.status == 0 and "Keeping a.wav.partial" in done.err
    tone_log.unlink(missing_ok=True)
    assert tts(*BOOK, "-o", "a.wav", "--resume").status == 0
    assert said(tone_log) == ["This is line n of the chapter z."] and not Path("a.wav.partial").exists()


def test_a_run_of_some_chapters_clears_its_own_takes(tts, interrupted):
    interrupted("--chapters", "3-4")
    assert tts(*BOOK, "-o", "a.wav", "--chapters", "3-4", "--resume").status == 0
    assert not Path("a.wav.partial").exists()


def test_a_stored_folder_that_names_its_chapters_opens_whole(tts, tone_log):
    shutil.copytree(ROOT / "tests/formats/checkpoint-v1-chapters", "a.wav.partial")
    done = tts("synth", "Hi.", "-e", "tone", "--chapters", 1, "--resume", "-o", "a.wav", "--json")
    assert done.rows[0]["seed"] == 7 and not said(tone_log) and not Path("a.wav.partial").exists()


def test_resume_says_when_nothing_is_stored(tts, interrupted):
    assert (
        "Nothing is stored in b.wav.partial"
        in tts("synth", "Hi.", "-e", "tone", "-o", "b.wav", "--resume", "-q").err
    )
    interrupted()
    assert "Nothing is stored" not in tts(*BOOK, "-o", "a.wav", "--resume").err


def mode(path):
    return stat.S_IMODE(os.stat(path).st_mode)


@pytest.mark.posix("modes")
def test_others_can_read_neither_the_draft_nor_the_takes(tts):
    seen = set()

    def look(progress):
        seen.update((path.suffix, mode(path) & 0o77) for path in Path().iterdir() if path.name != "book.md")

    Path("a.wav").touch(0o600)
    tts_cli.synthesize_to_file(Path("book.md"), "a.wav", engine="tone", progress=look)
    assert seen == {(".wav", 0), (".tmp", 0), (".partial", 0)} and mode("a.wav") == 0o600
    assert tts("synth", "Hi.", "-e", "tone", "-o", "new.wav").status == 0 and mode("new.wav") == mode(
        "book.md"
    )


@pytest.mark.parametrize(
    ("name", "part"),
    [
        ("a.wav", "4"),
        ("a.mp3", "1-3"),
        ("a.flac", "2-"),
        pytest.param("a.m4b", "1-3", marks=pytest.mark.needs("ffmpeg")),
    ],
)
def test_some_chapters_do_not_replace_the_whole_book(tts, name, part):
    Path("book.md").write_text("# Part\n\nHi. [pause:40] Bye.\n\n" * 4)
    command = *BOOK, "--sample-rate", 8000, "-o", name
    assert tts(*command).status == 0
    finished = Path(name).read_bytes()
    assert tts(*command, "--chapters", part).fails(
        2, f"--chapters {part} would replace {name}", "another name"
    )
    assert Path(name).read_bytes() == finished and tts(*command, "--chapters", "1-").status == 0
    os.remove(name)
    assert [tts(*command, "--chapters", part).status for _ in range(2)] == [0, 0]


@pytest.mark.skipif(os.name != "nt", reason="only Windows keeps a file that is open from being replaced")
def test_a_recording_that_a_player_has_open_is_kept_and_the_cause_is_named(tts):
    Path("a.wav").write_text("old")
    with open("a.wav") as playing:
        assert tts("synth", "Hi.", "-e", "tone", "-o", "a.wav").fails(1, "a.wav: another program has it open")
        assert playing.read() == "old"
