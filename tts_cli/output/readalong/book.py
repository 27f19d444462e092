"""Put a read-along book together: its audio as that is made, then its pages, overlays and package."""

import io
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from mmap import mmap
from pathlib import Path
from typing import Any

from lxml import etree

from engines import notices
from engines.errors import RequestError, TtsError
from tts_cli.output.deliveries import Recorded
from tts_cli.output.formats import Output
from tts_cli.output.readalong import overlays, placing, plain
from tts_cli.output.readalong.edition import AUDIO_TYPES, FOLDER, Edition
from tts_cli.output.readalong.narration import Narration, Sentence
from tts_cli.output.readalong.words import keys
from tts_cli.output.sinks import open_sink
from tts_cli.pipeline.chunks import Chunk
from tts_cli.pipeline.run import Run
from tts_cli.text.marks import Chapter
from tts_cli.text.readers.spool import DAMAGE
from tts_cli.text.sources import BLOCK, Input, from_inputs

LARGEST = 2 * 10**9  # bytes of the source, unpacked
QUOTED = 3  # sentences, in the notice of those that were not placed
LANGUAGE_TAG = re.compile(r"[A-Za-z]{2,3}(-[A-Za-z\d]{2,8})*")


class _Mapped(io.RawIOBase):
    """zipfile cannot read a map itself before Python 3.13."""

    def __init__(self, data: mmap) -> None:
        self.data = data
        self.position = 0

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = 0) -> int:
        self.position = max(0, offset + (0, self.position, len(self.data))[whence])
        return self.position

    def read(self, size: int = -1) -> bytes:
        block = self.data[self.position : None if size < 0 else self.position + size]
        self.position += len(block)
        return block


def write_book(path: Path, run: Run, chapters: Iterable[Iterable[Chunk]], output: Output) -> dict[str, Any]:
    """Return what the result says of it. A source that cannot be kept is refused before any speech is made."""
    source = run.job.source
    everything = run.job.settings.get("everything", False)
    epub = source.metadata.epub
    edition = _opened(epub, everything=everything) if epub else None
    folder = edition.folder if edition else f"{plain.FOLDER}/{FOLDER}"
    narration = Narration(run.sample_rate, trimmed=run.header.is_trimmed)
    audio: list[str] = []
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as book:

        def store(draft: Path) -> Path:
            book.write(draft, audio[-1], zipfile.ZIP_STORED)
            return draft  # which is then deleted

        book.writestr("mimetype", "application/epub+zip", zipfile.ZIP_STORED)
        for number, chunks in enumerate(chapters, 1):
            audio.append(f"{folder}/audio-{number:03}.{output.format}")
            with open_sink(output, run.sample_rate, instead=store) as write:
                for samples in narration.follow(chunks):
                    write(samples)
        language = _language(run)
        if not edition:
            rest = source.rest.seen if isinstance(source.rest, Recorded) else []
            pages = plain.plain_book([*source.head, *rest], source.metadata, language)
            edition = Edition(pages, everything=everything)
        unspoken = _unspoken(epub, narration.sentences, everything=everything) if epub else {}
        found = placing.locate(narration.sentences, edition.pages, unspoken)
        turns = list(placing.turns(narration.sentences, found))
        turns = turns or [placing.Turn(0, 0.0, *edition.first_body())]
        edition.describe(source.metadata, language, _narrator(run), datetime.now(UTC))
        edition.add_overlays(overlays.clips(turns, narration.lengths), audio, AUDIO_TYPES[output.format])
        edition.write(book)
    lost = [sentence for sentence, spots in zip(narration.sentences, found, strict=True) if not spots]
    _tell(lost)
    return {"clips": edition.clips, "pages": edition.overlaid, "unplaced": len(lost)}


def _opened(epub: mmap, *, everything: bool) -> Edition:
    try:
        source = zipfile.ZipFile(_Mapped(epub))
        if sum(entry.file_size for entry in source.infolist()) > LARGEST:
            raise RequestError(f"The book unpacks to over {LARGEST // 10**9} GB, the limit. Split it.")
        damaged = source.testzip()
        if damaged:
            raise zipfile.BadZipFile(f"{damaged} is damaged")
        return Edition(source, everything=everything)
    except (*DAMAGE, etree.LxmlError) as error:
        raise RequestError(f"The book cannot be copied ({error}). Get a fresh copy.") from error


def _unspoken(epub: mmap, sentences: Sequence[Sentence], *, everything: bool) -> dict[int, list[str]]:
    """The words of each chapter that has no audio, as the reader gives them."""
    spoken = {sentence.segment.placed.caption.chapter for sentence in sentences}
    texts = defaultdict[int, list[str]](list)
    blocks: Iterator[bytes] = iter(partial(_Mapped(epub).read, BLOCK), b"")
    number = 1
    with notices.Notices().collecting(), suppress(TtsError):  # nobody asked for those chapters
        for piece in from_inputs([Input("", blocks, "epub")], everything=everything, chapters="1-").pieces:
            if isinstance(piece, Chapter):
                number = piece.number
            elif number not in spoken:
                texts[number].append(piece if isinstance(piece, str) else " ")
    return {number: keys("".join(text)) for number, text in texts.items()}


def _language(run: Run) -> str:
    tags = (run.job.source.metadata.language, run.header.who.lang)
    return next((tag for tag in tags if tag and LANGUAGE_TAG.fullmatch(tag)), "und")


def _narrator(run: Run) -> str:
    engines = dict.fromkeys(who.engine for who in (run.header.who, *run.voices))
    return f"Synthetic speech ({', '.join(engines)})"


def _tell(lost: Sequence[Sentence]) -> None:
    if lost:
        count = f"{len(lost):,} sentences were" if len(lost) > 1 else "One sentence was"
        quoted = ", ".join(
            f"{each.text[:60]!r} in chapter {each.segment.placed.caption.chapter}" for each in lost[:QUOTED]
        )
        notices.warn(
            "output",
            f"{count} not found on the book's pages, and will be heard but not lit: "
            f"{quoted}{', and more' if len(lost) > QUOTED else ''}.",
        )
