"""Danish."""

from tts_cli.text.spelling.rules import table
from tts_cli.text.spelling.shared.language import Language
from tts_cli.text.spelling.shared.table import spaced_table

LANGUAGE = Language(
    code="da",
    words=table("point=punktum, to=til, and=og, →=til, &=og"),
    signs=table("+=plus, −=minus, ×=gange, ÷=divideret med, ==er lig med"),
    masculine="cardinal-common",
    neuter_nouns=r"\w*(?:år|gram|barn|hus|minut|sekund|ton)",
    before_years="år i siden fra",
    in_hundreds=" hundrede ",
    currencies=table("kr. kr DKK=krone/kroner+øre"),
    before_times="kl klokken",
    ordinal_form="ordinal-common",
    has_dotted_numbers=True,
    titles=spaced_table("f.eks.=for eksempel, bl.a.=blandt andet, dvs.=det vil sige, ca.=cirka"),
    before_numbers=table("kl.=klokken, nr.=nummer"),
    abbreviations=spaced_table("osv.=og så videre"),
    leading="kl hr fru prof skt jf evt pga inkl",
)
