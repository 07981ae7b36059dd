"""Markdown and wiki links, which say outright which page a name means."""

import re
from typing import NamedTuple

from core.memory.records import Span, blank

_WIKI = r"\[\[(?P<page>[^\[\]|#\n]{1,200})(?:#[^\[\]|\n]{0,200})?(?:\|(?P<alias>[^\[\]\n]{1,200}))?\]\]"
# Inside a run of letters and digits, such as a password, brackets are no link.
_MARKDOWN = r"(?<![A-Za-z0-9])\[(?P<label>[^\[\]\n]{1,200})\]\((?P<target>[^()\s]{1,2000})\)"
_BOLD = re.compile(r"(?<![^\s(])\*\*(\S[^*\n]{0,300})\*\*(?![A-Za-z0-9])")
_LINK = re.compile(f"!?(?:{_WIKI}|{_MARKDOWN})")
_ELSEWHERE = re.compile(r"[a-z][a-z0-9+.-]*:|#")

EMPHASIS = frozenset("*_`#>")


class Link(NamedTuple):
    label: str
    target: str


def labels_only(text: str) -> tuple[str, dict[int, Link]]:
    """The text with links blanked but for their labels, and the links to pages by where each label starts."""
    pieces, links, position = [], {}, 0
    for link in _LINK.finditer(text) if "]" in text else ():
        group = next(name for name in ("alias", "page", "label") if link[name])
        start, end = link.span(group)
        start += link["page"].rfind("/") + 1 if group == "page" else 0
        label, target = text[start:end], (link["page"] or link["target"]).strip()
        if label == label.strip() and not _ELSEWHERE.match(target) and not link[0].startswith("!"):
            links[start] = Link(label, target)
        around = [Span(0, start - link.start()), Span(end - link.start(), len(link[0]))]
        pieces += [text[position : link.start()], blank(link[0], around)]
        position = link.end()
    return "".join(pieces) + text[position:], links


def without_bold(text: str) -> str:
    """Without the asterisks around whole words. Any others belong to what was written."""
    return _BOLD.sub(r"\1", text)
