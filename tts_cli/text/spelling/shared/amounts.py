"""Money, measures, fractions and plain numbers, each agreeing with its noun."""

import re

from tts_cli.text.spelling.maths import vocabulary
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
    final_stop,
    phrase,
)
from tts_cli.text.spelling.shared import units
from tts_cli.text.spelling.shared.language import YEAR, Language
from tts_cli.text.spelling.shared.nouns import NUMBER_GOES_HERE, Noun

END = r"(?![^\W⁰¹²³⁴-⁹ⁿ]|[.,]\d)"  # a power may follow
DASH = r"(?:-| ?[–~] ?|—)"
DENOMINATOR = r"(?:\d{1,3}(?:\.000){1,3}|\d{1,6})"
FRACTION = rf"(?:(?P<integer>\d{{1,3}})(?: |(?={VULGAR})))?(?P<fraction>\d{{1,3}}[/⁄]{DENOMINATOR}|{VULGAR})"
OWN_POINT = r"(?:(?<=[^\W\d])\.(?=[,;]| [a-zà-ÿа-я]))?"  # of a symbol, where the sentence goes on
EIGHTHS = "125", "375", "625", "875"  # the steps of common thermometers


class Amounts:
    def __init__(self, language: Language) -> None:
        self.language = language
        self.code = language.code
        self.scales = units.scales(language)

    def _counted(self, match: Match, number: str, noun: Noun) -> str:
        """With the match's scale word, and the start of its range."""
        language = self.language
        if not match["scale"]:
            return language.counted(number, noun, match, match["first"])
        scale = self.scales[match["scale"].lower()]
        said = language.counted(number, scale, match, match["first"])
        return language.after_scale(noun, scale).replace(NUMBER_GOES_HERE, said)

    def money(self, match: Match) -> str | None:
        said = self._money(match)
        return said and said + final_stop(match)

    def _money(self, match: Match) -> str | None:
        language = self.language
        name, hundredth = units.currency(language, match["symbol"])
        if not name:
            return None
        integer, decimals = language.split(match["number"])
        if match["scale"] or match["first"] or len(decimals) > 2 or (int(decimals or 0) and not hundredth):
            return self._counted(match, match["number"], name)
        cents = str(int(decimals.ljust(2, "0")))
        said = self._counted(match, integer.replace(",", "." if language.has_decimal_comma else ","), name)
        if not hundredth or cents == "0":
            return said
        named = language.counted(cents, hundredth, match)
        if not integer.strip("0"):
            return named
        return phrase(
            said, language.word("cents"), named if language.names_cents else words(cents, self.code)
        )

    def measure(self, match: Match) -> str | None:
        number = match["number"]
        symbol = match["unit"]
        if re.match(self.language.not_units, match.string[match.start("unit") : match.end() + 20]):
            return None
        if len(symbol) == 1 and symbol.isalpha() and re.search(r"[A-Z]\w*-$", before(match)):
            return None  # a name, as in "B-29s"
        if self.language.has_decimal_comma and _is_sensor_reading(match):
            number = number.replace(".", ",")
        return self._counted(match, number, self._unit(symbol)) + final_stop(match)

    def _unit(self, symbol: str) -> Noun:
        return units.unit(self.language, symbol.replace(" ", ""))

    def leading_percent(self, match: Match) -> str:
        return self.language.counted(match["number"], self._unit("%"), match, match["first"])

    def scaled(self, match: Match) -> str | None:
        """With an abbreviation. One letter is more often a name, as in "4K"."""
        written = match["scale"]
        scale = self.scales[written.lower()]
        is_whole_word = written.lower() in (scale.name(category).lower() for category in scale.forms)
        if is_whole_word or (len(written) == 1 and not re.search(r"\dk$", match[0])):
            return None
        return self.language.counted(match["number"], scale, match, match["first"]) + final_stop(match)

    def arc(self, match: Match) -> str:
        named = zip(match.groups(), ("°", "min", "s"), strict=True)
        return " ".join(self.language.counted(str(int(n)), self._unit(unit), match) for n, unit in named if n)

    def fraction(self, match: Match) -> str:
        top, bottom = (int(part.replace(".", "")) for part in fraction_parts(match["fraction"]))
        unit = self._unit(match["unit"]) if match["unit"] else None
        return self.language.mixed_fraction(match["integer"], top, bottom, unit, match)

    def left_over(self, match: Match) -> str:
        """Digits in a word, or in a row of numbers that no rule knows."""
        comma = self.language.word("comma") if self.language.has_decimal_comma else ","
        signs = {".": self.language.word("point"), ",": comma}
        said = []
        for part in re.findall(r"\d+|.", match[0]):
            say = digits if len(part) > 4 else whole
            said.append(signs[part] if part in signs else say(part, self.code))
        return phrase(*said).replace(" ,", ",")

    def _slash(self, match: Match) -> str | None:
        """Between numbers that make no common fraction. Two years are a season."""
        over = self.language.words.get("over")
        is_infix = over and self.language.fraction == Language.fraction
        is_season = re.search(rf"\b{YEAR}$", before(match))
        is_in_a_row = re.search(r"/\d+$", before(match)) or re.match(r"\d+/", after(match))
        return f" {over} " if is_infix and not is_season and not is_in_a_row else None

    def rules(self) -> list[Rule]:
        language = self.language
        number = language.number_pattern
        end = language.word_end
        amount = rf"(?:(?P<first>{number}){DASH})?(?P<number>{number})"
        scale = rf" ?(?P<scale>{_in_any_case(self.scales)})(?:{end}|(?=\d))"
        signs = any_of(units.currency_signs(language))
        symbol = rf"(?P<symbol>{signs}|[A-Z]{{3}})"
        has_symbol = rf"{signs}|[A-Z]{{3}}"
        simple = rf"(?:[°º] [CF]|{any_of(units.unit_symbols(language))})"
        not_a_word = "" if language.suffix else r"(?!['’]|-\w)"
        unit = rf" ?(?P<unit>{simple}(?:/{simple})?){end}{not_a_word}(?!\.\w)"
        times = vocabulary(self.code).get("×")
        return [
            Pattern(rf"{MINUS}(?=[€$£%]?\d)", f"{language.word('negative')} ", "[-−–]"),
            language.pattern(
                rf"(?<=[\d €$£])/({simple}){end}",
                lambda m: f" {units.per_unit(language, m[1].replace(' ', ''))}",
                "/",
            ),
            language.pattern(
                rf"{START}{amount}(?:,[-–]+)?(?:{scale})? ?{symbol}{end}{not_a_word}(?!\$| ?\d+[,.]\d){OWN_POINT}",
                self.money,
                has_symbol,
            ),
            language.pattern(
                rf"(?<!\w)(?![A-Za-z][a-z]{{3}}|[Ѐ-ۿ]){symbol} ?{amount}(?:,[-–]+)?(?:{scale})?{END}",
                self.money,
                has_symbol,
            ),
            language.pattern(rf"(?<![\w%])(?<!\d )%{amount}{END}", self.leading_percent, r"%\d"),
            language.pattern(rf"{START}(\d{{1,3}})° ?(\d\d?)['′’](?: ?(\d\d?)(?:[\"″”]|''))?", self.arc, "°"),
            language.pattern(rf"{START}{FRACTION}(?:{unit}|{END}(?!/))", self.fraction, f"[/⁄]|{VULGAR}"),
            language.pattern(rf"{START}{amount}(?:{scale})?{unit}{OWN_POINT}", self.measure, r"\d"),
            language.pattern(rf"{START}{amount}{scale}(?!\d){OWN_POINT}", self.scaled, r"\d"),
            Pattern(r"(?<=\d)/(?=\d)", self._slash, "/"),
            Pattern(r"(?<=\d) ?x ?(?=\d)", lambda m: times and f" {times} ", "x"),
        ]

    def last_rules(self) -> list[Rule]:
        language = self.language
        number = language.number_pattern
        return [
            language.pattern(rf"(?<!\w)(?<!\d\.){number}{END}", lambda m: language.in_text(m[0], m), r"\d"),
            Pattern(r"\d+(?:[.,]\d+)*", self.left_over, r"\d"),
        ]


def _in_any_case(names: dict[str, Noun]) -> str:
    """Not (?i), under which "ı" and "İ" match an "i" that they do not fold to."""
    shapes = {shape for name in names for shape in (name, name.capitalize(), name.upper())}
    return any_of(shape for shape in shapes if shape.lower() in names)


def _is_sensor_reading(match: Match) -> bool:
    """Whether the point of "21.375 °C" is a decimal point, though it would mark thousands in "1.200 °C"."""
    found = re.fullmatch(r"(\d{1,3})\.(\d{3})", match["number"])
    if not found or match["scale"]:
        return False
    if match["unit"][0] not in "°º℃℉%V":
        return False
    is_negative = before(match).endswith(TAKEN)
    return is_negative or found[2] in EIGHTHS or (int(found[1]) > 5 and found[2][2] != "0")
