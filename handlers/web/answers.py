"""A reply's plain text as paragraphs and lists, with its citations as links."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from core.chat.access.source_links import links_in
from core.replies import Cited, Entity, Link, Reply
from handlers.web.rendering import source_path

BULLET = "• "


class Run(NamedTuple):
    text: str
    path: str = ""  # where it is a citation


class Block(NamedTuple):
    is_list: bool
    lines: list[list[Run]]
    is_heading: bool = False


@dataclass(frozen=True, slots=True)
class Answer:
    blocks: list[Block]
    entities: list[Entity]
    sources: list[tuple[Cited, str]]  # each with its path


def laid_out(reply: Reply) -> Answer:
    links = list(links_in(reply, lambda quotation: source_path(quotation.source, quotation.spans)))
    body = reply.text.rpartition("\n\n")[0] if reply.sources else reply.text  # less its list of sources
    paragraphs = (list(lines) for filled, lines in groupby(_lines(body, links), bool) if filled)
    blocks = [block for lines in paragraphs for block in _blocks(reply, lines)]
    numbered = {cited.number: cited for cited in reply.sources}
    numbers = {mark.start: mark.number for mark in reply.marks}
    sources = [(numbered[numbers[link.start]], link.url) for link in links if link.start > len(body)]
    return Answer(blocks, reply.entities, sources)


def _lines(body: str, links: Sequence[Link]) -> Iterator[list[Run]]:
    """Each line as runs of text and citations. A blank line has none."""
    start = 0
    for line in body.split("\n"):
        runs, position, end = [], start, start + len(line)
        for link in (one for one in links if start <= one.start < end):
            runs.append(Run(body[position : link.start].rstrip()))
            runs.append(Run(body[link.start : link.end].strip("[]"), link.url))
            position = link.end
        yield [*runs, Run(body[position:end])] if line else []
        start = end + 1


def _blocks(reply: Reply, lines: list[list[Run]]) -> Iterator[Block]:
    """A paragraph's first line is its heading if it is a page's name, or a label above a list."""
    first, *rest = lines
    labels_list = rest and _is_an_item(rest[0]) and not _is_an_item(first)
    if len(first) == 1 and (labels_list or any(first[0].text == one.title for one in reply.entities)):
        yield Block(False, [first], is_heading=True)
        lines = rest
    for is_list, group in groupby(lines, _is_an_item):
        yield Block(is_list, [[Run(opening.text.removeprefix(BULLET)), *runs] for opening, *runs in group])


def _is_an_item(line: list[Run]) -> bool:
    return line[0].text.startswith(BULLET)
