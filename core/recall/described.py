"""Who "my landlord" or "Ana's company" is, so that the rest of a question can be asked about them by name."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from core.language.descriptions import Description, descriptions, is_asked_for
from core.language.lexicon import says
from core.language.quotations import is_quoted
from core.language.relations import IS
from core.language.terms import terms
from core.language.vocabulary import vocabulary
from core.language.words import Name, extent
from core.memory.records import Fact, Page
from core.recall.cues import TIES_TO_A_COMPANY, Cue
from core.recall.edges import Edges
from core.recall.evidence import Candidate, gather
from core.recall.inquiry import Inquiry, rephrased
from core.recall.ownership import words_for


@dataclass(frozen=True, slots=True)
class Identified:
    page: Page
    steps: Sequence[Fact]  # those that show it


def by_name(inquiry: Inquiry) -> tuple[Inquiry, Sequence[Fact]] | None:
    """The question with a name for its first description, if that fits just one page; and the evidence."""
    question = inquiry.question
    for one in descriptions(question)[:1]:
        if (
            not (one.is_of_several or is_asked_for(question, one))
            and len(found := fitting(inquiry, one)) == 1
        ):
            page, (start, end) = found[0].page, extent(one.words)
            asked = rephrased(inquiry, question.text[:start] + page.title + question.text[end:])
            named = {name: [page] if page in name.pages else pages for name, pages in asked.named.items()}
            return replace(asked, named=named), found[0].steps
    return None


def those_asked_for(inquiry: Inquiry) -> list[Identified]:
    """For "who is my lawyer?"."""
    question, asked = inquiry.question, descriptions(inquiry.question)
    is_all_it_asks = len(asked) == 1 and set(question.topic()) <= set(asked[0].words)
    return fitting(inquiry, asked[0]) if is_all_it_asks and question.wants in ("person", "") else []


def fitting(inquiry: Inquiry, description: Description) -> list[Identified]:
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
    """Each with whether it leads from its predicate's subject to its object."""
    known, title, verb = vocabulary(inquiry.brain.schema), description.title, description.verb
    if description.roles:
        noun = next((word for word in reversed(title) if word.norm in known.roles), title[-1])
        return [(Cue(one.predicate, noun, True, one.inverted), one.inverted) for one in description.roles]
    if verb.lemma:
        frames = (one for one in known.frames.get(verb.lemma, ()) if one.phase != "ends" and not one.needs)
        return [(Cue(one.predicate, verb), not one.inverted) for one in frames]
    return [(Cue(predicate, title[-1]), True) for predicate in TIES_TO_A_COMPANY]


def _by_what_they_are_called(inquiry: Inquiry, description: Description) -> list[Identified]:
    """A landlord or an assistant is tied to no page. The newest alone, if it says that they are new."""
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
    said = set(terms(fact.value))
    names = [set(terms(word)) for word in words_for(inquiry.question.language, noun)]
    return all(set(terms(word.text)) <= said for word in modifiers) and any(
        own <= said for own in names if own
    )


def _has_the_owner(inquiry: Inquiry, description: Description, sentence: Candidate, fact: Fact) -> bool:
    """Somebody else's "my landlord" is not the asker's, and "Ana's dentist" is not "the dentist"."""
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
