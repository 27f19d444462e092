"""Welsh."""

from tts_cli.text.spelling.rules import table
from tts_cli.text.spelling.shared.language import Language

LANGUAGE = Language(
    code="cy",
    words=table("to=i, and=a"),
    unit_names={"concentr-percent": "y cant"},
)
