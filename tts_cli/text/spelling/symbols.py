"""Marks that are layout and not speech, in any language."""

from tts_cli.text.spelling.rules import Rule

PICTURES = "\u2190-\u21ff\u2300-\u23ff\u2500-\u27bf\u2b00-\u2bff\ufe0f\u20e3\U0001f000-\U0001faff\U000e0020-\U000e007f"
RULES = (
    Rule(r"<\||\|>|\[\[+|\]\]+|[{}\\]", " "),
    Rule(r"^(?:#{1,6}|[-*+•‣◦·–—>]+)\s+|^>+", ""),
    Rule(r"\*+|`+|~~+|_+|[-=#]{3,}|[|•\ufffd]", lambda m: " " if m[0][0] in "_|-=#" else ""),
    Rule(f"[{PICTURES}][{PICTURES}\u200d]*", " ", r"[^\0-\u218f]"),
)
