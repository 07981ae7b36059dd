"""Which of the calendar's events a request to forget names. An event goes whole, and a series with its dates.

Hiding one line would leave it on the agenda, since its title and its times are kept apart from its words.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import timedelta
from functools import partial
from typing import NamedTuple

from core.answer.inquiry import Inquiry
from core.answer.writers.attribution import undated_title
from core.brain import Brain
from core.capture.imports.fingerprints import origin_id
from core.capture.meetings.meeting import TITLED, is_of_a_series, records_of
from core.language.words.terms import terms
from core.memory.records import Fact, Page, Source
from core.search.retrieval import retrieve

HITS = 50
PAGES, YEAR = 5000, timedelta(days=366)  # as much of a calendar as a feed brings


class Named(NamedTuple):
    events: list[list[Source]]  # the sources of each event or series
    is_sure: bool


def events_named(inquiry: Inquiry, words: str) -> Named:
    """Finds the events whose titles have all of these words, on the request's days if it names any."""
    brain, wanted = inquiry.brain, set(terms(words))
    hits = retrieve(brain, words, inquiry.now, HITS).hits if wanted and brain.memory.has_meetings() else []
    pages = [
        one.page
        for one in hits
        if one.source.form == "event" and wanted <= set(terms(undated_title(one.page)))
    ]
    titles = set(map(undated_title, pages))
    if any(map(is_of_a_series, pages)):
        series = brain.memory.pages(one.page for one in brain.memory.recurring(inquiry.today - YEAR)).values()
        around = [*series, *brain.memory.held_from(inquiry.today - YEAR, PAGES)]
        pages += [page for page in around if undated_title(page) in titles]
    by_id = {page.id: page for page in pages}
    sources = [
        one for one in brain.memory.each(partial(records_of, brain), by_id.values()) if one.form == "event"
    ]
    is_sure = all(2 * len(wanted) >= len(set(terms(title))) for title in titles)
    if when := inquiry.question.date:
        first, last = when.days("future")
        if then := [one for one in sources if one.ends and first <= one.said.date() <= last]:
            return Named([[one] for one in then], is_sure)
        sources, is_sure = [one for one in sources if one.series], False
    return Named(_grouped(brain, sources, by_id), is_sure)


def events_titled_by(brain: Brain, facts: Iterable[Fact]) -> list[Source]:
    """The events whose title is one of these facts."""
    titles = (fact.source for fact in facts if fact.quote.startswith(TITLED))
    return [one for one in brain.memory.get_many(Source, titles).values() if one.form == "event"]


def _grouped(brain: Brain, sources: Sequence[Source], pages: dict[str, Page]) -> list[list[Source]]:
    groups: dict[str, dict[str, Source]] = defaultdict(dict)
    for source in sorted(sources, key=lambda one: (not one.series, one.said)):
        page, series = pages[source.page], source.series
        origins = [origin_id(brain, f"{series.key} {one}") for one in series.paged] if series else []
        dates = brain.memory.together(*(partial(brain.memory.read_from, origin) for origin in origins))
        name = undated_title(page) if series or is_of_a_series(page) else source.id
        groups[name] |= {one.id: one for one in [source, *dates] if one and one.live}
    return [list(group.values()) for group in groups.values()]
