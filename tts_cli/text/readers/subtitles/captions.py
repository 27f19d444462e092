"""What captions say: each line once, however long it stays on screen, with labels and sounds as asides."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from html import unescape
from itertools import groupby, pairwise

from tts_cli.text.marks import Break, Cue
from tts_cli.text.passes import turns
from tts_cli.text.passes.labels import Labels
from tts_cli.text.passes.omissions import Aside, Found, Kind, has_words
from tts_cli.text.passes.places import CHANGE
from tts_cli.text.readers import ruby, tags

ROLLING_LINES = 4  # the most that rolling captions keep on screen
ROLLING_GAP = 1.0  # seconds between cues, past which the screen has been cleared
FLASH = 0.05  # seconds; nobody can read a cue so short, so it only moves the lines up
QUICKEST_WORD = 0.1  # seconds
LONG_CHAIN = 12  # cues that each carry on the last; a drill builds up its sentence in fewer
WORD_TIME = re.compile(r"<\d+:[\d:.]+>")
STYLING = re.compile(r"</?(?:[biucvs]|em|strong|font|lang|span)\b[^<>]*>|<[\d:.]+>|\{\\[^{}]*\}", re.I)
VOICE = re.compile(r"(?!(?<=\w)<v (?-i:[a-z]))<v(?:\.[^\s<>]*+)?(?:\s([^<>]*+))?>|</v>", re.I)
NEW_LINE = re.compile(r"<br ?/?>|\\[Nn]")
HARD_SPACE = "\\h"
SECOND_TURN = re.compile(r"(?<=[.?!…]) (?=- ?[A-Z(\[])")
RUBY = re.compile(r"(?:<ruby>|(?<=</rt>))(?P<base>[^<>]*+)<rt>(?P<annotation>[^<>]*+)(?:</rt>)?|</?ruby>")
TURN = re.compile(r"[-–—‐]+(?!\d)\s*|>>+\s*")
LABEL = re.compile(
    r"(?P<name>[^\W\d_][\w.'’#&-]{0,20}(?: [\w.'’#&-]{1,20}){0,3})(?: ?[(\[][^()\[\]]{1,40}[)\]])? ?[:：](?!\d|//)"
)
ANY_LABEL = re.compile(r"(?P<name>[^:：]{1,80}?)(?P<direction> ?[(\[][^()\[\]]{1,40}[)\]])? ?[:：]")
SOUND = re.compile(
    rf"(?P<tag>(?i:{CHANGE.pattern}))"  # which is no sound, and may hold round brackets
    r"|(?<!\[)\[(?!\[|pause\b|[a-z]+:\S)[^\[\]]{1,200}\]:?|\([^()]{1,200}\):?|（[^（）]{1,200}）|【[^【】]{1,200}】"
    r"|^\*[^*]{1,200}\*$",
    re.M,
)


@dataclass(frozen=True)
class Subtitle:
    cue: Cue
    lines: list[str]
    voices: list[str]  # for each line, the name in the <v> that it stands in, or ""
    has_word_times: bool = False
    repeated: str = ""  # the words before its lines, which the last caption had too


def read(captions: list[Subtitle], cast: Labels) -> Iterator[Found]:
    captions = _unrolled(captions)
    speakers = _speakers(captions)
    for caption in captions:
        yield caption.cue
        if caption.repeated:
            yield Aside(Kind.REPEAT, [f"{caption.repeated} "])
        yield from _turns(caption, speakers, cast)


def unstyled(cue: Cue, source: list[str]) -> Subtitle:
    """Each voice starts a line."""
    lines: list[str] = []
    voices: list[str] = []
    parts = ["", *VOICE.split(NEW_LINE.sub("\n", "\n".join(source)))]
    for name, part in zip(parts[::2], parts[1::2], strict=True):
        voice = " ".join(unescape(name or "").split())
        text = SECOND_TURN.sub("\n", unescape(STYLING.sub(_unless_prose, part)).replace(HARD_SPACE, " "))
        if lines and not has_words(text):  # a stop after </v>
            lines[-1] += "".join(text.split())
            continue
        for line in text.split("\n"):
            if line.strip():
                lines.append(" ".join(line.split()))
                voices.append(voice)
    return Subtitle(cue, lines, voices, has_word_times=any(map(WORD_TIME.search, source)))


def _unless_prose(styling: re.Match[str]) -> str:
    tag = styling[0]
    return tag if tag[0] == "<" and not tag.startswith("<lang ") and tags.is_prose(tag) else ""


def _carried(previous: Subtitle, caption: Subtitle) -> int:
    """How many of its first words were the last lines of the previous caption."""
    if caption.cue.start > previous.cue.end + ROLLING_GAP:
        return 0
    text = " ".join(caption.lines) + " "
    for count in range(min(len(previous.lines), ROLLING_LINES), 0, -1):
        kept = " ".join(previous.lines[-count:]) + " "
        if text.startswith(kept):
            return kept.count(" ")
    return 0


def _unrolled(captions: list[Subtitle]) -> list[Subtitle]:
    """People repeat themselves too, so repeats go only if the file scrolls or grows as a machine makes it."""
    pairs = list(pairwise(captions))
    carried = [_carried(*pair) for pair in pairs]
    scrolled = 0
    grown = 0
    for (previous, caption), words in zip(pairs, carried, strict=True):
        if words and previous.lines != caption.lines:
            if caption.lines[0] in previous.lines:
                scrolled += 1
            else:
                grown += 1
    if (not scrolled and grown < 2) or 3 * (scrolled + grown) < len(pairs):
        return captions
    if not _is_rolled_by_machine(captions[1:], carried) and not any(each.has_word_times for each in captions):
        return captions
    return [_without(caption, words) for caption, words in zip(captions, [0, *carried], strict=True)]


def _is_rolled_by_machine(captions: list[Subtitle], carried: list[int]) -> bool:
    """The chain of repeats is long, or their cues are too short for them to be said again."""
    if any(is_carried and len(list(run)) >= LONG_CHAIN for is_carried, run in groupby(carried, bool)):
        return True
    repeats = [caption for caption, words in zip(captions, carried, strict=True) if words]
    return 3 * sum(map(_is_too_short, repeats)) >= len(repeats)


def _is_too_short(caption: Subtitle) -> bool:
    words = sum(len(line.split()) for line in caption.lines)
    return caption.cue.end - caption.cue.start < max(FLASH, QUICKEST_WORD * words)


def _without(caption: Subtitle, count: int) -> Subtitle:
    """The caption less its first `count` words."""
    lines = []
    voices = []
    repeated = " ".join(" ".join(caption.lines).split()[:count])
    for line, voice in zip(caption.lines, caption.voices, strict=True):
        words = line.split()
        if words[count:]:
            lines.append(" ".join(words[count:]))
            voices.append(voice)
        count = max(0, count - len(words))
    return replace(caption, lines=lines, voices=voices, repeated=repeated)


def _label(line: str) -> re.Match[str] | None:
    if ":" not in line and "：" not in line:
        return None
    turn = TURN.match(line)
    return LABEL.match(line, turn.end() if turn else 0)


def _speakers(captions: list[Subtitle]) -> set[str]:
    """Names in capitals. "Listen:" is speech, so other names must recur, or open most of the captions."""
    labels = (_label(line) for caption in captions for line in caption.lines)
    names = Counter(label["name"] for label in labels if label and not _goes_on(label))
    titled = {name: count for name, count in names.items() if name.istitle()}
    is_script = len(titled) > 1 and 2 * sum(titled.values()) > len(captions)
    recurring = max(2, len(captions) // 100)
    speakers = {name for name, count in titled.items() if is_script or count >= recurring}
    return speakers | {name for name in names if name.isupper()}


def _goes_on(label: re.Match[str]) -> bool:
    return not label["name"].isupper() and label.string[label.end() :].lstrip()[:1].islower()


def _turns(caption: Subtitle, speakers: set[str], cast: Labels) -> Iterator[Found]:
    """A dash, a label or a <v> starts another speaker's turn."""
    held: list[str] = []
    last_voice = ""
    for line, voice in zip(caption.lines, caption.voices, strict=True):
        opening, line = _opening(line, voice, speakers, cast)
        if opening or voice != last_voice:
            yield from _speech(held)
            if opening or held:
                yield Break.LINE
            yield from opening or [turns.speaker(voice)]
            held = []
        last_voice = voice
        held.append(line)
    yield from _speech(held)


def _opening(line: str, voice: str, speakers: set[str], cast: Labels) -> tuple[list[Found], str]:
    """What stands for the line's dash or label, if it has one, and the rest of the line."""
    dash = TURN.match(line)
    start = dash.end() if dash else 0
    label = ANY_LABEL.match(line, start) if cast.voices else None
    if label and label["name"] in cast:
        direction = Aside(Kind.SOUND, [label["direction"] or "", " "])
        return [turns.speaker(label["name"]), direction], line[label.end() :].lstrip()
    label = _label(line)
    if label and label["name"] in speakers:
        if not voice:
            cast.report_missing(label["name"])
        return [turns.speaker(voice), Aside(Kind.SPEAKER, [f"{label[0]} "])], line[label.end() :].lstrip()
    if dash or (label and cast.voices and cast.looks_like_label(label["name"])):
        return [turns.speaker(voice)], line[start:].lstrip()
    return [], line


def _speech(lines: list[str]) -> Iterator[Found]:
    text = "\n".join(lines)
    start = 0
    for sound in SOUND.finditer(text):
        if _is_sound(sound):
            yield from _with_ruby(text[start : sound.start()])
            yield from (" ", Aside(Kind.SOUND, [" ".join(sound[0].split()), " "]))
            start = sound.end()
    yield from _with_ruby(text[start:] + " ")


def _is_sound(match: re.Match[str]) -> bool:
    """Round brackets within a sentence hold speech, unless they hold capitals or only a word or two."""
    if match["tag"]:
        return False
    if not match[0].startswith("("):
        return True
    before = match.string[max(0, match.start() - 2) : match.start()]
    if not re.search(r"[\w,] ?\Z", before) or match[0].isupper():
        return True
    return before.endswith(" ") and len(match[0].split()) <= 2 and not re.search(r"\d", match[0])


def _with_ruby(text: str) -> Iterator[Found]:
    text = text.replace("\n", " ")
    start = 0
    for match in RUBY.finditer(text):
        yield text[start : match.start()]
        if match["annotation"] is not None:
            yield from ruby.read(match["base"], match["annotation"])
        start = match.end()
    yield text[start:]
