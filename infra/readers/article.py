"""An HTML page reduced to its article, unless a human check, a block or a login stands in front of it."""

import logging
import re
from datetime import date
from typing import Any
from urllib.parse import urlsplit

import trafilatura

from core.errors import Unreadable
from core.ports.documents import Document
from infra.readers.bylines import people_in
from infra.readers.decoding import decode
from infra.readers.plain_html import plain_text
from infra.readers.web_words import web_words

MAX_ELEMENTS = 100_000
MAX_TITLE = 300
MAX_SUMMARY = 500
SHORT_PAGE = 1000  # characters

_CHARSET = re.compile(
    rb"""<(?:meta|\?xml)[^<>]{0,200}?(?:charset|encoding)\s*=\s*["']?([\w-]+)""", re.IGNORECASE
)
_MIRRORS = re.compile(r"^(?:www|m|mobile|amp)\.")
_SMALL_PRINT = """//*[self::div or self::section or self::p][string-length(normalize-space()) < 600]
    [contains(@class, "disclaimer") or contains(@class, "-disclosure")]"""
_PASTE_IT = "Paste the text here instead."

# Their warnings quote the page and its address.
for _library in ("trafilatura", "htmldate", "courlan"):
    logging.getLogger(_library).setLevel(logging.CRITICAL + 1)

LONGEST_WALL = 1500
SHORTEST_ARTICLE = 200

_QUOTATION = re.compile(r'"[^"\n]*"|“[^”\n]*”|«[^»\n]*»|「[^」\n]*」|(?<!\w)\'[^\n]*?\'(?!\w)')
_TITLE_PARTS = re.compile(r"[|·•]|\s[-–—]\s")


def read_article(data: bytes, url: str = "", charset: str = "") -> Document:
    """`url` and `charset` are where the page was fetched from and what its headers said."""
    if not charset and (tag := _CHARSET.search(data, 0, 16_384)):
        charset = tag[1].decode()
    html = decode(data, charset).text
    if html.count("<") - html.count("</") > MAX_ELEMENTS:
        raise Unreadable(f"the page has more than {MAX_ELEMENTS:,} elements. {_PASTE_IT}")
    try:
        page = _extract(html if "<html" in html[:4096].lower() else f"<html>{html}</html>", url)
    except Exception:  # the parsers meet every kind of broken page, and document no exceptions
        raise Unreadable(f"the page's HTML is too broken to parse. {_PASTE_IT}") from None
    asks_password = re.search(r"""type=["']?password""", html, re.IGNORECASE) is not None
    if cause := _wall_in(page, asks_password=asks_password):
        raise Unreadable(f"{cause}. {_PASTE_IT}")
    if not page.text:
        raise Unreadable(f"the page has no text, or shows it only in a browser. {_PASTE_IT}")
    return page


def _extract(html: str, url: str) -> Document:
    if (tree := trafilatura.load_html(html)) is None:
        return Document("")
    # The extensive search takes any year on the page for its date.
    about = trafilatura.extract_metadata(tree, default_url=url or None, extensive=False)
    address = _canonical(about.url or "", url)
    authors = people_in(about.author or "", about.sitename or "", address)
    authors = authors or people_in(_marked_authors(tree), about.sitename or "", address)
    description = " ".join((about.description or "").split())
    visible = "".join(tree.xpath("//body//text()[not(ancestor::script or ancestor::style)]"))
    text = trafilatura.extract(
        tree, url=url or None, output_format="markdown", include_comments=False, prune_xpath=_SMALL_PRINT
    )
    # On a very short page trafilatura gives up on structure, and puts each cell on a line of its own.
    if text and len(visible) < SHORT_PAGE and "|" not in text and re.search(r"<th[\s>]", html, re.IGNORECASE):
        text = plain_text(html)
    return Document(
        text=_with_standfirst((text or "").strip(), description, visible),
        title=" ".join((about.title or "").split())[:MAX_TITLE],
        type="article",
        authors=authors,
        written=date.fromisoformat(about.date) if about.date else None,
        summary=_shortened(description),
        url=address,
    )


def _with_standfirst(text: str, description: str, visible: str) -> str:
    """The lead under a headline often sits outside the article, and doubles as the page's description."""
    lead, kept, shown = (re.sub(r"[\W_]+", "", words) for words in (description, text, visible))
    was_dropped = len(lead) >= 40 and lead in shown and lead[:20] not in kept and lead[-20:] not in kept
    return f"{description}\n\n{text}" if text and was_dropped else text


def _marked_authors(tree: Any) -> str:
    """trafilatura drops a name without a space, which is how Chinese and Japanese names are written."""
    return "; ".join(tree.xpath('//meta[@name="author" or @property="article:author"]/@content'))


def _canonical(claimed: str, fetched: str) -> str:
    """A page may name a cleaner address for itself, but not pass for another site's page or the home page."""
    if not claimed.startswith(("http://", "https://")):
        return fetched
    theirs, ours = urlsplit(claimed), urlsplit(fetched)
    if not theirs.path.strip("/") and not theirs.query:
        return fetched
    same_site = _MIRRORS.sub("", theirs.netloc.lower()) == _MIRRORS.sub("", ours.netloc.lower())
    return claimed if same_site or not fetched else fetched


def _shortened(summary: str) -> str:
    return summary if len(summary) <= MAX_SUMMARY else summary[: MAX_SUMMARY - 1].rsplit(" ", 1)[0] + "…"


def _wall_in(page: Document, *, asks_password: bool) -> str | None:
    """Why this is not the article, if it isn't.

    A wall is short, has neither author nor date, and addresses its reader. An article about walls is
    long, or signed, or has their words only in quotation marks.
    """
    size = len(page.text.encode())  # bytes even out the scripts: a Chinese character says more than a letter
    if size > LONGEST_WALL or ((page.authors or page.written) and size > SHORTEST_ARTICLE):
        return None
    titles = {part.strip(" .…!?") for part in _TITLE_PARTS.split(_plain(page.title))}
    text = " ".join(_QUOTATION.sub(" ", _plain(page.text)).split())
    for cause, signs in web_words()["walls"].items():
        if titles & set(signs["titles"]) or any(phrase in text for phrase in signs["phrases"]):
            return str(cause)
    if asks_password and size <= SHORTEST_ARTICLE:
        return "the page asks for a login"
    return None


def _plain(text: str) -> str:
    return re.sub("[‘’]", "'", text.lower()).replace("*", "")
