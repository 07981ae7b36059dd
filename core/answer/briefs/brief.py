"""What to know before meeting somebody: the sections of a brief, and the entries that fill them."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from functools import partial

from core.answer.answer import Answer
from core.answer.briefs.entries import Entry, entries_on
from core.answer.citations import SOURCE_LINE, Citations, distinct
from core.answer.evidence import Candidate, staff_of
from core.answer.gaps import ambiguity, contradiction, disagreements, staleness
from core.answer.inquiry import Inquiry
from core.answer.kinds.event_changes import changes_to
from core.answer.kinds.history import last_contact
from core.answer.kinds.next_meetings import first_reads, meetings_with, one_of_each
from core.answer.kinds.plans import event_line, latest_note
from core.answer.kinds.promise_lists import open_with, promise_lines
from core.answer.kinds.web_answers import web_sections
from core.answer.writers.attribution import dated_line, length_of, undated_title, unlabelled_speaker
from core.brain import Brain
from core.capture.meetings.agenda import Event
from core.facts.truth import Tenure, relations_from, relations_to, summarised
from core.facts.web_findings import attached_to
from core.language.speakers.turns import turn_at, turns
from core.language.statements.events import MET
from core.language.statements.minutes import ATTENDED
from core.language.statements.relations import FAMILY
from core.language.text.outline import key_of_field
from core.language.voice import Voice, clipped
from core.language.words.lexicon import says
from core.memory.heartbeats import OVERDUE, pulse
from core.memory.records import Fact, Page, Source, Summary
from core.replies import Gap
from core.values import When

SUBJECTS, WHO_SHOWN, MEETINGS = 3, 6, 2
MENTIONS = 40  # the newest facts that are read; the night's summary keeps what lasts of older ones
LATEST, COMPARED, LASTING, FROM_THE_WEB = 7, 15, 3, 3  # notes, and then sentences
ROOM, LINE = 1900, 220  # characters; the heads-up comes on top
WHO = ("works_at", "founded", "advises", "lives_in")
STAFF = ("founded", "works_at", "attended")
_SAY_WHO = ("family", "invested_in", "reports_to", "is", "works_at", "founded", "advises")


def brief(inquiry: Inquiry) -> Answer:
    """Writes a brief on each person named, or on a company if no person is. Asks if a name is unclear."""
    voice, memory = inquiry.voice, inquiry.brain.memory
    named = [pages for pages in inquiry.named.values() if pages]
    chosen = [pages for pages in named if any(page.type == "person" for page in pages)] or named
    if unclear := next((pages for pages in chosen if len(pages) > 1), None):
        gap = ambiguity(memory, voice, unclear)
        return Answer("brief", [(gap.text,)], gaps=[gap])
    return brief_on(inquiry, [pages[0] for pages in chosen[:SUBJECTS]])


def brief_on(inquiry: Inquiry, subjects: Sequence[Page]) -> Answer:
    """Writes a brief on these pages, which share the room between them."""
    voice, citations = inquiry.voice, Citations(inquiry.brain.memory, inquiry.voice)
    room = ROOM // min(len(subjects), SUBJECTS)
    parts = inquiry.brain.memory.together(
        *(partial(_Brief, inquiry, citations, page, room) for page in subjects)
    )
    lines, gaps = inquiry.brain.memory.both(
        lambda: [line for part in parts for line in [*part.lines(), ""]],
        lambda: inquiry.brain.memory.each(_Brief.gaps, parts),
    )
    strangers = [name.text for name in inquiry.unknown if name.guess == "person"]
    gaps += [Gap(kind="missing", text=voice("no_page", name=name)) for name in strangers]
    if warning := _upkeep_warning(inquiry.brain, inquiry.now, voice):
        gaps.append(Gap(kind="stale", text=warning))
    commitments = {one.fact.id: one.commitment for part in parts for one in part.promises}
    return citations.answer(
        "brief", lines, entities=subjects, commitments=list(commitments.values()), gaps=gaps
    )


def who_they_are(inquiry: Inquiry, page: Page) -> list[Fact]:
    """The sentences that say what somebody does."""
    about_work = _Brief(inquiry, Citations(inquiry.brain.memory, inquiry.voice), page, ROOM).who()
    return [fact for fact in about_work if fact.predicate != "lives_in"]


class _Brief:
    def __init__(self, inquiry: Inquiry, citations: Citations, page: Page, room: int) -> None:
        self.inquiry, self.citations, self.page, self.room = inquiry, citations, page, room
        self.brain, self.memory, self.voice = inquiry.brain, inquiry.brain.memory, inquiry.voice
        self.memory.expect(Summary, [page.id])
        self.memory.read_ahead(
            self.newest_facts,
            self.relations,
            partial(open_with, self.memory, [page]),
            partial(self.memory.outgoing, page, "is", 2),
            *first_reads(inquiry, page),
        )
        self.facts, self.promises = self.newest_facts(), open_with(self.memory, [page])
        self.tenures = [one for one in self.relations() if one.holds(When(inquiry.today))]
        self.described = [fact for fact in self.memory.outgoing(page, "is", 2) if fact.phase == "holds"]

    def newest_facts(self) -> list[Fact]:
        return self.memory.timeline_until(self.page, self.inquiry.today, MENTIONS)

    def relations(self) -> list[Tenure]:
        if self.page.type == "person":
            return self.memory.each(partial(relations_from, self.brain, self.page), WHO)
        return self.memory.each(partial(relations_to, self.brain, self.page, limit=8), STAFF)

    def who(self) -> list[Fact]:
        promotions = (fact for one in self.tenures for fact in self.promotions(one))
        return distinct([*promotions, *(one.best for one in self.tenures), *self.described])[:4]

    def lines(self) -> list[str]:
        voice, citations = self.voice, self.citations
        entries, meetings = self.memory.both(self.entries, self.meetings)
        lines, contact = [self.headline()], last_contact(self.inquiry, self.page)
        begun = next((one.key.fact for one in entries if one.source.awaited), None)  # upkeep hasn't run since
        contact = begun if begun and (not contact or begun.day > contact.day) else contact
        last = next((one for one in entries if contact and one.source.id == contact.source), None)
        dated = [one for one in entries if one.source.dated]
        first = dated[-1] if dated[1:] and len(self.facts) < MENTIONS and dated[-1] is not last else None
        if first:
            lines.append(self.entry(first, "first_noted"))
        if contact:
            lines.append(self.contact(contact, last))
        if meetings:
            lines += ["", voice("first_meetings"), *self.meeting_lines(meetings[:MEETINGS])]
        if self.promises:
            lines += [
                "",
                voice("open"),
                *promise_lines(self.inquiry, citations, self.promises, self.room // LINE),
            ]
        others = [one for one in entries if one not in (first, last)]
        room = self.room - sum(map(len, lines)) - SOURCE_LINE * len(citations.facts)
        shown = _newest_within(others, room - LINE)
        lines += ["", voice("recent"), *map(self.entry, shown)] if shown else []
        unshown = [
            one.fact for entry in entries for one in (*entry.left_out, *entry.sentences) if _is_personal(one)
        ]
        older = (
            fact for fact in [*unshown, *summarised(self.memory, self.page)] if not citations.has_shown(fact)
        )
        if lasting := [f"• {self.dated(fact)}" for fact in distinct(older)[:LASTING]]:
            lines += ["", voice("worth_remembering"), *lasting]
        most = FROM_THE_WEB if self.room == ROOM else 1
        return lines + web_sections(self.brain, citations, self.page, self.inquiry.today, most)

    def meetings(self) -> list[Event]:
        """Those to come, with only the next of a series. The other sections' reads are made meanwhile."""
        coming = partial(meetings_with, self.inquiry, self.page, self.inquiry.now)
        return one_of_each(self.memory.both(coming, self.read_ahead)[0])

    def meeting_lines(self, meetings: Sequence[Event]) -> Iterator[str]:
        changes = changes_to(self.brain, meetings)
        for one in meetings:
            yield event_line(self.inquiry, self.citations, one)
            if one.id in changes:
                yield latest_note(self.citations, changes[one.id])

    def read_ahead(self) -> None:
        """Reads side by side what the sections other than the entries will need."""
        self.memory.expect(Source, (fact.source for fact in self.who()))
        employers = [one.object for one in self.tenures if one.predicate == "works_at"]
        self.memory.read_ahead(
            partial(last_contact, self.inquiry, self.page),
            partial(relations_from, self.brain, self.page, FAMILY),
            partial(summarised, self.memory, self.page),
            *(partial(attached_to, self.memory, page) for page in [self.page, *employers]),
        )

    def headline(self) -> str:
        """Who they are in one line; for a company, its people."""
        voice, parts = self.voice, []
        for tenure in self.tenures[:WHO_SHOWN]:
            role = clipped(self.title_in(tenure), 50)
            if tenure.subject.id == self.page.id:
                label = voice.line(tenure.predicate) or self.brain.schema.predicates[tenure.predicate].label
                part = f"{label}{voice('space')}{tenure.object.title}"
            else:
                part = tenure.subject.title
            marks = self.citations.mark(*self.promotions(tenure), tenure.best)
            parts.append(f"{part}{voice('role', role=role) if role else ''} {marks}")
        ties = [one for one in relations_from(self.brain, self.page, FAMILY) if one.role][:1]
        for one in ties:
            line = "your_relative" if one.object.id == self.inquiry.asker else "their_relative"
            parts.append(
                f"{voice(line, role=one.role, name=one.object.title)} {self.citations.mark(one.best)}"
            )
        described = [fact for fact in distinct(self.described) if not self.citations.has_shown(fact)]
        parts += [f"{clipped(fact.value, 60)} {self.citations.mark(fact)}" for fact in described]
        return (
            voice("who_is", name=self.page.title, what=voice("comma").join(parts))
            if parts
            else self.page.title
        )

    def promotions(self, job: Tenure) -> list[Fact]:
        """The latest note of a new title that names no firm. It ends the title that the job had."""
        later = (
            fact for fact in self.described if fact.said > job.facts[-1].said and job.predicate == "works_at"
        )
        return [fact for fact in later if says(fact.quote, "promoted")][:1]

    def title_in(self, tenure: Tenure) -> str:
        if tenure.predicate == "founded" and tenure.subject.id == self.page.id:
            return ""
        return next((fact.value for fact in self.promotions(tenure)), tenure.role)

    def entries(self) -> list[Entry]:
        """Its notes, newest first. What is about a company's people is also about the company."""
        staff = staff_of(self.memory, self.page)
        theirs = self.memory.each(
            partial(self.memory.timeline_until, day=self.inquiry.today, limit=COMPARED), staff
        )
        return entries_on(self.inquiry, [self.page, *staff], [*self.facts, *theirs])

    def entry(self, entry: Entry, line: str = "entry") -> str:
        fact, voice = entry.key.fact, self.voice
        if fact.predicate == "authored" and fact.pinned and (work := self.memory.page(fact.object)):
            wrote = f"{voice('wrote', title=clipped(work.title, LINE))} {self.citations.mark(fact)}"
            return voice(line, lead=voice.date(fact.said.date()), words=wrote)
        if entry.source.ends or (
            all(one.predicate in (ATTENDED, MET) for one in entry.key.facts)
            and entry.key.page.type == "meeting"
        ):
            title = f"{undated_title(entry.key.page)} {self.citations.mark(fact)}"
            return voice(line, lead=voice.date(fact.said.date()), words=title)
        return dated_line(self.inquiry, self.citations, entry.sentences, entry.key, 2 * LINE, line)

    def contact(self, fact: Fact, entry: Entry | None) -> str:
        """When they last spoke or wrote, and what about."""
        if entry and fact.day == fact.said.date():
            return self.entry(entry, "last_spoke")
        day, sentences = self.voice.period(fact.when or When(fact.day)), entry.sentences if entry else ()
        words = self.citations.passage([one.fact for one in sentences] or [fact], LINE)
        return self.voice("last_spoke", lead=day, words=words)

    def dated(self, fact: Fact) -> str:
        source = self.memory.get(Source, fact.source)
        speaker = unlabelled_speaker(turn_at(turns(source.visible), fact.span.start), fact) if source else []
        day = [self.voice.date(fact.said.date())] if fact.dated else []
        lead = self.voice("comma").join([*day, *(speaker or filter(None, [source and source.author]))])
        return ": ".join(filter(None, [lead, self.citations.quoted(fact, LINE)]))

    def gaps(self) -> list[Gap]:
        voice, name = self.voice, self.page.title
        gaps = staleness(self.inquiry, self.page, self.facts)
        for predicate in WHO:
            disputed = [one.best for one in self.tenures if one.disputed and one.predicate == predicate]
            gaps += [contradiction(voice, *disputed[:2])] if len(disputed) > 1 else []
        gaps += disagreements(self.inquiry, distinct(self.facts)[:COMPARED])
        known = [*self.facts, *self.described, *(one.best for one in self.tenures)]
        says_who = (one.predicate in _SAY_WHO or says(key_of_field(one.quote), "occupation") for one in known)
        if self.page.type == "person" and not any(says_who):
            gaps.append(Gap(kind="missing", text=voice("no_role", name=name)))
        if self.facts and all(fact.origin == "fetched" for fact in self.facts):
            gaps.append(Gap(kind="unsourced", text=voice("only_web", name=name)))
        if any(self.page.id in fact.candidates for fact in self.memory.unclear(20)):
            gaps.append(Gap(kind="ambiguous", text=voice("unplaced", name=name)))
        return gaps


def _newest_within(entries: Sequence[Entry], room: int) -> list[Entry]:
    """The newest come first, so the last word on anything is never the part that is cut."""
    shown: list[Entry] = []
    for entry in entries[:LATEST]:
        room -= length_of(entry.sentences) + SOURCE_LINE + 20
        if shown and room < 0:
            break
        shown.append(entry)
    return shown


def _is_personal(sentence: Candidate) -> bool:
    return sentence.source.kind == "note" and says(sentence.wording, "taste", "kin", "birthday")


def _upkeep_warning(brain: Brain, now: datetime, say: Voice) -> str:
    """Gives a warning for a brief once the nightly upkeep has missed two turns, or else "".

    Nothing else may be left running to say it.
    """
    night = pulse(brain.memory, "night")
    last = night.worked or night.since
    is_resting = not brain.is_owners and night.worked == night.ran
    if last is None or is_resting or now - last < OVERDUE["night"] + timedelta(days=1):
        return ""
    day = say.date(last.astimezone(brain.zone).date())
    return say("upkeep_last", date=day) if night.worked else say("upkeep_never")
