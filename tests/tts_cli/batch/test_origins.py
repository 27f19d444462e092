"""One folder, and more than one sheet or batch."""

import os
import shutil
from pathlib import Path

import pytest

from tests.support.outside import ROOT
from tests.support.tone import ToneSynthesizer

FIRST, SECOND = "Welcome.\nTwo.\nThree.\n", "Welcome.\nOther.\nMore.\nLast.\n"


@pytest.fixture
def batch(tts):
    def run(name, text, *flags):
        Path(name).write_text(text)
        return [row["status"] for row in tts("batch", name, "-o", "out", "-e", "tone", "--json", *flags).rows]

    return run


def test_a_second_sheet_needs_force_to_replace_the_firsts_numbered_files(tts, batch):
    batch("a.txt", FIRST)
    before = Path("out/0002.wav").read_bytes()
    assert batch("b.txt", SECOND, "--dry-run") == ["valid", "error", "error", "valid"]
    assert tts("batch", "b.txt", "-o", "out", "-e", "tone").status == 1
    assert Path("out/0002.wav").read_bytes() == before
    assert batch("b.txt", SECOND, "--force") == ["ok"] * 4


def test_a_sheet_may_be_rewritten_or_renamed_and_edited(batch):
    batch("a.txt", SECOND)
    assert batch("a.txt", FIRST) == ["skipped", "ok", "ok"]
    assert batch("b.txt", FIRST.replace("Three", "Drei")) == ["skipped", "skipped", "ok"]


def test_a_pipe_is_known_by_its_texts(shell):
    texts = FIRST, f"New.\n{FIRST}", "Other."
    assert [shell("batch", "-", "-o", "out", "-e", "tone", stdin=text.encode()).status for text in texts] == [
        0,
        0,
        1,
    ]


def test_rows_with_ids_may_come_from_any_sheet(batch):
    batch("a.csv", "id,text\nhello,Hi.\n")
    assert batch("b.csv", "id,text\nhello,Hello.\n") == ["ok"]


@pytest.mark.parametrize(
    ("sample", "name", "text", "statuses"),
    [
        ("batch-v1", "b.txt", "Other.", ["error"]),
        ("batch-v1-origin", "b.txt", "Other.", ["error"]),
        ("batch-v1-origin", "a.txt", "Hi.", ["skipped"]),
        ("batch-v1-origin", "a.txt", "Edited.", ["ok"]),
    ],
)
def test_stored_records_protect_their_files(batch, sample, name, text, statuses):
    shutil.copytree(ROOT / "tests/formats" / sample, "out")
    assert batch(name, text) == statuses


def test_a_record_without_an_origin_gains_one_when_its_row_is_found_unchanged(batch):
    shutil.copytree(ROOT / "tests/formats/batch-v1", "out")
    assert batch("a.txt", "Hi.") + batch("a.txt", "Edited.") == ["skipped", "ok"]


@pytest.mark.parametrize(
    "rows", ["id,text\na,One.\n", "id,text\nc,Three.\n"], ids=["made before", "made after"]
)
def test_a_batch_beside_this_one_never_gives_a_join_in_mixed_voices(tts, shell, monkeypatch, rows):
    Path("a.csv").write_text("id,text\na,One.\nb,Two.\nc,Three.\n")
    Path("b.csv").write_text(rows)
    stream = ToneSynthesizer.stream

    def interfering(self, segment, voice, sampling):
        if segment.spoken == "Two.":
            assert shell("batch", "b.csv", "-o", "out", "-v", "shrill").status == 0
        return stream(self, segment, voice, sampling)

    monkeypatch.setattr(ToneSynthesizer, "stream", interfering)
    done = tts("batch", "a.csv", "-o", "out", "-v", "hum", "--join", "all.wav")
    assert done.status == 1 and "its own -o" in done.err and not Path("all.wav").exists()


def test_a_row_may_be_taken_away_while_the_batch_runs(batch, monkeypatch):
    stream = ToneSynthesizer.stream

    def taking(self, segment, voice, sampling):
        if segment.spoken == "Three.":
            os.rename("out/0001.wav", "taken.wav")
        return stream(self, segment, voice, sampling)

    monkeypatch.setattr(ToneSynthesizer, "stream", taking)
    assert batch("a.txt", FIRST) == ["ok"] * 3
