"""Names of months, days, units and currencies, and the layout of a date, from Unicode's CLDR through Babel."""

import re
from collections.abc import Callable
from decimal import Decimal
from functools import cache
from typing import TYPE_CHECKING, Literal

from tts_cli.text.spelling.rules import table
from tts_cli.text.spelling.shared.nouns import NUMBER_GOES_HERE, Noun

if TYPE_CHECKING:
    from babel import Locale

UNITS = table(
    "%=concentr-percent, ‰=concentr-permille, °C ºC °c ℃=temperature-celsius, "
    "°F ºF ℉=temperature-fahrenheit, °=angle-degree, kg Kg=mass-kilogram, g=mass-gram, mg=mass-milligram, "
    "µg μg=mass-microgram, t=mass-tonne, lb lbs=mass-pound, oz=mass-ounce, km Km=length-kilometer, "
    "m=length-meter, dm=length-decimeter, cm=length-centimeter, mm=length-millimeter, "
    "µm μm=length-micrometer, nm=length-nanometer, ft=length-foot, yd=length-yard, gal=volume-gallon, "
    "km² km2=area-square-kilometer, m² m2=area-square-meter, cm² cm2=area-square-centimeter, "
    "ha=area-hectare, km³=volume-cubic-kilometer, m³ m3=volume-cubic-meter, cm³ cm3=volume-cubic-centimeter, "
    "l L=volume-liter, hl=volume-hectoliter, dl dL=volume-deciliter, cl cL=volume-centiliter, "
    "ml mL=volume-milliliter, km/h km/hr kph=speed-kilometer-per-hour, m/s=speed-meter-per-second, "
    "mph=speed-mile-per-hour, kn=speed-knot, m/s²=acceleration-meter-per-square-second, h hr=duration-hour, "
    "min=duration-minute, s sec=duration-second, ms=duration-millisecond, µs μs=duration-microsecond, "
    "ns=duration-nanosecond, Hz=frequency-hertz, kHz=frequency-kilohertz, MHz Mhz=frequency-megahertz, "
    "GHz Ghz=frequency-gigahertz, kB KB=digital-kilobyte, MB=digital-megabyte, GB gb=digital-gigabyte, "
    "TB=digital-terabyte, kbit=digital-kilobit, Mbit=digital-megabit, Gbit=digital-gigabit, W=power-watt, "
    "mW=power-milliwatt, kW kw=power-kilowatt, MW=power-megawatt, GW=power-gigawatt, "
    "kWh kwh=energy-kilowatt-hour, kcal=energy-kilocalorie, kJ=energy-kilojoule, V=electric-volt, "
    "mA=electric-milliampere, Ω=electric-ohm, Pa=pressure-pascal, hPa=pressure-hectopascal, "
    "kPa=pressure-kilopascal, mbar=pressure-millibar, mmHg=pressure-millimeter-ofhg, "
    "atm=pressure-atmosphere, ppm=concentr-part-per-1e6, lx=light-lux, lm=light-lumen, px=graphics-pixel"
)
# CLDR lacks these. Each is a unit that it has, with one word put for another.
DERIVED = {
    "mV": ("mW", "W", "V"),
    "kV": ("kW", "W", "V"),
    "Wh": ("kWh", "kW", "W"),
    "MWh": ("kWh", "kW", "MW"),
    "GWh": ("kWh", "kW", "GW"),
}
CURRENCY_SIGNS = table(
    "$ US$=USD, €=EUR, £=GBP, ¥=JPY, ₹=INR, ₩=KRW, ₽=RUB, ₺=TRY, ₴=UAH, ₫=VND, ₪=ILS, ฿=THB, ₸=KZT, ₾=GEL, "
    "֏=AMD, ৳=BDT, ₦=NGN, ₱=PHP, R$=BRL, HK$=HKD, NT$=TWD, A$=AUD, C$=CAD"
)
NOT_CURRENCIES = frozenset("ALL AMD BAM BOB COP CUP GEL MAD MOP PEN PHP SOS TOP TRY SDG SRD MDL CVE".split())
COUNTS = tuple(map(Decimal, "1 2 3 5 11 20 100 0 1.5".split()))  # one for each plural form of any language
SCALES = 10**3, 10**6, 10**9, 10**12
FIGURES = r"\d+(?:[.,]\d+)?"
DATE_FIELDS = {"d": "{day}", "M": "{month}", "L": "{month}", "y": "{year}", "G": ""}


@cache
def _locale(code: str) -> "Locale":
    from babel import Locale, localedata

    return Locale(code if localedata.exists(code) else "root")


def plural(code: str, count: Decimal) -> str:
    """The name of the form that a noun takes after this number, such as "one" or "few"."""
    return _locale(code).plural_form(count)


def has_decimal_comma(code: str) -> bool:
    return _locale(code).number_symbols["latn"]["decimal"] == ","


@cache
def months(code: str, width: Literal["wide", "abbreviated"] = "wide") -> list[str]:
    names = _locale(code).months["format"][width]
    return [names[number] for number in range(1, 13)]


@cache
def weekdays(code: str) -> dict[str, str]:
    """By their abbreviations, in lower case and with no point."""
    names = _locale(code).days["format"]
    return {names["abbreviated"][day].lower().rstrip("."): names["wide"][day] for day in range(7)}


@cache
def date_layout(code: str, has_year: bool) -> str:
    """With {day}, {month} and {year}, and without the punctuation and the abbreviations."""
    locale = _locale(code)
    pattern = (locale.date_formats["long"] if has_year else locale.datetime_skeletons["MMMMd"]).pattern
    pattern = re.sub(r"'\w'\.|[.,]", "", pattern)
    layout = re.sub(r"'(.*?)'|([dMLyG])\2*", lambda m: m[1] or DATE_FIELDS[m[2]], pattern)
    return " ".join(layout.split())


def has_ordinal_days(code: str) -> bool:
    return "d." in _locale(code).date_formats["long"].pattern


def _noun(code: str, written: Callable[[Decimal], str]) -> Noun:
    forms = dict[str, str]()
    for count in COUNTS:
        form = re.sub(
            FIGURES, NUMBER_GOES_HERE, " ".join(written(count).replace("\u200f", "").split()), count=1
        )
        forms.setdefault(plural(code, count), form)
    return Noun({"other": forms.get("many", "")} | forms)


@cache
def unit(code: str, name: str) -> Noun:
    from babel.units import format_unit

    return _noun(code, lambda count: format_unit(count, name, locale=_locale(code)))


@cache
def unit_symbols(code: str) -> dict[str, str]:
    """The language's own symbols in Greek or Cyrillic letters, and their units. One letter alone may be a word."""
    from babel.units import format_unit

    short = {format_unit(2, name, "short", locale=_locale(code)): name for name in UNITS.values()}
    found = (
        (re.fullmatch(r"2\s([Ά-ӿ]{1,4}(?:/[Ά-ӿ]+|[²³]|[Ά-ӿ]))\.?", text), name)
        for text, name in short.items()
    )
    return {symbol[1]: name for symbol, name in found if symbol}


@cache
def per(code: str) -> str:
    """The word between the two units of a rate."""
    from babel.units import format_compound_unit

    rate = format_compound_unit(1, "mass-gram", denominator_unit="length-meter", locale=_locale(code))
    parts = str(rate).split()
    is_between = len(parts) == 4 and parts[3][:2] == unit(code, "length-meter").name()[:2]
    return parts[2] if is_between else "/"


@cache
def scales(code: str) -> dict[str, Noun]:
    """Thousand, million and so on, by each way of writing them. A shorter one might be a unit."""
    from babel.numbers import format_compact_decimal

    def scale(size: int, length: Literal["short", "long"]) -> Noun:
        locale = _locale(code)
        return _noun(
            code,
            lambda n: format_compact_decimal(n * size, format_type=length, locale=locale, fraction_digits=1),
        )

    found = dict[str, Noun]()
    for size in SCALES:
        noun = scale(size, "long")
        names = {*map(noun.name, noun.forms), scale(size, "short").name("other")}
        found |= {name.lower(): noun for name in names if len(name.rstrip(".")) > 2}
    return found


@cache
def currency_signs(code: str) -> dict[str, str]:
    """ISO 4217 codes by their signs, with the one of the language's own country, such as "kr" or "zł"."""
    from babel.core import get_global
    from babel.numbers import get_territory_currencies

    country = get_global("likely_subtags").get(code, "").rpartition("_")[2]
    symbols = _locale(code).currency_symbols
    own = {symbols.get(each, each).strip(".\u200f"): each for each in get_territory_currencies(country)}
    return own | CURRENCY_SIGNS


@cache
def currency(code: str, symbol: str) -> Noun | None:
    """For a sign, or an ISO 4217 code that is in use."""
    from babel.numbers import get_currency_name

    iso_code = currency_signs(code).get(symbol)
    if not iso_code and (symbol in NOT_CURRENCIES or symbol not in _currencies_in_use()):
        return None
    return _noun(code, lambda count: f"{count} {get_currency_name(iso_code or symbol, count, _locale(code))}")


@cache
def _currencies_in_use() -> frozenset[str]:
    from babel.core import get_global

    histories = get_global("territory_currencies").values()
    return frozenset(
        code for history in histories for code, _, end, is_tender in history if is_tender and not end
    )
