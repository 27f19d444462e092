import os
import subprocess
from contextlib import suppress
from pathlib import Path

import pytest
import soundfile

from tests.support.books import write_epub
from tests.support.hearing import SENTENCES

PAGES = [
    '<section epub:type="imprint">Set by us.</section>',
    "<h1>Ebb</h1><p>It begins here.</p>",
    "<h1>Flood</h1><p>It ends here, at last.</p>",
]


def test_a_books_chapters_are_listed(tts):
    write_epub("a.epub", PAGES)
    rows = tts("chapters", "a.epub", "--json").rows
    assert list(rows[0]) == ["number", "title", "words", "seconds", "included"]
    assert [(row["number"], row["title"], row["words"], row["included"]) for row in rows] == [
        (1, "Imprint", 3, False),
        (2, "Ebb", 4, True),
        (3, "Flood", 6, True),
    ]
    assert tts("chapters", "a.epub").out.splitlines()[1].split()[-2:] == ["no", "Imprint"]
    assert all(row["included"] for row in tts("chapters", "a.epub", "--json", "--everything").rows)
    faster = tts("chapters", "a.epub", "--json", "--speed", "2").rows
    assert faster[2]["seconds"] == pytest.approx(rows[2]["seconds"] / 2, abs=0.1)


def test_a_text_with_no_chapters_is_one(tts):
    Path("a.srt").write_text("1\n00:10:00,000 --> 00:10:02,000\nHello.\n")
    (row,) = tts("chapters", "a.srt", "--json").rows
    assert (row["title"], row["seconds"]) == ("Opening", pytest.approx(602, abs=2))


def test_chosen_chapters_are_spoken_under_their_numbers(tts):
    write_epub("a.epub", PAGES)
    command = "synth", "-e", "tone", "-f", "a.epub"
    rows = tts(*command, "--chapters", "3,1", "--dry-run", "--json").rows
    assert [(row["chapter"], row["written"]) for row in rows] == [
        (1, "Set by us."),
        (3, "Flood"),
        (3, "It ends here, at last."),
    ]
    assert tts(*command, "--chapters", "4", "-o", "a.wav").fails(2, "no chapter 4", "last is 3")
    assert tts(*command, "--chapters", "1", "--verbatim", "-o", "a.wav").fails(2, "--verbatim")


def test_a_long_run_says_how_long_it_will_be_and_a_short_one_does_not(tts):
    Path("a.txt").write_text("Well.\n\n" * 150 + "[pause:60] " * 5 + "Done.")
    command = "synth", "-e", "tone", "-f", "a.txt", "-o", "a.wav"
    assert "about 8 min of audio" in tts(*command).err
    assert "of audio" not in tts(*command, "--quiet").err
    Path("a.txt").write_text("Well.\n\n" * 150)
    assert "of audio" not in tts(*command).err


@pytest.mark.slow
def test_the_estimate_is_near_real_speech_and_the_bar_names_the_chapter(tts, shell, piper):
    Path("a.md").write_text(f"# Ebb\n\n{' '.join(SENTENCES[:10])}\n\n# Flood\n\n{' '.join(SENTENCES[10:])}")
    screen, terminal = os.openpty()
    subprocess.run(["stty", "cols", "100", "rows", "30"], stdin=terminal, check=True)
    process = shell.start("synth", "-e", "piper", "-f", "a.md", "-o", "parts/", stderr=terminal)
    os.close(terminal)
    shown = b""
    with suppress(OSError):  # how Linux says that the other end has closed
        while block := os.read(screen, 4096):
            shown += block
    assert process.wait() == 0
    assert b"[2] Flood" in shown and b"left" in shown
    made = [soundfile.info(path).duration for path in sorted(Path("parts").iterdir())]
    assert [row["seconds"] for row in tts("chapters", "a.md", "--json").rows] == pytest.approx(made, rel=0.25)
