"""Text to tokens. The model knows only a to z, digits and a little punctuation."""

import re
import unicodedata
from pathlib import Path

from engines.characters import folded, report_unspoken
from engines.errors import ModelError
from engines.nn.tokenizers.files import read_tokenizer

TEXT, START, STOP = 1, 2, 3
FOLDS = str.maketrans(
    {
        "—": " - ",
        **dict.fromkeys("–‐−", "-"),
        **dict.fromkeys("‘’ʼ", "'"),
        **dict.fromkeys("“”„«»¡¿", '"'),
    }
)
SYMBOLS = {
    "<=": "less than or equal to",
    ">=": "greater than or equal to",
    "<": "less than",
    ">": "greater than",
    "=": "equals",
    "+": "plus",
    "@": "at",
    "&": "and",
    "%": "percent",
    "~": "about",
    "/": "slash",
    "\\": "backslash",
    "_": "",
    "*": "",
}
SYMBOL = re.compile("|".join(map(re.escape, SYMBOLS)))
UNKNOWN = re.compile(r"[^a-z0-9 !$',.?-]")
STRONGEST_FIRST = "?!.,"


def _folded(text: str) -> str:
    text = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", text)  # lower case would hide where the words meet
    letters = unicodedata.normalize("NFKD", text.lower()).translate(FOLDS)
    return folded("".join(each for each in letters if not unicodedata.combining(each)), str.isascii).lower()


def _one_mark(run: re.Match[str]) -> str:
    if "..." in run[0]:
        before, after = re.split(r"\.{3,}", run[0], maxsplit=1)
        return f"{before[:1]}...{after.strip('.')[:1]}"
    return min(run[0], key=STRONGEST_FIRST.index)


def clean(text: str) -> str:
    """In the form that the model was trained on."""
    lines = filter(None, map(str.strip, _folded(text).split("\n")))
    plain = " ".join(line if line[-1] in ".!?" else f"{line}." for line in lines)
    plain = re.sub(r"(?<=\S) +- +(?=\S)", ", ", plain)
    plain = re.sub(r"[(\[{]|[)\]}](?![.!?,])", ", ", plain)
    plain = re.sub(r'[)\]}"]', "", plain).replace(":", ".").replace(";", ",")
    plain = SYMBOL.sub(lambda symbol: f" {SYMBOLS[symbol[0]]} ", plain)
    plain = " ".join(plain.split())
    report_unspoken("Soprano", UNKNOWN.findall(plain), text)
    plain = re.sub(r" (?=[.?!,])", "", " ".join(UNKNOWN.sub("", plain).split()))
    plain = re.sub(r"[.?!,]{2,}", _one_mark, plain)
    return re.sub(r"([a-z])\1\1+", r"\1\1", plain)


class Prompter:
    def __init__(self, path: Path, vocabulary: int) -> None:
        """The 8,004 added tokens are left out: no text may become one, and they are slow to load."""
        self.tokenizer = read_tokenizer(path, added_tokens=[], padding=None)
        if max(self.tokenizer.get_vocab().values(), default=vocabulary) >= vocabulary:
            raise ModelError(f"{path} is not this model's tokenizer.")

    def __call__(self, text: str) -> list[int]:
        return [STOP, TEXT, *self.tokenizer.encode(clean(text)).ids, START]
