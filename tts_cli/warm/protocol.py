"""What a command and a warm process say to each other. It is private, and both must be the same install.

The command sends a `job`, with the text that it has read. The process answers `declined`, or with a `header`,
each `chunk`, and `end` or `error`. When it wants `more`, the command reads on and sends the next `pieces`.
A `notice` or a `pulse` may come at any time.
"""

from __future__ import annotations

from dataclasses import asdict, astuple, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tts_cli.config.settings import Layer, Settings
from tts_cli.output.formats import Output
from tts_cli.pipeline.chunks import Caption, Chunk, Paragraph, TimedWord, Who
from tts_cli.pipeline.job import Job, Seek
from tts_cli.pipeline.resume import Placement, TakeId
from tts_cli.pipeline.run import Header
from tts_cli.text import marks
from tts_cli.text.marks import Break, Chapter, Metadata, Piece
from tts_cli.text.sources import Source

if TYPE_CHECKING:
    from engines.contract import Samples


def pack_piece(piece: Piece) -> object:
    if isinstance(piece, str):
        return piece
    values = [piece.value] if isinstance(piece, Break) else astuple(piece)
    return [type(piece).__name__, *values]


def unpack_piece(packed: Any) -> Piece:
    return packed if isinstance(packed, str) else getattr(marks, packed[0])(*packed[1:])


def pack_settings(settings: Settings) -> object:
    return [[layer.source, dict(layer.values)] for layer in settings.layers]


def unpack_settings(packed: Any) -> Settings:
    return Settings(tuple(Layer(*layer) for layer in packed))


def pack_job(job: Job, lexicon: dict[str, str] | None, pipe: Output | None) -> dict[str, Any]:
    source = job.source
    return {
        "settings": pack_settings(job.settings),
        "head": [pack_piece(piece) for piece in source.head],
        "metadata": asdict(replace(source.metadata, cover=None, epub=None)),
        "size": source.size,
        "is_arriving": source.is_arriving,
        "file": str(job.file) if job.file else None,
        "resume": job.resume,
        "keep": job.keep,
        "redo": job.redo,
        "live": job.live,
        "seek": asdict(job.seek) if job.seek else None,
        "start": job.start,
        "pipe": asdict(pipe) if pipe else None,
        "lexicon": lexicon,
        "is_timed": job.is_timed,
    }


def unpack_job(packed: dict[str, Any]) -> Job:
    """Its source has only its head."""
    source = Source(
        [unpack_piece(piece) for piece in packed["head"]],
        metadata=Metadata(**packed["metadata"]),
        size=packed["size"],
        is_arriving=packed["is_arriving"],
    )
    seek = packed["seek"]
    return Job(
        unpack_settings(packed["settings"]),
        source,
        file=Path(packed["file"]) if packed["file"] else None,
        seek=Seek(seek["offset"], seek["index"], Paragraph(*seek["paragraph"])) if seek else None,
        redo=tuple(Placement(*each) for each in packed["redo"]),
        **{name: packed[name] for name in ("live", "resume", "keep", "is_timed", "start")},
    )


def unpack_header(packed: dict[str, Any]) -> Header:
    return replace(Header(**packed), who=Who(**packed["who"]))


def pack_chunk(chunk: Chunk) -> list[object]:
    """All but its samples."""
    begins = asdict(chunk.begins) if chunk.begins else None
    finishes = asdict(chunk.finishes) if chunk.finishes else None
    ending = chunk.failure, chunk.is_remade, chunk.take, chunk.is_reused
    return [chunk.cost, begins, finishes, chunk.is_pause, *ending]


def unpack_chunk(packed: list[Any], samples: Samples) -> Chunk:
    cost, begins, finishes, *rest, take, is_reused = packed
    rest += TakeId(*take) if take else None, is_reused
    if begins:
        begins = _caption(begins) if "who" in begins else Chapter(**begins)
    return Chunk(samples, cost, begins, _caption(finishes) if finishes else None, *rest)


def _caption(packed: dict[str, Any]) -> Caption:
    words = tuple(TimedWord(*word) for word in packed["words"])
    paragraph = Paragraph(*packed["paragraph"])
    return replace(Caption(**packed), who=Who(**packed["who"]), words=words, paragraph=paragraph)
