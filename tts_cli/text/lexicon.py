"""The user's own pronunciations: `written = spoken`, one a line."""

import re
import unicodedata
from collections.abc import Mapping
from pathlib import Path

from engines.errors import RequestError
from tts_cli.text.decode import decode
from tts_cli.text.sources import blocks
from tts_cli.text.spelling.rules import Rule

WORDLIKE = r"[^\W\u2e80-\u9fff]"  # CJK has no spaces between its words


def read_lexicon(path: str) -> dict[str, str]:
    name, entries = f"--lexicon {path}", dict[str, str]()
    text = "".join(decode(blocks(str(Path(path).expanduser().absolute())), name)).lstrip("\ufeff")
    for number, line in enumerate(text.splitlines(), 1):
        written, equals, spoken = line.partition(" = " if " = " in line else "=")
        if not line.strip() or re.match(r"\s*#(\s+[^=\s]|[^=]*$)", line):
            continue
        if not (equals and written.strip()):
            raise RequestError(f"Line {number} of {name} is not `written = spoken`: {line[:60]!r}.")
        if entries.setdefault(written.strip(), spoken.strip()) != spoken.strip():
            raise RequestError(
                f"Line {number} of {name} gives {written.strip()!r} a second reading. Keep one."
            )
    return entries


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).replace("’", "'").split())


def as_rule(entries: Mapping[str, str]) -> Rule:
    """Whole words, the longest first. An entry in lower case also matches any other case."""
    readings = {_plain(written): spoken for written, spoken in entries.items()}

    def pattern(written: str) -> str:
        body = re.escape(written).replace("'", "['’]")
        before = f"(?<!{WORDLIKE})" * bool(re.match(WORDLIKE, written[0]))
        after = f"(?!{WORDLIKE})" * bool(re.match(WORDLIKE, written[-1]))
        return f"{before}(?{'i' * written.islower()}:{body}){after}"

    def say(match: re.Match[str]) -> str | None:
        return readings.get(_plain(match[0]), readings.get(_plain(match[0]).lower()))

    return Rule("|".join(map(pattern, sorted(readings, key=len, reverse=True))), say)
