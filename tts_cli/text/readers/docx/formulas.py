"""Word's equations as LaTeX."""

from collections.abc import Iterator
from itertools import groupby
from xml.etree.ElementTree import Element

from tts_cli.text.readers import equations


def latex(element: Element) -> str:
    def part(tag: str) -> str:
        return equations.row(map(latex, element.iterfind(f"m:{tag}")))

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
            terms = map(latex, element.iterfind("m:e"))
            return equations.fenced(
                _property(element, "begChr", "("), terms, _property(element, "endChr", ")")
            )
        case "m:m" | "m:mr" | "m:eqArr":
            return equations.lines(map(latex, element))
    return equations.row(_terms(element))


def _terms(parent: Element) -> Iterator[str]:
    """Word cuts runs anywhere, even in a number."""
    for kind, group in groupby(_shown(parent), _kind):
        if kind == "structure":
            yield from map(latex, group)
            continue
        source = "".join(each.text or "" for run in group for each in run.iter() if each.tag in ("m:t", "t"))
        yield equations.text(source) if kind == "words" else equations.symbols(source)


def _shown(parent: Element) -> Iterator[Element]:
    for child in parent:
        if child.tag in ("ins", "moveTo"):
            yield from _shown(child)
        elif child.tag not in ("del", "moveFrom") and not child.tag.endswith("Pr") and not _is_deleted(child):
            yield child


def _is_deleted(element: Element) -> bool:
    return element.tag == "m:r" and element.find("del") is not None


def _kind(element: Element) -> str:
    if element.tag in ("r", "t") or element.find("m:rPr/m:nor") is not None:
        return "words"
    return "symbols" if element.tag in ("m:r", "m:t") else "structure"


def _property(element: Element, name: str, default: str) -> str:
    found = element.find(f"{element.tag}Pr/m:{name}")
    return default if found is None else found.get("m:val", "")
