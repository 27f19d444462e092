"""Czech."""

from tts_cli.text.spelling.grammar.slavic import Slavic
from tts_cli.text.spelling.rules import table
from tts_cli.text.spelling.shared.table import spaced_table

LANGUAGE = Slavic(
    code="cs",
    words=table("point=tečka, to=až, and=a, per=za, over=lomeno, →=šipka, &=a, §=paragraf"),
    signs=table(
        "+=plus, −=mínus, ×=krát, ÷=děleno, <=je menší než, >=je větší než, ²=na druhou, ³=na třetí, "
        "√=odmocnina z, ==rovná se"
    ),
    neuter_nouns=r"\w+o",
    plurals="one few other many",
    currencies=table("Kč CZK=koruna/koruny/korun/koruny+haléř/haléře/haléřů/haléře"),
    day_form="masculine-genitive",
    before_times="v ve od do",
    has_dotted_numbers=True,
    titles=spaced_table("např.=například, tj.=to jest, tzn.=to znamená"),
    abbreviations=spaced_table("atd.=a tak dále, apod.=a podobně"),
    leading="sv ul prof doc ing mgr mudr judr bc tzv nám resp popř",
    shortened="str čp tis mil mld hod min kap obr odst",
    in_time="v ve na po",
    feminine_by_case={"nominative": r"\w+a", "two": r"(?:korun|hodin|minut|sekund|tun|osob|knih|žen|stran)y"},
    ordinals=(
        "první druhý třetí čtvrtý pátý šestý sedmý osmý devátý desátý jedenáctý dvanáctý třináctý "
        "čtrnáctý patnáctý šestnáctý sedmnáctý osmnáctý devatenáctý dvacátý třicátý čtyřicátý "
        "padesátý šedesátý sedmdesátý osmdesátý devadesátý stý"
    ),
    declensions=table("ý=ý ého ému ým ém á é é ou é é ých, í=í ího ímu ím ím í í í í í í ích"),
    declines_tens=True,
    part_forms="",
)
