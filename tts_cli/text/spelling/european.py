"""The languages in which SSML's reader writes a date in ISO form, beside English, Chinese, Japanese and Korean."""

CODES = frozenset("de fr es it pt nl".split())
