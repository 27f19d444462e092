"""Turkish."""

from tts_cli.text.spelling.grammar.turkish import Turkish
from tts_cli.text.spelling.rules import table
from tts_cli.text.spelling.shared.table import spaced_table

LANGUAGE = Turkish(
    code="tr",
    suffix="['’]([a-zçğıöşü]+)",
    words=table("point=nokta, and=tam, per=bölü, over=bölü, seconds=, →=ok, &=ve"),
    signs=table(
        "+=artı, −=eksi, ×=çarpı, ÷=bölü, <=küçüktür, >=büyüktür, ²=kare, ³=küp, ^=üssü, √=karekök, "
        "≤=küçük eşittir, ≥=büyük eşittir, ≠=eşit değildir, ≈=yaklaşık, ±=artı eksi, π=pi, ∞=sonsuz, "
        "∑=toplam, ∫=integral, ==eşittir"
    ),
    address_signs=table(".=nokta, /=bölü, @=et, -=tire, _=alt çizgi, :=iki nokta, +=artı"),
    whole_decimals=3,
    currencies=table("₺ TL TRY=lira+kuruş, $ USD=dolar+sent, € EUR=avro+sent, £ GBP=sterlin+peni"),
    scales=table("bin=bin, milyon mn=milyon, milyar mr=milyar"),
    units=table(
        "dk=duration-minute, sn=duration-second, sa=duration-hour, gr=mass-gram, lt=volume-liter, "
        "km/s km/sa=speed-kilometer-per-hour"
    ),
    unit_names={
        "temperature-celsius": "derece",
        "speed-kilometer-per-hour": "saatte {} kilometre",
        "dB": "desibel",
    },
    before_times="saat",
    day_halves=("sabah {}", "öğleden sonra {}", "akşam {}"),
    ordinal_form="ordinal",
    has_dotted_numbers=True,
    ordinals_lead_names=True,
    labels="bölüm madde sayfa no numara sürüm",
    ranked="Bölüm|Kısım|Madde|Sınıf|Dünya|Ordu|Lig|Cadde|Sokak",
    before_codes=r"kodu?(?:nuz)?|şifre(?:niz)?|telefon|tel\.",
    titles=spaced_table(
        "Dr.=Doktor, Prof.=Profesör, Doç.=Doçent, Av.=Avukat, Sn.=Sayın, örn.=örneğin, bkz.=bakınız"
    ),
    abbreviations=spaced_table(
        "vb.=ve benzeri, vs.=vesaire, Cad.=Caddesi, Sok.=Sokak, Mah.=Mahallesi, M.Ö. MÖ=milattan önce, "
        "M.S.=milattan sonra"
    ),
    leading="yrd uzm öğr gör alb yzb hz op",
    shortened="apt bul yy şti ltd no tel",
    openers=(
        "ben sen o biz siz onlar bu şu bunu bunun ama fakat ancak ve sonra şimdi çünkü eğer ne neden "
        "nasıl kim her bir evet hayır daha ayrıca"
    ),
)
