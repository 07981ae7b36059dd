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
    texts = {id: source.visible for id, source in sources.items() if source.form != "mail"}
    framing = {
        fact.id
        for fact in plain
        if (
            _frames_a_talk(fact, texts[fact.source])
            if fact.source in texts
            else _frames_a_mail(fact, sources[fact.source])
        )
    }
    told = {fact.source for fact in facts if fact.id not in framing}
    in_reverse = sorted(facts, key=lambda fact: fact.span, reverse=True)
    traces = {fact.source: fact.id for fact in in_reverse if fact.source not in told}
    return [fact for fact in facts if fact.id not in framing or traces.get(fact.source) == fact.id]


def is_only_framing(sentence: Candidate, question: Question) -> bool:
    """A mail's header can tell who wrote to whom, and their addresses."""
    if sentence.source.form != "mail" or not _frames_a_mail(sentence.fact, sentence.source):
        return False
    return not (question.wants in ("person", "time") or question.says("email_address"))


def _frames_a_talk(fact: Fact, text: str) -> bool:
    if is_a_time_stamp(text, fact.span):
        return True
    talk = turns(text)
    is_spoken = bool(turn_at(talk, fact.span.start).speaker)
    return is_spoken and is_filler(fact.quote, {turn.speaker for turn in talk})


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
