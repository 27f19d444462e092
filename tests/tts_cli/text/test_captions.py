"""Rolling captions, signs that look like tags, and ASS files."""

import random
from pathlib import Path

import pytest

from engines.errors import RequestError
from tests.tts_cli.text.marked import read
from tts_cli.text.marks import Cue
from tts_cli.text.sources import from_text

GROWING = "I want", "I want to go", "I want to go home."
ASS = "[Script Info]\nScriptType: v4.00+\n\n[Events]\nFormat: Layer, Start, End, Style, Name, L, R, V, Effect, Text\n"


def timed(bodies, seconds):
    times = [f"00:{at * seconds // 60:02.0f}:{at * seconds % 60:06.3f}" for at in range(len(bodies) + 1)]
    return "".join(f"{times[at]} --> {times[at + 1]}\n{body}\n\n" for at, body in enumerate(bodies))


def dialogue(start, text, name="", layer=0):
    return f"Dialogue: {layer},0:00:{start:02}.00,0:00:{start + 1:02}.50,Default,{name},0,0,0,,{text}\n"


@pytest.mark.parametrize(
    "bodies", [(*GROWING, "Again.", "Again."), ("One.\nTwo.", "Two.\nThree.", "Three.\nFour.")]
)
def test_repeats_with_time_to_be_said_are_spoken(bodies, notices):
    assert read(timed(bodies, 3), "srt") == "|".join(bodies).replace("\n", " ")
    assert not notices.messages


@pytest.mark.parametrize(
    ("subtitles", "said"),
    [
        (timed(("I<00:00:01.000><c> want</c>", *GROWING[1:]), 3), "I want|to go|home."),
        (timed(GROWING, 0.25), "I want|to go|home."),
        (
            timed([f"w{at}\nw{at + 1}" for at in range(14)], 3),
            "w0 " + "|".join(f"w{at}" for at in range(1, 15)),
        ),
    ],
    ids=["word timings", "brief cues", "a long chain"],
)
def test_rolling_captions_are_known_by_their_signs(subtitles, said):
    assert read(subtitles, "srt") == said


def test_what_rolls_is_counted_and_can_be_kept(tts, spoken):
    Path("a.srt").write_text(timed(GROWING, 0.25))
    assert "left out 2 repeats in rolling captions (6 words)" in tts("synth", "-f", "a.srt", "--dry-run").err
    assert spoken("-f", "a.srt", "--everything") == list(GROWING)


@pytest.mark.parametrize(
    "text", ["If a<b and c>d then stop.", "So u<v or i<s if p>q holds.", "When x<p and y>z go."]
)
def test_a_comparison_is_not_a_tag(text):
    assert read(timed([f"<i>{text}</i>"], 3), "srt") == read(f"<b>{text}</b>", "markdown") == text


def test_tags_with_attributes_are_still_markup():
    assert read(timed(["<font color=red>A</font> <c.loud>b</c> <lang fr>c</lang>"], 3), "srt") == "A b c"
    assert read('<details open><a href=x download>A</a> <span data-x class="y">b</span>', "markdown") == "A b"


def test_ass_gives_its_dialogue_at_its_times():
    text = ASS + "".join(
        [
            dialogue(4, r"{\i1}Well,{\i0} a<b,\Nand\hso on.{a typist's note}", "Host"),
            dialogue(1, r"{\k20}First {\k30}line."),
            dialogue(1, r"{\bord4}First line.", layer=1),
            dialogue(7, r"{\p1}m 0 0 l 100 0{\p0}Sign."),
            dialogue(9, "Unseen.").replace("Dialogue", "Comment"),
        ]
    )
    assert read(text, "ass", cast={"Host": "h"}) == "First line.|<h=Host> Well, a<b, and so on. <>|Sign."
    assert [each.start for each in from_text(text, "ass").pieces if isinstance(each, Cue)] == [1, 4, 7]


@pytest.mark.parametrize("name", ["a.ass", "a.SSA", "a"])
def test_the_ass_that_we_write_is_read_back(tts, spoken, beeps, name):
    assert (
        tts("synth", "One, two.\n\nThree.", "-e", "beeps", "-o", "a.wav", "--subtitles", "b.ass").status == 0
    )
    Path("b.ass").rename(name)
    assert spoken("-f", name, "-e", "beeps") == ["One, two.", "Three."]


@pytest.mark.parametrize(
    ("body", "mention"),
    [
        ("", "no Dialogue"),
        ("Dialogue: 0,soon,later,,,,,,,Hi\n", "soon"),
        (dialogue(1, "Hi").replace(":02.", ":00."), "'Hi'"),
    ],
)
def test_a_broken_ass_file_is_refused_with_the_cause(body, mention):
    with pytest.raises(RequestError, match=mention):
        from_text(ASS + body, "ass")


@pytest.mark.parametrize("seed", range(40))
def test_a_damaged_ass_file_is_read_or_refused(seed):
    draw = random.Random(seed)
    text = list(ASS + dialogue(1, r"{\k20}First\Nline.", "Host") + dialogue(3, "Second, line."))
    for _ in range(4):
        text[draw.randrange(len(ASS), len(text))] = draw.choice(
            ["", ",", "{", "}", "\\", "-", "\n", "9" * 30]
        )
    try:
        assert any(isinstance(piece, str) for piece in from_text("".join(text), "ass").pieces)
    except RequestError as error:
        assert "The text" in str(error)


def test_an_index_after_a_separator_character_is_an_index():
    assert (
        read(timed(["One.\n\n\x1d2"], 3).rstrip() + "\n00:00:04,000 --> 00:00:05,000\nTwo.\n", "srt")
        == "One.|Two."
    )
