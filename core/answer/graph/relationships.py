"""Answers about jobs and relationships, from a walk through the graph, or from the text where it led
nowhere.
"""

from dataclasses import replace

from core.answer.answer import Answer
from core.answer.briefs.brief import who_they_are
from core.answer.citations import Citations, distinct
from core.answer.gaps import ambiguity, dont_know, missing
from core.answer.graph.walk import Walk, ended_along, walk
from core.answer.inquiry import Inquiry
from core.answer.kinds.text_answers import answer_from_text, only_the_nearest
from core.answer.kinds.web_answers import with_the_web
from core.answer.writers.quotes import ROOM
from core.language.questions.question import Question
from core.language.statements.events import MET
from core.language.words.lexicon import language_of
from core.memory.records import Fact, Page
from core.replies import Gap

NAMED, LIST_ROOM, LINE = 12, 520, 200  # pages in an answer; its characters; those of one quote


def answer_from_graph(inquiry: Inquiry) -> Answer | None:
    """Answers by following relations. If that reaches nobody, it tries the text, and then past ties."""
    if not (found := walk_that_answers(inquiry)):
        return None
    if found.reached:
        return _answer_walk(inquiry, found)
    answer = _in_other_words(inquiry)
    return answer if answer.found else _answer_bygone(inquiry, found) or answer


def walk_that_answers(inquiry: Inquiry) -> Walk | None:
    """Gives the question's walk through the graph, unless it asks for more than a page.

    No page is a sum of money, and "what does her husband do?" doesn't ask who he is.
    """
    found, question = walk(inquiry), inquiry.question
    asks_more = question.wants == "money" or (
        found and found.cues[-1].is_role and asks_what_they_do(question)
    )
    return None if asks_more else found


def _answer_walk(inquiry: Inquiry, found: Walk) -> Answer:
    voice, citations = inquiry.voice, Citations(inquiry.brain.memory, inquiry.voice)
    if not (reached := [one for one in found.reached if one.path[-1].best.id not in inquiry.besides]):
        return missing(voice("no_more"), about=[found.anchor])
    reached.sort(key=lambda one: one.page.id != inquiry.asker)
    pages = list({one.page.id: one.page for one in reached}.values())
    titles = [_title(inquiry, page) for page in pages[:NAMED]]
    heading = voice.listed(titles) + (f" {voice('more', count=len(pages) - NAMED)}" if pages[NAMED:] else "")
    facts = distinct(tenure.best for one in reached for tenure in one.path)
    disputed = any(one.path[-1].disputed for one in reached)
    gaps = [Gap(kind="contradiction", text=voice("disagree"))] if disputed else []
    lines = [heading, *citations.quotes(facts, LIST_ROOM - len(heading), LINE)]
    on_the_way = (page for one in reached for step in one.path for page in (step.subject, step.object))
    about = [page for page in on_the_way if page.id not in (found.anchor.id, inquiry.asker)]
    about += [found.anchor] if found.anchor.id != inquiry.asker else []
    others = [page for page in pages if page.id != inquiry.asker]
    return citations.answer("ask", lines, about=about, entities=others, gaps=gaps)


def _title(inquiry: Inquiry, page: Page) -> str:
    return inquiry.voice("yourself") if page.id == inquiry.asker else page.title


def _answer_bygone(inquiry: Inquiry, found: Walk) -> Answer | None:
    """Says who used to have the relation, where a question about the present reached nobody.

    That is near an answer and not one, so the reply is marked as not found.
    """
    question, voice = inquiry.question, inquiry.voice
    if question.is_past or question.date or question.says("earlier", "future"):
        return None
    ended = ended_along(inquiry, found)
    if not (latest := sorted(ended, key=lambda one: str(one.path[-1].end), reverse=True)[:NAMED]):
        return None
    heading = voice("used_to_be", names=voice.listed(dict.fromkeys(one.page.title for one in latest)))
    facts = distinct(one.path[-1].facts[-1] for one in latest)
    citations = Citations(inquiry.brain.memory, voice)
    lines = [heading, *citations.quotes(facts, LIST_ROOM - len(heading), LINE)]
    answer = citations.answer("ask", lines, about=[found.anchor, latest[0].page])
    return replace(answer, found=False, gaps=[Gap(kind="missing", text=heading)])


def _in_other_words(inquiry: Inquiry) -> Answer:
    """Answers a relationship question from the text, since words that gave no relation may say it.

    A denial, a rumour or some other relation is no answer.
    """
    topic, answer = inquiry.topic(), answer_from_text(inquiry)
    if not answer.found:
        return answer
    if answer.negated or any(gap.kind == "unsourced" for gap in answer.gaps):
        return only_the_nearest(inquiry)
    if any(_tells_of_another_relation(inquiry, fact) for fact in answer.facts):
        return with_the_web(inquiry, None, [], inquiry.by_text, topic) or dont_know(inquiry)
    return answer


def _tells_of_another_relation(inquiry: Inquiry, shown: Fact) -> bool:
    """Whether the sentence shown states some other relation than the one that was asked about.

    "Chloe lives in York" has a place, but not for "where does Chloe work?".
    """
    memory = inquiry.brain.memory
    facts = [one for one in memory.facts_of(shown.source) if one.span == shown.span and one.object]
    ends = {id for fact in facts if fact.predicate != MET for id in (fact.subject, fact.object)}
    asked = {inquiry.asker, *(id for page in inquiry.pages for id in page.ids)}
    return bool(ends - asked) or (bool(ends) and inquiry.asker not in ends)


def answer_occupation(inquiry: Inquiry) -> Answer | None:
    """Answers "what does Ana do?" or "what is her role?" with the sentences on her work."""
    question = inquiry.question
    is_asked = (asks_what_they_do(question) or question.says("occupation")) and not question.says("earlier")
    people = inquiry.people
    are_namesakes = people in inquiry.named.values()
    if not is_asked or question.topic("occupation") or not (len(people) == 1 or (people and are_namesakes)):
        return None
    citations = Citations(inquiry.brain.memory, inquiry.voice)
    facts = [fact for page in people for fact in who_they_are(inquiry, page) if not _is_only_a_tie(fact)]
    gaps = [ambiguity(inquiry.brain.memory, inquiry.voice, people)] if len(people) > 1 else []
    return citations.answer("ask", citations.quotes(facts, ROOM), about=people, gaps=gaps) if facts else None


def asks_what_they_do(question: Question) -> bool:
    words = [word.norm for word in question.words if word.tag != "mark"]
    return words[:1] == ["what"] and words[-1] == "do" and not (question.is_past or question.says("promises"))


def _is_only_a_tie(fact: Fact) -> bool:
    """Whether a fact only makes somebody a relative, a neighbour or the like, which is no occupation."""
    language = language_of(fact.value)
    tokens = language.tokens(fact.value)
    return fact.predicate == "family" or (
        fact.predicate == "is" and bool(language.find(tokens, "tie", "kin"))
    )
