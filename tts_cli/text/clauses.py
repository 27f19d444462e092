"""Cut a sentence that is too long for an engine, at its clauses where it can."""

import math
import re
from bisect import bisect
from collections.abc import Iterator, Sequence
from dataclasses import replace

from engines.contract import Phonemes, Segment
from tts_cli.text.spelling import Span

WIDE = "[\u3040-\u9fff\uac00-\ud7af]"  # compiled when it is needed, as so wide a range takes 4 ms
# Places to cut a long sentence, each with a cost in shares of the longest segment.
CUTS = (
    (re.compile(r"[;:—–]\s|—(?=\w)|[；：]"), 0.0),
    (re.compile(r",\s|[，、]"), 0.1),
    (re.compile(r"\s(?=(?:and|but|or|because|which|that|while|when|so)\s)"), 0.35),
    (re.compile(r"(?<!\.)\s"), 0.6),
    (re.compile(r"\s|(?<![A-Za-z\d.])(?<=\S)(?=\w)"), 1.5),
)
SENTENCE_END = re.compile(r"(?<=\w\w)[.!?]\W*\s|[。！？]"), -0.2
LOOSE_STOP = re.compile(r" (?=[,.](?:\s|$))")
INSIDE_A_SPAN = 3.0  # the added cost of cutting a number, a date or an address


def weight(text: str) -> int:
    """Its length in Latin characters that take as long to say."""
    return len(text) if text.isascii() else len(text) + 2 * len(re.findall(WIDE, text))


def fit(spans: Sequence[Span], limit: int) -> Iterator[Segment]:
    """Cut a sentence into parts of about equal length within the limit, at clauses where it can."""
    spoken = "".join(span.spoken for span in spans)
    readings = tuple(_tidied(span.spoken) for span in spans if span.spoken != span.written)
    if spoken and weight(spoken) <= limit and not any(span.ipa for span in spans):  # as most are
        yield Segment("".join(span.written for span in spans).strip(), _tidied(spoken), readings=readings)
        return
    written = [""]  # for each spoken character, what it stands for; a changed span goes with its first
    inside = set[int]()
    given = list[Phonemes]()
    for span in spans:
        if span.ipa:
            start = len(written) - 1
            given.append(Phonemes(start, start + len(span.spoken), span.ipa))
        if span.written == span.spoken:
            written += span.written
        elif span.spoken:
            end = len(written) + len(span.spoken) - 1
            if span.written.endswith("."):  # a title also holds on to the name after it
                end += 2
            inside.update(range(len(written), end))
            written.append(span.written)
            written += [""] * (len(span.spoken) - 1)
        else:
            written[-1] += span.written
    start = 0
    while start < len(spoken):
        end = _outside(given, start, _cut(spoken, start, limit, inside))
        said = _tidied(spoken[start:end])
        first = start + 1 if start else 0
        phonemes = _moved(given, spoken, start, said)
        yield Segment("".join(written[first : end + 1]).strip(), said, phonemes=phonemes, readings=readings)
        start = end


def _tidied(spoken: str) -> str:
    spoken = " ".join(spoken.split())
    return LOOSE_STOP.sub("", spoken) if " ," in spoken or " ." in spoken else spoken


def _outside(given: Sequence[Phonemes], start: int, end: int) -> int:
    """Words that have phonemes are never cut, as nothing says where those would be."""
    for each in given:
        if each.start < end < each.end:
            return each.start if each.start > start else each.end
    return end


def _moved(given: Sequence[Phonemes], text: str, start: int, part: str) -> tuple[Phonemes, ...]:
    """The phonemes of `part`, which is what `text` has from `start` on, but for its spaces."""
    if not given:
        return ()
    old = [at for at in range(start, len(text)) if not text[at].isspace()]
    new = [at for at, char in enumerate(part) if not char.isspace()]
    ranges = ((bisect(old, each.start - 1), bisect(old, each.end - 1), each.ipa) for each in given)
    return tuple(
        Phonemes(new[first], new[last - 1] + 1, ipa)
        for first, last, ipa in ranges
        if first < last <= len(new)
    )


def _cut(text: str, start: int, limit: int, inside: set[int]) -> int:
    if weight(text[start:].strip()) <= limit:
        return len(text)
    reach = bisect(range(1, limit + 1), limit, key=lambda size: weight(text[start : start + size]))
    parts = math.ceil((len(text) - start) / reach)
    target = start + (len(text) - start) / parts
    places: list[tuple[float, int]] = []
    for pattern, cost in CUTS:
        if places and min(places)[0] < cost:  # no worse kind of place can win
            break
        for match in pattern.finditer(text, start + 1, start + reach + 1):
            end = match.end()
            if end < len(text) and len(text[start:end].rstrip()) <= reach:
                penalty = INSIDE_A_SPAN if end in inside else 0.0
                places.append((cost + penalty + abs(end - target) / reach, end))
    return min(places)[1] if places else max(start + 1, round(target))


def halves(segment: Segment) -> list[tuple[Segment, Segment]]:
    """The ways to cut it in two, the best first: between sentences or clauses, and near its middle."""
    text = segment.spoken
    costs: dict[int, float] = {}
    for pattern, cost in (SENTENCE_END, *CUTS):
        for match in pattern.finditer(text):
            if not any(each.start < match.end() < each.end for each in segment.phonemes):
                costs.setdefault(match.end(), cost + abs(match.end() / len(text) - 0.5))
    cuts = (cut_at(segment, end) for end in sorted(costs, key=costs.__getitem__))
    return [pair for pair in cuts if all(map(has_speech, pair))]


def cut_at(segment: Segment, at: int) -> tuple[Segment, Segment]:
    """What is spoken before that character, and from it on."""
    text = segment.spoken

    def part(start: int, end: int) -> Segment:
        said = text[start:end].strip()
        phonemes = _moved(segment.phonemes, text, start, said)
        return replace(segment, written=said, spoken=said, phonemes=phonemes)

    return part(0, at), part(at, len(text))


def has_speech(segment: Segment) -> bool:
    return bool(segment.phonemes) or any(map(str.isalnum, segment.spoken))
