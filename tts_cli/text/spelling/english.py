"""English: the order of its rules, and those for addresses, titles, Roman numerals and signs."""

import re

from tts_cli.text.spelling import english_dates, english_numbers
from tts_cli.text.spelling.numbers import digits, words
from tts_cli.text.spelling.rules import TAKEN, Match, Rule, any_of, table

ADDRESS_SIGNS = table(
    ".=dot, /=slash, @=at, -=dash, _=underscore, :=colon, +=plus, ?=question mark, &=and, #=hash, "
    "~=tilde, %=percent"
) | {"=": "equals"}
DOMAINS = "com|org|net|edu|gov|io|dev|ai|app|info|co|uk|de|fr|eu"
TITLES = table(
    "Mr=Mister, Mrs=Missus, Ms=Miz, Dr=Doctor, Prof=Professor, Rev=Reverend, Hon=Honorable, Gen=General, "
    "Col=Colonel, Capt=Captain, Lt=Lieutenant, Sgt=Sergeant, Gov=Governor, Sen=Senator, Rep=Representative, "
    "Pres=President, St=Saint, Mt=Mount, Ft=Fort, Fr=Father"
)
AFTER_NAMES = table(
    "St=Street, Dr=Drive, Ave=Avenue, Rd=Road, Blvd=Boulevard, Ln=Lane, Jr=Junior, Sr=Senior, "
    "Inc=Incorporated, Ltd=Limited, Corp=Corporation, Co=Company, Bros=Brothers"
)
BEFORE_NUMBERS = table(
    "no=number, nos=numbers, fig=figure, vol=volume, ch=chapter, p=page, pp=pages, ext=extension, "
    "apt=apartment, sec=section, ca c=circa"
)
SHORTENED = table(
    "e.g.=for example, i.e.=that is, etc.=et cetera, vs. vs=versus, approx.=approximately, "
    "dept.=department, cf.=compare, w/o=without, and/or=and or, a.k.a.=also known as"
)
NUMBERED = (
    "part chapter book volume act scene section article appendix phase stage level class type grade "
    "episode war title canto psalm table figure bowl apollo round step unit"
).split()
RULERS = (
    "Henry Edward George William Charles James Richard Elizabeth Mary Louis Philip Napoleon Frederick Peter "
    "Catherine Ivan Nicholas Alexander Alfonso Ferdinand Wilhelm Leo Pius Gregory Benedict Clement Paul John "
    "Urban Innocent Ramesses Constantine Otto Francis"
).split()
ROMAN = r"(?=[IVXL])(?:XC|XL|L?X{0,3})(?:IX|IV|V?I{0,3})(?<=[IVXL])"
RELATIONS = {"=": "equals", "<": "is less than", ">": "is greater than"}
SIGNS = table(
    "&=and, @=at, ×=times, ÷=divided by, ±=plus or minus, ≈=about, ≤=at most, ≥=at least, §=section, +=plus"
)


def _address(match: Match) -> str:
    text = re.sub(r"(?i)^https?://|/$", "", match[0])
    parts = re.findall(r"\d+|[^\W\d_]+|.", text)
    said = (
        digits(p, "en") if p.isdecimal() else "w w w" if p == "www" else ADDRESS_SIGNS.get(p, p)
        for p in parts
    )
    return " ".join(said)


def _stop(match: Match) -> str:
    """An abbreviation's point may be the sentence's too."""
    return "." * (match[0].endswith(".") and not re.search(rf"[\w{TAKEN}]", match.string[match.end() :]))


def _after_name(match: Match) -> str | None:
    """In "Main St." but not in "Visit St. Paul"."""
    before, after = match.string[: match.start()].split(), match.string[match.end() :]
    is_street = match[1] == "St" and len(before) > 1 and (TAKEN in before[-2] or before[-2] in ("on", "down"))
    if match[1] in TITLES and re.match(r" [A-Z]", after) and not is_street:
        return None
    if not before or not (before[-1][0].isupper() or TAKEN in before[-1] or before[-1] == "&"):
        return None
    return AFTER_NAMES[match[1]] + _stop(match)


def _roman(match: Match) -> str | None:
    word, numeral, after = match[1], match[2], match.string[match.end() :]
    values = [{"I": 1, "V": 5, "X": 10, "L": 50}[char] for char in numeral]
    number = sum(-v if v < following else v for v, following in zip(values, [*values[1:], 0], strict=True))
    if word.lower() in NUMBERED and (word[0].isupper() or len(numeral) > 1):
        pronoun = numeral == "I" and re.match(
            r"['’](?!s)| (?!(?:of|was|is|and|in|had|ended|began)\b)[a-z]", after
        )
        return None if pronoun and word != "War" else f"{word} {words(number, 'en')}"
    titled = re.search(r"(King|Queen|Pope|Emperor|Empress|Tsar|Czar)( \w+)? $", match.string[: match.start()])
    initial = len(numeral) == 1 and re.match(r"\. [A-Z]", after)
    pronoun = numeral == "I" and not re.match(r" (of|reigned|ruled|died)\b|['’]s|[.,]", after)
    if word[0].isupper() and (titled or (word in RULERS and not pronoun and not initial)):
        return f"{word} the {words(number, 'en', 'ordinal')}"
    return None


def rules(language: str) -> list[Rule]:
    tail = r"""(?:[^\s<>"“”`*]*[^\s<>"“”`*.,;:!?)\]'’])"""
    keys = {"*": "star", "#": "hash" if language == "en-GB" else "pound"}
    return [
        Rule(rf"(?i)\b(?:https?://|www\.){tail}", _address, r"(?i)://|www\."),
        Rule(r"(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+", _address, "@"),
        Rule(rf"(?<![\w.-])(?:[\w-]+\.)+(?:{DOMAINS})\b(?:/{tail}?)?", _address, r"\w\.[a-z]{2}"),
        Rule(
            rf"(?i)\b({any_of(BEFORE_NUMBERS)})\.(?= ?\d)", lambda m: BEFORE_NUMBERS[m[1].lower()], r"\. ?\d"
        ),
        *english_dates.rules(language),
        *english_numbers.RULES,
        Rule(rf"\b({any_of(AFTER_NAMES)})\b(?!-)\.?", _after_name),
        Rule(
            rf"\b({any_of(TITLES)})(?:\.|(?<=Mr|Dr|Ms|rs|St|Mt)\b)(?= ?[A-Z]| and Mrs)",
            lambda m: TITLES[m[1]],
        ),
        Rule(
            rf"(?<![\w.])(?!VS)(?i:({any_of(SHORTENED)}))(?!\w)", lambda m: SHORTENED[m[1].lower()] + _stop(m)
        ),
        Rule(rf"\b([A-Za-z]+) ({ROMAN})\b(?!-)", _roman, r" [IVXL]+\b"),
        Rule(r"(?<=\b[CF])#|(?<=\bC)\+\+", lambda m: "sharp" if m[0] == "#" else "plus plus", "[#+]"),
        Rule(r"(?i)\b(press|dial|the|hit) ([#*])(?![\w*#])", lambda m: f"{m[1]} {keys[m[2]]}", "[#*]"),
        Rule(r"(?<=\S) ([=<>]) (?=\S)", lambda m: f" {RELATIONS[m[1]]} ", "[=<>]"),
        Rule(rf"(?!^\+ )({any_of(SIGNS)})", lambda m: SIGNS[m[1]]),
    ]
