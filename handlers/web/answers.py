"""Renders an answer or a reply for the site: paragraphs and lists, with its citations as links."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from core.answer.answer import BULLET, Answer
from core.chat.access.passes import quotations
from core.replies import Cited, Entity, Reply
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
    paths = _paths(answer.sources)
    paragraphs = answer.paragraphs()
    if answer.notice:
        paragraphs.append([(answer.notice,)])
    blocks = [
        block
        for lines in paragraphs
        for block in _blocks(answer.entities, [_runs(line, paths) for line in lines])
    ]
    return Layout(blocks, list(answer.entities), _listed(answer.sources, paths))


def laid_out_reply(reply: Reply) -> Layout:
    """A reply is plain text, with marks where it cites. Its own list of sources gives way to the site's."""
    paths, lines, position = _paths(reply.sources), [list[str | int]()], 0
    listed = [mark for mark in reply.marks if mark.end - mark.start > len(f"[{mark.number}]")]
    for mark in [*reply.marks, None]:
        first, *rest = reply.text[position : mark.start if mark else None].split("\n")
        lines[-1].append(first)
        lines += [[one] for one in rest]
        if mark:
            lines[-1].append(mark.number if mark not in listed else 0)
            position = mark.end
    paragraphs = (list(group) for has_words, group in groupby(lines, lambda line: line != [""]) if has_words)
    shown = ([_runs(line, paths) for line in one] for one in paragraphs if 0 not in one[-1])
    blocks = [block for one in shown for block in _blocks(reply.entities, one)]
    return Layout(blocks, reply.entities, _listed(reply.sources, paths))


def _paths(sources: Sequence[Cited]) -> dict[int, str]:
    return {number: source_path(one.source, one.spans) for (_, number), one in quotations(sources).items()}


def _listed(sources: Sequence[Cited], paths: Mapping[int, str]) -> list[tuple[Cited, str]]:
    numbered = {cited.number: cited for cited in sources}
    return [(numbered[number], paths[number]) for number in sorted(paths)]


def _runs(line: Sequence[str | int], paths: Mapping[int, str]) -> list[Run]:
    return [Run(run.rstrip()) if isinstance(run, str) else Run(str(run), paths.get(run, "")) for run in line]


def _blocks(entities: Sequence[Entity], lines: list[list[Run]]) -> Iterator[Block]:
    """A paragraph's first line is its heading if it is a page's name, or a label above a list."""
    first, *rest = lines
    labels_list = rest and _is_an_item(rest[0]) and not _is_an_item(first)
    if len(first) == 1 and (labels_list or any(first[0].text == one.title for one in entities)):
        yield Block(False, [first], is_heading=True)
        lines = rest
    for is_list, group in groupby(lines, _is_an_item):
        yield Block(
            is_list, [[one._replace(text=one.text.removeprefix(BULLET)), *runs] for one, *runs in group]
        )


def _is_an_item(line: list[Run]) -> bool:
    return line[0].text.startswith(BULLET)
