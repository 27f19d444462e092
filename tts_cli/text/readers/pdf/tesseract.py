"""A picture of a page to its lines, through Tesseract."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple
from xml.etree import ElementTree

from engines.errors import RequestError
from tts_cli.text.readers.pdf.file import Bitmap
from tts_cli.text.readers.pdf.hyphens import UNSPACED
from tts_cli.text.readers.pdf.lines import TextRun
from tts_cli.text.readers.plain import INVISIBLE
from tts_cli.text.readers.programs import Program, last_words

TESSERACT = Program(
    "tesseract",
    "Tesseract",
    debian="tesseract-ocr",
    homebrew="tesseract",
    winget="UB-Mannheim.TesseractOCR",
    folders=(r"C:\Program Files\Tesseract-OCR",),
)
LONGEST_RUN = 120  # seconds for a page
ONE_THREAD = {"OMP_THREAD_LIMIT": "1"}  # its threads gain little, and on a busy machine lose much
CODES = dict(  # Tesseract's, by ours
    pair.split("=")
    for pair in (
        "en=eng de=deu fr=fra es=spa it=ita pt=por nl=nld ru=rus zh=chi_sim ja=jpn ko=kor ar=ara hi=hin he=heb "
        "el=ell pl=pol tr=tur sv=swe da=dan no=nor fi=fin hu=hun cs=ces sk=slk sl=slv hr=hrv ro=ron bg=bul "
        "uk=ukr sr=srp kk=kaz ca=cat cy=cym eu=eus et=est lt=lit lv=lav is=isl sq=sqi af=afr id=ind ms=msa "
        "sw=swa vi=vie th=tha fa=fas ur=urd bn=ben ta=tam te=tel kn=kan ml=mal mr=mar ne=nep gu=guj pa=pan "
        "ka=kat hy=hye yue=chi_tra"
    ).split()
)


class Recognition(NamedTuple):
    rows: list[list[TextRun]]
    confidence: float  # from 0 to 100

    @property
    def text(self) -> str:
        return "".join(word.text for row in self.rows for word in row)


def installed_languages() -> list[str]:
    """By our codes, the most used first."""
    result = TESSERACT.run(["--list-langs"], "its list of languages", seconds=LONGEST_RUN, variables={})
    listed = result.stdout.decode(errors="replace").split()
    return [language for language, code in CODES.items() if code in listed]


def install_command(language: str) -> str:
    package = f"{TESSERACT.debian}-{CODES[language].replace('_', '-')}"
    return replace(TESSERACT, debian=package, homebrew="tesseract-lang").install_command


def orientation(bitmap: Bitmap, place: str) -> tuple[int, str | None]:
    """The degrees clockwise that would set the page upright, and its script, if Tesseract can tell."""
    arguments = [*_arguments(bitmap), "--psm", "0"]
    result = TESSERACT.run(arguments, place, seconds=LONGEST_RUN, data=_image(bitmap), variables=ONE_THREAD)
    found = re.search(rb"Rotate: (0|90|180|270)\b.*Script: (\w+)", result.stdout, re.S)
    if not found:
        return 0, None
    script = found[2].decode()
    return int(found[1]), {"Japanese": "Kana", "Korean": "Hangul", "Fraktur": "Latin"}.get(script, script)


def recognise(bitmap: Bitmap, language: str, place: str) -> Recognition:
    arguments = [*_arguments(bitmap), "-l", CODES[language], "-c", "tessedit_create_hocr=1"]
    result = TESSERACT.run(arguments, place, seconds=LONGEST_RUN, data=_image(bitmap), variables=ONE_THREAD)
    try:
        if result.returncode == 0:
            return _recognition(ElementTree.fromstring(result.stdout), bitmap.scale)
    except (ElementTree.ParseError, LookupError, ValueError):
        pass
    raise RequestError(
        f"Tesseract failed on {place} ({last_words(result)}). Install it again: {TESSERACT.install_command}"
    )


def _arguments(bitmap: Bitmap) -> list[str]:
    return ["stdin", "stdout", "--dpi", str(max(70, round(72 * bitmap.scale)))]


def _image(bitmap: Bitmap) -> bytes:
    return b"P5 %d %d 255\n" % (bitmap.width, bitmap.height) + bitmap.greys


def _recognition(hocr: ElementTree.Element, scale: float) -> Recognition:
    words = hocr.findall(".//*[@class='ocrx_word']")
    lines = hocr.findall(".//*[@class='ocrx_word']/..")
    confidence = sum(_numbers(word, "x_wconf")[0] for word in words) / max(1, len(words))
    return Recognition([row for line in lines if (row := list(_words(line, scale)))], confidence)


def _words(line: ElementTree.Element, scale: float) -> Iterator[TextRun]:
    bottom = _numbers(line, "bbox")[3] + sum(_numbers(line, "baseline")[1:])
    size = max(2.0, _numbers(line, "x_size")[0] / scale)
    before = ""
    for word in line:
        text = INVISIBLE.sub("", "".join(word.itertext())).strip()
        if text:
            left, _, right, _ = _numbers(word, "bbox")
            space = "" if UNSPACED.match(before[-1:] + text[0]) else " "
            yield TextRun(space + text, left / scale, right / scale, bottom / scale, size)
            before = text


def _numbers(element: ElementTree.Element, name: str) -> list[float]:
    found = re.search(rf"\b{name} ([-\d. ]+)", element.get("title", ""))
    return [float(number) for number in found[1].split()] if found else []
