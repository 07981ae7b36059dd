"""Answering from where a walk through the graph led, or from the text where it led nowhere."""

from collections.abc import Sequence

from core.language.contact import MET
from core.language.words import extent
from core.memory.records import Page
from core.recall.citing import Answer
from core.recall.cues import Cue
from core.recall.gaps import dont_know
from core.recall.graph import Walk, answer_bygone, answer_walk, walk
from core.recall.inquiry import Inquiry, rephrased
from core.recall.occupations import answer_occupation, asks_what_they_do
from core.recall.text_answers import answer_from_text
from core.recall.web_answers import with_the_web


def answer_from_graph(inquiry: Inquiry) -> Answer | None:
    if not (found := walk(inquiry)):
        return None
    if found.complete and inquiry.question.wants == "money":  # no page is a sum
        return None
    if found.complete and found.reached and found.cues[-1].is_role and asks_what_they_do(inquiry.question):
        return _about_the_one_reached(inquiry, found)
    if found.complete and found.reached:
        return answer_walk(inquiry, found)
    if found.complete:
        if job := _job_of_relative(inquiry, found):
            return job
        answer = _in_other_words(inquiry)
        return answer if answer.reply.found else answer_bygone(inquiry, found) or answer
    if not any(cue.is_role for cue in found.cues):
        return None
    answer = _about_the_one_reached(inquiry, found)
    return answer if answer.reply.found else None


def _about_the_one_reached(inquiry: Inquiry, found: Walk) -> Answer:
    hers = _with_their_name(inquiry, found, found.cues, found.reached[0].page)
    return answer_occupation(hers) or answer_from_text(hers, hers.by_text, hers.question.topic())


def _job_of_relative(inquiry: Inquiry, found: Walk) -> Answer | None:
    """ "What is his wife's job?" has an answer though she has no known employer."""
    if len(found.midway) != 1 or not found.cues[0].is_role:
        return None
    return answer_occupation(_with_their_name(inquiry, found, found.cues[:1], found.midway[0]))


def _with_their_name(inquiry: Inquiry, found: Walk, cues: Sequence[Cue], person: Page) -> Inquiry:
    """ "What does Tom's wife drink?" is a question about her."""
    text, (start, end) = inquiry.question.text, extent([found.at, *(cue.word for cue in cues)])
    return rephrased(inquiry, text[:start] + person.title + text[end:])


def _in_other_words(inquiry: Inquiry) -> Answer:
    """Words that gave no relation may say it. But a denial, a rumour or some other relation is no answer."""
    topic = inquiry.question.topic()
    answer = answer_from_text(inquiry, inquiry.by_text, topic)
    if answer.negated or any(gap.kind == "unsourced" for gap in answer.reply.gaps):
        return dont_know(inquiry)
    if any(fact.object and fact.predicate != MET for fact in answer.facts):
        return with_the_web(inquiry, None, [], inquiry.by_text, topic) or dont_know(inquiry)
    return answer
