"""Vietnamese."""

from tts_cli.text.spelling.grammar.vietnamese import Vietnamese
from tts_cli.text.spelling.rules import table
from tts_cli.text.spelling.shared.table import spaced_table

LANGUAGE = Vietnamese(
    code="vi",
    words=table("point=chấm, to=đến, and=và, per=trên, over=phần, seconds=, →=đến, &=và"),
    signs=table(
        "+=cộng, −=trừ, ×=nhân, ÷=chia, <=nhỏ hơn, >=lớn hơn, ²=bình phương, ³=lập phương, ^=mũ, "
        "√=căn, ≤=nhỏ hơn hoặc bằng, ≥=lớn hơn hoặc bằng, ≠=khác, ≈=xấp xỉ, ±=cộng trừ, π=pi, "
        "∞=vô cực, ∑=tổng, ∫=tích phân, from=từ, to=đến, ==bằng"
    ),
    address_signs=table(".=chấm, /=gạch chéo, @=a còng, -=gạch ngang, _=gạch dưới, :=hai chấm, +=cộng"),
    currencies=table("₫ đ VND VNĐ vnd vnđ=đồng, $ USD usd=đô la+xu, € EUR=ơ rô+xu, £ GBP=bảng+xu"),
    scales=table("nghìn k=nghìn, ngàn=ngàn, triệu tr=triệu, tỷ=tỷ, tỉ=tỉ"),
    units=table("v=electric-volt"),
    unit_names={
        "concentr-percent": "phần trăm",
        "duration-hour": "giờ",
        "speed-meter-per-second": "mét trên giây",
        "speed-kilometer-per-hour": "ki lô mét trên giờ",
        "concentr-permille": "phần nghìn",
        "dB": "đề xi ben",
    },
    date="ngày {day} {month}",
    full_date="ngày {day} {month} năm {year}",
    months={1: "tháng một", 4: "tháng tư"},
    before_days="ngày hôm sáng trưa chiều tối đêm",
    clock="{h} giờ {m} phút",
    full_hour="{h} giờ",
    pads_minutes=False,
    hour_letter="h",
    after_times="giờ|h",
    day_halves=("sáng", "chiều", "tối"),
    ordinal_form="ordinal",
    labels="kỷ kỉ thứ chương phần mục đoạn khoản điều khóa khoá lục tập hội quý số",
    before_codes=r"(?:mã(?: \w+){0,2}|điện thoại|sđt|otp)(?: là)?",
    titles=spaced_table(
        "TP.=thành phố, TS.=tiến sĩ, GS.=giáo sư, PGS.=phó giáo sư, ThS.=thạc sĩ, BS.=bác sĩ"
    ),
    abbreviations=spaced_table("v.v.=vân vân"),
)
