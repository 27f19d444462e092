"""German endings, which depend on the words around a number."""

import re

from tts_cli.text.spelling.numbers import digits, words
from tts_cli.text.spelling.rules import (
    START,
    TAKEN,
    Match,
    Pattern,
    Rule,
    after,
    before,
    phrase,
    word_before,
)
from tts_cli.text.spelling.shared.language import YEAR, Language, has_a_name
from tts_cli.text.spelling.shared.nouns import Noun

DATIVE = frozenset("mit nach bei von zu aus seit vor in an auf ab unter hinter neben zwischen".split())
WEAK = frozenset("am im vom zum zur beim den dem des".split())  # the ending after these is always -en
POSSESSIVE = r"(?:k?ein|[mds]ein|ihr|unser|eu[e]?r)"
NEUTER = r"\w*(?:jahr|mal|buch|spiel|tor|kind|um|chen|hundert|tausend|geschoss|kapitel|quartal|rennen|semester|fest)"
RANKED = (
    r"(?:Jahrhundert|Jh|Stock|Etage|Platz|Klasse|Auflage|Kapitel|Teil|Liga|Bundesliga|Advent|Quartal"
    r"|Weltkrieg|Geburtstag|Mal|Runde|Spieltag|FC)\b"
)
EARLIER_ORDINAL = rf"(?:[\d.]+|{TAKEN}+)(?: (?:und|oder|bis)|,| ?[-–/]) ?$"  # "am 3. und 4. Mai"


def _is_determiner(word: str) -> bool:
    return word in WEAK or bool(
        re.fullmatch(rf"der|die|das|ins|(?:{POSSESSIVE}|dies|jed)(?:e[mnrs]?)?", word)
    )


def _leading(match: Match) -> list[str]:
    """The two words before an ordinal, or before the first of a row of them."""
    found = re.findall(r"\w+", re.sub(EARLIER_ORDINAL, "", before(match)).lower())
    return ["", "", *found][-2:]


def _ordinal_form(match: Match, noun: str, feminine: bool) -> str:
    """CLDR's rule set for an ordinal here, before this noun."""
    earlier, previous = _leading(match)
    after_adjective = (
        _is_determiner(earlier) and word_before(match).islower() and not _is_determiner(previous)
    )
    if (
        previous in WEAK
        or previous in ("bis", "ab", "seit")
        or re.fullmatch(rf"(?:{POSSESSIVE}|dies|jed)e[nms]", previous)
    ):
        return "ordinal-n"
    if after_adjective and re.search("(?:en|em|er|es)$", previous):
        return f"ordinal-{previous[-1]}"
    if after_adjective and previous.endswith("e"):
        return "ordinal"
    if previous == "der":
        return "ordinal-n" if feminine or earlier in DATIVE else "ordinal"
    if re.fullmatch(rf"{POSSESSIVE}er", previous):
        return "ordinal-n"
    if (
        feminine
        or previous in ("die", "das", "ins", "dieser", "jeder")
        or re.fullmatch(rf"(?:{POSSESSIVE}|dies|jed)e", previous)
    ):
        return "ordinal"
    return "ordinal-s" if re.fullmatch(NEUTER, noun.lower()) else "ordinal-r"


def _one(match: Match, noun: str, feminine: bool) -> str:
    """The word for 1 before a noun."""
    previous = word_before(match).lower()
    if previous in DATIVE:
        return "einer" if feminine else "einem"
    if feminine:
        return "eine"
    return (
        "einen" if previous in ("für", "um") and re.search(r"(?i)(?:tag|monat|meter|liter)$", noun) else "ein"
    )


def _is_ordinal(match: Match) -> bool:
    """Elsewhere the point ends a sentence, or numbers an item of a list."""
    earlier, previous = _leading(match)
    after_adjective = (
        _is_determiner(earlier) and word_before(match).islower() and re.search("e[mnrs]?$", previous)
    )
    is_introduced = (
        _is_determiner(previous) or previous in ("in", "ab", "seit", "bis", "als") or after_adjective
    )
    goes_on = re.match(rf" ?{RANKED}| [a-zäöü]", after(match))
    is_declined = word_before(match).islower() and re.search(r"\w{4}e[ms]$", previous)
    return bool(is_introduced or is_declined or goes_on)


class German(Language):
    def integer(self, text: str, form: str = "numbering") -> str:
        """Only "one" itself agrees with its noun."""
        return super().integer(text, form if text == "1" else "numbering")

    def before_noun(self, number: str, noun: str, match: Match) -> str:
        return _one(match, noun, self.is_feminine(noun)) if number == "1" else self.number(number)

    def in_text(self, number: str, match: Match) -> str:
        """Four digits are a year, unless they are round and a plural follows."""
        noun = "" if self.follows(match, self.labels) else self.noun_after(match)
        if number == "1" and noun.istitle():
            return self.before_noun(number, noun, match)
        counts = number.endswith("0") and noun.istitle() and noun.endswith(("e", "en", "er", "s", "o"))
        if re.fullmatch(YEAR, number) and (not counts or self.follows(match, self.before_years)):
            return self.year(number)
        return self.number(number)

    def part(self, bottom: int) -> Noun | None:
        if bottom in self.parts or not has_a_name(bottom):
            return super().part(bottom)
        return self.noun(f"{self.ordinal(bottom).capitalize()}l")

    def mixed_fraction(
        self, integer: str | None, top: int, bottom: int, unit: Noun | None, match: Match
    ) -> str:
        said = self.simple_fraction(top, bottom)
        noun = unit.name("other" if integer else "one") if unit else ""
        if integer:
            said = words(integer, self.code, self.masculine) + said.replace(" ", "").lower()
        elif (top, bottom) == (1, 2) and self.is_feminine(noun or self.noun_after(match)):
            said = "eine halbe"
        return phrase(said, noun)

    def ordinal_before(self, number: int, noun: str, match: Match) -> str:
        return self.ordinal(number, _ordinal_form(match, noun, self.is_feminine(noun)))

    def with_point(self, number: int, match: Match) -> str | None:
        if number > 999 or not _is_ordinal(match):
            return None
        noun = re.search(r"[A-ZÄÖÜ]\w+", after(match)[:30])
        return self.ordinal_before(number, noun[0] if noun else "", match)

    def after_ruler(self, number: int, is_queen: bool, match: Match) -> str:
        dative = re.search(r"(?i)\b(?:von|mit|unter|bei|nach|zu|vor) (?:[A-ZÄÖÜ]\w+ ){1,3}$", before(match))
        feminine, masculine = ("der", "dem") if dative else ("die", "der")
        said = self.ordinal(number, "ordinal-n" if dative else "ordinal")
        return f"{feminine if is_queen else masculine} {said.capitalize()}"

    def roman_ordinal(self, number: int, match: Match) -> str | None:
        noun = self.noun_after(match)
        is_ordinal = match[0].endswith(".") and word_before(match).islower() and noun
        return self.ordinal_before(number, noun, match) if is_ordinal else None

    def day(self, day: int, match: Match) -> str:
        return self.ordinal_before(day, "", match)

    def _compound(self, match: Match) -> str:
        return self.year(match[1]).replace("eins", "ein") + match[2]

    def _postcode(self, match: Match) -> str | None:
        return digits(match[0], self.code) if re.search(r"\d\w?, $|\bD-$", before(match)) else None

    def number_rules(self) -> list[Rule]:
        joined = r"mal|fach\w*|jährig\w*|stündig\w*|tägig\w*|köpfig\w*|stellig\w*"
        return [
            Pattern(rf"{START}(\d{{1,4}})(ern?)\b", self._compound, r"\der"),
            Pattern(rf"{START}(\d{{1,4}})(?:-| (?=mal))?({joined})\b", self._compound, r"\d[- ]?[a-z]"),
            Pattern(r"\b([A-ZÄÖÜ]\w{2,30})str\.(?= ?\d)", lambda m: f"{m[1]}straße", r"str\."),
            Pattern(rf"{START}\d{{5}}(?= [A-ZÄÖÜ])", self._postcode, r"\d{5}"),
            Pattern(r"(?<=\d)[-–](?=\d\d? Uhr\b)", " bis ", "Uhr"),
        ]

    def word_rules(self) -> list[Rule]:
        """The gap of "Leser*innen" is heard as a short break."""
        return [Pattern(r"(?<=[a-zäöüß]{2})[*:_·](?=in\b|innen)", "-", r"\w[*:_·]in")]
