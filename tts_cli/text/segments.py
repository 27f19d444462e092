"""Sentences to segments: what an engine is given to speak in one go."""

import re
import unicodedata
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeAlias

from engines import languages
from engines.contract import Segment
from engines.errors import RequestError
from tts_cli.text import lexicon
from tts_cli.text.clauses import fit, has_speech, weight
from tts_cli.text.marks import Break, Mark, ParagraphStart, Piece, Pronunciation, without_hints
from tts_cli.text.passes.foreign import ForeignWords
from tts_cli.text.phonemes import Sounds
from tts_cli.text.pronunciations import Placed, sentences_with_pronunciations
from tts_cli.text.spelling import Span, greek, respell, rules_for, spell
from tts_cli.text.spelling.rules import TAKEN, Draft, Pattern, Rule, any_of
from tts_cli.text.spelling.shapes import plain_letters

Item: TypeAlias = Segment | Mark
CLAUSE_PAUSE, SENTENCE_PAUSE, PARAGRAPH_PAUSE = 0.2, 0.4, 0.8  # seconds from sound to sound, at speed 1
VERBATIM_LIMIT = 5000
WIDEST = 3  # the `weight` of one character, at most
TWO_WORDS = 25  # by `weight`, at most
TERMINAL_CODES = re.compile(r"\x1b\[[\d;?]*[A-Za-z]|\x1b")


@dataclass(frozen=True)
class Lengths:
    """Of segments, by `weight`."""

    longest: int
    shortest: int = 0  # a shorter sentence is joined to a neighbour
    joined: int = 0  # neighbouring sentences are joined up to this
    is_whole: bool = False  # the text is all there, so a segment may wait for the next
    load: Callable[[str], float] = lambda text: 0.0  # a text's share of the model's limit in tokens

    def fits(self, text: str, limit: int | None = None) -> bool:
        return weight(text) <= (limit or self.longest) and self.load(text) <= 1

    def is_short(self, text: str) -> bool:
        size = weight(text)
        has_two_words = self.is_whole and size < TWO_WORDS and text.count(" ") < 2
        return size < self.shortest or (self.shortest > 0 and has_two_words)


class Segmenter:
    """Spells out and cuts the text of one voice, in one language."""

    def __init__(
        self,
        language: str,
        speaks: Iterable[str],
        entries: Mapping[str, str],
        tags: Sequence[str] = (),
        *,
        reads_digits: bool = False,
        sounds: Sounds | None = None,
        lexicons: Sequence[str] = (),
    ) -> None:
        """`speaks` are all the voice's languages, `entries` the user's lexicon, and `tags` what it performs.

        A voice that `reads_digits` from their context is left those whose reading is not certain.
        Without `sounds`, IPA is passed over. `lexicons` are the files that the entries came from, for messages.
        """
        self.language = languages.family(language)
        self.foreign = ForeignWords(speaks)
        self.entries = entries
        self.sounds = sounds
        self.usual = rules_for(language, reads_digits)
        self.own = [lexicon.as_rule(entries, self.usual, self.sounds, lexicons)] if entries else []
        self.kept = [Pattern(f"(?i){any_of(tags)}", lambda tag: tag[0].lower())] if tags else []
        self.letters = [self.foreign] if self.language == "el" else [greek.rule(self.language), self.foreign]

    def _spans(self, text: str, placed: Sequence[Placed] = ()) -> list[Span]:
        if not placed:
            return respell(spell(_tidy(text), (*self.kept, *self.own, *self.usual)), self.letters)
        text, placed = _tidied(text, placed)
        asked = _Marked([each for each in placed if not each[2].is_default], self.sounds, self.usual)
        default = _Marked([each for each in placed if each[2].is_default], self.sounds, self.usual)
        return respell(spell(text, (asked, *self.kept, *self.own, default, *self.usual)), self.letters)

    def check(self, pieces: Sequence[Piece]) -> None:
        """Raise now what `split` would later. Only phonemes that would be used count."""
        marked = (piece.ipa for piece in pieces if isinstance(piece, Pronunciation))
        listed = (lexicon.reading_of(spoken).ipa for spoken in self.entries.values())
        if self.sounds and any(map(self.sounds.lacking, (*marked, *listed))):
            sentences = sentences_with_pronunciations(pieces, self.language)
            deque((self._spans(text, placed) for text, placed in sentences if isinstance(text, str)), 0)

    def say(self, text: str) -> str:
        """A short text spelt out, and not cut."""
        return "".join(span.spoken for span in self._spans(text))

    def split(
        self, pieces: Iterable[Piece], lengths: Lengths, clause_pause: float, sentence_pause: float
    ) -> Iterator[Item]:
        """The segments, with the marks among them."""
        items = self._cut(pieces, lengths, clause_pause, sentence_pause)
        if lengths.joined:
            return _in_runs(items, lengths)
        if lengths.shortest:
            items = _joined_forwards(items, lengths)
        if lengths.shortest and lengths.is_whole:
            items = _in_runs(items, lengths)  # a short one that is left goes with the one before
        return items

    def _cut(
        self, pieces: Iterable[Piece], lengths: Lengths, clause_pause: float, sentence_pause: float
    ) -> Iterator[Item]:
        for sentence, placed in sentences_with_pronunciations(pieces, self.language):
            if not isinstance(sentence, str):
                yield sentence
                continue
            spans = self._spans(sentence, placed)
            parts = list(filter(has_speech, _fitted(spans, lengths)))
            for number, part in enumerate(parts, 1):
                pause = sentence_pause if number == len(parts) else clause_pause
                yield replace(part, written=without_hints(part.written), pause=pause)


class _Marked(Rule):
    """The pronunciations that a document gives in one sentence."""

    def __init__(self, placed: Sequence[Placed], sounds: Sounds | None, rules: tuple[Rule, ...]) -> None:
        self.placed = placed
        self.sounds = sounds
        self.rules = rules

    def apply(self, draft: Draft) -> None:
        readings = []
        for start, end, mark in self.placed:
            words = draft.left[start:end]
            if TAKEN in words or not words:
                continue
            place = partial(str, mark.place)
            ipa = self.sounds.accepted(words, mark.ipa, mark.respelling, place) if self.sounds else ""
            if ipa or mark.respelling is not None:
                readings.append((start, end, lexicon.said(words, mark.respelling, ipa, self.rules)))
                draft.ipa[start] = ipa
        draft.take(readings)


def _fitted(spans: Sequence[Span], lengths: Lengths) -> list[Segment]:
    """Scripts differ severalfold in tokens for a letter, so the parts are shortened until the densest fits."""
    limit = lengths.longest
    while True:
        parts = list(fit(spans, limit))
        loads = [(lengths.load(part.spoken), part.spoken) for part in parts]
        limits = [int(weight(spoken) / load) for load, spoken in loads if load > 1]
        if not limits or limit <= WIDEST:
            return parts
        limit = max(WIDEST, min(limit - 1, *limits))


def _tidy(sentence: str) -> str:
    sentence = unicodedata.normalize("NFC", TERMINAL_CODES.sub("", sentence))
    return plain_letters(sentence).replace("\u2011", "-")


def _tidied(sentence: str, placed: Sequence[Placed]) -> tuple[str, list[Placed]]:
    """Tidying may change a word's length."""
    text = ""
    moved = []
    done = 0
    for start, end, mark in placed:
        text += _tidy(sentence[done:start])
        words = _tidy(sentence[start:end])
        moved.append((len(text), len(text) + len(words), mark))
        text += words
        done = end
    return text + _tidy(sentence[done:]), moved


def _joined(first: Segment, second: Segment) -> Segment:
    shift = len(first.spoken) + 1
    later = (replace(each, start=each.start + shift, end=each.end + shift) for each in second.phonemes)
    return replace(
        second,
        written=f"{first.written} {second.written}",
        spoken=f"{first.spoken} {second.spoken}",
        phonemes=(*first.phonemes, *later),
        readings=(*first.readings, *second.readings),
    )


def _joined_forwards(items: Iterable[Item], lengths: Lengths) -> Iterator[Item]:
    """A very short sentence goes with the next one on its line, since some models garble it alone."""
    held = None
    for item in items:
        if held and isinstance(item, Segment) and lengths.fits(_joined(held, item).spoken):
            item = _joined(held, item)
        elif held:
            yield held
        held = item if isinstance(item, Segment) and lengths.is_short(item.spoken) else None
        if not held:
            yield item


def _in_runs(items: Iterable[Item], lengths: Lengths) -> Iterator[Item]:
    """Join short neighbours. Each segment waits for the next, so this is not for text that is arriving."""
    held = None
    for item in items:
        if held and isinstance(item, Segment):
            is_tiny = lengths.is_short(held.spoken) or lengths.is_short(item.spoken)
            limit = lengths.longest if is_tiny else lengths.joined
            if limit and lengths.fits(_joined(held, item).spoken, limit):
                held = _joined(held, item)
                continue
        if held:
            yield held
        held = item if isinstance(item, Segment) else None
        if not held:
            yield item
    if held:
        yield held


def with_long_opening(items: Iterator[Item], lengths: Lengths) -> Iterator[Item]:
    """Join the first segments. A short text then keeps one voice, and a long one has a good clip to clone."""
    opening = None
    last_break: list[Item] = []
    for item in items:
        if not opening and not isinstance(item, Segment):
            yield item
        elif isinstance(item, Break | ParagraphStart):
            last_break.append(item)
        elif isinstance(item, Segment) and (not opening or lengths.fits(_joined(opening, item).spoken)):
            opening = _joined(opening, item) if opening else item
            last_break = []
        else:
            assert opening
            yield from (opening, *last_break, item)
            yield from items
            return
    if opening:
        yield opening


def verbatim(pieces: Iterable[Piece]) -> Segment:
    """The whole text as it stands."""
    text = ""
    for piece in pieces:
        text += str(piece)
        if len(text) > VERBATIM_LIMIT:
            raise RequestError(
                f"--verbatim takes one segment of at most {VERBATIM_LIMIT} characters. Leave it out."
            )
    text = re.sub("[\ufeff\ud800-\udfff]", "", text).strip("\r\n")
    return Segment(text, text)
