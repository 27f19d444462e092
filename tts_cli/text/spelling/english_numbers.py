"""English amounts: money, measures, fractions, ranges, codes and plain numbers."""

import re
import unicodedata

from tts_cli.text.spelling.english_dates import year
from tts_cli.text.spelling.numbers import digits, whole, words
from tts_cli.text.spelling.rules import END, MINUS, START, Match, Rule, any_of, numeric, table

NUMBER = r"(?:(?:[1-9]\d{0,2}(?:,\d{3})+|\d+)(?:\.\d+)?|(?<!\.)\.\d+)"
RANGE = rf"({NUMBER})(?:(?:-| ?– ?)({NUMBER}))?"
VULGAR = "¼-¾⅐-⅞"
CURRENCIES = table(  # one unit / several / one hundredth / several
    "$ US$ USD=dollar/dollars/cent/cents, £ GBP=pound/pounds/penny/pence, € EUR=euro/euros/cent/cents, "
    "¥ JPY=yen/yen//, ₹ INR=rupee/rupees/paisa/paise, ₩=won/won//, CHF=franc/francs/centime/centimes, "
    "C$ CA$ CAD=Canadian dollar/Canadian dollars/cent/cents, A$ AU$ AUD=Australian dollar/Australian dollars/cent/cents"
)
SCALES = table(
    "k K thousand=thousand, m M mn million=million, b B bn billion=billion, T tn trillion=trillion"
)
SCALE = rf"(?:(?: (?=[a-z]{{2}}))?(?P<scale>{any_of(SCALES)})\b)?"
SYMBOL = rf"(?P<symbol>{any_of(CURRENCIES)})"
UNITS = table(  # a ~ is where the plural's s goes
    "%=percent, ¢=cent~, °F ℉=degree~ Fahrenheit, °C ℃=degree~ Celsius, °=degree~, kg=kilogram~, g=gram~, "
    "mg=milligram~, µg μg mcg=microgram~, lb lbs=pound~, oz=ounce~, km=kilometer~, m=meter~, cm=centimeter~, "
    "mm=millimeter~, nm=nanometer~, mi=mile~, yd=yard~, ft=foot, m² m2=square meter~, km² km2=square kilometer~, "
    "m³=cubic meter~, L l=liter~, ml mL=milliliter~, gal=gallon~, tsp=teaspoon~, tbsp=tablespoon~, "
    "mph=mile~ per hour, km/h kph=kilometer~ per hour, m/s=meter~ per second, mpg=mile~ per gallon, "
    "rpm=revolution~ per minute, bpm=beat~ per minute, fps=frame~ per second, h hr hrs=hour~, min mins=minute~, "
    "s sec secs=second~, ms=millisecond~, µs μs=microsecond~, ns=nanosecond~, Hz=hertz, kHz=kilohertz, "
    "MHz=megahertz, GHz=gigahertz, kB KB=kilobyte~, MB=megabyte~, GB=gigabyte~, TB=terabyte~, "
    "kbps=kilobit~ per second, Mbps=megabit~ per second, Gbps=gigabit~ per second, MB/s=megabyte~ per second, "
    "GB/s=gigabyte~ per second, W=watt~, kW=kilowatt~, MW=megawatt~, kWh=kilowatt hour~, V=volt~, "
    "mAh=milliamp hour~, dB=decibel~, kcal=kilocalorie~, psi=pound~ per square inch, px=pixel~"
)
UNIT = rf" ?({any_of(UNITS)})(?![\w'’]|-\w|\.\w)"
PER = table(
    "h hr hour=hour, day=day, wk week=week, mo month=month, yr year=year, kg=kilogram, lb=pound, min=minute"
)
OPERATORS = {"*": "times", "x": "by", "×": "times", "+": "plus", "=": "equals", "^": "to the power of"}


def number(text: str) -> str:
    integer, _, fraction = text.partition(".")
    return " ".join(
        filter(None, (integer and whole(integer, "en"), fraction and f"point {digits(fraction, 'en')}"))
    )


def _range(first: str, second: str | None) -> str:
    return f"{number(first)} to {number(second)}" if second else number(first)


def _describes(match: Match) -> bool:
    """As in "a 5 kg bag", where the unit is singular."""
    after = match.string[match.end() :]
    return bool(re.search(r"(?i)\ban? $", match.string[: match.start()][-4:]) and re.match(" [a-z]", after))


def _money(match: Match) -> str:
    first, second, scale = match["first"], match["second"], match["scale"]
    one, many, cent, cents = CURRENCIES[match["symbol"]].split("/")
    integer, _, fraction = first.partition(".")
    units, small = int(integer.replace(",", "")[:20] or 0), int(fraction[:2].ljust(2, "0"))
    unit = one if _describes(match) else many
    if scale or second or len(fraction) > 2 or (fraction and not cent):
        return " ".join(filter(None, (_range(first, second), SCALES.get(scale), unit)))
    parts = [f"{number(integer or '0')} {one if units == 1 else unit}"] if units or not small else []
    return " and ".join(parts + [f"{words(small, 'en')} {cent if small == 1 else cents}"] * bool(small))


def _unit(name: str, single: bool) -> str:
    return UNITS[name].replace("~", "") if single else UNITS[name].replace("~", "s").replace("foot", "feet")


def _measure(match: Match) -> str:
    single = (match[1] == "1" and not match[2]) or _describes(match)
    return f"{_range(match[1], match[2])} {_unit(match[3], single)}"


def _fraction(integer: str | None, top: str, bottom: str, unit: str | None) -> str | None:
    if not 0 < int(top) < int(bottom) or (int(bottom) > 10 and int(bottom) not in (12, 16, 20, 32, 64, 100)):
        return None
    part = {2: "half", 4: "quarter", 100: "hundredth"}.get(int(bottom)) or words(bottom, "en", "ordinal")
    said = f"{words(top, 'en')} {part}{'s' * (int(top) > 1)}"
    if integer:
        said = f"{number(integer)} and {re.sub('^one (?![e])', 'a ', said)}"
    return f"{said} {_unit(unit, not integer)}" if unit else said


def _vulgar(match: Match) -> str | None:
    top, _, bottom = unicodedata.normalize("NFKC", match[2]).partition("⁄")
    return _fraction(match[1], top, bottom, match[3])


def _code(match: Match) -> str:
    return ", ".join(digits(group, "en") for group in re.findall(r"\d+", match[0]))


def _plain(match: Match) -> str:
    """Four digits are a year, unless they count something."""
    before, after = match.string[: match.start()][-12:], match.string[match.end() :]
    dated = re.search(r"(?i)\b(in|since|until|by|from|year|of|circa) $", before)
    counts = re.match(
        r" (people|men|women|children|feet|(?!(?:was|is|has|as|his|this|its)\b)[a-z]+s)\b", after
    )
    if re.fullmatch(r"1[1-9]\d\d|20\d\d", match[0]) and (
        not counts or (dated and dated[1].lower() in ("in", "since"))
    ):
        return year(match[0])
    return number(match[0])


def _version(match: Match) -> str:
    return "version " * bool(match[1]) + " point ".join(map(number, match[2].split(".")))


RULES = (
    numeric(rf"{MINUS}(?=[$£€]?\.?\d)", "minus "),
    numeric(r"(?<![\w~])~(?=[$£€]?\d)", "about "),
    numeric(r"(?<!\w)#(?=\d)", "number "),
    numeric(rf"(?<=\d)/({any_of(PER)})\b", lambda m: f" per {PER[m[1]]}"),
    numeric(rf"(?<!\w){SYMBOL} ?(?P<first>{NUMBER})(?:[-–][$£€]?(?P<second>{NUMBER}))?{SCALE}{END}", _money),
    numeric(rf"{START}(?P<first>{NUMBER})(?:[-–](?P<second>{NUMBER}))?{SCALE} ?{SYMBOL}(?![\w$])", _money),
    numeric(rf"{START}(?:1-)?(?:\(\d{{3}}\) ?|\d{{3}}[-.])\d{{3}}[-.]\d{{4}}{END}", _code),
    numeric(
        rf"{START}(?:\d{{3}}-\d{{3}}[1-9]|555-\d{{4}}|\d+(?:-\d+){{2,}}|(?<=\+)\d+(?:[ -]\d+){{2,}}){END}(?!-\d)",
        _code,
    ),
    numeric(
        r"(?i)(?:(?<=dial )|(?<=call )|(?<=extension )|(?<=code )|(?<=pin ))\d{3,}(?![\w-]|[.,]\d| \w+s\b)",
        _code,
    ),
    numeric(rf"{START}(v(?=\d+\.))?(\d+(?:\.\d+){{2,}}|(?<=v)\d+\.\d+){END}", _version),
    numeric(r"""(?<!\w)(\d)['′’] ?(1[01]|\d)(?:["″”]|'')""", lambda m: f"{number(m[1])} foot {number(m[2])}"),
    numeric(
        rf"{START}(?:(\d{{1,3}})[ -])?(\d\d?)[/⁄](\d{{1,3}})(?:{UNIT}|{END})",
        lambda m: _fraction(*m.groups()),
    ),
    Rule(rf"(?:{START}(\d{{1,3}}) ?)?([{VULGAR}])(?:{UNIT})?", _vulgar, f"[{VULGAR}]"),
    numeric(rf"{START}24/7{END}", "twenty-four seven"),
    numeric(r"(?<=\d) ?([*x×+=^]) ?(?=\d)(?<!\b0x)", lambda m: f" {OPERATORS[m[1]]} "),
    numeric(rf"{START}{RANGE}{UNIT}", _measure),
    numeric(
        rf"{START}([1-9]\d{{0,2}}(?:,\d{{3}}){{0,3}}|[1-9]\d{{3,8}})(?i:st|nd|rd|th)\b",
        lambda m: words(m[1].replace(",", ""), "en", "ordinal"),
    ),
    numeric(rf"{START}({NUMBER})(k|M|bn)\b", lambda m: f"{number(m[1])} {SCALES[m[2]]}"),
    numeric(rf"{START}({NUMBER})x\b", lambda m: f"{number(m[1])} times"),
    numeric(rf"{START}({NUMBER})(?:-| ?– ?|:(?=\d\b))({NUMBER}){END}", lambda m: _range(m[1], m[2])),
    numeric(rf"{START}{NUMBER}{END}", _plain),
)
