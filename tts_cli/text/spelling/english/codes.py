"""English numbers that name and do not count: telephones, codes, houses, versions and parts of words."""

import re

from tts_cli.text.spelling.english.dates import pairs, pluralised
from tts_cli.text.spelling.numbers import digit_groups, digits, whole
from tts_cli.text.spelling.rules import (
    END,
    START,
    TAKEN,
    Match,
    Pattern,
    Rule,
    after,
    any_of,
    before,
    phrase,
    table,
)

LABELS = table(
    "no=number, nos=numbers, fig=figure, figs=figures, vol=volume, ch chap=chapter, p=page, pp=pages, "
    "ext=extension, apt=apartment, ste=suite, sec=section, eq=equation, art=article, tel=telephone, ca c=circa"
)
STATES = table(
    "AL=Alabama, AK=Alaska, AZ=Arizona, AR=Arkansas, CA=California, CO=Colorado, CT=Connecticut, DE=Delaware, "
    "DC=DC, FL=Florida, GA=Georgia, HI=Hawaii, ID=Idaho, IL=Illinois, IN=Indiana, IA=Iowa, KS=Kansas, "
    "KY=Kentucky, LA=Louisiana, ME=Maine, MD=Maryland, MA=Massachusetts, MI=Michigan, MN=Minnesota, "
    "MS=Mississippi, MO=Missouri, MT=Montana, NE=Nebraska, NV=Nevada, NH=New Hampshire, NJ=New Jersey, "
    "NM=New Mexico, NY=New York, NC=North Carolina, ND=North Dakota, OH=Ohio, OK=Oklahoma, OR=Oregon, "
    "PA=Pennsylvania, RI=Rhode Island, SC=South Carolina, SD=South Dakota, TN=Tennessee, TX=Texas, UT=Utah, "
    "VT=Vermont, VA=Virginia, WA=Washington, WV=West Virginia, WI=Wisconsin, WY=Wyoming"
)
STREET = r"(?i:St|Street|Ave|Avenue|Rd|Road|Blvd|Boulevard|Dr|Drive|Ln|Lane|Way|Hwy|Highway|Pkwy|Parkway|Ct|Court)\b"
CODE = (
    r"code|pin|otp|passcode|password|zip|postcode|extension|ext\.|id|isbn|error|phone|tel\.|fax|serial"
    r"|(?:order|tracking|account|reference|confirmation|booking|ticket|invoice|serial|card|case|phone|policy)"
    r" (?:number|no\.|#)|(?:order|ticket|invoice) ?#|(?:card|account|number) ending(?: in| with)?"
)
NAMES_A_CODE = re.compile(
    rf"(?i)\b(?:(?:{CODE})(?: is| was|:| is:)?|dial|dialed|call|called|calling|text) ?#?$"
)
IS_A_CODE = re.compile(r"(?i) (?:is|as) your (?:\w+ ){0,3}(?:code|pin|otp)\b")
COUNTS = re.compile(r" (?!is\b|as\b|was\b|has\b|expires\b|works\b|opens\b|unlocks\b)[a-z]+s\b| people\b| ?%")
NAMES_A_PLACE = re.compile(
    r"(?i)\b(?:room|flight|suite|apt\.?|apartment|route|form|highway|boeing|rtx|gtx) #?$"
)
NAMES_A_PART = re.compile(
    r"(?i)\b(?:chapter|ch\.|part|book|volume|vol\.|section|episode|season|track|disc|lesson|unit|step|day|week"
    r"|level|act|scene|page|figure|table|module|question|exercise) #?$"
)
NORTH_AMERICAN = r"(?:1[-. ])?(?:\(\d{3}\)[ -]?|\d{3}[-.])\d{3}[-.]\d{4}|\(\d{3}\) \d{3} \d{4}"
INTERNATIONAL = r"\+\d{1,3}(?:[ .-]?\(\d{1,4}\))?(?:[ .-]?\d){6,12}"
NATIONAL = r"\(?0\d{1,4}\)?(?:[ -]\d{3,8}){1,3}"
GROUPED = r"\d{3}-\d{3}[1-9]|555-\d{4}|\d+(?:-\d+){2,}|\d{5}-\d{4}|\d{4}(?: \d{4}){3}"


def _label(match: Match) -> str | None:
    if re.search(r"\d ?$", before(match)):  # "30 sec. 5 times"
        return None
    return LABELS[match[1].lower()]


def _telephone(match: Match) -> str:
    groups = re.sub(r"\beight zero zero(?=,)", "eight hundred", digit_groups(match[0], "en"))
    return phrase("plus" if match[0][0] == "+" else None, groups)


def _lettered_telephone(match: Match) -> str:
    area = "eight hundred" if match[1] == "800" else digits(match[1], "en")
    rest = (
        digits(part, "en") if part.isdecimal() else part for part in re.findall(r"\d+|[A-Za-z]+", match[2])
    )
    return f"one, {area}, {' '.join(rest)}"


def _named(match: Match) -> str | None:
    """The words around it tell a code, a room or a house from an amount."""
    rest = after(match)
    if (NAMES_A_CODE.search(before(match)) and not COUNTS.match(rest)) or IS_A_CODE.match(rest):
        return digit_groups(match[0], "en")
    if not re.fullmatch(r"[1-9]\d{2,3}", match[0]):
        return None
    is_house = re.match(rf" (?:[A-Z]\w*\.? |\d+(?:st|nd|rd|th) ){{1,3}}(?=[A-Z]){STREET}", rest)
    return pairs(match[0]) if is_house or NAMES_A_PLACE.search(before(match)) else None


def _padded(match: Match) -> str | None:
    """The zero of "Chapter 02", or of a heading's "02.", only keeps them in order."""
    opens_a_title = (
        not before(match) and len(match[0]) == 2 and re.match(r"[.:)]?(?: [-–—])?(?: [A-Z]|$)", after(match))
    )
    return whole(match[1], "en") if opens_a_title or NAMES_A_PART.search(before(match)) else None


def _state(match: Match) -> str | None:
    if not re.search(r"[A-Z][a-z]+, $", before(match)):  # its town
        return None
    if match[2]:
        return f"{STATES[match[1]]}, {digit_groups(match[2], 'en')}"
    return STATES[match[1]] if re.search(rf"\b{STREET}\.?,", before(match)) else None


def _version(match: Match) -> str:
    return phrase(match[1] and "version", " point ".join(whole(part, "en") for part in match[2].split(".")))


def _in_a_word(match: Match) -> str:
    integer, fraction, plural = match.groups()
    said = whole(integer, "en")
    if len(integer) > 4:
        said = digits(integer, "en")
    elif len(integer) > 2 and integer[0] != "0" and not fraction:
        said = pairs(integer)
    if fraction:
        said += f" point {digits(fraction, 'en')}"
    return pluralised(said) if plural else said


RULES: list[Rule] = [
    Pattern(rf"{START}1-(8\d\d|900)-((?=[\d-]{{0,8}}[A-Za-z])\w+(?:-\w+)*)", _lettered_telephone, "1-[89]"),
    Pattern(rf"(?<![\w+])(?:{INTERNATIONAL})(?<!000){END}", _telephone, r"\+\d"),
    Pattern(rf"{START}(?:{NORTH_AMERICAN}|{NATIONAL}){END}", _telephone, r"\d{3}"),
    Pattern(rf"(?<=[a-z], )({any_of(STATES)})\b(?:,? (\d{{5}}(?:-\d{{4}})?){END})?", _state, ", [A-Z]{2}"),
    Pattern(rf"{START}(?:{GROUPED}){END}(?!-\d| ?=)", lambda m: digit_groups(m[0], "en"), r"\d[- ]\d"),
    Pattern(rf"{START}0{{1,2}}([1-9]\d?){END}", _padded, r"\b0"),
    Pattern(rf"{START}(?<![$£€])(?:\d{{3,}}(?:[ -]\d{{3,4}})*|\d\d(?: \d\d){{2,}}){END}", _named, r"\d\d"),
    Pattern(
        rf"(?i)(?<![\w.'’])({any_of(LABELS)})(?:\.|(?<=apt)|(?<=ext))(?= ?[\d{TAKEN}])",
        _label,
        rf"[.t] ?[\d{TAKEN}]",
    ),
    Pattern(rf"{START}(v(?=\d+\.))?(\d+(?:\.\d+){{2,}}|(?<=v)\d+\.\d+){END}", _version, r"\d\.\d"),
]
LEFT_OVER = Pattern(r"(\d+)(?:\.(\d+))?((?<=\d\d)s\b)?", _in_a_word, r"\d")
