"""English: the order of its rules. Each group is imported and built when a text first needs it."""

from functools import partial

from tts_cli.text.spelling.rules import ADDRESS_LIKE, NUMERIC, TAKEN, LazyRules, Pattern, Rule, table

ADDRESS_SIGNS = table(
    ".=dot, /=slash, @=at, -=dash, _=underscore, :=colon, +=plus, ?=question mark, &=and, #=hash, "
    "~=tilde, %=percent"
) | {"=": "equals"}
SIGNS = table("& &&=and, @=at, §=section, §§=sections, №=number, ↑=up, ↓=down")
ARROWS = table("→=to, ⇒=implies, ←=from, ↔=to and from, ⇔=if and only if")
# A point inside the text, a slash, a short capitalised word that is not the first, or what may lack both.
MAY_BE_SHORTENED = r"\..|/| [A-Z][a-z]{1,3}\b|^[DMS][rst]|etc\.|[Vv]s\b|ept\.|rox\."


def _keys(keys: dict[str, str]) -> list[Rule]:
    return [
        Pattern(r"(?<=\b[CF])#|(?<=\bC)\+\+", lambda m: "sharp" if m[0] == "#" else "plus plus"),
        Pattern(
            r"(?i)\b(press|dial|the|then|hit) ([#*])(?![^\W\d]|[*#]|\d+\*)", lambda m: f"{m[1]} {keys[m[2]]}"
        ),
        Pattern(r"(?<=\w )#(?=[A-Za-z]{2})", "hashtag "),
    ]


def _addresses() -> list[Rule]:
    from tts_cli.text.spelling import addresses

    return addresses.rules("en", ADDRESS_SIGNS)


def _numbers(language: str) -> list[Rule]:
    from tts_cli.text.spelling import maths
    from tts_cli.text.spelling.english import codes, dates, numbers, times

    arithmetic = maths.Arithmetic("en")
    return [
        *times.STAMPS,
        *dates.rules(language),
        *times.RULES,
        *codes.RULES,
        numbers.BY,
        *arithmetic.operators(),
        *numbers.AMOUNTS,
        *arithmetic.powers(),
        *numbers.PLAIN,
        codes.LEFT_OVER,
        arithmetic.signs(),
    ]


def _words() -> list[Rule]:
    from tts_cli.text.spelling.english import words

    return words.RULES


def _capitals() -> list[Rule]:
    from tts_cli.text.spelling.english import capitals

    return capitals.RULES


def rules(language: str, reads_digits: bool) -> list[Rule]:
    keys = {"*": "star", "#": "hash" if language == "en-GB" else "pound"}
    return [
        LazyRules(ADDRESS_LIKE, _addresses),
        LazyRules(r"[#*+]", lambda: _keys(keys)),
        *([] if reads_digits else [LazyRules(NUMERIC, partial(_numbers, language))]),
        LazyRules(MAY_BE_SHORTENED, _words),
        LazyRules(r"[A-Z][A-Z.]|[IVXL]\b", _capitals),
        Pattern(f"[&@§№]+|[↑↓](?= ?{TAKEN})", lambda m: SIGNS.get(m[0]), "[&@§№↑↓]"),
    ]
