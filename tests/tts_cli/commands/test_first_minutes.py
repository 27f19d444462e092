"""What a new user types."""

import os
import re
import subprocess
from contextlib import suppress
from pathlib import Path

import pytest

from tests.support.processes import PROGRAM
from tts_cli.commands.synth import synth
from tts_cli.main import COMMANDS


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


@pytest.fixture
def terminal():
    """Runs the installed program with a terminal for its stdout."""

    def lines(*arguments):
        master, slave = os.openpty()
        with subprocess.Popen([PROGRAM, *arguments], stdout=slave), open(master, "rb", 0) as screen:
            os.close(slave)
            shown = b""
            with suppress(OSError):  # how Linux says that the other end has closed
                while block := screen.read(65536):
                    shown += block
        return shown.decode().splitlines()

    return lines


@pytest.mark.parametrize(("noun", "recommended"), [("voices", "af_heart"), ("models", "kokoro-82m")])
@pytest.mark.posix("terminals")
def test_a_terminal_gets_a_screenful_and_a_pipe_gets_all(tts, terminal, piper, noun, recommended):
    everything = tts(noun).out.splitlines()
    shown = terminal(noun)
    assert len(shown) <= 24 < len(everything) and max(map(len, shown)) <= 90
    assert re.search(rf"^{recommended} .* a book$", "\n".join(shown), re.M)
    assert re.search(r"^en_US-ljspeech-medium .* yes ", "\n".join(shown), re.M)
    assert f"`tts {noun} --all` lists all {len(everything) - 1}." in "\n".join(shown)
    assert len(terminal(noun, "--all")) == len(everything) == len(terminal(noun, "--json")) + 1


@pytest.mark.parametrize("noun", ["voices", "models", "engines"])
def test_list_may_be_said(tts, noun):
    assert tts(noun, "list").out == tts(noun).out != ""


def test_list_takes_the_same_filters(tts):
    assert tts("voices", "list", "british").out == tts("voices", "british").out
    assert (
        tts("models", "--on-disk", "list", "-e", "tone").out == tts("models", "--on-disk", "-e", "tone").out
    )


def test_the_engines_say_which_to_take(tts):
    assert all(f"For {use}, take " in tts("engines").err for use in ("a book", "a quick reply", "a clone"))


@pytest.mark.parametrize(("name", "summary"), list(COMMANDS.items()))
def test_the_list_of_commands_says_what_each_says_of_itself(tts, name, summary):
    assert tts(name, "--help").out.splitlines()[2].strip() == summary
