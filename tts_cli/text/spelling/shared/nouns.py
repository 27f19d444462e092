"""A noun that is counted, in each of the forms that a number may call for."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

NUMBER_GOES_HERE = "{}"


@dataclass(frozen=True)
class Noun:
    forms: Mapping[str, str]  # by CLDR's plural categories: {"one": "{} metre", "other": "{} metres"}

    @classmethod
    def parse(cls, text: str, categories: str) -> "Noun":
        """From "metre/metres" and "one other". A form that "few+other" names serves for both."""
        given = [
            form if NUMBER_GOES_HERE in form else f"{NUMBER_GOES_HERE} {form}" for form in text.split("/")
        ]
        pairs = zip(categories.split(), given, strict=False)
        return cls({"other": given[-1]} | {name: form for names, form in pairs for name in names.split("+")})

    def form(self, category: str) -> str:
        return self.forms.get(category, self.forms["other"])

    def name(self, category: str = "one") -> str:
        return without_number(self.form(category))

    def changed(self, change: Callable[[str], str]) -> "Noun":
        return Noun({category: change(form) for category, form in self.forms.items()})


def without_number(form: str) -> str:
    return " ".join(form.replace(NUMBER_GOES_HERE, " ").split())
