"""English amounts: money, measures, angles, fractions, ranges and plain numbers."""

import re

from tts_cli.text.spelling.english.dates import BEFORE_SECONDS, YEAR, pluralised, year
from tts_cli.text.spelling.english.units import CURRENCIES, DIVISOR, UNIT, unit_name
from tts_cli.text.spelling.numbers import VULGAR, digits, fraction_parts, whole, words
from tts_cli.text.spelling.rules import (
    MINUS,
    START,
    TAKEN,
    Match,
    Pattern,
    Rule,
    after,
    any_of,
    before,
    phrase,
    table,
    word_before,
)

END = r"(?![^\W⁰¹²³⁴-⁹ⁿ]|[.,]\d)"  # a power may follow
NUMBER = r"(?:(?:[1-9]\d{0,2}(?:,\d{3})+|\d+)(?:\.\d+)?|(?<!\.)\.\d+)"
RANGE = rf"(?P<first>{NUMBER})(?:(?:-| ?– ?)[$£€]?(?P<second>{NUMBER}))?"
SCALES = table(
    "k K thousand=thousand, m M mn million=million, b B bn billion=billion, T tn trillion=trillion"
)
SCALE = rf"(?:(?: (?=[a-z]{{2}}))?(?P<scale>{any_of(SCALES)})\b)?"
SYMBOL = rf"(?P<symbol>{any_of(CURRENCIES)})"
OWN_POINT = r"(?:(?<=[a-z])\.(?=[,;]| [a-z]))?"  # of a symbol, where the sentence goes on
MEASURED = rf"[ -]?(?P<unit>{UNIT})(?![\w'’]|(?<=[A-Za-z])-[A-Za-z]|\.\w){OWN_POINT}"
FRACTION = rf"(?:(?P<integer>\d{{1,3}})(?:[ -]|(?={VULGAR})))?(?P<fraction>\d{{1,3}}[/⁄]\d{{1,4}}|{VULGAR})"
ARC = rf"(\d{{1,3}})[°º] ?({NUMBER})['′’](?: ?({NUMBER})(?:[\"″”]|''))?"
COMPASS = table(
    "N=north, S=south, E=east, W=west, NE=northeast, NW=northwest, SE=southeast, SW=southwest, "
    "NNE=north-northeast, ENE=east-northeast, ESE=east-southeast, SSE=south-southeast, "
    "SSW=south-southwest, WSW=west-southwest, WNW=west-northwest, NNW=north-northwest"
)
PARTS = {2: "half", 4: "quarter", 100: "hundredth", 1000: "thousandth"}
COUNTED = re.compile(r" (people|men|women|children|feet|(?!(?:was|is|has|as|his|this|its)\b)[a-z]+s)\b")
HOW_MANY = frozenset(
    "two three four five six seven eight nine ten all both some many few several no more rolled rolls scored "
    "pocket straight perfect".split()
)
TIMED = re.compile(
    r" (?:timeout|timer|delay|interval|ago|left|later|clips?|videos?|ads?|pauses?|breaks?|each|per)\b"
)
BEFORE_TIMES = BEFORE_SECONDS | frozenset("of to at about around is was just lasts lasted over than".split())
HIGHEST_CARD = 13


def number(text: str) -> str:
    integer, _, fraction = text.partition(".")
    return phrase(integer and whole(integer, "en"), fraction and f"point {digits(fraction, 'en')}")


def _range(match: Match) -> str:
    return phrase(number(match["first"]), match["second"] and f"to {number(match['second'])}")


def _describes(match: Match) -> bool:
    """As in "a 5 kg bag", where the unit is singular."""
    return word_before(match).lower() in ("a", "an") and bool(re.match(" [a-z]", after(match)))


def _money(match: Match) -> str:
    one, many, cent, cents = CURRENCIES[match["symbol"]].split("/")
    integer, _, fraction = match["first"].partition(".")
    unit = one if _describes(match) else many
    if match["scale"] or match["second"] or len(fraction) > 2 or (fraction and not cent):
        return phrase(_range(match), SCALES.get(match["scale"]), unit)
    units = int(integer.replace(",", "")[:20] or 0)
    small = int(fraction.ljust(2, "0"))
    parts = []
    if units or not small:
        parts.append(f"{number(integer or '0')} {one if units == 1 else unit}")
    if small:
        parts.append(f"{words(small, 'en')} {cent if small == 1 else cents}")
    return " and ".join(parts)


def _is_name(match: Match) -> bool:
    """The letter is no unit in "seat 12W", "GPT-4V" or "two 747s"."""
    labelled = re.search(r"[A-Z]\w*-$|(?i:seat|gate|row|apt) $", before(match))
    return bool((labelled and re.fullmatch(r"\d+[A-Za-z]", match[0])) or re.fullmatch(r"7\d7s", match[0]))


def _measure(match: Match) -> str | None:
    if _is_name(match):
        return None
    single = (match["first"] == "1" and not match["second"] and not match["scale"]) or _describes(match)
    return phrase(_range(match), match["scale"], unit_name(match["unit"], single))


def _plural(match: Match) -> str | None:
    """Such as "three 6s". Where nothing shows a small number to be seconds, its letter stays a letter."""
    previous = word_before(match).lower()
    if TIMED.match(after(match)):
        return None
    is_listed = re.match(r",? (?:and |or )\d\d?['’]?s\b", after(match)) or re.search(
        r"\ds,? (?:and|or) $", before(match)
    )
    is_counted = previous in HOW_MANY or re.search(
        r"(?i)\b(?:(?:pair|row|set|string|lot)s? of|count\w* by) $", before(match)
    )
    is_timed = any(word in BEFORE_SECONDS for word in before(match).lower().split()[-3:])
    if is_listed and is_timed:
        return None
    if is_counted or is_listed or not match[0].isalnum():
        return pluralised(number(match[1]))
    if previous and previous not in BEFORE_TIMES and int(match[1]) <= HIGHEST_CARD and not _describes(match):
        return f"{number(match[1])} s"
    return None


def _inches(match: Match) -> str:
    return phrase(number(match[1]), "inch" if match[1] == "1" or _describes(match) else "inches")


def _amps(match: Match) -> str:
    return phrase(number(match[1]), "amp" if match[1] == "1" or _describes(match) else "amps")


def _spaced_range(match: Match) -> str | None:
    return " to " if int(match[1]) > int(re.findall(r"\d+", before(match))[-1]) else None


def _arc(match: Match) -> str:
    parts = zip(match.groups(), ("degree", "minute", "second"), strict=True)
    counts = [(count.lstrip("0") or "0", unit) for count, unit in parts if count]
    return " ".join(f"{number(count)} {unit if count == '1' else unit + 's'}" for count, unit in counts)


def _direction(match: Match) -> str | None:
    of_wind = re.search(r"(?i)\bwinds?\b:?(?: is| from| the| out| of)* $", before(match))
    of_place = re.search(r"\d(?:°|['′’\"″”]| ?mph| km/h| miles| km) ?$", before(match))
    return COMPASS[match[0]] if of_wind or of_place else None


def _fraction(match: Match) -> str | None:
    top, bottom = map(int, fraction_parts(match["fraction"]))
    integer = match["integer"]
    unit = match["unit"]
    if not 0 < top < bottom or (top > 1 and bottom > 10 and bottom not in (12, 16, 20, 32, 64, 100, 1000)):
        return None
    part = PARTS.get(bottom) or words(bottom, "en", "ordinal")
    said = f"{words(top, 'en')} {part}s" if top > 1 else f"one {part}"
    if integer:
        said = f"{number(integer)} and {re.sub('^one (?![e])', 'a ', said)}"
    return phrase(said, unit and unit_name(unit, not integer))


def _slash(match: Match) -> str:
    """Between numbers that make no common fraction: a score, a blood pressure, a pair."""
    top, bottom = match.groups()
    if match[0] in ("24/7", "9/11", "50/50", "20/20"):
        return f"{number(top)} {number(bottom)}"
    is_reckoned = before(match).endswith(TAKEN) or after(match).startswith(TAKEN)
    is_score = not is_reckoned and float(top.replace(",", "")) <= float(bottom.replace(",", ""))
    return f"{number(top)} {'out of' if is_score else 'over'} {number(bottom)}"


def _plain(match: Match) -> str:
    """Four digits are a year, unless they count something ."""
    dated = word_before(match).lower() in ("in", "since")
    if re.fullmatch(YEAR, match[0]) and (dated or not COUNTED.match(after(match))):
        return year(match[0])
    return number(match[0])


def _scientific(match: Match) -> str:
    sign = "minus" if match[2] == "-" else None
    return phrase(number(match[1]), "times ten to the power of", sign, words(match[3], "en"))


def _scaled(match: Match) -> str | None:
    """In "Kokoro-82M" it is a letter."""
    return None if re.search(r"\w-$", before(match)) else f"{number(match[1])} {SCALES[match[2]]}"


BY = Pattern(
    r"(?<=\d) ?x ?(?=\d)(?<!\b0x)", lambda m: " times " if "=" in before(m) + after(m) else " by ", "x"
)
AMOUNTS: list[Rule] = [
    Pattern(r"(?:(?<=\d[%°])|(?<=\d°[CF])|(?<=\d[kKM])) ?[-–] ?(?=[$£€]?\d)", " to ", "[-–]"),
    Pattern(rf"{START}({NUMBER}) A(?=[.,;)]|$| (?:at|and|of|on|from|current|fuse)\b)", _amps, r"\d A"),
    Pattern(rf"{MINUS}(?=[$£€]?\.?\d)", "minus ", "[-−–]"),
    Pattern(rf"(?<!\w)#(?=[\d{TAKEN}])", "number ", "#"),
    Pattern(rf"(?<![A-Za-z])(?:{any_of(COMPASS)})\b", _direction, r"[NSEW]\b"),
    Pattern(rf"(?<=[\d ]){DIVISOR}(?!\w)", lambda m: unit_name(m[0], True), "/"),
    Pattern(rf"(?<!\w){SYMBOL} ?{RANGE}{SCALE}{END}", _money, any_of(CURRENCIES)),
    Pattern(rf"{START}{RANGE}{SCALE} ?{SYMBOL}(?![\w$])", _money, any_of(CURRENCIES)),
    Pattern(r"(?<=\d) - (?=(\d{1,9}))", _spaced_range, " - "),
    Pattern(rf"{START}{ARC}", _arc, "[°º]"),
    Pattern(
        r"""(?<!\w)(\d)['′’] ?(1[01]|\d)(?:["″”]|'')""",
        lambda m: f"{number(m[1])} foot {number(m[2])}",
        "['′’]",
    ),
    Pattern(rf"{START}{FRACTION}(?:{MEASURED}|(?:st|nd|rd|th)s?\b|{END}(?!/))", _fraction, f"[/⁄]|{VULGAR}"),
    Pattern(rf"{START}({NUMBER})/({NUMBER}){END}(?!/)", _slash, "/"),
    Pattern(rf"{START}(10|100|1,?000)s(?= of\b)", lambda m: number(m[1]).split()[-1] + "s", "0s of"),
    Pattern(rf"{START}(?<![-–])(\d\d?)['’]?s\b", _plural, r"\d['’]?s"),
    Pattern(rf"{START}({NUMBER}) ?in\.(?= [a-z])", _inches, r"in\."),
    Pattern(rf"{START}{RANGE}(?: (?P<scale>thousand|million|billion))?{MEASURED}", _measure, r"\d"),
    Pattern(
        rf"{START}([1-9]\d{{0,2}}(?:,\d{{3}}){{0,3}}|[1-9]\d{{3,8}}|0)(?i:st|nd|rd|th)\b",
        lambda m: words(m[1].replace(",", ""), "en", "ordinal"),
        r"(?i)\d[snrt]",
    ),
    Pattern(rf"{START}({NUMBER})(k|M|bn)\b", _scaled, r"\d[kMb]"),
    Pattern(
        rf"{START}(?<![{TAKEN}+])(?<!\+ )({NUMBER})x\b(?! ?[-+^{TAKEN}])",
        lambda m: f"{number(m[1])} times",
        r"\dx",
    ),
    Pattern(rf"{START}(\d(?:\.\d+)?)[eE]([-+]?)0?(\d\d?){END}", _scientific, r"\d[eE]"),
]
PLAIN: list[Rule] = [
    Pattern(rf"{START}(?P<first>{NUMBER})(?:-| ?– ?|:(?=\d\d?\b))(?P<second>{NUMBER}){END}", _range, "[-–:]"),
    Pattern(rf"(?<!\w)(?<!\d\.){NUMBER}{END}", _plain, r"\d"),
]
