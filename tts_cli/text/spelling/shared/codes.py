"""Numbers that name and do not count: telephones and codes."""

import re

from tts_cli.text.spelling.maths import vocabulary
from tts_cli.text.spelling.rules import END, START, Match, Rule, after, before, phrase
from tts_cli.text.spelling.shared.language import Language

INTERNATIONAL = r"\+\d{1,3}(?:[ .-]?\(\d{1,4}\))?(?:[ ./-]?\d){6,12}"
NATIONAL = r"\(?0\d{1,4}\)?(?: ?/ ?|[ .-])\d{2,8}(?:[ .-]\d{2,6}){0,3}|0\d{8,11}"
WITH_AREA = r"(?:\(\d{2,3}\)[ -]?|\d{2,3}[ -])\d{3,5}-\d{4}|\d{3}\.\d{3}[.-]\d{4}"
GROUPED = rf"{WITH_AREA}|\d+(?:-\d+){{2,}}|\d{{5}}-\d{{3,4}}|(?=[\d-]{{11}})\d{{3,7}}-\d{{4,8}}(?<!00)"
SHORTEST_TELEPHONE = 7  # digits
IS = r"(?: (?:ist|lautet|est|es|è|é|is)| ?[:：—–])?(?: (?:le|el|il|o|die))?"
PLURAL_NOUN = r" (?:[a-zà-ú]{3,}s|[A-ZÄÖÜ]\w+(?:e|en|er))\b"


class Codes:
    def __init__(self, language: Language) -> None:
        self.language = language

    def telephone(self, match: Match) -> str | None:
        language = self.language
        if len(re.sub(r"\D", "", match[0])) < SHORTEST_TELEPHONE:
            return None
        plus = (
            language.words.get("+")
            or language.address_signs.get("+")
            or vocabulary(language.code).get("+", "+")
        )
        return phrase(plus if match[0][0] == "+" else None, language.telephone(match[0]))

    def named(self, match: Match) -> str | None:
        language = self.language
        start = "" if language.has_attached_words else r"\b"
        is_named = re.search(rf"(?i){start}(?:{language.before_codes}){IS} ?$", before(match))
        return language.one_by_one(match[0]) if is_named and not re.match(PLURAL_NOUN, after(match)) else None

    def international(self) -> Rule:
        """It goes before the rules for dates."""
        return self.language.pattern(rf"(?<![\w+])(?:{INTERNATIONAL})(?<!000){END}", self.telephone, r"\+\d")

    def rules(self) -> list[Rule]:
        language = self.language
        national = rf"{START}(?<!\d )(?<!\d-)(?:{language.telephones}|{NATIONAL}|{GROUPED}){END}(?! ?=)"
        return [
            language.pattern(national, self.telephone, r"\d\d"),
            language.pattern(rf"{START}\d{{3,}}(?:[ -]\d{{2,4}}){{0,8}}{END}", self.named, r"\d{3}"),
        ]
