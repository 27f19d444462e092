"""Cantonese."""

from tts_cli.text.spelling.grammar.chinese import Chinese
from tts_cli.text.spelling.rules import table

LANGUAGE = Chinese(
    code="yue",
    is_spaced=False,
    has_attached_words=True,
    words=table("comma=點, negative=負, to=至, versus=比, and=又, per=每, seconds=, →=到"),
    signs=table("+=加, −=減, ×=乘, ÷=除, <=細過, >=大過, ²=嘅平方, ³=嘅立方, ^=嘅{}次方, √=根號, ==等於"),
    ranges_agree=True,
    two="兩",
    measure_words="[個位隻條張本件架次日年歲點人間種份蚊元杯對米千萬億百]|公[里斤]|小時|分鐘",
    currencies=table("$=蚊, HK$ HKD=港元, ¥=元"),
    scales=table("萬=萬, 億=億"),
    unit_names={"concentr-percent": "百分之{}", "concentr-permille": "千分之{}"},
    fraction="{bottom}分之{top}",
    date="{month}{day}號",
    full_date="{year}年{month}{day}號",
    clock="{h}點{m}分",
    full_hour="{h}點",
    ordinal_form="numbering",
    ordinal_layout="第{}",
)
