"""The words of a text whose sound a voice would have to guess."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from tts_cli.text.lexicon import index_of
from tts_cli.text.marks import Piece, Pronunciation
from tts_cli.text.printable import printable
from tts_cli.text.spelling.shapes import plain_letters

LETTER = r"[^\W\d_\u2e80-\ud7ff⁰¹²³⁴-⁹]"
WORD = re.compile(rf"(?<![^\W_\u2e80-\ud7ff]){LETTER}+(?:'{LETTER}+)*(?![^\W_\u2e80-\ud7ff⁰¹²³⁴-⁹])")
ENDING = re.compile(r"'(?:s|ll|d|ve|re)$", re.I)
ELIDED = re.compile(r"^(?:\w|qu|[a-z]{2,6})'(?=[A-ZÀ-Þ])")  # as in d'Artagnan
INSIDE_A_SENTENCE = re.compile(r"(?:[\w,;] ?\n? *|\w-)\Z")
ADDRESS = re.compile(r"(?<!\S)\S*?(?:://|www\.|\w@\w)\S*")
CONTEXT = 30  # characters on each side


@dataclass(frozen=True)
class Guess:
    word: str  # in the form that a lexicon needs to match every use
    count: int
    phonemes: str | None
    context: str


@dataclass
class _Uses:
    forms: Counter[str] = field(default_factory=Counter)
    first: int = -1  # where it first stands
    inside: int = -1  # and first inside a sentence, where a capital means something

    @property
    def is_name(self) -> bool:
        return self.inside >= 0 and self.form[0].isupper() and not self.form.isupper()

    @property
    def form(self) -> str:
        """An entry in lower case matches any case, and any entry matches in capitals."""
        forms = [form for form in self.forms if not form.isupper()] or list(self.forms)
        return forms[0] if len(forms) == 1 else forms[0].lower()


def guesses(
    pieces: Iterable[Piece],
    language: str,
    entries: Mapping[str, str],
    say: Callable[[str], str],
    guess: Callable[[str], str] | None,
) -> Iterator[Guess]:
    """`entries` are the user's lexicon, `say` spells a text out, and `guess` gives the voice's IPA, if it has any."""
    text, given = _text_of(pieces)
    given.update(at for start, end, _ in index_of(tuple(entries)).find(text) for at in range(start, end))
    given.update(at for address in ADDRESS.finditer(text) for at in range(*address.span()))
    for uses in _uses(text, given, language).values():
        word = uses.form
        if not _is_guessed(uses, language, guess):
            continue
        context = _context(text, max(uses.first, uses.inside), len(word))
        if word.lower() in say(context).replace("’", "'").lower():  # and is not spelt out, as XIV is
            yield Guess(word, uses.forms.total(), guess(word) if guess else None, context)


def _is_guessed(uses: _Uses, language: str, guess: Callable[[str], str] | None) -> bool:
    """Only English has a dictionary here. Elsewhere it is names that the spelling does not decide."""
    if language != "en":
        return uses.is_name
    from tts_cli.text.guesses import english

    if not english.is_known(uses.form, is_name=uses.is_name):
        return True
    if not guess or not (uses.is_name or uses.form.istitle()):
        return False
    return english.is_doubtful(uses.form, guess(uses.form), is_name=uses.is_name)


def _text_of(pieces: Iterable[Piece]) -> tuple[str, set[int]]:
    """With the places of the characters that have a pronunciation."""
    parts = []
    length = 0
    given = set[int]()
    for piece in pieces:
        if isinstance(piece, Pronunciation):
            given.update(range(length - len(piece.words), length))
            continue
        part = plain_letters(unicodedata.normalize("NFC", piece)) if isinstance(piece, str) else "\n\n"
        parts.append(part)
        length += len(part)
    return "".join(parts), given


def _uses(text: str, given: set[int], language: str) -> dict[str, _Uses]:
    found = defaultdict[str, _Uses](_Uses)
    for match in WORD.finditer(text.replace("’", "'")):
        start = match.start()
        word = match[0]
        if "'" in word:
            word = ENDING.sub("", word) if language == "en" else ELIDED.sub("", word)
            start += match[0].index(word)
        if start in given or len(word) < 2:
            continue
        uses = found[word.lower()]
        uses.forms[word] += 1
        if uses.first < 0:
            uses.first = start
        if uses.inside < 0 and not word.isupper() and _is_inside_a_sentence(text, match.start()):
            uses.inside = start
    return found


def _is_inside_a_sentence(text: str, at: int) -> bool:
    return bool(INSIDE_A_SENTENCE.search(text, max(0, at - 4), at))


def _context(text: str, start: int, length: int) -> str:
    """Whole words, of its own paragraph."""
    before = text[max(0, start - CONTEXT) : start]
    after = text[start + length : start + length + CONTEXT]
    if "\n\n" not in before and len(before) == CONTEXT:
        before = re.sub(r"^\S*\s", "", before)
    if "\n\n" not in after and len(after) == CONTEXT:
        after = re.sub(r"\s\S*$", "", after)
    return printable(before.rpartition("\n\n")[2] + text[start : start + length] + after.partition("\n\n")[0])
