"""MathML as LaTeX. An element that is not named here is looked into, so that it hides no term."""

import re

from turbohtml import Element, Text

from tts_cli.text.readers import equations

DEEPEST = 60  # elements; what lies deeper is read without its structure
UNSEEN = frozenset("annotation annotation-xml mphantom mspace none mprescripts".split())
INFIXES = {  # of content MathML
    **{"plus": "+", "minus": "-", "times": "×", "divide": "/", "power": "^"},
    **{"eq": "=", "neq": "≠", "lt": "<", "gt": ">", "leq": "≤", "geq": "≥"},
}
NO_BAR = re.compile(r"0+(?:\.0*)?[a-z]*")


def is_formula(element: Element) -> bool:
    return element.tag == "math" or element.tag.endswith(":math")


def read(formula: Element) -> str:
    """Its `alttext` is in any form or language, so it serves only where there is nothing else."""
    return equations.delimited(_latex(formula, 0)) or formula.attr("alttext") or ""


def _name(element: Element) -> str:
    return element.tag.rpartition(":")[2]


def _latex(node: Element | Text, depth: int) -> str:
    if isinstance(node, Text) or depth > DEEPEST:
        return equations.symbols(node.text)
    name = _name(node)
    if name in UNSEEN:
        return ""
    if name in ("mtext", "ms"):
        return equations.text(node.text)
    if name in ("mi", "mn", "mo", "ci", "cn"):
        return equations.symbols(node.text)
    children = [
        child
        for child in node.children
        if isinstance(child, Element) or (isinstance(child, Text) and child.text.strip())
    ]
    return _structure(node, children, [_latex(child, depth + 1) for child in children])


def _structure(element: Element, children: list[Element | Text], terms: list[str]) -> str:
    match _name(element), terms:
        case "mfrac", [numerator, denominator]:
            has_bar = not NO_BAR.fullmatch(element.attr("linethickness") or "")
            return equations.fraction(numerator, denominator, has_bar=has_bar)
        case "msqrt", _:
            return equations.root(equations.row(terms))
        case "mroot", [radicand, degree]:
            return equations.root(radicand, degree)
        case "msub", [base, below]:
            return equations.scripted(base, below)
        case "msup", [base, above]:
            return equations.scripted(base, above=above)
        case "munder", [base, below]:
            return (
                base if children[1].text.strip() in equations.ORNAMENTS else equations.scripted(base, below)
            )
        case "mover", [base, above]:
            return equations.accented(base, children[1].text.strip()) or equations.scripted(base, above=above)
        case "msubsup" | "munderover", [base, below, above]:
            return equations.scripted(base, below, above)
        case "mfenced", _:
            return equations.fenced(_given(element, "open", "("), terms, _given(element, "close", ")"))
        case "mtable" | "mtr" | "mlabeledtr", _:
            return equations.lines(terms)
        case "maction", [shown, *_]:
            return shown
        case "apply", [_, *operands] if isinstance(children[0], Element) and not terms[0]:
            return _applied(_name(children[0]), operands)
    return equations.row(terms)


def _given(element: Element, attribute: str, default: str) -> str:
    value = element.attr(attribute)
    return default if value is None else value


def _applied(operator: str, operands: list[str]) -> str:
    if operator == "root" and operands:
        return equations.root(operands[-1], equations.row(operands[:-1]))
    if operator not in INFIXES:
        return equations.row([equations.symbols(operator), equations.fenced("(", operands, ")")])
    groups = [f"{{{operand}}}" for operand in operands]
    return f" {INFIXES[operator]} ".join(groups if len(groups) > 1 else ["", *groups]).strip()
