"""Bytes to text, as they arrive, in whatever encoding they were saved."""

import codecs
import re
from collections.abc import Iterable, Iterator
from itertools import chain

from engines import notices
from engines.errors import RequestError

NOT_TEXT = (
    (rb"%PDF-", "a PDF, not text. Give --input-format pdf, without --verbatim"),
    (rb"PK\x03\x04.*(xl/|opendocument\.spreadsheet)", "a workbook. Save it as CSV, for `tts batch`"),
    (rb"PK\x03\x04.*opendocument\.text", "an OpenDocument text (ODT). Save it as DOCX"),
    (
        rb"PK\x03\x04",
        "a ZIP archive or an office document. Save it as text, or give --input-format docx or epub",
    ),
    (
        rb"\xd0\xcf\x11\xe0",
        "an old or locked Word or Excel document. Save it as DOCX or CSV, with no password",
    ),
    (rb"\{\\rtf\d", "an RTF document. Save it as plain text, or convert it: pandoc -f rtf -t plain FILE"),
    (rb"\x1f\x8b", "compressed. Unpack it, or pipe it in through zcat"),
    (rb"RIFF....WAVE|fLaC|OggS\0|ID3[\2-\4]", "audio. To clone its voice, use --speaker-file"),
)
BINARY = "a binary file, not text. If it is text after all, name its --encoding"
CONTROLS = re.compile("[\0-\6\x0e-\x19\x1c-\x1f]")
# With the Mac and Western DOS pages among these, a short "It’s fine." in cp1252 is taken for one of them.
CANDIDATES = (
    "utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 utf-32-le utf-32-be "
    "cp1250 cp1251 cp1252 cp1253 cp1254 cp1255 cp1256 cp1257 cp874 cp866 koi8-r koi8-u "
    "iso8859-1 iso8859-2 iso8859-5 iso8859-7 iso8859-8 iso8859-9 iso8859-15 "
    "cp932 shift_jis_2004 euc_jis_2004 gb18030 big5hkscs cp949 euc_kr"
).split()
ALIKE = 0.99  # of the best fit; an encoding of Windows that fits so well is taken
EVIDENCE = 4000  # bytes that are enough to tell an encoding by


def decode(blocks: Iterable[bytes], name: str, encoding: str | None = None) -> Iterator[str]:
    """`name` is for messages."""
    blocks = iter(blocks)
    head = _head(blocks)
    for signature, what in NOT_TEXT:
        if re.match(signature, head, re.DOTALL):
            raise RequestError(f"{name} is {what}.")
    blocks = chain([head], blocks)
    pieces = _strictly(blocks, name, encoding) if encoding else _utf8_or_detected(blocks, name)
    start = next(pieces, "")
    if len(CONTROLS.findall(start.rstrip("\0") or start)) > 0.02 * len(start):
        raise RequestError(f"{name} is {BINARY}.")
    yield start
    yield from pieces


def _head(blocks: Iterator[bytes]) -> bytes:
    head = b""
    for block in blocks:
        head += block
        if len(head) >= 4 or head.endswith(b".\n"):
            break
    return head


def _utf8_or_detected(blocks: Iterator[bytes], name: str) -> Iterator[str]:
    """The first block that is not ASCII settles it. A NUL is valid UTF-8, but is the sign of UTF-16."""
    decoder = codecs.getincrementaldecoder("utf-8")()
    for block in chain(filter(None, blocks), [b""]):
        data = decoder.getstate()[0] + block
        try:
            text = decoder.decode(block, final=not block)
        except UnicodeError:
            text = None
        if text is None or "\0" in text.rstrip("\0"):
            data = _to_line_end(data, blocks)
            yield from _strictly(chain([data], blocks), name, _detect(data, name))
            return
        yield text
        if not text.isascii():
            yield from _strictly(chain([decoder.getstate()[0]], blocks), name, "utf-8")
            return


def _to_line_end(data: bytes, blocks: Iterator[bytes]) -> bytes:
    """A pipe may have given only a byte or two."""
    while len(data) < EVIDENCE and not data.rstrip(b"\0").endswith(b"\n"):
        block = next(blocks, None)
        if block is None:
            break
        data += block
    return data


def _detect(data: bytes, name: str) -> str:
    import chardet

    fits = chardet.detect_all(
        data, ignore_threshold=True, include_encodings=CANDIDATES, prefer_superset=True, compat_names=False
    )
    alike = [fit["encoding"] or "" for fit in fits if fit["confidence"] >= ALIKE * fits[0]["confidence"]]
    encoding = max(alike, key=lambda each: each.startswith("cp125"))
    if not encoding:
        raise RequestError(f"{name} is {BINARY}.")
    if not encoding.startswith("utf"):
        notices.inform("input", f"Reading {name} as {encoding}. If that is wrong, name its --encoding.")
    return encoding


def _strictly(blocks: Iterable[bytes], name: str, encoding: str) -> Iterator[str]:
    try:
        "".encode(encoding)
    except (LookupError, ValueError) as error:
        raise RequestError(f"Unknown --encoding {encoding!r}. Try utf-8, utf-16 or cp1252.") from error
    try:
        yield from codecs.iterdecode(blocks, encoding)
    except UnicodeError as error:
        where = ""
        if isinstance(error, UnicodeDecodeError):
            around = error.object[max(0, error.start - 20) : error.end + 20]
            where = f", near {around.decode(encoding, 'replace')!r}"
        raise RequestError(
            f"{name} is not {encoding} text{where}. Name its --encoding, or save it as UTF-8."
        ) from error
