"""Answering from the notes themselves: a question that fits no other kind, or one on the last answer."""

from dataclasses import replace

from core.answer.answer import Answer
from core.answer.citations import LINE, Citations
from core.answer.evidence import Candidate, candidates_from, in_whole_notes, last_shown, notes_from
from core.answer.gaps import dont_know, missing
from core.answer.inquiry import Inquiry
from core.answer.kinds.counts import reckoned
from core.answer.kinds.web_answers import with_the_web
from core.answer.relevance.expected_values import offers
from core.answer.relevance.scores import weighed_notes
from core.answer.writers.attribution import excerpt, lines_of
from core.answer.writers.quotes import quoted_answer, with_the_nearest
from core.language.words.lexicon import says
from core.language.words.terms import terms
from core.search.retrieval import NO_INDEX, REBUILDING


def answer_from_text(inquiry: Inquiry) -> Answer:
    """Answers with a reckoning or quotes, or from the web; else shows the nearest."""
    named, topic = inquiry.by_text, inquiry.topic()
    evidence, scored = weighed_notes(inquiry, topic)
    answer = quoted_answer(inquiry, scored, named, topic)
    answer = reckoned(inquiry, answer) or answer
    answer = with_the_web(inquiry, answer, evidence.candidates, named, topic)
    if not answer:
        answer = with_the_nearest(inquiry, unknown := dont_know(inquiry), scored)
        if answer is unknown and evidence.degraded in (NO_INDEX, REBUILDING):  # "no note says" may be false
            return missing(evidence.degraded, about=inquiry.pages[:1], lead=inquiry.voice("unknown"))
    setback = inquiry.trace.setback and inquiry.voice("judged_by_words", reason=inquiry.trace.setback)
    return replace(answer, notice=evidence.degraded or setback)


def only_the_nearest(inquiry: Inquiry) -> Answer:
    """Says that it doesn't know, and shows the notes that come nearest."""
    return with_the_nearest(inquiry, dont_know(inquiry), weighed_notes(inquiry, inquiry.topic())[1])


def answer_of_the_day(inquiry: Inquiry) -> Answer | None:
    """Quotes what somebody told of a day in a long chat, whose sentences aren't on their timeline."""
    _, scored = weighed_notes(inquiry, [])
    return quoted_answer(inquiry, [one for one in scored if one.signals.get("on_date")], inquiry.by_text, [])


def answer_follow_up(inquiry: Inquiry) -> Answer | None:
    """Answers a bare "why?" or "when?" with the sentences just shown that have that kind of thing."""
    question = inquiry.question
    is_bare = question.leans_back and not (inquiry.named or question.topic() or inquiry.besides)
    if not is_bare or question.wants in ("", "name"):
        return None
    memory, shown = inquiry.brain.memory, last_shown(inquiry)
    facts = in_whole_notes(memory, [one.fact for one in shown])
    notes = notes_from(candidates_from(inquiry, facts, {one.source.id: one.source for one in shown}))
    citations, lines = Citations(memory, inquiry.voice), list[str]()
    for note in notes:
        was_shown = any(fact.id in inquiry.shown for one in note.sentences for fact in one.facts)
        if was_shown and (own := [one for one in note.sentences if _has_it(inquiry, one)]):
            lines += lines_of(inquiry, citations, excerpt(note, own, LINE), own[0], LINE)
    return citations.answer("ask", lines) if lines else None


def _has_it(inquiry: Inquiry, sentence: Candidate) -> bool:
    wanted = inquiry.question.wants
    if wanted == "reason":
        return says(sentence.wording, "because")
    titles = (page.title for page in inquiry.brain.memory.pages(inquiry.about).values())
    return offers(wanted, sentence.wording, terms(" ".join(titles)), inquiry.today)
