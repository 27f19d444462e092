"""MathML and Word's equations, as they are spoken."""

import re

import pytest

from tests.support.docx import write_docx
from tts_cli.text.segments import Segmenter
from tts_cli.text.sources import from_file, from_text


def said(source):
    text = "".join(piece for piece in source.pieces if isinstance(piece, str))
    return " ".join(Segmenter("en", ["en"], {}).say(text).split())


def mathml(terms):
    """A letter, a number or a sign that stands between spaces gets its tag."""

    def tagged(term):
        tag = "mn" if term[0].isdigit() else "mi" if term[0].isalpha() else "mo"
        return f"<{tag}>{term}</{tag}>"

    return re.sub(r"(?<= )[^\s<>=\"']+(?= )|(?<= )=(?= )", lambda term: tagged(term[0]), f" {terms} ")


@pytest.mark.parametrize(
    ("terms", "words"),
    [
        ("<msqrt> 2 </msqrt>", "the square root of two"),
        ("<mroot> x 3 </mroot>", "the cube root of x"),
        ("4 s + 2 m", "four s plus two m"),
        ("<mfrac><mrow> x + 1 </mrow> y </mfrac>", "x plus one, over y"),
        ("<mfrac linethickness='0'> n k </mfrac>", "n choose k"),
        ("<msubsup> x i 2 </msubsup>", "x sub i squared"),
        ("<munderover> ∑ <mrow> k = 1 </mrow> 9 </munderover> k", "the sum from k equals one to nine of k"),
        ("<mover> x ¯ </mover> − sin \u2061 y", "x bar minus sine y"),
        (
            "<mtable><mtr><mtd> 1 </mtd><mtd> 200 </mtd></mtr><mtr> 3 </mtr></mtable>",
            "one, two hundred, three",
        ),
        ("x <mtext>{if_it_is_so}</mtext> <mphantom> z </mphantom>", "x if it is so"),
        ("<semantics> x <annotation>tex</annotation></semantics>", "x"),
        ("<apply><plus/><ci>a</ci><cn>2</cn></apply>", "a plus two"),
        ("<unknown> speed </unknown>", "speed"),
    ],
)
@pytest.mark.parametrize("prefix", ["", "m:"])
def test_mathml_is_read_as_a_formula(terms, words, prefix):
    formula = re.sub("<(/?)", rf"<\1{prefix}", f"<math>{mathml(terms)}</math>")
    assert said(from_text(f"<p>So {formula} here.</p>", "html")) == f"So {words} here."


@pytest.mark.parametrize(
    "html",
    [
        "<span class=katex><math><mi>x</mi></math><span class=katex-html>x</span></span>",
        "<span class=mwe-math-mathml-inline style='display:none'><math><mi>x</mi></math></span>"
        "<img class=mwe-math-fallback-image-inline alt='{tex x}'>",
        "<math alttext=x></math>",
    ],
)
def test_a_formula_in_two_forms_is_said_once(html):
    assert said(from_text(html, "html", everything=True)) == "x"


def test_a_very_long_or_deep_formula_loses_no_term():
    long = "<msqrt><mi>q</mi></msqrt>" * 300
    assert said(from_text(f"<math>{long}</math>", "html")) == " ".join(["the square root of q"] * 300)
    assert said(from_text(f"<math>{'<mrow>' * 5000}<mi>q</mi></math>", "html")) == "q"


@pytest.mark.parametrize(
    ("xml", "words"),
    [
        ("<rad><deg/><e>7</e></rad>", "the square root of seven"),
        ("<f><num>x+1</num><den>y</den></f>", "x plus one, over y"),
        (
            "<nary><naryPr><chr m:val='∑'/></naryPr><sub>k=1</sub><sup>9</sup><e>k</e></nary>",
            "the sum from k equals one to nine of k",
        ),
        ("<box>1</box><box>2<!---->5s</box>", "one twenty-five s"),
        ("<func><fName>cos</fName><e><acc><e>x</e></acc></e></func>", "cosine x hat"),
        ("<m><mr><e>300</e><e>42</e></mr><mr><e>1</e></mr></m>", "three hundred, forty-two, one"),
    ],
)
def test_a_word_equation_is_read_as_a_formula(xml, words):
    xml = re.sub(r"(?<=>)[^<>]+", r"<r><t>\g<0></t></r>", xml).replace("<!---->", "")
    xml = re.sub("<(/?)", r"<\1m:", xml)
    write_docx("a.docx", f"<p><m:oMath>{xml}</m:oMath></p>")
    assert said(from_file("a.docx")) == words
