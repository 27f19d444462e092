"""The abbreviations that a language's table spells out."""

import re
from functools import partial

from tts_cli.text.spelling.rules import TAKEN, Match, Pattern, Rule, after, any_of, before, final_stop
from tts_cli.text.spelling.shared.language import Language

NAME = r"[ -]?(?:(?:de|del|da|van|von|le|la|et|y|e|und) |l['’]|[a-z]{2,4}\. )?(\w)"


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
    return rf"(?<![\w.])(?:{any_of({*names, *capitalised})})(?:(?<=[.°º№])|(?!\w))"


def _title(language: Language, match: Match) -> str | None:
    """One with a capital needs a name after it, and the "M." of "Jean M. Dupont" is an initial."""
    title = match[0]
    needs_a_name = (
        title in language.titles and title[0].isupper() and (title.endswith(".") or len(title) == 2)
    )
    name = re.match(NAME, after(match))
    if needs_a_name and not (name and name[1].isupper()):
        return None
    if re.fullmatch(r"[A-Z]\.", title) and re.search(r"\w [A-ZÉ]\w+ $|\b[A-Z]\. ?$", before(match)):
        return None
    return _said(language.titles, match) + final_stop(match)


def before_numbers(language: Language) -> list[Rule]:
    """They go after the numbers, whose rules look at them."""
    pattern = rf"(?!(?<={TAKEN} )\w\.){_names(language.before_numbers)}(?=:? ?{TAKEN})"
    return [Pattern(pattern, partial(_said, language.before_numbers))]


def rules(language: Language) -> list[Rule]:
    return [
        Pattern(_names(language.abbreviations), lambda m: _said(language.abbreviations, m) + final_stop(m)),
        Pattern(_names(language.titles), partial(_title, language)),
    ]
