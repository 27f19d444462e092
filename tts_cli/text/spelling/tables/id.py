"""Indonesian."""

from tts_cli.text.spelling.rules import table
from tts_cli.text.spelling.shared.language import Language

LANGUAGE = Language(
    code="id",
    words=table("point=titik, to=sampai, and=dan, over=per, →=ke, &=dan"),
    signs=table("+=tambah, −=kurang, ×=kali, ÷=dibagi, ==sama dengan"),
    whole_decimals=0,
    currencies=table("Rp Rp. IDR=rupiah+sen"),
    before_times="pukul jam",
    leading="jl bpk sdr prof ir drs hj yth",
    shortened="dll dsb dst no hlm",
)
