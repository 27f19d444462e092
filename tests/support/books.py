import zipfile


def write_epub(path, chapters, language="en"):
    """`chapters` are HTML bodies. They are stored in the reverse of their reading order."""
    names = [f"c {at}.xhtml" for at in range(len(chapters))]
    items = "".join(
        f'<item id="i{at}" href="{n.replace(" ", "%20")}" media-type="application/xhtml+xml"/>'
        for at, n in enumerate(names)
    )
    spine = "".join(f'<itemref idref="i{at}"/>' for at in range(len(names)))
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as book:
        book.writestr("mimetype", "application/epub+zip", zipfile.ZIP_STORED)
        book.writestr(
            "META-INF/container.xml",
            '<container xmlns="urn:oasis:names:tc:opendocument:xmlns:container"><rootfiles>'
            '<rootfile full-path="text/book.opf"/></rootfiles></container>',
        )
        book.writestr(
            "text/book.opf",
            '<package xmlns="http://www.idpf.org/2007/opf"><metadata xmlns:dc="http://purl.org/dc/elements/1.1/">'
            f"<dc:title>A Book</dc:title><dc:creator>A Writer</dc:creator><dc:language>{language}</dc:language>"
            f"</metadata><manifest>{items}</manifest><spine>{spine}</spine></package>",
        )
        for name, body in reversed(list(zip(names, chapters, strict=True))):
            book.writestr(f"text/{name}", f"<html><head><title>x</title></head><body>{body}</body></html>")
