"""Romanian."""

from tts_cli.text.spelling.rules import table
from tts_cli.text.spelling.shared.language import Language

LANGUAGE = Language(
    code="ro",
    words=table("point=punct, to=până la, and=și, cents=și, →=spre, &=și"),
    signs=table("+=plus, −=minus, ×=ori, ÷=împărțit la, ==egal"),
    masculine="cardinal-masculine",
    feminine_nouns=r"\w+[ăe]|zi|luni|cărți|țări",
    currencies=table("RON=leu/lei+ban/bani"),
    clock="{h} și {m}",
    pads_minutes=False,
    leading="dl dna prof str bd sf nr ex",
)
