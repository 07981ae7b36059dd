"""Matching the records of one meeting to each other: its calendar event, transcript and notes."""

import re
from collections import Counter
from collections.abc import Collection, Mapping
from datetime import date, datetime, timedelta

from core.brain import Brain
from core.facts.parties import find
from core.language.names.handles import handle
from core.language.statements.minutes import ATTENDED
from core.language.words.lexicon import language_of
from core.language.words.terms import terms
from core.memory.records import OWNER, Page, Source
from core.ports.documents import Document

# Of one length, so that one can replace another without moving any span.
PRESENT, INVITED, SPEAKERS = "Attendees:", "Invitees: ", "Speakers: "
# These open an event's lines: its time, title (if nobody is invited), rule, place and bare addresses.
TIMED, TITLED, REPEATS, PLACED, ALSO_INVITED = "When:", "What:", "Repeats ", "Where:", "Also invited:"
FIELDS = (PRESENT, INVITED, TIMED, TITLED, REPEATS, PLACED, ALSO_INVITED)
SOME_DATES = " Its dates include:"  # ends the line on its rule
NEARBY = timedelta(minutes=20)  # a recording starts about when its event does
FACTS_A_DAY = 500
_GENERIC = frozenset(terms("meeting notes minutes transcript recording call summary recap with"))
_VAGUE_LABELS = ("people", "who", "with")  # a project has these lists too
_BETWEEN_NAMES = re.compile(r"[,;，、\n]| and ")
_LIST_ITEM = re.compile(r"\s*(?:[-*•]|\d+[.)])\s")


def listing(text: str, but: Collection[str] = ()) -> str:
    """Returns the list of attendees in a text, or "". Lists under a label in `but` are ignored."""
    lines = text[:20_000].split("\n")
    for number, line in enumerate(lines):
        label, _, names = line.replace("：", ":").partition(":")
        if len(label) >= 30:
            continue
        tokens = (language := language_of(text)).tokens(label.strip("#*_- "))
        if tokens and language.at(tokens, 0, "attendees") == len(tokens) and tokens[0].norm not in but:
            below = [one for one in lines[number + 1 : number + 60] if one.strip()]
            end = next((n for n, one in enumerate(below) if not _LIST_ITEM.match(one)), len(below))
            return names.strip("*_ ") or "\n".join(below[:end])
    return ""


def is_minutes(document: Document) -> bool:
    """Whether a document lists at least two attendees, and so counts as a meeting's minutes."""
    listed = listing(document.text, but=() if document.written else _VAGUE_LABELS)
    names = [name.strip("-*•[] ") for name in _BETWEEN_NAMES.split(listed)]
    return sum(bool(name) and not name[0].islower() for name in names) > 1


def joined(brain: Brain, document: Document, title: str, said: datetime | None) -> Page | None:
    """Finds the known meeting of which the document is another record. None if two fit equally well."""
    if said:
        candidates = _held_on(brain, said.astimezone(brain.zone).date())
    else:
        named = brain.memory.named([key]).get(key, []) if (key := handle(title)) else []
        candidates = [page for page in named if page.type == "meeting"]
    people = {page.id for party in document.people if (page := find(brain, party))}
    people |= listed_people(brain, document.text)
    timed = said if isinstance(document.written, datetime) else None
    scores = Counter({page.id: _likeness(brain, page, document, title, people, timed) for page in candidates})
    (best, score), (_, second) = [*scores.most_common(2), ("", 0), ("", 0)][:2]
    return brain.memory.page(best) if score >= 2 and score > second else None


def _held_on(brain: Brain, day: date) -> list[Page]:
    """Returns the meetings of a day. Minutes pasted into a chat are found through who attended."""
    memory = brain.memory
    attended = [fact.object for fact in memory.between(day, day, FACTS_A_DAY) if fact.predicate == ATTENDED]
    return [*memory.held_on(day), *memory.pages(attended).values()]


def _likeness(
    brain: Brain, page: Page, document: Document, title: str, people: set[str], start: datetime | None
) -> int:
    """Scores how likely the document is to be a record of this meeting. Two points make a match.

    The same title earns two, as do the same people, or the same start with somebody in common.
    """
    records = records_of(brain, page)
    if document.form != "transcript" and any(one.form == document.form for one in records):
        return 0  # two events are two meetings, and so are two notes
    theirs = {id for one in records for id in (*one.meant.values(), *listed_people(brain, one.visible))}
    theirs, people = theirs - {OWNER}, people - {OWNER}
    starts = [one.said for one in records if one.form in ("event", "transcript") and one.dated]
    on_time = start is not None and any(abs(start - other) <= NEARBY for other in starts)
    shared = len(theirs & people)
    if theirs and people and not shared and not on_time:
        return 0
    our_topic, their_topic = _topic(title), _topic(page.title)
    same_title = bool(our_topic) and our_topic == their_topic
    # Two titles with nothing in common tell of two meetings, even among the same people.
    may_agree = not (our_topic and their_topic) or bool(our_topic & their_topic)
    same_people = may_agree and shared * 2 > max(len(theirs), len(people))
    return 2 * same_title + 2 * same_people + (on_time and 1 + (shared > 0))


def _topic(title: str) -> set[str]:
    return {term for term in terms(title) if not any(map(str.isdigit, term))} - _GENERIC


def is_of_a_series(page: Page) -> bool:
    """Whether it is one date of a recurring event, whose title ends in that date."""
    return page.held is not None and page.title.endswith(f" {page.held}")


def own_title(page: Page) -> str:
    """The title as its calendar has it, which all the dates of a series share."""
    return page.title.removesuffix(f" {page.held}")


def records_of(brain: Brain, page: Page) -> list[Source]:
    """Returns a page's live sources."""
    return [source for source in brain.memory.sources_of(page.id) if source.live]


def listed_people(brain: Brain, text: str, meant: Mapping[str, str] | None = None) -> set[str]:
    """Returns the ids of the known pages that a text lists as attendees."""
    entries = _BETWEEN_NAMES.split(re.sub(r"\(.*?\)", "", listing(text)))
    keys = {key for entry in entries[:100] if (key := handle(entry[:200]))}
    named = {key: pages[0].id for key, pages in brain.memory.named(keys).items() if len(pages) == 1}
    return {id for key, id in {**named, **(meant or {})}.items() if key in keys}
