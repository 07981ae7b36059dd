"""Requests such as "look up Alice", which search the web at once, whatever the page's tier."""

from datetime import datetime

from core.answer.answer import as_reply
from core.answer.briefs.brief import brief_on
from core.answer.citations import Citations
from core.answer.gaps import ambiguity
from core.answer.inquiry import Inquiry
from core.answer.kinds.web_answers import web_sections
from core.answer.routes import by_rules
from core.brain import Brain
from core.capture.clues import Subject, is_full_name, subject_of
from core.chat.dialogue.receipts import set_aside
from core.chat.dialogue.turn import Turn
from core.language.voice import Voice
from core.memory.records import OWNER, Lookup, Page, State
from core.replies import Gap, Reply
from core.upkeep.enrichment.backlog import enqueue, look_up_now
from core.upkeep.enrichment.probes import Prober
from core.upkeep.preferences import is_on
from core.values import Frozen

LINES = 8


class _Request(Frozen):
    at: datetime | None = None


def look_up(turn: Turn) -> Reply | None:
    """Looks up the person or company that is named, or says why it can't. None if it names neither."""
    brain, inquiry = turn.brain, turn.inquiry()
    if inquiry.question.topic() or inquiry.question.date:  # a question, or a chore for some day
        return None
    if not (pages := _meant(inquiry)):
        return _stranger(turn, inquiry)
    if len(pages) > 1:
        gap = ambiguity(brain.memory, turn.voice, pages)
        return Reply(intent="look_up", text=gap.text, gaps=[gap])
    if sum(any(one.type == pages[0].type for one in named) for named in inquiry.named.values()) > 1:
        return turn.reply("look_up", "lookup_one", name=pages[0].title)
    [page], subject = pages, subject_of(brain, pages[0].id)
    turn.thread.about = [page.id]
    if refusal := _refusal(turn, page, subject):
        return _led_by(refusal, as_reply(brief_on(inquiry, [page])))
    enqueue(brain, Lookup(id=page.id, tier=1, cause="asked", at=turn.message.at))
    if "fetch" in turn.steps:
        return _found(brain, page, turn.message.at, turn.voice)
    brain.memory.set_state(_promise(page.id), _Request(at=turn.message.at))
    text = turn.voice("lookup_started", name=page.title)
    return Reply(intent="look_up", text=text, pending=["look_up"], looking_up=page.id)


def promised_look_up(brain: Brain, id: str, voice: Voice) -> Reply | None:
    """Runs a look-up that a chat reply has promised, and returns what it found.

    Returns None if it has been done already, or its page has been forgotten.
    """
    if not (asked := brain.memory.state(_Request, _promise(id)).at):
        return None
    page = brain.memory.page(id)
    reply = _found(brain, page, asked, voice) if page else None
    brain.memory.delete(State, _promise(id))
    return reply


def _promise(page: str) -> str:
    return f"lookup-promised-{page}"


def _found(brain: Brain, page: Page, now: datetime, voice: Voice) -> Reply:
    obstacles = look_up_now(brain, page.id, now)
    citations = Citations(brain.memory, voice)
    lines = web_sections(brain, citations, page, now.astimezone(brain.zone).date(), LINES)
    gaps = [Gap(kind="missing", text=voice("lookup_waits", reason=reason)) for reason in obstacles]
    if not any(page.id in fact.about for fact in citations.facts):
        lines.insert(0, voice("lookup_nothing_yet" if obstacles else "lookup_nothing", name=page.title))
    return as_reply(citations.answer("look_up", lines, entities=[page], gaps=gaps))


def _meant(inquiry: Inquiry) -> list[Page]:
    """Returns the pages that may be meant, people first. In "Alice at Acme", Acme only says which Alice."""
    for type in ("person", "company"):
        for name, pages in inquiry.named.items():
            fitting = [page for page in pages if page.type == type and page.id != OWNER]
            if fitting or (not pages and name.guess == type):
                return fitting
    return []


def _stranger(turn: Turn, inquiry: Inquiry) -> Reply | None:
    names = [name for name in inquiry.unknown if name.guess in ("person", "company")]
    if not names or by_rules(inquiry).found:
        return None
    text = turn.voice(f"lookup_unknown_{names[0].guess}", name=names[0].text)
    return set_aside(turn, Reply(intent="look_up", text=text, gaps=[Gap(kind="missing", text=text)]))


def _refusal(turn: Turn, page: Page, subject: Subject | None) -> str:
    brain, voice = turn.brain, turn.voice
    if subject is None:
        is_partial = page.type == "person" and not is_full_name(page.title)
        return voice("lookup_needs_name" if is_partial else "lookup_private", name=page.title)
    if not (services := Prober(brain, turn.message.at).services_for(subject)):
        return voice(f"lookup_needs_clue_{subject.kind}", name=page.title)
    if is_on(brain, "lookups"):
        return ""
    lines = [voice("lookup_off", name=subject.name, services=voice.listed(one.name for one in services))]
    lines += [
        voice("lookup_off_hint", service=one.name, hint=subject.hint) for one in services if one.takes_hint
    ]
    return voice("space").join([*lines, voice("lookup_agree")])


def _led_by(text: str, known: Reply) -> Reply:
    whole = (
        known.led_by(f"{text}\n\n")
        if known.found
        else Reply(intent="look_up", text=text, entities=known.entities, gaps=known.gaps)
    )
    return whole.but(intent="look_up")
