"""A heading's own number, which the spelling rules would take for a date (2.4.) or a code (02)."""

import re
from itertools import groupby

from tts_cli.text.marks import CARDINAL
from tts_cli.text.passes.omissions import Found, has_words
from tts_cli.text.readers.headings import CHAPTER_WORDS, PART_WORDS, languages

SECTION = re.compile(r"(\s*)([1-9]|1\d|20)\.([1-9]|1[0-2])\.(?=\s+[^\d\s]|\s*\Z)")  # a higher one is a day
ZEROS_AFTER_WORD = re.compile(r"(\s*(\S+)\s+)0+(?=[1-9]\d*+(?![.:,/-]\d))")
ZERO_FIRST = re.compile(r"(\s*)0(?=[1-9](?:[.:]?\s+[^\d\s]|\.?\s*\Z))")
NUMBERED_WORDS = languages.BEFORE_NUMBER | {
    *CHAPTER_WORDS,
    *PART_WORDS,
    "section",
    "lesson",
    "episode",
    "step",
}


def with_plain_number(heading: list[Found]) -> list[Found]:
    found: list[Found] = []
    for is_text, run in groupby(heading, lambda each: isinstance(each, str)):
        parts = list(run)
        found += ["".join(map(str, parts))] if is_text else parts
    for at, each in enumerate(found):
        if isinstance(each, str) and has_words(each):
            found[at] = _plain(each)
            break
    return found


def _plain(title: str) -> str:
    section = SECTION.match(title)
    if section:
        return f"{section[1]}{section[2]}{CARDINAL}.{section[3]}{CARDINAL}{title[section.end() :]}"
    zeros = ZEROS_AFTER_WORD.match(title)
    if not zeros or zeros[2].lower() not in NUMBERED_WORDS:
        zeros = ZERO_FIRST.match(title)
    return zeros[1] + title[zeros.end() :] if zeros else title
