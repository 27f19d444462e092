"""Bytes to text, as they arrive, in whatever encoding they were saved."""

import codecs
from collections.abc import Iterable, Iterator
from itertools import chain

from engines.errors import RequestError

BOMS = (
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def decode(blocks: Iterable[bytes], name: str, encoding: str | None = None) -> Iterator[str]:
    """`name` is for messages. Without an encoding, a byte-order mark decides, else it is UTF-8."""
    blocks, head = iter(blocks), b""
    while len(head) < 4 and (block := next(blocks, b"")):
        head += block
    encoding = encoding or next((codec for bom, codec in BOMS if head.startswith(bom)), "utf-8")
    try:
        "".encode(encoding)
        decoder = codecs.getincrementaldecoder(encoding)()
    except LookupError as error:
        raise RequestError(f"Unknown --encoding {encoding!r}. Try utf-8, utf-16 or cp1252.") from error
    try:
        for block in chain([head], blocks, [b""]):
            text = decoder.decode(block, final=not block)
            if "\0" in text:
                raise UnicodeError
            yield text
    except UnicodeError as error:
        raise RequestError(f"{name} is not {encoding} text. If it is text, name its --encoding.") from error
