"""Arabic, whose numbers from 3 to 10 take the other gender than their noun. Cases are not guessed."""

import re

from tts_cli.text.spelling.numbers import words
from tts_cli.text.spelling.rules import Match, phrase
from tts_cli.text.spelling.shared.language import Language
from tts_cli.text.spelling.shared.nouns import NUMBER_GOES_HERE, Noun

BEFORE_FEMININE = {  # for the end of a number; CLDR has only the first two
    "أحد عشر$": "إحدى عشرة",
    "اثنا عشر$": "اثنتا عشرة",
    "ة عشر$": " عشرة",
    "واحد$": "واحدة",
    r"واحد(?= و\w+ون$)": "إحدى",
    r"اثنان(?=(?: و\w+ون)?$)": "اثنتان",
    r"(?<!مائ)ة(?=(?: و\w+ون)?$)": "",
}


class Arabic(Language):
    def before_noun(self, number: str, noun: str, match: Match) -> str:
        said = self.number(number)
        if not self.is_feminine(noun) or self.split(number)[1]:
            return said
        ending = next((ending for ending in BEFORE_FEMININE if re.search(ending, said)), None)
        return re.sub(ending, BEFORE_FEMININE[ending], said) if ending else said

    def after_number(self, noun: Noun, number: str, match: Match) -> str:
        """One follows its noun, and a dual needs no number."""
        name = noun.name(self.plural(number))
        if number == "1":
            return f"{name} {NUMBER_GOES_HERE}"
        if number == "2" and re.match(r"\w+(?:ان|ين)\b", name) and name != noun.name("other"):
            return name
        return f"{NUMBER_GOES_HERE} {name}"

    def respaced(self, said: str) -> str:
        return said.replace(" و ", " و")

    def ordinal(self, number: int, form: str = "") -> str:
        return super().ordinal(number, form) if number < 100 else words(number, self.code)

    def time(self, hour: int, minutes: int, hours: Noun, match: Match) -> str:
        """An hour is a feminine ordinal."""
        named = "الواحدة" if hour == 1 else self.ordinal(hour or 12, "ordinal-feminine")
        if not minutes:
            return named
        minute = self.noun(self.unit_names["duration-minute"])
        return phrase(
            named, "و" + (self.named_minutes.get(minutes) or self.counted(str(minutes), minute, match))
        )
