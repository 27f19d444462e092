"""German, French, Spanish, Italian, Portuguese and Dutch: numbers, money, percentages, times, ordinals."""

import re
from dataclasses import dataclass

from tts_cli.text.spelling.numbers import digits, whole, words
from tts_cli.text.spelling.rules import END, MINUS, START, Match, Rule, any_of, numeric, table

WHOLE = r"(?:[1-9]\d{0,2}(?:\.\d{3})+|[1-9]\d{0,2}(?:[ '’]\d{3})+(?!\d)|\d+)"
NUMBER = rf"{WHOLE}(?:,\d+|\.\d\d?(?!\d))?"
MONTHS = "Januar Jänner Februar März April Mai Juni Juli August September Oktober November Dezember".split()


@dataclass(frozen=True)
class Language:
    code: str
    signs: str  # the words for the decimal comma, minus and percent, joined by |
    money: str  # singular/plural
    counting: str  # the rule set for a number before a masculine noun
    before_cents: str
    of: str  # between a round million and its unit
    millions: str
    clock: str  # h is the hour and m the minutes; after the | comes the full hour

    def number(self, text: str, form: str = "numbering") -> str:
        match = re.fullmatch(rf"({WHOLE})(?:[,.](\d+))?", text)
        assert match
        if not match[2]:
            return whole(text, self.code, form)
        paired = self.code not in ("de", "nl") and len(match[2]) == 2
        fraction = whole(match[2], self.code) if paired else digits(match[2], self.code)
        return f"{whole(match[1], self.code)} {self.signs.split('|')[0]} {fraction}"

    def amount(self, number: str, scale: str | None, symbol: str) -> str:
        one, many = table(self.money)[symbol].split("/")
        feminine = symbol in ("£", "GBP") and self.code not in ("de", "nl")
        form = "cardinal-feminine" if feminine else self.counting
        if scale:
            form = "cardinal-feminine" if self.code == "de" else self.counting
            return f"{self.number(number, form)} {scale} {self._of(many)}"
        match = re.fullmatch(rf"({WHOLE})(?:[,.](\d\d?))?", number)
        if not match:
            return f"{self.number(number)} {many}"
        units, cents = int(re.sub(r"\D", "", match[1])), int((match[2] or "").ljust(2, "0"))
        single = units == 1 or (not units and self.code == "fr")
        unit = one if single else self._of(many) if units and not units % 10**6 else many
        said = f"{whole(match[1], self.code, form)} {unit}"
        return f"{said} {self.before_cents}{words(cents, self.code)}" if cents else said

    def _of(self, unit: str) -> str:
        return f"d'{unit}" if self.code == "fr" and unit[0] == "e" else f"{self.of}{unit}"

    def time(self, match: Match) -> str:
        hour, minutes = int(match[1]), int(match[2] or 0)
        form = {"de": "cardinal-masculine", "nl": "cardinal"}.get(self.code, "cardinal-feminine")
        layout = self.clock.split("|")[not minutes]
        said = layout.format(h=words(hour, self.code, form), m=words(minutes, self.code))
        return re.sub(r"(heure|hora)s", r"\1", said) if hour < 2 else said


LANGUAGES = {
    language.code: language
    for language in (
        Language(
            *("de", "Komma|minus|Prozent"),
            "€ EUR Euro=Euro/Euro, $ USD=Dollar/Dollar, £ GBP=Pfund/Pfund, CHF=Franken/Franken",
            *("cardinal-masculine", "", "", r"Million(?:en)?|Milliarden?", "{h} Uhr {m}|{h} Uhr"),
        ),
        Language(
            *("fr", "virgule|moins|pour cent"),
            "€ EUR euros=euro/euros, $ USD=dollar/dollars, £ GBP=livre/livres, CHF=franc/francs",
            *("cardinal-masculine", "", "de ", r"millions?|milliards?", "{h} heures {m}|{h} heures"),
        ),
        Language(
            *("es", "coma|menos|por ciento"),
            "€ EUR euros=euro/euros, $ USD=dólar/dólares, £ GBP=libra/libras, MXN=peso/pesos",
            *("cardinal-masculine", "con ", "de ", r"millón|millones", "{h} y {m}|{h} en punto"),
        ),
        Language(
            *("it", "virgola|meno|per cento"),
            "€ EUR euro=euro/euro, $ USD=dollaro/dollari, £ GBP=sterlina/sterline, CHF=franco/franchi",
            *("cardinal-masculine", "e ", "di ", r"milion[ei]|miliard[oi]", "{h} e {m}|{h}"),
        ),
        Language(
            *("pt", "vírgula|menos|por cento"),
            "€ EUR euros=euro/euros, $ US$ USD=dólar/dólares, £ GBP=libra/libras, R$ BRL=real/reais",
            *("cardinal-masculine", "e ", "de ", r"[mb]ilhão|[mb]ilhões", "{h} e {m}|{h} horas"),
        ),
        Language(
            *("nl", "komma|min|procent"),
            "€ EUR euro=euro/euro, $ USD=dollar/dollar, £ GBP=pond/pond",
            *("cardinal", "", "", r"miljoen|miljard", "{h} uur {m}|{h} uur"),
        ),
    )
}
ORDINALS = {  # how the ending is written, and the rule set that it calls for
    "fr": {
        "er": "ordinal-masculine",
        "re": "ordinal-feminine",
        "e": "ordinal-masculine",
        "ème": "ordinal-masculine",
    },
    "nl": dict.fromkeys(("e", "de", "ste"), "ordinal"),
    **{code: {"º": "ordinal-masculine", "ª": "ordinal-feminine"} for code in ("es", "it", "pt")},
}


def _german_day(match: Match) -> str:
    """The word before it gives the case."""
    before = match.string[: match.start()].lower().split()[-1:]
    form = "ordinal" if before in (["der"], ["die"], ["das"]) else "ordinal-r"
    if before and before[0] in ("am", "vom", "zum", "im", "den", "dem", "des", "bis", "ab", "beim", "seit"):
        form = "ordinal-n"
    elif form == "ordinal-r" and not match.string[match.end() :].lstrip().startswith(tuple(MONTHS)):
        return f"{words(match[1], 'de')}."
    return words(match[1], "de", form)


def _plain(language: Language, match: Match) -> str:
    code, text, before, after = (
        language.code,
        match[0],
        match.string[: match.start()],
        match.string[match.end() :],
    )
    dated = rf"(?i)\b(jahre?|seit|von|bis|ab|um|in|sinds|van|tot|{'|'.join(MONTHS)}) $"
    if code in ("de", "nl") and re.fullmatch(r"1[1-9]\d\d", text) and re.search(dated, before[-20:]):
        hundreds = "hundert" if code == "de" else "honderd"
        return words(text[:2], code) + hundreds + (words(text[2:], code) if int(text[2:]) else "")
    if code == "de" and text == "1" and re.match(" [A-ZÄÖÜ]", after):
        return text  # ein or eine, which only the noun tells
    counts = code in ("es", "it") and re.match(r" (?!(?:de|di|y|e|o|a|en|in)\b)[a-zà-ú]", after)
    return language.number(text, language.counting if counts else "numbering")


def rules(code: str) -> list[Rule]:
    language = LANGUAGES[code]
    _, minus, percent = language.signs.split("|")
    symbols, scale = any_of(table(language.money)), rf"(?: ({language.millions}))?"
    hour, unit = r"([01]?\d|2[0-4])", r"(?:Uhr|uur|h|heures?|horas?)\b"
    endings, before_percent = ORDINALS.get(code, {}), language.counting if code == "de" else "numbering"
    found = [
        numeric(rf"{MINUS}(?=[€$£]?\d)", f"{minus} "),
        numeric(rf"{START}{hour}:([0-5]\d)(?: ?{unit})?{END}", language.time),
        numeric(rf"{START}{hour}\.([0-5]\d) {unit}", language.time),
        numeric(rf"{START}{hour}() Uhr\b", language.time),
        numeric(
            rf"{START}({NUMBER})(?:,-)?{scale} ?({symbols})(?!\w| ?\d+[,.]\d)",
            lambda m: language.amount(*m.groups()),
        ),
        numeric(
            rf"(?<!\w)(?![Ee]uro)({symbols}) ?({NUMBER})(?:,-)?{scale}{END}",
            lambda m: language.amount(m[2], m[3], m[1]),
        ),
        numeric(rf"{START}({NUMBER}) ?%", lambda m: f"{language.number(m[1], before_percent)} {percent}"),
    ]
    if code in ("fr", "pt"):
        found.append(numeric(rf"{START}{hour} ?h(?: ?([0-5]\d))?{END}", language.time))
    if code == "de":
        found.append(numeric(rf"{START}(\d\d?)\.(?= \w)", _german_day))
    if endings:
        pattern = rf"{START}([1-9]\d{{0,2}})\.?({any_of(endings)})(?!\w)"
        found.append(numeric(pattern, lambda m: words(m[1], code, endings[m[2]])))
    return [*found, numeric(rf"{START}{NUMBER}{END}", lambda m: _plain(language, m))]
