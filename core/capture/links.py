"""Links: one page for each address, however it is written, and the fetch that fills it."""

import re
from urllib.parse import parse_qsl, urlencode, urlsplit

from core.brain import Brain
from core.capture.provenance import provenance, summary_of, thinned
from core.capture.transcriptions import Pieces
from core.facts.pages import handles_for, slug_for, standing_id
from core.language.text.labels import tags_from
from core.language.words.tokens import URL
from core.memory.records import Page, Source, derived_id

MAX_LINKS = 10  # fetched from one message; the rest stay in its text
MAX_URL = 8192
_TRACKING = frozenset(
    {
        "fbclid",
        "gclid",
        "dclid",
        "msclkid",
        "igshid",
        "mc_cid",
        "mc_eid",
        "ref_src",
        "si",
        "yclid",
        "_hsenc",
        "_hsmi",
    }
)
# Sites on which one thing has several addresses.
_SAME_THING = {
    r"(?:export\.)?arxiv\.org/(?:abs|pdf|html)/(.+?\d)(?:v\d+)?(?:\.pdf)?": r"arxiv.org/abs/\1",
    r"dx\.doi\.org/(.+)": r"doi.org/\1",
    r"(?:mobile\.)?(?:twitter|x)\.com/[\w/]+/status/(\d+).*": r"x.com/i/status/\1",
    r"(?:youtu\.be/|(?:m\.)?youtube\.com/(?:shorts/|live/|embed/|watch\?(?:.*&)?v=))([\w-]{11}).*": (
        r"youtube.com/watch?v=\1"
    ),
}


def links_in(text: str, hidden: tuple[str, ...] = ()) -> list[str]:
    """Returns up to MAX_LINKS distinct web addresses from a text and its `hidden` links."""
    found: dict[str, str] = {}
    for url in [*(_without_punctuation(match[0]) for match in URL.finditer(text)), *hidden]:
        url = url if "://" in url else f"https://{url}"
        if len(url) <= MAX_URL and (key := canonical(url)):
            found.setdefault(key, url)
    return list(found.values())[:MAX_LINKS]


def _without_punctuation(url: str) -> str:
    while url[-1] in ".,;:!?'*" or (
        url[-1] in ")]" and url.count(url[-1]) > url.count("(" if url[-1] == ")" else "[")
    ):
        url = url[:-1]
    return url


def canonical(url: str) -> str:
    """Normalises an address so that its different spellings match. Empty if it isn't on the web."""
    try:
        parts = urlsplit(url)
        port = "" if parts.port in (None, 80, 443) else f":{parts.port}"
    except ValueError:
        return ""
    if parts.scheme.lower() not in ("http", "https") or not parts.hostname:
        return ""
    query = sorted(
        (k, v)
        for k, v in parse_qsl(parts.query, keep_blank_values=True)
        if not (k.lower().startswith("utm_") or k.lower() in _TRACKING)
    )
    route = f"#{parts.fragment}" if parts.fragment.startswith(("/", "!")) else ""
    host, search = parts.hostname.removeprefix("www."), f"?{urlencode(query)}" if query else ""
    address = f"{host}{port}{parts.path.rstrip('/')}{search}{route}"
    for spelling, usual in _SAME_THING.items():
        if found := re.fullmatch(spelling, address):
            return found.expand(usual)
    return address


def title_read(page: Page) -> str:
    """Returns a link's fetched title. Empty if the page is no link, or is still titled by its address."""
    return page.title if page.url and not canonical(page.url).startswith(page.title) else ""


def pages_linked(brain: Brain, text: str) -> list[Page]:
    """Returns the existing pages for the links in a text."""
    return [page for url in links_in(text) if (page := standing_id(brain, "link", canonical(url))[1])]


def article_id(page: str) -> str:
    """Returns the id of the source that holds the fetched text of a link's page."""
    return derived_id(page, "article")


def fetch(brain: Brain, source: Source, url: str) -> None:
    """Fetches a link, and fills its page and source with the title, summary and text.

    Raises Unreadable or Unavailable, and then the page keeps only its link and comments.
    """
    pieces = Pieces(brain)
    document = pieces.read(lambda once: brain.web.read(url, once))
    memory, title = brain.memory, " ".join(document.title.split())

    def filled(page: Page) -> Page:
        if document.type == "paper":
            page = page.but(type="paper", handles=handles_for(title, "paper"))
        named = page.but(title=title, slug=slug_for(brain, page.type, title, page.slug)) if title else page
        return named.but(
            summary=document.summary or summary_of(document.text),
            tags=tags_from([*page.tags, *document.tags]),
        )

    memory.update(Page, source.page, filled)
    words = {"text": document.text, "marks": thinned(document.marks)}
    memory.update(Source, source.id, lambda old: old.but(**words, **provenance(brain, document, old.learned)))
    pieces.discard()
