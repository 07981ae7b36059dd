"""Who was at a meeting and for whom they work, and joining pasted minutes to their meeting.

Each person attends once, whichever records name them.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime

from core.brain import Brain
from core.capture.meetings.meeting import (
    INVITED,
    PRESENT,
    SPEAKERS,
    joined,
    listed_people,
    listing,
    records_of,
)
from core.capture.saving import queue_steps
from core.capture.steps import QUICK_STEPS, run_steps
from core.folding import words
from core.memory.change import retrying
from core.memory.records import OWNER, Page, Source
from core.ports.documents import Document, Party

MAX_LISTED = 20
_AUTOMATIC = ("event", "transcript")


def roster(brain: Brain, page: Page, origin: str, cast: Mapping[Party, Page], cancelled: bool) -> str:
    """Writes the lines that list a meeting's attendees and invitees, with their employers.

    Somebody whom the meeting's other records list is repeated only to add an employer.
    """
    others = [one for one in records_of(brain, page) if one.origin != origin]
    listed = {id for one in others for id in listed_people(brain, one.visible, one.meant)}
    told = " ".join(listing(one.visible) for one in others)
    is_settled = cancelled or any(one.form not in _AUTOMATIC and listing(one.visible) for one in others)
    employers = _employers(brain, cast)
    present, invited = dict[str, str](), dict[str, str]()
    for party, person in cast.items():
        employer = employers.get(party, "")
        if person.id == OWNER or "@" in person.title or (person.id in listed and employer in told):
            continue
        came = not is_settled and len(cast) <= MAX_LISTED and person.id not in listed
        (present if came else invited)[person.id] = (
            f"{person.title} ({employer})" if employer else person.title
        )
    lines = {PRESENT: present, INVITED: invited}
    return "\n".join(f"{label} {', '.join(names.values())}" for label, names in lines.items() if names)


def until_it_begins(source: Source, now: datetime) -> Source:
    """Relabels a future event's attendees as invitees, and marks the event as awaited."""
    if source.form == "event" and source.said > now and source.text.startswith(PRESENT):
        return source.but(text=source.text.replace(PRESENT, INVITED, 1), awaited=True)
    return source


def attend(brain: Brain, sources: Sequence[Source], now: datetime) -> list[str]:
    """Turns invitees into attendees for the events that have begun. Returns the sources to read again."""
    due = [one.id for one in sources if one.awaited and one.said <= now]
    return [_relabel(brain, id, INVITED, PRESENT) for id in due]


def defer_to_notes(brain: Brain, page: Page) -> list[str]:
    """Stops a meeting's event and transcript from claiming attendance. Returns the sources to reread.

    A list that somebody wrote says better who really came.
    """
    return [
        _relabel(brain, one.id, PRESENT, INVITED if one.form == "event" else SPEAKERS)
        for one in records_of(brain, page)
        if one.form in _AUTOMATIC and (one.awaited or one.text.startswith(PRESENT))
    ]


def _relabel(brain: Brain, id: str, before: str, after: str) -> str:
    def attempt() -> None:
        if old := brain.memory.get(Source, id):
            text = old.text.replace(before, after, 1) if old.text.startswith(before) else old.text
            change = brain.memory.change().replace(old, old.but(text=text, awaited=False))
            queue_steps(brain, change, id, ("words", "facts", "meaning")).commit()

    retrying(attempt)
    return id


def _employers(brain: Brain, cast: Mapping[Party, Page]) -> dict[Party, str]:
    """Works out each person's employer from their mail domain.

    A domain counts if it is a known company or colleagues share it. It never overrules a job that the
    brain was told of.
    """
    colleagues, found = Counter(party.company for party in cast), {}
    for party, person in cast.items():
        if not party.company:
            continue
        known = _company(brain, party.company)
        jobs = {fact.object for fact in brain.memory.outgoing(person, "works_at", 1)}
        if known and jobs <= {*known.ids}:
            found[party] = known.title
        elif not known and not jobs and colleagues[party.company] > 1:
            found[party] = party.company
    return found


def _company(brain: Brain, domain_name: str) -> Page | None:
    named = brain.memory.named(_spacings(words(domain_name))).values()
    companies = {page.id: page for pages in named for page in pages if page.type == "company"}
    return next(iter(companies.values())) if len(companies) == 1 else None


def _spacings(name: Sequence[str]) -> Iterator[str]:
    """Yields a name as it is and split in two at each place, since "tarnlabs" may be Tarn Labs."""
    yield " ".join(name)
    run = "".join(name)
    yield from (f"{run[:n]} {run[n:]}" for n in range(2, len(run) - 1))


def join_meeting(brain: Brain, source: str) -> None:
    """Moves pasted minutes onto the page of their meeting, if the brain has that meeting already.

    Call it after the source has been read for facts, since that is what makes a meeting of a note.
    """
    if meeting := retrying(lambda: _move(brain, source)):
        run_steps(brain, [source, *defer_to_notes(brain, meeting)], QUICK_STEPS)


def _move(brain: Brain, id: str) -> Page | None:
    memory = brain.memory
    source = memory.get(Source, id)
    if not source or source.kind not in ("note", "forward") or source.hidden or source.private:
        return None
    own = memory.get(Page, source.page)
    if not (own and own.live and own.type == "meeting" and own.titled_by == id) or source.from_outside:
        return None
    meeting = joined(brain, Document(source.visible), own.title, source.said)
    if meeting is None or len(memory.sources_of(own.id)) > 1:
        return None
    # The page stays, without its words, so that the same minutes are known when they are pasted again.
    redirect = own.but(
        title="", slug=f"notes/{own.id}", handles=(), tags=(), topics=(), merged_into=meeting.id
    )
    change = memory.change().replace(own, redirect).replace(source, source.but(page=meeting.id))
    change.replace(meeting, meeting.but(absorbed=(*meeting.absorbed, own.id)))
    queue_steps(brain, change, id, QUICK_STEPS).commit()
    return meeting
