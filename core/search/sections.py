"""A source as search sees it. Indexing and ranking both read it through here, so that they agree."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property, lru_cache
from itertools import groupby

from core.language.names.handles import names_in
from core.language.speakers.turns import BOT, Turn, turn_at, turns
from core.language.text.sentences import passages, sections
from core.language.words.terms import terms
from core.memory.records import Page, Source, derived_id
from core.ports.index import Place
from core.values import Span


@dataclass(frozen=True, slots=True)
class Line:
    """One line of a passage: its search terms, who said it and where it stands."""

    terms: list[str]
    speaker: str
    source: str
    span: Span  # empty for the heading


@dataclass(frozen=True, slots=True)
class Passage:
    """A few lines that are embedded and quoted together."""

    key: str
    span: Span | None  # None for the heading, which is no part of the source's text
    text: str  # a line of text for each of `lines`
    lines: list[Line]
    embed: bool = True


@dataclass(frozen=True)
class Content:
    """A section's passages, and the lines, terms, speakers and names in them."""

    passages: list[Passage]

    @cached_property
    def lines(self) -> list[Line]:
        return [line for passage in self.passages for line in passage.lines]

    @cached_property
    def terms(self) -> list[str]:
        return [term for line in self.lines for term in line.terms]

    @cached_property
    def speakers(self) -> set[str]:
        return {line.speaker for line in self.lines} - {""}

    @cached_property
    def names(self) -> set[str]:
        return names_in("\n".join(passage.text for passage in self.passages))


@dataclass(frozen=True, slots=True)
class Section:
    """A stretch of one source, which the index finds and ranking scores as a unit."""

    page: Page
    source: Source
    place: Place
    content: Content

    @property
    def day(self) -> date | None:
        return self.source.said.date() if self.source.dated else None


def sections_of(page: Page, source: Source) -> list[Section]:
    """Cuts a source's visible text into sections. A source that isn't live has none."""
    if not source.live:
        return []
    text = source.visible
    return [read_section(page, source, text, span) for span in sections(text)]


def read_section(page: Page, source: Source, visible: str, span: Span) -> Section:
    """Reads one span of a source as a section, headed by the page's names and the source's author."""
    # A title made of a source's first words would outlive the forgetting of those words.
    labels = [] if page.titled_by else [page.title, *page.aliases]
    heading = " ".join(" ".join([*labels, source.author]).split())
    content = _content(source.id, span.start, span.of(visible), heading)
    return Section(page, source, Place(source.id, *span), content)


@lru_cache(maxsize=512)
def _content(source: str, offset: int, text: str, heading: str) -> Content:
    spoken = turns(text)
    found = []
    for span, embed in _spans(text, spoken):
        position, texts, lines = span.start, [], []
        for line in span.of(text).split("\n"):
            if tidy := " ".join(line.split()):
                texts.append(tidy)
                speaker, start = turn_at(spoken, position).speaker, offset + position
                lines.append(Line(terms(tidy), speaker, source, Span(start, start + len(line))))
            position += len(line) + 1
        body, place = "\n".join(texts), Span(offset + span.start, offset + span.end)
        found.append(Passage(derived_id(source, offset, body), place, body, lines, embed))
    if found and heading:
        key = derived_id(source, offset, "heading", heading)
        found.insert(
            0, Passage(key, None, heading, [Line(terms(heading), "", source, Span(0, 0))], embed=True)
        )
    return Content(found)


def _spans(text: str, spoken: Sequence[Turn]) -> Iterator[tuple[Span, bool]]:
    """Yields each passage's span, and whether to embed it.

    Only the opening of a chatbot's answer is embedded, and the rest is found by keyword. Such answers
    are most of a chat's length, and their openings say what they are about.
    """
    for by_bot, group in groupby(spoken, lambda turn: turn.speaker == BOT):
        run = list(group)
        for n, span in enumerate(passages(text, Span(run[0].span.start, run[-1].span.end))):
            yield span, n == 0 or not by_bot
