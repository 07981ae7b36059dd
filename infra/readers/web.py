"""What is behind a link: an article, a paper, a post, a video or a file.

Papers, posts and videos are read through what their sites offer to programs, which works better than their
pages.
"""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from pathlib import PurePosixPath
from urllib.parse import quote, unquote, urlsplit
from xml.etree.ElementTree import ParseError, fromstring

from core.capture.links import canonical
from core.capture.provenance import KEY_CONCEPTS, MAX_CONCEPTS
from core.errors import Unavailable, Unreadable
from core.ports.documents import Document, Once, at_once
from core.ports.models import Transcriber
from infra.readers import captions
from infra.readers.dates import read_date
from infra.readers.decoding import decode, looks_like_text
from infra.readers.fetcher import Fetcher
from infra.readers.pictures import Vision
from infra.readers.plain_html import plain_text
from infra.readers.router import FileReader, is_html
from infra.readers.upload import MEGABYTE, clean

MAX_BYTES = 50 * MEGABYTE  # enough for a report with its pictures

_HTML = ("text/html", "application/xhtml+xml")

Get = Callable[[str], bytes]


@dataclass(frozen=True, slots=True)
class Services:
    arxiv: str = "https://export.arxiv.org"
    openalex: str = "https://api.openalex.org"
    x: str = "https://publish.twitter.com"
    youtube: str = "https://www.youtube.com"

    def read(self, url: str, get: Get) -> Document | None:
        """None for a link that none of them knows."""
        readers = {
            r"arxiv\.org/abs/(.+)": self._preprint,
            r"doi\.org/(10\..+)": self._paper,
            r"x\.com/i/status/(\d+)": self._post,
            r"youtube\.com/watch\?v=(.+)": self._video,
        }
        for address, reader in readers.items():
            if found := re.fullmatch(address, canonical(url)):
                try:
                    return reader(found[1], get)
                except (ParseError, ValueError, KeyError, TypeError, AttributeError):
                    raise Unavailable("the site's answer made no sense.") from None
        return None

    def _preprint(self, id: str, get: Get) -> Document:
        entry = fromstring(get(f"{self.arxiv}/api/query?id_list={quote(id)}")).find("{*}entry")
        if entry is None or entry.find("{*}published") is None:
            raise Unreadable("arXiv has no paper with that number. Check the link.")
        concepts: tuple[str, ...] = ()
        with suppress(Unreadable, Unavailable, ValueError, KeyError):  # a new preprint isn't there yet
            concepts = self._paper(f"10.48550/arXiv.{id}", get).tags
        return Document(
            _with_concepts(_line(entry.findtext("{*}summary")), concepts),
            title=_line(entry.findtext("{*}title")),
            type="paper",
            authors=tuple(_line(name.text) for name in entry.iterfind("{*}author/{*}name")),
            written=date.fromisoformat(entry.findtext("{*}published", "")[:10]),
            tags=concepts or tuple(one.attrib["term"] for one in entry.iterfind("{*}category")),
        )

    def _paper(self, doi: str, get: Get) -> Document:
        work = json.loads(get(f"{self.openalex}/works/doi:{quote(unquote(doi))}"))
        # An abstract comes as an index, from each word to the places where it stands.
        index = work.get("abstract_inverted_index") or {}
        words = sorted((place, word) for word, places in index.items() for place in places)
        listed = work.get("keywords") or work.get("topics") or work.get("concepts") or []
        concepts = tuple(_line(one["display_name"]) for one in listed[:MAX_CONCEPTS])
        title = plain_text(_line(work["title"]))
        return Document(
            _with_concepts(_line(" ".join(word for _, word in words)) or title, concepts),
            title=title,
            type="paper",
            authors=tuple(_line(one["author"]["display_name"]) for one in work.get("authorships", [])),
            written=date.fromisoformat(work["publication_date"]) if work.get("publication_date") else None,
            tags=concepts,
        )

    def _post(self, id: str, get: Get) -> Document:
        post = json.loads(get(f"{self.x}/oembed?url={quote(f'https://twitter.com/i/status/{id}', safe='')}"))
        words, _, credit = post["html"].partition("</p>")
        text, author, written = clean(plain_text(words)), _line(post["author_name"]), None
        with suppress(ValueError):
            written = read_date(plain_text(credit).rpartition(")")[2])
        title = f"{author}: {_line(text)[:80]}"
        return Document(text or title, title=title, type="article", authors=(author,), written=written)

    def _video(self, id: str, get: Get) -> Document:
        address = quote(f"https://www.youtube.com/watch?v={id}", safe="")
        about = json.loads(get(f"{self.youtube}/oembed?url={address}&format=json"))
        title, channel = _line(about["title"]), _line(about["author_name"])
        # A channel is seldom a person, so it is named and not made the author.
        summary = f"A video on the YouTube channel {channel}."
        with suppress(
            Unreadable, Unavailable, ValueError, KeyError
        ):  # YouTube withholds them from most servers
            spoken = self._captions(id, get)
            return Document(spoken.text, title, "article", summary=summary, marks=spoken.marks)
        return Document(f"{title}\n\n{summary}", title, "article", summary=summary)

    def _captions(self, id: str, get: Get) -> Document:
        page = decode(get(f"{self.youtube}/watch?v={id}")).text
        tracks, _ = json.JSONDecoder().raw_decode(page.partition('"captionTracks":')[2])
        track = min(tracks, key=lambda track: track.get("kind") == "asr")  # those that a person wrote first
        return captions.read_text(decode(get(f"{track['baseUrl']}&fmt=vtt")).text, "")


class WebReader:
    def __init__(
        self,
        allow_private: bool = False,
        transcriber: Callable[[], Transcriber] | None = None,
        services: Services | None = None,
        vision: Vision | None = None,
    ) -> None:
        self._fetcher = Fetcher(allow_private, MAX_BYTES)
        self._files, self._services = FileReader(transcriber, vision), services or Services()

    def read(self, url: str, once: Once = at_once) -> Document:
        try:
            known = self._services.read(url, lambda address: self._fetcher.fetch(address).data)
        except (Unreadable, Unavailable):
            if not canonical(url).startswith("doi.org/"):
                raise
            known = None  # the publisher's own page may still be read
        return known or self._page(url, once)

    def _page(self, url: str, once: Once) -> Document:
        fetched = self._fetcher.fetch(url)
        if (fetched.media_type in _HTML and looks_like_text(fetched.data)) or is_html("", fetched.data):
            from infra.readers.article import read_article  # trafilatura is slow to import

            return read_article(fetched.data, fetched.url, fetched.charset)
        if fetched.media_type.startswith("image/"):
            raise Unreadable("it is a picture, not an article. Tell me what it shows instead.")
        file = self._files.read("", fetched.data, once)
        if file.parts or not file.text:
            raise Unreadable("it holds many things. Download it, and send it as a file.")
        name = PurePosixPath(unquote(urlsplit(fetched.url).path)).stem if file.marks else ""
        # A stranger's file doesn't get to choose its page's type, other names or address.
        return Document(
            file.text,
            title=file.title or name,
            type="paper" if file.type == "paper" and file.marks else "article",
            authors=file.authors,
            written=file.written,
            summary=file.summary,
            url=fetched.url,
            tags=file.tags,
            marks=file.marks,
        )


def _with_concepts(abstract: str, concepts: tuple[str, ...]) -> str:
    return f"{abstract}\n\n{KEY_CONCEPTS}{'; '.join(concepts)}." if concepts else abstract


def _line(text: str | None) -> str:
    return " ".join(clean(text or "").split())
