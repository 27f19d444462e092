"""Whether what stands in quotation marks is said by someone, or is a term or a title in the narrator's sentence."""

import re

from tts_cli.text.passes.dialogue.prose import LINE_ENDS
from tts_cli.text.passes.dialogue.quotations import DASHES, MARKS, PUNCTUATION, STOPS
from tts_cli.text.passes.dialogue.tags import has_verb, opening_tag

AROUND = f"{MARKS}_*() \xa0\u202f{LINE_ENDS}"
QUOTATIVE = re.compile(r"と(?!い[うっわ]|は|し|呼)|って|이?라고|\s?하고")
NAMING = re.compile(
    r"\b(?:the|an?|of|called|named|entitled|titled|marked|words?|as|in|is|was|his|her)\Z", re.I
)
FULL_STOP = re.compile(rf"(?<![MD]r)(?<!Mrs)[{STOPS}]")
TITLE = re.compile(r"[A-Z][\w'’-]*(?:\s(?:(?:of|the|and|an?|in|to)\s)*[A-Z][\w'’-]+){1,6}[,.]?")
NEAR = 80  # characters
SENTENCE = 7  # words, which are too many for a term or a title


def is_speech(before: str, quoted: str, after: str, *, follows_speech: bool) -> bool:
    """`before` and `after` are the text on either side, up to the next quotation or the paragraph's end."""
    said = quoted.strip(AROUND)
    if not any(map(str.isalnum, said)):
        return False
    lead = before.rstrip(AROUND)
    is_punctuated = said[-1] in PUNCTUATION
    is_lower = said[0].islower()
    is_long = len(said.split()) >= SENTENCE
    has_tag = opening_tag(after) is not None or bool(QUOTATIVE.match(after))
    if not lead or lead[-1] in STOPS:
        return has_tag or _is_sentence(said, after, may_be_lower=follows_speech or bool(lead))
    if lead[-1].isalnum() and TITLE.fullmatch(said):
        return False
    is_named = bool(NAMING.search(lead[-10:]))
    is_resumed = follows_speech and len(lead) < NEAR and not FULL_STOP.search(lead) and not is_named
    if (is_punctuated and has_tag and said[-1] != ".") or (is_resumed and (is_punctuated or is_long)):
        return True
    is_introduced = has_verb(lead[-NEAR:])
    if lead[-1] in ":：":
        return is_punctuated or is_long or is_introduced or not is_lower
    if lead[-1] in f",;，、{DASHES}" and is_lower:
        return is_introduced or ((follows_speech or is_long) and (is_punctuated or has_tag))
    if lead[-1] in f",;，、{DASHES}":
        return is_punctuated or is_long or is_introduced or has_tag
    if is_named:
        return is_long and is_punctuated and not is_lower
    if has_verb(lead.split()[-1]) or QUOTATIVE.match(after):
        return is_punctuated or not is_lower or lead.endswith("said")
    return not is_lower and is_punctuated and (is_long or said[-1] in "!?！？。")


def _is_sentence(said: str, after: str, *, may_be_lower: bool) -> bool:
    """Of what opens one. It may instead be the subject, as in: "Younger" may mean son."""
    if after.startswith(tuple(DASHES)) or len(said.split()) >= SENTENCE:
        return True
    stands_alone = not any(map(str.isalnum, after)) or after.lstrip(" ")[0] in f"{STOPS}{LINE_ENDS}"
    return (may_be_lower or not said[0].islower()) and (said[-1] in PUNCTUATION or stands_alone)
