"""Word's equations as LaTeX."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from xml.etree.ElementTree import Element

from tts_cli.text.readers import equations
from tts_cli.text.readers.docx.styles import value

PARTS = frozenset(f"m:{name}" for name in ("e", "num", "den", "deg", "sub", "sup", "lim", "mr"))


def latex(element: Element) -> str:
    """An element that is not expected is looked into, so that it hides no term."""
    structure = _structure(element)
    if structure is None:
        return equations.row(_terms(element))
    return equations.row([structure, *_terms(child for child in element if child.tag not in PARTS)])


def _structure(element: Element) -> str | None:
    def part(tag: str) -> str:
        return equations.row(map(latex, element.findall(f"m:{tag}")))

    match element.tag:
        case "m:f":
            has_bar = _property(element, "type", "bar") != "noBar"
            return equations.fraction(part("num"), part("den"), has_bar=has_bar)
        case "m:rad":
            return equations.root(part("e"), part("deg"))
        case "m:sSub" | "m:sSup" | "m:sSubSup":
            return equations.scripted(part("e"), part("sub"), part("sup"))
        case "m:limLow":
            return equations.scripted(part("e"), below=part("lim"))
        case "m:nary":
            sign = equations.symbols(_property(element, "chr", "∫"))
            return equations.row([equations.scripted(sign, part("sub"), part("sup")), part("e")])
        case "m:acc" | "m:bar":
            mark = _property(element, "chr", "^" if element.tag == "m:acc" else "¯")
            base = part("e")
            return equations.accented(base, mark) or base
        case "m:d":
            terms = map(latex, element.findall("m:e"))
            return equations.fenced(
                _property(element, "begChr", "("), terms, _property(element, "endChr", ")")
            )
        case "m:mr" | "m:eqArr":
            return equations.lines(map(latex, element.findall("m:e")))
        case "m:m":
            return equations.lines(map(latex, element.findall("m:mr")))
    return None


def _terms(parent: Iterable[Element]) -> Iterator[str]:
    """Word cuts runs anywhere, even in a number."""
    for kind, group in groupby(_shown(parent), _kind):
        if kind == "structure":
            yield from map(latex, group)
            continue
        source = "".join(each.text or "" for run in group for each in run.iter() if each.tag in ("m:t", "t"))
        yield equations.text(source) if kind == "words" else equations.symbols(source)


def _shown(parent: Iterable[Element]) -> Iterator[Element]:
    for child in parent:
        if child.tag in ("ins", "moveTo"):
            yield from _shown(child)
        elif child.tag not in ("del", "moveFrom") and not child.tag.endswith("Pr") and not _is_deleted(child):
            yield child


def _is_deleted(element: Element) -> bool:
    return element.tag == "m:r" and element.find("del") is not None


def _kind(element: Element) -> str:
    if element.tag in ("r", "t") or value(element, "m:rPr", "m:nor") is not None:
        return "words"
    return "symbols" if element.tag in ("m:r", "m:t") else "structure"


def _property(element: Element, name: str, default: str) -> str:
    properties = element.find(f"{element.tag}Pr")
    found = None if properties is None else properties.find(f"m:{name}")
    return default if found is None else found.get("m:val", "")
