"""Bulgarian."""

from tts_cli.text.spelling.rules import table
from tts_cli.text.spelling.shared.language import Language

LANGUAGE = Language(
    code="bg",
    words=table("comma=цяло и, point=точка, to=до, and=и, cents=и, →=към, &=и"),
    signs=table("+=плюс, −=минус, ×=по, ÷=делено на, ==е равно на"),
    masculine="cardinal-masculine",
    feminine_nouns=r"\w+[иъ]|година|минута|секунда|стотинка",
    currencies=table("лв. лв BGN=лев/лева+стотинка/стотинки"),
    full_date="{day} {month} {year} година",
    ordinal_days=31,
    after_years=r"година|г\.",
    ordinal_endings=table(
        "ви ри ти ми=ordinal-masculine, ва ра та ма=ordinal-feminine, во ро то мо=ordinal-neuter"
    ),
    leading="ул бул проф д-р св гр т.е напр",
    shortened="лв стр хил млн млрд др",
)
