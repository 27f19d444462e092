"""Malay."""

from tts_cli.text.spelling.rules import table
from tts_cli.text.spelling.shared.language import Language

LANGUAGE = Language(
    code="ms",
    words=table("point=titik, to=hingga, and=dan, over=per, →=ke, &=dan"),
    signs=table("+=tambah, −=tolak, ×=darab, ÷=bahagi, ==sama dengan"),
    currencies=table("RM MYR=ringgit+sen"),
    before_times="pukul jam",
    leading="en pn jln prof hj",
)
