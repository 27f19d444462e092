"""-o NAME.epub: a book whose sentences light up as they are spoken, by EPUB 3's media overlays."""
