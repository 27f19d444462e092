"""Text in the form that each model's makers give it. Their rules that drop words, or act on Markdown, are left out."""

import re
import unicodedata
from collections.abc import Sequence
from typing import TypeAlias

from engines.moss.text import UNSPACED

Rules: TypeAlias = Sequence[tuple[str, str]]  # a pattern, and what takes its place

KEPT = (  # such as a.b--c and .env, which MOSS-TTS's rules pass over
    r"(?<![A-Za-z0-9_])(?:\.[A-Za-z0-9._-]*[A-Za-z0-9]"
    r"|(?=[0-9._/+:-]*[A-Za-z])[A-Za-z0-9]+(?:[._/+:-]+[A-Za-z0-9]+)+)"
)
SPACES: Rules = (
    (rf"(?<=[{UNSPACED}]) (?=[{UNSPACED}\d])|(?<=\d) (?=[{UNSPACED}])", ""),
    (f"(?<=[{UNSPACED}])(?=[0-9]*[A-Za-z])", " "),
    (f"([A-Za-z][A-Za-z0-9._/+:-]*)(?=[{UNSPACED}])", r"\1 "),
    (f" (?=[，。！？；：、”’」』】）》])|(?<=[（【「『《“‘，。！？；：、]) | (?!{KEPT})(?=[,.;!?])", ""),
)
HEADING = r"(^|[。！？!?；;] ?)[【〖『「]([^】〗』」]+)[】〗』」] ?", r"\1\2。"
TITLES: Rules = (
    HEADING,
    HEADING,
    (r"(^|[。！？!?；;] ?)《([^》]+)》(?= ?(?:[—–―-]{2}|$|[。！？!?；;，,]))", r"\1\2"),
)
MARKS: Rules = (
    (" ?(?:<[-=]+>?|[-=]+>|[→←↔⇒⇐⇔⟶⟵⟷⟹⟸⟺↦↤↪↩]) ?", "，"),
    (r" ?[—–―-]{2,} ?|\.{3,}|…{2,}", "。"),
    ("[。．]{2,}", "。"),
    ("[，,]{2,}", "，"),
    ("(?=[!！]+[?？]|[?？]+[!！])[!?！？]+", "？！"),
    ("[!！]{2,}", "！"),
    ("[?？]{2,}", "？"),
)
DIALOGUE: Rules = (
    (r"(?<=\w)’(?=\w)", "'"),  # its makers drop it, which turns "we’ll" into another word
    ('[【】《》（）『』「」"_“”～~‘’-]', ""),
    ("哈{2,}", "[笑]"),
    (r"(?i)\bha(?: ?ha)+\b", "[laugh]"),
    (r"\.\.\.|[⸺―—…；：、]", "，"),
    ("[;:]", ","),
    ("^ +| +$", ""),
    ("([，。？！,.?!])[，。？！,.?!]+", r"\1"),
    ("。(?=.)", "，"),
    ("(?<=.)，$", "。"),
    ("(?<=.),$", "."),
)
DESIGN: Rules = (
    (r"[\[\]{}【】《》（）『』「」～]", "，"),
    ('"', ""),
    ("([，。！？,.!?;；])+", r"\1"),
)


def _by(rules: Rules, text: str) -> str:
    for pattern, replacement in rules:
        text = re.sub(pattern, replacement, text)
    return text.strip()


def _visible(text: str) -> str:
    return " ".join("".join(c for c in text if c.isspace() or unicodedata.category(c)[0] != "C").split())


def for_speech(text: str) -> str:
    parts = re.split(f"({KEPT})", _by((*SPACES, *TITLES), _visible(text)))
    for pattern, replacement in MARKS:
        parts[::2] = [re.sub(pattern, replacement, part) for part in parts[::2]]
    return _by(SPACES, "".join(parts))


def for_dialogue(text: str) -> str:
    return _by(DIALOGUE, _visible(text))


def for_design(text: str) -> str:
    return _by(DESIGN, _visible(text))


def harmless(text: str) -> str:
    """Speaker tags, the request's brackets and the lines of its fields are plain text to the tokenizer."""
    text = re.sub(r"\[(\s*[Ss]\s*\d+\s*)\]", r"(\1)", " ".join(text.split()))
    return re.sub(r"<(/?user_inst)>", r"(\1)", text)


def followed(first: str, then: str, *, verbatim: bool) -> str:
    """With a space between, in a script that has spaces. Its makers add none."""
    return (
        first
        + (" " if not verbatim and re.search(f"[^{UNSPACED}\u3000-\u303f\uff00-\uffef]$", first) else "")
        + then
    )
