"""Tell a text's language from its words, when that can be told for sure."""

import re
from collections import Counter

from engines import languages

LETTERS = re.compile(r"[^\W\d_]{2}")
UNSPACED = "[\u3040-\u30ff\u3400-\u9fff]{2}"  # about a word of Chinese or Japanese
DATA = re.compile(r"[\d/@_]")  # in a number, a path or an address
FEWEST_WORDS = 7
SURE = 0.999
PASSAGE = 30  # words that are judged together
MAJORITY = 0.6  # of the passages
CODES = {"iw": "he"}  # where the library's differ from ours


def detect(sample: str) -> str | None:
    """None for a text that is short, mixed or doubtful."""
    spaced = sample if sample.isascii() else re.sub(UNSPACED, r" \g<0> ", sample)
    words = [word for word in spaced.split() if LETTERS.search(word) and not DATA.search(word)]
    if len(words) < FEWEST_WORDS:
        return None
    import gcld3

    identifier = gcld3.NNetLanguageIdentifier(min_num_bytes=0, max_num_bytes=4000)
    count = max(1, len(words) // PASSAGE)
    votes = Counter[str]()
    for at in range(count):
        passage = " ".join(words[at * len(words) // count : (at + 1) * len(words) // count])
        found = identifier.FindLanguage(passage.encode(errors="ignore").decode())
        if found.probability >= SURE:
            votes[CODES.get(found.language, found.language)] += 1
    for code, number in votes.items():
        if number >= MAJORITY * count and languages.is_known(code):
            return code
    return None
