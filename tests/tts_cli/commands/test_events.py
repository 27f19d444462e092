"""--events, and the notices in every result."""

import json
import signal
import subprocess
from pathlib import Path

import pytest
import soundfile

import tts_cli
from tests.support.processes import until
from tests.support.tone import said
from tts_cli.warm import process

SYNTH = "synth", "-e", "tone", "--seed", 1
BOOK = "# Tides\n\nIt rose 3 m.\n\n```\ncode\n```\n\n# Winds\n\nA lacking one. The end."


def kinds(result):
    return [notice["kind"] for notice in result["notices"]]


def test_events_tell_each_segment_and_notice_and_end_with_the_result(tts):
    Path("a.md").write_text(BOOK)
    done = tts(*SYNTH, "-f", "a.md", "-o", "a.wav", "--events", "--sample-rate", 8000, "-q")
    start, *between, end = done.rows
    assert start == {
        "event": "start",
        "engine": "tone",
        "model": "hum",
        "voice": "hum",
        "seed": 1,
        "sample_rate": 8000,
    }
    segments = [event for event in between if event["event"] == "segment"]
    planned = tts(*SYNTH, "-f", "a.md", "--dry-run", "--json").rows
    assert [{name: event[name] for name in planned[0]} for event in segments] == planned
    assert [(event["index"], event["chapter"]) for event in segments] == [
        (0, 1),
        (1, 1),
        (2, 2),
        (3, 2),
        (4, 2),
    ]
    assert (segments[1]["written"], segments[1]["spoken"]) == ("It rose 3 m.", "It rose three meters.")
    assert [event.get("kind", event.get("index")) for event in between] == [
        "left_out",
        0,
        1,
        2,
        3,
        "unspoken",
        4,
    ]
    assert (end["event"], end["status"], end["heard"], end["path"]) == ("end", "done", 5, "a.wav")
    assert kinds(end) == ["left_out", "unspoken"] and "left out" not in done.err
    samples, rate = soundfile.read("a.wav")
    for event in segments[1:]:
        at = round(event["start"] * rate)
        assert not samples[at - 800 : at - 100].any() and samples[at : at + 800].any()


def test_a_result_has_notices_even_when_there_are_none(tts):
    assert tts(*SYNTH, "Fine.", "-o", "a.wav", "--json").rows[0]["notices"] == []
    assert tts_cli.synthesize_to_file("Fine.", "a.wav", engine="tone")["notices"] == []


@pytest.mark.parametrize(
    ("arguments", "status", "heard"),
    [(("One. A poison one. Three.",), 1, 2), (("One. A crash.",), 1, 1), (("One.", "-v", "nobody"), 2, 0)],
)
def test_the_end_comes_last_however_it_fails(tts, arguments, status, heard):
    done = tts(*SYNTH, *arguments, "-o", "a.wav", "--events")
    end = done.rows[-1]
    assert (done.status, end["event"], end["status"], end["heard"], end["path"]) == (
        status,
        "end",
        "failed",
        heard,
        None,
    )
    assert end["error"] in done.err


def test_events_have_stderr_to_themselves_when_audio_takes_stdout(shell, piper):
    done = shell("synth", "-e", "piper", "One [pause:9999]", "-o", "-", "--events", "--preview", 1)
    events = [json.loads(line)["event"] for line in done.err.splitlines()]
    assert done.stdout.startswith(b"RIFF") and events == ["start", "notice", "segment", "end"]
    done = shell("synth", "-v", "nobody", "One.", "-o", "-", "--events")
    assert (done.status, json.loads(done.err)["status"]) == (2, "failed")


def test_a_dry_run_has_no_events(tts):
    assert tts(*SYNTH, "One.", "--dry-run", "--events").fails(2, "--events", "--json")


@pytest.mark.posix("signals")
def test_an_interrupted_run_still_reports(shell, tone_log):
    text = "One. Two. This one is long enough to be still in the making when the signal comes, by far."
    with shell.start(*SYNTH, text, "--set", "rtf=3", "-o", "a.wav", "--json", stdout=subprocess.PIPE) as run:
        until(lambda: len(said(tone_log)) == 3)
        run.send_signal(signal.SIGTERM)
        result = json.load(run.stdout)
    assert (run.returncode, result["status"], result["heard"], result["path"]) == (
        130,
        "interrupted",
        2,
        None,
    )
    assert (result["engine"], result["notices"]) == ("tone", [])


def test_a_warm_run_has_the_events_of_a_cold_one(shell):
    Path("a.md").write_text(BOOK)

    def events(*flags):
        *rest, end = shell(*SYNTH, "-f", "a.md", "-o", "a.wav", "--events", *flags).rows
        return rest, end["notices"], end["heard"]

    try:
        assert events() == events("--keep-warm", "1m")
    finally:
        process.stop()


def test_each_row_of_a_batch_has_its_own_notices_also_when_it_is_skipped(tts):
    Path("a.txt").write_text("Fine.\nA lacking one.\nWait [pause:9999]\nA poison one.")
    for status in ("ok", "skipped"):
        rows = tts("batch", "a.txt", "-e", "tone", "-o", "out", "--json").rows
        found = {row["line"]: (row["status"], kinds(row)) for row in rows}
        assert found == {
            1: (status, []),
            2: (status, ["unspoken"]),
            3: (status, ["timing"]),
            4: ("error", ["failed"]),
        }


def test_pythons_chunks_carry_their_text_and_the_notices(caplog, monkeypatch):
    monkeypatch.setattr("engines.notices.log.propagate", True)
    chunks = list(tts_cli.stream("It is 3. A lacking one.", engine="tone"))
    assert list(dict.fromkeys(chunk.text for chunk in chunks)) == ["It is 3.", "", "A lacking one."]
    assert not any(chunk.samples.any() for chunk in chunks if not chunk.text)
    (notice,) = chunks[-1].notices
    assert notice["message"] in caplog.messages
    assert tts_cli.synthesize("A lacking one.", engine="tone").notices == [notice]
