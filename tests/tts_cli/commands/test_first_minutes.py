"""What a new user types."""

import re
from pathlib import Path

import pytest

from tts_cli.commands.synth import synth


@pytest.mark.parametrize(
    "arguments",
    [("Hello there.",), ("say", "Hello there."), ("-v", "hum", "Hello there."), ("say", "Hello", "there.")],
)
def test_a_text_needs_no_command(tts, arguments):
    assert tts(*arguments, "--dry-run").out == "Hello there.\n"


def test_a_single_word_stays_a_mistyped_command(tts):
    Path("notes.txt").write_text("Hi.")
    assert tts("sytnh").fails(2, "Did you mean synth?")
    assert tts("Hello", "there").fails(2, 'tts speak "Hello there."')
    assert tts("notes.txt").fails(2, "tts speak -f notes.txt")
    assert tts("--json", "voices").fails(2, "tts voices --json")


@pytest.mark.parametrize("words", ["", "synth", "voices try", "models pull"])
def test_help_is_also_a_command(tts, words):
    assert tts("help", *words.split()).out == tts(*words.split(), "--help").out != ""


def test_help_opens_with_examples_and_the_common_flags_and_lacks_none(tts):
    shown = tts("synth", "--help").out
    assert (
        shown.index("tts synth -f")
        < shown.index("Common:")
        < shown.index("-v, --voice")
        < shown.index("The text:")
    )
    listed = re.findall(r"^  (?:-\w, )?(--[\w-]+)", shown, re.M)
    assert sorted(listed) == sorted(
        ["--help", *(p.opts[-1] for p in synth.params if p.opts[-1].startswith("--"))]
    )


@pytest.mark.parametrize(
    ("flag", "ours"),
    [
        ("--rate=200", "--speed"),
        ("-r", "--speed"),
        ("-s", "--speed"),
        ("-w", "-o FILE"),
        ("--output_file", "-o FILE"),
        ("--output-raw", "-o - --format pcm"),
        ("--length_scale", "--speed"),
        ("--sentence_silence", "--sentence-pause"),
        ("--spede", "--speed"),
    ],
)
def test_another_tools_flag_suggests_ours(tts, flag, ours):
    assert tts("synth", flag, "1", "Hello.").fails(2, flag.partition("=")[0], ours)
