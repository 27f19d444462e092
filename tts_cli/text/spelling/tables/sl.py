"""Slovenian."""

from tts_cli.text.spelling.rules import table
from tts_cli.text.spelling.shared.language import Language

LANGUAGE = Language(
    code="sl",
    words=table("point=pika, to=do, and=in, →=puščica, &=in"),
    signs=table("+=plus, −=minus, ×=krat, ÷=deljeno z, ==je enako"),
    has_dotted_numbers=True,
    leading="sv ul prof mag npr oz g",
)
