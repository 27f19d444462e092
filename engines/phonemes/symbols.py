"""Classes of IPA's symbols, and rules that rewrite them."""

import re
from typing import TypeAlias

TIE = "\u0361"
SYLLABIC = "\u0329"
NON_SYLLABIC = "\u032f"
VOWEL = "[aeiouyæøœɐɑɒɔɘəɚɛɜɝɞɤɨɪɯɵɶʉʊʌʏᵻAIOWY]"  # the capitals stand for English's diphthongs

Rules: TypeAlias = tuple[tuple[str, str], ...]  # patterns with their replacements, in order


def rewritten(text: str, rules: Rules) -> str:
    for pattern, replacement in rules:
        text = re.sub(pattern, replacement, text)
    return text
