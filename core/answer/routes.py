"""From a question to its answer, through the one table of the kinds of question: `ROUTES`."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from core.answer.answer import Answer
from core.answer.briefs.brief import brief
from core.answer.citations import Citations, distinct
from core.answer.gaps import dont_know
from core.answer.graph.connections import answer_connection
from core.answer.graph.described_pages import by_name, has_news_by_description
from core.answer.graph.experts import answer_experts
from core.answer.graph.relationships import answer_from_graph, answer_occupation, walk_that_answers
from core.answer.graph.walk import walk
from core.answer.inquiry import Inquiry
from core.answer.kinds.contact_details import answer_reach, answer_whose
from core.answer.kinds.decisions import answer_decisions, answer_who_said, answer_who_spoke
from core.answer.kinds.event_dates import answer_date, answer_frequency, answer_invitees, asks_for_a_date
from core.answer.kinds.history import (
    answer_last_contact,
    answer_origin,
    answer_period,
    answer_where_i_was,
    answer_whom_i_met,
)
from core.answer.kinds.kept_promises import answer_kept, asks_what_is_done
from core.answer.kinds.plans import answer_free_days, answer_plans, days_asked_for
from core.answer.kinds.promise_lists import answer_promises
from core.answer.kinds.roundups import answer_draft, answer_list, answer_status, digest
from core.answer.kinds.text_answers import answer_follow_up, answer_from_text, answer_of_the_day
from core.answer.misspellings import respelled
from core.answer.writers.prose import written_answer
from core.capture.model_calls import able_model
from core.errors import Unavailable
from core.facts.addresses import addresses_in
from core.language.questions.figures import reckoning_for
from core.language.questions.question import Question
from core.language.words.lexicon import WordClass
from core.language.words.units import Word, phrases, word_at

DESCRIPTIONS = 3  # "Ana's boss's wife's mother"
LIKELY, SURELY = 0.7, 0.9  # chances that a question is of a kind, by its wording
STEP = 140  # characters of a sentence that only shows who is meant


class Route(NamedTuple):
    name: str
    fits: Callable[[Inquiry], object]  # whether the question is worded as one of this kind
    answer: Callable[[Inquiry], Answer | None]  # None passes the question on to the next route


def ask(inquiry: Inquiry, otherwise: Callable[[Inquiry], Answer] | None = None) -> Answer:
    """Has an able language model answer. Without one, or if it fails, the rules do, and a failure is told."""
    try:
        model = able_model(inquiry.brain, inquiry.today)
        if model:
            return written_answer(model, inquiry)
    except Unavailable as error:
        return after_a_failure(inquiry, str(error), otherwise)
    return (otherwise or by_rules)(inquiry)


def after_a_failure(
    inquiry: Inquiry, reason: str, otherwise: Callable[[Inquiry], Answer] | None = None
) -> Answer:
    """The rules' answer, with a notice of why it isn't the language model's."""
    inquiry.trace.add("The language model's answer isn't used", reason)
    inquiry.brain.memory.refresh()  # it may have taken long to fail
    answer = (otherwise or by_rules)(replace(inquiry, brain=inquiry.brain.without_language_model()))
    return replace(answer, notice=f"{inquiry.voice('model_failed', reason=reason)} {answer.notice}".strip())


def by_rules(inquiry: Inquiry) -> Answer:
    """Puts misspelt and described names right, and then takes the first route that answers."""
    return _by_names(respelled(replace(inquiry, brain=inquiry.brain.reading_once())), DESCRIPTIONS)


def _by_names(inquiry: Inquiry, most: int) -> Answer:
    """Answers with names in place of up to `most` descriptions, and cites how it knew who was meant.

    "What is my landlord's number?" asks for Victor's. But a note may call him only "the landlord",
    so the question is also tried as it was asked.
    """
    named = by_name(inquiry) if most else None
    if not named or ((found := walk_that_answers(inquiry)) and found.reached):
        return _by_kind(inquiry)
    (about_them, steps), citations = named, Citations(inquiry.brain.memory, inquiry.voice)
    answer = _by_names(about_them, most - 1)
    if not answer.found or has_news_by_description(inquiry, answer.facts):
        as_asked = _by_kind(replace(inquiry, besides=[*inquiry.besides, *(fact.id for fact in steps)]))
        if as_asked.found:
            return as_asked
    if not answer.found or answer.intent != "ask":  # a brief says who they are
        return answer
    citations.mark(*answer.facts, *answer.steps)
    unsaid = [fact for fact in distinct(steps) if not citations.has_shown(fact)]
    with_steps = citations.extended(answer, [citations.quoted(fact, STEP) for fact in unsaid])
    return replace(with_steps, facts=answer.facts, steps=[*answer.steps, *unsaid])


def _by_kind(inquiry: Inquiry) -> Answer:
    for route in ROUTES:
        if route.fits(inquiry) and (answer := route.answer(inquiry)):
            inquiry.trace.add(f"Taken as a question about {route.name}")
            return answer
    return dont_know(inquiry)


def _says(*classes: WordClass) -> Callable[[Inquiry], bool]:
    return lambda inquiry: inquiry.question.says(*classes)


def _asks_for_the_status(inquiry: Inquiry) -> bool:
    """Whether it asks how a matter stands, and not for one fact: "has Dad had any falls?"."""
    question = inquiry.question
    return inquiry.wants("status") and (not question.is_yes_or_no or question.says("request_talk"))


def _asks_for_promises(inquiry: Inquiry) -> bool:
    sounds_so = inquiry.wants("todos", LIKELY) and not asks_what_is_done(inquiry.question)
    return inquiry.question.says("promises", "deadline_word") or sounds_so


def _asks_for_a_list(inquiry: Inquiry) -> bool:
    """Whether it asks for a list, a comparison or a total, other than one that counts.py works out."""
    reckoning = reckoning_for(inquiry.question)
    return inquiry.wants("list", LIKELY) and (not reckoning or reckoning.kind == "things")


def _always(_: Inquiry) -> bool:
    return True


def _asks_who_said(inquiry: Inquiry) -> bool:
    question = inquiry.question
    is_asked = question.says("says_who") and not (question.topic("says_who") or question.says("earlier"))
    return is_asked and not any(word.name for word in question.words)


def _asks_who_spoke(inquiry: Inquiry) -> bool:
    return inquiry.question.says("who_spoke") and not inquiry.people


def _asks_who_comes(inquiry: Inquiry) -> bool:
    question = inquiry.question
    return question.says("who_comes", "who_spoke") or (
        question.wants == "person" and question.says("company")
    )


def _asks_how_often(inquiry: Inquiry) -> bool:
    return inquiry.question.says("wants_frequency") and not inquiry.question.is_past


def _asks_last_contact(inquiry: Inquiry) -> bool:
    question = inquiry.question
    is_asked = question.says("last_contact") and not question.topic("last_contact", "contact_talk", "meeting")
    return is_asked and len(inquiry.people) == 1


def _asks_how_to_reach(inquiry: Inquiry) -> bool:
    return inquiry.question.says("phone_number", "email_address", "reaching") and len(inquiry.people) == 1


def _asks_origin(inquiry: Inquiry) -> bool:
    return inquiry.question.says("origin") and len(inquiry.people) == 1


def _asks_whom_i_met(inquiry: Inquiry) -> bool:
    question = inquiry.question
    is_open = question.wants == "person" and not inquiry.named
    is_of_contact = is_open and question.says("contact_talk", "seeing", "contact_verb")
    return is_of_contact and not question.topic("contact_talk", "meeting", "contact_verb")


def _whom_i_met(inquiry: Inquiry) -> Answer | None:
    return answer_whom_i_met(inquiry, date) if (date := inquiry.question.date) else None


def _asks_about_days(inquiry: Inquiry) -> bool:
    question = inquiry.question
    is_begun = question.period is not None and question.period.when.day <= inquiry.today
    return is_begun and not (
        inquiry.unknown or question.topic("happened", "was_on", "period_talk", "own_period")
    )


def _days(inquiry: Inquiry) -> Answer | None:
    """Says where the asker was in a stretch of days, or what happened in it."""
    question = inquiry.question
    if not (period := question.period):
        return None
    if question.wants == "place" and question.is_about_asker and question.is_past:
        return answer_where_i_was(inquiry, period)
    if not (question.says("happened", "was_on") or inquiry.wants("recap", LIKELY)):
        return None
    answer = answer_period(inquiry, period)
    return (answer_of_the_day(inquiry) if inquiry.people and not answer.found else None) or answer


def _brief_topic(question: Question) -> Sequence[Word]:
    return question.topic("brief", "meeting", "brief_talk")


def _asks_for_a_brief(inquiry: Inquiry) -> bool:
    question, topic = inquiry.question, _brief_topic(inquiry.question)
    is_worded_so = question.says("brief") and not inquiry.wants("fact", SURELY)
    requested = (is_worded_so or inquiry.wants("brief", LIKELY)) and not _asks_for_a_detail(question, topic)
    return requested or _asks_who_is(question, topic) or (_looks_ahead_to_meeting(inquiry) and not topic)


def _brief(inquiry: Inquiry) -> Answer | None:
    """Gives a brief on a page, or a digest on something that has none."""
    question, topic = inquiry.question, _brief_topic(inquiry.question)
    stranger = any(name.guess == "person" for name in inquiry.unknown)
    if inquiry.people or (
        inquiry.pages and not stranger and (not topic or question.says("meeting") or inquiry.wants("brief"))
    ):
        return brief(inquiry)
    return digest(inquiry) or (dont_know(inquiry, "brief") if stranger else None)


def _looks_ahead_to_meeting(inquiry: Inquiry) -> bool:
    """Whether it is an open question before meeting somebody: "Seeing Ana tomorrow, anything to know?"."""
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
    """Whether it only asks who somebody is: "Who is Ana?" or "Ana Ruiz?", but not "who is at Acme?"."""
    words = [w for w in question.words if w.tag != "mark" and not w.has("determiner", "adverb", "another")]
    cue = next(phrases(question.language, words, "who_is"), None)
    rest = words[: cue.start] + words[cue.stop :] if cue else words
    return (
        bool(rest and rest[0].refers and not rest[0].has("speaker", "speakers"))
        and not topic
        and (bool(cue) or all(word.name for word in rest))
    )


def _asks_for_a_detail(question: Question, topic: Sequence[Word]) -> bool:
    """Whether what sounds like a request for a brief asks for one detail.

    "Tell me about Ana's diet" does, and so does "remind me of the wifi password in Rome".
    """
    words = question.words
    owned = any(word.has("genitive") and word_at(words, i + 1) in topic for i, word in enumerate(words))
    return owned or (bool(topic) and question.says("reminding"))


def _asks_who_knows(inquiry: Inquiry) -> bool:
    """Whether it asks for somebody with a skill, and not for a relation that the graph holds."""
    question = inquiry.question
    is_asked = question.says("knows_any") or (question.wants == "person" and question.says("expertise"))
    return is_asked and not (inquiry.pages and walk(inquiry))


# The first route that fits and answers wins. Those with the narrowest wording come first, since a later one
# would often take their questions too: "when did I last see Ana?" has the words of a request for a brief.
ROUTES = (
    Route("the speaker of the last answer", _asks_who_said, answer_who_said),
    Route("who spoke in a transcript", _asks_who_spoke, answer_who_spoke),
    Route("whose an address is", lambda one: addresses_in(one.question.text), answer_whose),
    Route("how to reach somebody", _asks_how_to_reach, answer_reach),
    Route("what is done", lambda one: asks_what_is_done(one.question), answer_kept),
    Route("plans", _always, answer_plans),
    Route("what connects two things", _says("connects"), answer_connection),
    Route("the last contact", _asks_last_contact, lambda one: answer_last_contact(one, one.people[0])),
    Route("an event's date", asks_for_a_date, answer_date),
    Route("how you met", _asks_origin, lambda one: answer_origin(one, one.people[0])),
    Route("whom you met", _asks_whom_i_met, _whom_i_met),
    Route("a stretch of days", _asks_about_days, _days),
    Route("days without plans", days_asked_for, answer_free_days),
    Route("how often an event is", _asks_how_often, answer_frequency),
    Route("a draft", lambda one: one.wants("draft", LIKELY), answer_draft),
    Route("where a matter stands", _asks_for_the_status, answer_status),
    Route("all that is known of somebody or something", _asks_for_a_brief, _brief),
    Route("somebody's job", _always, answer_occupation),
    Route("a meeting's decisions", _says("decided"), answer_decisions),
    Route("promises", _asks_for_promises, answer_promises),
    Route("who knows a subject", _asks_who_knows, answer_experts),
    Route("a relation", _always, answer_from_graph),
    Route("a detail of the last answer", _always, answer_follow_up),
    Route("whom an event invites", _asks_who_comes, answer_invitees),
    Route("what several notes say", _asks_for_a_list, answer_list),
    Route("what a note says", _always, answer_from_text),
)
