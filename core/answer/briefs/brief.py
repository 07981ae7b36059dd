"""What to know before meeting somebody."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from core.answer.answer import Answer
from core.answer.citations import SOURCE_LINE, Citations, by_sentence, distinct
from core.answer.filler import without_framing
from core.answer.gaps import ambiguity, contradiction, disagreements, staleness
from core.answer.inquiry import Inquiry
from core.answer.kinds.history import last_contact, undated_title
from core.answer.kinds.promise_lists import open_with, promise_lines
from core.answer.kinds.web_answers import web_sections
from core.answer.writers.attribution import unlabelled_speaker
from core.brain import Brain
from core.facts.truth import Tenure, outdated, relations_from, relations_to, summarised
from core.language.speakers.turns import is_a_time_stamp, turn_at, turns
from core.language.voice import Voice, clipped
from core.memory.heartbeats import OVERDUE, pulse
from core.memory.records import PROMISE, Fact, Page, Source
from core.replies import Gap
from core.values import When

SUBJECTS = 3
MENTIONS = 40  # the newest facts that are read
LATEST, COMPARED, LASTING, FROM_THE_WEB = 12, 15, 3, 3  # sentences
ROOM, LINE = 1750, 220  # characters; sources and the heads-up come on top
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
    parts = [_Brief(inquiry, citations, page, ROOM // min(len(subjects), SUBJECTS)) for page in subjects]
    lines = [line for part in parts for line in [*part.lines(), ""]]
    strangers = [name.text for name in inquiry.unknown if name.guess == "person"]
    gaps = [gap for part in parts for gap in part.gaps()]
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
        self.facts = self.memory.timeline_until(page, inquiry.today, MENTIONS)
        self.promises = open_with(self.memory, [page])
        self.tenures = [one for one in self.relations() if one.holds(When(inquiry.today))]
        self.described = [fact for fact in self.memory.outgoing(page, "is", 2) if fact.phase == "holds"]

    def relations(self) -> list[Tenure]:
        if self.page.type == "person":
            return [one for predicate in WHO for one in relations_from(self.brain, self.page, predicate)]
        return [one for predicate in STAFF for one in relations_to(self.brain, self.page, predicate, 8)]

    def who(self) -> list[Fact]:
        return distinct([*(one.best for one in self.tenures), *self.described])[:4]

    def lines(self) -> list[str]:
        lines = [
            self.page.title,
            *(self.citations.quoted(fact, LINE) for fact in self.who()),
            *self.contact(),
        ]
        if self.promises:
            listed = promise_lines(self.inquiry, self.citations, self.promises, self.room // LINE)
            lines += ["", self.voice("open"), *listed]
        if latest := self.latest(self.room - sum(map(len, lines))):
            lines += ["", self.voice("recent"), *latest]
        older = [fact for fact in summarised(self.memory, self.page) if not self.citations.has_shown(fact)]
        if lasting := [f"• {self.citations.quoted(fact, LINE)}" for fact in older[:LASTING]]:
            lines += ["", self.voice("worth_remembering"), *lasting]
        most = FROM_THE_WEB if self.room == ROOM else 1
        return lines + web_sections(self.brain, self.citations, self.page, self.inquiry.today, most)

    def contact(self) -> list[str]:
        if not (fact := last_contact(self.inquiry, self.page)):
            return []
        source = self.memory.get(Source, fact.source)
        home = self.memory.page(source.page) if source else None
        says_nothing = self.citations.has_shown(fact) or (
            source and is_a_time_stamp(source.visible, fact.span)
        )
        what = "" if says_nothing else fact.quote
        what = undated_title(home) if home and home.type == "meeting" else what
        line = self.voice(
            "last_spoke", date=self.voice.period(fact.when or When(fact.day)), what=clipped(what, LINE)
        )
        return [f"{line.rstrip(' :：')} {self.citations.mark(fact)}"]

    def latest(self, room: int) -> list[str]:
        """Lists recent sentences that still hold, as many as there is room for.

        The newest come first, so the last word on anything is never the part that is cut.
        """
        over = outdated(self.brain, self.facts, self.inquiry.today) | {
            fact.id for fact in self.facts if fact.settled
        }
        told, lines = without_framing(self.memory, self.facts), list[str]()
        for facts in by_sentence(sorted(told, key=lambda fact: (fact.said, -fact.span.start), reverse=True)):
            fact = facts[0]
            if all(one.id in over for one in facts) or (
                self.citations.has_shown(fact) and not _says_more(facts)
            ):
                continue
            room -= min(len(fact.quote), LINE) + SOURCE_LINE + 10
            if len(lines) == LATEST or (lines and room < 0):
                break
            lines.append(f"• {self.voice.date(fact.said.date())}: {self.mention(fact)}")
        return lines

    def mention(self, fact: Fact) -> str:
        if fact.predicate == "authored" and fact.pinned and (work := self.memory.page(fact.object)):
            return f"{self.voice('wrote', title=clipped(work.title, LINE))} {self.citations.mark(fact)}"
        source = self.memory.get(Source, fact.source)
        turn = turn_at(turns(source.visible), fact.span.start) if source else None
        return ": ".join([*unlabelled_speaker(turn, fact), self.citations.quoted(fact, LINE)])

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


def _says_more(facts: Sequence[Fact]) -> bool:
    """Whether a promise's sentence is long enough to hold news beside the gist by which it is listed."""
    if any(fact.predicate != PROMISE for fact in facts):
        return False
    framing = 36 + sum(12 for fact in facts if fact.when)  # "I promised Ana that I would", "by Friday"
    return len(facts[0].quote) > framing + sum(len(fact.value) for fact in facts)


def _upkeep_warning(brain: Brain, now: datetime, say: Voice) -> str:
    """Gives a warning for a brief once the nightly upkeep has missed two turns, or else "".

    Nothing else may be left running to say it.
    """
    night = pulse(brain.memory, "night")
    last = night.worked or night.since
    if last is None or now - last < OVERDUE["night"] + timedelta(days=1):
        return ""
    day = say.date(last.astimezone(brain.zone).date())
    return say("upkeep_last", date=day) if night.worked else say("upkeep_never")
