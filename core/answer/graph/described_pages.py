"""Finding the page that a question describes and doesn't name: "my landlord", "the Acme review"."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from core.answer.evidence import Candidate, gather
from core.answer.graph.edges import Cue, Edges, ties_to_a_company
from core.answer.inquiry import Inquiry, rephrased
from core.answer.relevance.ownership import mentions, words_for
from core.language.questions.question import Description, descriptions, is_asked_for
from core.language.speakers.quotations import is_quoted
from core.language.statements.relations import IS
from core.language.words.lexicon import says
from core.language.words.terms import terms
from core.language.words.units import Name, Word, extent
from core.language.words.vocabulary import vocabulary
from core.memory.records import Fact, Page
from core.search.retrieval import retrieve

TITLES = 30  # of search results, which are compared with a description


@dataclass(frozen=True, slots=True)
class Identified:
    """A page that fits a description, with the facts that show that it does."""

    page: Page
    steps: Sequence[Fact]  # those that show it


def by_name(inquiry: Inquiry) -> tuple[Inquiry, Sequence[Fact]] | None:
    """Rewrites a question with a name for its first description, and gives the facts that show who.

    Gives None unless the description fits just one page, and is not itself what is asked for.
    """
    for one in descriptions(inquiry.question)[:1]:
        is_a_step = not (one.is_of_several or is_asked_for(inquiry.question, one))
        if is_a_step and len(found := fitting(inquiry, one)) == 1:
            return naming(inquiry, one, found[0].page), found[0].steps
    return None


def naming(inquiry: Inquiry, description: Description, page: Page) -> Inquiry:
    """Rewrites the question with the page's title in place of the description."""
    text, (start, end) = inquiry.question.text, extent(description.words)
    asked = rephrased(inquiry, text[:start] + page.title + text[end:])
    return replace(
        asked, named={name: [page] if page in name.pages else own for name, own in asked.named.items()}
    )


def has_news_by_description(inquiry: Inquiry, facts: Sequence[Fact]) -> bool:
    """Whether a note later than these facts tells of a change, and calls the person only by their role.

    "Mum's new number" is filed under no name, and may be later than what is under Ruth's.
    """
    question, latest = inquiry.question, max(fact.said for fact in facts)
    role, asked = descriptions(question)[0].title[-1], set(terms(" ".join(fact.quote for fact in facts)))
    query = " ".join([question.text, *words_for(question.language, role)])
    later = (hit for hit in retrieve(inquiry.brain, query, inquiry.now, 3).hits if hit.source.said > latest)
    passages = (hit.span.of(hit.source.visible) for hit in later)
    return any(
        mentions(question.language, text, role) and says(text, "change") and asked.intersection(terms(text))
        for text in passages
    )


def those_asked_for(inquiry: Inquiry) -> list[Identified]:
    """Finds who fits a description that is all that the question asks, as in "who is my lawyer?"."""
    question, asked = inquiry.question, descriptions(inquiry.question)
    is_all_it_asks = len(asked) == 1 and set(question.topic()) <= set(asked[0].words)
    return fitting(inquiry, asked[0]) if is_all_it_asks and question.wants in ("person", "") else []


def fitting(inquiry: Inquiry, description: Description) -> list[Identified]:
    """Finds the pages that a description may mean: by a relation, or else by what notes call them."""
    found = [*_by_relation(inquiry, description)] or [*_by_what_they_are_called(inquiry, description)]
    return list({one.page.id: one for one in found if one.page.id != inquiry.asker}.values())


def _by_relation(inquiry: Inquiry, description: Description) -> Iterator[Identified]:
    if not (owner := _page_of(inquiry, description.owner)):
        return
    is_over = any(word.has("earlier") for word in description.title)
    edges, predicates = Edges(inquiry, bygone=is_over), inquiry.brain.schema.predicates
    for cue, outward in _steps(inquiry, description):
        if owner.type in (predicates[cue.predicate].subject if outward else predicates[cue.predicate].object):
            for one in edges.follow(owner, cue, outward, is_last=is_over):
                yield Identified(one.page, [tenure.best for tenure in one.path])


def _steps(inquiry: Inquiry, description: Description) -> list[tuple[Cue, bool]]:
    """Gives the relations that a description may stand for.

    Each comes with whether it leads from its predicate's subject to its object.
    """
    known, title, verb = vocabulary(inquiry.brain.schema), description.title, description.verb
    if description.roles:
        noun = next((word for word in reversed(title) if word.norm in known.roles), title[-1])
        return [(Cue(one.predicate, noun, True, one.inverted), one.inverted) for one in description.roles]
    if verb.lemma:
        frames = (one for one in known.frames.get(verb.lemma, ()) if one.phase != "ends" and not one.needs)
        return [(Cue(one.predicate, verb), not one.inverted) for one in frames]
    return [(Cue(predicate, title[-1]), True) for predicate in ties_to_a_company(known)]


def _by_what_they_are_called(inquiry: Inquiry, description: Description) -> list[Identified]:
    """Finds people whom a note calls by the title, as a landlord or an assistant is tied to no page.

    It gives the newest alone, if that note says that they are new.
    """
    if not description.roles:
        return []
    owner, wording = _page_of(inquiry, description.owner), extent(description.words).of(inquiry.question.text)
    sentences = gather(inquiry, [owner] if owner else [], wording).candidates
    stated = ((one, fact) for one in sentences for fact in one.facts if fact.predicate == IS)
    facts = [
        fact
        for one, fact in sorted(stated, key=lambda pair: pair[1].said)
        if _has_the_title(inquiry, description, fact) and _has_the_owner(inquiry, description, one, fact)
    ]
    ended = {fact.subject for fact in facts if fact.phase == "ended"}
    facts = [fact for fact in facts if fact.subject not in ended]
    facts = facts[-1:] if facts and says(facts[-1].value, "newly") else facts
    pages = inquiry.brain.memory.pages(fact.subject for fact in facts)
    return [Identified(pages[fact.subject], [fact]) for fact in facts if fact.subject in pages]


def _has_the_title(inquiry: Inquiry, description: Description, fact: Fact) -> bool:
    *modifiers, noun = description.title
    is_narrowed = set(terms(" ".join(word.text for word in modifiers))) <= set(terms(fact.value))
    return is_narrowed and mentions(inquiry.question.language, fact.value, noun)


def _has_the_owner(inquiry: Inquiry, description: Description, sentence: Candidate, fact: Fact) -> bool:
    """Whether the title in a sentence belongs to the same person as the one in the question.

    Somebody else's "my landlord" is not the asker's, and "Ana's dentist" is not "the dentist".
    """
    owner, is_owned = description.owner, says(fact.value, "genitive", "possessive")
    if owner and owner is not inquiry.question.speaker:
        name = set(terms(owner.text)[:1])
        return name <= set(terms(fact.value if is_owned else f"{sentence.before} {fact.quote}"))
    is_own = sentence.source.kind == "note" and sentence.speaker in ("", *inquiry.labels)
    if not is_own or is_quoted(sentence.text, fact.span.start + max(0, fact.quote.find(fact.value))):
        return False
    is_the_askers = says(fact.value, "speaker", "speakers") and not says(fact.value, "genitive")
    return is_the_askers or (not is_owned and (says(fact.value, "article") or not owner))


def _page_of(inquiry: Inquiry, name: Name | None) -> Page | None:
    if name is inquiry.question.speaker:
        return inquiry.brain.memory.page(inquiry.asker)
    pages = inquiry.named.get(name, []) if name else []
    return pages[0] if len(pages) == 1 else None


def meeting_described(inquiry: Inquiry, topic: Sequence[Word]) -> Page | None:
    """Finds the meeting that a question names or describes.

    Nobody repeats a title exactly: "the Acme review" is the quarterly review with Acme Steel.
    """
    return page_described(inquiry, topic, "meeting") if inquiry.brain.memory.has_pages("meeting") else None


def page_described(inquiry: Inquiry, topic: Sequence[Word], *types: str) -> Page | None:
    """Finds a page of these types that the question names, or whose title has all of its topic words."""
    if named := next((page for page in inquiry.pages if page.type in types), None):
        return named
    question = inquiry.question
    wanted = set(terms(" ".join([*(word.text for word in topic), *inquiry.by_text])))
    dates = set(terms(" ".join(word.text for word in question.words if word.date)))
    pages = (hit.page for hit in retrieve(inquiry.brain, question.text, inquiry.now, TITLES).hits)
    titles = [(page, set(terms(page.title))) for page in pages if page.type in types]
    fitting = [(len(dates & title), -len(title), page) for page, title in titles if wanted <= title]
    return max(fitting, key=lambda one: one[:2])[2] if fitting else None
