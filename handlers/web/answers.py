"""Renders an answer for the site: paragraphs and lists, with its citations as links."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from core.answer.answer import BULLET, Answer, Line
from core.chat.access.source_links import quotations
from core.replies import Cited, Entity
from handlers.web.rendering import source_path


class Run(NamedTuple):
    text: str
    path: str = ""  # where it is a citation


class Block(NamedTuple):
    is_list: bool
    lines: list[list[Run]]
    is_heading: bool = False


@dataclass(frozen=True, slots=True)
class Layout:
    blocks: list[Block]
    entities: list[Entity]
    sources: list[tuple[Cited, str]]  # each with its path


def laid_out(answer: Answer) -> Layout:
    quoted = quotations(answer.sources).items()
    paths = {number: source_path(one.source, one.spans) for (_, number), one in quoted}
    paragraphs = answer.paragraphs()
    if answer.notice:
        paragraphs.append([(answer.notice,)])
    blocks = [
        block for lines in paragraphs for block in _blocks(answer, [_runs(line, paths) for line in lines])
    ]
    numbered = {cited.number: cited for cited in answer.sources}
    return Layout(blocks, list(answer.entities), [(numbered[n], paths[n]) for n in sorted(paths)])


def _runs(line: Line, paths: Mapping[int, str]) -> list[Run]:
    return [Run(run.rstrip()) if isinstance(run, str) else Run(str(run), paths.get(run, "")) for run in line]


def _blocks(answer: Answer, lines: list[list[Run]]) -> Iterator[Block]:
    """A paragraph's first line is its heading if it is a page's name, or a label above a list."""
    first, *rest = lines
    labels_list = rest and _is_an_item(rest[0]) and not _is_an_item(first)
    if len(first) == 1 and (labels_list or any(first[0].text == one.title for one in answer.entities)):
        yield Block(False, [first], is_heading=True)
        lines = rest
    for is_list, group in groupby(lines, _is_an_item):
        yield Block(
            is_list, [[one._replace(text=one.text.removeprefix(BULLET)), *runs] for one, *runs in group]
        )


def _is_an_item(line: list[Run]) -> bool:
    return line[0].text.startswith(BULLET)
