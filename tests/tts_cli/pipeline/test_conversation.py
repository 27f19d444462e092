from pathlib import Path

import numpy as np
import pytest
import soundfile

from tests.support import duet
from tests.support.beeps import beeps as beeping
from tests.support.beeps import decoded, logged
from tests.support.plugins import install, refresh
from tts_cli.pipeline.stages import conversation
from tts_cli.warm import process

CAST = [f"--cast={each}" for each in ("A=tic", "B=tac", "C=toe", "D=tum")]
SAY = "synth", "-f", "play.txt", *CAST, "--seed", 1
LINES = ("Who is there?", "Only me.", "I came by the old road, past the lighthouse, at dawn.", "Come in.")
PLAY = "A: {}\nB: {} {}\nA: {}\n".format(*LINES)


@pytest.fixture(autouse=True)
def _talk(beeps, home):
    engines = "talk = tests.support.beeps:Talk", "duet = tests.support.duet:Duet"
    install(home / "plugins", "talk", engines)
    refresh()
    Path("play.txt").write_text(PLAY)


def heard(path):
    return list(decoded(soundfile.read(path, dtype="float32")[0]))


def words_in(path):
    return " ".join(word.text for word in heard(path))


def test_the_turns_are_made_in_one_call_and_each_line_keeps_its_subtitle_and_events(tts):
    done = tts(*SAY, "-o", "a.wav", "--subtitles", "a.vtt", "--events")
    assert logged("talked") == ["[tic] {} [tac] {} {} [tic] {}".format(*LINES)] and not logged("said")
    assert words_in("a.wav") == " ".join(LINES)
    assert "<v B>Only me." in Path("a.vtt").read_text()
    segments = [row for row in done.rows if row["event"] == "segment"]
    assert [row["voice"] for row in segments] == ["tic", "tac", "tac", "tic"]
    words = heard("a.wav")
    for row in segments:
        first = next(word for word in words if word.start >= row["start"] - 0.05)
        assert row["written"].startswith(first.text) and first.start < row["start"] + 0.1


@pytest.mark.parametrize(
    ("play", "calls"),
    [
        ("A: One.\nB: Two.\nC: Three.\nD: Four.\nA: Five.", ["tic tac toe", "tum tic"]),
        (f"A: One.\nB: {'long ' * 24}two.\nA: {'long ' * 8}three.\nB: Four.", ["tic tac", "tic tac"]),
        ("A: One.\nB: Two.\n[voice:beep]Three.\nA: Four.\nB: Five.", ["tic tac", "tic tac"]),
        ("A: One.\nB: Two.\n\n* * *\n\nA: Three. Four.", ["tic tac"]),
    ],
    ids=["speakers", "length", "another model", "a scene"],
)
def test_a_call_ends_at_the_models_limits_and_nothing_is_lost(tts, spoken, play, calls):
    Path("play.txt").write_text(play)
    assert tts(*SAY, "-o", "a.wav").status == 0
    assert [
        " ".join(word[1:-1] for word in call.split() if "[" in word) for call in logged("talked")
    ] == calls
    assert words_in("a.wav") == " ".join(spoken(*SAY[1:]))


def test_a_conversation_that_fails_is_tried_again(tts):
    assert tts(*SAY, "--set", "slips=babble,none", "-e", "talk", "-o", "a.wav").status == 0
    assert len(logged("talked")) == 2 and not logged("said") and words_in("a.wav") == " ".join(LINES)


def test_if_every_try_fails_the_lines_are_spoken_alone(tts, monkeypatch):
    monkeypatch.setattr(
        "tests.support.beeps.BeepSynthesizer.stream", lambda self, segment, *_: plain(segment)
    )
    done = tts(*SAY, "--set", "slips=babble", "-e", "talk", "-o", "a.wav")
    assert done.status == 0 and "did not stop in the conversation" in done.err
    assert len(logged("talked")) == 3 and words_in("a.wav") == " ".join(LINES)


def plain(segment):
    yield beeping(f" {segment.spoken} ")
    return True


def test_verify_makes_only_the_wrong_line_again(tts):
    (row,) = tts(*SAY, "--set", "slips=repeat,none", "-e", "talk", "--verify", "-o", "a.wav", "--json").rows
    assert set(logged("said")) == {LINES[2]} and row["remade"] == 1 and words_in("a.wav") == " ".join(LINES)


def test_kept_takes_are_reused_and_an_edited_line_is_made_among_the_others(tts):
    assert tts(*SAY, "--keep", "-o", "a.wav").status == 0
    first = Path("a.wav").read_bytes()
    assert tts(*SAY, "--keep", "-o", "a.wav").status == 0
    assert Path("a.wav").read_bytes() == first and len(logged("talked")) == 1
    Path("play.txt").write_text(PLAY.replace("Come in", "Go away"))
    (row,) = tts(*SAY, "--keep", "-o", "a.wav", "--json").rows
    assert row["reused"] == 3 and "Only me." in logged("talked")[1] and words_in("a.wav").endswith("Go away.")


def test_live_speech_and_a_lone_speaker_need_no_recognizer(tts):
    assert tts(*SAY, "-o", "-").status == 0
    assert tts("synth", "One. Two.", "-v", "tic", "-o", "a.wav").status == 0
    assert not logged("talked") and not logged("loaded")


@pytest.mark.slow
def test_a_warm_process_makes_the_same_conversation(shell):
    try:
        assert (
            shell(*SAY, "-o", "cold.wav").status
            == shell(*SAY, "-o", "warm.wav", "--keep-warm", 60).status
            == 0
        )
    finally:
        process.stop()
    assert Path("cold.wav").read_bytes() == Path("warm.wav").read_bytes() and len(logged("talked")) == 2


REAL = """A: Good evening, and welcome back to the programme.
B: Thanks.
A: You sailed around the island last spring, alone, in a very small boat.
B: I did, yes, although my sister followed me by road, with the sandwiches.
A: Were you ever frightened?
B: Once, near the northern cliffs, when the fog came down and the engine stopped.
A: Oh no.
B: A fisherman heard me singing, which, he said, was worse than any foghorn.
A: And would you do it again?
B: Tomorrow, if somebody lends me a boat.
A: Well, perhaps a listener has one to spare, and will write to us this week.
B: It need not be large, or new, but I would like it to have a mast.
A: Thank you for coming, and good night to you all.
"""


@pytest.fixture
def real(tts, kokoro, whisper):
    duet.SPOKEN.clear()
    Path("play.txt").write_text(REAL)
    flags = "-e", "duet", "-m", kokoro, "--cast", "A=af_heart", "--cast", "B=am_adam"
    return lambda *more: tts("synth", "-f", "play.txt", *flags, "-o", "a.wav", *more)


@pytest.mark.slow
def test_whisper_finds_where_each_turn_of_real_speech_ends(real, monkeypatch):
    cut = []
    converse = conversation.converse
    monkeypatch.setattr(conversation, "converse", lambda *given: cut.extend(converse(*given)) or cut)
    assert real().status == 0
    (turns,) = duet.SPOKEN
    errors = (
        np.abs(np.cumsum([len(piece) for piece in cut]) - np.cumsum([len(each) for each in turns])) / 24_000
    )
    print(f"{sum(map(len, turns)) / 24_000:.0f} s, with cuts off by {errors.round(2)}")
    assert errors.max() <= 0.07  # of which 0.06 is silence


@pytest.mark.slow
@pytest.mark.parametrize("turn", [1, 2])
def test_a_turn_that_the_model_skips_is_noticed(real, turn):
    Path("play.txt").write_text("".join(REAL.splitlines(keepends=True)[2:5]))
    done = real("--set", f"drop={turn}", "--temperature", 0)
    assert done.status == 0 and "one at a time" in done.err
