"""Telling what kind of question it is, and handing it to what answers that kind."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from core.errors import Unavailable
from core.language.contact import MET
from core.language.lexicon import language_of
from core.language.questions import Question
from core.language.terms import terms
from core.language.words import Word, extent, phrases, word_at
from core.memory.records import Fact, Page
from core.recall.brief import brief, who_they_are
from core.recall.chances import SURE
from core.recall.citing import Answer, Citations, distinct
from core.recall.commitments import answer_promises
from core.recall.connections import answer_connection
from core.recall.cues import Cue
from core.recall.evidence import Candidate, gather
from core.recall.experts import answer_experts
from core.recall.follow_ups import answer_follow_up, beside_the_last_answer
from core.recall.gaps import dont_know
from core.recall.graph import Walk, answer_bygone, answer_walk, walk
from core.recall.grounding import Declined, grounded_answer
from core.recall.inquiry import Inquiry, rephrased
from core.recall.judging import judged
from core.recall.meetings import decisions_in, meeting_described
from core.recall.plans import answer_plans
from core.recall.quoting import ROOM, quoted_answer
from core.recall.relevance import Named, score
from core.recall.speakers import answer_who_said, answer_who_spoke
from core.recall.spelling import respelled
from core.recall.structure import in_the_row_shown
from core.recall.talk.remarks import is_filler
from core.recall.timeline import answer_last_contact, answer_origin, answer_period, answer_whom_i_met
from core.recall.web_answers import with_the_web
from core.replies import Intent

DIGEST = 4  # sentences on something that has no page


def ask(inquiry: Inquiry) -> Answer:
    """Each route gives None for a question that isn't of its kind."""
    brain = replace(inquiry.brain, memory=inquiry.brain.memory.for_one_question())
    inquiry = respelled(replace(inquiry, brain=brain))
    for route in (
        _who_said,
        _who_spoke,
        answer_plans,
        _connection,
        _last_contact,
        _meetings,
        _period,
        _brief,
        _occupation,
        _decisions,
        _promises,
        _experts,
        _graph,
        answer_follow_up,
    ):
        if answer := route(inquiry):
            return answer
    return _from_text(inquiry, inquiry.by_text, inquiry.question.topic())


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
    if not ((period := question.period) and question.says("happened")) or inquiry.unknown:
        return None
    is_general = not question.topic("happened", "period_talk", "own_period")
    return answer_period(inquiry, period) if is_general and period.when.day <= inquiry.today else None


def _brief(inquiry: Inquiry) -> Answer | None:
    question = inquiry.question
    topic = question.topic("brief", "meeting", "brief_talk")
    requested = question.says("brief") and not _asks_for_a_detail(question, topic)
    if not (requested or _asks_who_is(question, topic) or (_looks_ahead_to_meeting(inquiry) and not topic)):
        return None
    stranger = any(name.guess == "person" for name in inquiry.unknown)
    if inquiry.people or (inquiry.pages and not stranger and (not topic or question.says("meeting"))):
        return brief(inquiry)
    return None if inquiry.pages and not stranger else _digest(inquiry, topic)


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
    words = [word for word in question.words if word.tag != "mark" and not word.has("determiner", "adverb")]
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


def _digest(inquiry: Inquiry, topic: Sequence[Word]) -> Answer:
    """A brief on something that has no page: the sentences that deal with it."""
    named = inquiry.by_text
    intent: Intent = "brief" if named else "ask"
    evidence = gather(inquiry, inquiry.pages, " ".join([*named, *(word.text for word in topic)]))
    scored = score(inquiry, evidence.candidates, named, [] if named else topic) if named or topic else []
    fitting = [one for one in scored if named or one.chance >= SURE or one.signals["context"] == 1]
    fitting = [one for one in fitting if _deals_with(one.candidate, named)]
    sentences = _opening_of_its_page(evidence.candidates, named) or [one.candidate for one in fitting]
    if not (facts := distinct(one.fact for one in sentences)[:DIGEST]):
        return dont_know(inquiry, intent, evidence.degraded)
    citations = Citations(inquiry.brain.memory, inquiry.voice)
    return citations.answer(intent, citations.quotes(facts, ROOM))


def _opening_of_its_page(sentences: Sequence[Candidate], named: Named) -> list[Candidate]:
    """A document with that very title says first what it is about."""
    title = terms(" ".join(named))
    own = [one for one in sentences if title and terms(one.page.title) == title]
    told = (one for one in own if one.line and one.line.kind not in ("heading", "columns", "row"))
    return sorted(told, key=lambda one: (one.rank, one.fact.span))


def _deals_with(sentence: Candidate, named: Named) -> bool:
    """In a note, the sentences beside a name are about it. In a conversation they are somebody else's."""
    if not sentence.turn:
        return True
    said = set(terms(f"{sentence.turn.speaker} {sentence.wording}"))
    is_named = not named or not said.isdisjoint(terms(" ".join(named)))
    return is_named and not is_filler(sentence.wording, [sentence.turn.speaker])


def _occupation(inquiry: Inquiry) -> Answer | None:
    """ "What does Ana do?", "what is her role?"."""
    question = inquiry.question
    is_asked = (_asks_what_they_do(question) or question.says("occupation")) and not question.says("earlier")
    if not is_asked or question.topic("occupation") or len(inquiry.people) != 1:
        return None
    citations = Citations(inquiry.brain.memory, inquiry.voice)
    facts = [fact for fact in who_they_are(inquiry, inquiry.people[0]) if not _is_only_a_tie(fact)]
    return citations.answer("ask", citations.quotes(facts, ROOM), about=inquiry.people) if facts else None


def _asks_what_they_do(question: Question) -> bool:
    words = [word.norm for word in question.words if word.tag != "mark"]
    return words[:1] == ["what"] and words[-1] == "do" and not (question.is_past or question.says("promises"))


def _is_only_a_tie(fact: Fact) -> bool:
    """Being somebody's neighbour or grandmother is no living."""
    language = language_of(fact.value)
    tokens = language.tokens(fact.value)
    return fact.predicate == "family" or (
        fact.predicate == "is" and bool(language.find(tokens, "tie", "kin"))
    )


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


def _graph(inquiry: Inquiry) -> Answer | None:
    if not (found := walk(inquiry)):
        return None
    if found.complete and inquiry.question.wants == "money":  # no page is a sum
        return None
    if found.complete and found.reached and found.cues[-1].is_role and _asks_what_they_do(inquiry.question):
        hers = _with_their_name(inquiry, found, found.cues, found.reached[0].page)
        return _occupation(hers) or _from_text(hers, hers.by_text, hers.question.topic())
    if found.complete and found.reached:
        return answer_walk(inquiry, found)
    if found.complete:
        if job := _job_of_relative(inquiry, found):
            return job
        answer = _in_other_words(inquiry)
        return answer if answer.reply.found else answer_bygone(inquiry, found) or answer
    if not any(cue.is_role for cue in found.cues):
        return None
    hers = _with_their_name(inquiry, found, found.cues, found.reached[0].page)
    answer = _occupation(hers) or _from_text(hers, hers.by_text, hers.question.topic())
    return answer if answer.reply.found else None


def _job_of_relative(inquiry: Inquiry, found: Walk) -> Answer | None:
    """ "What is his wife's job?" has an answer though she has no known employer."""
    if len(found.midway) != 1 or not found.cues[0].is_role:
        return None
    return _occupation(_with_their_name(inquiry, found, found.cues[:1], found.midway[0]))


def _with_their_name(inquiry: Inquiry, found: Walk, cues: Sequence[Cue], person: Page) -> Inquiry:
    """ "What does Tom's wife drink?" is a question about her."""
    text, (start, end) = inquiry.question.text, extent([found.at, *(cue.word for cue in cues)])
    return rephrased(inquiry, text[:start] + person.title + text[end:])


def _in_other_words(inquiry: Inquiry) -> Answer:
    """Words that gave no relation may say it. But a denial, a rumour or some other relation is no answer."""
    topic = inquiry.question.topic()
    answer = _from_text(inquiry, inquiry.by_text, topic)
    if answer.negated or any(gap.kind == "unsourced" for gap in answer.reply.gaps):
        return dont_know(inquiry)
    if any(fact.object and fact.predicate != MET for fact in answer.facts):
        return with_the_web(inquiry, None, [], inquiry.by_text, topic) or dont_know(inquiry)
    return answer


def _from_text(inquiry: Inquiry, named: Named, topic: Sequence[Word]) -> Answer:
    evidence = gather(inquiry, [page for pages in named.values() for page in pages])
    candidates = in_the_row_shown(inquiry, [one for one in evidence.candidates if not one.source.found_at])
    scored = []
    if not named and inquiry.question.leans_back:  # first, or only, where the previous answer came from
        scored = judged(inquiry, beside_the_last_answer(inquiry, candidates, topic), named, topic)
    if named or (topic and not (scored and scored[0].chance >= SURE)):
        scored = judged(inquiry, candidates, named, topic)
    answer = quoted_answer(inquiry, scored, named, topic)
    if inquiry.brain.model and scored:
        try:
            with suppress(Unavailable):
                gaps = answer.reply.gaps if answer else []
                answer = grounded_answer(inquiry, [one.candidate for one in scored], gaps) or answer
        except Declined:
            answer = None
    answer = with_the_web(inquiry, answer, evidence.candidates, named, topic)
    if answer and evidence.degraded:
        text = f"{answer.reply.text}\n\n{evidence.degraded}"
        return replace(answer, reply=answer.reply.model_copy(update={"text": text}))
    return answer or dont_know(inquiry, degraded=evidence.degraded)
