"""Choose the model that listens, and refuse a language that it is too weak in."""

from engines import languages
from engines.errors import RequestError
from engines.recognition import Recognizer
from engines.registry import RECOGNIZERS
from tts_cli.planning.auxiliary import Auxiliary


class RecognizerChoice(Auxiliary[Recognizer]):
    registry = RECOGNIZERS
    remedy = "There are {}."

    def hears(self, tag: str) -> bool:
        return languages.family(tag) in self.model.languages


listed = RecognizerChoice.listed
find = RecognizerChoice.find
choose_recognizer = RecognizerChoice.choose


def check_hears(choice: RecognizerChoice, tag: str, flag: str) -> None:
    if not tag or tag == "auto" or choice.hears(tag):
        return
    able = [each for each in listed() if each.hears(tag)]
    remedy = f"Add --recognizer {able[0]}, or leave" if able else "Leave"
    language = f"{languages.name_of(tag)} ({languages.family(tag)})"
    raise RequestError(f"{choice} is too weak in {language} for {flag}. {remedy} out {flag}.")
