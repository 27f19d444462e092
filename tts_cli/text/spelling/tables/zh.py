"""Chinese (Mandarin)."""

from tts_cli.text.spelling.grammar.chinese import Chinese
from tts_cli.text.spelling.rules import table

LANGUAGE = Chinese(
    code="zh",
    is_spaced=False,
    has_attached_words=True,
    words=table("comma=点, negative=负, to=到, versus=比, and=又, per=每, seconds=, →=到, &=和"),
    signs=table(
        "+=加, −=减, ×=乘, ÷=除以, <=小于, >=大于, ²=的平方, ³=的立方, ^=的{}次方, √=根号, "
        "≤=小于等于, ≥=大于等于, ≠=不等于, ≈=约等于, ±=正负, π=派, ∞=无穷大, ∑=求和, ∫=积分, "
        "from=从, to=到, ==等于"
    ),
    ranges_agree=True,
    digit_names="零 幺 二 三 四 五 六 七 八 九",
    two="两",
    measure_words="(?!年级)[夜晚句首部门项层场个位只条张本件台辆次天年周岁点人名家种份块元角毛杯瓶碗双对把片颗棵座间遍倍米吨斤克升秒千万亿百]|公[里斤顷]|小时|分钟|[美欧日]元|英镑|[厘毫]米",
    currencies=table("¥ CNY RMB=元, $ US$ USD=美元"),
    scales=table("万=万, 亿=亿, 万亿=万亿, 千=千, 百万=百万, 千万=千万"),
    unit_names={
        "concentr-percent": "百分之{}",
        "concentr-permille": "千分之{}",
        "speed-kilometer-per-hour": "公里每小时",
        "speed-meter-per-second": "米每秒",
        "duration-second": "秒",
        "dB": "分贝",
    },
    fraction="{bottom}分之{top}",
    date="{month}{day}日",
    full_date="{year}年{month}{day}日",
    clock="{h}点{m}分",
    full_hour="{h}点",
    day_halves=("上午{}", "下午{}", "晚上{}"),
    ordinal_form="numbering",
    ordinal_layout="第{}",
    before_codes="(?:[号密证][码]|邮编|电话|手机号?|尾号|编号|单号|热线|拨打|分机|房间号)[是为]?",
    telephones=r"1[3-9]\d[ -]?\d{4}[ -]?\d{4}|400-?\d{3}-?\d{4}",
)
