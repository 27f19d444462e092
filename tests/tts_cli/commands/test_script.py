"""`tts script`, and speaking what it writes."""

import random
import re
from pathlib import Path

import pytest

import tts_cli
from tests.tts_cli.text.marked import cues, cut, merged
from tts_cli.text import play, readers
from tts_cli.text.marks import Chapter, Metadata, VoiceChange
from tts_cli.text.passes.labels import Dialogue

SAMPLE = Path(__file__).parents[2] / "formats" / "script-v1.txt"
BOOK = """# One

It was late. "Stop!" said Captain Ann. "Who is
there?"

"Me," said Bob.

"Who?"

* * *

They left. [pause:2] It rained.

# Two

The so-called "end."
"""
VOICES = "-v", "hum", "--dialogue-voice", "tone:javert", "--cast", "Ann=shrill"


@pytest.fixture
def book():
    Path("book.md").write_text(BOOK)
    return "book.md"


@pytest.fixture
def said(tts):
    def rows(*arguments):
        result = tts("synth", "--dry-run", "--json", *arguments)
        assert result.status == 0, result.err
        return [(row["voice"], row["written"]) for row in result.rows]

    return rows


def test_a_script_names_each_speaker_and_keeps_chapters_and_scenes(tts, book):
    assert tts("script", book).out.split("\n\n") == [
        "[tts script 1]",
        "# One",
        "NARRATOR: One",
        'NARRATOR: It was late.\nCAPTAIN ANN: "Stop!"\nNARRATOR: said Captain Ann.\nCAPTAIN ANN: "Who is there?"',
        'BOB: "Me,"\nNARRATOR: said Bob.',
        'DIALOGUE: "Who?"',
        "* * *",
        "NARRATOR: They left. [pause:2] It rained.",
        "# Two",
        "NARRATOR: Two",
        'NARRATOR: The so-called "end."\n',
    ]
    assert '\nANN: "Stop!"' in tts("script", book, "--cast", "Ann=shrill").out


@pytest.mark.parametrize("name", ["script.txt", "script.md", "script"])
def test_a_script_sounds_as_its_book_does(tts, book, name):
    assert tts("script", book, "-o", name).status == 0
    for source in (book, name):
        result = tts("synth", "-f", source, *VOICES, "--seed", "1", "-o", f"{source}.wav")
        assert result.status == 0
    assert "dialogue voice speaks for BOB" in result.err
    assert Path(f"{book}.wav").read_bytes() == Path(f"{name}.wav").read_bytes()
    assert [row["title"] for row in tts("chapters", name, "--json").rows] == ["One", "Two"]


def test_corrections_are_obeyed(tts, book, said):
    text = tts("script", book).out.replace("DIALOGUE:", "Ann:").replace("BOB:", "narrator:")
    Path("a.txt").write_text("\ufeff" + text + "and so: no label\n", newline="\r\n")
    rows = said("-f", "a.txt", *VOICES)
    assert {("shrill", '"Who?"'), ("hum", '"Me," said Bob.'), ("hum", "and so: no label")} <= set(rows)


def test_with_no_voices_the_narrator_says_it_all_and_no_label(tts, book, spoken):
    tts("script", book, "-o", "a.txt")
    assert spoken("-e", "tone", "-f", "a.txt") == spoken("-e", "tone", "-f", book)
    assert "narrator speaks for CAPTAIN ANN, BOB, DIALOGUE" in tts("synth", "--dry-run", "-f", "a.txt").err


def test_a_file_that_exists_is_never_replaced(tts, book):
    Path("a.txt").write_text("corrected")
    assert tts("script", book, "-o", "a.txt").fails(2, "a.txt exists", "new name")
    assert tts("script", book, "-o", book).fails(2, "exists")
    assert Path("a.txt").read_text() == "corrected" and Path(book).read_text() == BOOK


@pytest.mark.parametrize(
    ("flags", "mention"),
    [
        ("-o a.mp3", "a.txt"),
        ("-o a.epub", "a.txt"),
        ("-o .", "script.txt"),
        ("-o no/a.txt", "Cannot write"),
        ("--json", "--dry-run"),
    ],
)
def test_a_wrong_output_is_refused(tts, book, flags, mention):
    assert tts("script", book, *flags.split()).fails(2, mention)


def test_what_a_script_cannot_keep_is_told(tts):
    Path("a.srt").write_text(cues("One.", "Two."))
    result = tts("script", "a.srt")
    assert result.err.count("does not keep the times") == 1 and "NARRATOR: Two." in result.out


def test_a_script_of_version_1_is_read_and_a_later_one_refused(tts, said):
    assert said("-f", str(SAMPLE), *VOICES) == [
        ("hum", "It was late."),
        ("shrill", '"Stop!"'),
        ("hum", "she said."),
        ("hum", "BOB: is not a label here, and [pause:2] is not a tag."),
        ("javert", '"Why?"'),
        ("javert", "Warum denn nicht?"),
        ("shrill", "The end."),
    ]
    assert tts("synth", "--dry-run", "[tts script 2]\nANN: Hello.").fails(2, "upgrade")


def test_the_dialogue_voice_is_an_option_like_any_other(tts, said, monkeypatch):
    text = '"Stop!" she said.'
    plain = tts_cli.synthesize(text, voice="hum", seed=1).samples
    assert len(tts_cli.synthesize(text, voice="hum", seed=1, dialogue_voice="tone:javert").samples) != len(
        plain
    )
    monkeypatch.setenv("TTS_DIALOGUE_VOICE", "shrill")
    assert said("-v", "hum", text) == [("shrill", '"Stop!"'), ("hum", "she said.")]
    assert said("-v", "hum", "--dialogue-voice", "default", text) == [("hum", text)]


def test_a_batch_row_is_made_again_for_another_dialogue_voice(tts):
    Path("rows.txt").write_text('"Stop!" she said.\n')
    made = []
    for voice in ("piping", "piping", "shrill"):
        result = tts("batch", "rows.txt", "-o", "out", "-v", "hum", "--dialogue-voice", voice, "--json")
        made.append(result.rows[0]["status"])
    assert made == ["ok", "skipped", "ok"]


def test_a_wrong_dialogue_voice_is_refused_though_nothing_is_quoted(tts):
    assert tts("synth", "Hello.", "--dialogue-voice", "nobody", "-o", "a.wav").fails(
        2, "--dialogue-voice", "nobody"
    )
    assert tts("synth", "Hi.", "--dialogue-voice", "hum", "--verbatim", "-o", "a.wav").fails(
        2, "--dialogue-voice"
    )


def test_only_a_character_who_never_speaks_is_called_unused(tts, book):
    err = tts("synth", "--dry-run", "-f", book, *VOICES, "--cast", "Cy=hum").err
    assert "--cast Cy was not used" in err and "no quotation" in err and "Ann was not" not in err
    assert "--dialogue-voice was not" not in err
    assert "--dialogue-voice was not used" in tts("synth", "--dry-run", "No quotation.", *VOICES).err


PARTS = (
    *'""“”\',.!:#\\[]<>*—',
    *(" ",) * 10,
    *(
        "\n",
        "\n\n",
        "\n\n",
        "Ann",
        " said ",
        "word",
        "Go",
        "3",
        "你好。",
        "well-\nknown",
        "\n\n* * *\n\n",
        "\n# A\n",
    ),
    *(
        "\nNARRATOR: ",
        "\nDIALOGUE: ",
        "\ntitle: ",
        "\n\nChapter 2\n\n",
        "[tts script 1]",
        "[in:fr]",
        "[pause\n2]",
    ),
    *(
        "[pause:1]",
        "[voice:x]",
        "[voice:default]",
        "[lang:de]",
        "[voice:\nx]",
        "<break",
        "<think>",
        "[3]",
        "(/a/)",
    ),
)


def heard(pieces):
    """Each sign with its voice and chapter, and the other marks that are heard."""
    found = []
    voice = chapter = None
    for piece in pieces:
        if isinstance(piece, VoiceChange):
            voice = piece.name
        elif isinstance(piece, Chapter):
            chapter = piece.title
        elif isinstance(piece, str):
            found += [
                (sign, voice, chapter) if sign.isalnum() else sign for sign in re.findall(r"[^\s-]", piece)
            ]
        elif getattr(piece, "seconds", None) or getattr(piece, "tag", None):
            found.append(getattr(piece, "seconds", None) or piece.tag)
    return found


@pytest.mark.parametrize("format", ["text", "markdown", "html"])
def test_any_text_comes_back_from_its_script(format):
    def read(parts, format, dialogue):
        return merged(readers.read_text(parts, format, "a", Metadata(), None, {"Ann": "a"}, dialogue))

    draw = random.Random(format)
    for seed in range(80):
        text = "So " + "".join(draw.choices(PARTS, k=60))
        written = "\n".join(play.lines(read([text], format, Dialogue(labels_all=True)), Metadata()))
        back = read(cut(written, seed), "text", Dialogue("d"))
        assert heard(back) == heard(read([text], format, Dialogue("d"))), (text, written)
