"""The LaTeX that MathML and Word's equations are turned into, in the forms that the spelling rules read."""

import re
from collections.abc import Iterable, Iterator

from tts_cli.text.formulas import LONGEST
from tts_cli.text.readers.plain import INVISIBLE

FUNCTIONS = frozenset(
    "sin cos tan cot sec csc sinh cosh tanh arcsin arccos arctan exp log ln lim max min det dim gcd mod".split()
)
SIGNS = str.maketrans(
    {
        **{char: f" \\{char} " for char in "{}%$"},
        **dict.fromkeys("\u2061\u2062\u2063#&~", " "),  # the first three are operators that are not drawn
        **dict.fromkeys("⋅·∙∗", r" \cdot "),
        **dict.fromkeys("⋯⋮⋱", r" \dots "),
        "\u2064": " + ",  # in a mixed number
        "\\": r" \setminus ",
        "^": " ",
        "_": " ",
        "′": "'",
        "″": "''",
        "–": "-",
        "⩽": "≤",
        "⩾": "≥",
    }
)
ACCENTS = {
    **dict.fromkeys("^ˆ\u0302", r"\hat"),
    **dict.fromkeys("¯‾―_\u0304\u0305", r"\bar"),
    **dict.fromkeys("~˜\u0303", r"\tilde"),
    **dict.fromkeys("˙\u0307", r"\dot"),
    **dict.fromkeys("¨\u0308", r"\ddot"),
    **dict.fromkeys("→\u20d7", r"\vec"),
}
ORNAMENTS = frozenset("⏞⏟︷︸⎴⎵_\u0332")  # braces and lines over or under a term
LONGEST_TEXT = 200  # characters in one \text
LETTERS = re.compile(r"([^\W\d_]{2,})")
TERM = re.compile(r"\\text\{[^{}]*\}|\S+")


def symbols(source: str) -> str:
    """Variables, numbers and operators."""
    parts = LETTERS.split(INVISIBLE.sub("", source))
    return row(_name(part) if at % 2 else part.translate(SIGNS).strip() for at, part in enumerate(parts))


def _name(letters: str) -> str:
    """A few letters are a product of variables, and more are a word."""
    if letters in FUNCTIONS:
        return f"\\{letters}"
    return text(letters) if len(letters) > 3 else " ".join(letters)


def text(source: str) -> str:
    """Words within a formula."""
    plain = " ".join(re.sub(r"[\\{}^_$]", " ", INVISIBLE.sub("", source)).split())
    parts = re.findall(rf"\S.{{0,{LONGEST_TEXT}}}(?!\S)|\S{{1,{LONGEST_TEXT}}}", plain)
    return " ".join(rf"\text{{{part}}}" for part in parts)


def row(terms: Iterable[str]) -> str:
    return " ".join(filter(None, terms))


def fraction(numerator: str, denominator: str, *, has_bar: bool = True) -> str:
    command = r"\frac" if has_bar else r"\binom"
    return f"{command}{{{numerator}}}{{{denominator}}}"


def root(radicand: str, degree: str = "") -> str:
    return rf"\sqrt{{{radicand}}}" if degree in ("", "2") else rf"\sqrt[{degree}]{{{radicand}}}"


def scripted(base: str, below: str = "", above: str = "") -> str:
    """An index and a power, or the bounds of a sum."""
    return row([base, below and f"_{{{below}}}", above and f"^{{{above}}}"])


def accented(base: str, mark: str) -> str | None:
    """None if `mark` is neither an accent nor an ornament."""
    if mark in ACCENTS:
        return f"{ACCENTS[mark]}{{{base}}}"
    return base if mark in ORNAMENTS else None


def fenced(opener: str, terms: Iterable[str], closer: str) -> str:
    return row([symbols(opener), " , ".join(terms), symbols(closer)])


def lines(rows: Iterable[str]) -> str:
    return r" \\ ".join(filter(None, rows))


def delimited(latex: str) -> str:
    """As it stands in a sentence. A stop at its end belongs to the sentence."""
    body = latex.rstrip(" .,;")
    stop = latex[len(body) :].replace(" ", "")
    return " ".join(rf"\({part}\)" for part in _parts(body)) + stop


def _parts(latex: str) -> Iterator[str]:
    """A formula that is too long to be taken for one is read as several."""
    part = ""
    for term in TERM.findall(latex):
        if part and len(part) + len(term) > LONGEST - LONGEST_TEXT:
            yield part
            part = ""
        part = row([part, term])
    if part:
        yield part
