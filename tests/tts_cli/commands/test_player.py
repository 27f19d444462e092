"""The player as a listener has it: on a pseudo-terminal, into a sound server that is recorded."""

import json
import os
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest

from tests.support import terminal as keys
from tests.support.hearing import SENTENCES, hear, word_errors
from tests.support.processes import until
from tests.support.sound import NEEDS, RATE, only, sounds
from tests.support.tone import said
from tts_cli.config.runtime_dir import meeting_place
from tts_cli.playback.channel import ask
from tts_cli.warm import process as warm_process

pytestmark = [pytest.mark.slow, pytest.mark.needs(*NEEDS)]
NAMES = "alpha bravo charlie delta echo foxtrot golf hotel india juliett kilo lima".split()
SPEAK = "tts speak -e tone -f book.md"


def sentence(chapter, paragraph, number):
    return f"In {NAMES[chapter]} this is line {NAMES[number]} of the part that is called {NAMES[paragraph]}, and so on."


@pytest.fixture(autouse=True)
def book():
    """Three chapters of a title and four paragraphs, each of eight sentences that last four seconds."""
    text = ""
    for chapter in range(3):
        text += f"# The {NAMES[chapter]} chapter, whose title is a long one\n\n"
        for paragraph in range(4):
            text += " ".join(sentence(chapter, paragraph, number) for number in range(8)) + "\n\n"
    Path("book.md").write_text(text)


@pytest.fixture
def terminal(recording):
    with keys.Terminal() as opened:
        yield opened
    warm_process.stop()


def status(name):
    return (ask("status") or {}).get(name)


def start(terminal, line=SPEAK):
    terminal.run(line)
    terminal.shows("? lists the keys")


def next_second(recording, seconds=0.5):
    """What is played from a moment on."""
    time.sleep(0.3)
    before = len(recording())
    until(lambda: len(recording()) > before + seconds * RATE)
    return recording()[before:]


@pytest.mark.parametrize("flags", ["", "--keep-warm 1m"])
def test_keys_move_by_sentence_paragraph_and_chapter_and_stay_paused(terminal, recording, tone_log, flags):
    start(terminal, f"{SPEAK} {flags}")
    terminal.press(" ")
    terminal.shows("[Paused | The alpha chapter, whose title is a long one | 0% | 7 min left]")
    steps = [
        (keys.RIGHT, 1),
        (keys.RIGHT, 2),
        (keys.DOWN, 9),
        (keys.LEFT, 8),
        (keys.UP, 1),
        (keys.PAGE_DOWN * 2, 66),
        (keys.DOWN + keys.RIGHT, 68),
        (keys.PAGE_UP, 66),
        (keys.RIGHT, 67),
    ]
    for key, index in steps:
        terminal.press(key)
        until(lambda index=index: status("index") == index)
    terminal.shows("In charlie this is line alpha of the part that is called alpha")
    assert status("state") == "paused" and not sounds(next_second(recording))
    terminal.press(keys.PAGE_DOWN)
    terminal.shows("There is no next chapter.")
    terminal.press(" ")
    until(lambda: sounds(next_second(recording)))
    assert not any("In bravo" in line for line in said(tone_log)), "what it passed over was not made"
    assert len(set(said(tone_log))) == len(said(tone_log)), "nothing was made twice"
    terminal.press("++-+?")
    terminal.shows("PgUp, PgDn")
    assert status("speed") == 1.2
    terminal.press("q")
    assert terminal.status() == 130


@pytest.mark.parametrize("player", [None, "paplay"])
def test_after_a_pause_each_word_is_heard_once(terminal, recording, piper, shell, monkeypatch, player):
    if player:
        only(monkeypatch, player)
    with shell.start("speak", "-e", "piper", "--seed", "1", " ".join(SENTENCES[:4])) as run:
        until(lambda: sounds(recording()))
        for _ in range(2):
            time.sleep(1.6)
            assert ask("pause")["state"] == "paused" and not sounds(next_second(recording))
            assert ask("play")["state"] == "playing"
    time.sleep(0.2)
    samples = recording()
    is_cut = np.convolve(samples[::48] != 0, np.ones(750), "same").repeat(48)[: len(samples)] == 0
    assert run.returncode == 0 and is_cut.any()
    blocks = np.split(samples, np.flatnonzero(np.diff(samples != 0)) + 1)
    joined = np.concatenate([block for block in blocks if block.any() or len(block) < 0.6 * RATE])
    assert word_errors(SENTENCES[:4], hear([joined], RATE)) <= 0.05


@pytest.mark.parametrize("ending", ["q", keys.CTRL_C, signal.SIGTERM, "error"])
def test_the_terminal_is_restored_however_it_ends(terminal, ending):
    if ending == "error":
        Path("book.md").write_text(f"{sentence(0, 0, 0)} {sentence(0, 0, 1)} Then a crash.")
    start(terminal)
    assert terminal.has_lent_keys()
    if ending == signal.SIGTERM:
        os.killpg(terminal.job, ending)
    else:
        terminal.press(keys.RIGHT * 2 if ending == "error" else ending)
    assert terminal.status() == (1 if ending == "error" else 130) and not terminal.has_lent_keys()


def test_ctrl_z_gives_back_the_terminal_and_the_turn_and_fg_goes_on(terminal, recording, shell):
    start(terminal)
    terminal.press(keys.CTRL_Z)
    terminal.shows("Stopped")
    assert not terminal.has_lent_keys() and not sounds(next_second(recording))
    assert shell("speak", "-e", "tone", "Hi.").status == 0 and status("state") is None
    terminal.run("fg")
    until(terminal.has_lent_keys)
    until(lambda: sounds(next_second(recording)))
    terminal.press(keys.CTRL_Z)
    terminal.shows("Stopped")
    terminal.run("bg")
    until(lambda: status("state") == "playing" and sounds(next_second(recording)))
    assert not terminal.has_lent_keys()


@pytest.mark.parametrize(
    "line",
    [
        f"{SPEAK} &",
        "printf 'book.md\\nbook.md\\n' | while read -r name; do tts speak -e tone -f $name; done",
        "tts speak -e tone 'A short remark, which leaves what is typed meanwhile to the shell.'",
    ],
)
def test_it_takes_no_keys_and_shows_nothing_where_they_are_not_its_own(terminal, recording, line):
    terminal.run(line)
    until(lambda: sounds(recording()))
    shown = terminal.text.partition("\n")[2]
    terminal.press(" q")
    assert sounds(next_second(recording)) and status("state") == "playing"
    assert not terminal.has_lent_keys() and "[" not in shown + terminal.text


def test_keys_work_on_piped_text_and_go_back_to_the_writer_when_that_runs_out(terminal):
    Path("writer").write_text(
        f"echo '{sentence(0, 0, 0)} {sentence(0, 0, 1)} The end of that. '; read -r more; echo \"$more\""
    )
    start(terminal, "sh writer | tts speak -e tone")
    terminal.press(keys.RIGHT * 2)
    terminal.shows("The end of that.")
    until(lambda: not terminal.has_lent_keys())
    terminal.run("Typed.")
    terminal.shows("Typed.\nTyped.")
    assert terminal.status() == 0


def test_a_document_cannot_write_codes_to_the_terminal_and_quiet_shows_nothing(terminal):
    Path("evil.md").write_text("# A \x1b]0;title\x07 \x9b2J\u202e title\n\n" + sentence(0, 0, 0) * 3)
    start(terminal, "tts speak -e tone -f evil.md")
    terminal.shows("title\n")
    assert all(char.isprintable() for char in terminal.text.replace("\n", ""))
    terminal.press("q")
    terminal.status()
    terminal.run(f"{SPEAK} -q")
    until(terminal.has_lent_keys)
    terminal.press(" " + keys.RIGHT)
    until(lambda: (status("state"), status("index")) == ("paused", 1))
    assert not terminal.text.strip()


def test_the_player_command_steers_and_a_paused_call_holds_up_no_other(shell, recording):
    assert shell("player", "status", "--json").rows == [{"state": "idle"}]
    assert shell("player", "pause").fails(1, "Nothing is being spoken")
    with shell.start("speak", "-e", "tone", "-f", "book.md", "-q") as run:
        until(lambda: sounds(recording()))
        assert shell("player", "toggle").out == ""
        (moved,) = shell("player", "next-chapter", "--json").rows
        title = "The bravo chapter, whose title is a long one"
        assert moved == {"state": "paused", "index": 33, "written": title, "chapter": 2, "speed": 1}
        before = len(recording())
        assert shell("speak", "-e", "tone", "--interrupt", "This lasts a second.").status == 0
        assert sounds(recording()[before:]) == pytest.approx([1], abs=0.06)
        assert shell("player", "status").out == f"paused: {title}\n"
        assert shell("stop", "--json").rows == [{"stopped": 1}]
    assert run.returncode == 130 and not list(meeting_place().iterdir())


def test_play_waits_for_the_call_that_took_its_turn(terminal, shell, recording):
    start(terminal)
    terminal.press(" ")
    terminal.shows("Paused")
    before = len(recording()) + len(next_second(recording))
    with shell.start("speak", "-e", "tone", "-v", "shrill", "This one lasts for two seconds, in total"):
        until(lambda: sounds(recording()[before:]))
        terminal.press(" ")
    until(lambda: np.abs(next_second(recording)).max() > 0.2)
    levels = np.abs(recording()[before:])
    assert ((levels > 0.2).argmax() - (levels > 0.01).argmax()) / RATE > 2, "the book is the louder"


def test_a_kill_leaves_the_place_for_a_moved_and_edited_document(shell, recording):
    def first_segment(*flags):
        with shell.start("speak", "-e", "tone", "--events", *flags, stdout=subprocess.PIPE) as run:
            events = map(json.loads, run.stdout)
            found = []
            while not found or found[-1]["event"] != "segment":
                found.append(next(events))
            run.terminate()
        return found[-1]["written"], [event["message"] for event in found if event["event"] == "notice"]

    with shell.start("speak", "-e", "tone", "-f", "book.md", "-q") as run:
        until(lambda: sounds(recording()))
        for action in ("pause", "next-chapter", "next-paragraph", "next"):
            ask(action)
        time.sleep(0.5)
        run.kill()
    written, (notice,) = first_segment("-f", "book.md")
    assert written.startswith("The alpha") and "--resume" in notice and "34%" in notice
    Path("moved.md").write_text("A new preface.\n\n" + Path("book.md").read_text())
    assert first_segment("-f", "moved.md", "--resume") == (sentence(1, 0, 1), [])
