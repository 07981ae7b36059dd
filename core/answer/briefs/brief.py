"""What to know before meeting somebody: the sections of a brief, and the entries that fill them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial

from core.answer.answer import Answer
from core.answer.citations import SOURCE_LINE, Citations, distinct
from core.answer.evidence import WHOLE, Candidate, candidates_from, in_whole_notes, staff_of
from core.answer.filler import frames_a_mail, is_filler, lists_people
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
from core.facts.truth import Tenure, outdated, relations_from, relations_to, summarised
from core.facts.web_findings import attached_to
from core.language.speakers.turns import turn_at, turns
from core.language.statements.events import MET
from core.language.statements.minutes import ATTENDED
from core.language.statements.relations import FAMILY
from core.language.text.outline import key_of_field, outline
from core.language.voice import Voice, clipped
from core.language.words.lexicon import says
from core.memory.heartbeats import OVERDUE, pulse
from core.memory.records import PROMISE, Fact, Page, Source, Summary
from core.replies import Gap
from core.values import When

SUBJECTS, WHO_SHOWN, MEETINGS = 3, 6, 2
MENTIONS = 60  # the newest facts that are read
LATEST, COMPARED, LASTING, FROM_THE_WEB = 7, 15, 3, 3  # notes, and then sentences
ROOM, LINE = 1900, 220  # characters; the heads-up comes on top
WHO = ("works_at", "founded", "advises", "lives_in")
STAFF = ("founded", "works_at", "attended")
_SAY_WHO = ("family", "invested_in", "reports_to", "is", "works_at", "founded", "advises")

AT_THE_TABLE = 3  # others at a small meeting
ENTRY = 280  # characters
READ_WHOLE = 12  # the newest notes; of older ones, only the sentences on the page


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


@dataclass(frozen=True, eq=False)
class Entry:
    sentences: Sequence[Candidate]  # those to quote, in the order said
    key: Candidate
    left_out: Sequence[Candidate]

    @property
    def source(self) -> Source:
        return self.key.source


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
        return _entries_on(self.inquiry, [self.page, *staff], [*self.facts, *theirs])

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
        if self.page.type == "person" and not any(fact.predicate in _SAY_WHO for fact in known):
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


def _entries_on(inquiry: Inquiry, pages: Sequence[Page], facts: Sequence[Fact]) -> list[Entry]:
    """An entry for each source of the facts, newest first. A recurring meeting has only its latest.

    Meetings to come have a section of their own.
    """
    memory = inquiry.brain.memory
    facts = in_whole_notes(memory, facts, most=READ_WHOLE)
    sources = memory.get_many(Source, {fact.source for fact in facts})
    over = outdated(inquiry.brain, facts, inquiry.today)
    by_source: dict[str, list[Candidate]] = {}
    for one in sorted(candidates_from(inquiry, facts, sources), key=lambda one: one.fact.span):
        by_source.setdefault(one.source.id, []).append(one)
    found: dict[object, Entry] = {}
    for sentences in sorted(
        by_source.values(), key=lambda own: (own[0].source.dated, own[0].source.said), reverse=True
    ):
        source = sentences[0].source
        is_yet_to_be = source.series or (source.ends and source.said >= inquiry.now)
        if not is_yet_to_be and (own := _about(inquiry, pages, sentences, over)):
            entry = _entry(pages, own)
            wording = tuple(one.fact.quote.casefold().rstrip(".") for one in entry.sentences)
            found.setdefault(undated_title(entry.key.page) if entry.source.ends else wording, entry)
    return list(found.values())


def _about(
    inquiry: Inquiry, pages: Sequence[Page], sentences: Sequence[Candidate], over: set[str]
) -> list[Candidate]:
    """The sentences that still hold and belong to these pages. In a short note, so do those on nobody."""
    ids, first = {id for page in pages for id in page.ids}, sentences[0]
    if first.source.found_at:
        return []
    people = inquiry.brain.memory.pages({id for one in sentences for id in one.about} - ids - {inquiry.asker})
    others = {id for id, page in people.items() if page.type == "person"}
    is_short = len(first.text.strip()) <= WHOLE and not (first.turn or _is_laid_out(first))
    was_there = any(
        fact.predicate == ATTENDED and fact.subject in ids for one in sentences for fact in one.facts
    )
    if was_there and len(others) <= AT_THE_TABLE and not first.turn:  # so all of it concerns them
        return [one for one in sentences if not _is_framing(one)] or [first]
    own, is_theirs = [], is_short
    for one in sentences:
        if one.about & ids or (one.about & others and "\n" in one.text.strip()) or not is_short:
            is_theirs = bool(one.about & ids)
        own += [one] if is_theirs and not all(fact.id in over for fact in one.facts) else []
    told = [one for one in own if not _is_framing(one)]
    return told or own[:1] * (first.page.type == "meeting")


def _is_laid_out(sentence: Candidate) -> bool:
    """Whether its file has sections or a table, and so is about several things however short it is."""
    kinds = [line.kind for line in outline(sentence.text)] if sentence.source.form == "markdown" else []
    return kinds.count("heading") > 1 or "row" in kinds


def _is_framing(sentence: Candidate) -> bool:
    if sentence.turn:
        return is_filler(sentence.wording, {one.speaker for one in turns(sentence.text)})
    is_a_heading = sentence.line is not None and sentence.line.kind in ("heading", "columns")
    is_a_heading |= key_of_field(sentence.wording) == "date"
    lists_who_came = any(fact.predicate == ATTENDED or lists_people(fact) for fact in sentence.facts)
    return is_a_heading or lists_who_came or frames_a_mail(sentence.fact, sentence.source)


def _entry(pages: Sequence[Page], sentences: Sequence[Candidate]) -> Entry:
    weightiest = sorted(sentences, key=lambda one: -_weight(pages, one))
    chosen = weightiest[:1]
    is_a_letter = sentences[0].source.kind != "note"
    for one in (one for one in weightiest[1:] if one.speaker == chosen[0].speaker):
        if length_of([*chosen, one]) <= ENTRY and not (is_a_letter and _weight(pages, one) < 0):
            chosen.append(one)
    left_out = [one for one in weightiest if one not in chosen]
    return Entry(sorted(chosen, key=lambda one: one.fact.span), weightiest[0], left_out)


def _weight(pages: Sequence[Page], sentence: Candidate) -> float:
    """How much of the point a sentence is likely to be: figures, dates and promises are, thanks are not."""
    text = sentence.wording
    names_them = any(word in text for page in pages for word in page.title.split()[:1])
    is_promised = any(fact.predicate == PROMISE or fact.target for fact in sentence.facts)
    is_theirs = any(sentence.speaker == page.title.casefold() for page in pages)
    is_polite = says(text[:30], "thanks", "greeting") and not any(map(str.isdigit, text))
    return (
        any(map(str.isdigit, text))
        + names_them
        + 3 * is_theirs
        + is_promised / 2
        + says(text, "change", "decision")
        - 2 * is_polite
    )
