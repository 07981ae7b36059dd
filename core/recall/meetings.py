"""Finding the meeting that a question describes, and what its minutes say was decided."""

from collections.abc import Iterator, Sequence

from core.capture.bare_facts import sentence_fact
from core.language.lexicon import language_of
from core.language.sentences import sentences
from core.language.terms import terms
from core.language.words import Word
from core.memory.records import Fact, Page, Source
from core.recall.inquiry import Inquiry
from core.recall.retrieve import retrieve

SEARCHED = 30  # search results


def meeting_described(inquiry: Inquiry, topic: Sequence[Word]) -> Page | None:
    """Nobody repeats a title exactly: "the Acme review" is the quarterly review with Acme Steel."""
    return page_described(inquiry, topic, "meeting") if inquiry.brain.memory.has_pages("meeting") else None


def page_described(inquiry: Inquiry, topic: Sequence[Word], *types: str) -> Page | None:
    if named := next((page for page in inquiry.pages if page.type in types), None):
        return named
    question = inquiry.question
    wanted = set(terms(" ".join([*(word.text for word in topic), *inquiry.by_text])))
    dates = set(terms(" ".join(word.text for word in question.words if word.date)))
    pages = (hit.page for hit in retrieve(inquiry.brain, question.text, inquiry.now, SEARCHED).hits)
    titles = [(page, set(terms(page.title))) for page in pages if page.type in types]
    fitting = [(len(dates & title), -len(title), page) for page, title in titles if wanted <= title]
    return max(fitting, key=lambda one: one[:2])[2] if fitting else None


def decisions_in(source: Source) -> Iterator[Fact]:
    """Lines that begin "Decision:" or "Agreed", and the bullets under a heading that says so."""
    text = source.visible
    language, under_heading = language_of(text), False
    for span in sentences(text):
        words = [token for token in language.tokens(text, span) if token.norm[0].isalnum()]
        cue = language.at(words, 0, "decided") or language.at(words, 1, "decided")
        is_bullet = text[text.rfind("\n", 0, span.start) + 1 : span.start].strip() not in (
            "",
            "#",
            "##",
            "###",
        )
        is_heading = bool(cue) and len(words) <= cue + 1
        under_heading = is_heading or (under_heading and is_bullet)
        if not is_heading and (cue or under_heading):
            yield sentence_fact(source, span)
