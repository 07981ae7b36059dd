"""All the text of a piece of HTML, for mail and books, which have no clutter to tell from an article.

markdownify flattens a mail that is laid out in a table into one row, and overflows the stack on a chapter
whose tags are left open.
"""

import re
from html.parser import HTMLParser

_UNSEEN = ("script", "style", "head", "title", "rt")
_PARAGRAPHS = (
    "p",
    "blockquote",
    "table",
    "ul",
    "ol",
    "pre",
    "hr",
    "section",
    "h1",
    "h2",
    "h3",
    "h4",
    "h5",
    "h6",
)
_LINES = ("div", "li", "tr", "dt", "dd")


def plain_text(html: str, quote_marks: bool = False) -> str:
    """With `quote_marks`, the lines of a block quotation begin with ">"."""
    parser = _Text(quote_marks)
    parser.feed(html.replace("<![", "<!"))
    parser.close()
    lines = (" ".join(line.split()) for line in "".join(parser.pieces).split("\n"))
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()


class _Text(HTMLParser):
    def __init__(self, quote_marks: bool) -> None:
        super().__init__()
        self.pieces: list[str] = ["\n"]
        self._quote_marks = quote_marks
        self._open = dict.fromkeys(("blockquote", "pre", *_UNSEEN), 0)
        self._prefix, self._border = "", " "
        self._row = set[str]()  # its kinds of cell

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "body":
            self._open["head"] = 0
        elif tag in self._open:
            self._open[tag] += 1
        if tag in ("table", "th"):  # without headers, a table is mostly there for the layout
            self._border = " | " if tag == "th" else " "
        self._row |= {tag} & {"td", "th"}
        self.pieces += {"br": ["\n"], "td": [self._border], "th": [self._border]}.get(tag, [])
        self._break(tag)
        if tag == "li" or re.fullmatch("h[1-6]", tag):
            self._prefix = "- " if tag == "li" else "#" * int(tag[1]) + " "

    def handle_endtag(self, tag: str) -> None:
        if self._open.get(tag):
            self._open[tag] -= 1
        self._break(tag)
        if tag == "tr" and self._row == {"th"}:
            self.pieces.append("| --- |\n")
        if tag in ("tr", "table"):
            self._row = set()

    def handle_data(self, data: str) -> None:
        at_start = self.pieces[-1].endswith("\n")
        if any(self._open[tag] for tag in _UNSEEN) or (at_start and not data.strip()):
            return
        quote = "> " if self._quote_marks and self._open["blockquote"] else ""
        words = data.replace("\n", f"\n{quote}" if self._open["pre"] else " ")
        self.pieces.append(quote + self._prefix + words if at_start else words)
        self._prefix = ""

    def _break(self, tag: str) -> None:
        if tag in _PARAGRAPHS:
            self.pieces.append("\n\n")
        elif tag in _LINES and not self.pieces[-1].endswith("\n"):
            self.pieces.append("\n")
