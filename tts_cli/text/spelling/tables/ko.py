"""Korean."""

from tts_cli.text.spelling.grammar.korean import Korean
from tts_cli.text.spelling.rules import table

LANGUAGE = Korean(
    code="ko",
    has_attached_words=True,
    suffix="((?:[이가은는을를의과와도만에로]|으로|에서|부터|까지|이다|입니다)(?![가-힣]))",
    words=table(
        "comma=점, negative=마이너스, to=에서, +=플러스, versus=대, and=과, per=퍼, seconds=, →=에서, &=앤"
    ),
    signs=table(
        "+=더하기, −=빼기, ×=곱하기, ÷=나누기, ²=제곱, ³=세제곱, ^=의 {} 제곱, √=루트, "
        "±=플러스 마이너스, π=파이, ∞=무한대, ∑=시그마, ∫=인테그랄, to=부터, ==는"
    ),
    ranges_agree=True,
    digit_names="공 일 이 삼 사 오 육 칠 팔 구",
    currencies=table("₩ KRW=원, $ USD=달러+센트, €=유로+센트, £=파운드+펜스, ¥ JPY=엔"),
    scales=table("천=천, 만=만, 억=억, 조=조"),
    unit_names={
        "concentr-percent": "퍼센트",
        "concentr-permille": "퍼밀",
        "temperature-celsius": "도",
        "dB": "데시벨",
    },
    fraction="{bottom}분의 {top}",
    date="{month} {day}일",
    full_date="{year}년 {month} {day}일",
    months={6: "유월", 10: "시월"},
    clock="{h} 시 {m} 분",
    full_hour="{h} 시",
    pads_minutes=False,
    day_halves=("오전 {}", "오후 {}", "오후 {}"),
    ordinal_form="numbering",
    ordinal_layout="제{}",
    has_dotted_numbers=True,
    before_codes="(?:번호|코드|전화|내선)[는은가]?",
    telephones=r"1[5-8]\d\d-(?!19|20)\d{4}",
    after_quotes="하라고",
)
