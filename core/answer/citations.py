"""Building an answer whose every line points at its source."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from core.answer.answer import Answer, Line, Reference
from core.capture.meetings.meeting import INVITED, PRESENT, own_title
from core.folding import words
from core.language.voice import Voice, clipped
from core.language.words.lexicon import says
from core.memory.records import Fact, Page, Source
from core.memory.repository import Memory
from core.replies import Cited, Commitment, Entity, Gap, Intent, Place

LINE = 300  # characters of one quoted sentence
SOURCE_LINE = 35  # what a quote usually adds under "Sources"
# Until an answer is put together, this character stands before each of its own marks. No quote holds it,
# since `clipped` takes it for a space.
_OURS = "\x1f"
_MARK = re.compile(rf"{_OURS}\[(\d+)\]")


class Citations:
    """Numbers the sources of one answer as its facts are quoted, and then puts the answer together."""

    def __init__(self, memory: Memory, voice: Voice) -> None:
        self.memory, self.voice = memory, voice
        self.facts: list[Fact] = []
        self._context: list[Fact] = []
        self._numbers: dict[str, int] = {}

    def mark(self, *facts: Fact) -> str:
        """Records the facts as shown, and gives their marks, such as "[1]", labelled if any is private."""
        self.facts += facts
        numbers = {self._numbers.setdefault(fact.source, len(self._numbers) + 1) for fact in facts}
        label = f"{self.voice('private')} " if any(fact.visibility == "private" for fact in facts) else ""
        return label + "".join(f"{_OURS}[{number}]" for number in sorted(numbers))

    def quoted(self, fact: Fact, limit: int = LINE) -> str:
        return self.passage([fact], limit)

    def passage(self, facts: Sequence[Fact], limit: int = LINE) -> str:
        """Quotes sentences of one source, with one mark at the end. "…" stands for any that are left out."""
        text, source = "", self.memory.get(Source, facts[0].source) if facts[1:] else None
        for before, fact in zip([None, *facts], facts, strict=False):
            between = source.told[before.span.end : fact.span.start] if source and before else ""
            is_a_new_item = "\n" in between and text[-1:] not in ".!?:,。！？：，"
            joint = "".join(f" {word}" for word in words(between) if says(word, "and")) + " " * bool(between)
            text += " … " if len(words(between)) > 1 else " / " if is_a_new_item else joint
            sentence = clipped(fact.quote, limit)
            text += self.voice("corrected", sentence=sentence) if fact.corrected_by else sentence
        return f"{self._title_over(facts[0])}{text} {self.mark(*facts)}"

    def _title_over(self, fact: Fact) -> str:
        """The title to put before an event's list of people, since its words don't give one."""
        source = self.memory.get(Source, fact.source) if fact.quote.startswith((PRESENT, INVITED)) else None
        page = self.memory.get(Page, source.page) if source and source.form == "event" else None
        return f"{clipped(own_title(page), 120)} / " if page else ""

    def as_context(self, facts: Iterable[Fact]) -> None:
        """Records that these were shown only for the sake of another, so that "forget that" leaves them."""
        self._context += facts

    def quotes(self, facts: Iterable[Fact], room: int, limit: int = LINE) -> list[str]:
        """Quotes as many of the facts as there is room for, and at least one."""
        lines: list[str] = []
        for fact in facts:
            room -= min(len(fact.quote), limit) + SOURCE_LINE
            if lines and room < 0:
                break
            lines.append(self.quoted(fact, limit))
        return lines

    def has_shown(self, fact: Fact) -> bool:
        return any(_wording(fact) == _wording(other) for other in self.facts)

    def answer(
        self,
        intent: Intent,
        lines: Sequence[str],
        *,
        about: Sequence[Page] = (),
        entities: Sequence[Page] = (),
        commitments: Sequence[Commitment] = (),
        gaps: Sequence[Gap] = (),
    ) -> Answer:
        """The answer made of these lines, with every source that has been marked."""
        sources = self.memory.get_many(Source, self._numbers)
        pages = self.memory.get_many(Page, [source.page for source in sources.values()])
        cited = [
            self._cited(fact, sources[fact.source], pages[sources[fact.source].page])
            for fact in self.facts
            if fact.source in sources
        ]
        return Answer(
            intent,
            [_runs(line) for text in lines for line in text.split("\n")],
            found=bool(cited),
            gaps=gaps,
            warnings=[gap.text for gap in gaps],
            sources=list({(one.number, one.quote): one for one in cited}.values()),
            references=[self._reference(source, pages[source.page]) for source in sources.values()],
            entities=[entity(page) for page in entities],
            commitments=commitments,
            brain=self.memory.brain,
            voice=self.voice,
            facts=[fact for fact in self.facts if fact not in self._context],
            steps=self._context,
            about=[page.id for page in (*entities, *about)],
        )

    def extended(self, answer: Answer, lines: Sequence[str]) -> Answer:
        """Adds lines to an answer. Its own facts must have been marked first, so that its numbers hold."""
        more = self.answer(answer.intent, lines)
        return replace(
            answer,
            lines=[*answer.lines, *more.lines],
            sources=more.sources,
            references=more.references,
            brain=more.brain,
            facts=more.facts,
        )

    def _cited(self, fact: Fact, source: Source, page: Page) -> Cited:
        """A quote as a reply lists it. A link marks only the words that answer, not those around them."""
        own = [one for one in self.facts if one.source == source.id and one not in self._context]
        is_around = bool(own) and fact not in own
        return Cited(
            number=self._numbers[source.id],
            slug=page.slug,
            title=page.title,
            quote=fact.corrected_by or fact.quote,
            said=source.said.date() if source.dated else None,
            url=source.found_at or page.url or None,
            private=source.private,
            place=None if is_around else Place(brain=self.memory.brain, source=source.id, span=fact.span),
        )

    def _reference(self, source: Source, page: Page) -> Reference:
        number = self._numbers[source.id]
        day = self.voice.date(source.said.date()) if source.dated and not source.series else ""
        if source.found_at:
            read, line = self.voice.date(source.learned.date()), "web_source_dated" if day else "web_source"
            return Reference(number, self.voice(line, url=source.found_at, date=day, read=read))
        if source.kind in ("web", "file"):
            places = dict.fromkeys(source.where(fact.span) for fact in self.facts if fact.source == source.id)
            parts = [clipped(page.title, 70), *places, day]
        elif source.provenance:
            parts = [self.voice("by_agent", provenance=clipped(source.provenance, 60), date=day)]
        else:
            kind = "note_by" if source.author else "forwarded" if source.kind == "forward" else "own_note"
            parts = [self.voice(kind, author=clipped(source.author, 40), date=day)]
        return Reference(number, ", ".join(filter(None, parts)), page.url)


def _runs(line: str) -> Line:
    """The line's words, with the number of each source in place of its mark."""
    parts = _MARK.split(line)
    return tuple(int(part) if position % 2 else part for position, part in enumerate(parts) if part)


def entity(page: Page) -> Entity:
    return Entity(slug=page.slug, title=page.title)


def by_sentence(facts: Iterable[Fact]) -> list[list[Fact]]:
    """Groups facts by their sentence's wording, however often it was said."""
    groups: dict[str, list[Fact]] = {}
    for fact in facts:
        groups.setdefault(_wording(fact), []).append(fact)
    return list(groups.values())


def distinct(facts: Iterable[Fact]) -> list[Fact]:
    """Keeps the first fact for each wording of a sentence."""
    return [group[0] for group in by_sentence(facts)]


def _wording(fact: Fact) -> str:
    return fact.quote.casefold().strip(" .!。")
