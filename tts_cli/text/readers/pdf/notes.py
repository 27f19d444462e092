"""Footnotes: small print at the foot of a column, which opens with a mark that is raised in the text above."""

import re
from collections import Counter

from tts_cli.text.readers.pdf.lines import RAISED, TextLine
from tts_cli.text.readers.pdf.order import MOST_LINES

MARK = re.compile(r"\d{1,3}(?!\d)|\*+|[†‡§¶]")


def find_notes(lines: list[TextLine], body_size: float) -> list[list[TextLine]]:
    """The lines of each note on a page. Other small print is left to be spoken."""
    marks = {
        mark for line in lines for raised in RAISED.findall(line.text, 1) for mark in MARK.findall(raised)
    }
    if not marks or len(lines) > MOST_LINES:
        return []
    large = [line for line in lines if line.size > 0.95 * body_size]
    notes: list[list[TextLine]] = []
    for line in lines:
        if line.size > 0.95 * body_size:
            continue
        if _opening_mark(line) in marks and _is_at_foot(line, large):
            notes.append([line])
        elif notes and _runs_on(notes[-1][-1], line):
            notes[-1].append(line)
    return notes


def sure_marks(lines: list[TextLine], notes: list[list[TextLine]]) -> set[str]:
    """The notes' marks that are raised only once among a page's other lines, and so are no powers."""
    raised = Counter(mark for line in lines for mark in RAISED.findall(line.text))
    return {mark for note in notes if (mark := _opening_mark(note[0])) and raised[mark] == 1}


def _opening_mark(line: TextLine) -> str | None:
    raised = RAISED.match(line.text)
    mark = MARK.match(raised[1] if raised else line.text)
    return mark[0] if mark else None


def _is_at_foot(line: TextLine, large: list[TextLine]) -> bool:
    return any(line.is_under(other) for other in large) and not any(other.is_under(line) for other in large)


def _runs_on(last: TextLine, line: TextLine) -> bool:
    return line.is_under(last) and line.y - last.y < 1.7 * last.size and abs(line.size - last.size) < 0.6
