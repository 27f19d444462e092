"""Choose the model that listens, and refuse a language that it is too weak in."""

from engines import languages
from engines.errors import RequestError, suggest
from engines.recognition import Recognizer
from engines.registry import RECOGNIZERS
from tts_cli.planning.auxiliary import Auxiliary


class RecognizerChoice(Auxiliary[Recognizer]):
    def hears(self, tag: str) -> bool:
        return languages.family(tag) in self.model.languages


def listed() -> list[RecognizerChoice]:
    return [RecognizerChoice(each, model) for each in RECOGNIZERS.installed() for model in each.models()]


def find(name: str) -> RecognizerChoice | None:
    for family in RECOGNIZERS.installed():
        for model in family.find_models(name, {}):
            return RecognizerChoice(family, model)
    return None


def choose_recognizer(name: str | None) -> RecognizerChoice:
    """The one that --recognizer names, or else the first."""
    choice = find(name) if name else next(iter(listed()), None)
    if choice:
        return choice
    if not name:
        raise RequestError("No recognizer is installed. Reinstall tts.")
    known = [each.model.name for each in listed()]
    raise RequestError(f"Unknown --recognizer {name!r}.{suggest(name, known)} There are {', '.join(known)}.")


def check_hears(choice: RecognizerChoice, tag: str, flag: str) -> None:
    if not tag or tag == "auto" or choice.hears(tag):
        return
    able = [each for each in listed() if each.hears(tag)]
    remedy = f"Add --recognizer {able[0]}, or leave" if able else "Leave"
    language = f"{languages.name_of(tag)} ({languages.family(tag)})"
    raise RequestError(f"{choice} is too weak in {language} for {flag}. {remedy} out {flag}.")
