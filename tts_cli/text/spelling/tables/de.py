"""German."""

from tts_cli.text.spelling.grammar.german import German
from tts_cli.text.spelling.rules import table
from tts_cli.text.spelling.shared.table import spaced_table

LANGUAGE = German(
    code="de",
    words=table(
        "comma=Komma, point=Punkt, to=bis, and=und, of=, per=pro, cents=, over=von, versus=zu, &=und, "
        "→=nach, §=Paragraf, §§=Paragrafen"
    ),
    address_signs=table(
        ".=Punkt, /=Schrägstrich, @=at, -=Bindestrich, _=Unterstrich, :=Doppelpunkt, +=plus, "
        "?=Fragezeichen, &=und, #=Raute, ~=Tilde, %=Prozent"
    ),
    masculine="cardinal-masculine",
    feminine_nouns=(
        r"(?!kunde$|.*(?:ende|käse|junge|auge|name|gebäude|sprung|byte)$)\w*(?:e|ung|heit|keit|schaft|ion"
        r"|tät|ik|ur|erin|zeit|nacht|nachricht|person|frau|mail|tür|zahl|stadt|fahrt|antwort|hand|mark"
        r"|liga|etage|hilfe)"
    ),
    singular="1",
    whole_decimals=0,
    in_hundreds="hundert",
    before_years="jahr jahre jahres seit anno sommer winter herbst frühjahr anfang ende mitte",
    currencies=table(
        "€ EUR Euro=Euro+Cent, $ USD Dollar=Dollar+Cent, "
        "US$=US-Dollar+Cent, £ GBP=Pfund+Penny/Pence, "
        "CHF Franken=Franken+Rappen, ¥ JPY=Yen, DM=Mark+Pfennig"
    ),
    names_cents=False,
    scales=table(
        "Tausend Tsd. Tsd=tausend/tausend, Million Millionen Mio. Mio Mill.=Million/Millionen, "
        "Milliarde Milliarden Mrd. Mrd=Milliarde/Milliarden, Billion Billionen=Billion/Billionen"
    ),
    units=table(
        "Std. Std=duration-hour, Min. Min=duration-minute, Sek. Sek=duration-second, "
        "qm=area-square-meter, qkm=area-square-kilometer"
    ),
    unit_names={"dB": "Dezibel"},
    parts={2: "halb/halbe", 100: "Hundertstel/Hundertstel", 1000: "Tausendstel/Tausendstel"},
    other_months="Jänner",
    before_dates="am vom zum der den dem bis ab seit und montag dienstag mittwoch donnerstag freitag samstag sonntag",
    before_days="am vom zum",
    before_sections="in unter nach aus vgl gemäß laut",
    after_days=r"\. ?",
    clock="{h} Uhr {m}",
    full_hour="{h} Uhr",
    hour_form="cardinal-masculine",
    pads_minutes=False,
    hour_letter="Uhr(?! ?\\d)",
    before_times="um gegen",
    after_times="Uhr|h",
    day_halves=("morgens", "nachmittags", "abends"),
    ordinal_form="ordinal",
    ordinal_endings=table(
        "te ste=ordinal, ter ster=ordinal-r, ten sten=ordinal-n, tes stes=ordinal-s, tem stem=ordinal-m"
    ),
    has_dotted_numbers=True,
    labels=(
        "version punkt siehe kapitel band teil buch akt abschnitt artikel seite nummer platz gleis stufe "
        "phase klasse typ anhang linie raum zimmer"
    ),
    before_codes=r"\w*code|pin|tan|plz|postleitzahl|tel\.|telefon|fax|\w{3,}nummer|durchwahl|notruf",
    titles=spaced_table(
        "Dr.=Doktor, Prof.=Professor, Hr.=Herr, Hrn.=Herrn, Fr.=Frau, Frl.=Fräulein, St.=Sankt, Dipl.=Diplom, "
        "Ing.=Ingenieur, Mr.=Mister, Mrs.=Missis, Ms.=Miss, z.B. zB=zum Beispiel, d.h.=das heißt, "
        "bzw.=beziehungsweise, ca.=circa, vgl.=vergleiche, ggf.=gegebenenfalls, inkl.=inklusive, "
        "exkl.=exklusive, zzgl.=zuzüglich, evtl.=eventuell, bspw.=beispielsweise, bzgl.=bezüglich, "
        "u.a.=unter anderem, v.a.=vor allem, z.T.=zum Teil, i.d.R.=in der Regel, u.U.=unter Umständen, "
        "mind.=mindestens, gem.=gemäß, lt.=laut, vs.=versus"
    ),
    before_numbers=table(
        "Nr.=Nummer, S.=Seite, Abs.=Absatz, Art.=Artikel, Abb.=Abbildung, Tab.=Tabelle, Kap.=Kapitel, Bd.=Band, "
        "Tel.=Telefon, max.=maximal, geb.=geboren, gest.=gestorben, rd.=rund"
    ),
    abbreviations=spaced_table(
        "usw.=und so weiter, etc.=et cetera, u.v.m.=und vieles mehr, u.Ä. u.ä.=und Ähnliches, "
        "o.Ä. o.ä.=oder Ähnliches, z.Z. z.Zt.=zurzeit, s.o.=siehe oben, s.u.=siehe unten, "
        "v.Chr.=vor Christus, n.Chr.=nach Christus, Jh. Jhd.=Jahrhundert, Str.=Straße, "
        "Hbf. Hbf=Hauptbahnhof, MwSt. MwSt=Mehrwertsteuer, Mio.=Millionen, Mrd.=Milliarden"
    ),
    openers=(
        "der die das den dem ein eine einen dies diese dieser dieses ich du er sie es wir ihr man mein "
        "meine sein seine was wer wie wo wann warum und aber oder doch dann danach da dort hier so auch nun"
        " jetzt wenn als im in am an auf bei mit nach für von vor zu bitte nicht heute deshalb außerdem"
    ),
)
