"""Flags that are given more than once."""

from pathlib import Path

import pytest
import soundfile

from tests.tts_cli.text.marked import cues


@pytest.fixture(autouse=True)
def files(home, monkeypatch):
    monkeypatch.setenv("TTS_ENGINE", "tone")
    Path("a.md").write_text("# Ebb\n\nThe *sea* left.\n\n# Flood\n\nIt came back")
    Path("b.txt").write_text("Then night fell.")
    Path("c.html").write_text(
        '<html lang="de"><h1>Nacht</h1><p>Es sind 2 Sterne.</p><h1>Tag</h1><p>Hell.</p>'
    )


def test_files_add_up_in_order_each_in_its_own_format_and_language(tts):
    rows = tts("synth", "-f", "b.txt", "-f", "c.html", "-f", "a.md", "--dry-run", "--json").rows
    assert [(row["chapter"], row["lang"], row["spoken"]) for row in rows] == [
        (1, "en", "Then night fell."),
        (2, "de", "Nacht"),
        (2, "de", "Es sind zwei Sterne."),
        (3, "de", "Tag"),
        (3, "de", "Hell."),
        (4, "en", "Ebb"),
        (4, "en", "The sea left."),
        (5, "en", "Flood"),
        (5, "en", "It came back"),
    ]


def test_chapters_add_up_and_are_numbered_through_the_files(tts, spoken):
    listed = tts("chapters", "a.md", "b.txt", "--json").rows
    assert [(row["number"], row["title"]) for row in listed] == [(1, "Ebb"), (2, "Flood"), (3, "b")]
    both = "-f", "a.md", "-f", "b.txt"
    assert spoken(*both, "--chapters", 3, "--chapters", 1) == ["Ebb", "The sea left.", "Then night fell."]
    assert tts("synth", *both, "--chapters", 4, "--dry-run").fails(2, "no chapter 4")


def test_a_voice_does_not_outlast_its_file(tts):
    Path("tag.txt").write_text("[voice:shrill] High.")
    rows = tts("synth", "-f", "tag.txt", "-f", "b.txt", "--dry-run", "--json").rows
    assert [row["voice"] for row in rows] == ["shrill", "hum"]


def test_stdin_may_be_among_the_files(shell):
    done = shell("synth", "-f", "b.txt", "-f", "-", "-f", "b.txt", "--dry-run", stdin=b"Piped")
    assert done.out.splitlines() == ["Then night fell.", "Piped", "Then night fell."]


def test_subtitles_follow_each_other_in_time(tts):
    Path("a.srt").write_text(cues("One.", "Two."))
    assert tts("synth", "-f", "a.srt", "-f", "a.srt", "-o", "a.wav").status == 0
    assert soundfile.info("a.wav").duration == pytest.approx(4, abs=0.05)


@pytest.mark.parametrize(
    ("name", "content", "mention"),
    [
        ("d.txt", None, "Cannot read d.txt"),
        ("d.txt", "...", "d.txt has no words"),
        ("d.srt", cues("A."), "timed"),
    ],
)
def test_a_later_file_is_checked_before_anything_is_spoken(tts, name, content, mention):
    if content:
        Path(name).write_text(content)
    assert tts("synth", "-f", "b.txt", "-f", name, "-o", "a.wav").fails(2, mention)


def test_no_output_replaces_any_of_the_inputs(tts):
    Path("words.wav").write_text("a = b")
    for flags in (
        ("-f", "words.wav", "-f", "b.txt"),
        ("Hi.", "--lexicon", "words.wav", "--lexicon", "b.txt"),
    ):
        assert tts("synth", *flags, "-o", "words.wav").fails(2, "also an input")


def test_lexicons_add_up_and_the_later_reading_stands(spoken, home):
    Path("one").write_text("sea = ocean\nleft = went")
    Path("two").write_text("left = departed")
    assert spoken("The sea left.", "--lexicon", "one", "--lexicon", "two") == ["The ocean departed."]
    (home / "config.toml").write_text('lexicon = ["two", "one"]')
    assert spoken("The sea left.") == ["The ocean went."]


@pytest.mark.parametrize(
    "line",
    [
        "synth Hi. -o a.wav -o b.wav",
        "speak Hi. -o a.wav --output b.wav",
        "synth Hi. -o c.wav --subtitles a.srt --subtitles b.vtt",
        "synth Hi. -o c.wav --timings a.jsonl --timings b.jsonl",
        "batch b.txt -o a -o b",
        "batch b.txt -o c --join a.wav --join b.wav",
        "batch b.txt -o c --manifest a.csv --manifest b.csv",
        "batch b.txt -o c --text-column 1 --text-column 2",
        "voices try hum -o a -o b",
    ],
)
def test_a_second_output_is_refused(tts, line):
    before = set(Path().iterdir())
    assert tts(*line.split()).fails(2, "is given twice") and set(Path().iterdir()) == before
