"""Find the passages that are in another script than the text's own, in text that may still be arriving."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, partial

from engines import languages
from tts_cli.text.detection import detect
from tts_cli.text.marks import Piece

LONGEST = 400  # characters that are held to be judged
FEWEST_CHARACTERS = 4  # of Chinese or Japanese; most names have two or three
SENTENCE_END = re.compile(r"(?:[.!?…؟।\n][\"'”’»)\]]*\s|[。！？])\Z")


@dataclass(frozen=True)
class Passage:
    """From here on, the text is in this language, to judge by its letters. None ends that."""

    language: str | None
    text: str = ""  # up to the next one


def with_passages(pieces: Iterable[Piece], language: str) -> Iterator[Piece | Passage]:
    """`language` is the text's own. A name or a single word is no passage."""
    finder = _Finder(language)
    for piece in pieces:
        if isinstance(piece, str):
            yield from finder.read(piece)
        else:
            yield from finder.end_run(is_sentence=False)
            yield piece
    yield from finder.end_run(is_sentence=False)


def has_passages(pieces: Iterable[Piece], language: str) -> bool:
    return any(isinstance(each, Passage) for each in with_passages(pieces, language))


@cache
def _script(char: str) -> str | None:
    """Japanese mixes two."""
    script = languages.script_of_letter(char)
    return "Han" if script == "Kana" else script


def _is_foreign(language: str, char: str) -> bool:
    script = languages.script_of_letter(char)
    return script != "Latin" and not languages.written_in(language, script)


def _is_more_than_a_name(text: str, script: str) -> bool:
    if script in ("Han", "Thai"):
        return sum(map(str.isalpha, text)) >= FEWEST_CHARACTERS
    words = [word for word in text.split() if any(map(str.isalpha, word))]
    if script == "Greek" and all(len(word.strip(",.")) <= 3 for word in words):  # signs, as in: α, β
        return False
    return len(words) > 1 and not all(word[0].isupper() and not word.isupper() for word in words)


class _Finder:
    def __init__(self, language: str) -> None:
        self._is_foreign = cache(partial(_is_foreign, language))
        self.run = ""  # from a foreign letter on, with letters of no other script
        self.script = ""  # of the run
        self.goes_on = ""  # the script of the last passage, until a letter of another comes
        self.languages: dict[str, str] = {}  # the last that was sure in each script

    def read(self, text: str) -> Iterator[Piece | Passage]:
        if not (self.run or self.goes_on) and (text.isascii() or not any(map(self._is_foreign, set(text)))):
            yield text
            return
        start = 0  # of what has been neither given nor held
        for at, char in enumerate(text):
            script = _script(char)
            if self.run and script not in (None, self.script):
                yield from self.end_run(is_sentence=False)
            if script and script != self.goes_on:
                self.goes_on = ""
            if not self.run and script and self._is_foreign(char):
                yield text[start:at]
                self.script = script
            elif not self.run:
                continue
            self.run += char
            start = at + 1
            is_long = len(self.run) > LONGEST and (not script or len(self.run) > 2 * LONGEST)
            if is_long or SENTENCE_END.search(self.run[-8:]):
                yield from self.end_run(is_sentence=True)
        yield text[start:]

    def end_run(self, *, is_sentence: bool) -> Iterator[Piece | Passage]:
        """Numbers after its last letter are its own only if they end its sentence."""
        run = self.run
        self.run = ""
        if not run:
            return
        end = len(run) if is_sentence else max(at for at, char in enumerate(run, 1) if _script(char))
        text = run[:end]
        if self.goes_on or _is_more_than_a_name(text, self.script):
            self.goes_on = self.script
            yield from (Passage(self._language_of(text), text), text, Passage(None), run[end:])
        else:
            yield run

    def _language_of(self, text: str) -> str:
        """A short one is taken to be in the language of the last long one, or else in its script's commonest."""
        script = languages.script_of(text)
        found = "ja" if script == "Kana" else detect(text)
        if found and languages.written_in(found, script):
            self.languages[self.script] = found
        guess = languages.guesses(script)[0]
        return self.languages.get(self.script) or (guess if languages.written_in(guess, script) else "und")
