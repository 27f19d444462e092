"""React's servers send the slow parts of a page last and hidden, and a script moves each to its place.

No script is run here, so without this the article of such a page would be taken for hidden text.
"""

from turbohtml import Comment, Document, Element, Node

OPENINGS = ("$", "$?", "$!", "$~")  # comments, between which and the closing one a placeholder stands
CLOSING = "/$"
LONGEST_PLACEHOLDER = 100  # nodes side by side


def put_in_place(page: Document) -> None:
    places = page.select('template[id^="B:"], template[id^="P:"]')
    if not places:
        return
    parts = {part.attr("id"): part for part in page.select('[hidden][id^="S:"], [hidden] > [id^="S:"]')}
    for place in places:
        name = place.attr("id") or ""
        part = parts.pop(f"S:{name[2:]}", None)
        if part is None or part in place.ancestors:
            continue
        if name.startswith("B:"):
            for node in _placeholder(place):
                node.extract()
        place.insert_before(*part.children)


def _placeholder(place: Element) -> list[Node]:
    """What is shown until the part comes, such as "Loading". Nothing, if its end is not marked."""
    nodes: list[Node] = []
    depth = 0
    for node in place.next_siblings:
        if isinstance(node, Comment) and node.data in OPENINGS:
            depth += 1
        elif isinstance(node, Comment) and node.data == CLOSING:
            depth -= 1
        if depth < 0:
            return nodes
        nodes.append(node)
        if len(nodes) > LONGEST_PLACEHOLDER:
            break
    return []
