import os
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support.outside import ROOT
from tests.support.processes import PROGRAM, limit_file_size, until
from tests.support.tone import Tone, said
from tts_cli.audio import wav

BATCH = "batch", "a.txt", "-o", "out", "-e", "tone"


def lines(count):
    Path("a.txt").write_text("".join(f"Row {at}.\n" for at in range(count)))
    return [f"{at + 1:04}.wav" for at in range(count)]


def statuses(result):
    return {row["id"]: row["status"] for row in result.rows}


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).glob("*.*") if path.is_file()}


def test_a_failure_costs_one_row(tts):
    Path("a.txt").write_text("Fine.\nFirst. A poison one. Last.\n...\nA crash.\nAlso fine.")
    result = tts(*BATCH, "--json")
    assert result.status == 1 and sorted(contents("out")) == ["0001.wav", "0005.wav"]
    assert [row["id"] for row in result.rows if row["error"]] == ["0003", "0002", "0004"]


def test_only_what_changed_is_made_again(tts):
    lines(2)
    Path("words").write_text("a = b")
    assert set(statuses(tts(*BATCH, "--json")).values()) == {"ok"}
    assert set(statuses(tts(*BATCH, "--json")).values()) == {"skipped"}
    Path("a.txt").write_text("Row 0.\nAnother.")
    assert statuses(tts(*BATCH, "--json")) == {"0001": "skipped", "0002": "ok"}
    flags = []
    for more in (
        "--speed 2",
        "--seed 1",
        "-v javert",
        "--lexicon words",
        "--sample-rate 8000",
        "--set rtf=0.001",
        "--force",
    ):
        flags += more.split()
        assert set(statuses(tts(*BATCH, "--json", *flags)).values()) == {"ok"}, more


def test_a_file_that_is_not_ours_needs_force(tts):
    lines(2)
    tts(*BATCH)
    Path("out/0001.wav").write_text("edited by hand")
    assert "--force" in tts(*BATCH).err and Path("out/0001.wav").read_text() == "edited by hand"
    assert tts(*BATCH, "--force").status == 0 and Path("out/0001.wav").read_bytes()[:4] == b"RIFF"


def test_a_version_1_record_still_skips_its_row(tts):
    shutil.copytree(ROOT / "tests/formats/batch-v1", "out")
    Path("a.txt").write_text("Hi.")
    assert statuses(tts(*BATCH, "--json")) == {"0001": "skipped"}


def test_each_model_loads_once_and_a_clip_is_beside_its_sheet(tts, tiny_qwen3, piper, monkeypatch, unload):
    loads, load = [], Tone.load
    monkeypatch.setattr(Tone, "load", lambda *given: loads.append(1) or load(*given))
    unload()
    Path("a.csv").write_text("text,voice\nA.,hum\nB.,en_US-ljspeech-medium\nC.,tone:javert\nD.,hum")
    assert tts("batch", "a.csv", "-o", "out").status == 0 and loads == [1]

    shutil.copytree(tiny_qwen3 / "0.6B-Base", "sheet")
    Path("sheet/a.csv").write_text("text,speaker_file\nHello.,clip.wav")
    arguments = "batch", "sheet/a.csv", "-o", "clones", "-m", "sheet", "--set", "frames=4", "--json"
    assert [statuses(tts(*arguments))["0001"] for _ in range(2)] == ["ok", "skipped"]
    os.truncate("sheet/clip.wav", os.path.getsize("sheet/clip.wav") - 400)
    assert statuses(tts(*arguments)) == {"0001": "ok"}


def test_a_row_decoded_among_others_is_what_synth_makes(tts, small_pocket):
    names = lines(11)
    flags = "-m", small_pocket, "--set", "frames=6", "--seed", 3
    assert tts("batch", "a.txt", "-o", "out", *flags).status == 0
    tts("synth", "Row 9.", "-o", "alone.wav", *flags)
    assert contents("out")[names[9]] == Path("alone.wav").read_bytes() != contents("out")[names[8]]


def test_several_documents_and_stdin(shell):
    Path("one.md").write_text("# Title\n\n**Body.**")
    Path("two.txt").write_text("Line one.\nLine two.")
    assert shell("batch", "one.md", "two.txt", "-o", "out", "-e", "tone", "--format", "flac").status == 0
    assert shell("batch", "-", "-o", "out", "-e", "tone", stdin=b'{"id": 12, "text": "Hi."}').status == 0
    assert sorted(contents("out")) == ["12.wav", "one.flac", "two.flac"]


@pytest.mark.slow
def test_killed_again_and_again_the_folder_ends_complete(shell, tts, tone_log):
    names = lines(150)
    for seed, rows in ((1, 20), (2, 7), (2, 31), (2, 64)):  # the second seed replaces files
        tone_log.unlink(missing_ok=True)
        with shell.start(*BATCH, "--seed", seed, stderr=subprocess.DEVNULL) as run:
            until(lambda rows=rows: len(said(tone_log)) >= rows or run.poll() is not None)
            run.kill()
    assert tts(*BATCH, "--seed", 2).status == 0 and sorted(os.listdir("out")) == [".tts", *names]
    assert len(os.listdir("out/.tts")) == len(names)
    tts("batch", "a.txt", "-o", "whole", "-e", "tone", "--seed", 2)
    assert contents("out") == contents("whole")


def test_a_kill_between_the_record_and_the_file_leaves_it_ours(tts, monkeypatch):
    lines(1)
    tts(*BATCH, "--seed", 1)
    with monkeypatch.context() as patch:
        replace = Path.replace

        def dying(draft, target):
            if target.suffix == ".wav":
                raise KeyboardInterrupt
            return replace(draft, target)

        patch.setattr(Path, "replace", dying)
        assert tts(*BATCH, "--seed", 2).status == 130
    assert statuses(tts(*BATCH, "--seed", 2, "--json")) == {"0001": "ok"}


@pytest.mark.posix("devices")
def test_a_full_disk_stops_the_work_and_leaves_no_partial_file(tts, tone_log, monkeypatch):
    names, encode = lines(6), wav.encode
    with monkeypatch.context() as patch, open("/dev/full", "wb", 0) as full:
        patch.setattr(
            wav, "encode", lambda *given: (len(said(tone_log)) > 2 and full.write(b"x")) or encode(*given)
        )
        result = tts(*BATCH, "--json")
    assert result.status == 1 and len(result.rows) == 6 and result.err.count("disk is full") == 1
    assert sorted(os.listdir("out")) == [".tts", *names[:2]] and len(said(tone_log)) == 3
    assert tts(*BATCH).status == 0 and sorted(contents("out")) == names


@pytest.mark.parametrize("format", ["wav", "flac"])
@pytest.mark.posix("limits")
def test_a_write_that_is_cut_short_leaves_no_partial_file(shell, format):
    Path("a.txt").write_text("Hi.\n" + "A long one. " * 40)
    result = shell(
        *BATCH,
        "--format",
        format,
        preexec_fn=limit_file_size(30_000),
    )
    assert result.status == 1 and sorted(os.listdir("out")) == [".tts", f"0001.{format}"]


@pytest.mark.needs("parallel")
def test_gnu_parallel_spreads_shards_into_one_folder(tone_log):
    names = lines(40)
    subprocess.run(
        ["parallel", PROGRAM, *BATCH, "--shard", "{}/3", ":::", "1", "2", "3"],
        check=True,
        capture_output=True,
    )
    assert sorted(contents("out")) == names and len(said(tone_log)) == 40
    assert len({line.split()[0] for line in tone_log.read_text().splitlines()}) == 3


def test_a_change_of_encoding_makes_a_document_again(tts):
    for name in ("one.txt", "two.txt"):
        Path(name).write_bytes("Café.".encode("cp1252") if name == "one.txt" else b"Plain.")
    command = "batch", "one.txt", "two.txt", "-o", "out", "-e", "tone", "--json", "--encoding"
    runs = [statuses(tts(*command, name))["one"] for name in ("cp1252", "windows-1252", "mac_roman")]
    assert runs == ["ok", "skipped", "ok"]


@pytest.mark.posix("long paths")
def test_the_longest_legal_name_has_a_record(tts):
    Path("a.csv").write_text(f"id,text\n{'n' * 251},Hi.\n")
    command = "batch", "a.csv", "-o", "out", "-e", "tone", "--json"
    assert [tts(*command).rows[0]["status"] for _ in range(2)] == ["ok", "skipped"]


def test_everything_makes_a_document_again(tts, tone_log):
    Path("one.md").write_text("Prose.\n\n```\ncode\n```\n")
    Path("two.md").write_text("More.")
    command = "batch", "one.md", "two.md", "-o", "out", "-e", "tone", "--json"
    assert [statuses(tts(*command, *flags))["one"] for flags in ((), ("--everything",))] == ["ok", "ok"]
    assert said(tone_log).count("code") == 1


@pytest.mark.posix("shell")
def test_a_lexicon_from_a_pipe_serves_every_voice(tone_log):
    Path("a.csv").write_text("text,voice\nSQL one.,hum\nSQL two.,tone:javert\n")
    subprocess.run(
        ["bash", "-c", '"$0" batch a.csv -o out --lexicon <(echo SQL = sequel)', PROGRAM], check=True
    )
    assert said(tone_log) == ["sequel one.", "sequel two."]
