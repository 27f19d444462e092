"""Persian."""

from tts_cli.text.spelling.rules import table
from tts_cli.text.spelling.shared.language import Language

LANGUAGE = Language(
    code="fa",
    words=table("to=تا, and=و, per=بر, →=به, &=و"),
    signs=table("+=به علاوه, −=منهای, ×=ضرب در, ÷=تقسیم بر, ==مساوی"),
    clock="{h} و {m} دقیقه",
    pads_minutes=False,
)
