"""Lists of what the brain holds, as asked for in a message: its people, its companies, its newest notes."""

from itertools import islice

from core.answer.citations import Citations
from core.answer.plain_text import as_reply
from core.chat.dialogue.turn import Turn
from core.memory.records import OWNER_SLUG, Fact, Source
from core.replies import Entity, Reply

NAMES, NOTES = 30, 8
READ = 200  # the newest facts


def show_notes(turn: Turn) -> Reply:
    """Lists how each of the newest notes begins."""
    memory, voice = turn.brain.memory, turn.voice
    facts = [
        fact
        for fact in islice(memory.newest(Fact), READ)
        if not fact.hidden_by and fact.said <= turn.message.at
    ]
    live = {id for id, one in memory.get_many(Source, {fact.source for fact in facts}).items() if one.live}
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
