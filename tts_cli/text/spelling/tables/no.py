"""Norwegian."""

from tts_cli.text.spelling.rules import table
from tts_cli.text.spelling.shared.language import Language
from tts_cli.text.spelling.shared.table import spaced_table

LANGUAGE = Language(
    code="no",
    words=table("point=punktum, to=til, and=og, →=til, &=og"),
    signs=table("+=pluss, −=minus, ×=ganger, ÷=delt på, ==er lik"),
    neuter_nouns=r"\w*(?:år|gram|barn|hus|minutt|sekund|tonn)",
    currencies=table("kr. kr NOK=krone/kroner+øre"),
    before_times="kl klokka klokken",
    has_dotted_numbers=True,
    titles=spaced_table("f.eks.=for eksempel, bl.a.=blant annet, dvs.=det vil si, ca.=cirka"),
    before_numbers=table("kl.=klokka, nr.=nummer"),
    abbreviations=spaced_table("osv.=og så videre"),
    leading="kl prof jf evt pga inkl",
)
