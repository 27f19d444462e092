"""The order of the rules, and those for abbreviations, telephone numbers and codes."""

import re
from functools import partial

from tts_cli.text.spelling import european
from tts_cli.text.spelling.european.tables import Language
from tts_cli.text.spelling.numbers import digit_groups, digits, whole
from tts_cli.text.spelling.rules import (
    ADDRESS_LIKE,
    END,
    NUMERIC,
    START,
    TAKEN,
    LazyRules,
    Match,
    Pattern,
    Rule,
    after,
    any_of,
    before,
    final_stop,
    phrase,
)

INTERNATIONAL = r"\+\d{1,3}(?:[ .-]?\(\d{1,4}\))?(?:[ ./-]?\d){6,12}"
NATIONAL = r"\(?0\d{1,4}\)?(?: ?/ ?|[ .-])\d{2,8}(?:[ .-]\d{2,6}){0,3}|0\d{8,11}"
WITH_AREA = r"(?:\(\d{2,3}\)[ -]?|\d{2,3}[ -])\d{3,5}-\d{4}"
MOBILE = r"[6-9]\d\d(?: \d\d){3}|3\d\d \d{6,7}"  # Spanish, Italian
GROUPED = rf"{WITH_AREA}|{MOBILE}|\d+(?:-\d+){{2,}}|\d{{5}}-\d{{3,4}}"
NAME = r"[ -]?(?:(?:de|del|da|van|von|le|la|et|y|e|und) |l['’]|[a-z]{2,4}\. )?[A-ZÀ-Ý]"
IS = r"(?: (?:ist|lautet|est|es|è|é|is)| ?:)?(?: (?:le|el|il|o|die))?"
PLURAL_NOUN = r" (?:[a-zà-ú]{3,}s|[A-ZÄÖÜ]\w+(?:e|en|er))\b"


def _said(names: dict[str, str], match: Match) -> str:
    """A capital that only opens the sentence is kept."""
    if match[0] in names:
        return names[match[0]]
    said = names[match[0][0].lower() + match[0][1:]]
    return said[0].upper() + said[1:]


def _names(names: dict[str, str]) -> str:
    capitalised = (
        name[0].upper() + name[1:] for name in names if not re.fullmatch(r"\w\.|\w\. ?[A-Z]\.", name)
    )
    return rf"(?<![\w.])(?:{any_of({*names, *capitalised})})(?:(?<=[.°º])|(?!\w))"


def _title(language: Language, match: Match) -> str | None:
    """One with a capital needs a name after it, and the "M." of "Jean M. Dupont" is an initial."""
    title = match[0]
    needs_a_name = (
        title in language.titles and title[0].isupper() and (title.endswith(".") or len(title) == 2)
    )
    if needs_a_name and not re.match(NAME, after(match)):
        return None
    if re.fullmatch(r"[A-Z]\.", title) and re.search(r"\w [A-ZÉ]\w+ $|\b[A-Z]\. ?$", before(match)):
        return None
    return _said(language.titles, match) + final_stop(match)


def _abbreviations(language: Language) -> list[Rule]:
    return [
        Pattern(_names(language.abbreviations), lambda m: _said(language.abbreviations, m) + final_stop(m)),
        Pattern(_names(language.titles), partial(_title, language)),
    ]


def _telephone(language: Language, match: Match) -> str | None:
    code = language.code
    if len(re.sub(r"\D", "", match[0])) < 7:
        return None
    groups = re.findall(r"\d+", match[0])
    if code == "fr" and all(len(group) <= 2 for group in groups):  # French reads them in pairs
        said = ", ".join(whole(group, code) for group in groups)
    else:
        said = digit_groups(match[0], code)
    return phrase(language.address_signs["+"] if match[0][0] == "+" else None, said)


def _code(language: Language, match: Match) -> str | None:
    named = re.search(rf"(?i)\b(?:{language.before_codes}){IS} $", before(match))
    if named and not re.match(PLURAL_NOUN, after(match)):
        return digit_groups(match[0], language.code)
    is_postcode = language.code == "de" and len(match[0]) == 5 and re.search(r"\d\w?, $|\bD-$", before(match))
    return digits(match[0], "de") if is_postcode and re.match(" [A-ZÄÖÜ]", after(match)) else None


def _numbers(language: Language) -> list[Rule]:
    from tts_cli.text.spelling.european import german
    from tts_cli.text.spelling.european.amounts import Amounts
    from tts_cli.text.spelling.european.dates import Dates, Times
    from tts_cli.text.spelling.european.ordinals import Ordinals
    from tts_cli.text.spelling.maths import Arithmetic

    amounts = Amounts(language)
    arithmetic = Arithmetic(language.code)
    telephone = partial(_telephone, language)
    return [
        Pattern(rf"(?<![\w+])(?:{INTERNATIONAL})(?<!000){END}", telephone, r"\+\d"),
        *Dates(language).rules(),
        *Times(language).rules(),
        Pattern(rf"{START}(?<!\d )(?:{NATIONAL}|{GROUPED}){END}(?! ?=)", telephone, r"\d\d"),
        Pattern(rf"{START}\d{{3,}}(?:[ -]\d{{2,4}})*{END}", partial(_code, language), r"\d{3}"),
        *arithmetic.operators(),
        *(german.RULES if language.code == "de" else ()),
        *Ordinals(language).rules(),
        *amounts.rules(),
        *arithmetic.powers(),
        *amounts.last_rules(),
        arithmetic.signs(),
    ]


def _labels(language: Language) -> list[Rule]:
    """They go after the numbers, whose rules look at them."""
    pattern = rf"(?!(?<={TAKEN} )\w\.){_names(language.before_numbers)}(?=:? ?{TAKEN})"
    return [Pattern(pattern, partial(_said, language.before_numbers))]


def _addresses(language: Language) -> list[Rule]:
    from tts_cli.text.spelling import addresses

    return addresses.rules(language.code, language.address_signs)


def _romans(language: Language) -> list[Rule]:
    from tts_cli.text.spelling.european.ordinals import Ordinals

    return Ordinals(language).roman_rules()


def rules(code: str) -> list[Rule]:
    language = european.language(code)
    return [
        LazyRules(ADDRESS_LIKE, partial(_addresses, language)),
        LazyRules(NUMERIC, partial(_numbers, language)),
        LazyRules(r"\b[IVXL]+(?:\b|[eèᵉr])|\b[ivx]{2}", partial(_romans, language)),
        LazyRules(TAKEN, partial(_labels, language)),
        *_abbreviations(language),
        Pattern("&|§+", lambda m: language.words.get(m[0]), "[&§]"),
    ]
