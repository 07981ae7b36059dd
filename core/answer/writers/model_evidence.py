"""What a language model is given to answer from: whole notes, open promises, and cards on the people."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, datetime, timedelta
from itertools import chain, zip_longest
from typing import Any

from core.answer.evidence import PAGES, staff_of, windows_of
from core.answer.inquiry import Inquiry
from core.answer.kinds.next_meetings import REACH, meetings_with
from core.answer.kinds.promise_lists import Promise, as_they_stand
from core.capture.meetings.agenda import Event, events_between, events_of
from core.capture.model_form import card
from core.language.text.sentences import sentences
from core.language.voice import clipped
from core.memory.records import Fact, Page, Source
from core.search.retrieval import Hit, retrieve
from core.values import Span

ROOM, MORE = 26_000, 14_000  # characters of notes at first, and for each round of looking further
WHOLE, OPENED = 2500, 12_000  # characters: of a source that is given whole, and of one that is asked for
AROUND = 250  # characters on either side of a passage
HITS, MENTIONS, NEWEST = 16, 30, 80  # search results, and facts: on a page, and of the latest days
PROMISES, CARDS = 40, 20
CALENDAR, COMING = 31, 3  # days; and the next meetings with somebody, or dates of a series

Extract = tuple[Source, Sequence[Span]]  # a source, and the parts of it that bear on the question


class Papers:
    """The evidence for one question. It only grows, so a note keeps its id from one call to the next."""

    def __init__(self, inquiry: Inquiry) -> None:
        self.inquiry, self.memory = inquiry, inquiry.brain.memory
        self.notes: dict[str, Source] = {}
        self.dates: dict[str, set[datetime]] = defaultdict(set)  # those that a series' rule gives, by source
        self.degraded = ""
        self._spans: dict[str, list[Span]] = {}  # by the source's own id
        self._room = ROOM
        self.promises = {f"t{n}": one for n, one in enumerate(self._open_promises(), 1)}
        self._shown = list(self.memory.get_many(Fact, inquiry.shown).values())
        people = [
            *inquiry.pages[:PAGES],
            *(one for page in inquiry.pages[:PAGES] for one in staff_of(self.memory, page)),
        ]
        timelines = (
            self._of(self.memory.timeline_until(page, date.max, MENTIONS)) for page in people[: 2 * PAGES]
        )
        meetings = (meetings_with(inquiry, page, inquiry.now)[:COMING] for page in inquiry.pages[:PAGES])
        searches = map(self._found, [inquiry.question.text, *inquiry.searches])
        period = inquiry.question.period
        self._take(self._of(self._shown))
        self._take(
            _in_turns(
                [
                    *searches,
                    *timelines,
                    *map(self._of_events, meetings),
                    self._of_days(*period.days("nearest")) if period else [],
                ]
            )
        )
        self._take(self._of([fact for one in self.promises.values() for fact in one.facts]))
        self._take(self._of(self.memory.between(date.min, inquiry.today, NEWEST)))

    def look_further(self, searches: Sequence[str], opened: Sequence[str], days: Sequence[date]) -> None:
        """Adds what a model asks for: more searches, all of a long note, or what there is on some days."""
        self._room = MORE
        sources = [self.notes[id] for id in opened if id in self.notes]
        self._take((one, [_widened(self._spans[one.id][0], one, OPENED // len(sources))]) for one in sources)
        self._take(
            _in_turns([*map(self._found, searches), self._of_days(min(days), max(days)) if days else []])
        )

    def setting(self) -> dict[str, Any]:
        """The day, who is asking, and the question."""
        inquiry = self.inquiry
        return {
            "today": f"{inquiry.now.astimezone(inquiry.brain.zone):%A %Y-%m-%d}",
            "asker": inquiry.author or inquiry.brain.owner_names[0],
            "previous_question": inquiry.previous,
            "question": inquiry.question.text,
        }

    def described(self) -> dict[str, Any]:
        """The papers as the model reads them, with the notes oldest first."""
        inquiry, ids = self.inquiry, {source.id: id for id, source in self.notes.items()}
        lines = (
            (id, one, one.line(inquiry.voice, inquiry.today, inquiry.asker))
            for id, one in self.promises.items()
        )
        return {
            "people": [card(inquiry.brain, page, inquiry.today) for page in self.pages()[:CARDS]],
            "notes": self.notes_described(self.notes),
            "open_promises": [
                {"id": id, "state": line, "note": ids.get(one.fact.source)} for id, one, line in lines
            ],
            "notes_of_the_last_answer": list(
                {ids[one.source]: 0 for one in self._shown if one.source in ids}
            ),
        }

    def all_words(self) -> str:
        """Everything that the model is shown, as one text."""

        def texts(value: Any) -> Iterator[str]:
            if isinstance(value, dict | list | tuple):
                for one in value.values() if isinstance(value, dict) else value:
                    yield from texts(one)
            else:
                yield str(value)

        return "\n".join(texts([self.setting(), self.described()]))

    def notes_described(self, ids: Iterable[str]) -> list[dict[str, Any]]:
        in_order = sorted(ids, key=lambda id: self.notes[id].said)
        homes = self.memory.pages(self.notes[id].page for id in in_order)
        return [self._described(id, homes.get(self.notes[id].page)) for id in in_order]

    def pages(self) -> list[Page]:
        """The pages that the question names, or that the talk was last about."""
        pages = [*self.inquiry.pages, *self.memory.pages(self.inquiry.about).values()]
        return list({page.id: page for page in pages}.values())

    def text_of(self, id: str) -> str:
        source = self.notes[id]
        return _joined(source.told, self._spans[source.id])

    def _described(self, id: str, home: Page | None) -> dict[str, Any]:
        source = self.notes[id]
        is_fetched = source.kind == "web" or source.found_at
        return {
            "id": id,
            "date": f"{source.said:%a %Y-%m-%d}" if source.dated and not source.series else "",
            "kind": "web page"
            if is_fetched
            else "calendar"
            if source.ends or source.series
            else source.kind * (source.kind != "note"),
            "time": f"{source.said.astimezone(self.inquiry.brain.zone):%H:%M}" if source.ends else "",
            **(
                {"dates": [f"{one:%a %Y-%m-%d %H:%M}" for one in sorted(self.dates[source.id])]}
                if source.series
                else {}
            ),
            "by": clipped(source.author, 60),
            "title": clipped(home.title, 100) if home and not home.titled_by else "",
            "in_part": self._spans[source.id] != [Span(0, len(source.text))],
            "text": self.text_of(id),
        }

    def _take(self, extracts: Iterable[Extract]) -> None:
        for source, spans in extracts:
            if not (source.live and source.told.strip()) or source.id == self.inquiry.own_source:
                continue
            had = self._spans.get(source.id, [])
            is_short = len(source.text) <= WHOLE
            wanted = _merged([Span(0, len(source.text))] if is_short else [*had, *spans])
            cost = sum(end - start for start, end in wanted) - sum(end - start for start, end in had)
            if wanted and cost + 60 <= self._room:
                self._room -= cost + 60 * (not had)
                self._spans[source.id] = wanted
                self.notes |= {} if had else {f"n{len(self.notes) + 1}": source}
                if source.series and not had:
                    now = self.inquiry.now
                    self._of_events(events_of(self.inquiry.brain, [source], now, now + REACH, slice(COMING)))

    def _found(self, query: str) -> Iterator[Extract]:
        found = retrieve(self.inquiry.brain, query, self.inquiry.now, HITS)
        self.degraded = self.degraded or found.degraded
        for hit in found.hits:
            yield hit.source, [_widened(span, hit.source) for span in windows_of(hit)]
            yield from self._comments_on(hit)

    def _comments_on(self, hit: Hit) -> Iterator[Extract]:
        return ((one, []) for one in (self.memory.sources_of(hit.page.id, 5) if hit.page.url else ()))

    def _of(self, facts: Sequence[Fact]) -> list[Extract]:
        sources = self.memory.get_many(Source, [fact.source for fact in facts])
        own = (
            (sources[fact.source], fact.span)
            for fact in facts
            if fact.source in sources and not fact.hidden_by
        )
        return [(source, [_widened(span, source)]) for source, span in own]

    def _of_days(self, first: date, last: date) -> list[Extract]:
        events = events_between(self.inquiry.brain, first, first + min(last - first, timedelta(CALENDAR - 1)))
        return [*self._of_events(events), *self._of(self.memory.between(first, last, NEWEST))]

    def _of_events(self, events: Sequence[Event]) -> list[Extract]:
        """Also records each series' dates, which its words don't give."""
        for event in (one for one in events if one.source.series):
            self.dates[event.source.id].add(event.start)
        return [(one.source, [Span(0, WHOLE)]) for one in events]

    def _open_promises(self) -> list[Promise]:
        """Those with the people named, those that are due soon or overdue, and the newest."""
        memory, inquiry = self.memory, self.inquiry
        theirs = [fact for page in inquiry.pages[:PAGES] for fact in memory.open_promises(page, PROMISES)]
        newest = memory.open_promises(limit=PROMISES)
        due = (
            memory.open_by(inquiry.today + timedelta(7))[-PROMISES // 2 :] if len(newest) == PROMISES else []
        )
        return as_they_stand(
            memory, list({one.id: one for one in [*theirs, *due, *newest]}.values())[:PROMISES]
        )


def _in_turns(lists: Sequence[Iterable[Extract]]) -> Iterator[Extract]:
    """The first of each, then the second of each, so that no one way of looking takes all the room."""
    return filter(None, chain.from_iterable(zip_longest(*lists)))


def _widened(span: Span, source: Source, by: int = 2 * AROUND) -> Span:
    """The span with about this many characters more, from the start of a sentence to the end of one."""
    start = max(0, min(span.start - by // 2, len(source.text) - by))
    end = min(len(source.text), max(span.end + by // 2, start + by))
    inner = [Span(start + a, start + b) for a, b in sentences(source.text[start:end])]
    whole = inner[bool(start) : len(inner) - (end < len(source.text))]
    return Span(
        min([span.start, *(one.start for one in whole)]), max([span.end, *(one.end for one in whole)])
    )


def _merged(spans: Sequence[Span]) -> list[Span]:
    merged: list[Span] = []
    for span in sorted(spans):
        if merged and span.start <= merged[-1].end + 1:
            span = Span(merged[-1].start, max(span.end, merged.pop().end))
        merged.append(span)
    return merged


def _joined(text: str, spans: Sequence[Span]) -> str:
    return " … ".join(re.sub(" {2,}", " ", span.of(text)).strip() for span in spans)
