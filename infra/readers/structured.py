"""Data for programs: an export's JSON, read entry by entry, and refusing what no reader knows.

A damaged entry costs only itself. Unknown data is refused because, as prose, it would only clutter answers.
"""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from pathlib import PurePosixPath
from typing import Any, NoReturn, TypeVar

from core.capture.provenance import YEARS
from core.errors import Unreadable
from infra.readers.upload import Upload

_BY_ENDING = {".yaml": "YAML", ".yml": "YAML", ".toml": "TOML", ".sql": "SQL", ".ini": "INI", ".json": "JSON"}
_XML = re.compile(r"<\?xml\b|<(?:svg|plist|rss|feed|gpx|kml|opml)[\s>]")
_JSON = re.compile(r'\[?\s*\{\s*"[^"\n]{1,80}"\s*:')

Read = TypeVar("Read")

# What a missing field, or a value of the wrong kind, leads to.
_DAMAGE = (AttributeError, LookupError, TypeError, ValueError, OverflowError, OSError, RecursionError)


def _kind_of(upload: Upload) -> str:
    """Its format's name, or "" if it may be a note."""
    head, ending = upload.head, PurePosixPath(upload.name.lower()).suffix
    if ending in (".md", ".markdown") or not head:
        return ""
    return (
        "XML"
        if _XML.match(head)
        else "JSON"
        if _JSON.match(head) and _is_json(upload)
        else _BY_ENDING.get(ending, "")
    )


def recognises(upload: Upload) -> bool:
    return bool(_kind_of(upload))


def refuse(upload: Upload) -> NoReturn:
    raise Unreadable(
        f"it is {_kind_of(upload)} data in a layout that Farley doesn't know. "
        "Export it as CSV, Markdown or PDF. To keep it as text all the same, end its name with .md."
    )


def _is_json(upload: Upload) -> bool:
    """Whether it holds nothing but JSON, as one value or as one a line."""
    text = upload.decoded.text.lstrip()
    try:
        _, end = json.JSONDecoder().raw_decode(text)
    except (ValueError, RecursionError):
        return upload.name.lower().endswith((".json", ".jsonl"))
    return text[end:].lstrip()[:1] in ("", "{")


@dataclass(slots=True)
class Sieve:
    damaged: int = 0

    def each(self, entries: Any, read: Callable[[Any], Read | None]) -> list[Read]:
        """`read` gives None for an entry that is sound and of no interest."""
        if not isinstance(entries, list):
            self.damaged += entries is not None
            return []
        found = []
        for entry in entries:
            try:
                found.append(read(entry))
            except _DAMAGE:
                self.damaged += 1
        return [one for one in found if one is not None]

    @property
    def repairs(self) -> list[str]:
        return [f"Left out the entries that are damaged ({self.damaged})."] if self.damaged else []


def plausible(moment: datetime) -> datetime:
    """At either end of the calendar, a time can't be moved into another zone."""
    if moment.year not in YEARS:
        raise ValueError(moment)
    return moment
