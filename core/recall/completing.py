"""What a quote needs beside it: the latest word on a promise, a reason, or the rest of the news."""

from core.capture.bare_facts import SHORT
from core.language.lexicon import language_of, says
from core.language.terms import terms
from core.memory.records import Fact
from core.recall.evidence import Candidate
from core.recall.inquiry import Inquiry


def completing_it(inquiry: Inquiry, fact: Fact, best: Candidate) -> list[Fact]:
    memory = inquiry.brain.memory
    if fact.updated:
        return memory.updates_of(fact.id)[:1]
    lacks_a_reason = inquiry.question.wants == "reason" and not says(fact.quote, "because")
    is_an_echo = best.fact is fact and _only_echoes(inquiry, best)
    if not (lacks_a_reason or is_an_echo):
        return []
    others = [one for one in memory.facts_of(fact.source) if not one.hidden_by and one.span != fact.span]
    return [one for one in others if one.span > fact.span][:1] or (others[:1] if is_an_echo else [])


def _only_echoes(inquiry: Inquiry, sentence: Candidate) -> bool:
    """ "Back from spring break" adds nothing to "where did we go for spring break?"."""
    question, language = inquiry.question, language_of(sentence.wording)
    is_in_a_short_note = sentence.source.kind == "note" and len(sentence.text) <= SHORT
    if question.is_yes_or_no or question.wants == "time" or not is_in_a_short_note:
        return False
    tokens = language.tokens(sentence.wording)
    told = (one.text for i, one in enumerate(tokens) if not language.at(tokens, i, "no_news"))
    return set(terms(" ".join(told))) <= set(terms(question.text))
