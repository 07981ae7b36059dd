"""Finding who knows about a subject, for "who do I know that knows about X?"."""

from dataclasses import dataclass

from core.answer.answer import Answer
from core.answer.citations import Citations, distinct
from core.answer.evidence import Candidate, Note, gather
from core.answer.gaps import missing
from core.answer.inquiry import Inquiry
from core.answer.relevance.scores import Scored, Scorer
from core.answer.relevance.subjects import NO_ANSWER
from core.facts.name_context import setting_for
from core.language.grammar.parser import parse
from core.language.text.outline import key_of_field
from core.language.words.terms import terms
from core.memory.records import Fact, Page

MOST = 4
ON_TOPIC = 0.42  # the cosine above which a sentence with none of the subject's words is still about it


@dataclass(slots=True)
class Expert:
    page: Page
    fact: Fact  # the sentence that shows it best
    strength: float = 0


def find_experts(inquiry: Inquiry) -> list[Expert]:
    """Ranks the people whom the notes show to know about the question's subject, the strongest first."""
    topic, named = inquiry.question.topic("expertise", "expert_talk"), inquiry.by_text
    if not (subject := " ".join([*named, *(word.text for word in topic)])):
        return []
    scored = Scorer(inquiry, named, topic).ranked(
        [Note([one]) for one in gather(inquiry, inquiry.pages, subject).candidates], NO_ANSWER
    )
    asked = set(terms(subject))
    scored = [one for one in scored if not _is_only_listed(one.key, asked)]
    most = max((one.cover for one in scored), default=0)
    found: dict[str, Expert] = {}
    for one in scored:
        if (most >= 0.45 and one.cover >= 0.6 * most) or one.signals.get("meaning", 0) > ON_TOPIC:
            for page, strength in _who_knows(inquiry, one):
                found.setdefault(page.id, Expert(page, one.key.fact)).strength += strength
    return sorted(found.values(), key=lambda expert: -expert.strength)[:MOST]


def _is_only_listed(sentence: Candidate, subject: set[str]) -> bool:
    """Whether the sentence is a row or a field that lacks the subject, in itself and in its headings.

    A project's sponsor needn't know all that its page mentions.
    """
    is_an_entry = sentence.line and (sentence.line.kind == "row" or key_of_field(sentence.fact.quote))
    return bool(is_an_entry and sentence.headings) and subject.isdisjoint(terms(sentence.in_full))


def _who_knows(inquiry: Inquiry, scored: Scored) -> list[tuple[Page, float]]:
    """Gives the people whom a sentence shows to know the subject, each with a strength.

    Asking about a subject isn't knowing it, and neither is saying that somebody else does.
    """
    fact = scored.key.fact
    sentences = parse(fact.quote, setting_for(inquiry.brain, inquiry.today))
    if any(sentence.says("novice") for sentence in sentences):
        return []
    about = inquiry.brain.memory.pages(fact.about).values()
    people = [
        page
        for page in about
        if page.type == "person" and page.id != inquiry.asker and page not in inquiry.pages
    ]
    clauses = (clause for sentence in sentences for clause in sentence.clauses if not clause.reports)
    doers = {page.id for clause in clauses for name in clause.doers for page in name.pages}
    strength = scored.chance + any(sentence.says("skill") for sentence in sentences)
    return [(page, strength) for page in [page for page in people if page.id in doers] or people[:1]]


def answer_experts(inquiry: Inquiry) -> Answer | None:
    if not (every := find_experts(inquiry)):
        return None
    if not (experts := [one for one in every if one.fact.id not in inquiry.besides]):
        return missing(inquiry.voice("no_more"))
    citations, pages = Citations(inquiry.brain.memory, inquiry.voice), [expert.page for expert in experts]
    quotes = [citations.quoted(fact, 440 // len(experts)) for fact in distinct(one.fact for one in experts)]
    return citations.answer(
        "ask", [inquiry.voice.listed(page.title for page in pages), *quotes], entities=pages
    )
