"""Speech on a call: what a caller may do, the names in what they say, and a reply as it is read aloud.

A phone's number can be forged, so a caller adds notes freely and converses only after the PIN. Known names
are given to the transcriber as hints, and a new name that sounds like a known one is asked about.
"""

import calendar
import re
from collections.abc import Sequence
from datetime import timedelta
from itertools import islice

from core.brain import Brain
from core.capture.readers import intent_of
from core.capture.steps import QUICK_STEPS
from core.chat.dialogue.heard import hear
from core.chat.dialogue.router import handle
from core.chat.dialogue.turn import load_thread, save_thread
from core.chat.lines import line
from core.facts.pages import adopt_mentions, handles_for, slug_for
from core.folding import words
from core.language.names.handles import likeness
from core.language.voice import voice_for
from core.language.words.tokens import URL
from core.memory.records import OWNER_SLUG, Page, derived_id
from core.replies import Gap, Reply
from core.signals import Message

RECENT = timedelta(days=90)
RECENT_FACTS = 200
LISTED = 1000  # of each type

SPOKEN = 1200  # characters, or about a minute and a half

_UNSPOKEN = re.compile(r"^[•*-] |\*\*|\[\[|\]\]|`")
_MONTHS = dict(zip(calendar.month_abbr[1:], calendar.month_name[1:], strict=True))
_DATE = re.compile(rf"\b(\d\d?) ({'|'.join(_MONTHS)}) (\d{{4}})\b")


def take_text(brain: Brain, message: Message) -> Reply:
    """Saves a text message as a note. A plain question is told to call instead."""
    intent = intent_of(message.text)
    asks = intent.kind == "help" or (intent.kind == "ask" and not (intent.tentative or intent.also_tells))
    return Reply(intent="chat", text=line("text_only")) if asks else take_note(brain, message)


def take_note(brain: Brain, message: Message) -> Reply:
    """Saves the words as a note. Whatever they say, they forget, correct and settle nothing."""
    return handle(brain, hear(brain, message, "note"), QUICK_STEPS)


def converse_aloud(brain: Brain, message: Message) -> Reply:
    """After the PIN, handles a caller's words as if they were typed, and words the reply for the ear."""
    reply = handle(brain, hear(brain, message), QUICK_STEPS)
    if reply.intent == "remember":
        reply = with_match_offered(brain, message, reply, known_names(brain, message))
    return reply.but(text=_for_the_ear(reply, message.at.astimezone(brain.zone).year), marks=[])


def known_names(brain: Brain, message: Message) -> list[str]:
    """Lists people and companies as hints for the transcriber, those lately spoken of first."""
    memory, today, types = brain.memory, message.at.astimezone(brain.zone).date(), ("person", "company")
    facts = memory.between(today - RECENT, today, RECENT_FACTS)
    recent = memory.pages(id for fact in facts for id in fact.about).values()
    names = [page.title for page in recent if page.type in types and page.slug != OWNER_SLUG]
    listed = (entry for type in types for entry in islice(memory.listing(type), LISTED))
    return list(dict.fromkeys([*names, *(entry["title"] for entry in listed if entry["slug"] != OWNER_SLUG)]))


def with_match_offered(brain: Brain, message: Message, reply: Reply, known: Sequence[str]) -> Reply:
    """Adds "same person?" to a receipt if a new name sounds like a known one.

    Likeness alone never merges two pages, so the speaker is asked.
    """
    if reply.intent != "remember" or reply.gaps:
        return reply
    for name in _new_names(brain, message, reply, known):
        if other := _sound_alike(brain, name, known):
            page = _page_for(brain, message, name)
            thread = load_thread(brain, message)
            thread.asked_same = [other.id, page.id]
            save_thread(brain, message, thread)
            question = voice_for(message.text)("same_person", one=page.title, other=other.title)
            gaps = [Gap(kind="ambiguous", text=question)]
            return reply.but(text=f"{reply.text}\n{question}", gaps=gaps)
    return reply


def _new_names(brain: Brain, message: Message, reply: Reply, known: Sequence[str]) -> list[str]:
    """Returns the unknown names in a note, including those that it gave no page.

    A misheard name often doesn't look like a name, and so gets none.
    """
    facts = brain.memory.facts_of(derived_id(brain.id, message.id))
    titles = [entity.title for entity in reply.entities if entity.title not in known]
    return [*titles, *(name.title() for fact in facts for name in fact.loose)]


def _page_for(brain: Brain, message: Message, name: str) -> Page:
    handles = handles_for(name, "person")
    if pages := brain.memory.named(handles[:1]).get(handles[0]):
        return pages[-1]
    id, slug = derived_id(brain.id, message.id, name), slug_for(brain, "person", name)
    page = Page(id=id, slug=slug, title=name, type="person", created=message.at, handles=handles)
    brain.memory.add_missing(Page, [page])
    adopt_mentions(brain, page)
    return page


def _sound_alike(brain: Brain, name: str, known: Sequence[str]) -> Page | None:
    heard = words(name)
    alike = [" ".join(one) for one in map(words, known) if one != heard and _sounds_like(heard, one)]
    pages = (page for group in brain.memory.named(alike).values() for page in group)
    return next((page for page in pages if page.type == "person"), None)


def _sounds_like(heard: Sequence[str], name: Sequence[str]) -> bool:
    return len(heard) == len(name) and all(a == b or likeness(a, b) for a, b in zip(heard, name, strict=True))


def _for_the_ear(reply: Reply, year: int) -> str:
    """Whole lines, for as long as they fit. A date in this year is said without it."""
    spoken = ""
    for part in filter(None, (_said(one, year) for one in _uncited(reply).splitlines())):
        sentence = part if part[-1] in ".?!:。" else f"{part}."
        if len(spoken) + len(sentence) > SPOKEN:
            return f"{spoken or sentence[:SPOKEN].rpartition(' ')[0] + '. '}{line('there_is_more')}"
        spoken += f"{sentence} "
    return spoken.strip()


def _uncited(reply: Reply) -> str:
    """Its text without its marks, and without the paragraph that lists its sources."""
    text = reply.text
    listed = [one for one in reply.marks if one.end - one.start > len(f"[{one.number}]")]
    if listed:
        text = (
            text[: max(text.rfind("\n\n", 0, listed[0].start), 0)]
            + "\n"
            + text[listed[-1].end :].partition("\n\n")[2]
        )
    for mark in (one for one in reversed(reply.marks) if one not in listed):
        text = text[: mark.start].rstrip(" ") + text[mark.end :]
    return text


def _said(text: str, year: int) -> str:
    def in_words(date: re.Match[str]) -> str:
        return f"{_MONTHS[date[2]]} {date[1]}" + f", {date[3]}" * (int(date[3]) != year)

    return _DATE.sub(in_words, _UNSPOKEN.sub("", URL.sub("", text))).replace(" / ", ". ").strip()
