"""The reading that plain Japanese gives after a word, as in 薔薇（ばら）. Read out, it would say the word twice."""

import re
from collections.abc import Iterable, Iterator

from tts_cli.text.passes.omissions import Aside, Found, Kind

LONGEST = 20  # kana
KANA_A_KANJI = 4  # at most; more is a remark
KANJI = r"[\u3400-\u9fff々〆ヶ]+\Z"  # slow to compile
OPENER = re.compile("[（(《]")
GLOSS = re.compile(rf"[（(]([ぁ-ゖー]{{1,{LONGEST}}})[）)]|《([ぁ-ゖァ-ヺー]{{1,{LONGEST}}})》")
GLOSS_BEGUN = re.compile(rf"[（(《][ぁ-ゖァ-ヺー]{{0,{LONGEST}}}\Z")


def marked(pieces: Iterable[Found]) -> Iterator[Found]:
    """The reading is set aside and the word stays, as nothing says where the word starts."""
    before = ""
    held = ""
    for piece in pieces:
        if not isinstance(piece, str):
            if held:
                yield held
            yield piece
            before = ""
            held = ""
            continue
        text = held + piece
        held = ""
        if OPENER.search(text) and not (text.isascii() and before.isascii()):
            begun = GLOSS_BEGUN.search(text, max(0, len(text) - LONGEST - 1))
            if begun and re.search(KANJI, (before + text[: begun.start()])[-1:]):
                held = begun[0]
                text = text[: begun.start()]
            yield from _split(before, text)
        else:
            yield text
        before = (before + text)[-LONGEST:]
    if held:
        yield held


def _split(before: str, text: str) -> Iterator[Found]:
    text = before + text
    start = len(before)
    for gloss in GLOSS.finditer(text, start):
        word = re.search(KANJI, text[max(0, gloss.start() - LONGEST) : gloss.start()])
        if word and len(gloss[1] or gloss[2]) <= KANA_A_KANJI * len(word[0]):
            yield from (text[start : gloss.start()], Aside(Kind.RUBY, [gloss[0]]))
            start = gloss.end()
    yield text[start:]
