"""A table for each language, named by its code. They are model-written, and no native speaker has checked them."""

from functools import cache
from importlib import import_module
from importlib.util import find_spec

from tts_cli.text.spelling.shared.language import Language


@cache
def table_for(code: str) -> Language:
    """A language with no table has what CLDR alone gives."""
    name = f"{__name__}.{code}"
    if code.isalpha() and find_spec(name):
        return import_module(name).LANGUAGE
    return Language(code=code)
