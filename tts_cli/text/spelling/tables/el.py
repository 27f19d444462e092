"""Greek."""

from tts_cli.text.spelling.rules import table
from tts_cli.text.spelling.shared.language import Language
from tts_cli.text.spelling.shared.table import spaced_table

LANGUAGE = Language(
    code="el",
    words=table("point=τελεία, to=έως, and=και, cents=και, →=προς, &=και"),
    signs=table("+=συν, −=πλην, ×=επί, ÷=διά, ==ίσον"),
    feminine_nouns=r"\w+(?:η|ή|ες|ές|εις)|ώρα|μέρα|ημέρα|εβδομάδα|φορά",
    currencies=table("€ EUR=ευρώ+λεπτό/λεπτά"),
    ordinal_endings=table("ος=ordinal-masculine, η=ordinal-feminine, ο=ordinal-neuter"),
    hour_form="cardinal-feminine",
    clock="{h} και {m}",
    pads_minutes=False,
    titles=spaced_table("π.χ.=παραδείγματος χάριν, δηλ.=δηλαδή"),
    abbreviations=spaced_table("π.Χ.=προ Χριστού, μ.Χ.=μετά Χριστόν, κ.λπ. κλπ.=και λοιπά"),
    leading="κ κα δρ αγ οδ βλ σελ καθ",
)
