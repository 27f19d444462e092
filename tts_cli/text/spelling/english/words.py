"""English abbreviations: titles, streets, firms and Latin."""

import re

from tts_cli.text.spelling.rules import TAKEN, Match, Pattern, Rule, after, any_of, before, final_stop, table

TITLES = table(
    "Mr MR=Mister, Mrs MRS=Missus, Ms=Miz, Dr DR=Doctor, Prof=Professor, Rev=Reverend, Hon=Honorable, "
    "Gen=General, Col=Colonel, Capt=Captain, Lt=Lieutenant, Sgt=Sergeant, Maj=Major, Adm=Admiral, "
    "Gov=Governor, Sen=Senator, Rep=Representative, Pres=President, St=Saint, Mt=Mount, Ft=Fort, Fr=Father"
)
AFTER_NAMES = table(
    "St=Street, Dr=Drive, Ave=Avenue, Rd=Road, Blvd=Boulevard, Ln=Lane, Hwy=Highway, Pkwy=Parkway, Ct=Court, "
    "Sq=Square, Jr=Junior, Sr=Senior, Inc=Incorporated, Ltd=Limited, Corp=Corporation, Co=Company, Bros=Brothers"
)
SHORTENED = table(
    "e.g.=for example, i.e.=that is, etc.=et cetera, vs. vs=versus, approx.=approximately, "
    "dept.=department, cf.=compare, w/o=without, and/or=and or, a.k.a.=also known as"
)


def _after_name(match: Match) -> str | None:
    """In "Main St." but not in "Visit St. Paul", nor in "Rocks—St. Anne's"."""
    words = before(match).split()
    if not words or not re.search(rf"[\w&{TAKEN}][,.]? $", before(match)):
        return None
    is_street = match[1] == "St" and len(words) > 1 and (TAKEN in words[-2] or words[-2] in ("on", "down"))
    if match[1] in TITLES and re.match(r" [A-Z]", after(match)) and (words[-1][-1] == "," or not is_street):
        return None
    if not (words[-1][0].isupper() or TAKEN in words[-1] or words[-1] == "&"):
        return None
    return AFTER_NAMES[match[1]] + final_stop(match)


RULES: list[Rule] = [
    Pattern(rf"\b({any_of(AFTER_NAMES)})\b(?!-)\.?", _after_name),
    Pattern(
        rf"\b({any_of(TITLES)})(?:\.|(?<=Mr|Dr|Ms|rs|St|Mt)\b)(?= ?[A-Z]| and Mrs)", lambda m: TITLES[m[1]]
    ),
    Pattern(
        rf"(?<![\w.])(?!VS)(?i:({any_of(SHORTENED)}))(?!\w)",
        lambda m: SHORTENED[m[1].lower()] + final_stop(m),
        r"[./]|[Vv]s",
    ),
]
