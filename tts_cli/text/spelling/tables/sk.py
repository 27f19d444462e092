"""Slovak."""

from tts_cli.text.spelling.rules import table
from tts_cli.text.spelling.shared.language import Language

LANGUAGE = Language(
    code="sk",
    words=table("point=bodka, to=až, and=a, →=šípka, &=a"),
    signs=table("+=plus, −=mínus, ×=krát, ÷=delené, ==rovná sa"),
    has_dotted_numbers=True,
    leading="sv ul prof doc ing mgr mudr tzv napr resp",
)
