"""Speakers' labels and the cast."""

import random
import re

import pytest

from tests.tts_cli.text.marked import cues, cut, merged, places, read
from tts_cli.text import readers
from tts_cli.text.marks import Metadata, VoiceChange
from tts_cli.text.sources import from_text

CAST = {"host": "h", "GUEST": "g", "Dr. Weiß": "w", "主持人": "z", "Me": "default"}
VTT = "WEBVTT\n\n"


@pytest.mark.parametrize(
    ("format", "text", "said"),
    [
        ("text", "GUEST: Thanks\nHost : So", "<g=GUEST> Thanks|<h=Host> So <>"),
        ("text", "HOST: One\ntwo.\n \nThree.", "<h=HOST> One two. <> Three."),
        ("text", "[voice:n] A.\nHOST: B.\n\nC.", "<n> A.|<h=HOST> B. <n> C."),
        ("text", "HOST: A [voice:n] b.\n\nC.", "<h=HOST> A <n> b. C."),
        ("text", "[voice:n]\nME: A.", "<n> <=ME> A. <n>"),
        ("text", "HOST:\n\nA.\n\nB.", "<h=HOST> A. <> B."),
        ("text", "HOST: A.\n[pause:1]\nB.", "<h=HOST> A. (1s) B. <>"),
        ("text", "DR. WEISS: A.\n主持人：你好", "<w=DR. WEISS> A.|<z=主持人> 你好 <>"),
        ("text", "- **HOST:** A.\n— GUEST (softly): B.", "<h=HOST> A.|<g=GUEST> (softly) B. <>"),
        ("text", "Ask the HOST: why?\nhosts: two", "Ask the HOST: why? hosts: two"),
        ("text", "HOST: A\nAT 10:30 we\nNote: b", "<h=HOST> A AT 10:30 we Note: b <>"),
        ("text", "\x1b[1mHOST\x1b[0m: A", "<h=HOST> A <>"),
        ("lines", "HOST: A\nb\n\nC", "<h=HOST> A|b|<>|C"),
        ("markdown", "**HOST:** A\n**GUEST**: B\n\nC", "<h=HOST> A|<g=GUEST> B <>|C"),
        ("markdown", "- HOST: A\n2. *GUEST:* B", "<h=HOST> A|<g=GUEST> 2. B <>"),
        ("html", "<p><b>HOST</b>: A<br>GUEST: B<p>C", "<h=HOST> A|<g=GUEST> B <>|C"),
        ("html", "<h3>HOST:</h3><p>A<p>B", "<h=HOST>|A <>|B"),
        ("srt", cues("- Host: A\nb\n- guest (off): C", "D"), "<h=Host> A b|<g=guest> C <>|D"),
        ("srt", cues("HOST: A\n- B"), "<h=HOST> A|<> B"),
        ("srt", cues("HOST: A\nMARA: B"), "<h=HOST> A|<> B"),
        ("srt", cues("Host: A\nMara: B", "C", "D", "E"), "<h=Host> A|<> Mara: B|C|D|E"),
        ("srt", cues("<v.loud Host>A</v>. B <v Guest>C", header=VTT), "<h=Host> A|<> . B|<g=Guest> C <>"),
        ("srt", cues("[voice:n] A", "<v Ann Lee>B", header=VTT), "<n> A|<n=Ann Lee> B <n>"),
    ],
)
def test_a_label_gives_its_voice_to_its_turn(format, text, said):
    assert read(text, format, cast=CAST) == said


def test_a_voice_in_webvtt_keeps_its_label_without_a_cast(notices):
    assert read(cues("<v Ann>A", header=VTT), "srt") == "<=Ann> A <>"
    assert not notices.messages


def test_rolling_captions_keep_their_speaker():
    text = cues("<v Host>we", "<v Host>we dig", "<v Host>we dig<00:02.500> on", header=VTT)
    assert read(text, "srt", cast=CAST) == "<h=Host> we <>|<h=Host> dig <>|<h=Host> on <>"


@pytest.mark.parametrize("everything", [False, True])
@pytest.mark.parametrize(("format", "text"), [("text", "HOST: A"), ("srt", cues("HOST: A"))])
def test_a_label_of_the_cast_is_neither_spoken_nor_counted(format, text, everything, notices):
    assert read(text, format, cast=CAST, everything=everything) == "<h=HOST> A <>"
    assert not notices.messages


@pytest.mark.parametrize(("known", "other"), [("HOST", "CALLER 2"), ("Host", "Mr. Li"), ("主持人", "嘉宾")])
def test_a_speaker_who_is_not_in_the_cast_ends_the_turn_and_is_named_once(known, other, notices):
    text = f"{known}: A\n{other}: b\n{other}: c"
    list(from_text(text, cast=CAST).pieces)
    [warning] = notices.messages
    assert f"--cast '{other}=" in warning
    assert read(text, cast=CAST).endswith(f"A|<> {other}: b|{other}: c")


def test_without_a_cast_a_label_is_text(notices):
    assert read("HOST: A\nGUEST: B") == "HOST: A GUEST: B"
    assert not notices.messages


@pytest.mark.parametrize(
    ("format", "text"),
    [("markdown", "A\n\n**Host**: B"), ("html", "\n\n<b>HOST</b>: B"), ("srt", "\n0:01 --> 0:02\n<v Host>B")],
)
def test_a_label_knows_its_line(format, text):
    assert places(from_text(iter(text), format, "play", cast=CAST)) == ["play, line 3"]


@pytest.mark.parametrize("format", ["text", "markdown"])
@pytest.mark.parametrize("line", ["HOST: Go. ", "OK. ", "Hosting. ", "(Go. ", "好。"])
def test_a_cast_does_not_hold_up_a_pipe(format, line):
    def typing():
        yield from f"{line}Then"
        raise AssertionError("read too far")

    text = ""
    for piece in readers.read_text(typing(), format, "pipe", Metadata(), cast=CAST):
        text += piece if isinstance(piece, str) else ""
        if line.removeprefix("HOST: ") in text:
            return
    pytest.fail("The sentence never came.")


OPENINGS = [
    "",
    "",
    "\n",
    "  ",
    "HOST: ",
    "- Guest (low): ",
    "**HOST:** ",
    "1. Dr. Weiß: ",
    "ANN: ",
    "Ann Li: ",
]
OPENINGS += ["主持人：", "HOST:\n\n", "HOSTS ", "Dr. ", "AT 9:30 ", "[voice:a b] ", "[lang:fr]", "[voice "]


@pytest.mark.parametrize("format", ["text", "lines", "markdown"])
def test_any_cutting_gives_the_same_marks_and_loses_no_word(format):
    for seed in range(15):
        draw = random.Random(seed)
        text = "".join(f"{draw.choice(OPENINGS)}w{at} {draw.choice(OPENINGS)}\n" for at in range(25))
        whole = merged(from_text(text, format, cast=CAST).pieces)
        assert merged(from_text(cut(text, seed), format, cast=CAST).pieces) == whole
        said = " ".join(piece for piece in whole if isinstance(piece, str))
        assert re.findall(r"w\d+", said) == re.findall(r"w\d+", text)
        assert [piece for piece in whole if isinstance(piece, VoiceChange)][-1].label is None
