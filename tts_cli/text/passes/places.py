"""The lines on which tags and labels stand. Readers reflow the text, so these are noted from the source."""

import re
from collections.abc import Callable

from tts_cli.text.passes.labels import Labels, normalised

LONGEST_NAME = 500  # characters; a path fits, so that it is refused and not read aloud
CHANGE = re.compile(
    rf"\[ {{0,9}}(?P<keyword>(?a:voice|lang)) {{0,9}}:(?P<name>[^\[\]<>\n]{{0,{LONGEST_NAME}}})\]", re.I
)
LONGEST_CHANGE = LONGEST_NAME + 30
IPA = re.compile(r"\]\(/(?P<ipa>[^/\n]{1,120})/\)")


class Places:
    """Where each was first seen, such as "play.txt, line 3"."""

    def __init__(self, name: str, cast: Labels) -> None:
        self._name = name
        self._cast = cast
        self._first: dict[tuple[str, str], str] = {}

    def of_change(self, tag: re.Match[str]) -> str:
        return self._first.get(_key(tag), self._name)

    def of_ipa(self, tag: re.Match[str]) -> str:
        return self._first.get(_ipa_key(tag), self._name)

    def of_label(self, label: str) -> str:
        return self._first.get(("label", normalised(label)), self._name)

    def watcher(self, name: str) -> Callable[[str], None]:
        """A function to call with each piece of one file, before a reader sees it."""
        self._name = name
        line = 1
        tail = ""  # the end of that line so far

        def watch(piece: str) -> None:
            nonlocal line, tail
            text = tail + piece
            if "]" in piece:
                self._note(CHANGE, _key, text, line)
            if ")" in piece:
                self._note(IPA, _ipa_key, text, line)
            if self._cast.voices and re.search("[:：>]", piece):
                self._note(self._cast.in_source, _label_key, text, line)
            line += piece.count("\n")
            tail = text[-LONGEST_CHANGE:].rpartition("\n")[2]

        return watch

    def _note(
        self, pattern: re.Pattern[str], key: Callable[[re.Match[str]], tuple[str, str]], text: str, line: int
    ) -> None:
        counted = 0
        for match in pattern.finditer(text):
            line += text.count("\n", counted, match.start())
            counted = match.start()
            self._first.setdefault(key(match), f"{self._name}, line {line}")


def _key(tag: re.Match[str]) -> tuple[str, str]:
    return tag["keyword"].lower(), " ".join(tag["name"].split())


def _ipa_key(tag: re.Match[str]) -> tuple[str, str]:
    return "ipa", " ".join(tag["ipa"].split())


def _label_key(match: re.Match[str]) -> tuple[str, str]:
    return "label", normalised(match["label"] or match["voice"])
