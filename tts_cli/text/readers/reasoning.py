"""The <think> blocks in which language models reason before they answer."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, groupby

from tts_cli.text.buffer import TextBuffer
from tts_cli.text.marks import Break
from tts_cli.text.passes.omissions import Aside, Found, Kind

LONGEST = 1_000_000  # characters within which a block must close
OPENERS = "<think>", "<thinking>"
CLOSER = re.compile(r"</think(?:ing)?>", re.I)


def take(text: TextBuffer, *, is_first: bool) -> str | None:
    """What the block that opens here holds, if one does.

    A block that never closes is an answer that was cut short if it `is_first` in the text.
    Elsewhere it is a mention of the tag.
    """
    opener = next((opener for opener in OPENERS if text.has(opener)), None)
    if not opener:
        return None
    end, closer = text.find(CLOSER, 0, LONGEST) or (LONGEST, "")
    if not closer and not is_first:
        return None
    return text.take(end)[len(opener) :].removesuffix(closer)


def split(pieces: Iterable[str], read: Callable[[Iterable[str]], Iterator[Found]]) -> Iterator[Found]:
    """For plain text: `read` what is between the blocks, and what is inside each."""
    for is_text, run in groupby(_parts(TextBuffer(pieces)), lambda part: isinstance(part, str)):
        if is_text:
            yield from read(map(str, run))
        else:
            yield from (aside(read(inside)) for inside in run)


def aside(content: Iterable[Found]) -> Aside:
    return Aside(Kind.REASONING, chain([Break.PARAGRAPH], content, [Break.PARAGRAPH]))


def _parts(text: TextBuffer) -> Iterator[str | list[str]]:
    """Text, and each block's inside in a list."""
    is_first = True
    while text.peek():
        inside = take(text, is_first=is_first)
        if inside is not None:
            yield [inside]
            continue
        end = text.text.find("<", text.at + 1)
        part = text.take((len(text.text) if end < 0 else end) - text.at)
        is_first = is_first and part.isspace()
        yield part
