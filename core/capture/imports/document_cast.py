"""The people of a mail, a chat, an event or a transcript, and the pages that they get."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from core.brain import Brain
from core.capture.tombstones import is_a_forgotten_person
from core.facts import parties
from core.language.names.handles import handle
from core.memory.records import SOMEBODY, Page, Source
from core.ports.documents import Document, Party

MAX_CAST = 200

Thread = Callable[[], Sequence[Source]]  # reads the other mails of a conversation


@dataclass(frozen=True, slots=True)
class DocumentCast:
    people: Sequence[Party]  # a mail's sender comes first
    pages: dict[Party, Page]  # of those who have one

    def name_of(self, party: Party) -> str:
        return self.pages[party].title if party in self.pages else parties.name_for(party) or SOMEBODY

    def by_name(self, text: str | None) -> dict[str, str]:
        """Their ids by name. One whom `text` doesn't name goes by their id, or erasing would miss them."""
        named = {one.handles[0]: one for one in self.pages.values() if one.handles}
        return {name if text is None or one.title in text else one.id: one.id for name, one in named.items()}


def cast_of(brain: Brain, document: Document, thread: Thread, now: datetime, private: bool) -> DocumentCast:
    """Finds or makes a page for each of the document's people."""
    has_cast = document.form in ("event", "transcript", "mail", "chat")
    people = document.people[:MAX_CAST] if has_cast and (document.series or not document.published) else ()
    if document.form == "event":
        people = tuple(one for one in people if _may_have_a_page(brain, one))
    if document.thread and people:
        people = (_as_known_in(brain, thread, people[0]), *people[1:])
    found = ((party, parties.enrol(brain, party, now, private)) for party in people)
    return DocumentCast(people, {party: page for party, page in found if page})


def _may_have_a_page(brain: Brain, invited: Party) -> bool:
    """An invitation makes no page of a bare address, or of somebody who was forgotten."""
    if parties.find(brain, invited):
        return True
    return bool(invited.name) and not is_a_forgotten_person(brain, parties.name_for(invited))


def _as_known_in(brain: Brain, thread: Thread, sender: Party) -> Party:
    """Gives her full name to "Fen", who writes from a second address in Fenella Drury's thread."""
    key = handle(sender.name)
    if len(key) < 3 or " " in key or parties.by_address(brain, sender):
        return sender
    meant = {id for one in thread() for name, id in one.meant.items() if name.startswith(key)}
    pages = list(brain.memory.pages(meant).values())
    return replace(sender, name=pages[0].title) if len(pages) == 1 else sender
