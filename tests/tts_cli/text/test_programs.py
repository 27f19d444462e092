"""Scans, Kindle books and FB2, which optional programs read."""

import os
import re
import subprocess
import textwrap
import time
from pathlib import Path

import jiwer
import pytest

from engines.errors import RequestError
from tests.support.books import write_epub
from tests.support.pdf import Picture, Scan, Text, column, write_pdf
from tests.support.programs import require, stand_in
from tests.tts_cli.text.marked import shown
from tts_cli.text.marks import Chapter
from tts_cli.text.readers import calibre
from tts_cli.text.readers.pdf import scans, tesseract
from tts_cli.text.readers.programs import Program
from tts_cli.text.sources import from_file

STORY = (
    "The ferry left the quay at dawn and made for the outer islands with a cargo of mail and flour, while the "
    "gulls kept pace with it for an hour or more. By noon the wind had risen from the west, and the skipper, who "
    "had made the crossing 412 times, judged it wise to wait behind the headland. Nobody complained. A teacher "
    "marked her papers, two brothers quarrelled over a chess board, and the cook brought round mugs of tea until "
    "the rain had passed and the lighthouse showed white against a clearing sky."
)
GERMAN = (
    "Die Brücke über den Fluss war für die schweren Wagen längst zu schwach geworden, und die Bürger "
    "beschlossen, weiter südlich eine größere zu bauen, die auch dem Hochwasser im Frühling standhält."
)
FB2 = (
    '<?xml version="1.0" encoding="windows-1251"?><FictionBook xmlns="http://www.gribuser.ru/xml/fictionbook/2.0">'
    "<description><title-info><lang>ru</lang></title-info></description>"
    "<body><section><title><p>Глава 1</p></title><p>Они вышли.</p></section></body></FictionBook>"
)
MOBI = b"A_Book".ljust(60, b"\0") + b"BOOKMOBI" + bytes(20)
HOCR = (
    "<html><span title='bbox 300 400 900 450; x_size 45'>"
    "<span class='ocrx_word' title='bbox 300 400 900 450; x_wconf {}'>Recognised.</span></span></html>"
)


def lines(text, width=70):
    return [Text(line, y=100 + 15 * at, size=11) for at, line in enumerate(textwrap.wrap(text, width))]


def read(*pages):
    write_pdf("a.pdf", pages)
    return shown(from_file("a.pdf").pieces)


@pytest.fixture
def no_programs(monkeypatch):
    monkeypatch.setattr(Program, "find", lambda self: None)


def fake_tesseract(script, monkeypatch):
    stand_in("tesseract", f'[ "$1" = --list-langs ] && echo eng && exit\n{script}', monkeypatch)


@pytest.mark.parametrize(
    ("name", "data"),
    [("a.azw3", b""), ("a.MOBI", b""), ("a", MOBI), ("b", FB2.encode("cp1251"))],
    ids=range(4),
)
def test_without_calibre_the_refusal_gives_the_install_command(tts, no_programs, name, data):
    Path(name).write_bytes(data)
    assert tts("synth", "-f", name, "--dry-run").fails(2, name, "ebook-convert", "install", "calibre")


def test_a_scan_under_a_stamp_is_not_lost_in_silence(no_programs, notices):
    assert read(column([STORY[:90]]), [Scan([]), Text("Received 4 May", y=400)]).endswith("Received 4 May")
    assert re.search("page 2 has a large picture.*install Tesseract", notices.text)


@pytest.mark.parametrize(("confidence", "text"), [(90, "One.|Recognised.|Three."), (30, "One.|Three.")])
def test_a_scanned_page_takes_its_place_or_is_reported(monkeypatch, notices, confidence, text):
    fake_tesseract(f'cat >/dev/null; echo "{HOCR.format(confidence)}"', monkeypatch)
    assert read([Text("One.")], [Picture()], [Text("Three.")]) == text
    assert ("page 2 has no text that can be read" in notices.text) == (confidence == 30)


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("sleep 60", "stopped after 0.3 s on page 1 of a.pdf"),
        ("echo Broken >&2; exit 1", r"\(Broken\). Install it"),
    ],
)
def test_a_tesseract_that_sticks_or_fails_is_an_error(monkeypatch, script, message):
    fake_tesseract(script, monkeypatch)
    monkeypatch.setattr(tesseract, "LONGEST_RUN", 0.3 if "sleep" in script else 30)
    monkeypatch.setattr(tesseract, "installed_languages", lambda: ["en"])
    with pytest.raises(RequestError, match=message):
        read([Picture()])


def test_too_many_scans_are_refused_before_any_is_read(monkeypatch):
    fake_tesseract("touch ran", monkeypatch)
    monkeypatch.setattr(scans, "MOST_SCANS", 1)
    with pytest.raises(RequestError, match="over 1 scanned pages"):
        read([Picture()], [Picture()])
    assert not Path("ran").exists()


def test_calibre_never_sees_the_files_name_and_leaves_nothing(monkeypatch):
    write_epub("made.epub", ["<p>One.</p>"])
    stand_in("ebook-convert", 'echo "$@" >arguments; cp made.epub "$2"', monkeypatch)
    Path("--help; a.mobi").write_bytes(MOBI)
    assert shown(from_file("--help; a.mobi").pieces) == "One."
    arguments = Path("arguments").read_text()
    assert "help" not in arguments
    assert not Path(arguments.split()[0]).parent.exists()


def test_a_locked_book_is_called_so(monkeypatch):
    stand_in("ebook-convert", "echo calibre.ebooks.DRMError >&2; exit 1", monkeypatch)
    Path("a.mobi").write_bytes(MOBI)
    with pytest.raises(RequestError, match="locked with DRM"):
        from_file("a.mobi")


@pytest.mark.posix("FIFOs")
def test_a_stuck_calibre_is_stopped_with_its_workers(monkeypatch):
    os.mkfifo("held")
    held = os.open("held", os.O_RDONLY | os.O_NONBLOCK)
    stand_in("ebook-convert", "sleep 60 >held & wait", monkeypatch)
    monkeypatch.setattr(calibre, "LONGEST_RUN", 0.3)
    Path("a.mobi").write_bytes(MOBI)
    start = time.monotonic()
    with pytest.raises(RequestError, match="Calibre was stopped"):
        from_file("a.mobi")
    os.set_blocking(held, True)
    assert os.read(held, 1) == b""  # once no worker has it open
    os.close(held)
    assert time.monotonic() - start < 30


@pytest.mark.slow
@pytest.mark.needs("tesseract")
def test_a_scan_of_two_pages_is_read_though_one_is_upside_down():
    text = read([Scan(lines(STORY))], [Scan(lines(STORY, 50), angle=180.4)])
    assert jiwer.wer(f"{STORY} {STORY}", text.replace("|", " ")) < 0.03
    assert text.count("|") <= 2


@pytest.mark.slow
@pytest.mark.needs("tesseract")
@pytest.mark.parametrize("installed", [["en", "de"], ["en"]])
def test_a_scan_is_read_in_its_own_language_or_that_is_asked_for(monkeypatch, notices, installed):
    if not set(installed) <= set(tesseract.installed_languages()):
        require("tesseract-ocr-deu")
    monkeypatch.setattr(tesseract, "installed_languages", lambda: installed)
    assert (read([Scan(lines(GERMAN))]) == GERMAN) == ("de" in installed)
    assert ("scan in German" in notices.text) != ("de" in installed)


@pytest.mark.slow
@pytest.mark.needs("ebook-convert")
@pytest.mark.parametrize("name", ["a.mobi", "a.azw3"])
def test_a_kindle_book_is_read_with_its_chapters(name):
    write_epub("a.epub", [f"<h1>Chapter {number}</h1><p>{STORY}</p>" for number in (1, 2)])
    subprocess.run(["ebook-convert", "a.epub", name], check=True, capture_output=True)
    source = from_file(name)
    assert shown(source.head) == f"Chapter 1|{STORY}|Chapter 2|{STORY}"
    assert {Chapter("Chapter 1"), Chapter("Chapter 2")} <= set(source.head)
    assert (source.metadata.title, source.metadata.author) == ("A Book", "A Writer")


@pytest.mark.slow
@pytest.mark.needs("ebook-convert")
def test_an_fb2_book_is_read_in_its_encoding_and_gets_no_made_up_title():
    Path("a.fb2").write_bytes(FB2.encode("cp1251"))
    source = from_file("a.fb2")
    assert shown(source.pieces) == "Глава 1|Они вышли."
    assert (source.metadata.title, source.metadata.author, source.metadata.language) == (None, None, "ru")
