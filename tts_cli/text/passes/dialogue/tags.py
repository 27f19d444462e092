"""Speech tags, such as "said Ann", and the subjects of a sentence's clauses."""

import re
from dataclasses import dataclass
from typing import TypeAlias

from tts_cli.text.passes.dialogue.verbs import PHRASES, VERBS

Words: TypeAlias = list[str]  # with their punctuation among them
TOKEN = re.compile(
    rf"(?:{PHRASES})\b|(?:Mrs?|Ms|Messrs|Dr|St|Prof|Rev|Capt|Col|Mme|Mlle|Sra?|[A-HJ-Z])\.(?= )"
    r"|[^\W_]+(?:(?:['’]|-(?!t-|il|elle|je\b))[^\W_]+)*|--+|[^\s_*]"
)
POSSESSIVE = re.compile(r"['’]s$")
PRONOUNS = frozenset("he she they we you er sie il elle hij zij ze han hon hun он она".split())
PARTICLES = frozenset("de du da di del la le van von der den".split())  # within a name
EPITHETS = frozenset("the poor old young little good honest dear der die el la le il o".split())
ADVERBS = frozenset("then now again at last length once more only still also soon had would".split())
DETERMINERS = frozenset("the a an his her their its my our another some one this that".split())
PREPOSITIONS = frozenset(
    "to at of in on with by for from upon about after before towards toward into as than like over".split()
)
CONJUNCTIONS = frozenset(
    "and but so yet then when while until till though although that as if whereupon because for".split()
)
OPENERS = frozenset(  # other words that only the start of a sentence gives a capital
    "all here how however it meanwhile no not now oh once only or perhaps presently since still such there "
    "these those thus well what which who why yes suddenly finally again both each even just nothing".split()
)
PEOPLE = frozenset(  # by which a text describes someone whom it does not name
    "man men woman women girl boy child children lady ladies gentleman gentlemen fellow voice other others friend "
    "companion father mother papa mamma brother sister son daughter husband wife aunt uncle niece nephew cousin "
    "stranger visitor host hostess servant maid master mistress doctor latter former someone somebody everyone "
    "everybody nobody".split()
)
NO_NAMES = DETERMINERS | PREPOSITIONS | CONJUNCTIONS | OPENERS | PRONOUNS | PEOPLE - {"aunt", "uncle", "lady"}
REPLIES = frozenset(
    "reply answer remark comment response question exclamation observation words retort".split()
)
LINKS = frozenset(", ; : -- — ( and but so yet then whereupon presently suddenly here now".split())
LONGEST_TAG = 200  # characters


@dataclass(frozen=True)
class Subject:
    name: str = ""  # as it is written
    pronoun: str = ""


SOMEONE = Subject()  # who is only described


@dataclass(frozen=True)
class Clause:
    subject: Subject | None  # if it is a person
    rest: Words


def tokens(text: str) -> Words:
    return TOKEN.findall(" ".join(text.split()))


def is_verb(token: str) -> bool:
    return token.replace("’", "'") in VERBS


def has_verb(text: str) -> bool:
    return any(map(is_verb, tokens(text)))


def is_name(token: str) -> bool:
    return token[:1].isupper() and (token.lower() not in NO_NAMES or token in ("Doctor", "Master", "Father"))


def _word(words: Words, at: int) -> str:
    return words[at] if at < len(words) else ""


def _name_end(words: Words, start: int) -> int:
    end = start
    while is_name(_word(words, end)) and (end == start or "I" not in (words[start], words[end])):
        end += 2 if _word(words, end + 1) in PARTICLES and is_name(_word(words, end + 2)) else 1
    return end


def _subject_at(words: Words, start: int) -> tuple[Subject | None, int]:
    """A name or a pronoun, and where it ends."""
    if _word(words, start).lower() in PRONOUNS:
        return Subject(pronoun=words[start].lower()), start + 1
    first = start
    while _word(words, first).lower() in EPITHETS:
        first += 1
    end = _name_end(words, first)
    if end == first:
        return None, start
    is_shared = _word(words, end) == "and" and is_name(_word(words, end + 1))
    if is_shared or POSSESSIVE.search(words[end - 1]) or _word(words, end) in ("'", "’", "s"):
        return SOMEONE, end
    return Subject(" ".join(words[first:end])), end


def _after_adverbs(words: Words, start: int) -> int:
    while _word(words, start) in ADVERBS or re.fullmatch("[a-z]{2,}ly", _word(words, start)):
        start += 1
    return start


def _inverted_subject(words: Words, start: int) -> Subject:
    """After its verb. It may have an adjective, as in "cried the astonished Ann"."""
    adjective = start + (_word(words, start) == "the")
    has_adjective = re.fullmatch("[a-z-]+(?:ed|ing|ous|ful|ent|ant|y|less|ive|le)", _word(words, adjective))
    return _subject_at(words, adjective + 1 if has_adjective else start)[0] or SOMEONE


def tag_at(words: Words, start: int) -> Subject | None:
    """The subject of "said Ann" or "Ann said"."""
    verb = _after_adverbs(words, start)
    if is_verb(_word(words, verb)):
        return _inverted_subject(words, verb + 1)
    subject, end = _subject_at(words, start)
    verb = _after_adverbs(words, end)
    is_reported = _word(words, verb + 1) in ("nothing", "that", "he", "she")  # as in: Ann thought he was mad
    return subject if is_verb(_word(words, verb)) and not is_reported else None


def opening_tag(text: str) -> Subject | None:
    """Of the text after a quotation. There, any verb will do before a name, as in "hazarded Ann"."""
    words = tokens(text[:LONGEST_TAG].lstrip(" \n\xa0,—―–-("))
    first = _word(words, 0)
    if first in ("was", "came") and REPLIES.intersection(words[:7]):
        end = _name_end(words, 1)
        owner = " ".join(words[1:end])
        return Subject(POSSESSIVE.sub("", owner)) if POSSESSIVE.search(owner) else SOMEONE
    if re.fullmatch("[a-z]{3,}ed|went", first) and _subject_at(words, 1)[0]:
        return _subject_at(words, 1)[0]
    subject, end = _subject_at(words, 0)
    is_past = re.fullmatch("[a-z]{3,}ed", _word(words, _after_adverbs(words, end)))
    return tag_at(words, 0) or (
        subject if subject and subject.pronoun and is_past and first.islower() else None
    )


def clauses(words: Words) -> list[Clause]:
    """A sentence, cut before each person who is the subject of a main clause, or of a verb of speaking."""
    subject, start = (None, 1) if _opens_with_participle(words) else _person_at(words, 0)
    found = []
    at = max(1, start)
    while at < len(words):
        following, end = _new_subject(words, at)
        if following:
            found.append(Clause(subject, words[start:at]))
            subject, start = following, end
        at = max(end, at + 1)
    return [*found, Clause(subject, words[start:])]


def _opens_with_participle(words: Words) -> bool:
    """Or an adverb. "Running to the door" has no name in it, but "Fielding ran" has."""
    following = _word(words, 1)
    has_no_verb = (
        following in PREPOSITIONS or following in DETERMINERS or following in (",", "up", "down", "out")
    )
    return has_no_verb and len(words[0]) > 6 and words[0].endswith(("ing", "ly", "ed"))


def _new_subject(words: Words, start: int) -> tuple[Subject | None, int]:
    subject, end = _person_at(words, start)
    link = words[start - 1].lower()
    if words[start] in ("who", "it") and is_verb(_word(words, _after_adverbs(words, start + 1))):
        return SOMEONE, start + 1
    if not subject or link in PREPOSITIONS - CONJUNCTIONS:
        return (SOMEONE if link == "heard" else None), end
    if is_verb(_word(words, _after_adverbs(words, end))) or link == "heard":
        return subject, end
    word = _word(words, end)
    has_predicate = word == "," or (word.islower() and word not in CONJUNCTIONS)  # unlike a name in a list
    if (
        has_predicate and link in ("when", "while") and start > 1
    ):  # the sentence may return to its subject, or not
        return (subject if subject.pronoun else SOMEONE), end
    return (subject if has_predicate and link in LINKS else None), end


def _person_at(words: Words, start: int) -> tuple[Subject | None, int]:
    subject, end = _subject_at(words, start)
    if subject or _word(words, start).lower() not in DETERMINERS | PEOPLE:
        return subject, end
    for at in range(start, min(start + 4, len(words))):
        if words[at] in PREPOSITIONS or words[at] in CONJUNCTIONS or not words[at][0].isalpha():
            break
        if words[at].lower() in PEOPLE or (at > start and is_verb(_word(words, at + 1))):
            return SOMEONE, at + 1
    return None, start


def mentioned(words: Words) -> list[str]:
    """The names among these words, and an empty one for each person who is only described."""
    found = []
    at = 0
    while at < len(words):
        end = _name_end(words, at)
        if end > at or words[at] in PEOPLE:
            found.append(POSSESSIVE.sub("", " ".join(words[at:end])))
        at = max(end, at + 1)
    return found
