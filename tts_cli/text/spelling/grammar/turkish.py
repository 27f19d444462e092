"""Turkish, which adds endings to its numbers after an apostrophe."""

import re

from tts_cli.text.spelling.rules import Match, before
from tts_cli.text.spelling.shared.language import Language


class Turkish(Language):
    def with_suffix(self, said: str, suffix: str) -> str:
        """Dört softens before a vowel. And an ending that suits "TL" does not suit "lira"."""
        if suffix[0] in "aeıioöuü":
            said = re.sub("dört$", "dörd", said)
        if said.endswith("lira"):
            suffix = suffix.translate(str.maketrans("ei", "aı"))
        return said + suffix

    def with_point(self, number: int, match: Match) -> str | None:
        """Within a sentence it may lead a name, which has a capital."""
        return self.ordinal(number) if before(match) else super().with_point(number, match)
