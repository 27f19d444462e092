"""Croatian."""

from tts_cli.text.spelling.rules import table
from tts_cli.text.spelling.shared.language import Language

LANGUAGE = Language(
    code="hr",
    words=table("point=točka, to=do, and=i, →=strelica, &=i"),
    signs=table("+=plus, −=minus, ×=puta, ÷=podijeljeno s, ==jednako"),
    has_dotted_numbers=True,
    leading="sv ul prof mr npr tzv tj gosp",
)
