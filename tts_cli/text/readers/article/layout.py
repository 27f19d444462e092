"""Where a page's article lies, and what stands around and among it.

trafilatura finds the place. It also drops headings, lists and tables that belong to the article, so in and
near that place, text is read unless there is a sign against it.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from turbohtml import Element, Node

from tts_cli.text.passes.omissions import Kind
from tts_cli.text.readers import headings
from tts_cli.text.readers.article import furniture as furniture
from tts_cli.text.readers.article.sizes import BLOCKS, Size
from tts_cli.text.readers.html import roles

MARKED = "main, article, [role=main]"
UNDIVIDED = furniture.HEADINGS | frozenset(
    "p pre blockquote ul ol dl table".split()
)  # read whole or not at all
SUBHEADINGS = "h2, h3, h4"
STRUCTURE = f"{SUBHEADINGS}, table, pre, dl"
SMALL_PAGE = 400  # characters, below which trafilatura gives up and returns all the text
CORE = 0.85  # of the chosen text, which the container holds
FEWEST_CHAPTERS = 3
FEWEST_LINKS = 10  # to other pages, by which a site is told from a document that stands alone
MOSTLY_LINKS = 0.8  # of an element's text
FEW_LINKS = 0.2  # of an element's text
LONG_TEXT = 2000  # characters outside links, which are not left out without a sign against them
LONGEST_FURNITURE = 1000  # chosen characters. A longer element only has a misleading name
LARGEST_FURNITURE = 0.3  # the same, as a share of all that is chosen


@dataclass(frozen=True)
class PageLayout:
    body: Element
    sizes: Mapping[Element, Size]
    is_story: bool

    def container(self) -> Element:
        """The innermost element that holds nearly all of the chosen text."""
        container = self.body
        if self._stands_alone():
            return container
        if self.sizes[container].text < SMALL_PAGE:
            return self._only_marked() or container
        book = self._around_chapters()
        while container != book and not self._has_loose_prose(container):
            inner = next(filter(self._is_core, self._children(container)), None)
            if inner is None:
                break
            container = inner
        return container

    def left_out(self, container: Element, headline: Element | None) -> dict[Node, Kind]:
        parts = {container, *self._other_parts(container)}
        kept: set[Node] = {*parts} if headline is None else {*parts, headline}
        kept |= {ancestor for each in kept for ancestor in each.ancestors}
        left_out: dict[Node, Kind] = {}
        stack = [self.body]
        while stack:
            element = stack.pop()
            if element in parts:
                left_out.update(self._furniture_in(element, kept))
            elif element != headline:
                left_out.update((child, Kind.SURROUNDINGS) for child in element.children if child not in kept)
                stack += [child for child in self._children(element) if child in kept]
        left_out.update((each, Kind.SURROUNDINGS) for each in self.sizes if furniture.is_edit_link(each))
        left_out.update((each, Kind.NOTES) for each in self.sizes if furniture.is_reference_list(each))
        return left_out

    def _children(self, element: Element) -> list[Element]:
        return [child for child in element.children if isinstance(child, Element) and child in self.sizes]

    def _around_chapters(self) -> Element | None:
        """The innermost element that holds all of a book's numbered headings."""
        numbered = [each for each, size in self.sizes.items() if _is_chapter_heading(each, size)]
        if len(numbered) < FEWEST_CHAPTERS:
            return None
        around_last = set(numbered[-1].ancestors)
        return next(
            each for each in numbered[0].ancestors if isinstance(each, Element) and each in around_last
        )

    def _only_marked(self) -> Element | None:
        """The page's own word for where its article is, if it gives just one."""
        for selector in ("main, [role=main]", "article"):
            marked = [each for each in self.body.select(selector) if each in self.sizes]
            if len(marked) == 1:
                return marked[0]
        return None

    def _stands_alone(self) -> bool:
        if self.is_story or self.body.select_one(MARKED) is not None:
            return False
        links = self.body.select('a[href]:not([href^="#"])')
        return sum(link not in self.sizes or self.sizes[link].text > 0 for link in links) < FEWEST_LINKS

    def _has_loose_prose(self, element: Element) -> bool:
        """Whether some of its prose is in none of its children."""
        return self.sizes[element].prose > sum(self.sizes[child].prose for child in self._children(element))

    def _is_core(self, element: Element) -> bool:
        is_layout_table = element.tag == "table" and element.select_one("th") is None
        if element.tag in UNDIVIDED and not is_layout_table:
            return False
        return self.sizes[element].chosen > CORE * self.sizes[self.body].chosen

    def _other_parts(self, container: Element) -> Iterator[Element]:
        """What lies outside the container, and may yet belong to the article."""
        marked = container.closest(MARKED)
        is_outside = False
        inner = container
        while inner != self.body and isinstance(inner.parent, Element):
            is_outside = is_outside or inner == marked
            siblings = self._children(inner.parent)
            yield from filter(self._is_overlooked, siblings[: siblings.index(inner)])
            for other in siblings:
                if other != inner and self._continues(
                    other, inner, None if marked is None else not is_outside
                ):
                    yield other
            inner = inner.parent

    def _is_overlooked(self, earlier: Element) -> bool:
        """More prose than all that was chosen, and before it: what trafilatura found is only an appendix."""
        size = self.sizes[earlier]
        if furniture.is_furniture(earlier) or furniture.is_beside_the_text(earlier):
            return False
        return size.prose > self.sizes[self.body].chosen and size.links < FEW_LINKS * size.text

    def _continues(self, other: Element, inner: Element, in_marked: bool | None) -> bool:
        """`inner` is its sibling, which holds the container. `in_marked` is None if no <main> or <article> does."""
        size = self.sizes[other]
        is_alike = _pattern(inner) is not None and _pattern(other) == _pattern(inner)
        if furniture.is_furniture(other, is_section=is_alike) or furniture.is_beside_the_text(other):
            return False
        is_section = (is_alike or in_marked) and other.select_one(STRUCTURE) is not None
        if is_section and not self.is_story and (is_alike or size.links < MOSTLY_LINKS * size.text):
            return True
        if size.links > size.text / 2:
            return False
        if size.prose and (is_alike or size.chosen > size.text / 2):
            return True
        if self.is_story or in_marked is False:
            return False
        is_long = size.text - size.links > LONG_TEXT or size.prose > self.sizes[self.body].chosen / 2
        return is_long or other.tag in UNDIVIDED

    def _furniture_in(self, part: Element, kept: set[Node]) -> Iterator[tuple[Node, Kind]]:
        stack = [part]
        while stack:
            parent = stack.pop()
            children = self._children(parent)
            sections = {_pattern(each) for each in (parent, *children) if self.sizes[each].chosen} - {None}
            for child in children:
                is_section = _pattern(child) in sections or self._is_headed(child)
                kind = None if child in kept else self._kind_of(child, is_section=is_section)
                if kind:
                    yield child, kind
                elif child.tag not in UNDIVIDED:
                    stack.append(child)

    def _is_headed(self, element: Element) -> bool:
        """A heading, or prose that trafilatura chose with a heading over it."""
        size = self.sizes[element]
        has_heading = bool(size.chosen and size.prose) and element.select_one(SUBHEADINGS) is not None
        return has_heading or element.tag in furniture.HEADINGS

    def _kind_of(self, element: Element, *, is_section: bool) -> Kind | None:
        """For an element in the article's place that is no part of it."""
        size = self.sizes[element]
        most = min(LONGEST_FURNITURE, LARGEST_FURNITURE * self.sizes[self.body].chosen)
        if not size.text or size.chosen > most or roles.kind_of(element, roles.roles_of(element)):
            return None
        if self.is_story and furniture.is_caption(element):
            return Kind.PICTURE
        if furniture.is_furniture(element, is_section=is_section):
            return Kind.SURROUNDINGS
        is_label = element.tag in BLOCKS and size.text <= furniture.LONGEST_LABEL
        if self.is_story and is_label and furniture.is_advert_label(element):
            return Kind.SURROUNDINGS
        if not size.chosen and _has_teasers(element):
            return Kind.SURROUNDINGS
        if element.parent == self.body and element.tag in ("header", "aside"):
            return Kind.SURROUNDINGS
        if self.is_story and (furniture.is_beside_the_text(element) or _leads_elsewhere(element, size)):
            return Kind.SURROUNDINGS
        return None


def _pattern(element: Element) -> tuple[str, str] | None:
    """What the chapters or sections of one text have in common."""
    classes = element.attr("class") or ""
    if element.tag == "section" or (classes and element.tag != "article"):
        return element.tag, classes
    return None


def _is_chapter_heading(element: Element, size: Size) -> bool:
    if element.tag not in furniture.HEADINGS or size.links or size.text > headings.LONGEST:
        return False
    return headings.is_numbered(" ".join(" ".join(element.strings).split()))


def _has_teasers(element: Element) -> bool:
    """Several headings that are links to other pages."""
    links = element.select(':is(h2, h3, h4, h5) > a[href]:not([href*="#"]), a[href] :is(h2, h3, h4, h5)')
    return len(links) > 1


def _leads_elsewhere(element: Element, size: Size) -> bool:
    if element.tag not in BLOCKS or element.tag in furniture.HEADINGS or element.tag == "table":
        return False
    return size.links > MOSTLY_LINKS * size.text and not size.prose
