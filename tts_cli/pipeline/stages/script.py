"""A text as lines: segments, each with who speaks it and how."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import TypeAlias

from engines.contract import Samples, Segment
from engines.notices import Notices, current
from tts_cli.config.request import Request
from tts_cli.pipeline.chunks import Caption, Paragraph
from tts_cli.pipeline.stages.cast import Cast, Part, Role
from tts_cli.pipeline.stages.slices import Slice
from tts_cli.planning.plan import Plan
from tts_cli.text.letters import letters
from tts_cli.text.marks import Break, Chapter, Mark, ParagraphStart, Piece, Prosody
from tts_cli.text.paragraphs import with_paragraphs
from tts_cli.text.phonemes import marked_up
from tts_cli.text.segments import (
    CLAUSE_PAUSE,
    SENTENCE_PAUSE,
    Lengths,
    Segmenter,
    verbatim,
    with_long_opening,
)
from tts_cli.text.sources import Source

SENTENCE_END = re.compile(r"[.!?…。！？؟।]\W*$")
PART_END = Prosody()  # a mark ends a sentence, and this kind has no other use once the text is divided


@dataclass(eq=False)
class Conversation:
    """Lines of several speakers that one call makes."""

    lines: tuple["Line", ...]
    pieces: list[Samples] | None = None  # each line's audio, once it has been tried. Empty if that failed


@dataclass(frozen=True)
class Line:
    segment: Segment  # its seed is the run's
    part: Part
    index: int = 0  # among the text's lines
    chapter: Chapter = Chapter("")  # noqa: RUF009  # both are frozen
    paragraph: Paragraph = Paragraph()  # noqa: RUF009
    sentence: int = 0  # the index of its sentence's first line
    offset: int = 0  # the text's letters before it
    notices: Notices = field(default_factory=current, compare=False)  # its job's
    slices: tuple[Slice, ...] = ()  # if it opens live speech, and is not to be made whole
    conversation: Conversation | None = field(default=None, compare=False)

    @property
    def caption(self) -> Caption:
        return Caption(
            self.segment.written,
            self.segment.spoken,
            self.part.role.who,
            self.index,
            self.chapter.number,
            self.part.label,
            self.part.is_named,
            is_play=self.part.is_play,
            title=self.chapter.title,
            paragraph=self.paragraph,
            sentence=self.sentence,
            offset=self.offset,
            with_phonemes=marked_up(self.segment) if self.segment.phonemes else "",
            has_head_start=bool(self.slices),
        )


Item: TypeAlias = Line | Mark


def script(cast: Cast, source: Source, request: Request, seed: int, first: Paragraph) -> Iterator[Item]:
    """The lines from the `first` paragraph on, with all the text's marks among them. `request` gives the pace."""
    if request.verbatim:
        speed = _native_speed(cast.primary.plan, request.speed)
        return iter([Line(replace(verbatim(source.pieces), seed=seed, speed=speed), Part(cast.primary))])
    return _lines(_segments(cast, source, request, seed, first), first)


def _lines(items: Iterable[tuple[Segment | Mark, Part]], paragraph: Paragraph) -> Iterator[Item]:
    index = paragraph.first
    chapter = Chapter("")
    offset = 0
    previous = None  # the last line, if no break has come since
    for item, part in items:
        if isinstance(item, Break | ParagraphStart):
            previous = None
        if isinstance(item, Chapter):
            chapter = item
        if isinstance(item, ParagraphStart):
            paragraph = Paragraph(item.number, index, item.offset)
            offset = item.offset
        elif isinstance(item, Segment):
            sentence = previous.sentence if previous and _goes_on(previous, item, part) else index
            previous = Line(item, part, index, chapter, paragraph, sentence, offset)
            yield previous
            index += 1
            offset += len(letters(item.written))
        else:
            yield item


def _goes_on(before: Line, segment: Segment, part: Part) -> bool:
    """Whether they are of one sentence, as a long one's clauses are, and a quotation and its `she said`."""
    if not SENTENCE_END.search(before.segment.written):
        return True
    if before.part == part:
        return False
    from tts_cli.text.passes.dialogue.speakers import is_tag_of

    return is_tag_of(before.segment.written, segment.written)


def _segments(
    cast: Cast, source: Source, request: Request, seed: int, first: Paragraph
) -> Iterator[tuple[Segment | Mark, Part]]:
    segmenters: dict[Role, Segmenter] = {}
    text = with_paragraphs(source.pieces, ParagraphStart(first.number, first.offset))
    for part, pieces in _parts(cast.parts(text)):
        plan = part.role.plan
        is_first = part.role not in segmenters
        if is_first:
            segmenters[part.role] = part.role.segmenter()
        speed = request.speed * part.prosody.rate
        pause = SENTENCE_PAUSE / speed if request.sentence_pause is None else request.sentence_pause
        lengths = _lengths(part.role, source)
        items = segmenters[part.role].split(pieces, lengths, CLAUSE_PAUSE / speed, pause)
        if is_first and plan.choice.designs:
            items = with_long_opening(items, lengths)
        native = _native_speed(plan, speed)
        for item in items:
            if item is PART_END:
                break
            yield replace(item, seed=seed, speed=native) if isinstance(item, Segment) else item, part
    for role, segmenter in segmenters.items():
        segmenter.foreign.report(role.plan.choice)


def _native_speed(plan: Plan, speed: float) -> float:
    slowest, fastest = plan.choice.engine.speeds
    return min(max(speed, slowest), fastest)


def _parts(items: Iterable[Piece | Part]) -> Iterator[tuple[Part, Iterator[Piece]]]:
    """Each part's pieces must be used up before the next. All but the last end in PART_END."""
    items = iter(items)
    following = next(items, None)

    def pieces() -> Iterator[Piece]:
        nonlocal following
        for item in items:
            if isinstance(item, Part):
                following = item
                yield PART_END
                return
            yield item

    while isinstance(following, Part):
        part, following = following, None
        yield part, pieces()


def _lengths(role: Role, source: Source) -> Lengths:
    """Sentences are not joined if the user set the pause between them, nor waited for if they are arriving."""
    engine = role.plan.choice.engine
    lengths = Lengths(engine.max_chars, load=role.token_load)
    if role.plan.request.sentence_pause is not None:
        return lengths
    if source.is_arriving:
        return replace(lengths, shortest=engine.min_chars)
    return replace(lengths, shortest=engine.min_chars, joined=engine.join_chars, is_whole=True)
