"""Russian: its decimals, its units in every case, and the endings that are written after a number."""

import re

from tts_cli.text.spelling.grammar.slavic import Slavic
from tts_cli.text.spelling.numbers import words
from tts_cli.text.spelling.rules import START, Match, Pattern, Rule, phrase, table, word_after, word_before
from tts_cli.text.spelling.shared.nouns import Noun

LONGEST_DECIMALS = 3  # thousandths; more are read digit by digit
PLURAL_ENDINGS = table("dative=м, instrumental=ми, locative=х")
RULERS_CASES = {"[оеё]м$": "instrumental", "[ая]$": "genitive", "[ую]$": "dative", "е$": "locative"}
QUEENS_CASES = {"а$": "nominative", "у$": "accusative"}
PLACES = "(?:класс|этаж|курс|мест|тур|раунд|квартал|сезон|том|минут|глав|страниц|недел)е|серии|части|ряду"
QUEEN = "Екатерин|Елизавет|Мари|Изабелл|Анн"
JOINED = (
    "летн|лети|этажн|дневн|часов|минутн|месячн|недельн|комнатн|кратн|местн|процентн|метров|километров|тысячн"
)
STEMS = {
    "одного": "одно",
    "ста": "сто",
    "девяноста": "девяносто",
    "тысячи": "тысяче",
}  # where not the genitive


def _in_plural_case(genitive: str, case: str) -> str:
    """From the genitive plural: "квадратных метров" gives "квадратным метрам"."""
    ending = PLURAL_ENDINGS[case]
    changed = re.sub(r"(?<=[ыи])х\b", ending, genitive)
    noun = r"(?<=\{\} )((?:\w+[ыи](?:ми?|х) )?\w+?)(ов|ей|(?<=[тдн]))\b"
    return re.sub(noun, lambda m: m[1] + ("я" if m[2] == "ей" else "а") + ending, changed, count=1)


class Russian(Slavic):
    def cardinal_form(self, gender: str, case: str) -> str:
        return super().cardinal_form(gender, case).replace("instrumental", "ablative")  # CLDR's name for it

    def case(self, noun: str, match: Match) -> str:
        """With no preposition, only a noun after "one" shows its case in the singular."""
        case = super().case(noun, match)
        if case != "nominative" or not self.head(noun).endswith(("у", "ю")):
            return case
        return "dative" if self.follows(match, "по") else "accusative"

    def in_text(self, number: str, match: Match) -> str:
        """The ending of "на 2-м этаже" is often left out."""
        noun = word_after(match)
        if (
            number.isdecimal()
            and len(number) < 4
            and self.follows(match, "в во на")
            and re.fullmatch(PLACES, noun)
        ):
            return self.ordinal(int(number), f"{self.gender(noun, 'locative')}-locative")
        return super().in_text(number, match)

    def decimal(self, integer: str, decimals: str, form: str) -> str:
        """As "three wholes and five tenths"."""
        if len(decimals) > LONGEST_DECIMALS:
            return super().decimal(integer, decimals, form)
        case = "genitive" if form.endswith("genitive") else "nominative"

        def parts(count: str, adjective: str) -> str:
            agreed = f"feminine-{case}" if self.plural(count) == "one" else "plural-genitive"
            return phrase(
                self.integer(count, self.cardinal_form("feminine", case)), self.declined(adjective, agreed)
            )

        return phrase(parts(integer, "целый"), parts(str(int(decimals)), self.ordinal(10 ** len(decimals))))

    def after_number(self, noun: Noun, number: str, match: Match) -> str:
        case = self.case_after_preposition(match)
        if case in PLURAL_ENDINGS and self.plural(number) in ("few", "many"):
            return _in_plural_case(noun.form("many"), case)
        form = super().after_number(noun, number, match)
        if case == "accusative":
            return re.sub(r"(?<=\{\} )(минут|секунд|тонн|тысяч|копейк)а\b", r"\1у", form)
        return form

    def day(self, day: int, match: Match) -> str:
        case = self.case_after_preposition(match)
        if self.follows(match, "на по за сегодня дата"):
            return self.ordinal(day, "neuter-nominative")
        return self.ordinal(day, f"neuter-{case if case in PLURAL_ENDINGS else 'genitive'}")

    def hour(self, hour: int, match: Match) -> str:
        return words(hour, self.code, self.cardinal_form("masculine", self.case_after_preposition(match)))

    def time(self, hour: int, minutes: int, hours: Noun, match: Match) -> str:
        if minutes < 10:
            return super().time(hour, minutes, hours, match)
        form = self.cardinal_form("feminine", self.case_after_preposition(match))
        return phrase(self.hour(hour, match), words(minutes, self.code, form))

    def after_ruler(self, number: int, is_queen: bool, match: Match) -> str:
        name = word_before(match)
        if re.match(QUEEN, name):
            cases = (case for ending, case in QUEENS_CASES.items() if re.search(ending, name))
            return self.ordinal(number, f"feminine-{next(cases, 'genitive')}")
        cases = (case for ending, case in RULERS_CASES.items() if re.search(ending, name))
        return self.ordinal(number, f"masculine-{next(cases, 'nominative')}")

    def with_ending(self, number: int, ending: str, match: Match) -> str:
        """Some endings stand for several forms."""
        form = self.ordinal_endings[ending]
        noun = word_after(match)
        is_decade = number >= 20 and number % 10 == 0
        if ending == "й" and re.search("(?:[еыи]|ой)$", noun) and not re.search("ень$|[ео]й$", noun):
            form = "feminine-genitive"
        elif ending == "е" and (re.search("[ыи]$", noun) or (is_decade and not re.search("[ое]$", noun))):
            form = "plural-nominative"
        elif ending == "м" and (re.search("[ое]м$", noun) or self.follows(match, "с со перед над")):
            form = "masculine-instrumental"
        elif ending == "х" and not is_decade:
            form = "cardinal-masculine-genitive"
        return words(number, self.code, form) if form.startswith("cardinal") else self.ordinal(number, form)

    def _compound(self, match: Match) -> str:
        genitive = words(match[1], self.code, "cardinal-masculine-genitive").split()
        return "".join(STEMS.get(word, word) for word in genitive) + match[2]

    def number_rules(self) -> list[Rule]:
        joined = rf"{START}([1-9]\d{{0,3}})(?:-(?:т?и|х|ми))?-((?:{JOINED})\w*)"
        return [*super().number_rules(), Pattern(joined, self._compound, r"\d-")]
