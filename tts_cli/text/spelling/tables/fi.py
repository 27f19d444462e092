"""Finnish."""

from tts_cli.text.spelling.rules import table
from tts_cli.text.spelling.shared.language import Language
from tts_cli.text.spelling.shared.table import spaced_table

LANGUAGE = Language(
    code="fi",
    words=table("point=piste, and=ja, per=per, →=nuoli, &=ja"),
    signs=table("+=plus, −=miinus, ×=kertaa, ÷=jaettuna, ==on"),
    currencies=table("€ EUR=euro/euroa+sentti/senttiä"),
    before_times="klo kello",
    ordinal_form="ordinal",
    has_dotted_numbers=True,
    titles=spaced_table("esim.=esimerkiksi, mm.=muun muassa"),
    before_numbers=table("klo=kello, nro=numero, n.=noin"),
    abbreviations=spaced_table("jne.=ja niin edelleen, ym.=ynnä muuta"),
    leading="ns prof ks vrt",
)
