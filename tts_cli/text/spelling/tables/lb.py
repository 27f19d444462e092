"""Luxembourgish."""

from tts_cli.text.spelling.rules import table
from tts_cli.text.spelling.shared.language import Language

LANGUAGE = Language(
    code="lb",
    words=table("point=Punkt, to=bis, and=an, per=pro"),
    unit_names={"concentr-percent": "Prozent"},
    has_dotted_numbers=True,
)
