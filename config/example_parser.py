"""A parser to copy. A source uses it with `parser = "example_parser.py"`. Either function may be left out."""


def stories(page):
    """The stories on the page at the source's `url`. Only `url` is required, and it may be relative."""
    for teaser in page.soup.select("div.teaser"):
        yield {"url": teaser.a["href"], "title": teaser.a.get_text(), "published": teaser.find("time")}


def article(page):
    """What you know better about one story's page. The other fields are detected."""
    return {
        "authors": [name.get_text() for name in page.soup.select(".byline a")],
        "text": page.soup.select("div.story > p"),
    }
