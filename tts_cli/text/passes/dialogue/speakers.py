"""Who says each quotation of a paragraph, where that paragraph leaves no doubt.

A tag names the speaker, or has a pronoun for the person whom the narration was last about. With no tag, a speaker
goes on until the narration turns to someone else.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from tts_cli.text.passes.dialogue import tags
from tts_cli.text.passes.dialogue.names import pronoun_for
from tts_cli.text.passes.dialogue.quotations import DASHES, MARKS, OPENERS, STOPS
from tts_cli.text.passes.dialogue.tags import Clause, Subject, Words
from tts_cli.text.passes.dialogue.verbs import UNSPACED

PERSONAL = ("he", "she")
PRONOUN_OF = dict.fromkeys(("he", "his", "himself"), "he") | dict.fromkeys(("she", "her", "herself"), "she")
# A short clause with a verb of speaking. Its subject opens it, and only the cast tells where that ends.
UNSPACED_TAG = rf"((?:(?!{UNSPACED})\w){{1,12}}) ?(?:{UNSPACED})\w{{0,4}}"
UNSPACED_AFTER = re.compile(rf"\s*(?:と、?|이?라고 |하고 )?{UNSPACED_TAG}[。，.]")
UNSPACED_BEFORE = re.compile(rf"(?:^|[。！？])\s*{UNSPACED_TAG}[：，:]\s*\Z")


@dataclass(frozen=True)
class Speech:
    before: str  # the narration since the last quotation
    text: str
    after: str


@dataclass(frozen=True)
class _Gap:
    """The narration before a quotation."""

    sentences: list[Words]
    leads_in: bool  # its last sentence goes on into the quotation
    follows_speech: bool

    @property
    def opens_with_tag(self) -> bool:
        """Whether its first sentence is still that of the last quotation."""
        if not (self.follows_speech and self.sentences):
            return False
        first = self.sentences[0]
        return not first[0][0].isupper() or tags.tag_at(first, 0) is not None


class Speakers:
    """Of one text, from which it learns who is "he" and who is "she"."""

    def __init__(self) -> None:
        self._pronouns = defaultdict[str, Counter[str]](Counter)

    def of(self, speeches: Sequence[Speech], last: str | None) -> list[str | None]:
        """Names as they are written. `last` is who left a quotation open in the paragraph before."""
        names: list[str | None] = []
        for speech in speeches:
            leads_in = not speech.before.rstrip(" \n-—(").endswith(tuple(f"{STOPS}{MARKS})"))
            gap = _Gap(_sentences(speech.before), leads_in, follows_speech=bool(names))
            self._learn(gap.sentences)
            last = self._speaker(speech, gap, last)
            names.append(last)
        self._learn(_sentences(speeches[-1].after))
        return names

    def _speaker(self, speech: Speech, gap: _Gap, last: str | None) -> str | None:
        unspaced = UNSPACED_BEFORE.search(speech.before[-40:]) or UNSPACED_AFTER.match(speech.after)
        if unspaced:
            return unspaced[1]
        tag = _tag_after(speech)
        if tag and not tag.pronoun:
            return tag.name or None
        if speech.before.count(")") > speech.before.count("("):  # the last quotation was an aside
            return None
        if not gap.sentences:
            return None if gap.follows_speech else last
        clauses = [clause for words in gap.sentences for clause in tags.clauses(words)]
        if gap.opens_with_tag:
            clauses[0] = Clause(None, clauses[0].rest)
        is_interrupted = gap.opens_with_tag and gap.leads_in and len(gap.sentences) == 1
        if is_interrupted and not any(tags.is_verb(word) for each in clauses[1:] for word in each.rest):
            return last
        topic = self._topic([*clauses, Clause(tag, [])], last)
        if tag or (gap.follows_speech and topic == last):
            return topic
        if gap.leads_in:
            words = gap.sentences[-1]
            has_subject = any(clause.subject for clause in tags.clauses(words))
            is_speaking = any(tags.is_verb(word) and helper != "was" for helper, word in pairwise(words))
            return topic if has_subject and is_speaking else None
        is_alone = all(name == topic for each in clauses for name in tags.mentioned(each.rest))
        return topic if is_alone and len(gap.sentences) <= 2 and not gap.follows_speech else None

    def _topic(self, clauses: list[Clause], name: str | None) -> str | None:
        """Whom these are about when they end, having been about `name`."""
        pronoun = self._pronoun(name)
        others: list[str] = []
        for clause in clauses:
            subject = clause.subject
            if subject and not subject.pronoun:
                name = subject.name or None
                pronoun = self._pronoun(name)
                others = []
            elif subject:
                has_rival = any(self._pronoun(other) == subject.pronoun for other in others)
                is_doubtful = has_rival or (others and not pronoun)
                if subject.pronoun not in PERSONAL or pronoun not in ("", subject.pronoun) or is_doubtful:
                    name = None
                pronoun = subject.pronoun
            others += [other for other in tags.mentioned(clause.rest) if other != name]
        return name

    def _learn(self, sentences: list[Words]) -> None:
        """From the first pronoun after a name, as in "Ann shook her head"."""
        name = ""
        for words in sentences:
            for is_name, run in groupby(words, tags.is_name):
                if is_name:
                    name = tags.POSSESSIVE.sub("", " ".join(run))
                    continue
                for word in map(str.lower, run):
                    if name and word in PRONOUN_OF:
                        self._pronouns[name][PRONOUN_OF[word]] += 1
                    if word in PRONOUN_OF or word in tags.PEOPLE or word == "him":
                        name = ""

    def _pronoun(self, name: str | None) -> str:
        """Empty until it is fairly sure."""
        counts = self._pronouns.get(name or "", Counter())
        seen = next((each for each in PERSONAL if counts[each] > 0.6 * counts.total()), "")
        return pronoun_for(name) or seen


def _sentences(text: str) -> list[Words]:
    sentences: list[Words] = [[]]
    for token in tags.tokens(text):
        if token in STOPS:
            sentences.append([])
        elif token[0].isalnum() or (sentences[-1] and (token not in MARKS or token in "'’")):
            sentences[-1].append(token)
    return list(filter(None, sentences))


def is_tag_of(quotation: str, narration: str) -> bool:
    """Whether the two are one sentence, as in: "Stop!" she said."""
    if quotation[-1] not in MARKS:  # it may have had a dash
        is_dashed = narration[0] in DASHES and narration.lstrip(f"{DASHES} ")[:1].islower()
        return is_dashed or (narration[0].islower() and tags.opening_tag(narration) is not None)
    if narration[0].islower() or narration.startswith(("と", "って")):
        return True
    return narration[0] not in OPENERS and _tag_after(Speech("", quotation, narration)) is not None


def _tag_after(speech: Speech) -> Subject | None:
    """After a full stop, "Ann said" starts a sentence of its own, and so it does if it leads into the next."""
    said = speech.text.rstrip(f"{MARKS} \n_")
    after = speech.after.lstrip(" \n,—―–-")
    if after[:1].islower() or not said.endswith(tuple(STOPS)):
        return tags.opening_tag(after)
    is_full_stop = said.endswith(".") and not said.endswith(("..", ". ."))
    leads_on = len(_sentences(after)) == 1 and after.rstrip().endswith((",", ":"))
    return None if is_full_stop or leads_on else tags.opening_tag(after)
