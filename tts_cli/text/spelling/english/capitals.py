"""English capitals: Roman numerals, initials, and runs of words that a model would take for acronyms."""

import re

from tts_cli.text.spelling.numbers import NOT_ROMAN, ROMAN, roman_heading, roman_value, words
from tts_cli.text.spelling.rules import TAKEN, Match, Pattern, Rule, after, before, word_before

NUMBERED = frozenset(
    "part chapter book volume act scene section article appendix phase stage level class type grade "
    "episode war title canto psalm table figure bowl apollo round step unit letter lesson sonnet plate "
    "annex schedule division vatican stave".split()
)
RULERS = frozenset(
    "Henry Edward George William Charles James Richard Elizabeth Mary Louis Philip Napoleon Frederick Peter "
    "Catherine Ivan Nicholas Alexander Alfonso Ferdinand Wilhelm Leo Pius Gregory Benedict Clement Paul John "
    "Urban Innocent Ramesses Constantine Otto Francis Darius Ptolemy Gustav Leopold Joseph Christian Felipe "
    "Mehmed Thutmose Cleopatra Isabella Emmanuel Boniface Sixtus Julius".split()
)
# One of these shows a run of capitals to be words.
COMMON = frozenset(
    "THE AND OF TO IN IS IT ON AT BE DO NO NOT FOR YOU YOUR ARE WAS WE HE SHE MY ME THIS THAT WITH FROM HAVE "
    "HAS WILL ALL BUT OUT UP GO SO IF BY AS AN NOW HERE WHAT WHY HOW STOP HELP PLEASE".split()
)
ACRONYMS = frozenset(
    "USA UK EU UN FBI CIA NSA IRS CEO CFO CPU GPU API URL USB ID AI UI OS IP OK DNA RNA ATM FAQ HIV UFO UAE "
    "USSR NBA MIT IBM AWS SUV VIP DIY EPA FDA ICU IOU ETA UTC AC DC BC AD PM II III IV".split()
)
AFTER_THE_PRONOUN = r"['’](?!s)| (?!(?:of|was|is|and|in|had|ended|began)\b)[a-z]"
CAPITALS = r"[A-Z]+(?:['’][A-Z]+)?"


def _roman(match: Match) -> str | None:
    word = word_before(match)
    numeral = match[0]
    rest = after(match)
    if not word or numeral in NOT_ROMAN:
        return None
    number = roman_value(numeral)
    if word.lower() in NUMBERED and (word[0].isupper() or len(numeral) > 1):
        is_pronoun = numeral == "I" and word != "War" and re.match(AFTER_THE_PRONOUN, rest)
        return None if is_pronoun else words(number, "en")
    titled = re.search(r"(King|Queen|Pope|Emperor|Empress|Tsar|Czar)( \w+){1,2} $", before(match))
    initial = len(numeral) == 1 and re.match(r"\. [A-Z]", rest)
    pronoun = numeral == "I" and not re.match(r" (of|reigned|ruled|died)\b|['’]s|[.,]", rest)
    if word[0].isupper() and (titled or (word in RULERS and not pronoun and not initial)):
        return f"the {words(number, 'en', 'ordinal')}"
    return None


def _initials(match: Match) -> str | None:
    """Their points would be heard as pauses. But an A without one would be heard as the article."""
    letters = re.findall("[A-Z]", match[0])
    return None if "A" in letters else " ".join(letters)


def _lowered(match: Match) -> str | None:
    run = re.findall(CAPITALS, match[0])
    long_words = [word for word in run if len(word) > 4 and re.search("[AEIOU]", word)]
    common = COMMON.intersection(run)
    if len(run) < 2 or not (common or long_words) or (common == {"IT"} and len(run) == 2 and run[0] != "IT"):
        return None

    def lower(word: Match) -> str:
        is_country = word[0] == "US" and word_before(word) == "THE"
        if is_country or word[0] in ACRONYMS or not re.search("[AEIOUY]", word[0]):
            return word[0]
        if len(word[0]) == 1 and (word[0] != "A" or not after(word)):
            return word[0]
        return word[0].capitalize() if re.match("I['’]", word[0]) else word[0].lower()

    said = re.sub(CAPITALS, lower, match[0])
    opens = not re.search(rf"[\w{TAKEN}]", before(match))
    return said[0].upper() + said[1:] if opens else said


RULES: list[Rule] = [
    roman_heading("en"),
    Pattern(rf"(?<=[A-Za-z] ){ROMAN}\b(?!-)", _roman, r" [IVXLC]+\b"),
    Pattern(r"(?<![\w.])[A-Z]\.(?: ?[A-Z]\.){1,5}(?= ?[A-Z][a-z])", _initials, r"[A-Z]\."),
    Pattern(rf"(?<![\w'’.]){CAPITALS}(?:[,:;!]?[ —-]{CAPITALS}\b(?!['’][a-z]{{2}}))+", _lowered, "[A-Z]{2}"),
]
