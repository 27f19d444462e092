import zipfile
from itertools import pairwise
from pathlib import Path

import pysubs2
import pytest
import soundfile

from tests.support.beeps import decoded

pytestmark = pytest.mark.usefixtures("beeps")
SAY = "synth", "-e", "beeps"
BOOK = "# One\n\nIt was a calm day.\n\n# Two\n\nThen the wind rose.\n"
TEXT = "We sailed out of the harbour, and nobody knew — not then — where we meant to go."


def starts(path):
    return [word.start for word in decoded(soundfile.read(path, dtype="float32")[0])]


@pytest.mark.parametrize(
    ("given", "made"),
    [("srt", "book/*.srt"), (".vtt", "book/*.vtt"), ("ASS", "book/*.ass"), ("subs/", "subs/*.srt")],
)
def test_each_chapter_of_a_folder_has_its_own_timed_from_its_start(tts, given, made):
    Path("book.md").write_text(BOOK)
    done = tts(*SAY, "-f", "book.md", "-o", "book/", "--subtitles", given, "--json")
    paths = sorted(Path().glob(made))
    assert [path.stem for path in paths] == ["001-One", "002-Two"] and done.rows[0]["notices"] == []
    for path, texts in zip(
        paths, (["One", "It was a calm day."], ["Two", "Then the wind rose."]), strict=True
    ):
        cues = pysubs2.load(path)
        assert [cue.plaintext for cue in cues] == texts
        assert [cue.start / 1000 for cue in cues] == pytest.approx(
            starts(f"book/{path.stem}.wav")[:2], abs=0.02
        )


def test_a_name_that_chapters_cannot_take_is_told(tts):
    done = tts(*SAY, "Hi.", "-o", "book/", "--subtitles", "all.srt")
    assert "in place of all.srt" in done.err and Path("book/001-Opening.srt").exists()
    assert tts(*SAY, "Hi.", "-o", "book/", "--subtitles", "a.txt").fails(2, "srt, vtt, ass or a folder/")
    assert tts(*SAY, "-f", "book/001-Opening.srt", "-o", "book/", "--subtitles", "srt").fails(
        2, "also an input"
    )


def test_a_chapters_subtitles_share_its_fate(tts):
    Path("book.md").write_text("# One\n\nA mute one.\n\n# Two\n\nAll is well.\n")
    assert tts("synth", "-e", "tone", "-f", "book.md", "-o", "book/", "--subtitles", "srt").status == 1
    assert sorted(path.name for path in Path("book").iterdir()) == ["002-Two.srt", "002-Two.wav"]
    assert Path("book.partial/incomplete-001-One.srt").exists()


@pytest.mark.parametrize(("most", "name"), [(1, "a.srt"), (2, "a.vtt"), (3, "a.ass"), (5, "a.srt")])
def test_a_cue_has_at_most_so_many_words_and_starts_with_its_first(tts, most, name):
    assert tts(*SAY, TEXT, "-o", "a.wav", "--subtitles", name, "--caption-words", most).status == 0
    cues = pysubs2.load(name)
    assert " ".join(cue.plaintext for cue in cues) == TEXT
    assert all(len(cue.plaintext.split()) <= most and cue.start < cue.end for cue in cues)
    assert all(a.end == b.start for a, b in pairwise(cues)) and len(cues) <= len(TEXT.split()) / most + 3
    heard = iter(starts("a.wav"))
    for cue in cues:
        times = [next(heard) for _ in cue.plaintext.split()]
        assert cue.plaintext[0] == "—" or cue.start / 1000 == pytest.approx(times[0], abs=0.03)
    assert any(cue.plaintext.endswith("harbour,") for cue in cues)


def test_caption_words_needs_subtitles_and_a_number(tts, monkeypatch):
    assert tts(*SAY, "Hi.", "-o", "a.wav", "--caption-words", 3).fails(2, "--subtitles")
    assert tts(*SAY, "Hi.", "-o", "a.wav", "--subtitles", "a.srt", "--caption-words", 0).fails(
        2, "--caption-words"
    )
    monkeypatch.setenv("TTS_CAPTION_WORDS", "3")
    assert tts(*SAY, "Hi.", "-o", "a.wav").status == 0


def test_a_characters_name_is_not_added_to_a_novels_subtitles_or_pages(tts):
    text = 'It was late. "Hold the rail," said Ann.'
    flags = "-e", "tone", "--dialogue-voice", "javert", "--cast", "Ann=shrill"
    assert tts("synth", text, *flags, "-o", "a.epub").status == 0
    assert tts("synth", text, *flags, "-o", "a.wav", "--subtitles", "a.srt").status == 0
    assert tts("synth", text, *flags, "-o", "a.wav", "--subtitles", "a.vtt").status == 0
    page = zipfile.ZipFile("a.epub").read("EPUB/chapter-001.xhtml").decode()
    assert "Hold the rail" in page and page.count("<p") == 1
    assert "Ann:" not in page + Path("a.srt").read_text() and "<v Ann>" in Path("a.vtt").read_text()
