"""Swedish."""

from tts_cli.text.spelling.rules import table
from tts_cli.text.spelling.shared.language import Language
from tts_cli.text.spelling.shared.table import spaced_table

LANGUAGE = Language(
    code="sv",
    words=table("point=punkt, to=till, and=och, cents=och, per=per, over=genom, →=till, &=och, §=paragraf"),
    signs=table(
        "+=plus, −=minus, ×=gånger, ÷=delat med, <=är mindre än, >=är större än, ²=i kvadrat, "
        "³=i kubik, ^=upphöjt till, √=roten ur, ≤=är högst, ≥=är minst, ≠=är inte lika med, "
        "≈=är ungefär, ±=plus minus, π=pi, ∞=oändligheten, ∑=summan, ∫=integralen, from=från, to=till, "
        "==är lika med"
    ),
    address_signs=table(".=punkt, /=snedstreck, @=snabel-a, -=bindestreck, _=understreck, :=kolon, +=plus"),
    suffix=r"-(tal\w*|års\w*|årig\w*|åring\w*)",
    masculine="cardinal-reale",
    neuter_nouns=(
        r"\w*(?:år|gram|ton|barn|hus|rum|dygn|mål|öre|pund|land|språk|ord|steg|glas|par|fall|försök"
        r"|kilo|äpple|ägg|brev|jobb|val|lag|meddelande)"
    ),
    not_nouns="och eller i på av till är var som för med att har om",
    in_hundreds="hundra",
    before_years="år sedan från till under våren sommaren hösten vintern född",
    currencies=table(
        "kr SEK :-=krona/kronor+öre, $ USD=dollar+cent, € EUR=euro+cent, £ GBP=pund+penny/pence, ¥=yen, ₩=won"
    ),
    scales=table(
        "tusen=tusen, miljon miljoner mn milj.=miljon/miljoner, "
        "miljard miljarder md mdr=miljard/miljarder, biljon biljoner=biljon/biljoner"
    ),
    units=table("tim=duration-hour, sek=duration-second, kvm=area-square-meter, st=piece"),
    unit_names={"piece": "styck/stycken", "dB": "decibel"},
    parts={
        2: "halv/halva",
        3: "tredjedel/tredjedelar",
        4: "fjärdedel/fjärdedelar",
        5: "femtedel/femtedelar",
        6: "sjättedel/sjättedelar",
        8: "åttondel/åttondelar",
        10: "tiondel/tiondelar",
    },
    ordinal_days=31,
    before_days="den",
    after_days=r"(?::[ae]|\.)? ",
    before_times="kl klockan",
    ordinal_form="ordinal-reale",
    ordinal_endings=table(":a :e=ordinal-reale"),
    labels="kapitel del sida sidan nummer nr punkt avsnitt version spår rum",
    rulers="Gustaf|Erik|Johan|Oscar|Oskar",
    regnal="den {}",
    before_codes=r"\w*kod(?:en)?(?: är)?|\w*nummer(?: är)?|\w*numret(?: är)?|tel\.|telefon|ring",
    titles=spaced_table(
        "t.ex.=till exempel, bl.a.=bland annat, dvs. d.v.s.=det vill säga, s.k.=så kallad, "
        "ca ca.=cirka, p.g.a. pga.=på grund av, fr.o.m.=från och med, t.o.m.=till och med, S:t=Sankt, "
        "S:ta=Sankta"
    ),
    before_numbers=table("kl. kl=klockan, nr nr.=nummer, s.=sidan, tel.=telefon, kap.=kapitel"),
    abbreviations=spaced_table(
        "osv. o.s.v.=och så vidare, m.m.=med mera, m.fl.=med flera, etc.=etcetera, f.Kr.=före Kristus, "
        "e.Kr.=efter Kristus, f.m.=förmiddag, e.m.=eftermiddag"
    ),
    leading="kl prof resp inkl exkl jfr",
    openers=(
        "jag du han hon den det vi ni de man en ett och men så då där här vad vem hur när varför om i "
        "på för efter nu sedan"
    ),
)
