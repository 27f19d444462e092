import sys
from pathlib import Path

import numpy as np
import pytest

STORY = """Zorbek met Quillith. ZORBEK’s unhurriedly coloured lamplighters saw Zorbek and a frumious dog.

Then Mary told Siobhan of [Xandu](/ˈzændu/), at https://zzqx.example.org/qqzz today."""


@pytest.fixture
def story(piper):
    Path("story.txt").write_text(STORY, "utf-8")
    return "words", "story.txt", "-e", "piper"


def listed(result):
    assert result.status == 0, result.err
    return [row["word"] for row in result.rows]


def test_unknown_words_come_commonest_first_with_phonemes_and_context(tts, story):
    done = tts(*story, "--json")
    assert listed(done)[:3] == ["Zorbek", "Quillith", "frumious"]
    assert not {"Mary", "Xandu", "coloured", "unhurriedly", "lamplighters"} & set(listed(done))
    first = done.rows[0]
    assert (first["count"], first["phonemes"]) == (3, "zˈɔːbɛk") and "saw Zorbek and" in first["context"]


def test_a_name_in_the_dictionary_is_listed_only_if_the_voice_says_it_otherwise(tts, story):
    Path("story.txt").write_text("Niamh met Nguyen and Robert. Either one. Often.")
    assert listed(tts(*story, "--json")) == ["Niamh", "Nguyen"]


def test_words_in_the_lexicon_are_left_out(tts, story):
    Path("names.txt").write_text("Zorbek = Zor beck\nmet Quillith = x")
    assert listed(tts(*story, "--json", "--lexicon", "names.txt"))[0] == "frumious"


def test_a_terminal_gets_a_screenful_and_a_pipe_gets_all(tts, story, monkeypatch):
    Path("story.txt").write_text(" ".join(f"and then came Zq{a}{b}x" for a in "aeiou" for b in "bcdfgh"))
    assert len(tts(*story).out.splitlines()) == 31
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("COLUMNS", "70")
    done = tts(*story)
    lines = done.out.splitlines()
    assert len(lines) == 21 and max(map(len, lines)) <= 70 and "10 more" in done.err
    assert all(line.count(line.split()[0]) == 2 for line in lines[1:])
    assert len(tts(*story, "--all").out.splitlines()) == 31


def test_the_lexicon_changes_nothing_until_a_line_is_taken_up(tts, spoken, story):
    assert tts(*story, "-o", "names.txt").stdout == b""
    speak = "-f", "story.txt", "-e", "piper"
    assert spoken(*speak, "--lexicon", "names.txt") == spoken(*speak)
    path = Path("names.txt")
    path.write_text(path.read_text("utf-8").replace("# Zorbek =", "Zorbek ="), "utf-8")
    assert " ".join(spoken(*speak, "--lexicon", "names.txt")).count("(/zˈɔːbɛk/)") == 3


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_existing_lexicon_keeps_its_lines_and_gains_each_word_once(tts, story, encoding):
    own = "# Mine\r\nZorbek = Zörbeck"
    path = Path("names.txt")
    path.write_bytes(own.encode(encoding))
    tts(*story, "-o", path)
    text = path.read_bytes().decode("utf-8-sig")
    assert text.startswith(f"{own}\r\n") and text.count("Zorbek =") == text.count("Quillith =") == 1
    assert "Added 0 words" in tts(*story, "-o", path).err and path.read_bytes().decode("utf-8-sig") == text


def test_a_file_that_is_no_lexicon_is_left_alone(tts, story):
    assert tts(*story, "-o", "story.txt").fails(2, "Line 1 of -o story.txt")
    assert Path("story.txt").read_text("utf-8") == STORY
    assert tts(*story, "-o", "no/names.txt").fails(2, "Cannot write")


def test_it_says_what_it_cannot_do_for_an_engine_or_a_language(tts, story, kokoro):
    done = tts(*story, "-e", "tone", "--json")
    assert done.rows[0]["phonemes"] is None and "no phonemes to show" in done.err
    Path("story.txt").write_text("Hier, le cheval d'Artagnan a vu Porthos. Puis il est parti.")
    done = tts("words", "story.txt", "-m", kokoro, "-l", "fr", "--json")
    assert listed(done) == ["Artagnan", "Porthos"] and "no dictionary of French" in done.err


@pytest.mark.slow
def test_each_word_can_be_played(shell, story, recording):
    Path("story.txt").write_text("Ask Zorbek and Quillith.")
    done = shell(*story, "--play")
    assert [line.split()[0] for line in done.out.splitlines()] == ["Zorbek", "Quillith"], done.err
    assert np.abs(recording()).max() > 0.05
