"""Tells what kind of question it is, and hands it to the code that answers that kind."""

from collections.abc import Sequence
from dataclasses import replace

from core.answer.briefs.brief import brief
from core.answer.briefs.topic_digest import digest
from core.answer.citations import Answer, Citations, distinct
from core.answer.graph.connections import answer_connection
from core.answer.graph.described_pages import by_name, has_news_by_description
from core.answer.graph.experts import answer_experts
from core.answer.graph.relationships import answer_from_graph, answer_occupation, walk_that_answers
from core.answer.graph.walk import walk
from core.answer.inquiry import Inquiry
from core.answer.kinds.decisions import answer_who_said, answer_who_spoke, decisions_in, meeting_described
from core.answer.kinds.follow_ups import answer_follow_up
from core.answer.kinds.history import (
    answer_last_contact,
    answer_origin,
    answer_period,
    answer_where_i_was,
    answer_whom_i_met,
)
from core.answer.kinds.plans import answer_plans
from core.answer.kinds.promise_lists import answer_promises
from core.answer.kinds.text_answers import answer_from_text, answer_of_the_day
from core.answer.misspellings import respelled
from core.answer.writers.quotes import ROOM
from core.language.questions.question import Question
from core.language.words.units import Word, phrases, word_at

DESCRIPTIONS = 3  # "Ana's boss's wife's mother"
STEP = 140  # characters of a sentence that only shows who is meant


def ask(inquiry: Inquiry) -> Answer:
    brain = replace(inquiry.brain, memory=inquiry.brain.memory.for_one_question())
    return _by_names(respelled(replace(inquiry, brain=brain)), DESCRIPTIONS)


def _by_names(inquiry: Inquiry, most: int) -> Answer:
    """ "What is my landlord's number?" asks for Victor's. But a note may call him only "the landlord"."""
    named = by_name(inquiry) if most else None
    if not named or ((found := walk_that_answers(inquiry)) and found.reached):
        return _by_kind(inquiry)
    (about_them, steps), citations = named, Citations(inquiry.brain.memory, inquiry.voice)
    answer = _by_names(about_them, most - 1)
    if not answer.reply.found or has_news_by_description(inquiry, answer.facts):
        as_asked = _by_kind(replace(inquiry, besides=[*inquiry.besides, *(fact.id for fact in steps)]))
        if as_asked.reply.found:
            return as_asked
    if not answer.reply.found or answer.reply.intent != "ask":  # a brief says who they are
        return answer
    citations.mark(*answer.facts, *answer.steps)
    unsaid = [fact for fact in distinct(steps) if not citations.has_shown(fact)]
    with_steps = citations.extended(answer, [citations.quoted(fact, STEP) for fact in unsaid])
    return replace(with_steps, facts=answer.facts, steps=[*answer.steps, *unsaid])


def _by_kind(inquiry: Inquiry) -> Answer:
    """Each route gives None for a question that isn't of its kind."""
    for route in (
        _who_said,
        _who_spoke,
        answer_plans,
        _connection,
        _last_contact,
        _meetings,
        _period,
        _brief,
        answer_occupation,
        _decisions,
        _promises,
        _experts,
        answer_from_graph,
        answer_follow_up,
    ):
        if answer := route(inquiry):
            return answer
    return answer_from_text(inquiry, inquiry.by_text, inquiry.question.topic())


def _who_said(inquiry: Inquiry) -> Answer | None:
    question = inquiry.question
    is_asked = question.says("says_who") and not (question.topic("says_who") or question.says("earlier"))
    return answer_who_said(inquiry) if is_asked and not any(word.name for word in question.words) else None


def _who_spoke(inquiry: Inquiry) -> Answer | None:
    return answer_who_spoke(inquiry) if inquiry.question.says("who_spoke") and not inquiry.people else None


def _connection(inquiry: Inquiry) -> Answer | None:
    return answer_connection(inquiry) if inquiry.question.says("connects") else None


def _last_contact(inquiry: Inquiry) -> Answer | None:
    question, people = inquiry.question, inquiry.people
    is_asked = question.says("last_contact") and not question.topic("last_contact", "contact_talk", "meeting")
    return answer_last_contact(inquiry, people[0]) if is_asked and len(people) == 1 else None


def _meetings(inquiry: Inquiry) -> Answer | None:
    question = inquiry.question
    if question.says("origin") and len(inquiry.people) == 1:
        return answer_origin(inquiry, inquiry.people[0])
    whom = (
        question.wants == "person"
        and not inquiry.named
        and question.says("contact_talk", "seeing", "contact_verb")
    )
    if whom and question.date and not question.topic("contact_talk", "meeting", "contact_verb"):
        return answer_whom_i_met(inquiry, question.date)
    return None


def _period(inquiry: Inquiry) -> Answer | None:
    question = inquiry.question
    if not (period := question.period) or inquiry.unknown or period.when.day > inquiry.today:
        return None
    if question.topic("happened", "period_talk", "own_period"):
        return None
    if question.wants == "place" and question.is_about_asker and question.is_past:
        return answer_where_i_was(inquiry, period)
    if not question.says("happened"):
        return None
    answer = answer_period(inquiry, period)
    return (answer_of_the_day(inquiry) if inquiry.people and not answer.reply.found else None) or answer


def _brief(inquiry: Inquiry) -> Answer | None:
    question = inquiry.question
    topic = question.topic("brief", "meeting", "brief_talk")
    requested = question.says("brief") and not _asks_for_a_detail(question, topic)
    if not (requested or _asks_who_is(question, topic) or (_looks_ahead_to_meeting(inquiry) and not topic)):
        return None
    stranger = any(name.guess == "person" for name in inquiry.unknown)
    if inquiry.people or (inquiry.pages and not stranger and (not topic or question.says("meeting"))):
        return brief(inquiry)
    return None if inquiry.pages and not stranger else digest(inquiry, topic)


def _looks_ahead_to_meeting(inquiry: Inquiry) -> bool:
    """ "Seeing Ana tomorrow, anything to keep in mind?", in whatever words."""
    question = inquiry.question
    is_open_ended = not question.wants and not question.is_past and not question.says("promises")
    words = question.words
    before = (
        word_at(words, found.start - 1)
        for found in phrases(question.language, words, "contact_noun", "seeing")
    )
    is_ours = any(not word.has("male", "female", "genitive") for word in before)  # not "her coffee"
    return bool(inquiry.people) and is_open_ended and is_ours


def _asks_who_is(question: Question, topic: Sequence[Word]) -> bool:
    """ "Who is Ana?", "Ana Ruiz?"; not "who is at Acme?"."""
    words = [w for w in question.words if w.tag != "mark" and not w.has("determiner", "adverb", "another")]
    cue = next(phrases(question.language, words, "who_is"), None)
    rest = words[: cue.start] + words[cue.stop :] if cue else words
    return (
        bool(rest and rest[0].refers and not rest[0].has("speaker", "speakers"))
        and not topic
        and (bool(cue) or all(word.name for word in rest))
    )


def _asks_for_a_detail(question: Question, topic: Sequence[Word]) -> bool:
    """ "Tell me about Ana's diet", "remind me of the wifi password in Rome"."""
    words = question.words
    owned = any(word.has("genitive") and word_at(words, i + 1) in topic for i, word in enumerate(words))
    return owned or (bool(topic) and question.says("reminding"))


def _decisions(inquiry: Inquiry) -> Answer | None:
    """ "What did we decide at the Helix kickoff?": the lines that its minutes give as decisions."""
    question, memory = inquiry.question, inquiry.brain.memory
    if not question.says("decided") or not (
        meeting := meeting_described(inquiry, question.topic("decided", "meeting_talk"))
    ):
        return None
    facts = [fact for source in memory.sources_of(meeting.id) if source.live for fact in decisions_in(source)]
    citations = Citations(memory, inquiry.voice)
    return citations.answer("ask", citations.quotes(facts, ROOM), about=[meeting]) if facts else None


def _promises(inquiry: Inquiry) -> Answer | None:
    return answer_promises(inquiry) if inquiry.question.says("promises", "deadline_word") else None


def _experts(inquiry: Inquiry) -> Answer | None:
    question = inquiry.question
    if not (question.says("knows_any") or (question.wants == "person" and question.says("expertise"))):
        return None
    return None if inquiry.pages and walk(inquiry) else answer_experts(inquiry)
