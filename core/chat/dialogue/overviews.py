"""Requests for an overview: of the brain's people, companies or newest notes, or of whoever is asking."""

from dataclasses import replace
from itertools import islice

from core.answer.answer import as_reply
from core.answer.briefs.brief import who_they_are
from core.answer.citations import Citations, distinct
from core.answer.gaps import missing
from core.answer.inquiry import Inquiry
from core.capture.owner import facts_naming_owner
from core.chat.dialogue.turn import Turn
from core.facts.commands import without_commands
from core.facts.truth import outdated
from core.folding import fold
from core.language.requests.introductions import own_names
from core.language.requests.segments import Phrasing
from core.language.statements.events import MET
from core.memory.records import OWNER, OWNER_SLUG, PROMISE, Fact, Source
from core.replies import Entity, Reply

NAMES, NOTES = 30, 8
FACTS_LISTED = 200  # the newest facts

OWN_FACTS = 300  # the newest facts
SHOWN, LINE = 10, 160


def show_notes(turn: Turn) -> Reply:
    """Lists how each of the newest notes begins. Calendar events stand in only if nothing else is new."""
    memory, voice = turn.brain.memory, turn.voice
    facts = [
        fact
        for fact in without_commands(memory, islice(memory.newest(Fact), FACTS_LISTED))
        if not fact.hidden_by and fact.said <= turn.message.at
    ]
    sources = [one for one in memory.get_many(Source, {fact.source for fact in facts}).values() if one.live]
    live = {one.id for one in [one for one in sources if one.form != "event"] or sources}
    openings: dict[str, Fact] = {}
    for fact in sorted(facts, key=lambda fact: (fact.said, -fact.span.start)):
        openings[fact.source] = fact
    newest = [fact for fact in reversed(openings.values()) if fact.source in live][:NOTES]
    citations = Citations(memory, voice)
    lines = [f"• {voice.date(fact.said.date())}: {citations.quoted(fact, 120)}" for fact in newest]
    turn.thread.shown = [fact.id for fact in newest]
    return as_reply(citations.answer("ask", lines or [voice("none_yet")]))


def show_pages(turn: Turn, type: str) -> Reply:
    """Lists the titles of up to NAMES pages of one type."""
    listed = (one for one in turn.brain.memory.listing(type) if one["slug"] != OWNER_SLUG)
    pages = [Entity(slug=one["slug"], title=one["title"]) for one in islice(listed, NAMES + 1)]
    if not pages:
        return turn.reply("ask", "none_yet")
    lines = [f"• {title}" for title in sorted(page.title for page in pages[:NAMES])]
    lines += [turn.voice("more_on_site")] if pages[NAMES:] else []
    return Reply(intent="ask", text="\n".join(lines), found=True, entities=pages[:NAMES])


def show_name(turn: Turn) -> Reply:
    voice, inquiry = turn.voice, turn.inquiry("")
    if not (heading := _called(turn, inquiry)):
        return as_reply(missing(voice("no_own_name")))
    return _answer(turn, inquiry, heading, _introducing(turn, inquiry)[:2])


def show_self(turn: Turn) -> Reply:
    inquiry = turn.inquiry("")
    page = turn.brain.memory.page(inquiry.asker)
    facts = [*(who_they_are(inquiry, page) if page else []), *_said_of_self(inquiry)]
    facts = distinct([*facts, *_introducing(turn, inquiry)])[:SHOWN]
    if not ((heading := _called(turn, inquiry)) or facts):
        return as_reply(missing(turn.voice("nothing_on_you")))
    return _answer(turn, inquiry, heading, facts)


def _called(turn: Turn, inquiry: Inquiry) -> str:
    if inquiry.author is None:
        name, *others = turn.brain.owner_names
    else:
        page = turn.brain.memory.page(inquiry.asker)
        name, *others = (page.title, *page.aliases) if page else (inquiry.author,)
    line = "you_are_also" if others else "you_are"
    return turn.voice(line, name=name, others=turn.voice.listed(others)) if name else ""


def _introducing(turn: Turn, inquiry: Inquiry) -> list[Fact]:
    """Returns the sentences that give a name which the owner still has, newest first."""
    names = [fold(name) for name in turn.brain.owner_names if name]
    facts = facts_naming_owner(turn.brain) if inquiry.author is None else []
    return distinct(fact for fact in facts if any(name in fold(fact.quote) for name in names))


def _said_of_self(inquiry: Inquiry) -> list[Fact]:
    """Returns the current facts on the asker's page, and their own sentences in the first person.

    Promises and meetings are left out.
    """
    memory = inquiry.brain.memory
    page = memory.page(inquiry.asker)
    filed = memory.timeline(page, OWN_FACTS) if page else []
    newest = list(islice(memory.newest(Fact), OWN_FACTS)) if inquiry.asker == OWNER else []
    sources = memory.get_many(Source, {fact.source for fact in newest}).values()
    own = {
        one.id for one in sources if one.live and one.kind == "note" and not (one.author or one.from_outside)
    }
    told = (fact for fact in newest if fact.source in own and not own_names(fact.quote))
    facts = [*filed, *(fact for fact in told if Phrasing(fact.quote).says("speaker"))]
    over = outdated(inquiry.brain, facts, inquiry.today)
    errands = {(f.source, f.span) for f in [*filed, *newest] if f.predicate in (PROMISE, MET) or f.target}
    return [f for f in facts if not (f.hidden_by or f.id in over or (f.source, f.span) in errands)]


def _answer(turn: Turn, inquiry: Inquiry, heading: str, facts: list[Fact]) -> Reply:
    citations, page = Citations(turn.brain.memory, turn.voice), turn.brain.memory.page(inquiry.asker)
    lines = [heading, *(f"• {citations.quoted(fact, LINE)}" for fact in facts)]
    turn.thread.shown = [fact.id for fact in facts]
    answer = citations.answer("ask", lines, entities=[page] if page else [])
    return as_reply(replace(answer, found=True))  # a name may come from a setting, which is no source
