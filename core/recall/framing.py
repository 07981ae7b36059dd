"""The lines that tell nothing: a mail's header, greeting and sign-off, and a conversation's small talk.

They stay facts, so that forgetting somebody reaches them. Only what is shown leaves them out.
"""

from collections.abc import Sequence

from core.language.phrasing import Phrasing
from core.language.questions import Question
from core.language.terms import words
from core.language.turns import is_a_time_stamp, turn_at, turns
from core.memory.records import Fact, Source
from core.memory.repository import Memory
from core.recall.evidence import Candidate
from core.recall.talk.remarks import is_filler

_HEADERS = ("From: ", "To: ")


def without_framing(memory: Memory, facts: Sequence[Fact]) -> list[Fact]:
    """A source that has no other line among the facts keeps its first, as the trace of it."""
    sources = memory.get_many(Source, {fact.source for fact in facts})
    plain = (fact for fact in facts if fact.source in sources and not fact.predicate)
    framing = {fact.id for fact in plain if _frames(fact, sources[fact.source])}
    told = {fact.source for fact in facts if fact.id not in framing}
    in_reverse = sorted(facts, key=lambda fact: fact.span, reverse=True)
    traces = {fact.source: fact.id for fact in in_reverse if fact.source not in told}
    return [fact for fact in facts if fact.id not in framing or traces.get(fact.source) == fact.id]


def is_only_framing(sentence: Candidate, question: Question) -> bool:
    """A mail's header can tell who wrote to whom, and their addresses."""
    if sentence.source.form != "mail" or not _frames_a_mail(sentence.fact, sentence.source):
        return False
    return not (question.wants in ("person", "time") or question.says("email_address"))


def _frames(fact: Fact, source: Source) -> bool:
    if source.form == "mail":
        return _frames_a_mail(fact, source)
    if is_a_time_stamp(source.visible, fact.span):
        return True
    talk = turns(source.visible)
    speakers = {turn.speaker for turn in talk}
    return bool(turn_at(talk, fact.span.start).speaker) and is_filler(fact.quote, speakers)


def _frames_a_mail(fact: Fact, mail: Source) -> bool:
    header, _, body = mail.text.partition("\n\n")
    if fact.quote == body or not header.startswith(_HEADERS):
        return False
    if fact.span.start < len(header):
        return True
    said = Phrasing(fact.quote)
    rest = said.after(said.skip(0, "greeting", "thanks", "salutation")).of(fact.quote)
    # A bare name in the middle may be the answer to "who is coming?".
    has_its_place = said.says("greeting", "thanks", "salutation") or body.endswith(fact.quote)
    return has_its_place and set(words(rest)) <= set(words(header))
