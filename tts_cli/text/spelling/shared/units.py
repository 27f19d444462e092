"""The names of a language's units and currencies, from its table and then from CLDR."""

from functools import cache

from tts_cli.text.spelling.shared import cldr
from tts_cli.text.spelling.shared.language import Language
from tts_cli.text.spelling.shared.nouns import Noun, without_number

DECIBEL = "dB"  # CLDR has no name for it


@cache
def unit_symbols(language: Language) -> dict[str, str]:
    """Each that the language can name, with CLDR's name for it if there is one."""
    lacking = {symbol: symbol for symbol in (*cldr.DERIVED, DECIBEL)}
    if DECIBEL not in language.unit_names:
        del lacking[DECIBEL]
    return cldr.UNITS | lacking | cldr.unit_symbols(language.code) | language.units


@cache
def unit(language: Language, symbol: str) -> Noun:
    """Also for a rate, such as "mg/l"."""
    name = unit_symbols(language).get(symbol)
    if not name:
        top, bottom = symbol.split("/", 1)
        return unit(language, top).changed(lambda form: f"{form} {per_unit(language, bottom)}")
    if name in language.unit_names:
        return language.noun(language.unit_names[name])
    if name in cldr.DERIVED:
        return _derived(*(unit(language, each) for each in cldr.DERIVED[name]))
    return cldr.unit(language.code, name).changed(lambda form: form.replace("/", f" {language.word('per')} "))


def per_unit(language: Language, symbol: str) -> str:
    return f"{language.word('per')} {unit(language, symbol).name()}"


def _derived(like: Noun, old: Noun, new: Noun) -> Noun:
    """A unit that CLDR has, with one word put for another."""
    forms = {}
    for category, form in like.forms.items():
        changed = form.lower()
        known = category if old.name(category).lower() in changed else "one"
        changed = changed.replace(old.name(known).lower(), new.name(known).lower())
        forms[category] = changed.title() if without_number(form).istitle() else changed
    return Noun(forms)


@cache
def currency_signs(language: Language) -> frozenset[str]:
    return frozenset({*language.currencies, *cldr.currency_signs(language.code)})


def currency(language: Language, symbol: str) -> tuple[Noun | None, Noun | None]:
    """Its name, and that of a hundredth of it."""
    if symbol not in language.currencies:
        return cldr.currency(language.code, symbol), None
    name, _, hundredth = language.currencies[symbol].partition("+")
    return language.noun(name), language.noun(hundredth) if hundredth else None


@cache
def scales(language: Language) -> dict[str, Noun]:
    """By their written forms, in lower case."""
    own = {name.lower(): language.noun(forms) for name, forms in language.scales.items()}
    return own or cldr.scales(language.code)
