"""A PDF, DOCX or EPUB that is damaged anywhere is read, or refused with a message."""

import random
import zipfile
from pathlib import Path

import pytest

from engines.errors import RequestError
from tests.support.books import write_epub
from tests.support.docx import write_docx
from tests.support.pdf import Bookmark, Text, column, write_pdf
from tts_cli.text.sources import from_file


def damaged(data, draw):
    """With a few bytes replaced by others of its own, or its end lost."""
    data = bytearray(data)
    for _ in range(draw.randint(1, 4)):
        data[draw.randrange(len(data))] = draw.choice(data)
    return bytes(data[: draw.randrange(len(data))] if draw.random() < 0.1 else data)


def outcome(format):
    try:
        list(from_file("damaged", format).pieces)
    except RequestError as error:
        assert "damaged" in str(error)  # its name
        return "refused"
    return "read"


@pytest.fixture
def originals():
    page = [
        Bookmark("Ebb", y=90),
        Text("Tides", y=40, raised="1"),
        *column(["The tide went out and", "came in.¶"]),
    ]
    write_pdf("pdf", [page, page], title="Tides", author="A Writer", lang="en", pageCompression=0)
    item = "<pPr><pStyle val='Heading1'/><numPr><ilvl val='1'/><numId val='1'/></numPr></pPr>"
    write_docx("docx", f"<p>{item}Ebb<r><footnote><p>Low.</p></footnote></r></p>", header="<p>Tides</p>")


@pytest.mark.parametrize("format", ["pdf", "docx"])
def test_damaged_bytes_are_read_or_refused(originals, format):
    outcomes = set()
    for seed in range(100):
        Path("damaged").write_bytes(damaged(Path(format).read_bytes(), random.Random(seed)))
        outcomes.add(outcome(format))
    assert outcomes == {"read", "refused"}


def test_damaged_markup_in_a_whole_archive_is_read_or_refused(originals):
    outcomes = set()
    for seed in range(100):
        draw = random.Random(seed)
        with zipfile.ZipFile("docx") as whole, zipfile.ZipFile("damaged", "w") as copy:
            chosen = draw.choice(whole.namelist())
            for name in whole.namelist():
                copy.writestr(name, damaged(whole.read(name), draw) if name == chosen else whole.read(name))
        outcomes.add(outcome("docx"))
    assert outcomes == {"read", "refused"}


def test_an_epub_whose_index_points_before_its_start_is_refused():
    write_epub("damaged", ["One."])
    data = Path("damaged").read_bytes()
    Path("damaged").write_bytes(data[:-6] + b"\xff\xff\0\0\0\0")
    assert outcome("epub") == "refused"
