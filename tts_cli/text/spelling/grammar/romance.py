"""French, Spanish, Italian and Portuguese, whose numbers agree in gender."""

import re

from tts_cli.text.spelling.numbers import ROMAN, roman_value, whole, words
from tts_cli.text.spelling.rules import (
    START,
    Match,
    Pattern,
    Rule,
    after,
    any_of,
    before,
    phrase,
    word_after,
    word_before,
)
from tts_cli.text.spelling.shared.language import Language, has_a_name
from tts_cli.text.spelling.shared.nouns import NUMBER_GOES_HERE, Noun

ARTICLES = frozenset(
    "el la del al il nel dal della nella alla dalla sul o a do da no na ao pela pelo".split()
)
AFTER_DEGREES = (  # how the words begin that follow an angle or a temperature
    r"(?i)nor[dt]|su[dlr]|est|o[vue]*st|lat|lon|cel|cent|fahr|grad|gra[uo]|sott|sopr|bajo|sobre|hoy|oggi|hoje"
    r"|all|nel|del|com|con|par|por|per"
)
CENTURIES = r"(?i)\b(?:siglos?|séculos?|secol[oi]) (?:[IVX]+, )*[IVX]+(?:,| [yea]| al| y el| e o)?[ -]$"
THOUSAND = "mil", "mille", "mila"  # no nouns, unlike "million"
FRENCH_NUMERAL = r"[IVX]{1,6}|[ivx]{2,6}(?=(?:e|ème|ᵉ) siècle)"
TAKES_UNO = "s[^aeiou]|z|gn|ps"


class Romance(Language):
    def of(self, noun: str) -> str:
        """The noun as it follows "million", or a fraction."""
        return f"{self.word('of')} {noun}"

    def before_noun(self, number: str, noun: str, match: Match) -> str:
        if noun.startswith(("por ", "per ")):  # "per cent" is no noun
            return self.number(number)
        return super().before_noun(number, noun, match)

    def in_text(self, number: str, match: Match) -> str:
        noun = self.noun_after(match)
        if noun == "mil":  # the noun is the next word
            noun = next(iter(after(match).split()[1:2]), noun).rstrip(".,;:")
        if noun in self.not_nouns.split() or self.follows(match, self.labels):
            noun = ""
        agrees = number == "1" or noun.endswith("s") or noun in self.scales
        return self.before_noun(number, noun, match) if agrees and noun.islower() else self.number(number)

    def after_number(self, noun: Noun, number: str, match: Match) -> str:
        integer, decimals = self.split(number)
        if not decimals and re.sub(r"\D", "", integer).endswith("000000"):
            return f"{NUMBER_GOES_HERE} {self.of(noun.name('other'))}"
        return super().after_number(noun, number, match)

    def after_scale(self, noun: Noun, scale: Noun) -> str:
        if scale.name() in THOUSAND:
            return noun.form("other")
        return f"{NUMBER_GOES_HERE} {self.of(noun.name('other'))}"

    def part(self, bottom: int) -> Noun | None:
        if bottom in self.parts or not has_a_name(bottom):
            return super().part(bottom)
        return self.noun(self.part_forms(bottom))

    def part_forms(self, bottom: int) -> str:
        name = self.ordinal(bottom).removeprefix("un ").removeprefix("um ")
        return f"{name}/{name}s"

    def mixed_fraction(
        self, integer: str | None, top: int, bottom: int, unit: Noun | None, match: Match
    ) -> str:
        said = self.simple_fraction(top, bottom)
        noun = unit.name("other" if integer else "one") if unit else ""
        if (top, bottom) == (1, 2):
            counted = noun or self.noun_after(match)
            said = self.half(said, "" if counted in ("de", "du", "des") else counted, bool(integer))
        elif noun and not integer:
            noun = self.of(noun)
        return phrase(integer and f"{words(integer, self.code)} {self.word('and')}", said, noun)

    def half(self, alone: str, noun: str, after_integer: bool) -> str:
        """It agrees with its noun, and then has no article."""
        if not (noun or after_integer):
            return alone
        half = alone.split()[1]
        return half[:-1] + "a" if self.is_feminine(noun) else half

    def roman_ordinal(self, number: int, match: Match) -> str | None:
        if re.search(CENTURIES, before(match)):  # the second of "siglos XV y XVI"
            return self.after_label(number, match)
        noun = word_after(match)
        if len(match[0]) > 1 and word_before(match).lower() in ARTICLES and noun.istitle():
            return self.ordinal_before(number, noun, match)
        return super().roman_ordinal(number, match)

    def time(self, hour: int, minutes: int, hours: Noun, match: Match) -> str:
        """Zero hours are in the singular."""
        return super().time(hour, minutes, hours if hour else self.noun(hours.name()), match)

    def _with_degree_sign(self, match: Match) -> str | None:
        """Keyboards have ° more often than º. It is an ordinal's after an article, or before a noun."""
        noun = word_after(match)
        is_noun = len(noun) > 2 and not re.match(AFTER_DEGREES, noun)
        if word_before(match).lower() in ARTICLES - {"a"} or (is_noun and not word_before(match)):
            return self.ordinal_before(int(match[1]), noun, match)
        return None

    def _century(self, match: Match) -> str | None:
        """In small capitals, which plain text has as lower case."""
        is_century = self.follows(match, "siglo século") and re.fullmatch(ROMAN, match[0].upper())
        return words(roman_value(match[0]), self.code) if is_century else None

    def number_rules(self) -> list[Rule]:
        return [Pattern(rf"{START}([1-9]\d{{0,2}})\.?°(?! ?[CF]\b| ?\d)", self._with_degree_sign, "°")]

    def word_rules(self) -> list[Rule]:
        return [Pattern(r"(?<=lo )[ivx]+\b", self._century, "lo [ivx]")]


class French(Romance):
    def of(self, noun: str) -> str:
        return f"d'{noun}" if noun[0] in "aeéhiou" else super().of(noun)

    def half(self, alone: str, noun: str, after_integer: bool) -> str:
        if after_integer:
            return "demi"
        return "une demi" if self.is_feminine(noun) else alone

    def telephone(self, text: str) -> str:
        """In pairs."""
        groups = re.findall(r"\d+", text)
        if any(len(group) > 2 for group in groups):
            return super().telephone(text)
        return ", ".join(whole(group, self.code) for group in groups)

    def roman_ordinal(self, number: int, match: Match) -> str | None:
        """One always has its ending."""
        return None

    def _roman_with_ending(self, match: Match) -> str | None:
        if match[0] in ("Ies", "Ives") or not re.fullmatch(ROMAN, match[1].upper()):
            return None
        if match[2] in ("er", "re", "ère", "ers", "res") and match[1] != "I":
            return None
        return self.with_ending(roman_value(match[1]), match[2], match)

    def number_rules(self) -> list[Rule]:
        return []

    def word_rules(self) -> list[Rule]:
        source = rf"\b({FRENCH_NUMERAL})({any_of(self.ordinal_endings)})(?!\w)"
        return [Pattern(source, self._roman_with_ending, r"\b[IVX]+[eèᵉrʳi]|\b[ivx]{2}")]


class Spanish(Romance):
    def part_forms(self, bottom: int) -> str:
        if not 10 < bottom < 100:
            return super().part_forms(bottom)
        cardinal = words(bottom, self.code, self.masculine).replace(" y ", "i")
        name = cardinal.translate(str.maketrans("éóú", "eou")).removesuffix("a") + "avo"
        return f"{name}/{name}s"

    def ordinal_before(self, number: int, noun: str, match: Match) -> str:
        if noun and noun not in self.not_nouns.split() and not self.is_feminine(noun):
            return self.ordinal(number, "ordinal-masculine-adjective")
        return super().ordinal_before(number, noun, match)

    def with_ending(self, number: int, ending: str, match: Match) -> str:
        if ending == "º":
            return self.ordinal_before(number, word_after(match), match)
        return super().with_ending(number, ending, match)

    def time(self, hour: int, minutes: int, hours: Noun, match: Match) -> str:
        """A written "horas" is said, after the minutes."""
        if not match.groupdict().get("unit"):
            return super().time(hour, minutes, hours, match)
        name = hours.name("one" if hour < 2 else "other")
        return phrase(self.hour(hour, match), words(minutes, self.code) if minutes else None, name)


class Italian(Romance):
    def integer(self, text: str, form: str = "numbering") -> str:
        """Only "one" itself agrees with its noun."""
        return super().integer(text, form if text == "1" else "numbering")

    def in_text(self, number: str, match: Match) -> str:
        said = super().in_text(number, match)
        return "uno" if said == "un" and re.match(TAKES_UNO, word_after(match)) else said

    def counted(self, number: str, noun: Noun, match: Match, first: str | None = None) -> str:
        return re.sub(r"\buna (?=[aeiou])", "un'", super().counted(number, noun, match, first))

    def part_forms(self, bottom: int) -> str:
        name = self.ordinal(bottom)
        return f"{name}/{name[:-1]}i"

    def after_label(self, number: int, match: Match) -> str | None:
        is_article = match[0] == "I" and word_after(match).islower()
        return None if is_article else self.ordinal(number)


class Portuguese(Romance):
    def part_forms(self, bottom: int) -> str:
        return f"{words(bottom, self.code)} avos" if 10 < bottom < 100 else super().part_forms(bottom)
