"""Thai."""

from tts_cli.text.spelling.rules import table
from tts_cli.text.spelling.shared.language import Language

LANGUAGE = Language(
    code="th",
    words=table("to=ถึง, and=และ, per=ต่อ, over=ส่วน, seconds=, →=ไป, &=และ"),
    signs=table("+=บวก, −=ลบ, ×=คูณ, ÷=หาร, ==เท่ากับ"),
    is_spaced=False,
    has_attached_words=True,
    currencies=table("฿ THB=บาท+สตางค์"),
    clock="{h} นาฬิกา {m} นาที",
    full_hour="{h} นาฬิกา",
    pads_minutes=False,
    after_times=r"น\.",
)
