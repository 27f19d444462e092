import csv
import json
import os
from pathlib import Path

import pytest
import soundfile

SHEET = "id,text\nb,I have 2 cats. [pause:1] They purr.\nmenu/a,[voice:hum] Press 1.\n007,Café.\n"


def batch(tts, sheet, *flags):
    Path("a.csv").write_text(sheet, "utf-8")
    return tts("batch", "a.csv", "-o", "out", "-e", "tone", "--seed", 1, *flags)


def read(name):
    with open(name, encoding="utf-8-sig", newline="") as file:
        if name.endswith(".jsonl"):
            return [json.loads(line) for line in file]
        return list(csv.DictReader(file, delimiter="\t" if name.endswith(".tsv") else ","))


@pytest.mark.parametrize("name", ["m.csv", "m.tsv", "m.jsonl", "out/m.csv"])
def test_it_lists_the_rows_in_the_input_s_order(tts, name):
    assert batch(tts, SHEET, "--manifest", name).status == 0
    rows = read(name)
    assert list(rows[0]) == ["id", "file", "seconds", "written", "spoken"]
    assert [(row["id"], row["written"], row["spoken"]) for row in rows] == [
        ("b", "I have 2 cats. They purr.", "I have two cats. They purr."),
        ("menu/a", "Press 1.", "Press one."),
        ("007", "Café.", "Café."),
    ]
    for row in rows:
        duration = soundfile.info(Path(name).parent / row["file"]).duration
        assert float(row["seconds"]) == pytest.approx(duration, abs=0.002)


def test_skipped_rows_are_listed_as_if_they_were_made(tts):
    batch(tts, SHEET)
    again = batch(tts, SHEET.replace("Café", "Tea"), "--manifest", "again.csv", "--json")
    assert sorted(row["status"] for row in again.rows) == ["ok", "skipped", "skipped"]
    batch(tts, SHEET.replace("Café", "Tea"), "--manifest", "fresh.csv", "--force")
    assert len(read("again.csv")) == 3 and read("again.csv") == read("fresh.csv")


@pytest.mark.parametrize("sign", "=+-@")
def test_no_cell_of_a_sheet_is_a_formula(tts, sign):
    sheet = f"id,text\n{sign}A1,{sign}SUM(A1);=B1"
    for name in ("out/m.csv", "out/m.tsv"):
        batch(tts, sheet, "--manifest", name)
        (row,) = read(name)
        assert (row["id"], row["written"]) == (f"'{sign}A1", f"'{sign}SUM(A1);=B1")
        assert row["file"] == f"./{sign}A1.wav" and row["spoken"][0] not in "=+-@"
    batch(tts, sheet, "--manifest", "m.jsonl")
    assert read("m.jsonl")[0]["written"] == f"{sign}SUM(A1);=B1"


def test_a_csv_has_a_byte_order_mark_only_where_excel_needs_one(tts):
    batch(tts, "text\nTea.", "--manifest", "plain.csv")
    batch(tts, "text\nCafé.", "--manifest", "accented.csv")
    assert Path("plain.csv").read_text("utf-8").startswith("id,")
    assert Path("accented.csv").read_text("utf-8").startswith("\ufeffid,")


def test_a_document_has_all_its_text(tts):
    Path("tides.md").write_text("# Tides\n\nThe **moon**\npulls 2 ways.")
    tts("batch", "tides.md", "-o", "out", "-e", "tone", "--manifest", "m.jsonl")
    (row,) = read("m.jsonl")
    assert row["written"] == "Tides The moon pulls 2 ways." and row["spoken"].endswith("pulls two ways.")


def test_failed_rows_are_left_out_and_the_error_says_so(tts):
    assert batch(tts, "id,text\na,Hi.\nb,", "--manifest", "m.csv").fails(1, "m.csv lists the others")
    assert batch(tts, "id,text\nb,", "--manifest", "m.csv").fails(1, "m.csv was not written")
    assert [row["id"] for row in read("m.csv")] == ["a"]


def test_a_warning_is_not_given_again_for_it(tts):
    result = batch(tts, "text\nThe word is written Москва on the map.", "--manifest", "m.csv", "-l", "en")
    assert result.err.count("cannot read") == 1
    assert "Москва" in read("m.csv")[0]["written"] and "Москва" not in read("m.csv")[0]["spoken"]


@pytest.mark.parametrize(
    ("flags", "mention"),
    [
        ("a.csv", "also an input"),
        ("m.xlsx", ".csv, .tsv, .jsonl"),
        ("nowhere/m.csv", "does not exist"),
        ("m.csv --shard 1/2", "no --shard"),
    ],
)
def test_a_wrong_one_is_refused_before_anything_is_made(tts, flags, mention):
    assert batch(tts, SHEET, "--manifest", *flags.split()).fails(2, "--manifest", mention)
    assert os.listdir() == ["a.csv"]


def test_a_dry_run_writes_none(tts):
    assert batch(tts, SHEET, "--manifest", "m.csv", "--dry-run").status == 0
    assert os.listdir() == ["a.csv"]
