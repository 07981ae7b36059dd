"""The web's word in briefs and answers, where it always comes after the person's own."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from core.answer.answer import Answer
from core.answer.citations import Citations
from core.answer.evidence import PAGES, Candidate, Note, candidates_from
from core.answer.inquiry import Inquiry, Named
from core.answer.relevance.scores import score
from core.answer.writers.quotes import ROOM, quoted_answer
from core.brain import Brain
from core.facts.truth import relations_from
from core.facts.web_findings import highlights, uncontested
from core.language.grammar.roles import WORKS_AT
from core.language.words.terms import terms
from core.language.words.units import Word
from core.memory.records import Page
from core.values import When

LINE = 220  # characters
UNMISTAKABLE = 0.8  # the chance that a line needs when it has none of the question's words


def web_sections(brain: Brain, citations: Citations, page: Page, today: date, count: int) -> list[str]:
    """Writes a brief's web sections: up to `count` lines on the page, and half as many on its employer."""
    jobs = relations_from(brain, page, WORKS_AT) if page.type == "person" else []
    employers = [job.object for job in jobs if job.holds(When(today))][-1:]
    voice, lines = citations.voice, list[str]()
    for about, most in [(page, count), *((employer, count // 2) for employer in employers)]:
        if found := highlights(brain, about, today, most):
            lines += ["", voice("from_the_web", name=about.title)]
            lines += [f"• {citations.quoted(line.fact, LINE)}" for line in found]
    return lines


def with_the_web(
    inquiry: Inquiry, own: Answer | None, gathered: Sequence[Candidate], named: Named, topic: Sequence[Word]
) -> Answer | None:
    """Quotes the web where the notes have no answer, or after one with none of the question's words."""
    asked = {term for word in topic for term in terms(word.text)}
    if not (named or topic) or (
        own and (not asked or any(asked & set(terms(one.quote)) for one in (*own.facts, *own.steps)))
    ):
        return own
    candidates = _candidates(inquiry, gathered, [page for pages in named.values() for page in pages])
    scored = score(inquiry, [Note([one]) for one in candidates], named, topic)
    # To the models, any line with a name in it looks like the answer to "who?".
    may_paraphrase = not own and inquiry.question.wants != "person"
    scored = [one for one in scored if one.cover or (may_paraphrase and one.chance >= UNMISTAKABLE)]
    if not (web := quoted_answer(inquiry, scored, named, topic)):
        return own
    citations, voice = Citations(inquiry.brain.memory, inquiry.voice), inquiry.voice
    citations.mark(*[*own.facts, *own.steps] if own else ())
    lead = ["", voice("the_web_adds")] if own else [voice("only_the_web_says")]
    bare = own or replace(web, lines=(), gaps=(), warnings=())
    return citations.extended(bare, [*lead, *citations.quotes(web.facts, ROOM)])


def _candidates(inquiry: Inquiry, gathered: Sequence[Candidate], pages: Sequence[Page]) -> list[Candidate]:
    """Gives the web's sentences on the pages that a question names, and on those its search found."""
    found = [one for one in gathered if one.source.found_at]
    homes = list({page.id: page for page in [*pages, *(one.page for one in found)]}.values())[:PAGES]
    lines = [line for page in homes for line in uncontested(inquiry.brain, page, inquiry.today)]
    hits = list({one.rank: one.hit for one in found if one.hit}.values())
    return candidates_from(
        inquiry, [one.fact for one in lines], {one.source.id: one.source for one in lines}, hits
    )
