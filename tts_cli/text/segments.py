"""Sentences to segments: what an engine is given to speak in one go."""

import re
import unicodedata
from collections.abc import Iterator

from engines import languages
from engines.contract import Segment
from engines.errors import RequestError
from tts_cli.plan import Plan
from tts_cli.text.sentences import PARAGRAPH, sentences
from tts_cli.text.sources import Source

CLAUSE_PAUSE, SENTENCE_PAUSE, PARAGRAPH_PAUSE = 0.05, 0.2, 0.6
VERBATIM_LIMIT = 5000
INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\x7f\xad\u200b\u2060\ufeff\ud800-\udfff]")
# Places to cut a long sentence, each with a cost in shares of the longest segment.
CUTS = (
    (re.compile(r"[;:—–]\s|—(?=\w)|[；：]"), 0.0),
    (re.compile(r",\s|[，、]"), 0.1),
    (re.compile(r"\s(?=(?:and|but|or|because|which|that|while|when|so)\s)"), 0.35),
    (re.compile(r"(?<!\.)\s"), 0.6),
)


def split(source: Source, plan: Plan) -> Iterator[Segment]:
    """The text's segments. One with nothing to speak is only a pause."""
    if plan.request.verbatim:
        yield _whole(source)
    elif plan.choice.designs:
        yield from _with_long_opening(_sentences(source, plan), plan.choice.engine.max_chars)
    else:
        yield from _sentences(source, plan)


def _with_long_opening(segments: Iterator[Segment], limit: int) -> Iterator[Segment]:
    """Join the first segments. A short text then keeps one voice, and a long one has a good clip to clone."""
    opening = Segment("", "")
    for segment in segments:
        spoken, written = (
            f"{opening.spoken} {segment.spoken}".strip(),
            f"{opening.written} {segment.written}".strip(),
        )
        if len(spoken) > limit:
            yield from (opening, segment)
            yield from segments
            return
        opening = Segment(written, spoken, segment.pause)
    yield opening


def _sentences(source: Source, plan: Plan) -> Iterator[Segment]:
    for sentence in sentences(source.pieces, languages.family(plan.choice.language)):
        if sentence == PARAGRAPH:
            yield Segment("", "", PARAGRAPH_PAUSE)
            continue
        sentence = unicodedata.normalize("NFC", INVISIBLE.sub("", sentence)).strip()
        parts = [part for part in fit(sentence, plan.choice.engine.max_chars) if any(map(str.isalnum, part))]
        for left, part in enumerate(parts, 1 - len(parts)):
            yield Segment(part, part, CLAUSE_PAUSE if left else SENTENCE_PAUSE)


def fit(text: str, limit: int) -> Iterator[str]:
    """Cut a sentence into parts of about equal length within the limit, at clauses where it can."""
    while len(text) > limit:
        target = len(text) / -(-len(text) // limit)
        places = [
            (cost + abs(match.end() - target) / limit, match.end())
            for pattern, cost in CUTS
            for match in pattern.finditer(text, 1, limit + 1)
            if match.end() < len(text) and len(text[: match.end()].rstrip()) <= limit
        ]
        cut = min(places)[1] if places else round(target)
        yield text[:cut].rstrip()
        text = text[cut:].lstrip()
    yield text


def _whole(source: Source) -> Segment:
    text = ""
    for piece in source.pieces:
        if len(text := text + piece) > VERBATIM_LIMIT:
            raise RequestError(
                f"--verbatim takes one segment of at most {VERBATIM_LIMIT} characters. Leave it out."
            )
    text = re.sub("[\ufeff\ud800-\udfff]", "", text).strip("\r\n")
    return Segment(text, text)
