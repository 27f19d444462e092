"""Follow a text's changes of voice, language and prosody, and divide it where they make a difference."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import TypeVar

from tts_cli.text.marks import Change, LanguageChange, Piece, Prosody, VoiceChange
from tts_cli.text.passes.omissions import has_words
from tts_cli.text.passes.passages import Passage

T = TypeVar("T")
CLOSERS = re.compile(
    r"[.,;:!?…)\]”’»。，、；：！？」』）]*"
)  # right after a change, they end what came before


@dataclass(frozen=True)
class Wishes:
    """The changes that are in force."""

    voice: VoiceChange = VoiceChange(None)  # noqa: RUF009  # all are frozen
    asked: LanguageChange = LanguageChange(None)  # noqa: RUF009
    attribute: LanguageChange = LanguageChange(None, is_attribute=True)  # noqa: RUF009
    prosody: Prosody = Prosody()  # noqa: RUF009
    passage: Passage = Passage(None)  # noqa: RUF009
    is_voice_newer: bool = False  # than the language that was asked for

    def after(self, change: Change | Passage) -> "Wishes":
        if isinstance(change, Passage):
            return replace(self, passage=change)
        if isinstance(change, VoiceChange):
            return replace(self, voice=change, is_voice_newer=True)
        if isinstance(change, Prosody):
            return replace(self, prosody=change)
        if change.is_attribute:
            return replace(self, attribute=change)
        return replace(self, asked=change, is_voice_newer=False)


def divided(pieces: Iterable[Piece | Passage], resolve: Callable[[Wishes], T]) -> Iterator[Piece | T]:
    """The pieces without their changes. Each part is led by what `resolve` makes of its wishes.

    Wishes are resolved only when a word comes. If they come to the same as before, the sentence goes on.
    """
    wishes = Wishes()
    part = None
    is_waiting = True  # for the first word after a change
    may_close = False
    held: list[Piece] = []
    for piece in pieces:
        if isinstance(piece, Change | Passage):
            wishes = wishes.after(piece)
            may_close = may_close or not is_waiting
            is_waiting = True
            continue
        if not is_waiting:
            yield piece
            continue
        if may_close and isinstance(piece, str):
            match = CLOSERS.match(piece)
            assert match
            yield match[0]
            piece = piece[match.end() :]
            if not piece:
                continue
        may_close = False
        held.append(piece)
        if isinstance(piece, str) and has_words(piece):
            resolved = resolve(wishes)
            if resolved != part:
                part = resolved
                yield part
            is_waiting = False
        if part is not None and not (is_waiting and isinstance(piece, str)):
            yield from held
            held = []
    if part is not None:
        yield from held
