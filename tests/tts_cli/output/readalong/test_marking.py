import random
from itertools import pairwise

import pytest
from lxml import etree

from tts_cli.output.readalong.marking import Marker
from tts_cli.output.readalong.markup import XHTML, parse_page, serialised
from tts_cli.output.readalong.page import Page


def page_of(body):
    return Page(
        "a",
        parse_page(f'<html xmlns="{XHTML}"><body>{body}</body></html>'.encode(), "a")[0],
        everything=False,
    )


def marked(page, sentences):
    return Marker(page, sentences, [word.start for word in page.words()]).mark()


def test_lines_of_verse_stay_their_parents_children():
    page = page_of("<p><span>Half a league</span><br/>\n<span>onward.</span></p>")
    assert len(marked(page, [range(page.text.index("H"), page.text.index(".") + 1)])) == 2
    assert b'<p><span id="tts-1">Half' in serialised(page.root) and b"tts-sentence" not in serialised(
        page.root
    )


def test_an_id_that_the_page_has_is_not_given_again():
    page = page_of('<p id="tts-1">Hi.</p>')
    assert marked(page, [range(page.text.index("H"), page.text.index(".") + 1)])[0].id == "tts-2"


def test_an_entity_never_reads_a_file(tmp_path):
    (tmp_path / "own.txt").write_text("private")
    doctype = f'<!DOCTYPE html [<!ENTITY a "inner"><!ENTITY b SYSTEM "{(tmp_path / "own.txt").as_uri()}">]>'
    root, _ = parse_page(f'{doctype}<html xmlns="{XHTML}"><body>&a; &b;</body></html>'.encode(), "a")
    assert "".join(root.itertext()) == "inner &b;"


@pytest.mark.parametrize("seed", range(100))
def test_each_word_is_lit_by_its_own_sentence_and_keeps_its_style(seed):
    chance = random.Random(seed)
    numbers = iter(range(10**6))

    def content(depth):
        parts = []
        for _ in range(chance.randint(1, 4)):
            tag = chance.choice(["", "", "", "i", "i", "a", "span", "div", "br", "!"]) if depth < 3 else ""
            words = "".join(
                f" {next(numbers)}" + chance.choice(["", ".", ", "]) for _ in range(chance.randint(0, 3))
            )
            special = {"": words + " ", "br": "<br/>", "!": "<!-- 7 -->"}
            parts.append(special[tag] if tag in special else f"<{tag}>{content(depth + 1)}</{tag}>")
        return "".join(parts)

    def styles(root):
        """Each character, with the elements that it was in."""
        found = []
        for text in root.xpath("//text()"):
            parent = text.getparent().getparent() if text.is_tail else text.getparent()
            own = [each.tag for each in (parent, *parent.iterancestors()) if not each.get("class")]
            found += [(char, own) for char in text]
        return found

    page = page_of(content(0))
    before = styles(page.root)
    words = page.words()
    cuts = sorted({0, len(words), *(chance.randint(0, len(words)) for _ in range(4))})
    groups = [words[start:end] for start, end in pairwise(cuts)]
    targets = marked(page, [range(group[0].start, group[-1].end) for group in groups])
    root = etree.fromstring(serialised(page.root))
    assert styles(root) == before
    lit = [root.xpath("string(//*[@id=$id])", id=target.id) for target in targets]
    lit = [[word.lstrip("0") for word in text.replace(".", " ").replace(",", " ").split()] for text in lit]
    assert [word for own in lit for word in own] == [word.key for word in words]
    assert all(any(set(own) <= {word.key for word in group} for group in groups) for own in lit)


def test_a_page_is_never_cut_short_for_its_depth():
    assert page_of("<div>" * 500 + "Deep.").words()[0].key == "deep"
    try:
        root, _ = parse_page(("<div>" * 5000 + "Deep.").encode(), "a")
    except ValueError:
        return
    assert root.xpath("string()") == "Deep."
