"""Swahili."""

from tts_cli.text.spelling.rules import table
from tts_cli.text.spelling.shared.language import Language

LANGUAGE = Language(
    code="sw",
    words=table("to=hadi, and=na, cents=na, over=kwa, →=hadi, &=na"),
    signs=table("+=jumlisha, −=toa, ×=mara, ÷=gawanya kwa, ==ni sawa na"),
    currencies=table(
        "$ USD=dola {}+senti {}, TSh KSh Ksh Sh TZS KES=shilingi {}+senti {}, €=yuro {}+senti {}"
    ),
    leading="bw bi dkt prof mh",
)
