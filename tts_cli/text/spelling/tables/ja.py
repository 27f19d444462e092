"""Japanese."""

from tts_cli.text.spelling.grammar.japanese import Japanese
from tts_cli.text.spelling.rules import table

LANGUAGE = Japanese(
    code="ja",
    is_spaced=False,
    has_attached_words=True,
    words=table(
        "comma=点, negative=マイナス, to=から, versus=対, and=と, per=毎, seconds=, →=から, &=アンド"
    ),
    signs=table(
        "+=プラス, −=マイナス, ×=かける, ÷=割る, <=小なり, >=大なり, ²=の二乗, ³=の三乗, "
        "^=の{}乗, √=ルート, ≤=小なりイコール, ≥=大なりイコール, ≠=ノットイコール, ≈=ニアリーイコール, "
        "±=プラスマイナス, π=パイ, ∞=無限大, ∑=シグマ, ∫=インテグラル, to=から, ==イコール"
    ),
    digit_names="ゼロ イチ ニー サン ヨン ゴー ロク ナナ ハチ キュウ",
    currencies=table("¥ JPY=円, $ USD=ドル+セント, €=ユーロ+セント, £=ポンド+ペンス, ₩=ウォン"),
    scales=table("千=千, 万=万, 億=億, 兆=兆"),
    unit_names={"temperature-celsius": "度", "dB": "デシベル"},
    fraction="{bottom}分の{top}",
    date="{month}{day}日",
    full_date="{year}年{month}{day}日",
    clock="{h}時{m}分",
    full_hour="{h}時",
    pads_minutes=False,
    day_halves=("午前{}", "午後{}", "午後{}"),
    ordinal_form="numbering",
    ordinal_layout="第{}",
    before_codes="(?:番号|コード|電話|内線|〒)は?",
    telephones=r"(?<=〒)\d{3}-\d{4}",
    after_quotes="とっのをがは、",
)
