"""How many quotations go to the right character: python -m benchmarks.characters FOLDER

FOLDER has a folder for each novel, laid out as in the Project Dialogism Novel Corpus (Vishnubhotla, Hammond and
Hirst, 2022): novel_text.txt, quotation_info.csv and character_info.csv.

The cast is the major and intermediate characters, under each of their aliases. `--cast main-names` gives each one
name, and `--cast everyone` adds the minor characters. A quotation is named if any of its letters gets a voice of the
cast, and right only if all of them get the voice of its annotated speaker. A stray is speech where none is annotated.
"""

import argparse
import csv
from ast import literal_eval
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate, groupby
from pathlib import Path

from tts_cli.config.reading import input_of, open_inputs
from tts_cli.config.settings import Settings
from tts_cli.text.marks import VoiceChange

UNNAMED = "dialogue"
COLUMNS = ("quotations", "found", "named", "right", "stray", "stray named")


def rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def cast_of(novel: Path, kind: str) -> dict[str, str]:
    """Each name, with its character's main name for a voice. A name that two of them share is left out."""
    pairs = set()
    for row in rows(novel / "character_info.csv"):
        main = row["Main Name"]
        if (kind == "everyone" or row["Category"] != "minor") and not main.startswith(("_", "Unknow")):
            aliases = literal_eval(row["Aliases"]) if kind != "main-names" else ()
            pairs |= {(name.casefold(), main) for name in (main, *aliases)}
    counts = Counter(name for name, _ in pairs)
    return {name: main for name, main in sorted(pairs) if counts[name] == 1}


def voices_of(path: Path, cast: dict[str, str]) -> Iterator[tuple[str, str | None]]:
    """Each letter, and its voice when the file is read as `tts synth` reads it."""
    settings = Settings.of({"cast": cast, "dialogue_voice": UNNAMED, "everything": True})
    voice = None
    for piece in open_inputs([input_of(str(path), settings)], settings).pieces:
        if isinstance(piece, VoiceChange):
            voice = piece.name
            if piece.label and not piece.place.startswith("--cast"):  # a line's label, which is not spoken
                yield from ((char, None) for char in piece.label if char.isalpha())
        elif isinstance(piece, str):
            yield from ((char, voice) for char in piece if char.isalpha())


def score(novel: Path, kind: str, *, shows_errors: bool) -> Counter[str]:
    path = novel / "novel_text.txt"
    text = path.read_text("utf-8")
    letters, voices = zip(*voices_of(path, cast_of(novel, kind)), strict=True)
    if list(letters) != list(filter(str.isalpha, text)):
        raise SystemExit(f"{novel.name}: the letters that were read are not the text's.")
    before = [0, *accumulate(map(str.isalpha, text))]  # letters, at each place
    people = rows(novel / "character_info.csv")
    main_names = {name: row["Main Name"] for row in people for name in literal_eval(row["Aliases"])}
    main_names |= {
        row["Main Name"]: row["Main Name"] for row in people
    }  # some speakers are given by an alias
    annotated = set[int]()
    counts = Counter[str]()
    for row in rows(novel / "quotation_info.csv"):
        spans = literal_eval(row["quoteByteSpans"])
        own = [at for start, end in spans for at in range(before[start], before[end])]
        annotated.update(own)
        given = {voices[at] for at in own}
        is_named = bool(given - {None, UNNAMED})
        is_right = given == {main_names.get(row["speaker"])}
        counts.update(quotations=1, found=None not in given, named=is_named, right=is_right)
        if shows_errors and is_named and not is_right:
            print(f"{given} for {row['speaker']}: {text[max(0, spans[0][0] - 200) : spans[-1][1] + 80]!r}")
    for voice, run in groupby(range(len(voices)), voices.__getitem__):
        if voice and annotated.isdisjoint(run):  # no annotated quotation is there
            counts.update({"stray": 1, "stray named": voice != UNNAMED})
    return counts


def show(name: str, counts: Counter[str]) -> None:
    shares = counts["named"] / counts["quotations"], counts["right"] / max(1, counts["named"])
    print(
        f"{name:30}", *(f"{counts[column]:11}" for column in COLUMNS), *(f"{each:11.1%}" for each in shares)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--cast", choices=("aliases", "main-names", "everyone"), default="aliases")
    parser.add_argument("--errors", action="store_true", help="print each quotation that is given wrongly")
    arguments = parser.parse_args()
    print(" " * 30, *(f"{column:>11}" for column in (*COLUMNS, "named/all", "right/named")))
    total = Counter[str]()
    for novel in sorted(path for path in arguments.folder.iterdir() if path.is_dir()):
        counts = score(novel, arguments.cast, shows_errors=arguments.errors)
        show(novel.name, counts)
        total.update(counts)
    show("all", total)


if __name__ == "__main__":
    main()
