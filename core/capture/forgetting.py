"""Working out which words "forget ..." means. Hiding them is in hiding.py."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

from core.brain import Brain
from core.capture.context import sentence_at
from core.language.contact_details import KINDS, Detail, details_in, is_needed, kinds_named
from core.language.parse import Sentence
from core.language.pieces import pieces
from core.language.sentences import sentences
from core.language.terms import terms
from core.memory.records import OWNER, Page, Source, Span
from core.recall.evidence import Candidate, gather
from core.recall.inquiry import Inquiry
from core.recall.relevance import Scored, score
from core.recall.retrieve import retrieve
from core.recall.web_findings import attached_to

Place = tuple[str, Span]  # a source's id, and where in it

LIKELY = 0.5
MAX_SPANS = 5000
_FRAMING = ("describing", "everything", "whole_note", "for_good", "memory", "filler", "a_link")


@dataclass(frozen=True, slots=True)
class Target:
    spans: tuple[Place, ...] = ()
    page: Page | None = None  # set when everything on a person or a company is to go
    unclear: Sequence[Page] = ()  # the pages that the name may mean, when it may mean several


def whole(source: Source) -> Place:
    return source.id, Span(source.start, len(source.text))


def whole_note(brain: Brain, source: Source) -> Target:
    """A message. With an article go its comments, and with a link's only comment goes its article."""
    siblings = [one for one in brain.memory.sources_of(source.page) if one.id != source.id and one.live]
    siblings = [one for one in siblings if not (one.found_at or source.found_at)]
    together = source.kind == "web" or all(one.kind == "web" for one in siblings)
    return Target(tuple(whole(one) for one in [source, *(siblings if together else [])]))


def find_target(inquiry: Inquiry, strict: bool = False) -> Target:
    """`strict` is for a message that may just be a chore: then all its words must be in the sentence."""
    question, topic, pages = inquiry.question, inquiry.question.topic(*_FRAMING), inquiry.pages
    if not topic and len(inquiry.named) == 1 and pages and not question.says("whole_note", "wh", "a_link"):
        return Target(unclear=pages) if pages[1:] else everything_on(inquiry.brain, pages[0], inquiry.now)
    candidates = gather(inquiry, pages).candidates if topic or inquiry.named else []
    if not (strict or question.says("whole_note")) and (places := _contact_details(inquiry, candidates)):
        return Target(places)
    scored = score(inquiry, candidates, inquiry.by_text, topic) if candidates else []
    if not scored or not _is_meant(scored[0], strict):
        return Target()
    best = scored[0]
    if question.says("whole_note") or (best.candidate.page.url and question.says("a_link")):
        return whole_note(inquiry.brain, best.candidate.source)
    wanted = {term for word in topic for term in terms(word.text)}
    matches = [
        one.candidate
        for one in scored
        if one is best or _says_the_same(one, best, question.says("everything"))
    ]
    return Target(
        tuple((one.source.id, span) for one in matches for span in _parts_meant(inquiry.brain, one, wanted))
    )


def _contact_details(inquiry: Inquiry, candidates: Sequence[Candidate]) -> tuple[Place, ...]:
    """For "her phone number" or "Tom's email": each of theirs, known by its shape however it was put."""
    question, whose = inquiry.question, _only_person(inquiry)
    kinds = kinds_named(question.language, question.words)
    if not (kinds and whose) or question.topic(*_FRAMING, *KINDS):
        return ()
    found: list[Place] = []
    for one in candidates:
        is_theirs = not whose.isdisjoint(one.about) or OWNER in whose
        if is_theirs and (sentence := sentence_at(inquiry.brain, one.source, one.fact.span)):
            details = (detail for detail in details_in(sentence) if detail.kind in kinds)
            meant = [detail for detail in details if whose & _owners(detail, one)]
            found += [(one.source.id, span) for span in _narrowed(sentence, meant)]
    return tuple(found)


def _only_person(inquiry: Inquiry) -> set[str]:
    """The ids of the one page that is named, or the asker's for "my"."""
    if not inquiry.named:
        return {inquiry.asker} if inquiry.question.says("speaker") else set()
    return set(inquiry.pages[0].ids) if len(inquiry.named) == len(inquiry.pages) == 1 else set()


def _owners(detail: Detail, candidate: Candidate) -> set[str]:
    """With nobody named before it, it belongs to whomever its sentence is filed under."""
    if not (name := detail.owner):
        return candidate.about
    return {OWNER} if name.is_owner else {id for page in name.pages for id in page.ids}


def _details_meant(sentence: Sentence, wanted: set[str]) -> list[Detail]:
    """Those that hold every wanted word that the sentence has: "work phone", or the number itself."""
    present = wanted.intersection(terms(sentence.span.of(sentence.source)))
    details = details_in(sentence) if present else []
    return [detail for detail in details if present <= set(terms(detail.span.of(sentence.source)))]


def _narrowed(sentence: Sentence, details: Sequence[Detail]) -> list[Span]:
    """Each detail alone, or with its clause where that says nothing else."""
    spans: list[Span] = []
    for part in pieces(sentence) if details else ():
        if inside := [one for one in details if part.start < one.span.end <= part.end]:
            spans += [one.span for one in inside] if is_needed(sentence, part, details) else [part]
    return spans


def _is_meant(best: Scored, strict: bool) -> bool:
    return best.cover > 0.99 if strict else best.chance >= LIKELY or best.cover >= 0.75


def _says_the_same(other: Scored, best: Scored, sweeping: bool) -> bool:
    """What was said twice has to go twice."""
    if sweeping:
        return other.chance > 0.8 or other.cover >= best.cover > 0
    return other.cover >= best.cover > 0.6


def _parts_meant(brain: Brain, candidate: Candidate, wanted: set[str]) -> Iterator[Span]:
    """The clauses that hold the words, and a next sentence whose "it" would give them away."""
    source, span = candidate.source, candidate.fact.span
    sentence = sentence_at(brain, source, span)
    parts = _narrowed(sentence, _details_meant(sentence, wanted)) if sentence else []
    if sentence and not parts:
        parts = [part for part in pieces(sentence) if wanted & set(terms(part.of(source.text)))]
    yield from parts or [span]
    later = (one for one in sentences(source.visible[: span.end + 600]) if one.start >= span.end)
    following = sentence_at(brain, source, next(later, Span(0, 0)))
    if following and following.words[0].has("leans_back"):
        yield following.span


def everything_on(brain: Brain, page: Page, now: datetime) -> Target:
    memory = brain.memory
    sources = [source for id in page.ids for source in memory.sources_of(id)]
    spans = [whole(source) for source in sources if not source.found_at]
    facts = [*memory.timeline(page, MAX_SPANS), *memory.loose(page.handles[:1])]
    spans += [(fact.source, fact.span) for fact in facts]
    spans += [whole(source) for source in sources if source.found_at]
    return Target(tuple(dict.fromkeys([*spans, *_unfiled_mentions(brain, page, now)]))[:MAX_SPANS], page)


def _unfiled_mentions(brain: Brain, page: Page, now: datetime) -> Iterator[Place]:
    """Sentences that name them in full and gave no fact: in web pages, or deep in long files."""
    name = set(terms(page.title))
    if page.type == "person" and len(name) < 2:
        return
    hits = retrieve(brain, page.title, now, 50).hits
    for source in (one for hit in hits for one in (hit.source, *attached_to(brain.memory, hit.page))):
        filed = {fact.span for fact in brain.memory.facts_of(source.id) if fact.about}
        spans = (span for span in sentences(source.visible) if span not in filed)
        yield from ((source.id, span) for span in spans if name <= set(terms(span.of(source.text))))


def with_earlier_revisions(brain: Brain, spans: Sequence[Place]) -> tuple[Place, ...]:
    """The same words in earlier revisions of the same pages have to go too."""
    sources, found = brain.memory.get_many(Source, [id for id, _ in spans]), list(spans)
    pages = {source.page for source in sources.values()}
    revisions = {page: [one for one in brain.memory.sources_of(page) if one.replaced_by] for page in pages}
    for source, span in ((sources[id], span) for id, span in spans if id in sources):
        words = span.of(source.text).strip()
        for old in revisions[source.page]:
            if (source.id, span) == whole(source):
                found.append(whole(old))
            elif words and (at := old.text.find(words)) >= 0:
                found.append((old.id, Span(at, at + len(words))))
    return tuple(dict.fromkeys(found))
