"""What the fuzzer starts from. All of it is our own: the strings of the readers' tests, and files made from them."""

import ast
import re
import tempfile
from functools import cache
from pathlib import Path

from tests.fuzz.targets import unpacked
from tests.support.books import write_epub
from tests.support.docx import write_docx
from tests.support.pdf import Bookmark, Field, Picture, Text, column, write_pdf

TESTS = Path(__file__).parents[1] / "tts_cli/text"
NOT_OF_READERS = ("test_spelling.py", "test_sentences.py", "test_lexicon.py", "test_word_errors.py")
A_SAMPLE = 12  # strings
MATHML = "<math><msqrt><mfrac><mi>x</mi><mn>2</mn></mfrac></msqrt><mover><mi>y</mi><mo>^</mo></mover></math>"
EQUATION = "<m:oMath><m:nary><m:sub>k</m:sub><m:e><m:d><m:e>x+1</m:e></m:d></m:e></m:nary></m:oMath>"
CSS = "@import 'b.css'; @media screen { p.a, [epub|type] { display: none !important } } i { visibility: visible }"
PROSE = [
    "The ferry left the quay at dawn and made",
    "for the outer islands with a car-",
    "go of mail and flour.¶",
]


@cache
def _strings():
    trees = (
        ast.parse(path.read_text())
        for path in sorted(TESTS.glob("test_*.py"))
        if path.name not in NOT_OF_READERS
    )
    constants = (node.value for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Constant))
    texts = (each.encode(errors="ignore").decode() for each in constants if isinstance(each, str))
    return list(dict.fromkeys(text for text in texts if len(text) > 8))


def words():
    """Tags, marks and the like, for the fuzzer to splice in."""
    pattern = r"</?[\w:-]{1,14}>?|\[[\w:^!]{1,10}\]?|[^\w\s]{2,6}|\\[A-Za-z]{1,5}|[^\0-\x7f]{1,4}"
    return sorted({word for text in _strings() for word in re.findall(pattern, text)})


def _groups(pattern):
    chosen = [text for text in _strings() if re.search(pattern, text)]
    return [chosen[at : at + A_SAMPLE] for at in range(0, len(chosen), A_SAMPLE)]


def of(name):
    format = name.removesuffix("-zip")
    if format not in WRITERS:
        return [text.encode() for text in _texts(format)]
    with tempfile.TemporaryDirectory() as folder:
        paths = WRITERS[format](Path(folder, "sample"))
        return [unpacked(path) if name in ("epub", "docx") else path.read_bytes() for path in paths]


def _texts(format):
    match format:
        case "html":
            pages = ["\n".join(group) for group in _groups("<[a-z]")]
            return [MATHML, *pages, *(f"<!doctype html><main>{page}</main>" for page in pages[::8])]
        case "ssml":
            groups = _groups("<(say-as|prosody|voice|break|sub|lang|s>)")
            return [f"<speak>{text}</speak>" for group in groups for text in group]
        case "srt":
            cue = "{0}\n00:00:{0:02},000 --> 00:00:{0:02},900\n{1}\n\n".format
            files = ["".join(map(cue, range(1, 60), group)) for group in _groups(r"[<(\[:♪]")]
            return [*files[::2], *(f"WEBVTT\n\n{file}" for file in files[1::2])]
        case "ass":
            line = "Dialogue: 0,0:00:{0:02}.00,0:00:{0:02}.90,Default,Host,0,0,0,,{{\\i1}}{1}\n".format
            return ["".join(map(line, range(60), group)) for group in _groups(r"[\\{(:]")]
    return ["\n\n".join(group) for group in _groups(" ")]


def _epubs(path):
    nav = "<nav epub:type='toc'><a href='c%200.xhtml#a'>Ebb</a></nav>"
    ncx = "<navMap><navPoint><navLabel>Ebb</navLabel><content src='c%201.xhtml'/></navPoint></navMap>"
    guide = "<reference type='toc' href='c%201.xhtml#a'/>"
    for at, group in enumerate(_groups("<[a-z]")[::3]):
        chapters = [f"<p class='a' id='a'>{MATHML}</p>", "".join(group)]
        write_epub(
            path, chapters, sheets={"a.css": CSS}, guide=guide, **({"nav": nav} if at % 2 else {"ncx": ncx})
        )
        yield path


def _docxs(path):
    item = "<pPr><pStyle val='Heading1'/><numPr><ilvl val='0'/><numId val='1'/></numPr></pPr>"
    numbering = (
        "<abstractNum abstractNumId='0'><lvl ilvl='0'><start val='1'/><numFmt val='upperRoman'/>"
        "<lvlText val='%1.'/></lvl></abstractNum><num numId='1'><abstractNumId val='0'/></num>"
    )
    bodies = [text for text in _strings() if re.fullmatch("<(p|tbl|sdt|r)>.*</(p|tbl|sdt|r)>", text)]
    for body in [EQUATION, *bodies]:
        write_docx(path, f"<p>{item}Ebb</p>{body}", header="<p>Tides</p>", numbering=numbering)
        yield path


def _pdfs(path):
    prose = [Text("Tides", y=40), Text("Ebb", y=80, size=14, raised="1"), *column(PROSE * 2, width=225)]
    extras = [
        [Bookmark("Ebb", y=70), Text("1 A note.", y=700, size=7), Text("1", y=760)],
        column(PROSE * 2, x=315, width=225),
        [Text(str(at + 1), 45, 100 + 12 * at) for at in range(6)],
        [Text("300", y=300), Text("42", 200, 300), Text("Stamp", 20, 400, angle=90), Picture()],
        [Field("textfield", 110, 80, {"value": "Ada"}), Field("checkbox", 60, 100, {"checked": True})],
        [Text(f"Part {at} . . . . . . {at}", y=300 + 12 * at) for at in range(5)],
    ]
    for extra in extras:
        write_pdf(path, [prose + extra, prose], lang="en", pageCompression=0, invariant=1)
        yield path
    # The same, in a font whose letters are said to be Hebrew and Arabic.
    names = (
        b"/Encoding << /Differences [97 /afii57664 /afii57665 /afii57415 /afii57444 /afii57454 /afii57416] >>"
    )
    path.write_bytes(path.read_bytes().replace(b"/Encoding /WinAnsiEncoding", names))
    yield path


WRITERS = {"epub": _epubs, "docx": _docxs, "pdf": _pdfs}
