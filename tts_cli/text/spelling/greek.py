"""Greek letters that stand as signs, as in "α-helix" and "Δx", by their names."""

import re
import unicodedata

from tts_cli.text.spelling.rules import Match, Pattern

ALPHABET = "αβγδεζηθικλμνξοπρστυφχψω"
NAMES = {  # other languages take the English ones
    "en": "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho sigma tau "
    "upsilon phi chi psi omega",
    "de": "Alpha Beta Gamma Delta Epsilon Zeta Eta Theta Iota Kappa Lambda Mü Nü Xi Omikron Pi Rho Sigma Tau "
    "Ypsilon Phi Chi Psi Omega",
    "fr": "alpha bêta gamma delta epsilon zêta êta thêta iota kappa lambda mu nu xi omicron pi rhô sigma tau "
    "upsilon phi khi psi oméga",
    "es": "alfa beta gamma delta épsilon dseta eta theta iota kappa lambda mu nu xi ómicron pi ro sigma tau "
    "ípsilon fi ji psi omega",
    "it": "alfa beta gamma delta epsilon zeta eta teta iota kappa lambda mu nu csi omicron pi_greco ro sigma tau "
    "ipsilon fi chi psi omega",
    "pt": "alfa beta gama delta épsilon zeta eta teta iota capa lambda mi ni csi ômicron pi rô sigma tau "
    "ípsilon fi qui psi ômega",
    "nl": "alfa bèta gamma delta epsilon zèta èta thèta jota kappa lambda mu nu xi omikron pi rho sigma tau "
    "ypsilon phi chi psi omega",
}
WORD = r"[µ\u0386\u0388-\u03f5\u1f00-\u1ffc∆]+"
SIGNS = re.compile(f"[{ALPHABET}]{{1,3}}")  # a Greek word is longer, or has an accent or a final sigma


def rule(language: str) -> Pattern:
    """A run of Greek that holds any word is left whole."""
    names = dict(zip(ALPHABET, NAMES.get(language, NAMES["en"]).split(), strict=True))

    def named(signs: Match) -> str:
        return " ".join(names[letter].replace("_", " ") for letter in signs[0])

    def say(run: Match) -> str | None:
        plain = "".join(map(str.lower, unicodedata.normalize("NFKC", run[0].replace("∆", "Δ"))))
        are_signs = all(map(SIGNS.fullmatch, re.split(",? ", plain)))
        return SIGNS.sub(named, plain) if are_signs else None

    return Pattern(f"{WORD}(?:,? {WORD})*", say, WORD)
