"""Ruby: small text set above a word, which gives its sound or a gloss."""

import re

from tts_cli.text.passes.omissions import Aside, Found, Kind

SOUNDS = (
    "[ぁ-ゖァ-ヺ가-힣][ぁ-ゞァ-ヾ가-힣 ]*"  # kana and Hangul, which a voice reads as meant. Slow to compile
)


def read(base: str, annotation: str) -> list[Found]:
    """A reading is spoken in place of its word. Pinyin, Zhuyin and glosses are asides."""
    if base.strip() and re.fullmatch(SOUNDS, annotation.strip()):
        return [annotation.strip()]
    return [base, Aside(Kind.RUBY, [f" {annotation} "])]
