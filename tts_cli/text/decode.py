"""Bytes to text, as they arrive, in whatever encoding they were saved."""

import codecs
import logging
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain

from engines.errors import RequestError

log = logging.getLogger(__name__)
BOMS = (
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
NOT_TEXT = (
    (rb"%PDF-", "a PDF. Convert it first, with pdftotext for one"),
    (rb"PK\x03\x04.*word/", "a Word document (DOCX). Save it as plain text or HTML"),
    (rb"PK\x03\x04.*(xl/|opendocument\.spreadsheet)", "a workbook. Save it as CSV, for `tts batch`"),
    (rb"PK\x03\x04", "a ZIP archive or an office document. Save it as text, or give --input-format epub"),
    (rb"\xd0\xcf\x11\xe0", "an old Word or Excel document. Save it as plain text or CSV"),
    (rb"\{\\rtf\d", "an RTF document. Save it as plain text"),
    (rb"\x1f\x8b", "compressed. Unpack it, or pipe it in through zcat"),
    (rb"RIFF....WAVE|fLaC|OggS\0|ID3[\2-\4]", "audio. To clone its voice, use --speaker-file"),
)
BINARY = "a binary file, not text. If it is text after all, name its --encoding"
CONTROLS = re.compile("[\0-\6\x0e-\x19\x1c-\x1f]")
# A Latin code page is told by whether its letters are those of one language that it was made for.
WESTERN = "äöüß àâçéèêëîïôùûœ áéíóúñü¿¡ªº áàâãçéêíóôõúªº àèéìòù åäöé æøåé éëïèöü áðéíóúýþæö".split()
CENTRAL = "ąćęłńóśźż áčďéěíňóřšťúůýž áäčďéíĺľňóôŕšťúýž áéíóöőúüű ăâîşţ čćđšž".split()
LATIN = {
    "cp1252": WESTERN,
    "cp1250": CENTRAL,
    "iso8859_2": CENTRAL,
    "cp1254": ["çğıöşüâi̇"],
    "cp1257": ["ąčęėįšųūž", "āčēģīķļņšūž"],
    "mac_roman": WESTERN,
    "cp850": WESTERN,
}
OTHERS = "cp1251 koi8_r cp866 cp1253 cp1255 cp1256 cp874 cp932 euc_jp gb18030 big5 cp949 utf_16_le utf_16_be"


def decode(blocks: Iterable[bytes], name: str, encoding: str | None = None) -> Iterator[str]:
    """`name` is for messages."""
    blocks, head = iter(blocks), b""
    while len(head) < 4 and not head.endswith(b".\n") and (block := next(blocks, b"")):
        head += block
    for signature, what in NOT_TEXT:
        if re.match(signature, head, re.DOTALL):
            raise RequestError(f"{name} is {what}.")
    known = encoding or _evident(head)
    try:
        "".encode(known or "utf-8")
    except LookupError as error:
        raise RequestError(f"Unknown --encoding {encoding!r}. Try utf-8, utf-16 or cp1252.") from error
    start = head.decode(known or "latin-1", "replace")
    if len(CONTROLS.findall(start.rstrip("\0") or start)) > 0.02 * len(start):
        raise RequestError(f"{name} is {BINARY}.")
    blocks = chain([head], blocks)
    try:
        if known and (encoding or known != "utf-8-sig"):
            yield from codecs.iterdecode(blocks, known)
        else:
            yield from _utf8_or_legacy(blocks, name, head)
    except UnicodeError as error:
        raise RequestError(
            f"{name} is not {known or 'readable'} text. If it is text, name its --encoding."
        ) from error


def _evident(head: bytes) -> str | None:
    """By a byte-order mark, or by the zeros in every other byte of UTF-16."""
    if marked := next((codec for bom, codec in BOMS if head.startswith(bom)), None):
        return marked
    even, odd = head[::2].count(0), head[1::2].count(0)
    if max(even, odd) > max(len(head) / 50, 4 * min(even, odd)):
        return "utf-16-le" if odd > even else "utf-16-be"
    return None


def _utf8_or_legacy(blocks: Iterator[bytes], name: str, head: bytes) -> Iterator[str]:
    """UTF-8 until a byte says otherwise, which in a mostly ASCII text may be far in."""
    decoder, proven = codecs.getincrementaldecoder("utf-8")("surrogateescape"), False
    for block in chain(blocks, [b""]):
        text = decoder.decode(block, final=not block)
        if stray := re.findall("[\udc80-\udcff]", text):
            if not proven and len(re.findall("[^\0-\x7f]", text)) < 3 * len(stray):
                data = text.encode("utf-8", "surrogateescape") + decoder.getstate()[0]
                while len(data) < 4000 and not data.endswith(b"\n") and (more := next(blocks, b"")):
                    data += more
                encoding = _legacy(data, head)
                log.info("Reading %s as %s. If that is wrong, name its --encoding.", name, encoding)
                yield from codecs.iterdecode(chain([data], blocks), encoding, "replace")
                return
            log.warning("%s is UTF-8 with some stray bytes, which are read as cp1252.", name)
            text = re.sub(
                "[\udc80-\udcff]", lambda m: bytes([ord(m[0]) % 256]).decode("cp1252", "ignore"), text
            )
        proven = proven or not text.isascii()
        yield text


def _legacy(data: bytes, head: bytes) -> str:
    if declared := re.search(
        rb"""<(?:meta[^>]*charset|\?xml[^>]*encoding)=["']?([\w-]+)""", head[:2000], re.I
    ):
        with suppress(LookupError):
            if not (codec := codecs.lookup(declared[1].decode()).name).startswith(
                ("utf", "iso8859-1", "ascii")
            ):
                "".encode(codec)
                return codec
    runs = re.findall(rb"[\x80-\xff]+", data)
    if sum(map(len, runs)) < min(2 * len(runs) + 2, len(data) / 3 + 2):  # accents stand alone among ASCII
        return max(LATIN, key=lambda codec: _fit(data.decode(codec, "replace"), LATIN[codec]))
    from charset_normalizer import from_bytes

    whole = data[: data.rfind(b"\n") + 1] if len(data) > 4000 else data  # a block may end inside a character
    if not (best := from_bytes(whole or data, cp_isolation=OTHERS.split()).best()):
        raise UnicodeError
    return best.encoding


def _fit(text: str, alphabets: list[str]) -> float:
    counts = Counter(char.lower()[0] for char in text if not char.isascii())
    usual = sum(counts[char] for char in "‘’“”„«»–—…€£°•§©®™½¼¾×\xa0")
    misplaced = sum(  # a capital or a sign in the middle of a word
        char.isupper() or (after.islower() and not char.isalpha() and char not in "’–—…\xa0")
        for char, after in re.findall(r"(?<=[a-z])([^\0-\x7f])(?=(.?))", text)
    )
    return usual + max(sum(counts[char] for char in letters) for letters in alphabets) - misplaced
