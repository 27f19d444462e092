"""Arabic."""

from tts_cli.text.spelling.grammar.arabic import Arabic
from tts_cli.text.spelling.rules import table

LANGUAGE = Arabic(
    code="ar",
    has_attached_words=True,
    words=table(
        "comma=فاصلة, point=نقطة, negative=سالب, to=إلى, versus=مقابل, and=و, cents=و, per=لكل, "
        "over=على, →=إلى, &=و"
    ),
    signs=table(
        "+=زائد, −=ناقص, ×=في, ÷=على, <=أصغر من, >=أكبر من, ²=تربيع, ³=تكعيب, ^=أس, √=جذر, "
        "≤=أصغر من أو يساوي, ≥=أكبر من أو يساوي, ≠=لا يساوي, ≈=يساوي تقريبًا, ±=زائد أو ناقص, π=باي, "
        "∞=ما لا نهاية, ∑=مجموع, ∫=تكامل, from=من, to=إلى, ==يساوي"
    ),
    feminine_nouns=(
        r"(?!أ\w{3}ة|طلبة|بال\w+|\w*(?:متر|غرام|جرام|لتر|دولار|ريال|جنيه|سنت|مليار)ات)\w+(?:ة|ات)"
        r"|دقائق|ثوان\w?|مدن|دول|غرف|مدارس|سنين|نساء|ليال\w?|نقاط"
    ),
    plurals="one+other+zero two few many",
    currencies=table(
        "$ USD دولار=دولار/دولاران/دولارات/دولارًا+سنت/سنتان/سنتات/سنتًا, "
        "€ EUR=يورو+سنت/سنتان/سنتات/سنتًا, "
        "ر.س SAR ريال=ريال/ريالان/ريالات/ريالًا+هللة/هللتان/هللات/هللة, "
        "د.إ AED درهم=درهم/درهمان/دراهم/درهمًا+فلس/فلسان/فلوس/فلسًا, "
        "ج.م EGP جنيه=جنيه/جنيهان/جنيهات/جنيهًا+قرش/قرشان/قروش/قرشًا"
    ),
    scales=table(
        "ألف آلاف=ألف/ألفان/آلاف/ألف, مليون ملايين=مليون/مليونان/ملايين/مليون, "
        "مليار مليارات=مليار/ملياران/مليارات/مليار"
    ),
    units=table(
        "كم=length-kilometer, سم=length-centimeter, مم ملم=length-millimeter, كغ كجم كغم=mass-kilogram"
    ),
    unit_names={
        "concentr-percent": "بالمائة",
        "concentr-permille": "بالألف",
        "duration-minute": "دقيقة/دقيقتان/دقائق/دقيقة",
        "dB": "ديسيبل",
    },
    date="{day} من {month}",
    full_date="{day} من {month} {year}",
    ordinal_days=31,
    after_years="م",
    named_minutes={15: "الربع", 30: "النصف"},
    day_halves=("صباحًا", "مساءً", "مساءً"),
    labels="الفصل رقم صفحة الصفحة المادة عام سنة",
    before_codes="(?:الرمز|رمز|الهاتف|هاتف)(?: هو)?",
    leading="د أ أ.د ص",
)
