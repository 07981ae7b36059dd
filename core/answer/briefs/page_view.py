"""A page as Markdown: the current truth on top, then the dated timeline, then links and backlinks."""

from collections.abc import Iterable, Iterator
from datetime import date, datetime

from core.answer.citations import distinct
from core.answer.filler import without_framing
from core.answer.kinds.promise_lists import open_with
from core.brain import Brain
from core.facts.addresses import details_of, host
from core.facts.forgotten_people import names_forgotten, sentences_naming
from core.facts.truth import Tenure, archived, relations_of, standing, summarised
from core.facts.web_findings import lines_of, trail
from core.language.dates.phrases import find_dates
from core.language.voice import clipped, voice
from core.language.words.tokens import URL
from core.memory.records import OWNER, Fact, Hidden, Page, Source
from core.values import When

TIMELINE, LINE = 200, 400  # the newest facts that are shown, and the characters of each


def render(brain: Brain, page: Page, now: datetime) -> str:
    view = PageView(brain, page, now)
    is_project = page.type == "project"
    sections = {
        "Current state": [*view.state(), *(view.summary() if is_project else ())],
        "Contact": (one.address + view.cite(one.fact) for one in view.details),
        "Now": view.truth(current=True),
        "Before": view.truth(current=False),
        "Open": view.promises(),
        "Worth remembering": () if is_project else view.summary(),
        "Comments": view.comments(),
        "From the web": view.from_the_web(),
        "Timeline": view.timeline(),
        "Archive": _links(archived(brain.memory, page)),
        "Look-ups": trail(brain, page, view.voice),
        "Links": view.links(),
        "Backlinks": view.backlinks(),
        "Revisions": view.revisions(),
    }
    lists = {heading: "\n".join(f"- {line}" for line in lines) for heading, lines in sections.items()}
    blocks = [*view.words(), *(f"## {heading}\n\n{items}" for heading, items in lists.items() if items)]
    return "\n\n".join(filter(None, blocks))


def revision(brain: Brain, page: Page, number: int) -> str | None:
    """The words of an earlier revision, counting from 1 for the oldest.

    Forgetting a person can't find a sentence that later revisions dropped, so that is left out here.
    """
    earlier = [source for source in reversed(brain.memory.sources_of(page.id)) if source.replaced_by]
    if not 0 < number <= len(earlier):
        return None
    source, memory = earlier[number - 1], brain.memory.whole
    named = sentences_naming(names_forgotten(memory, memory.erasable()), source.text)
    return source.but(hidden=(*source.hidden, *(Hidden(span, "") for span in named))).readable


def _link(page: Page) -> str:
    return f"[[{page.slug}|{page.title.replace('|', '/').replace(']]', '] ]')}]]"


def _links(pages: Iterable[Page]) -> list[str]:
    return list(dict.fromkeys(map(_link, pages)))


def _web_link(source: Source) -> str:
    return f"[{host(source.found_at)}]({source.found_at}), read {source.learned.date()}"


def _web_events(source: Source) -> Iterator[tuple[date, str]]:
    """Yields the dated timeline entries of a web source.

    An article goes under its own date, and any other sentence under the year that it spells out.
    """
    for number, fact in enumerate(line.fact for line in lines_of(source)):
        dates = find_dates(URL.sub("", fact.quote), fact.day)
        when = next((one.when for one in dates if str(one.when.day.year) in fact.quote), None)
        if source.dated and number == 0:
            when = When(fact.day)
        if when:
            digits = {"day": 10, "week": 10, "year": 4}.get(when.precision, 7)
            yield when.day, f"{str(when.day)[:digits]}: {fact.quote} (from the web: {_web_link(source)})"


def _is_byline(fact: Fact) -> bool:
    return fact.predicate == "authored" and fact.pinned


class PageView:
    """Reads what is known of a page once, and writes the lines of each Markdown section."""

    def __init__(self, brain: Brain, page: Page, now: datetime, limit: int = TIMELINE) -> None:
        self.schema, self.memory, self.page, self.voice = brain.schema, brain.memory, page, voice()
        self.today = now.astimezone(brain.zone).date()
        self.sources = [source for id in page.ids for source in self.memory.sources_of(id)]
        self.live = [source for source in reversed(self.sources) if source.live]
        self.attached = [source for source in self.live if source.found_at]
        self.summarised, self.standing = summarised(self.memory, page), standing(brain, page)
        self.details = details_of(self.memory, page)
        own = {source.id for source in self.sources}
        self.mentions = [fact for fact in self.memory.timeline(page, limit) if fact.source not in own]
        self.tenures = relations_of(brain, page)
        self.open = open_with(self.memory, [page]) if page.handles or page.id == OWNER else []
        cited = [*self.mentions, *(one.best for one in self.tenures), *(one.fact for one in self.open)]
        cited += [one.fact for one in self.details]
        origins = self.memory.get_many(
            Source, {fact.source for fact in [*cited, *self.summarised, *self.standing]}
        )
        homes = self.memory.pages(source.page for source in origins.values())
        self.homes = {id: homes[source.page] for id, source in origins.items() if source.page in homes}

    def cite(self, fact: Fact) -> str:
        """Gives the link to a fact's source page, with a label if the fact is private."""
        link = f" ([[{self.homes[fact.source].slug}|source]])" if fact.source in self.homes else ""
        return f" {self.voice('private')}{link}" if fact.visibility == "private" else link

    def words(self) -> Iterator[str]:
        """Yields the page's opening blocks: its byline, aliases, tags, summary and own text."""
        page = self.page
        own = [source for source in self.live if not source.found_at]
        main = [source for source in own if not page.url or source.kind in ("web", "file")]
        authors = dict.fromkeys(f"by {source.author}" for source in main if source.author)
        dates = [self.voice.date(source.said.date()) for source in main[:1] if source.dated]
        is_private = any(source.private for source in own)
        yield " · ".join(
            filter(None, [page.url, *authors, *dates, self.voice("private") if is_private else ""])
        )
        yield f"Also known as {', '.join(page.aliases)}" if page.aliases else ""
        yield " ".join(f"#{tag}" for tag in dict.fromkeys([*page.tags, *page.topics]))
        # A summary may repeat words that have been forgotten.
        if page.summary and not any(source.hidden or page.summary in source.text for source in main):
            yield f"> {page.summary}"
        yield from (source.readable for source in main)

    def truth(self, current: bool) -> Iterator[str]:
        """Yields the relations and descriptions that hold now, or with `current` false, the past ones."""
        for tenure in self.tenures:
            if tenure.ended_by(self.today) != current:
                yield self.relation(tenure) + self.cite(tenure.best)
        described = [
            fact for fact in self.mentions if fact.predicate == "is" and fact.subject in self.page.ids
        ]
        yield from (
            one.value + self.cite(one) for one in distinct(described) if (one.phase == "holds") == current
        )

    def relation(self, tenure: Tenure) -> str:
        predicate, spelt = self.schema.predicates[tenure.predicate], self.voice.date
        if tenure.subject.id == self.page.id:
            label = (tenure.ended_by(self.today) and predicate.past_label) or predicate.label
            parts = [f"{label} {_link(tenure.object)}", tenure.role]
        else:
            parts = [f"{predicate.inverse or predicate.label}: {_link(tenure.subject)}", tenure.role]
        if tenure.start and predicate.state:
            parts.append(f"from {spelt(tenure.start)}")
        if tenure.end and tenure.facts[-1].phase != "ended":
            parts.append(f"until {spelt(tenure.end)}")
        if tenure.disputed and tenure.holds(When(self.today)):
            parts.append("disputed")
        return ", ".join(filter(None, parts))

    def promises(self) -> Iterator[str]:
        return (one.line(self.voice, self.today, OWNER) + self.cite(one.fact) for one in self.open)

    def comments(self) -> Iterator[str]:
        for source in self.live if self.page.url else ():
            if source.kind in ("note", "forward") and (
                words := " ".join(URL.sub("", source.readable).split())
            ):
                yield f"{', '.join(filter(None, [str(source.said.date()), source.author]))}: {words}"

    def state(self) -> Iterator[str]:
        for fact in self.standing:
            label = self.schema.predicates[fact.predicate].label
            yield f"{label}: {fact.value} ({self.voice.date(fact.said.date())}){self.cite(fact)}"

    def summary(self) -> Iterator[str]:
        return (clipped(fact.quote, LINE) + self.cite(fact) for fact in self.summarised)

    def from_the_web(self) -> Iterator[str]:
        for source in sorted(self.attached, key=lambda one: (one.form != "profile", one.form, one.found_at)):
            yield f"{' '.join(source.readable.split())} ({_web_link(source)})"

    def timeline(self) -> list[str]:
        events = [*self.told_events(), *(event for source in self.attached for event in _web_events(source))]
        return [line for _, line in sorted(events, key=lambda event: event[0], reverse=True)]

    def told_events(self) -> Iterator[tuple[date, str]]:
        """Yields a dated timeline entry for each sentence that mentions the page from elsewhere."""
        for fact in distinct(without_framing(self.memory, self.mentions)):
            if _is_byline(fact) and fact.source in self.homes:
                yield fact.day, f"{fact.day}: Wrote {_link(self.homes[fact.source])}"
            elif fact.is_undated:
                yield date.min, f"{clipped(fact.quote, LINE)}{self.cite(fact)}"
            else:
                yield fact.day, f"{fact.day}: {clipped(fact.quote, LINE)}{self.cite(fact)}"

    def links(self) -> list[str]:
        own = [fact for source in self.live for fact in self.memory.facts_of(source.id) if not fact.hidden_by]
        facts = [*own, *(fact for fact in self.mentions if fact.origin == "said")]
        pages = self.memory.pages(id for fact in facts for id in fact.about).values()
        return _links(page for page in pages if page.id != self.page.id)

    def backlinks(self) -> list[str]:
        return _links(self.homes[fact.source] for fact in self.mentions if fact.source in self.homes)

    def revisions(self) -> Iterator[str]:
        earlier = [source for source in reversed(self.sources) if source.replaced_by]
        return (f"{number}: saved {source.learned.date()}" for number, source in enumerate(earlier, 1))
