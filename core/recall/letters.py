"""The lines that only frame a mail: its header, its greeting and its sign-off.

They stay facts, so that forgetting somebody reaches them. Only what is shown leaves them out.
"""

from collections.abc import Sequence

from core.language.phrasing import Phrasing
from core.language.terms import words
from core.memory.records import Fact, Source
from core.memory.repository import Memory

_HEADERS = ("From: ", "To: ")


def without_framing(memory: Memory, facts: Sequence[Fact]) -> list[Fact]:
    """A mail that has no other line among the facts keeps its first, as the trace of it."""
    sources = memory.get_many(Source, {fact.source for fact in facts})
    mails = {id: source for id, source in sources.items() if source.form == "mail"}
    framing = {fact.id for fact in facts if fact.source in mails and _frames(fact, mails[fact.source])}
    told = {fact.source for fact in facts if fact.id not in framing}
    in_reverse = sorted(facts, key=lambda fact: fact.span, reverse=True)
    traces = {fact.source: fact.id for fact in in_reverse if fact.source not in told}
    return [fact for fact in facts if fact.id not in framing or traces.get(fact.source) == fact.id]


def _frames(fact: Fact, mail: Source) -> bool:
    header, _, body = mail.text.partition("\n\n")
    if fact.predicate or fact.quote == body or not header.startswith(_HEADERS):
        return False
    if fact.span.start < len(header):
        return True
    said = Phrasing(fact.quote)
    rest = said.after(said.skip(0, "greeting", "thanks", "salutation")).of(fact.quote)
    # A bare name in the middle may be the answer to "who is coming?".
    has_its_place = said.says("greeting", "thanks", "salutation") or body.endswith(fact.quote)
    return has_its_place and set(words(rest)) <= set(words(header))
