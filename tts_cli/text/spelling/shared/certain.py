"""For an engine that reads digits from context: what can be made plainer without choosing a number's form."""

from tts_cli.text.spelling.rules import END, START, Match, Rule
from tts_cli.text.spelling.shared import cldr
from tts_cli.text.spelling.shared.dates import DAY, MONTH
from tts_cli.text.spelling.shared.language import YEAR, Language


def rules(language: Language) -> list[Rule]:
    def date(match: Match) -> str:
        month = cldr.months(language.code)[int(match["month"]) - 1]
        point = "." if cldr.has_ordinal_days(language.code) else ""
        layout = language.date_layout(True, match)
        return layout.format(day=f"{int(match['day'])}{point}", month=month, year=match["year"])

    return [
        language.pattern(rf"{START}(?<!-)(?P<year>{YEAR})([-/]){MONTH}\2{DAY}{END}(?!-)", date, r"\d{4}[-/]"),
        language.pattern(rf"{START}0(?=[1-9][月日時월일시])", "", "0"),
    ]
