"""The parts of a book that its own marks name are each one aside."""

import pytest

from tts_cli.text.marks import Chapter, Metadata
from tts_cli.text.passes.omissions import Aside, Kind
from tts_cli.text.readers.html import reader, tree


def read(page, chapters=None):
    """What is outside the asides, and each aside's kind and content. Of marks, only chapters are kept."""
    found = list(reader.read_tree(tree.parse([page], "page"), Metadata(), chapters=chapters))
    asides = [(each.kind, _shown(each.pieces())) for each in found if isinstance(each, Aside)]
    return _shown(found), asides


def _shown(found):
    stripped = (each.strip() if isinstance(each, str) else each for each in found)
    return [each for each in stripped if each and isinstance(each, str | Chapter)]


@pytest.mark.parametrize(
    ("mark", "kind"),
    [
        *[(f'epub:type="{name}"', Kind.CONTENTS) for name in ("toc", "landmarks", "loi", "frontmatter lot")],
        *[(f'epub:type="{name}"', Kind.IMPRINT) for name in ("imprint", "copyright-page", "colophon")],
        *[(f'epub:type="{name}"', Kind.NOTES) for name in ("endnotes", "footnotes", "rearnotes")],
        ('epub:type="index"', Kind.INDEX),
        ('role="doc-toc"', Kind.CONTENTS),
        ('role="doc-colophon"', Kind.IMPRINT),
        ('role="doc-index"', Kind.INDEX),
        ('role="doc-endnotes"', Kind.NOTES),
        ('class="pg-boilerplate pgheader"', Kind.GUTENBERG),
        ('id="pg-header"', Kind.GUTENBERG),
        ('id="pg-footer"', Kind.GUTENBERG),
    ],
)
@pytest.mark.parametrize("tag", ["section", "nav", "body"])
def test_a_marked_part_is_one_aside_with_its_chapters_inside(tag, mark, kind):
    page = f'<{tag} {mark}><h2>Part</h2><p class="footnote">One.</p><nav>Two.</nav></{tag}>'
    assert read(page) == ([], [(kind, [Chapter("Part"), "Part", "One.", "Two."])])


def test_a_chapter_that_the_part_itself_starts_is_inside_it():
    page = '<section id="a" epub:type="index"><p id="b">Ant.</p></section><p id="c">After.</p>'
    outside, asides = read(page, {"a": "Index", "b": "A", "c": "Last"})
    assert outside == [Chapter("Last"), "After."]
    assert asides == [(Kind.INDEX, [Chapter("Index"), Chapter("A"), "Ant."])]


@pytest.mark.parametrize("page", ['<div class="index toc">Read.</div>', '<a epub:type="toc">Read.</a>'])
def test_a_class_or_a_link_marks_no_part(page):
    assert read(page) == (["Read."], [])
