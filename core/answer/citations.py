"""Building an answer whose every line points at its source."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from core.language.voice import Voice, clipped
from core.memory.records import Fact, Page, Source
from core.memory.repository import Memory
from core.replies import Cited, Commitment, Entity, Gap, Intent, Mark, Place, Reply

LINE = 300  # characters of one quoted sentence
SOURCE_LINE = 35  # what a quote usually adds under "Sources"
# Until an answer is put together, this character stands before each of its own marks. No quote holds it,
# since `clipped` takes it for a space.
_OURS = "\x1f"
_MARK = re.compile(rf"{_OURS}\[(\d+)\]")
_LISTED = re.compile(r".+?(?=, https?://|$)", re.MULTILINE)  # a source's line, less its own address


@dataclass(frozen=True, slots=True)
class Answer:
    reply: Reply
    facts: Sequence[Fact] = ()  # what it showed, for a follow-up to refer to
    about: Sequence[str] = ()  # the pages that a following "she" may mean
    negated: bool = False  # its best sentence says what is not so
    lines: Sequence[str] = ()  # its text, before the warnings and the sources
    notice: str = ""  # what follows those
    steps: Sequence[Fact] = ()  # shown only to say who was meant, so "forget that" leaves them

    def with_notice(self, notice: str) -> "Answer":
        text = f"{self.reply.text}\n\n{notice}" if notice else self.reply.text
        return replace(self, reply=self.reply.model_copy(update={"text": text}), notice=notice)


class Citations:
    def __init__(self, memory: Memory, voice: Voice) -> None:
        self.memory, self.voice = memory, voice
        self.facts: list[Fact] = []
        self._numbers: dict[str, int] = {}

    def mark(self, *facts: Fact) -> str:
        self.facts += facts
        numbers = {self._numbers.setdefault(fact.source, len(self._numbers) + 1) for fact in facts}
        label = f"{self.voice('private')} " if any(fact.visibility == "private" for fact in facts) else ""
        return label + "".join(f"{_OURS}[{number}]" for number in sorted(numbers))

    def quoted(self, fact: Fact, limit: int = LINE) -> str:
        return self.passage([fact], limit)

    def passage(self, facts: Sequence[Fact], limit: int = LINE) -> str:
        """Sentences that follow one another in a source."""
        parts = []
        for fact in facts:
            sentence = clipped(fact.quote, limit)
            parts.append(self.voice("corrected", sentence=sentence) if fact.corrected_by else sentence)
        return " ".join([*parts, self.mark(*facts)])

    def quotes(self, facts: Iterable[Fact], room: int, limit: int = LINE) -> list[str]:
        """As many as there is room for, and at least one."""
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
        sources = self.memory.get_many(Source, self._numbers)
        pages = self.memory.get_many(Page, [source.page for source in sources.values()])
        cited = [
            self._cited(f, sources[f.source], pages[sources[f.source].page])
            for f in self.facts
            if f.source in sources
        ]
        notes = [_OURS + self._described(source, pages[source.page]) for source in sources.values()]
        warnings = [gap.text for gap in gaps]
        if intent == "brief" and gaps:
            warnings = [self.voice("heads_up"), *(f"• {warning}" for warning in warnings)]
        blocks = [lines, warnings, [self.voice("sources"), *notes] if notes else []]
        text = "\n\n".join(filter(None, ("\n".join(block).strip(" \n") for block in blocks)))
        reply = Reply(
            intent=intent,
            text=text.replace(_OURS, ""),
            marks=self._marks(text),
            found=bool(cited),
            sources=list({(one.number, one.quote): one for one in cited}.values()),
            entities=[entity(page) for page in entities],
            commitments=list(commitments),
            gaps=list(gaps),
        )
        return Answer(reply, self.facts, [page.id for page in (*entities, *about)], lines=lines)

    def extended(self, answer: Answer, lines: Sequence[str]) -> Answer:
        """The answer with more lines. Its own facts must have been marked first, so that its numbers hold."""
        reply = answer.reply
        longer = self.answer(reply.intent, [*answer.lines, *lines], gaps=reply.gaps)
        reply = reply.model_copy(
            update={name: getattr(longer.reply, name) for name in ("text", "sources", "marks")}
        )
        return replace(answer, reply=reply, facts=self.facts, lines=longer.lines).with_notice(answer.notice)

    def _marks(self, text: str) -> list[Mark]:
        """A line under "Sources" is marked as a whole, since a finger misses "[1]"."""
        marks = []
        for found in _MARK.finditer(text):
            listed = text[: found.start()].endswith("\n") and _LISTED.match(text, found.end())
            before = text.count(_OURS, 0, found.end())
            start, end = found.start() + 1 - before, (listed or found).end() - before
            marks.append(Mark(start=start, end=end, brain=self.memory.brain, number=int(found[1])))
        return marks

    def _cited(self, fact: Fact, source: Source, page: Page) -> Cited:
        return Cited(
            number=self._numbers[source.id],
            slug=page.slug,
            title=page.title,
            quote=fact.corrected_by or fact.quote,
            said=source.said.date() if source.dated else None,
            url=source.found_at or page.url or None,
            private=source.private,
            place=Place(brain=self.memory.brain, source=source.id, span=fact.span),
        )

    def _described(self, source: Source, page: Page) -> str:
        day = self.voice.date(source.said.date()) if source.dated else ""
        if source.found_at:
            read, line = self.voice.date(source.learned.date()), "web_source_dated" if day else "web_source"
            return (
                f"[{self._numbers[source.id]}] {self.voice(line, url=source.found_at, date=day, read=read)}"
            )
        if source.kind in ("web", "file"):
            places = dict.fromkeys(source.where(fact.span) for fact in self.facts if fact.source == source.id)
            parts = [clipped(page.title, 70), *places, day]
        elif source.provenance:
            parts = [self.voice("by_agent", provenance=clipped(source.provenance, 60), date=day)]
        else:
            kind = "note_by" if source.author else "forwarded" if source.kind == "forward" else "own_note"
            parts = [self.voice(kind, author=clipped(source.author, 40), date=day)]
        return f"[{self._numbers[source.id]}] {', '.join(filter(None, [*parts, page.url]))}"


def entity(page: Page) -> Entity:
    return Entity(slug=page.slug, title=page.title)


def by_sentence(facts: Iterable[Fact]) -> list[list[Fact]]:
    """The facts of each sentence together, however often it was said."""
    groups: dict[str, list[Fact]] = {}
    for fact in facts:
        groups.setdefault(_wording(fact), []).append(fact)
    return list(groups.values())


def distinct(facts: Iterable[Fact]) -> list[Fact]:
    return [group[0] for group in by_sentence(facts)]


def _wording(fact: Fact) -> str:
    return fact.quote.casefold().strip(" .!。")
