"""Hungarian."""

from tts_cli.text.spelling.grammar.hungarian import Hungarian
from tts_cli.text.spelling.rules import table
from tts_cli.text.spelling.shared.table import spaced_table

LANGUAGE = Hungarian(
    code="hu",
    suffix="-([a-záéíóöőúüű]+)",
    words=table(
        "comma=egész, point=pont, and=egész, per=per, over=per, seconds=, →=nyíl, &=és, §=paragrafus"
    ),
    signs=table(
        "+=plusz, −=mínusz, ×=szorozva, ÷=osztva, <=kisebb mint, >=nagyobb mint, ²=a négyzeten, "
        "³=a köbön, √=négyzetgyök, ≤=legfeljebb, ≥=legalább, ≠=nem egyenlő, ≈=körülbelül, "
        "±=plusz-mínusz, π=pí, ∞=végtelen, ∑=szumma, ∫=integrál, ==egyenlő"
    ),
    address_signs=table(".=pont, /=per, @=kukac, -=kötőjel, _=alulvonás, :=kettőspont, +=plusz"),
    not_nouns="és vagy a az is meg volt van nem de",
    ranges_agree=True,
    currencies=table("Ft HUF=forint+fillér, $ USD=dollár+cent, € EUR=euró+cent, £ GBP=font+penny"),
    scales=table("ezer=ezer, millió M=millió, milliárd mrd=milliárd"),
    units=table("mp=duration-second, dkg=decagram, db=piece"),
    unit_names={"decagram": "dekagramm", "piece": "darab", "dB": "decibel"},
    parts={2: "ketted"},
    date="{month} {day}",
    full_date="{year} {month} {day}",
    clock="{h} óra {m} perc",
    full_hour="{h} óra",
    pads_minutes=False,
    after_times="óra",
    day_halves=("délelőtt {}", "délután {}", "este {}"),
    ordinal_form="ordinal",
    has_dotted_numbers=True,
    ordinals_lead_names=True,
    before_codes=r"\w*kód(?:ja)?|irányítószám|telefon(?:szám)?|tel\.",
    titles=spaced_table(
        "pl.=például, kb.=körülbelül, ill.=illetve, dr. Dr.=doktor, ún.=úgynevezett, ifj.=ifjabb, id.=idősebb"
    ),
    abbreviations=spaced_table(
        "stb.=satöbbi, Kr.e.=Krisztus előtt, Kr.u.=Krisztus után, i.e.=időszámításunk előtt"
    ),
    leading="prof özv szt ld vö",
    shortened="ker krt em sz old évf kft zrt bt jan febr márc ápr máj jún júl aug szept okt nov dec",
)
