"""Marks that are layout and not speech, in any language."""

import re
from collections.abc import Mapping

from tts_cli.text.spelling.rules import LazyRules, Match, Pattern, Rule, before

PICTURES = "\u2190-\u21ff\u2300-\u23ff\u2500-\u27bf\u2b00-\u2bff\ufe0f\u20e3\U0001f000-\U0001faff\U000e0020-\U000e007f"
ARROWS = {"→": "→⟶➔➜➝➞➡⭢⇨↦->", "⇒": "⇒⟹", "←": "←⟵⬅", "↔": "↔⟷⇄⇆⇌", "⇔": "⇔⟺"}  # each, and its other shapes
RAISED = "[⁰¹²³⁴-⁹]"
# What a raised number follows when it points to a note: punctuation, a word, or a year.
ANNOTATED = r"(?:[.,;:!?”’\"»。]|[^\W\d_]{4}|[a-z]{3}\)|\b(?:1[5-9]|20)\d\d)$"


def _note_mark(match: Match) -> str | None:
    return "" if re.search(ANNOTATED, before(match)) else None


def arrows(words: Mapping[str, str]) -> Rule:
    """One between two words is read. At either end of a sentence it is a bullet or an ornament."""

    def say(match: Match) -> str:
        sign = next(plain for plain, shapes in ARROWS.items() if match[1] in shapes)
        return f" {words[sign]} " if sign in words else ", "

    shapes = "".join(ARROWS.values()).replace("->", "")
    return Pattern(
        rf"(?<=[^\s{PICTURES}:.!?]) ?([{shapes}]|(?<= )->(?= ))\ufe0f? ?(?=[\w$€£(\"“„«「])",
        say,
        f"[{shapes}]|->",
    )


NOTE_MARKS = Pattern(rf"{RAISED}+(?:,{RAISED}+)*(?!\w)", _note_mark, RAISED)
LAYOUT = (
    Pattern(r"<\||\|>|\[\[+|\]\]+|[{}\\]", " "),
    Pattern(r"^(?:#{1,6}|[-*+•‣◦⁃·–—>]+)\s+|^>+", ""),
    Pattern(r"\*+|`+|~~+|_+|[-=#]{3,}|[|•\ufffd]", lambda m: " " if m[0][0] in "_|-=#" else ""),
)
RULES = (
    LazyRules(r"[|\[\]{}\\*`~_=#•\ufffd]|---|^[-+‣◦⁃·–—>]", lambda: LAYOUT),
    Pattern("[\ufffe\uffff]", "", "[\ufffe\uffff]"),  # where a PDF broke a word at the end of a line
    Pattern(f"[{PICTURES}][{PICTURES}\u200d]*", " ", r"[^\0-\u218f]"),
)
