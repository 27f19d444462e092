"""A web page's article, apart from what the site puts around it."""
