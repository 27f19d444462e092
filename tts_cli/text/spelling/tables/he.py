"""Hebrew."""

from tts_cli.text.spelling.rules import table
from tts_cli.text.spelling.shared.language import Language

LANGUAGE = Language(
    code="he",
    words=table("to=עד, and=ו, per=ל, over=חלקי, →=אל"),
    signs=table("+=ועוד, −=פחות, ×=כפול, ÷=חלקי, ==שווה"),
    has_attached_words=True,
    masculine="cardinal-masculine",
    feminine_nouns=r"(?!שבועות|מקומות|רחובות|לילה|לילות)\w+(?:ה|ות|ת)|שנים|נשים|פעמים|ערים|מילים",
    currencies={"₪": "שקל/שקלים+אגורה/אגורות", 'ש"ח': "שקל/שקלים+אגורה/אגורות", "$": "דולר+סנט"},
)
