"""Roman numerals, where a word beside them shows that they are no letters."""

import re

from tts_cli.text.spelling.numbers import NOT_ROMAN, ROMAN, roman_heading, roman_value
from tts_cli.text.spelling.rules import TAKEN, Match, Rule, after, final_stop, word_after, word_before
from tts_cli.text.spelling.shared.language import Language

KINGS = frozenset(
    "Karl Charles Carlos Carlo Karel Ludwig Louis Luis Luís Luigi Lodewijk Heinrich Henri Henry Enrique "
    "Enrico Henrique Hendrik Friedrich Frédéric Federico Frederico Frederik Wilhelm Guillaume Guillermo "
    "Guglielmo Guilherme Willem William Philipp Philippe Felipe Filipe Filippo Filips Johannes Jean Juan "
    "Giovanni João Paul Pablo Paolo Paulo Paulus Peter Pierre Pedro Pietro Otto Ottone Franz François "
    "Francisco Francesco Ferdinand Fernando Ferdinando Alfonso Afonso Georg George Georges Jorge Giorgio "
    "Eduard Édouard Edward Eduardo Edoardo Richard Ricardo Riccardo Napoleon Napoléon Napoleón Napoleone "
    "Napoleão Alexander Alexandre Alejandro Alessandro Nikolaus Nicolas Nicolás Nicola Nicolau Leopold "
    "Léopold Leopoldo Albert Alberto Umberto Emanuele Manuel Maximilian Joseph José Jakob Jacques Jaime "
    "Jacobo Giacomo Pius Pie Pío Pio Leo Léon León Leone Leão Benedikt Benoît Benedicto Benedetto Bento "
    "Benedictus Gregor Grégoire Gregorio Gregório Clemens Clément Clemente Innozenz Innocent Inocencio "
    "Innocenzo Urban Urbain Urbano Ramses Ramsès Ramsés Iwan Ivan Iván Gustav Konstantin Constantin "
    "Constantino Costantino Mohammed Hassan".split()
)
QUEENS = frozenset(
    "Elisabeth Élisabeth Elizabeth Isabel Isabella Isabelle Elisabetta Katharina Catherine Catalina Caterina Catarina "
    "Catharina Maria María Marie Margrethe Juana Kleopatra Cléopâtre Cleopatra".split()
)


class Romans:
    def __init__(self, language: Language) -> None:
        self.language = language

    def say(self, match: Match) -> str | None:
        language = self.language
        numeral = match[1]
        name = word_before(match)
        number = roman_value(numeral)
        if numeral in NOT_ROMAN or numeral == "L":
            return None
        if name in KINGS or name in QUEENS or re.fullmatch(language.rulers, name):
            is_initial = len(numeral) == 1 and after(match).startswith(". ") and after(match)[2:3].isupper()
            return (
                None
                if is_initial
                else language.after_ruler(number, name in QUEENS, match) + final_stop(match)
            )
        if language.follows(match, language.labels):
            said = language.after_label(number, match)
            return said and said + match[0][len(numeral) :]
        return language.roman_ordinal(number, match)

    def in_lower_case(self, match: Match) -> str | None:
        """Small capitals become these in plain text. Two of them are words as well."""
        numeral = match[0].upper()
        may_be_a_word = numeral in ("VI", "XI", "LI") and word_after(match)
        if may_be_a_word or not (
            re.fullmatch(ROMAN, numeral) and self.language.follows(match, self.language.labels)
        ):
            return None
        return self.language.after_label(roman_value(numeral), match)

    def rules(self) -> list[Rule]:
        language = self.language
        point = r"\.?" if language.has_dotted_numbers else ""
        return [
            language.pattern(rf"(?<![\w.{TAKEN}])({ROMAN})\b(?!['’]|-[^IVX]){point}", self.say),
            language.pattern(r"(?<= )[ivxl]{2,9}\b(?!['’-])", self.in_lower_case),
            roman_heading(language.code),
        ]
