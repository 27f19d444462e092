"""Chinese: only the numbers whose reading is certain. The models read the others from context."""

from tts_cli.text.spelling.numbers import digits, whole
from tts_cli.text.spelling.rules import Match, numeric

START = r"(?<![A-Za-z\d.,:/-])"


def _decimal(match: Match) -> str:
    return whole(match[1], "zh") + (f"点{digits(match[2], 'zh')}" if match[2] else "")


RULES = (
    numeric(rf"{START}((?:19|20)\d\d)(?=年)", lambda m: digits(m[1], "zh")),
    numeric(rf"{START}(\d{{1,3}})(?:\.(\d+))?[%％]", lambda m: f"百分之{_decimal(m)}"),
    numeric(rf"{START}(?!2[^\d.月日号])(\d\d?)(?:\.(\d+))?(?=[\u4e00-\u9fff])", _decimal),  # 2 may be 两
)
