"""What is behind a link: an article, a paper, a post, a video or a file."""

from collections.abc import Callable
from pathlib import PurePosixPath
from urllib.parse import unquote, urlsplit

from core.capture.links import canonical
from core.errors import Unavailable, Unreadable
from core.ports.documents import Document, Once, at_once
from core.ports.speech import Transcriber
from infra.readers.decoding import looks_like_text
from infra.readers.fetcher import Fetcher
from infra.readers.router import FileReader, is_html
from infra.readers.services import Services
from infra.readers.upload import MEGABYTE
from infra.readers.vision import Vision

MAX_BYTES = 50 * MEGABYTE  # enough for a report with its pictures

_HTML = ("text/html", "application/xhtml+xml")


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
