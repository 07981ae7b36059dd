"""The bookmarks that browsers export. Their folders become tags."""

import re
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from html.parser import HTMLParser

from core.capture.links import MAX_URL, canonical
from core.ports.documents import Document
from infra.readers.upload import Upload, clean, together

_BROWSERS_OWN = ("personal_toolbar_folder", "unfiled_bookmarks_folder")


def recognises(upload: Upload) -> bool:
    return re.match(r"<!DOCTYPE NETSCAPE-Bookmark-file", upload.head, re.IGNORECASE) is not None


def read(upload: Upload) -> Document:
    parser = _Bookmarks()
    parser.feed(upload.decoded.text.replace("<![", "<!"))
    parser.close()
    found = [
        replace(link, title="".join(words["a"]), text="".join(words["dd"])) for link, words in parser.found
    ]
    links = [
        replace(one, title=clean(one.title)[:300], text=clean(one.text))
        for one in found
        if len(one.url) <= MAX_URL and canonical(one.url)
    ]
    others = [one for one in found if one.text.strip() and not canonical(one.url)]
    notes = [
        Document(clean(one.text), clean(one.title), written=one.written, tags=one.tags) for one in others
    ]
    notes = [replace(one, path=f"notes/{one.title}") for one in notes]
    count = len(found) - len(links) - len(notes)
    repairs = [f"Left out the bookmarks that aren't web addresses ({count})."] if count else []
    return together([*links, *notes], [*upload.decoded.repairs, *repairs], empty="it holds no bookmarks.")


class _Bookmarks(HTMLParser):
    """The format closes few of its tags, so each tag ends what the one before began."""

    def __init__(self) -> None:
        super().__init__()
        self.found: list[tuple[Document, dict[str, list[str]]]] = []  # with the words in each of its tags
        self._folders: list[str] = []
        self._heading = ""
        self._within = ""
        self._after_link = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        about = {name: value or "" for name, value in attrs}
        if tag == "a" and self._within != "dd":
            tags = tuple(filter(None, [*self._folders, *map(str.strip, about.get("tags", "").split(","))]))
            url, added = about.get("href", "").strip(), _added(about.get("add_date", ""))
            link = Document("", url=url, written=added, tags=tags, form="bookmark")
            self.found.append((link, {"a": [], "dd": []}))
            self._within, self._after_link = tag, True
        elif tag == "h3":
            self._heading, self._after_link = "", False
            self._within = "" if any(name in about for name in _BROWSERS_OWN) else tag
        elif tag == "dl":
            self._folders.append(self._heading.strip())
            self._heading = self._within = ""
        elif tag in ("dt", "dd"):
            self._within = tag if self._after_link else ""

    def handle_endtag(self, tag: str) -> None:
        if tag == "dl" and self._folders:
            self._folders.pop()
        if tag in ("dl", self._within):
            self._within = ""

    def handle_data(self, data: str) -> None:
        if self._within == "h3":
            self._heading += data
        elif self._within in ("a", "dd"):
            self.found[-1][1][self._within].append(data)


def _added(stamp: str) -> datetime | None:
    """Some programs count milliseconds or microseconds."""
    with suppress(ValueError, OverflowError, OSError):
        return datetime.fromtimestamp(int(stamp[:10]), UTC) if int(stamp) > 0 else None
    return None
