"""--redo: a new take of the segment at a time, or with some words."""

import random
import shutil
from itertools import pairwise
from pathlib import Path

import pytest

import tts_cli
from engines.errors import RequestError
from tests.support.beeps import logged
from tests.support.tone import Tone, ToneSynthesizer, said
from tts_cli.output.redo import parse_time, time_text

GULL = "A gull cried, and it flew off."
TEXT = f"# One\n\nThe sea was calm. Yes. Niamh’s 3 cats slept.\n\n# Two\n\n{GULL} Yes. The sea rose.\n"
BOOK = "synth", "-f", "book.md", "-e", "tone"


@pytest.fixture(autouse=True)
def book(home):
    Path("book.md").write_text(TEXT)


@pytest.fixture
def made(tts, tone_log):
    """What the engine says in a run that succeeds."""

    def run(*flags, output="a.wav"):
        tone_log.unlink(missing_ok=True)
        done = tts(*BOOK, "-o", output, "--seed", 1, *flags)
        assert done.status == 0, done.err
        return said(tone_log)

    return run


def audio(name="a.wav"):
    return Path(name).read_bytes()


def test_times_are_read_as_players_show_them():
    assert [parse_time(each) for each in ("1:12:07", "72:07", "4327", " 01:12:07 ")] == [4327] * 4
    assert parse_time("4327.5") == parse_time("01:12:07,500") == 4327.5
    assert [parse_time(each) for each in ("3 cats", "-5", "1:2:3:4", "nan", "1e3", "9" * 5000)] == [None] * 6
    with pytest.raises(RequestError, match="not a time"):
        parse_time("1:75")
    for seconds in (0, 59.99, 3599.95, *(random.Random(seed).uniform(0, 99_999) for seed in range(200))):
        assert -1e-3 < parse_time(time_text(seconds)) - seconds < 0.1


def test_a_time_means_the_segment_that_starts_there_and_the_pause_after_it(tts, made):
    events = tts(*BOOK, "-o", "a.wav", "--keep", "--seed", 1, "--events").rows
    segments = [event for event in events if event["event"] == "segment"]
    for segment, following in pairwise(segments):
        assert set(made("--redo", segment["start"])) == {segment["spoken"]}
        assert set(made("--redo", following["start"] - 0.05)) == {segment["spoken"]}


def test_a_time_is_one_in_the_recording_on_disk_whatever_has_been_edited_since(made):
    made("--keep")
    opening = "A new opening, which goes on for long enough to move all the rest."
    Path("book.md").write_text(TEXT.replace("The sea was", f"{opening} The sea was"))
    assert made("--redo", "0:02") == [opening, "The sea was calm."]
    assert made("--redo", "0:02") == [opening]


def test_each_redo_is_a_new_take_and_later_builds_keep_it(made):
    made("--keep")
    versions = [audio()]
    for _ in range(3):
        assert made("--redo", "gull cried") == [GULL]
        versions.append(audio())
        assert made() == [] and audio() == versions[-1]
    assert len(set(versions)) == 4
    made("-v", "javert")
    assert GULL in made() and audio() == versions[-1]


@pytest.mark.parametrize("words", ["niamh's 3 CATS", "three cats", " cats,\nslept! "])
def test_words_match_as_written_or_as_spoken_in_any_case(made, words):
    made("--keep")
    (sentence,) = made("--redo", words, "--redo", "slept")
    assert "cats" in sentence


def test_words_match_in_a_script_without_spaces(tts, beeps):
    say = "synth", "你好，世界。今天，下雨了。", "-e", "beeps", "--lang", "zh", "-o", "a.wav"
    assert tts(*say, "--keep", "--seed", 1).status == tts(*say, "--redo", "下雨").status == 0
    assert logged("said")[2:] == ["今天，下雨了。"]


def test_a_sentence_that_comes_twice_has_one_take_unless_its_voices_differ(tts, made, tone_log):
    assert made("--keep").count("Yes.") == 1
    tone_log.unlink()
    done = tts(*BOOK, "-o", "a.wav", "--redo", "yes")
    assert said(tone_log) == ["Yes."] and done.err.count("0:0") == 2
    Path("book.md").write_text("Yes. [voice:javert] Yes.")
    made()
    assert tts(*BOOK, "-o", "a.wav", "--redo", "yes").fails(2, "2 segments")


@pytest.mark.parametrize(
    ("flags", "mentions"),
    [
        (["the sea"], ("2 segments", "'The sea was calm.'", "'The sea rose.'", "0:01.0", "more words")),
        (["albatross"], ("no segment", "albatross")),
        (["gul"], ("no segment",)),
        (["calm. Yes"], ("within one sentence",)),
        (["?!"], ("a time such as",)),
        ([""], ("a time such as",)),
        (["1:00"], ("past the end of a.wav", "0:09.9")),
        (["0:61"], ("not a time",)),
        (["gull", "-v", "javert"], (GULL, "text and flags that made the recording")),
        (["gull", "--seed", 2], ("does not have that take",)),
        (["gull", "--chapters", 1], ("does not have that take",)),
        (["gull", "--preview", 1], ("--redo", "--preview")),
        (["yes", "--redo", "albatross"], ("albatross",)),
    ],
)
def test_a_wrong_redo_is_refused_before_anything_is_made(tts, made, tone_log, flags, mentions):
    made("--keep")
    before = audio(), said(tone_log)
    Path("book.md").write_text(f"Something new.\n\n{TEXT}" if "--chapters" not in flags else TEXT)
    assert tts(*BOOK, "-o", "a.wav", "--redo", *flags).fails(2, *mentions)
    assert (audio(), said(tone_log)) == before


def test_redo_needs_kept_takes_and_a_time_needs_their_recording(tts, made):
    made()
    for more in ((), ("--keep",)):
        assert tts(*BOOK, "-o", "a.wav", "--redo", 1, *more).fails(2, "were not kept", "--keep")
    assert tts("synth", "A mute one.", "-e", "tone", "-o", "a.wav", "--keep", "--seed", 1).status == 1
    assert tts(*BOOK, "-o", "a.wav", "--redo", 1).fails(2, "finished recording")
    made()
    made("--speed", 2, output="b.wav")
    shutil.copy("b.wav", "a.wav")
    assert tts(*BOOK, "-o", "a.wav", "--redo", 1).fails(2, "no longer what its takes made")
    assert made("--redo", "gull") == [GULL]


@pytest.mark.parametrize(
    "name", ["mp3", "opus", "pcm", pytest.param("m4b", marks=pytest.mark.needs("ffmpeg"))]
)
def test_a_book_that_was_moved_with_its_takes_can_be_redone(made, name):
    Path("old").mkdir()
    made("--keep", output=f"old/a.{name}")
    shutil.copytree("old", "new", copy_function=shutil.copy)
    assert made("--redo", "0:02", output=f"new/a.{name}") == ["The sea was calm."]


def test_in_a_folder_a_time_needs_its_chapter(tts, made):
    made("--keep", output="out/")
    first, second = audio("out/001-One.wav"), audio("out/002-Two.wav")
    assert tts(*BOOK, "-o", "out/", "--redo", "0:02").fails(2, "--chapters", "some words")
    assert tts(*BOOK, "-o", "out/", "--redo", "the sea").fails(2, "in chapter 1", "in chapter 2")
    assert made("--redo", "0:02", "--chapters", 2, output="out/") == [GULL]
    assert made("--redo", "the sea", "--chapters", 2, output="out/") == ["The sea rose."]
    redone = audio("out/002-Two.wav")
    assert made(output="out/") == [] and audio("out/001-One.wav") == first
    assert audio("out/002-Two.wav") == redone != second
    Path("book.md").write_text(TEXT.partition("# Two")[0])
    made(output="out/")
    assert made("--redo", "the sea", output="out/") == ["The sea was calm."]


@pytest.mark.parametrize("flags", [("--temperature", 0), ()])
def test_where_a_seed_changes_nothing_it_is_cut_at_another_place_each_time(tts, made, monkeypatch, flags):
    monkeypatch.setattr(Tone, "is_random", bool(flags))
    made("--keep", *flags)
    assert made("--redo", "gull", *flags) == ["A gull cried,", "and it flew off."]
    halves = made("--redo", "gull", *flags)
    assert " ".join(halves) == GULL and len(halves) == 2 and halves[0] != "A gull cried,"
    redone = audio()
    for path in Path("a.wav.takes").glob("*.take"):
        path.unlink()
    assert set(halves) < set(made(*flags)) and audio() == redone
    assert tts(*BOOK, "-o", "a.wav", "--redo", "yes", *flags).fails(2, "cannot change 'Yes.'", "Reword")


def test_a_take_that_comes_out_the_same_is_cut_too(tts, beeps):
    say = "synth", GULL, "-e", "beeps", "--set", "steady=true", "-o", "a.wav"
    assert tts(*say, "--keep").status == tts(*say, "--redo", "gull").status == 0
    assert logged("said") == [GULL, GULL, "A gull cried,", "and it flew off."]


def test_a_retake_that_fails_leaves_the_old_take_in_use(tts, made, monkeypatch):
    made("--keep")
    before = audio()
    stream = ToneSynthesizer.stream
    with monkeypatch.context() as patch:
        patch.setattr(ToneSynthesizer, "stream", lambda *given: (0 * each for each in stream(*given)))
        assert tts(*BOOK, "-o", "a.wav", "--redo", "gull").fails(1, "only silence") and audio() == before
    assert made() == [] and audio() == before
    assert made("--redo", "gull") == [GULL] and audio() != before


def test_verify_keeps_a_redone_take_and_a_redo_goes_on_from_the_try_that_verify_chose(tts, beeps):
    text = "One, two and three and four, five."
    say = "synth", text, "-e", "beeps", "--seed", 1, "--set", "slips=drop,none", "-o", "a.wav"
    assert tts(*say, "--keep", "--verify").status == 0 and len(logged("said")) == 2
    verified = audio()
    assert tts(*say, "--redo", 0).status == 0 and logged("said") == [text] * 3
    redone = audio()
    heard = len(logged("heard"))
    for flags in (("--verify",), (), ("--verify",)):
        assert tts(*say, *flags).status == 0 and audio() == redone != verified
    assert len(logged("said")) == 3 and len(logged("heard")) == heard + 1


def test_a_model_that_makes_several_at_once_redoes_only_the_one(tts):
    say = *BOOK, "-m", "whistle", "--temperature", 0, "-o", "a.wav", "--json"
    assert tts(*say, "--keep").status == 0 and tts(*say, "--redo", "gull").rows[0]["made"] == 1
    redone = audio()
    for path in Path("a.wav.takes").glob("*.take"):
        path.unlink()
    assert tts(*say).status == 0 and audio() == redone


@pytest.mark.slow
def test_a_designed_voice_is_redone_but_for_the_sentence_that_it_is_cloned_from(tts, tiny_qwen3):
    text = " ".join(
        f"This is a rather long sentence about the letter {each} and its friends." for each in "bcdefgh"
    )
    design = "-m", tiny_qwen3 / "1.7B-VoiceDesign", "--instruct", "An old sailor.", "--set", "frames=20"
    say = "synth", text, *design, "-o", "a.wav", "--json"
    assert tts(*say, "--keep").status == 0
    assert tts(*say, "--redo", 0).fails(2, "designed voice", "--seed")
    assert [tts(*say, *flags).rows[0]["made"] for flags in (("--redo", "letter h"), ())] == [1, 0]


def test_python_has_the_same_options(tone_log):
    def build(**options):
        return tts_cli.synthesize_to_file(Path("book.md"), "a.wav", engine="tone", seed=1, **options)["made"]

    with pytest.raises(tts_cli.RequestError, match="not kept"):
        build(redo="gull")
    assert [build(keep=True), build()] == [7, 0]
    assert [build(redo=asked) for asked in ("gull", 2.0, [0, "rose"])] == [1, 1, 2]
